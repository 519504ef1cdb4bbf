"""The attributes of the example sites: their labels and headings, grouped by meaning."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal, cast

from stdnum import isbn

from formhunter.common.text import fold, name_words, singular, words
from formhunter.common.values import VALUE_TYPES
from formhunter.common.word_lists import word_lists, word_set
from formhunter.learn.examples import ExampleField, ExampleSite, ExampleSource
from formhunter.learn.wording import by_support, is_storable
from formhunter.learn.wordnet import WordNet
from formhunter.search.field_matching import FieldEvidence, field_name, match_fields, match_key
from formhunter.topics.model import ValueType

TITLE = "title"
_LONGEST_LABEL = 3
_MOST_ATTRIBUTES = 200
_SINGLE_TYPES = frozenset({"year", "price", "salary", "isbn"})
_ASIDE = re.compile(r"[(（].*")
_TYPES_BY_SHAPE: tuple[ValueType, ...] = ("year", "date", "price", "number")
LabelPlace = Literal["form", "results", "record_page"]


@dataclass(frozen=True, slots=True)
class LabelUse:
    """A label as one source uses it, in its form, its result pages or its record pages."""

    site: str
    source: int
    """The source's number on its site."""
    place: LabelPlace
    label: str
    key: str
    """The label as `_key_of` reduces it."""
    values: tuple[str, ...] = ()
    name_key: str = ""
    """The key of its control's name."""


@dataclass(eq=False)
class LearnedAttribute:
    """The uses of all the labels that mean one thing."""

    uses: list[LabelUse] = field(default_factory=list)

    @property
    def keys(self) -> Counter[str]:
        """Its normalised labels, by the number of sites that use each."""
        sites = dict.fromkeys(each.site for each in self.uses)
        return by_support([m.key for m in self.uses if m.site == site] for site in sites)

    @property
    def name(self) -> str:
        """Its most used key. `title` and the names of types are preferred."""
        keys, plain = self.keys, word_lists("learning")["types"]
        return min(keys, key=lambda key: (key != TITLE, -keys[key], key not in plain, key))

    @property
    def options(self) -> list[str]:
        return [value for each in self.uses if each.place == "form" for value in each.values]

    @property
    def values(self) -> Counter[str]:
        """Its values, by the number of sites that show each. Those shown most often go first."""
        shown: dict[str, Counter[str]] = {}
        for each in self.uses:
            shown.setdefault(each.site, Counter()).update(each.values)
        return by_support([value for value, _ in each.most_common()] for each in shown.values())

    def sites(self, *places: LabelPlace) -> set[str]:
        """The sites that have it in one of `places`, or anywhere if none is given."""
        return {each.site for each in self.uses if not places or each.place in places}


def attributes_in(
    examples: Sequence[ExampleSite], topic_words: Collection[str], wordnet: WordNet
) -> list[LearnedAttribute]:
    """The attributes that the examples' forms and records have, each meaning once."""
    by_key: dict[str, LearnedAttribute] = {}
    for example in examples:
        for number, source in enumerate(example.sources):
            for use in _label_uses(example.site, number, source, topic_words):
                by_key.setdefault(use.key, LearnedAttribute()).uses.append(use)
    found = sorted(by_key.values(), key=lambda each: -len(each.sites()))[:_MOST_ATTRIBUTES]
    field_lists: defaultdict[tuple[str, int, LabelPlace], list[FieldEvidence]] = defaultdict(list)
    for use in (use for each in found for use in each.uses):
        evidence = FieldEvidence(use.key, use.values, use.name_key)
        field_lists[use.site, use.source, use.place].append(evidence)
    keys = match_fields(field_lists.values(), synonyms=_synonyms(found, topic_words, wordnet))
    merged: defaultdict[str, LearnedAttribute] = defaultdict(LearnedAttribute)
    for each in found:
        merged[keys[match_key(each.name)]].uses += each.uses
    return list(merged.values())


def type_of(attribute: LearnedAttribute, wordnet: WordNet) -> ValueType:
    """The type that an attribute's values show, or else that its labels suggest."""
    keys, values = list(attribute.keys), list(attribute.values)
    named = [
        cast("ValueType", kind)
        for key in keys
        for kind in word_lists("learning")["types"]
        if key.split()[-1] in word_set("learning", "types", kind)
    ]
    if TITLE in keys:
        return "text"
    if "salary" in named:
        return "salary"
    if 2 * sum(len(value) > 9 and isbn.is_valid(value) for value in values) > len(values):
        return "isbn"
    for kind in _TYPES_BY_SHAPE:
        if 3 * sum(_is_all(kind, value) for value in values) > 2 * len(values):
            return "price" if kind == "number" and "price" in named else kind
    if named:
        return named[0]
    if 2 * sum(wordnet.is_place(fold(value)) for value in values) > len(values):
        return "place"
    return "person" if wordnet.is_person(keys[0]) else "text"


