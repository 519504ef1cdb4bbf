"""Which of the names that different forms use stand for one attribute."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from formhunter.integration.mentions import Mention
from formhunter.integration.naming import abbreviates, listed, match_key
from formhunter.topics import Topic

_MOST_SHARERS = 12
"""What more names than this share tells nothing, and comparing them all would be quadratic."""

Pair = tuple[str, str]


@dataclass(slots=True)
class _Group:
    keys: list[str]
    is_known: bool = False
    places: set[int] = field(default_factory=set)
    """The forms that ask for it, and the lists of records that show it."""
    identifiers: set[str] = field(default_factory=set)
    options: set[str] = field(default_factory=set)


def match(places: Iterable[Sequence[Mention]], topic: Topic | None) -> dict[str, str]:
    """For the `match_key` of each name, that of its attribute: the topic's, or the first seen.

    Names that stand together in one place are never merged, and nor are two of the topic's.
    """
    groups: dict[str, _Group] = {}
    for known in topic.fields if topic else ():
        values = set() if known.is_title else _telling(known.values)
        groups[match_key(known.name)] = _Group([match_key(known.name)], True, options=values)
    for place, mentions in enumerate(places):
        for mention in mentions:
            key = match_key(mention.name)
            group = groups.get(key) or groups.setdefault(key, _Group([key]))
            group.is_known |= mention.is_known
            group.places.add(place)
            group.options |= _telling(mention.options)
            if _is_telling_identifier(mention.identifier):
                group.identifiers.add(match_key(mention.identifier))
    seniority = {key: (not group.is_known, at) for at, (key, group) in enumerate(groups.items())}
    for pair in [*_by_identifier(groups), *_by_options(groups), *_by_abbreviation(groups)]:
        kept, other = sorted((groups[key] for key in pair), key=lambda g: seniority[g.keys[0]])
        if kept is not other and not other.is_known and kept.places.isdisjoint(other.places):
            kept.keys += other.keys
            kept.places |= other.places
            groups.update(dict.fromkeys(other.keys, kept))
    return {key: group.keys[0] for key, group in groups.items()}


def _is_telling_identifier(name: str) -> bool:
    """Not `q`, `type` or `field_2`."""
    is_numbered = any(part.isdigit() for part in name.split("_"))
    return len(name) > 2 and not is_numbered and name not in listed("vague_names")


def _telling(options: Iterable[str]) -> set[str]:
    """Figures, yes and no are the options of all sorts of fields."""
    keys = (match_key(option) for option in options if not option[:1].isdigit())
    return {key for key in keys if len(key) > 1 and key not in listed("vague_options")}


def _sharing(features: Iterable[tuple[str, Iterable[str]]]) -> Counter[Pair]:
    holders: defaultdict[str, list[str]] = defaultdict(list)
    for key, held in features:
        for feature in sorted(held):
            holders[feature].append(key)
    few = (keys for keys in holders.values() if len(keys) <= _MOST_SHARERS)
    return Counter(pair for keys in few for pair in combinations(keys, 2))


def _by_identifier(groups: dict[str, _Group]) -> Iterator[Pair]:
    names = ((key, group.identifiers | {key}) for key, group in groups.items())
    return (pair for pair in _sharing(names) if not _options_differ(groups, pair))


def _by_options(groups: dict[str, _Group]) -> Iterator[Pair]:
    shared = _sharing((key, group.options) for key, group in groups.items())
    for pair, count in shared.most_common():
        if count >= max(2, 0.6 * min(len(groups[key].options) for key in pair)):
            yield pair


def _by_abbreviation(groups: dict[str, _Group]) -> Iterator[Pair]:
    by_ends: defaultdict[str, list[str]] = defaultdict(list)
    for key in groups:
        by_ends[key[:1] + key[-1:]].append(key)
    for keys in by_ends.values():
        for short in [key for key in keys if len(key) <= 5][:_MOST_SHARERS]:
            longs = [key for key in keys if abbreviates(short, key)]
            if len(longs) == 1:
                yield short, longs[0]


def _options_differ(groups: dict[str, _Group], pair: Pair) -> bool:
    one, other = (groups[key].options for key in pair)
    return bool(one and other) and one.isdisjoint(other)
