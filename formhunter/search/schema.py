"""A topic's global schema, after Yang, Ma and Qian: its sources' attributes, each meaning once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean

from formhunter.catalog.model import SearchableSource
from formhunter.common.text import fold
from formhunter.common.word_lists import entry_set
from formhunter.filling.meanings import ORDERED_TYPES
from formhunter.results.model import Value
from formhunter.search.mentions import (
    TITLE_KEY,
    Binding,
    Mention,
    abbreviates,
    asked,
    match_key,
    shown,
)
from formhunter.topics import Topic
from formhunter.topics.model import ValueType

MOST_COMMON = 6
MOST_OPTIONS = 1000


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str
    label: str
    type: ValueType = "text"
    options: tuple[str, ...] = ()
    """The labels of the sources' options, the most offered first."""
    is_range: bool = False
    searchable_in: tuple[str, ...] = ()
    shown_in: tuple[str, ...] = ()
    is_common: bool = False
    """It belongs on the main part of the unified form. The others go under "more"."""
    synonyms: tuple[str, ...] = ()
    """The other names that sources have for it."""


@dataclass(frozen=True, slots=True)
class Schema:
    attributes: tuple[Attribute, ...]
    _topic: Topic | None = field(repr=False)
    _named: Mapping[str, Attribute] = field(repr=False)
    _mentions: Mapping[tuple[str, str], Sequence[Mention]] = field(repr=False)

    def attribute(self, name_or_synonym: str) -> Attribute | None:
        if found := self._named.get(match_key(name_or_synonym)):
            return found
        known = self._topic and self._topic.field_for(name_or_synonym)
        return self._named.get(match_key(known.name)) if known else None

    def bindings(self, source_id: str, attribute_name: str) -> tuple[Binding, ...]:
        """The ends of a range go together. Other bindings are alternatives, the best first."""
        return tuple(b for each in self._of(source_id, attribute_name) for b in each.bindings)

    def record_key(self, source_id: str, attribute_name: str) -> str | None:
        """`TITLE_KEY` for the title. For a span such as a salary, the key of its lower end."""
        keys = [key for each in self._of(source_id, attribute_name) if (key := each.record_key)]
        return min(keys, key=lambda key: key.endswith("_max"), default=None)

    def renamed(self, fields: Mapping[str, Value]) -> dict[str, Value]:
        """A record's fields under the attributes' names. A key stays if its name is taken."""
        named: dict[str, Value] = {}
        for key, value in fields.items():
            attribute = None if key.endswith(("_min", "_max")) else self.attribute(key)
            name = attribute.name if attribute else key
            named[key if name in fields or name in named else name] = value
        return named

    def _of(self, source_id: str, attribute_name: str) -> Sequence[Mention]:
        attribute = self.attribute(attribute_name)
        return self._mentions.get((source_id, attribute.name), ()) if attribute else ()


def global_schema(interfaces: Iterable[SearchableSource], topic: Topic | None) -> Schema:
    """An attribute that the topic lacks is named by the first of `interfaces` to have it."""
    sources = list(interfaces)
    places = [(each.id, read(each.recipe, topic)) for each in sources for read in (asked, shown)]
    keys = match((mentions for _, mentions in places), topic)
    uses: defaultdict[str, list[_Use]] = defaultdict(list)
    for source_id, mentions in places:
        for at, mention in enumerate(mentions):
            use = _Use(source_id, mention, at / len(mentions))
            uses[keys[match_key(mention.name)]].append(use)
    names = {match_key(each.name): each.name for each in (topic.fields if topic else ())}
    for key, found in uses.items():
        own = (use.mention.name for use in found if match_key(use.mention.name) == key)
        names[key] = names.get(key) or next(own)
    common = _common(uses, names, len(sources), topic)
    attributes = {
        key: _attribute(names[key], uses[key], topic, is_common=key in common)
        for key in sorted(uses, key=lambda key: _usual_place(uses[key]))
    }
    by_source: defaultdict[tuple[str, str], list[Mention]] = defaultdict(list)
    for key, found in uses.items():
        for use in found:
            by_source[use.source, names[key]].append(use.mention)
    named = {alias: attributes[key] for alias, key in keys.items() if key in attributes}
    return Schema(tuple(attributes.values()), topic, named, dict(by_source))


@dataclass(frozen=True, slots=True)
class _Use:
    source: str
    mention: Mention
    position: float
    """From 0, first in its form or record, towards 1."""


def _usual_place(uses: Sequence[_Use]) -> tuple[bool, bool, float]:
    """The title, then what forms ask for by its mean position, then what records alone show."""
    in_forms = [use.position for use in uses if use.mention.bindings]
    is_title = any(use.mention.record_key == TITLE_KEY for use in uses)
    return not is_title, not in_forms, fmean(in_forms or [use.position for use in uses])


def _common(
    uses: Mapping[str, Sequence[_Use]], names: Mapping[str, str], sources: int, topic: Topic | None
) -> set[str]:
    """The topic's common fields, and those that half of the sources have."""
    ranked = []
    for key, found in uses.items():
        known = topic.field_named(names[key]) if topic else None
        having = len({use.source for use in found})
        asking = len({use.source for use in found if use.mention.bindings})
        is_core = bool(known and known.is_common) or found[0].mention.record_key == TITLE_KEY
        if is_core or (2 * having >= sources and (asking or known)):
            ranked.append((not is_core, -asking - having, not known, key))
    return {key for *_, key in sorted(ranked)[:MOST_COMMON]}


def _attribute(
    name: str, uses: Sequence[_Use], topic: Topic | None, *, is_common: bool
) -> Attribute:
    mentions = [use.mention for use in uses]
    known = topic.field_named(name) if topic else None
    types = Counter(each.type for each in mentions if each.type != "text")
    kind: ValueType = known.type if known else max(types, key=types.__getitem__, default="text")
    is_range = kind in ORDERED_TYPES
    return Attribute(
        name,
        _label(name, kind, [] if known else mentions),
        kind,
        () if is_range else _options(mentions),
        is_range,
        tuple(dict.fromkeys(use.source for use in uses if use.mention.bindings)),
        tuple(dict.fromkeys(use.source for use in uses if use.mention.record_key)),
        is_common,
        tuple(dict.fromkeys(each.name for each in mentions if each.name != name)),
    )


def _label(name: str, kind: ValueType, mentions: Sequence[Mention]) -> str:
    """The most used, and of those the fullest."""
    labels = Counter(each.label for each in mentions if each.label and each.bindings)
    label = max(labels, key=lambda each: (labels[each], len(each)), default=name.replace("_", " "))
    return label.upper() if label == kind == "isbn" else label[:1].upper() + label[1:]


def _options(mentions: Sequence[Mention]) -> tuple[str, ...]:
    labels: dict[str, str] = {}
    counts = Counter(
        labels.setdefault(fold(option).replace("-", " "), option)
        for each in mentions
        for option in each.options
    )
    return tuple(label for label, _ in counts.most_common(MOST_OPTIONS))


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
    return len(name) > 2 and not is_numbered and name not in entry_set("schema", "vague_names")


def _telling(options: Iterable[str]) -> set[str]:
    """Figures, yes and no are the options of all sorts of fields."""
    keys = (match_key(option) for option in options if not option[:1].isdigit())
    return {key for key in keys if len(key) > 1 and key not in entry_set("schema", "vague_options")}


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
