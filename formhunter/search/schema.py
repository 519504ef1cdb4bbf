"""A topic's global schema, after Yang, Ma and Qian: its sources' attributes, each meaning once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from formhunter.catalog.model import SearchableSource
from formhunter.common.text import fold
from formhunter.filling.meanings import ORDERED_TYPES
from formhunter.results.model import Value
from formhunter.search.field_matching import FieldEvidence, match_fields, match_key
from formhunter.search.offers import Binding, Offer, Offers, offers_of
from formhunter.sources.filter_values import TITLE_KEY
from formhunter.topics import Topic
from formhunter.topics.model import ValueType

_MOST_COMMON = 6
_MOST_OPTIONS = 1000


@dataclass(frozen=True, slots=True)
class Attribute:
    """One attribute of the global schema, with the sources that search or show it."""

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
    """A topic's attributes, and how each source searches and shows them."""

    attributes: tuple[Attribute, ...]
    _topic: Topic | None = field(repr=False)
    _named: Mapping[str, Attribute] = field(repr=False)
    _offers: Mapping[str, Mapping[str, Sequence[Offer]]] = field(repr=False)
    """By source, and then by attribute in the order of `attributes`."""

    def attribute(self, name_or_synonym: str) -> Attribute | None:
        """The attribute with this name, or with a label that means the same."""
        if found := self._named.get(match_key(name_or_synonym)):
            return found
        known = self._topic and self._topic.field_for(name_or_synonym)
        return self._named.get(match_key(known.name)) if known else None

    def attributes_of(self, source_id: str) -> list[Attribute]:
        """The attributes that a source searches or shows."""
        return list(filter(None, map(self.attribute, self._offers.get(source_id, ()))))

    def bindings(self, source_id: str, attribute_name: str) -> tuple[Binding, ...]:
        """The fields with which a source asks for an attribute.

        The ends of a range go together. Other bindings are alternatives, the best first.
        """
        return tuple(b for each in self._of(source_id, attribute_name) for b in each.bindings)

    def record_key(self, source_id: str, attribute_name: str) -> str | None:
        """The key under which a source's records show an attribute, if they do.

        It is `TITLE_KEY` for the title. For a span such as a salary, it is the key of the lower
        end.
        """
        keys = [key for each in self._of(source_id, attribute_name) if (key := each.record_key)]
        return min(keys, key=lambda key: key.endswith("_max"), default=None)

    def renamed(self, fields: Mapping[str, Value]) -> dict[str, Value]:
        """A record's fields under the attributes' names. A key stays if its name is taken.

        None is renamed to a field of prose: a listing's "Description" is not the whole text.
        """
        prose = {each.name for each in self._topic.fields if each.is_prose} if self._topic else ()
        named: dict[str, Value] = {}
        for key, value in fields.items():
            is_part = key.endswith(("_min", "_max", "_period", "_text"))
            attribute = None if is_part else self.attribute(key)
            name = attribute.name if attribute and attribute.name not in prose else key
            named[key if name in fields or name in named else name] = value
        return named

    def with_topic_fields(self) -> "Schema":
        """The schema with the topic's other fields too, which only record pages may show."""
        known = self._topic.fields if self._topic else ()
        return self.with_fields(
            _attribute(each.name, (), self._topic, is_common=False) for each in known
        )

    def with_fields(self, others: Iterable[Attribute]) -> "Schema":
        """The schema with those of some other attributes that it lacks."""
        added = {match_key(each.name): each for each in others if not self.attribute(each.name)}
        attributes = (*self.attributes, *added.values())
        return replace(self, attributes=attributes, _named={**self._named, **added})

    def _of(self, source_id: str, attribute_name: str) -> Sequence[Offer]:
        attribute = self.attribute(attribute_name)
        return self._offers.get(source_id, {}).get(attribute.name, ()) if attribute else ()


@dataclass(frozen=True, slots=True)
class _Use:
    """One source's offer of an attribute."""

    source: str
    offer: Offer
    position: float
    """From 0, first in its form or record, towards 1."""


def global_schema(sources: Iterable[SearchableSource], topic: Topic | None) -> Schema:
    """The schema of `sources`. An attribute that the topic lacks is named by its first source."""
    return schema_of({each.id: offers_of(each.recipe, topic) for each in sources}, topic)


