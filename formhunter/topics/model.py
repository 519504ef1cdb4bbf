"""What is known of a topic: its words, its concepts and the fields of its records."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources.abc import Traversable
from typing import Literal

from formhunter.text import fold
from formhunter.topics.labels import LabelIndex

ValueType = Literal[
    "text", "person", "organisation", "place", "year", "date", "number", "price", "salary", "isbn"
]


@dataclass(frozen=True, slots=True)
class TopicField:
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


@dataclass(frozen=True, slots=True)
class Concept:
    name: str
    terms: tuple[str, ...] = ()
    parent: str | None = None
    """The broader concept, or None directly under the topic."""
    depth: int = 1
    """Steps from the topic itself."""


@dataclass(frozen=True)
class Topic:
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

    def __hash__(self) -> int:
        return hash(self.name)  # caches are keyed by topics, and all the fields take long to hash

    @property
    def title_field(self) -> TopicField | None:
        return next((each for each in self.fields if each.is_title), None)

    def field_named(self, name: str | None) -> TopicField | None:
        return next((each for each in self.fields if fold(each.name) == fold(name or "")), None)

    def field_for(self, label_or_name: str, *, loosely: bool = False) -> TopicField | None:
        """The field that a label, heading or identifier names.

        "Author's e-mail" only mentions a field, which is enough if `loosely`.
        """
        return self.field_named(self._labels.name_for(label_or_name, loosely=loosely))

    @cached_property
    def _labels(self) -> LabelIndex:
        labels = {each.name: each.synonyms for each in self.fields}
        taken = {
            fold(label)
            for each in self.fields
            if not each.is_title
            for label in (each.name, *each.synonyms)
        }
        terms = (self.name, *self.core_terms)
        return LabelIndex(labels, qualifiers=(term for term in terms if fold(term) not in taken))
