"""The topic of one page's records, for want of a form's several answers."""

from collections.abc import Sequence
from functools import lru_cache

from lxml.etree import XPath

from formhunter.common.text import Phrases, name_words, words
from formhunter.page import Page
from formhunter.results.attributes.cells import Cells, Place
from formhunter.results.attributes.learning import named_columns
from formhunter.results.attributes.names import is_inverted_name
from formhunter.results.model import Record
from formhunter.results.signals import schema_types
from formhunter.topics import Topic

_ENOUGH = 2.0
_RECORDS = 6
_CONTEXT = 6000
_TELLING_TYPES = ("person", "organisation", "place", "salary", "isbn", "year", "number")
_TEXTS = XPath("//text()[not(parent::script or parent::style)]", smart_strings=False)


def likeliest_topic(
    page: Page, records: Sequence[Record], cells: Sequence[Cells], topics: Sequence[Topic]
) -> Topic | None:
    """Quicker and readier than a verdict's topic, as each column has still to prove itself."""
    if not topics or not records:
        return None
    places = list(dict.fromkeys(place for each in cells for place in each))
    about = name_words(f"{page.url[:300]} {(page.root.findtext('.//title') or '')[:300]}")
    texts = [words(f"{each.url or ''} {each.text}"[:400]) for each in records[:_RECORDS]]
    scores = [_score(topic, about, texts, places) for topic in topics]
    if max(scores) < _ENOUGH:
        cites = _cites_people(cells)
        scores = [s + (cites and _has_people(t)) for s, t in zip(scores, topics, strict=True)]
        context = words(" ".join(" ".join(_TEXTS(page.root)).split())[:_CONTEXT])
        types = set(schema_types(page)) if "schema.org" in page.text else set()
        scores = [s + _page_score(t, context, types) for s, t in zip(scores, topics, strict=True)]
    return topics[scores.index(max(scores))] if max(scores) >= _ENOUGH else None


def _score(topic: Topic, about: list[str], texts: list[list[str]], places: list[Place]) -> float:
    core, related = _terms(topic)
    named = {each.name for each in named_columns(places, topic) if each.type in _TELLING_TYPES}
    return (
        _ENOUGH * bool(core.find_in_words(about))
        + 0.5 * bool(related.find_in_words(about))
        + 2 * sum(bool(core.find_in_words(text)) for text in texts) / len(texts)
        + len(named)
    )


def _page_score(topic: Topic, context: list[str], types: set[str]) -> float:
    core, related = _terms(topic)
    # Any site's menu may have one "Books" or "Jobs".
    found = len(core.find_in_words(context)) + len(related.find_in_words(context)) / 2
    return min(_ENOUGH, max(0, found - 1) / 1.5) + _ENOUGH * bool(types & set(topic.schema_types))


def _cites_people(cells: Sequence[Cells]) -> bool:
    citing = sum(any(map(is_inverted_name, each["any_piece", ""])) for each in cells)
    return citing > max(1, len(cells) / 3)


def _has_people(topic: Topic) -> bool:
    return any(each.type == "person" for each in topic.fields)


@lru_cache(maxsize=16)
def _terms(topic: Topic) -> tuple[Phrases, Phrases]:
    return Phrases((topic.name, *topic.core_terms)), Phrases(topic.related_terms)
