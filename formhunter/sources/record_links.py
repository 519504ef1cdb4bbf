"""The link gate's judgement of records' links, kept from the result pages that showed them."""

from collections import Counter
from collections.abc import Sequence
from urllib.parse import parse_qsl, urlsplit

from formhunter.page import Page
from formhunter.prequery.gate.links import refused_on
from formhunter.prequery.gate.places import template_of
from formhunter.results.model import Record
from formhunter.sources.record_documents import document_of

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
        urls = [(record.url or "").partition("#")[0] for record in as_read]
        # An API's browser makes a link of every address in its JSON, which says nothing of it.
        refused = set() if document_of(page) else refused_on(page, set(filter(None, urls)))
        shapes = self._passed_by_shape
        for url, record in zip(urls, redacted, strict=True):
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


def shape_of(url: str) -> str:
    """What the links to a source's records share: first folder, depth and parameters' names."""
    parts = urlsplit(url)
    *folders, last = parts.path.strip("/").split("/")
    names = sorted(dict(parse_qsl(parts.query)))
    script = last if names and not folders else ""
    return f"{parts.netloc}/{template_of(''.join(folders[:1]) or script)}/{len(folders)}?{names}"
