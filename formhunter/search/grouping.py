"""Grouping the records that describe one thing. Records in doubt stay apart.

Identifiers join records first. The groups that they make are then joined to those that look
alike, unless a group could as well belong to a rival.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from formhunter.results.model import Record
from formhunter.search import likeness
from formhunter.search.likeness import Roles, Traits
from formhunter.search.model import Origin

_MOST_COMPARED = 200
_CROWD = 20
"""More look-alikes than this are not all compared with each other, which takes quadratic time."""
_TITLE_START = 16

_Pair = tuple[int, int]
_Evidence = tuple[bool, bool, bool, int]
"""Two groups share a code, both name makers, have the very same title, and share so many values."""


@dataclass(frozen=True, slots=True)
class RankedRecord:
    """A record of one source, with all that merging and ranking need worked out once."""

    record: Record
    origin: Origin
    place: int
    """In its source's order, from 0."""
    match: float
    unchecked: tuple[str, ...]
    roles: Roles
    traits: Traits
    details: Mapping[str, str]
    blocks: tuple[Hashable, ...]
    """Only records that share one are compared."""
    failed: tuple[str, ...] = ()
    """The fields asked for that its values contradict. Such a record is no hit by itself."""


def blocks_of(traits: Traits, roles: Roles) -> tuple[Hashable, ...]:
    """The keys that a record shares with any that looks like it: by its title, and by its start."""
    maker = () if roles.is_work else tuple(map("".join, traits.makers))
    start = "".join(traits.title + traits.series)[:_TITLE_START]
    return ("title", "".join(traits.title), maker), ("start", start, maker)


def merge(entries: Iterable[RankedRecord], roles: Roles) -> list[list[RankedRecord]]:
    """The entries grouped by what they describe, each group with its fullest records first.

    Their order does not matter. Failed entries that bear on no other are left out.
    """
    units = _identified(list(entries), roles)
    wanted = {key for unit in units for each in unit if not each.failed for key in each.blocks}
    units = [unit for unit in units if any(not wanted.isdisjoint(each.blocks) for each in unit)]
    units = _without_crowds(units) if roles.is_work else units
    units = sorted((sorted(unit, key=_order) for unit in units), key=lambda unit: _order(unit[0]))
    return [
        sorted((entry for at in group for entry in units[at]), key=_order)
        for group in _Matcher(units, roles).groups()
    ]


def _order(entry: RankedRecord) -> tuple[bool, bool, str, str, int, str, str, int]:
    traits, origin, record = entry.traits, entry.origin, entry.record
    source = origin.site, origin.id, entry.place
    return not traits.makers, traits.is_cut, *source, origin.url or "", record.title, record.copy


def _identified(entries: list[RankedRecord], roles: Roles) -> list[list[RankedRecord]]:
    """The entries, grouped by their identifiers and addresses. Twins never share a key."""
    named: dict[Hashable, list[int]] = defaultdict(list)
    linked: dict[Hashable, list[int]] = defaultdict(list)
    for at, entry in enumerate(entries):
        for identifier in entry.traits.identifiers:
            named[identifier, entry.record.copy].append(at)
        if entry.origin.url:
            linked[entry.origin.url, entry.record.title, entry.record.copy].append(at)
    pairs: list[_Pair] = []
    for holders, is_sound in ((named, _is_one_thing), (linked, _is_one_record)):
        for first, *others in holders.values():
            if others and is_sound([entries[at] for at in (first, *others)], roles):
                pairs += ((first, other) for other in others)
    return [[entries[at] for at in group] for group in _connected(range(len(entries)), pairs)]


def _is_one_thing(holders: list[RankedRecord], roles: Roles) -> bool:
    """Whether an identifier is no filler, which is given to different things."""
    by_source: dict[str, set[Traits]] = defaultdict(set)
    for each in holders:
        by_source[each.origin.id].add(each.traits)
    pairs = combinations({each.traits for each in holders}, 2)
    return not any(likeness.are_unrelated(*pair, roles) for pair in pairs) and all(
        likeness.titles_agree(*pair) and not likeness.differ(*pair, roles, frozenset())
        for shown in by_source.values()
        for pair in combinations(shown, 2)
    )


