"""Grouping the records that describe one thing."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from formhunter.integration.likeness import Roles, Traits, are_same, makers_agree, traits_of
from formhunter.integration.model import Origin
from formhunter.results.model import Record

_MOST_CANDIDATES = 100
_TITLE_START = 16


@dataclass(frozen=True, slots=True)
class Entry:
    """A record of one source, with all that merging and ranking need worked out once."""

    record: Record
    origin: Origin
    place: int
    """In its source's order, from 0."""
    match: float
    unchecked: tuple[str, ...]
    traits: Traits
    identifiers: tuple[Hashable, ...]
    blocks: tuple[Hashable, ...]
    """Only records that share one are compared."""


@dataclass(eq=False, slots=True)
class _Group:
    entries: list[Entry] = field(default_factory=list)
    sources: set[str] = field(default_factory=set)
    pages: dict[str, str | None] = field(default_factory=dict)
    """Its own page, by site."""
    traits: dict[Traits, None] = field(default_factory=dict)


def entry_of(
    record: Record,
    origin: Origin,
    roles: Roles,
    place: int = 0,
    match: float = 0,
    unchecked: tuple[str, ...] = (),
) -> Entry:
    traits = traits_of(record, roles)
    fields = record.fields
    identifiers: list[Hashable] = [(n, fields[n]) for n in roles.identifiers if n in fields]
    if origin.url:  # some lists lead all their records to one page
        identifiers.append((origin.url, record.title, traits.makers, traits.place, traits.facts))
    maker = () if roles.is_work else tuple(map("".join, traits.makers))
    start = "".join(traits.title + traits.series)[:_TITLE_START]
    outline = " ".join(word if word.isdecimal() else word[:2] for word in traits.title)
    blocks = tuple((key, maker) for key in {"".join(traits.title): 0, outline: 0, start: 0})
    return Entry(record, origin, place, match, unchecked, traits, tuple(identifiers), blocks)


def merge(entries: Iterable[Entry], roles: Roles) -> list[list[Entry]]:
    """The groups, each with its fullest records first."""
    groups: list[_Group] = []
    identified: dict[Hashable, _Group] = {}
    blocks: dict[Hashable, list[_Group]] = defaultdict(list)
    # Those that say least come last, when all that they might be is known.
    for entry in sorted(entries, key=lambda each: (not each.traits.makers, each.traits.is_cut)):
        known = (identified[key] for key in entry.identifiers if key in identified)
        group = next(known, None) or _likest(entry, blocks, roles)
        if group is None:
            groups.append(group := _Group())
        if entry.traits not in group.traits:
            group.traits[entry.traits] = None
            for key in entry.blocks:
                blocks[key].append(group)
        group.entries.append(entry)
        group.sources.add(entry.origin.id)
        group.pages.setdefault(entry.origin.site, entry.origin.url)
        for key in entry.identifiers:
            identified.setdefault(key, group)
    return [group.entries for group in groups]


def _likest(entry: Entry, blocks: dict[Hashable, list[_Group]], roles: Roles) -> _Group | None:
    traits, origin = entry.traits, entry.origin
    near = {group: None for key in entry.blocks for group in blocks.get(key, ())[:_MOST_CANDIDATES]}
    alike = [group for group in near if _fits(traits, group, roles)]
    if len(alike) > 1 and (traits.is_cut or not traits.makers) and _is_ambiguous(alike, roles):
        return None
    # What one source or site lists as two are two.
    free = [
        group
        for group in alike
        if origin.id not in group.sources and group.pages.get(origin.site, origin.url) == origin.url
    ]
    if len(free) < 2:
        return free[0] if free else None
    shown = entry.record.fields.items()
    return max(
        free,
        key=lambda group: (
            traits in group.traits,
            len(shown & group.entries[0].record.fields.items()),
        ),
    )


def _fits(traits: Traits, group: _Group, roles: Roles) -> bool:
    if traits.makers and traits.title and traits in group.traits:
        return True
    return all(are_same(traits, other, roles) for other in group.traits)


def _is_ambiguous(groups: list[_Group], roles: Roles) -> bool:
    """Whether these are different works, not editions of one."""
    first, *others = (group.entries[0].traits for group in groups)
    return any(
        other.title != first.title
        or (first.makers and other.makers and not makers_agree(first, other, roles))
        for other in others
    )
