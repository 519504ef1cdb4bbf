"""The links of a page."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

from formhunter.common.text import squash
from formhunter.common.urls import resolve
from formhunter.page.document import Page

MAX_LINKS = 2000
MAX_URL_LENGTH = 2000
_MAX_TEXT = 120
_FRAMES = ("frame", "iframe")
_LETTER_OR_FIGURE = re.compile(r"[^\W_]")
_ABSOLUTE = ("/", "http://", "https://")


class Link(NamedTuple):
    """A link or a frame, with its resolved address and its caption."""

    url: str
    text: str = ""
    is_frame: bool = False
    nofollow: bool = False


def link_targets(
    page: Page, known: dict[int, int] | None = None, depth: int = 0
) -> Iterator[tuple[str, HtmlElement]]:
    """The addresses that can be opened by a plain GET, each with the element that links to it.

    Menus repeat on every page of a site. `known` holds, by its hash, the least depth at which each
    link was met: only one that is met again higher up reaches further.
    """
    base = page.base_url
    origin = "/".join(base.split("/", 3)[:3])
    for element in islice(page.root.iter("a", "area", *_FRAMES), MAX_LINKS):
        reference = element.get("src" if element.tag in _FRAMES else "href") or ""
        reference = reference.partition("#")[0].strip()
        if not reference or len(reference) > MAX_URL_LENGTH:
            continue
        if known is not None and reference.startswith(_ABSOLUTE):
            if known.get(key := hash(origin + reference), depth + 1) <= depth:
                continue
            known[key] = depth
        if url := resolve(base, reference, page.encoding):
            yield url, element


def link_of(url: str, element: HtmlElement) -> Link:
    return Link(
        url, caption_of(element), element.tag in _FRAMES, "nofollow" in element.get("rel", "")
    )


def caption_of(element: HtmlElement) -> str:
    """What a visitor reads of a link, or is told of its icon."""
    text = "".join(islice(element.itertext(), 20)) if len(element) else element.text or ""
    if not _LETTER_OR_FIGURE.search(text):
        for each in islice(element.iter(), 4):
            if name := each.get("aria-label") or each.get("title") or each.get("alt"):
                text = name
                break
    return squash(text[: _MAX_TEXT * 4])[:_MAX_TEXT]