def _without_crowds(units: list[list[RankedRecord]]) -> list[list[RankedRecord]]:
    """The units, with the very same title and authors joined where many sites list them once."""
    blocks: dict[Hashable, list[list[RankedRecord]]] = defaultdict(list)
    for unit in units:
        blocks[min(unit, key=_order).blocks[0]].append(unit)
    found: list[list[RankedRecord]] = []
    for block in blocks.values():
        if len(block) <= _CROWD:
            found += block
            continue
        sites = Counter(each.origin.site for unit in block for each in unit)
        twins: dict[Traits, list[RankedRecord]] = defaultdict(list)
        for unit in block:
            traits = unit[0].traits
            is_plain = traits.title and traits.makers and not (traits.is_cut or traits.identifiers)
            if is_plain and len(unit) == sites[unit[0].origin.site] == 1:
                twins[traits] += unit
            else:
                found.append(unit)
        found += twins.values()
    return found


def _is_one_record(holders: list[RankedRecord], roles: Roles) -> bool:
    """Whether an address is one record's. Some lists lead all their records to one page."""
    shown = {(each.origin.id, frozenset(each.details.items())) for each in holders}
    if len(shown) > len({each.origin.id for each in holders}):
        return False
    pairs = combinations({each.traits for each in holders}, 2)
    return not any(likeness.differ(*pair, roles, frozenset()) for pair in pairs)


def _connected(nodes: Iterable[int], pairs: Iterable[_Pair]) -> list[list[int]]:
    groups = {node: [node] for node in nodes}
    for one, other in pairs:
        _join(groups, one, other)
    return [sorted(group) for node, group in groups.items() if node == group[0]]


def _join(groups: dict[int, list[int]], one: int, other: int) -> None:
    if groups[one] is not groups[other]:
        small, large = sorted((groups[one], groups[other]), key=len)
        large += small
        groups.update(dict.fromkeys(small, large))


