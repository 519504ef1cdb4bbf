"""Grouping the records that describe one thing into hits, and ranking the hits."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from formhunter.common.text import fold, words
from formhunter.results.model import Record, Value
from formhunter.search.likeness import Roles, Traits, are_same, makers_agree, traits_of
from formhunter.search.model import Hit, Origin, Question

_MOST_CANDIDATES = 100
_TITLE_START = 16

# A hit's score: how well it matches, how high its sources rank it, and how many sites have it.
_MATCH, _ORDER, _AGREEMENT = 0.6, 0.25, 0.15
_HALVING_PLACE = 10
"""The rank at which a record gets half of `_ORDER`."""
_UNCHECKED = 0.5
"""The factor for a hit that may not meet a condition."""
# What a word of the question counts for, by where the record has it.
_IN_TITLE, _IN_FIELD, _IN_TEXT = 0.8, 0.7, 0.4


@dataclass(frozen=True, slots=True)
class RankedRecord:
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
    failed: tuple[str, ...] = ()
    """The fields asked for that its values contradict. Such a record is no hit by itself."""


@dataclass(eq=False, slots=True)
class _HitDraft:
    """The records that have been found so far to describe one thing."""

    entries: list[RankedRecord] = field(default_factory=list)
    sources: set[str] = field(default_factory=set)
    pages: dict[str, str | None] = field(default_factory=dict)
    """Its own page, by site."""
    traits: dict[Traits, None] = field(default_factory=dict)


def ranked_record(
    record: Record,
    origin: Origin,
    roles: Roles,
    place: int = 0,
    match: float = 0,
    unchecked: tuple[str, ...] = (),
) -> RankedRecord:
    """A record made ready for merging. `place` is its rank in its source, from 0."""
    traits = traits_of(record, roles)
    fields = record.fields
    identifiers: list[Hashable] = [(n, fields[n]) for n in roles.identifiers if n in fields]
    if origin.url:  # some lists lead all their records to one page
        identifiers.append((origin.url, record.title, traits.makers, traits.location, traits.facts))
    maker = () if roles.is_work else tuple(map("".join, traits.makers))
    start = "".join(traits.title + traits.series)[:_TITLE_START]
    outline = " ".join(word if word.isdecimal() else word[:2] for word in traits.title)
    blocks = tuple((key, maker) for key in {"".join(traits.title): 0, outline: 0, start: 0})
    return RankedRecord(record, origin, place, match, unchecked, traits, tuple(identifiers), blocks)


def merge(entries: Iterable[RankedRecord], roles: Roles) -> list[list[RankedRecord]]:
    """The entries grouped by what they describe, each group with its fullest records first."""
    groups: list[_HitDraft] = []
    identified: dict[Hashable, _HitDraft] = {}
    blocks: dict[Hashable, list[_HitDraft]] = defaultdict(list)
    # Those that say least come last, when all that they might be is known.
    for entry in sorted(entries, key=lambda each: (not each.traits.makers, each.traits.is_cut)):
        known = (identified[key] for key in entry.identifiers if key in identified)
        group = next(known, None) or _best_draft(entry, blocks, roles)
        if group is None:
            groups.append(group := _HitDraft())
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


def terms_of(question: Question) -> frozenset[str]:
    """The words of a question, with those of its text fields."""
    texts = (value for value in question.fields.values() if isinstance(value, str))
    return frozenset(words(" ".join((question.words, *texts))))


def match_of(record: Record, terms: frozenset[str]) -> float:
    """How well a record matches the terms, from 0 to 1. A title of just these words scores 1."""
    if not terms:
        return 1.0
    title = set(words(record.title))
    score = _IN_TITLE * len(terms & title)
    if missing := terms - title:
        fields = set(words(" ".join(map(str, record.fields.values()))))
        text = fold(f"{record.title} {record.text}")
        score += sum(_IN_FIELD if term in fields else _IN_TEXT * (term in text) for term in missing)
    return score / len(terms) + (1 - _IN_TITLE) * len(terms & title) / max(len(title), 1)


def rank(groups: Iterable[Sequence[RankedRecord]], limit: int | None = None) -> tuple[Hit, ...]:
    """A hit for each of the best `limit` groups, best first."""
    scored = sorted(((_score(group), group) for group in groups), key=lambda pair: -pair[0])
    return tuple(_hit(group, score) for score, group in scored[:limit])


def _best_draft(
    entry: RankedRecord, blocks: dict[Hashable, list[_HitDraft]], roles: Roles
) -> _HitDraft | None:
    """The hit that an entry belongs to, or None if it starts a new one."""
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


def _fits(traits: Traits, group: _HitDraft, roles: Roles) -> bool:
    if traits.makers and traits.title and traits in group.traits:
        return True
    return all(are_same(traits, other, roles) for other in group.traits)


def _is_ambiguous(groups: list[_HitDraft], roles: Roles) -> bool:
    """Whether these are different works, not editions of one."""
    first, *others = (group.entries[0].traits for group in groups)
    return any(
        other.title != first.title
        or (first.makers and other.makers and not makers_agree(first, other, roles))
        for other in others
    )


def _score(group: Sequence[RankedRecord]) -> float:
    score = (
        _MATCH * max(entry.match for entry in group)
        + _ORDER / (1 + min(entry.place for entry in group) / _HALVING_PLACE)
        + _AGREEMENT * (1 - 1 / len({entry.origin.site for entry in group}))
    )
    return score * _UNCHECKED if _unchecked(group) else score


def _unchecked(group: Sequence[RankedRecord]) -> tuple[str, ...]:
    return tuple(name for name in group[0].unchecked if all(name in e.unchecked for e in group))


def _hit(group: Sequence[RankedRecord], score: float) -> Hit:
    fields: dict[str, Value] = {}
    origins: dict[tuple[str, str | None], Origin] = {}
    for entry in group:
        shown = entry.record.fields
        # A sum must not be shown in another source's currency.
        if fields.get("currency") in (None, shown.get("currency", fields.get("currency"))):
            fields = {**shown, **fields}
        origin = entry.origin
        origins.setdefault((origin.site, origin.url or origin.id), origin)
    title = next((e for e in group if not e.traits.is_cut), group[0]).record.title
    return Hit(title, fields, round(score, 4), tuple(origins.values()), _unchecked(group))