def schema_of(sources: Mapping[str, Offers], topic: Topic | None) -> Schema:
    """The schema of the sources with these IDs and offers."""
    lists = [(name, found) for name, offers in sources.items() for found in offers]
    topic_fields = [
        FieldEvidence(each.name, () if each.is_title else each.values, is_known=True)
        for each in (topic.fields if topic else ())
    ]
    keys = match_fields(([each.evidence for each in found] for _, found in lists), topic_fields)
    uses: defaultdict[str, list[_Use]] = defaultdict(list)
    for source_id, offers in lists:
        for at, each in enumerate(offers):
            uses[keys[match_key(each.name)]].append(_Use(source_id, each, at / len(offers)))
    names = {match_key(each.name): each.name for each in topic_fields}
    for key, found in uses.items():
        own = (use.offer.name for use in found if match_key(use.offer.name) == key)
        names[key] = names.get(key) or next(own)
    common = _common(uses, names, len(sources), topic)
    attributes = {
        key: _attribute(names[key], uses[key], topic, is_common=key in common)
        for key in sorted(uses, key=lambda key: _usual_place(uses[key]))
    }
    by_source: dict[str, dict[str, list[Offer]]] = {name: {} for name in sources}
    for key in attributes:
        for use in uses[key]:
            by_source[use.source].setdefault(names[key], []).append(use.offer)
    named = {alias: attributes[key] for alias, key in keys.items() if key in attributes}
    return Schema(tuple(attributes.values()), topic, named, by_source)


def _usual_place(uses: Sequence[_Use]) -> tuple[bool, bool, float]:
    """A sort key: the title, what forms ask for by its mean position, then the rest."""
    in_forms = [use.position for use in uses if use.offer.bindings]
    is_title = any(use.offer.record_key == TITLE_KEY for use in uses)
    return not is_title, not in_forms, fmean(in_forms or [use.position for use in uses])


def _common(
    uses: Mapping[str, Sequence[_Use]], names: Mapping[str, str], sources: int, topic: Topic | None
) -> set[str]:
    """The keys of the topic's common fields, and of those that half of the sources have."""
    ranked = []
    for key, found in uses.items():
        known = topic.field_named(names[key]) if topic else None
        having = len({use.source for use in found})
        asking = len({use.source for use in found if use.offer.bindings})
        is_core = bool(known and known.is_common) or found[0].offer.record_key == TITLE_KEY
        if is_core or (2 * having >= sources and (asking or known)):
            ranked.append((not is_core, -asking - having, not known, key))
    return {key for *_, key in sorted(ranked)[:_MOST_COMMON]}


def _attribute(
    name: str, uses: Sequence[_Use], topic: Topic | None, *, is_common: bool
) -> Attribute:
    offers = [use.offer for use in uses]
    known = topic.field_named(name) if topic else None
    types = Counter(each.type for each in offers if each.type != "text")
    kind: ValueType = known.type if known else max(types, key=types.__getitem__, default="text")
    is_range = kind in ORDERED_TYPES
    return Attribute(
        name,
        _label(name, kind, [] if known else offers),
        kind,
        () if is_range else _options(offers),
        is_range,
        tuple(dict.fromkeys(use.source for use in uses if use.offer.bindings)),
        tuple(dict.fromkeys(use.source for use in uses if use.offer.record_key)),
        is_common,
        tuple(dict.fromkeys(each.name for each in offers if each.name != name)),
    )


def _label(name: str, kind: ValueType, offers: Sequence[Offer]) -> str:
    """The label that most forms use, and of those the longest."""
    labels = Counter(each.label for each in offers if each.label and each.bindings)
    label = max(labels, key=lambda each: (labels[each], len(each)), default=name.replace("_", " "))
    return label.upper() if label == kind == "isbn" else label[:1].upper() + label[1:]


def _options(offers: Sequence[Offer]) -> tuple[str, ...]:
    labels: dict[str, str] = {}
    counts = Counter(
        labels.setdefault(fold(option).replace("-", " "), option)
        for each in offers
        for option in each.options
    )
    return tuple(label for label, _ in counts.most_common(_MOST_OPTIONS))