def _is_all(kind: ValueType, value: str) -> bool:
    """Whether `value` is one value of that type. A time may follow a date, and % a number."""
    whole = value.removesuffix("%").strip()
    found = VALUE_TYPES[kind].find(whole)
    return any(each.start() == 0 and (kind == "date" or each[0] == whole) for each in found)


def _key_of(label: str, topic_words: Collection[str]) -> str:
    """The name that a label gives a field of the topic, or an empty one if it names none."""
    text = _ASIDE.sub("", label)
    parts = [singular(word) for word in name_words(text) if not word.isdigit()]
    if not is_storable(label) or len(parts) > _LONGEST_LABEL + 1 or "or" in parts:
        return ""
    # A topic's field is named by what is left when the topic's own words are gone too.
    idle = {*word_set("labels", "fillers"), *word_set("stop_words", "common"), "to", *topic_words}
    named = (singular(word) for word in words(field_name(text)) if not word.isdigit())
    rest = [word for word in named if word not in idle]
    key = " ".join(rest)
    if not rest:
        is_search = not word_set("filling", "search").isdisjoint(parts)
        return (
            TITLE if not is_search and any(w in topic_words or w == "name" for w in parts) else ""
        )
    if key in word_set("records", "headings", "title") - word_set("learning", "generic"):
        return TITLE
    asks_anything = any(word in word_set("filling", "search") for word in name_words(label))
    if key in word_set("keyword_fields", "names") or (asks_anything and "by" not in parts):
        return ""
    return key if len(rest) <= _LONGEST_LABEL and (len(key) > 2 or not key.isascii()) else ""


def _synonyms(
    attributes: Sequence[LearnedAttribute], topic_words: Collection[str], wordnet: WordNet
) -> Iterator[tuple[str, str]]:
    """The pairs of names that are synonyms in WordNet, or have a type that a record has once."""
    types = {each.name: type_of(each, wordnet) for each in attributes}
    nouns = {name: wordnet.synonyms(name, topic_words) for name in types}
    for one, other in combinations(types, 2):
        share_type = types[one] == types[other] and types[one] in _SINGLE_TYPES
        if share_type or one in nouns[other] or other in nouns[one]:
            yield one, other


def _label_uses(
    site: str, number: int, source: ExampleSource, topic_words: Collection[str]
) -> Iterator[LabelUse]:
    def use(place: LabelPlace, label: str, values: Sequence[str], name: str = "") -> LabelUse:
        key = _key_of(label, topic_words)
        # Unrelated controls share names such as `col1`.
        name_key = "" if any(map(str.isdigit, name)) else _key_of(name, topic_words)
        kept = tuple(filter(is_storable, values))
        return LabelUse(site, number, place, label, key, kept, name_key)

    found = []
    tables: dict[LabelPlace, list[dict[str, str]]] = {
        "results": [dict(row.cells) for row in source.records],
        "record_page": [dict(page) for page in source.record_pages],
    }
    for place, rows in tables.items():
        for label, count in Counter(label for row in rows for label in row).items():
            # A colon in one title makes no column.
            if count >= max(2, len(rows) / 4):
                values = [row[label] for row in rows if label in row]
                # A label that never has a value may as well be a caption.
                found += [use(place, label, values)] if any(values) else []
    shown = {TITLE, *(each.key for each in found)} - {""}
    for form_field in source.fields:
        if _picks_a_field(form_field, shown, topic_words):
            found += [use("form", option, ()) for option in form_field.options]
        else:
            is_unlabelled = form_field.options and not _key_of(form_field.label, topic_words)
            label = form_field.name if is_unlabelled or not form_field.label else form_field.label
            found.append(use("form", label, form_field.options, form_field.name))
    return (each for each in found if each.key)


def _picks_a_field(form_field: ExampleField, shown: set[str], topic_words: Collection[str]) -> bool:
    """Whether a choice's options are the names of attributes that the records show."""
    return len({_key_of(option, topic_words) for option in form_field.options} & shown) >= 2
