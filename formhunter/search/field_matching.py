"""Telling which field names of different sources mean the same.

The global schema and a learned topic both group their fields here, so that they agree. Two names
are synonyms if their controls have one name, if they have mostly the same values, or if one
abbreviates the other.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations

from formhunter.common.text import name_words, stem
from formhunter.common.word_lists import entry_set
from formhunter.filling.controls import without_asides

_LONGEST_LABEL = 120
_LONGEST_ABBREVIATION = 5
_SHARED_VALUES = 0.6
"""The share of the smaller set of values that synonyms have in common."""
_MOST_SHARERS = 12
"""What more names than this share tells nothing, and comparing them all would be quadratic."""

_Pair = tuple[str, str]


@dataclass(frozen=True, slots=True)
class FieldEvidence:
    """What one form, one table or a topic says about a field."""

    name: str
    values: tuple[str, ...] = ()
    """Its options, or the values that records show."""
    identifier: str = ""
    """The `field_name` of its control's name."""
    is_known: bool = False
    """A topic has it. Two such fields are never merged."""


@dataclass(slots=True)
class _Synonyms:
    """The keys that are known so far to mean one field, with their evidence."""

    keys: list[str]
    is_known: bool = False
    lists: set[int] = field(default_factory=set)
    """The numbers of the forms and tables that have it."""
    identifiers: set[str] = field(default_factory=set)
    values: set[str] = field(default_factory=set)

    def add(self, evidence: FieldEvidence) -> None:
        self.is_known |= evidence.is_known
        self.values |= _telling_values(evidence.values)
        if _is_telling_identifier(evidence.identifier):
            self.identifiers.add(match_key(evidence.identifier))


@lru_cache(maxsize=20_000)
def field_name(label: str, *, is_bound: bool = False) -> str:
    """The name in a label or identifier: `department` for "Select a department" or `ddlDepartment`.

    It is empty if the label names nothing. For one end of a range, `is_bound` drops "from" or "to".
    """
    idle = entry_set("schema", "fillers")
    if is_bound:
        idle |= entry_set("schema", "bounds")
    found = name_words(without_asides(label[:_LONGEST_LABEL]))
    kept = [word for word in found if word not in idle and word.strip("0")]
    return "" if all(word.isdigit() for word in kept) else "_".join(kept)


@lru_cache(maxsize=20_000)
def match_key(name: str) -> str:
    """A key that is the same for `job_types`, "Job type" and `jobtype`."""
    return stem("".join(name_words(name)))


def match_fields(
    field_lists: Iterable[Iterable[FieldEvidence]],
    topic_fields: Iterable[FieldEvidence] = (),
    synonyms: Iterable[tuple[str, str]] = (),
) -> dict[str, str]:
    """For the `match_key` of each name, that of the first name with its meaning.

    Each of `field_lists` is one form or table. Names that stand together in one are never merged.
    `topic_fields` count as first. `synonyms` pairs names that the caller has other evidence for.
    """
    groups: dict[str, _Synonyms] = {}

    def add(evidence: FieldEvidence) -> _Synonyms:
        key = match_key(evidence.name)
        groups.setdefault(key, _Synonyms([key])).add(evidence)
        return groups[key]

    for evidence in topic_fields:
        add(evidence)
    for number, fields in enumerate(field_lists):
        for evidence in fields:
            add(evidence).lists.add(number)
    seniority = {key: (not group.is_known, at) for at, (key, group) in enumerate(groups.items())}
    given = [(match_key(one), match_key(other)) for one, other in synonyms]
    for pair in [*_by_identifier(groups), *given, *_by_values(groups), *_by_abbreviation(groups)]:
        kept, other = sorted((groups[key] for key in pair), key=lambda g: seniority[g.keys[0]])
        if kept is not other and not other.is_known and kept.lists.isdisjoint(other.lists):
            kept.keys += other.keys
            kept.lists |= other.lists
            groups.update(dict.fromkeys(other.keys, kept))
    return {key: group.keys[0] for key, group in groups.items()}


def _is_telling_identifier(name: str) -> bool:
    """Whether a control's name says what it asks for, unlike `q`, `type` or `field_2`."""
    is_numbered = any(part.isdigit() for part in name.split("_"))
    return len(name) > 2 and not is_numbered and name not in entry_set("schema", "vague_names")


def _telling_values(values: Iterable[str]) -> set[str]:
    """The keys of the values, without the figures, yes and no that all sorts of fields have."""
    keys = (match_key(value) for value in values if not value[:1].isdigit())
    return {key for key in keys if len(key) > 1 and key not in entry_set("schema", "vague_options")}


def _sharing(features: Iterable[tuple[str, Iterable[str]]]) -> Counter[_Pair]:
    """How many features each pair of keys shares."""
    holders: defaultdict[str, list[str]] = defaultdict(list)
    for key, held in features:
        for feature in sorted(held):
            holders[feature].append(key)
    few = (keys for keys in holders.values() if len(keys) <= _MOST_SHARERS)
    return Counter(pair for keys in few for pair in combinations(keys, 2))


def _by_identifier(groups: dict[str, _Synonyms]) -> Iterator[_Pair]:
    names = ((key, group.identifiers | {key}) for key, group in groups.items())
    return (pair for pair in _sharing(names) if not _values_differ(groups, pair))


def _by_values(groups: dict[str, _Synonyms]) -> Iterator[_Pair]:
    shared = _sharing((key, group.values) for key, group in groups.items())
    for pair, count in shared.most_common():
        if count >= max(2, _SHARED_VALUES * min(len(groups[key].values) for key in pair)):
            yield pair


def _by_abbreviation(groups: dict[str, _Synonyms]) -> Iterator[_Pair]:
    by_ends: defaultdict[str, list[str]] = defaultdict(list)
    for key in groups:
        by_ends[key[:1] + key[-1:]].append(key)
    for keys in by_ends.values():
        for short in [key for key in keys if len(key) <= _LONGEST_ABBREVIATION][:_MOST_SHARERS]:
            longs = [key for key in keys if _abbreviates(short, key)]
            if len(longs) == 1:
                yield short, longs[0]


def _values_differ(groups: dict[str, _Synonyms], pair: _Pair) -> bool:
    one, other = (groups[key].values for key in pair)
    return bool(one and other) and one.isdisjoint(other)


def _abbreviates(short: str, long: str) -> bool:
    """Whether `short` stands for `long`, as "dept" does for "department".

    It must be the word's start, then consonants of the rest in order. A bare start is not enough,
    or "count" would stand for "country".
    """
    if not 3 <= len(short) <= min(_LONGEST_ABBREVIATION, len(long) - 3) or long.startswith(short):
        return False
    shared = next(place for place, letter in enumerate(short) if letter != long[place])
    rest = iter(long[shared:])
    return (
        shared > 0
        and short[-1] == long[-1]
        and not set(short[max(1, shared - 1) :]) & set("aeiou")
        and all(letter in rest for letter in short[shared:])
    )
