"""Bringing together the labels and headings that mean the same."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal, cast

from stdnum import isbn

from formhunter.common.text import fold, name_words, singular
from formhunter.common.word_lists import word_lists, word_set
from formhunter.learn.examples import Example, Question, Source
from formhunter.learn.wording import by_support, is_storable
from formhunter.learn.wordnet import WordNet
from formhunter.topics.model import ValueType

TITLE = "title"
_LONGEST_LABEL = 3
_MOST_ATTRIBUTES = 200
_ASIDE = re.compile(r"[(（].*")
_PATTERNS: dict[ValueType, re.Pattern[str]] = {
    "year": re.compile(r"1[5-9]\d\d|20\d\d"),
    "date": re.compile(r"(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}).*"),
    "price": re.compile(r"[A-Z]{0,2}[$€£¥] ?\d[\d.,]*|\d[\d., ]*([$€£¥元]|EUR|USD|GBP)"),
    "number": re.compile(r"\d[\d.,]*( ?%)?"),
}
Place = Literal["form", "results", "sheet"]


@dataclass(frozen=True, slots=True)
class Mention:
    site: str
    source: int
    place: Place
    label: str
    key: str
    values: tuple[str, ...] = ()
    name_key: str = ""
    """The key of its control's name."""


@dataclass(eq=False)
class Attribute:
    mentions: list[Mention] = field(default_factory=list)

    @property
    def keys(self) -> Counter[str]:
        """Its normalised labels, by the number of sites that use each."""
        sites = dict.fromkeys(each.site for each in self.mentions)
        return by_support([m.key for m in self.mentions if m.site == site] for site in sites)

    @property
    def name(self) -> str:
        keys, plain = self.keys, word_lists("learning")["types"]
        return min(keys, key=lambda key: (key != TITLE, -keys[key], key not in plain, key))

    @property
    def options(self) -> list[str]:
        return [value for each in self.mentions if each.place == "form" for value in each.values]

    @property
    def values(self) -> Counter[str]:
        """By the number of sites that show each. Those that results show most go first."""
        shown: dict[str, Counter[str]] = {}
        for each in self.mentions:
            shown.setdefault(each.site, Counter()).update(each.values)
        return by_support([value for value, _ in each.most_common()] for each in shown.values())

    def sites(self, *places: Place) -> set[str]:
        return {each.site for each in self.mentions if not places or each.place in places}


def attributes_in(
    examples: Sequence[Example], topic_words: Collection[str], wordnet: WordNet
) -> list[Attribute]:
    by_key: dict[str, Attribute] = {}
    for example in examples:
        for number, source in enumerate(example.sources):
            for mention in _mentions(example.site, number, source, topic_words):
                by_key.setdefault(mention.key, Attribute()).mentions.append(mention)
    found = sorted(by_key.values(), key=lambda each: -len(each.sites()))[:_MOST_ATTRIBUTES]
    traits = {each: _traits(each, topic_words, wordnet) for each in found}
    homes = {each: each for each in found}
    for one, other in combinations(found, 2):
        first, second = homes[one], homes[other]
        # Synonyms seldom share a form or a table.
        if _are_alike(traits[one], traits[other]) and not _scopes(first) & _scopes(second):
            first.mentions += second.mentions
            homes.update({each: first for each, home in homes.items() if home is second})
    return list(dict.fromkeys(homes.values()))


def key_of(label: str, topic_words: Collection[str]) -> str:
    """The label without what only qualifies it, or nothing if it names no field."""
    parts = [singular(word) for word in name_words(_ASIDE.sub("", label)) if not word.isdigit()]
    if not is_storable(label) or len(parts) > _LONGEST_LABEL + 1 or "or" in parts:
        return ""
    idle = (
        word_set("labels", "fillers") | word_set("stop_words", "common") | {"to", "by", "in", "of"}
    )
    rest = [word for word in parts if word not in idle and word not in topic_words]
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


def type_of(attribute: Attribute, wordnet: WordNet) -> ValueType:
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
    for kind, pattern in _PATTERNS.items():
        if 3 * sum(bool(pattern.fullmatch(value)) for value in values) > 2 * len(values):
            return "price" if kind == "number" and "price" in named else kind
    if named:
        return named[0]
    if 2 * sum(wordnet.is_place(fold(value)) for value in values) > len(values):
        return "place"
    return "person" if wordnet.is_person(keys[0]) else "text"


@dataclass(frozen=True, slots=True)
class _Traits:
    key: str
    aliases: frozenset[str]
    values: frozenset[str]
    type: ValueType


def _traits(attribute: Attribute, topic_words: Collection[str], wordnet: WordNet) -> _Traits:
    key = attribute.name
    aliases = {*wordnet.synonyms(key, topic_words), *(m.name_key for m in attribute.mentions)}
    values = frozenset(fold(value) for value in attribute.values if not value[0].isdigit())
    return _Traits(key, frozenset(aliases), values, type_of(attribute, wordnet))


def _are_alike(one: _Traits, other: _Traits) -> bool:
    if one.key in other.aliases or other.key in one.aliases:
        return True
    if one.type == other.type and one.type in {"year", "price", "salary", "isbn"}:
        return True
    shared = len(one.values & other.values)
    return shared >= 2 and 2 * shared >= min(len(one.values), len(other.values))


def _scopes(attribute: Attribute) -> set[tuple[str, int, Place]]:
    return {(each.site, each.source, each.place) for each in attribute.mentions}


def _mentions(
    site: str, number: int, source: Source, topic_words: Collection[str]
) -> Iterator[Mention]:
    def mention(place: Place, label: str, values: Sequence[str], name: str = "") -> Mention:
        key, name_key = key_of(label, topic_words), key_of(name, topic_words)
        kept = tuple(filter(is_storable, values))
        return Mention(site, number, place, label, key, kept, name_key)

    found = []
    tables: dict[Place, list[dict[str, str]]] = {
        "results": [dict(row.cells) for row in source.rows],
        "sheet": [dict(sheet) for sheet in source.sheets],
    }
    for place, rows in tables.items():
        for label, count in Counter(label for row in rows for label in row).items():
            # A colon in one title makes no column.
            if count >= max(2, len(rows) / 4):
                found.append(mention(place, label, [row[label] for row in rows if label in row]))
    shown = {TITLE, *(each.key for each in found)} - {""}
    for question in source.questions:
        if _picks_a_field(question, shown, topic_words):
            found += [mention("form", option, ()) for option in question.options]
        else:
            is_unlabelled = question.options and not key_of(question.label, topic_words)
            label = question.name if is_unlabelled or not question.label else question.label
            found.append(mention("form", label, question.options, question.name))
    return (each for each in found if each.key)


def _picks_a_field(question: Question, shown: set[str], topic_words: Collection[str]) -> bool:
    return len({key_of(option, topic_words) for option in question.options} & shown) >= 2
