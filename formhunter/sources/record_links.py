"""The link gate's judgement of records' links, kept from the result pages that showed them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from urllib.parse import parse_qsl, urlsplit

from formhunter.common.text import text_key
from formhunter.common.urls import resolve
from formhunter.page import Page
from formhunter.prequery.gate.links import LINK_RULES, LinkEvidence
from formhunter.prequery.gate.places import LinkPlaces, template_of
from formhunter.prequery.gate.rules import first_objection
from formhunter.results.model import Record
from formhunter.results.own_pages.documents import document_of

_PLACE_RULES = ("in_each_row", "on_record_page")
_WORD_RULES = tuple(rule for rule in LINK_RULES if rule.name not in _PLACE_RULES)
_TITLE_START = 40
_MOST_SHAPES = 10_000
"""Links in more shapes than this have none in common, so their shapes show nothing."""


class RecordLinks:
    """Which of a source's record links may be followed.

    Only its result page shows whether a link acts. A link that no page of this session has shown,
    as a stored record's may be, is judged by the links of its shape.
    """

    def __init__(self) -> None:
        self._refused: set[int] = set()
        self._passed_by_shape: Counter[str] = Counter()
        """How many more links have passed than not."""

    def note(self, page: Page, as_read: Sequence[Record], redacted: Sequence[Record]) -> None:
        """Judge the links of a result page's records, which are known by their redacted form."""
        # An API's browser makes a link of every address in its JSON, which says nothing of it.
        refused = set() if document_of(page) else _refused_on(page, as_read)
        shapes = self._passed_by_shape
        for url, record in zip(map(_address, as_read), redacted, strict=True):
            if not record.url:
                continue
            if url in refused:
                self._refused.add(hash(record.url))
            if (shape := shape_of(record.url)) in shapes or len(shapes) < _MOST_SHAPES:
                shapes[shape] += -1 if url in refused else 1

    def allows(self, url: str) -> bool | None:
        """Whether the link may be followed. None if no link like it has been seen."""
        shapes, shape = self._passed_by_shape, shape_of(url)
        if hash(url) in self._refused:
            return False
        if shape in shapes:
            return shapes[shape] >= 0
        return True if len(shapes) >= _MOST_SHAPES else None


def _refused_on(page: Page, records: Sequence[Record]) -> set[str]:
    """The records' addresses that the page has a link to which the gate objects to.

    The rules about a link's place seek the links beside a title, so they spare a title's address.
    """
    titles = {_address(record): text_key(record.title) for record in records}
    # A caption that every row has may be a command in a language that the gate does not know.
    shown = Counter(titles.values())
    are_names = len(records) == 1 or len(shown) > 1
    numerals = {url for url, title in titles.items() if title.replace(" ", "").isdecimal()}
    if 2 * len(numerals) > len(titles):
        numerals = set()
    places, links = LinkPlaces(page), defaultdict(list)
    for element in page.root.iterfind(".//a[@href]"):
        reference = element.get("href", "").partition("#")[0].strip()
        if reference and (url := resolve(page.base_url, reference, page.encoding)) in titles:
            links[url].append(LinkEvidence.on_page(url, element, places))
    refused = set()
    for url, found in links.items():
        is_rare = 2 < 2 * shown[titles[url]] <= len(titles) or url in numerals
        is_title = are_names and any(
            _is_title(e, titles[url], places, is_rare=is_rare) for e in found
        )
        if any(first_objection(_WORD_RULES if is_title else LINK_RULES, link) for link in found):
            refused.add(url)
    return refused


def _is_title(link: LinkEvidence, title: str, places: LinkPlaces, *, is_rare: bool) -> bool:
    """Whether a link is its record's title, and does not merely repeat it: "Reserve Emma".

    A title `is_rare` if it only seems to be in every row: it is a number, or that of namesakes.
    """
    caption, element = text_key(link.caption), link.element
    if element is None or not (caption and caption.startswith(title[:_TITLE_START])):
        return False
    return (is_rare and caption == title) or not (
        places.is_repeated(element) and places.has_title_link(element)
    )


def _address(record: Record) -> str:
    return (record.url or "").partition("#")[0]


def shape_of(url: str) -> str:
    """What the links to a source's records share: first folder, depth and parameters' names."""
    parts = urlsplit(url)
    *folders, last = parts.path.strip("/").split("/")
    names = sorted(dict(parse_qsl(parts.query)))
    script = last if names and not folders else ""
    return f"{parts.netloc}/{template_of(''.join(folders[:1]) or script)}/{len(folders)}?{names}"
