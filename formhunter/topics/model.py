"""What is known of a topic: its words, its concepts and the fields of its records."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.resources.abc import Traversable
from typing import Literal

from propcache import cached_property

from formhunter.common.text import fold, is_unspaced, name_words, words
from formhunter.common.word_lists import entries

ValueType = Literal[
    "text", "person", "organisation", "place", "year", "date", "number", "price", "salary", "isbn"
]

_LONGEST_LABEL = 120


@dataclass(frozen=True, slots=True)
class TopicField:
    """An attribute that a topic's records have, and that its forms ask for."""

    name: str
    type: ValueType = "text"
    synonyms: tuple[str, ...] = ()
    """Its labels, in all of the topic's languages."""
    values: tuple[str, ...] = ()
    """What to ask for, best first."""
    priority: int = 100
    """The field with the lowest is filled first."""
    parent: str | None = None
    within: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The parent's value that each value belongs to."""
    is_common: bool = False
    is_title: bool = False
    identifies: bool = False
    """Two records with one value of it are the same record."""
    is_prose: bool = False
    """It is the record's running text, which only its own page gives whole."""


@dataclass(frozen=True, slots=True)
class Concept:
    """A part of a topic, with the terms that name it."""

    name: str
    terms: tuple[str, ...] = ()
    parent: str | None = None
    """The broader concept, or None directly under the topic."""
    depth: int = 1
    """Steps from the topic itself."""


class LabelIndex:
    """Finds the field that a label names, among fields with synonyms."""

    def __init__(self, synonyms: Mapping[str, Iterable[str]], qualifiers: Iterable[str]) -> None:
        # Keys have no spaces, so that "job title", `job_title` and `jobtitle` are one.
        self._names = {"".join(name_words(name)): name for name in synonyms}
        for name, labels in synonyms.items():
            for label in labels:
                self._names.setdefault("".join(words(label)), name)
        self._names.pop("", None)
        self._unspaced = sorted(filter(is_unspaced, self._names), key=len, reverse=True)
        fillers = entries("labels", "fillers")
        self._fillers = {"".join(words(entry)) for entry in (*fillers, *qualifiers)}
        self.name_for = lru_cache(maxsize=4096)(self._name_for)

    def _name_for(self, label: str, *, loosely: bool) -> str | None:
        if len(label) > _LONGEST_LABEL:
            return None
        parts = name_words(label)
        if name := self._names.get("".join(parts)):
            return name
        parts = [piece for part in parts for piece in self._split(part)]
        spans = [
            (start, end)
            for start in range(len(parts))
            for end in range(start + 1, min(start + 4, len(parts)) + 1)
            if "".join(parts[start:end]) in self._names
        ]
        covered = {place for start, end in spans for place in range(start, end)}
        rest = (part for place, part in enumerate(parts) if place not in covered)
        is_whole = all(map(self._is_filler, rest))
        keys = ["".join(parts[start:end]) for start, end in _outermost(spans)]
        # In "job location" and "book price" the topic's own word only qualifies the other.
        telling = [self._names[key] for key in keys if key not in self._fillers]
        if not telling:
            return self._names[keys[0]] if keys and is_whole else None
        return telling[0] if loosely or (is_whole and len(set(telling)) == 1) else None

    def _is_filler(self, word: str) -> bool:
        is_short = len(word) < 3 and word.isascii() and word not in {"id", "no", "nr"}
        return is_short or word.isdigit() or word in self._fillers

    def _split(self, word: str) -> list[str]:
        """Part a synonym from what is written onto it: `txtauthor`, 作者姓名."""
        if word in self._names:
            return [word]
        if is_unspaced(word):
            key = next((key for key in self._unspaced if key in word), None)
            return [piece for piece in word.partition(key) if piece] if key else [word]
        for cut in range(3, len(word) - 2):
            pair = [word[:cut], word[cut:]]
            if all(piece in self._names or piece in self._fillers for piece in pair):
                return pair
        return [word]


@dataclass(frozen=True)
class Topic:
    """A subject, with its words and fields."""

    name: str
    parents: tuple[str, ...] = ()
    """The concepts above it, broadest first."""
    core_terms: tuple[str, ...] = ()
    """Words that seldom describe anything else. Like all terms, entries for `Phrases`."""
    related_terms: tuple[str, ...] = ()
    """Words that it shares with other topics."""
    concepts: tuple[Concept, ...] = ()
    fields: tuple[TopicField, ...] = ()
    query_words: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """Broad words that most sources have records for, by language code."""
    schema_types: tuple[str, ...] = ()
    overlaps: tuple[str, ...] = ()
    """The other kinds of record, such as `products`, that its own records also are."""
    keyword_fields: tuple[str, ...] = ()
    """Names that its sites give to the box for any words."""
    non_query_words: tuple[str, ...] = ()
    """Words of the controls of its sites' other forms."""
    folder: Traversable | None = field(default=None, compare=False)
    site_terms: tuple[str, ...] = ()
    """What its sites call themselves, such as "library"."""

    def __hash__(self) -> int:
        return hash(self.name)  # caches are keyed by topics, and all the fields take long to hash

    @property
    def title_field(self) -> TopicField | None:
        return next((each for each in self.fields if each.is_title), None)

    def field_named(self, name: str | None) -> TopicField | None:
        return self._fields_by_name.get(fold(name or ""))

    def field_for(self, label_or_name: str, *, loosely: bool = False) -> TopicField | None:
        """The field that a label, heading or identifier names.

        "Author's e-mail" only mentions a field, which is enough if `loosely`. No label names a
        field of prose: forms on every topic ask for one, and listings show only its start.
        """
        return self.field_named(self._labels.name_for(label_or_name, loosely=loosely))

    @cached_property
    def _fields_by_name(self) -> dict[str, TopicField]:
        return {fold(each.name): each for each in reversed(self.fields)}

    @cached_property
    def _labels(self) -> LabelIndex:
        labels = {each.name: each.synonyms for each in self.fields if not each.is_prose}
        taken = {
            fold(label)
            for each in self.fields
            if not each.is_title
            for label in (each.name, *each.synonyms)
        }
        terms = (self.name, *self.core_terms)
        return LabelIndex(labels, qualifiers=(term for term in terms if fold(term) not in taken))


def _outermost(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    return [
        (start, end)
        for start, end in spans
        if sum(first <= start and end <= last for first, last in spans) == 1
    ]
