"""The topic whose fields are tried on the records of a lone page."""

import re
from collections.abc import Sequence

from lxml.etree import XPath

from formhunter.common.text import Phrases, name_words, squash, words
from formhunter.common.values import ISBN, YEAR_PATTERN
from formhunter.page import Page
from formhunter.results.attributes.cells import Cells
from formhunter.results.attributes.names import is_inverted_name, is_organisation, is_person
from formhunter.results.attributes.naming import named_columns, namer_for
from formhunter.results.attributes.patterns import (
    known_place,
    name_before_place,
    name_before_year,
    place_after_name,
)
from formhunter.results.attributes.reference import has_given_name, has_legal_form
from formhunter.results.model import Record
from formhunter.results.topic import topic_of_records
from formhunter.topics import Topic

_TELLING_TYPES = ("person", "organisation", "place", "salary", "isbn", "year", "number")
_MAX_NAME = 300
_MAX_TEXT = 6000
_MAX_PIECE = 60
_LINKED_ISBN = re.compile(r"(?<!\d)97[89]\d{10}(?!\d)")
_YEAR = re.compile(YEAR_PATTERN)
_JSON_KEY = re.compile(r'"(\w{1,40})"\s?:')
_TEXTS = XPath("//text()[not(parent::script or parent::style)]", smart_strings=False)


def likeliest_topic(
    page: Page, records: Sequence[Record], cells: Sequence[Cells], topics: Sequence[Topic]
) -> Topic | None:
    """The topic that the records prove, as in a crawl; failing that, one that hints make likely.

    One page shows less than a form and its probes do. A wrong guess costs little, since each
    column must still fit its field's type.
    """
    if not topics or not records:
        return None
    if name := topic_of_records(topics, records, [page]).name:
        return next(topic for topic in topics if topic.name == name)
    hints = [_hints(topic, page, cells) + _signs(topic, page, records, cells) for topic in topics]
    return topics[hints.index(max(hints))] if max(hints) >= 1 else None


def _hints(topic: Topic, page: Page, cells: Sequence[Cells]) -> float:
    """How far the page's name, wording and columns suggest `topic`. 1 is enough."""
    core, related = Phrases((topic.name, *topic.core_terms)), Phrases(topic.related_terms)
    title = page.root.findtext(".//title") or " ".join(_JSON_KEY.findall(page.text[:_MAX_TEXT]))
    name = name_words(f"{page.url[:_MAX_NAME]} {title[:_MAX_NAME]}")
    # With the options of its selects, which name a catalogue's fields and media.
    text = words(squash(" ".join(_TEXTS(page.root)))[:_MAX_TEXT])
    terms = len(core.find_in_words(text)) + len(related.find_in_words(text)) / 2
    places = list(dict.fromkeys(place for each in cells for place in each))
    columns = {each.name for each in named_columns(places, topic) if each.type in _TELLING_TYPES}
    keys = (namer_for(topic).hints(place) for place in places if place[0] == "heading")
    ending = {name for hints in keys for name, hint in hints.items() if hint == "ending"}
    columns |= {f.name for f in topic.fields if f.name in ending and f.type in _TELLING_TYPES}
    has_people = any(each.type == "person" for each in topic.fields)
    return (
        bool(core.find_in_words(name))
        + bool(related.find_in_words(name)) / 4
        + max(0, terms - 1) / 3  # any site's menu may have one "Books" or "Jobs"
        + len(columns) / 2
        + (has_people and _cites_people(cells)) / 2
    )


def _signs(topic: Topic, page: Page, records: Sequence[Record], cells: Sequence[Cells]) -> float:
    """How far the records themselves suggest `topic`: "Paperback" beside a name, or an ISBN."""
    types = {each.type for each in topic.fields if each.is_common}
    terms = Phrases((*topic.core_terms, *(t for each in topic.concepts for t in each.terms)))
    total = 0.0
    for record, own in zip(records, cells, strict=False):
        data = (texts[0] for (source, _), texts in own.items() if source == "heading")
        pieces = [text for text in (*own["any_piece", ""], *data) if len(text) < _MAX_PIECE]
        pieces = [text for text in pieces if text != record.title]
        links = _LINKED_ISBN.findall(f"{page.url} {record.url}")
        total += "isbn" in types and any(map(ISBN.parse, links))
        if "person" in types:
            has_value = any(has_given_name(text) and is_person(text) for text in pieces)
            has_house = any(map(name_before_year, pieces)) or any(map(is_organisation, pieces))
            has_house = has_house and bool(_YEAR.search(" ".join(pieces)))
        else:
            has_value = "place" in types and any(
                known_place(text) or place_after_name(text) for text in pieces
            )
            has_house = any(has_legal_form(name_before_place(text) or text) for text in pieces)
            pieces.append(record.title)  # not a work's, which may name anything
        total += has_value and (has_house or any(map(terms.find, pieces)))
    return float(2 * total >= len(cells))


def _cites_people(cells: Sequence[Cells]) -> bool:
    citing = sum(any(map(is_inverted_name, each["any_piece", ""])) for each in cells)
    return citing > max(1, len(cells) / 3)
