"""Record pages: their attributes, and whether one shows a database's record or an article."""

from collections.abc import Container
from itertools import chain
from urllib.parse import urlsplit

from lxml.html import HtmlElement

from formhunter.common.text import legible, mentions, squash
from formhunter.common.values import shows_price_or_isbn
from formhunter.common.word_lists import phrases, word_lists
from formhunter.page import Page
from formhunter.page.visible import text_of
from formhunter.results.failures import failure_of_wording, wall_of
from formhunter.results.features import is_publishing_software, is_sentence, schema_leaning
from formhunter.results.model import Answer, Record
from formhunter.results.outline import Outline, outline_of
from formhunter.results.records.tree import is_title_label
from formhunter.results.shown_records import local_part
from formhunter.results.weights import weigh

_LONG_PROSE = 1200
_MANY_LABELS = 6
_MAX_SCORE = 3.0
_MAX_TEXT = 20_000
_MAX_ATTRIBUTES = 40
_TITLE_META = ("citation_title", "DC.title", "og:title")


def score_record_page(page: Page) -> float:
    """The page's score, from -3 for an article to 3 for a database's record."""
    outline = outline_of(page)
    if wall_of(Answer(page)) or failure_of_wording(Answer(page), outline):
        return 0.0
    paragraphs = [
        text
        for element in outline.elements
        if element.tag == "p" and is_sentence(text := text_of(element))
    ]
    prose = sum(map(len, paragraphs))
    rest = outline.text[:_MAX_TEXT]
    for paragraph in paragraphs[:100]:
        rest = rest.replace(paragraph, " ", 1)
    page_labels = phrases("verdicts", "pages", "labels")
    labels = sum(not page_labels.find(label) for label in attributes_of(outline))
    has_price = shows_price_or_isbn(rest)
    has_offer = bool(phrases("verdicts", "records", "offers").find(rest))
    has_byline = bool(phrases("verdicts", "pages", "bylines").find(rest))
    has_attributes = bool(labels) or has_price or has_offer
    strengths = {
        "page_structured_data": schema_leaning(page),
        "page_labels": min(labels / 3, 1.0),
        "page_price": has_price,
        "page_offers": has_offer,
        "page_byline": has_byline and labels < _MANY_LABELS,  # a ticket is "last modified" too
        "page_software": is_publishing_software(page),
        "page_only_prose": bool(paragraphs) and not has_attributes,
        "page_long_prose": has_attributes and prose > _LONG_PROSE,
    }
    score = sum(weigh(strengths).values(), 0.0)
    return round(max(-_MAX_SCORE, min(score, _MAX_SCORE)), 2)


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
    return Record(legible(_title(answer.page, outline, query)), url, text=outline.text[:1000])


def labelled_title(outline: Outline) -> str:
    """The value that a record page labels as its title, or nothing."""
    titles = (value for label, value in attributes_of(outline).items() if is_title_label(label))
    return legible(next(titles, ""))


def _title(page: Page, outline: Outline, query: str) -> str:
    """A record page's title: a heading, a value labelled as one, or what it tells link previews."""
    labelled = labelled_title(outline)
    previews = [
        meta.get("content", "")
        for meta in page.root.iterfind(".//meta")
        if (meta.get("property") or meta.get("name")) in _TITLE_META
    ]
    window = squash(page.root.findtext(".//title") or "")
    shown = [heading for heading in reversed(outline.headings) if heading != window]
    if outline.headings.count(window) > 1:
        shown.insert(0, window)
    # The window's title adds the site's name to the record's.
    lesser = (text_of(each) for each in outline.elements if each.tag in ("h2", "h3"))
    repeated = [text for text in lesser if len(text) > 3 and text in window]
    titles = [text for text in (*shown, labelled, *previews, *repeated, window) if text]
    matching = (text for text in titles if mentions(text, query) and text != window)
    agreed = (text for text in titles if text == labelled or text in window)
    return next(chain(matching, agreed, titles))


def attributes_of(outline: Outline, without: Container[HtmlElement] = ()) -> dict[str, str]:
    """The labelled values of a page: "Label: value", definitions and row headings."""
    attributes: dict[str, str] = {}
    for element in outline.elements:
        if element.tag in ("h1", "h2", "h3", "a", "label") or element in without:
            continue
        label, colon, value = (element.text or "").replace("：", ":").strip().partition(":")
        is_label = colon or element.tag in ("dt", "th")
        if is_label and 0 < len(label) <= 25 and label[0].isalpha() and label not in attributes:
            following = element.getnext()
            value = value.strip() or (element.tail or "").strip()
            attributes[label] = value or ("" if following is None else text_of(following))
            if len(attributes) == _MAX_ATTRIBUTES:
                break
    return attributes