class _Matcher:
    """Joins units that look alike. A unit is the records that an identifier joined, or just one."""

    def __init__(self, units: Sequence[list[RankedRecord]], roles: Roles) -> None:
        self._units = units
        self._roles = roles
        self._sources = [{each.origin.id for each in unit} for unit in units]
        self._pages = [
            {e.origin.site: e.origin.url for e in unit if e.origin.url} for unit in units
        ]
        # Many units show the same traits, so each such look is numbered and compared once.
        looks: dict[frozenset[Traits], int] = {}
        self._look = [looks.setdefault(frozenset(e.traits for e in u), len(looks)) for u in units]
        self._looks = list(looks)
        self._verdicts: dict[_Pair, bool | None] = {}
        holders = defaultdict(set)
        for entry in (entry for unit in units for entry in unit):
            for code in entry.traits.codes:
                holders[entry.traits.title, code.scheme, code.text].add(entry.origin.id)
        self._schemes = {scheme for (_, scheme, _), ids in holders.items() if len(ids) > 1}

    def groups(self) -> Iterator[list[int]]:
        """The units, by their places, in groups that describe one thing."""
        pairs = {pair for pair in self._candidates() if self._compare(*pair)}
        for family in _connected(range(len(self._units)), sorted(pairs)):
            rivals: dict[int, set[int]] = {at: set() for at in family}
            alike = []
            for one, other in combinations(family, 2):
                if (one, other) in pairs:
                    alike.append((one, other))
                elif self._compare(one, other) is False:
                    rivals[one].add(other)
                    rivals[other].add(one)
            yield from self._settled(alike, rivals) if any(rivals.values()) else [family]

    def _candidates(self) -> Iterator[_Pair]:
        blocks: dict[Hashable, dict[int, None]] = defaultdict(dict)
        cut = {e.blocks[1] for unit in self._units for e in unit if e.traits.is_cut}
        for at, unit in enumerate(self._units):
            for entry in unit:
                title, start = entry.blocks
                references = ((title, c.text) for c in entry.traits.codes)
                for key in (title, *cut.intersection([start]), *references):
                    blocks[key][at] = None
        for block in blocks.values():
            parts: dict[Hashable, list[int]] = defaultdict(list)
            for at in block:
                # In a crowd, only those that show the very same traits are compared.
                parts[self._look[at] if len(block) > _MOST_COMPARED else None].append(at)
            for part in parts.values():
                if len(part) <= _MOST_COMPARED:
                    yield from combinations(part, 2)

    def _compare(self, one: int, other: int) -> bool | None:
        """Whether two units describe one thing, or None if nothing shows it either way."""
        # What one source or site lists as two are two.
        pages = self._pages[other]
        if not self._sources[one].isdisjoint(self._sources[other]) or any(
            pages.get(site, url) != url for site, url in self._pages[one].items()
        ):
            return False
        key = self._look[one], self._look[other]
        if key not in self._verdicts:
            pairs = list(product(self._looks[key[0]], self._looks[key[1]]))
            if any(likeness.differ(*pair, self._roles, self._schemes) for pair in pairs):
                self._verdicts[key] = False
            elif any(likeness.are_same(*pair, self._roles) for pair in pairs):
                self._verdicts[key] = True
            else:
                self._verdicts[key] = (
                    None if any(likeness.titles_agree(*p) for p in pairs) else False
                )
        return self._verdicts[key]

    def _settled(self, alike: list[_Pair], rivals: dict[int, set[int]]) -> list[list[int]]:
        """A family with rivals in it, in groups. Each of a pair must prefer the other to them."""
        columns: dict[tuple[str, str], set[str]] = defaultdict(set)
        for entry in (entry for at in rivals for entry in self._units[at]):
            for name, value in entry.details.items():
                columns[entry.origin.id, name].add(value)
        evidence: dict[int, dict[int, _Evidence]] = {at: {} for at in rivals}
        for one, other in alike:
            pairs = product(self._units[one][:_CROWD], self._units[other][:_CROWD])
            evidence[one][other] = evidence[other][one] = max(_evidence(*p, columns) for p in pairs)
        preferred = {
            at: {a for a in near if all(near[a] > near[b] for b in rivals[a] if b in near)}
            for at, near in evidence.items()
        }
        undecided = {
            at
            for at, near in evidence.items()
            if any(a not in preferred[at] and rivals[a].isdisjoint(preferred[at]) for a in near)
        }
        groups = {at: [at] for at in rivals}
        for one, other in sorted(alike, key=lambda p: evidence[p[0]][p[1]], reverse=True):
            shares_code, have_makers, *_ = evidence[one][other]
            # Two records that could each be either of two vacancies need not be the same one.
            is_sure = shares_code or (have_makers and self._roles.is_work)
            if (
                other in preferred[one]
                and one in preferred[other]
                and (is_sure or undecided.isdisjoint((one, other)))
                and all(rivals[at].isdisjoint(groups[other]) for at in groups[one])
            ):
                _join(groups, one, other)
        return [group for at, group in groups.items() if at == group[0]]


def _evidence(
    one: RankedRecord, other: RankedRecord, columns: Mapping[tuple[str, str], set[str]]
) -> _Evidence:
    """What speaks for a pair. `columns` has the values of its look-alikes, by source and name."""
    shared = set()
    for (name, value), (heading, shown) in product(one.details.items(), other.details.items()):
        if value == shown:
            mine, theirs = columns[one.origin.id, name], columns[other.origin.id, heading]
            # Columns that only overlap, as dates do that lag by a week, agree by chance.
            if mine <= theirs or theirs <= mine:
                shared.add(value)
    a, b = one.traits, other.traits
    return (
        bool(likeness.shared_codes(a, b)),
        bool(a.makers and b.makers),
        (a.title, a.series) == (b.title, b.series),
        len(shared),
    )
