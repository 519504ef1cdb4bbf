"""A record's own page: is it a sheet of attributes, or an article?"""

from urllib.parse import urlsplit

from formhunter.page import Page
from formhunter.resources import word_lists
from formhunter.results.hits import mentions
from formhunter.results.links import local_part
from formhunter.results.model import Answer, Record
from formhunter.results.outline import Outline, outline_of, phrases, text_of
from formhunter.results.signals import ISBN, PRICE, is_publishing_software, is_sentence
from formhunter.results.structured import schema_leaning

_LONG_PROSE = 1200
_MAX_TEXT = 20_000


def weigh_record_page(page: Page) -> float:
    """From -3 for an article to 3 for a database's record."""
    outline = outline_of(page)
    paragraphs = [
        text
        for element in outline.elements
        if element.tag == "p" and is_sentence(text := text_of(element))
    ]
    prose = sum(map(len, paragraphs))
    rest = outline.text[:_MAX_TEXT]
    for paragraph in paragraphs[:100]:
        rest = rest.replace(paragraph, " ", 1)
    labels = _count_labels(outline)
    attributes = (
        min(labels / 3, 1.0)
        + bool(PRICE.search(rest) or ISBN.search(rest))
        + bool(phrases("verdicts", "records", "offers").find(rest))
    )
    weight = 2.0 * schema_leaning(page) + attributes
    weight -= 1.5 * bool(phrases("verdicts", "pages", "bylines").find(rest))
    weight -= 3.0 * is_publishing_software(page)
    if not attributes:
        weight -= 2.0 if paragraphs else 0.0
    elif prose > _LONG_PROSE:
        weight -= 1.0
    return round(max(-3.0, min(weight, 3.0)), 2)


def single_hit(answer: Answer, outline: Outline) -> Record | None:
    """The record whose own page the query was redirected to, if it may have been."""
    url, query = answer.page.url, answer.query
    if not query or not answer.request_url or not outline.headings:
        return None
    address = local_part(url).lower()
    if address in ("", "/", local_part(answer.request_url).lower()):
        return None
    if mentions(urlsplit(url).query, query) and len(outline.text) < _LONG_PROSE / 4:
        return None
    path = urlsplit(url).path.lower()
    if any(word in path for word in word_lists("verdicts")["search"]["addresses"]):
        return None
    if not mentions(f"{' '.join(outline.headings)} {outline.text}", query):
        return None
    titles = [heading for heading in reversed(outline.headings) if mentions(heading, query)]
    return Record((titles or outline.headings)[0], url, text=outline.text[:1000])


def _count_labels(outline: Outline) -> int:
    page_labels = phrases("verdicts", "pages", "labels")
    labels = set()
    for element in outline.elements:
        text = (element.text or "").strip()
        head, colon, _ = text.replace("：", ":").partition(":")
        if (colon or element.tag in ("dt", "th")) and 0 < len(head) <= 25 and head[0].isalpha():
            is_heading = element.tag in ("h1", "h2", "h3", "a", "label")
            if not is_heading and not page_labels.find(head):
                labels.add(head)
    return len(labels)
