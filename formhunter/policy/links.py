"""The links of a page."""

from collections.abc import Iterator, MutableSet
from dataclasses import dataclass
from itertools import islice

from lxml.html import HtmlElement

from formhunter.page import Page
from formhunter.text import squash
from formhunter.urls import resolve

MAX_LINKS = 2000
MAX_URL_LENGTH = 2000
_MAX_TEXT = 120
_FRAMES = ("frame", "iframe")
_ABSOLUTE = ("/", "http://", "https://")


@dataclass(frozen=True, slots=True)
class Link:
    url: str
    text: str = ""
    is_frame: bool = False
    nofollow: bool = False


def read_links(page: Page, known: MutableSet[str]) -> Iterator[Link]:
    """The links that can be opened by a plain GET.

    Menus repeat on every page of a site: `known` remembers them, to spare reading them again.
    """
    return (link for link, _ in link_elements(page, known))


def link_elements(page: Page, known: MutableSet[str]) -> Iterator[tuple[Link, HtmlElement]]:
    base = page.base_url
    origin = "/".join(base.split("/", 3)[:3])
    for element in islice(page.root.iter("a", "area", *_FRAMES), MAX_LINKS):
        is_frame = element.tag in _FRAMES
        reference = (element.get("src" if is_frame else "href") or "").partition("#")[0].strip()
        if not reference or len(reference) > MAX_URL_LENGTH or _sent_by_script(element):
            continue
        if reference.startswith(_ABSOLUTE):
            if (key := origin + reference) in known:
                continue
            known.add(key)
        if url := resolve(base, reference, page.encoding):
            nofollow = "nofollow" in element.get("rel", "")
            yield Link(url, _text(element), is_frame, nofollow), element


def _sent_by_script(element: HtmlElement) -> bool:
    """Frameworks mark the links that a script sends as a POST, or asks about first."""
    for name, value in element.items():
        if name.endswith("-confirm") or (name.endswith("-method") and value.lower() != "get"):
            return True
        if name == "onclick" and "confirm(" in value:
            return True
    return False


def _text(element: HtmlElement) -> str:
    text = "".join(islice(element.itertext(), 20)) if len(element) else element.text or ""
    if not text.strip():
        image = element.find("img")
        text = element.get("aria-label") or element.get("title") or element.get("alt") or ""
        text = text or ("" if image is None else image.get("alt", ""))
    return squash(text[: _MAX_TEXT * 4])[:_MAX_TEXT]
