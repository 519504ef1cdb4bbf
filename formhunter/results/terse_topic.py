"""The topic of records whose words prove none, from their columns, titles and markup."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from lxml.html import HtmlElement
from propcache import cached_property

from formhunter.common.pay import period_in
from formhunter.common.text import Phrases, name_words, text_key, words
from formhunter.common.values import DATE, ISBN, PRICE
from formhunter.common.word_lists import entry_set
from formhunter.results.attributes import Column, Known, learn_columns
from formhunter.results.model import Row
from formhunter.results.probe_set import ProbeSet
from formhunter.results.self_description import SelfDescription
from formhunter.results.stated_values import StatedValue, stated_values
from formhunter.results.topic import match_of_probes, record_pages_by_record
from formhunter.topics import Topic, TopicField
from formhunter.topics.matching import rivals_of
from formhunter.topics.model import ValueType

_MOST_ROWS = 30
_MOST_ELEMENTS = 200
_SIGN = 0.5
"""What one sign adds. A topic needs two, or one and some of its words."""
_CITATION_PATTERNS = frozenset({"responsibility", "main_entry", "inverted_name", "imprint"})
_CODE = re.compile(r"(?<![\dA-Za-z.])(?:97[89]-?)?(?:\d-?){9}[\dX](?![\dA-Za-z])")
_SHORTEST_ENDING = 6
_LONGEST_KIND = 6
_LEAST_PAY = 200


def topic_of_terse_records(probe_set: ProbeSet, elsewhere: Mapping[str, Known]) -> str | None:
    """The topic that the records' build shows, together with their few words.

    `elsewhere` has, for each topic, the attributes of other sources' records by their titles.
    """
    source = _Source(probe_set)
    others = match_of_probes(probe_set, marks=source.marks).other_kinds
    support = {
        topic.name: source.support(topic, rivals_of(topic, others), elsewhere.get(topic.name, {}))
        for topic in probe_set.topics
    }
    return match_of_probes(probe_set, marks=source.marks, support=support).name


class _Source:
    """The signs of a topic in one form's answers."""

    def __init__(self, probe_set: ProbeSet) -> None:
        self._probe_set = probe_set
        self._records = probe_set.records
        self._description = SelfDescription(probe_set)
        self._lists = [
            (each.answer.page, each.result_page)
            for each in probe_set.fruitful
            if each.result_page.is_list
        ]
        self._rows = [row for _, found in self._lists for row in found.rows][:_MOST_ROWS]

    def support(self, topic: Topic, rivals: Mapping[str, float], elsewhere: Known) -> float:
        """The score to add to that of the topic's words."""
        columns = learn_columns(self._lists, topic)
        named = self._named_fields(topic, columns)
        types = {each.type for each in columns} | {each.type for each in named}
        score = 2 * _SIGN * self._is_known(topic, elsewhere)
        # A shop looks like one for any product, whatever it sells.
        has_rival = any(rival >= _SIGN for kind, rival in rivals.items() if kind != "products")
        if not self._description.may_seek_other_kind(topic):
            # A list of staff has occupations too.
            if not has_rival or self._description.names(topic):
                score += self._concept_titles(topic, types)
            if not (has_rival or self._description.names_other_kind(topic)):
                score += self._works(topic, columns, named, types)
        has_names = bool(types & {"person", "organisation", "place"})
        if (score >= _SIGN / 2 and self._description.names(topic)) or (
            has_names and not has_rival and self._description.seeks(topic)
        ):
            score += _SIGN
        if any(each.type == "isbn" for each in topic.fields) and self._has_isbns():
            score += 2 * _SIGN + rivals.get("products", 0)
        return score

    @cached_property
    def marks(self) -> list[str]:
        """The names in the markup of most records, but for those of fixed wording: "Book now"."""
        texts: dict[str, list[str]] = {}
        for row in self._rows:
            shown = {
                name: each.text_content()
                for each in _elements(row)
                for name in f"{each.get('class', '')} {each.get('data-testid', '')}".split()
            }
            for name, text in shown.items():
                texts.setdefault(name, []).append(text)
        return [
            n for n, each in texts.items() if 2 * len(each) > len(self._rows) and len(set(each)) > 1
        ]

    @cached_property
    def _stated(self) -> list[list[StatedValue]]:
        pairs = record_pages_by_record(self._records, self._probe_set.record_pages)
        return [stated_values(page, record.title) for record, page in pairs]

    def _named_fields(self, topic: Topic, columns: Sequence[Column]) -> set[TopicField]:
        """The fields that the lists, the record pages or the form call by their names."""
        names = [each.key for each in columns if each.source in ("heading", "linked_data", "mark")]
        names = [*names, *(word for name in names for word in name_words(name)[-1:])]
        names += (value.name for values in self._stated for value in values)
        names += (part for text in self._probe_set.form_labels for part in (text, *words(text)))
        for select in self._probe_set.form_page.root.iter("select"):
            options = [each.text_content() for each in select.findall(".//option")[:_MOST_ROWS]]
            # A select that offers the title chooses the field to search, or to sort by.
            names += options if topic.title_field in map(topic.field_for, options) else ()
        return set(filter(None, map(topic.field_for, names)))

    def _works(
        self, topic: Topic, columns: Sequence[Column], named: set[TopicField], types: set[ValueType]
    ) -> float:
        """The score for records that are works: each has a maker, and is sold or published."""
        makers = {each for each in topic.fields if each.is_common and each.type == "person"}
        if not makers or "person" not in types:
            return 0
        is_cited = any(each.pattern in _CITATION_PATTERNS for each in columns)
        # A post or a ticket has an author and a date. A work has a year.
        is_dated = self._is_mostly(DATE.occurs_in)
        is_issued = "price" in types or (not is_dated and bool(types & {"year", "organisation"}))
        if makers & named:
            return _SIGN * (1 + is_issued)
        return _SIGN * is_issued * (1 + is_cited / 2)

    def _concept_titles(self, topic: Topic, types: set[ValueType]) -> float:
        """The score for titles that name concepts of the topic, such as occupations."""
        if "salary" in types and self._is_mostly(_shows_small_price):
            return 0
        terms = [term for concept in topic.concepts for term in concept.terms]
        concepts = Phrases(terms)
        keys = [key for key in map(text_key, terms) if len(key) >= _SHORTEST_ENDING]
        endings = tuple(key + ending for key in keys for ending in ("", "in"))  # in compounds
        asked = {w for each in self._probe_set.fruitful for w in words(each.answer.query or "")}
        titles = [words(title) for title in {record.title for record in self._records}]
        count, seen = 0.0, set()
        for title in titles:
            found = {*concepts.find_in_words(title), *(w for w in title if w.endswith(endings))}
            if found and title[0] not in entry_set("topic_signs", "openings"):
                # Any source shows what it was asked for, but a book's title says more.
                count += 1 if found - asked else 0.7 * (len(title) <= _LONGEST_KIND)
                seen |= found
        share = count / (len(titles) + 1)
        if len(seen) < 2 or share < 0.3:
            return 0
        return (
            min(share, 0.6) + _SIGN * min(len(types & {"place", "organisation", "salary"}), 2) / 2
        )

    def _is_mostly(self, holds: Callable[[str], bool]) -> bool:
        """Whether something holds for the texts of most records."""
        return 2 * sum(holds(record.text) for record in self._records) > len(self._records)

    def _has_isbns(self) -> bool:
        """Whether the records have ISBNs under any label, or in their links and markup.

        One number in eleven passes the check by chance, so several must, each a different one.
        """
        labelled = {
            (value.name, isbn)
            for values in self._stated
            for value in values
            if _CODE.fullmatch(value.text) and (isbn := ISBN.parse(value.text))
        }
        if any(count > 1 for count in Counter(name for name, _ in labelled).values()):
            return True
        texts = [" ".join(_all_texts(row)) for row in self._rows]
        texts = texts or [f"{each.url} {each.text}" for each in self._records[:_MOST_ROWS]]
        isbns = {ISBN.parse(" | ".join(_CODE.findall(text)[:2])) for text in texts} - {None}
        return len(isbns) > max(2, len(set(texts)) / 2)

    def _is_known(self, topic: Topic, elsewhere: Known) -> bool:
        """Whether the topic's other sources have two of these titles, by the same people."""
        people = [each.name for each in topic.fields if each.type == "person"]
        same = {
            record.title
            for record in self._records
            for name, value in elsewhere.get(text_key(record.title), {}).items()
            if name in people and set(words(str(value))) <= set(words(record.text))
        }
        return len(same) > 1


def _shows_small_price(text: str) -> bool:
    """Whether it has a sum that would be pay only with a period, and names none."""
    price = next((PRICE.parse(found[0]) for found in PRICE.find(text)), None)
    return price is not None and price < _LEAST_PAY and period_in(text) is None


def _elements(row: Row) -> list[HtmlElement]:
    return [each for top in row for each in top.iter("*")][:_MOST_ELEMENTS]


def _all_texts(row: Row) -> Iterable[str]:
    """The texts of a row, shown or not, and the values of its attributes."""
    for element in _elements(row):
        yield from (element.text or "", element.tail or "", *element.values())
