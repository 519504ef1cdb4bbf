"""What a visitor sees of a page, apart from the site's menus."""

from collections.abc import Iterator
from itertools import islice
from math import inf

from lxml import etree
from lxml.html import HtmlElement
from propcache import cached_property

from formhunter.common.text import squash
from formhunter.page import Page
from formhunter.page.visible import UNSHOWN, has_hiding_attribute, is_hidden, text_of
from formhunter.results.records.tree import NAMING_ATTRIBUTES

_MAX_HEADINGS = 20
_NAMES = NAMING_ATTRIBUTES | {"class"}
_MENU_TAGS = frozenset({"nav", "footer", "aside"})
_MENU_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "dialog"})
_MENU_NAMES = frozenset(
    start + name
    for start in ("", "site-", "main-")
    for name in ("sidebar", "navbar", "nav", "menu", "footer", "modal")
)


class Outline:
    """A page's shown text and elements, without its menus.

    The page is read only as far as it is asked about, since most show at once that they are
    no wall. `Page.visible_text` has the menus too.
    """

    def __init__(self, root: HtmlElement) -> None:
        self._root = root
        self._unread = _walk(root, menus=False)
        self._elements: list[HtmlElement] = []
        self._texts: list[str] = []
        self._length = -1
        self._links = 0

    def exceeds(self, length: float, links: float = inf) -> bool:
        """Whether there is more text than `length`, or more links than `links`."""
        while self._length <= length and self._links <= links:
            if (part := next(self._unread, None)) is None:
                return False
            if isinstance(part, str):
                self._texts.append(part)
                self._length += len(part) + 1
            else:
                self._elements.append(part)
                self._links += part.tag == "a"
        return True

    def opening(self, length: int) -> str:
        """The first `length` characters of the text."""
        self.exceeds(length)
        return " ".join(self._texts)[:length]

    @cached_property
    def text(self) -> str:
        self.exceeds(inf)
        return " ".join(self._texts)

    @cached_property
    def elements(self) -> tuple[HtmlElement, ...]:
        self.exceeds(inf)
        return tuple(self._elements)

    @cached_property
    def headings(self) -> tuple[str, ...]:
        """The title and the main headings."""
        shown = (
            heading
            for heading in islice(self._root.iter("h1"), _MAX_HEADINGS)
            if not any(map(_is_left_out, (heading, *heading.iterancestors())))
        )
        texts = [self._root.findtext(".//title") or "", *map(text_of, islice(shown, 3))]
        return tuple(squash(text) for text in texts if text.strip())

    def count(self, tag: str) -> int:
        return sum(element.tag == tag for element in self.elements)


def outline_of(page: Page) -> Outline:
    return Outline(page.root)


def text_items(element: HtmlElement) -> list[str]:
    """The visible pieces of text in `element`, as its tags divide them."""
    return [part for part in _walk(element, menus=True) if isinstance(part, str)]


def names_of(element: HtmlElement) -> str:
    """The element's ID and classes, and the names that it has for tests."""
    return " ".join(value for name, value in element.items() if name in _NAMES)


def _walk(root: HtmlElement, *, menus: bool) -> Iterator[HtmlElement | str]:
    """The shown elements and the squashed texts between them, in reading order."""
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        if event == "end":
            text = element.tail if element is not root else None
        elif _is_left_out(element, menus=menus):
            walker.skip_subtree()
            continue
        else:
            yield element
            text = element.text
        if text and not text.isspace():
            yield squash(text)


def _is_left_out(element: HtmlElement, *, menus: bool = False) -> bool:
    """Whether it is hidden or, without `menus`, is a menu."""
    tag, attributes = element.tag, element.items()
    # "Enable JavaScript" is on many open pages. A frame shows no text, but may be a CAPTCHA.
    if tag == "noscript" or (tag in _MENU_TAGS and not menus):
        return True
    if not menus and tag not in ("html", "body"):
        for name, value in attributes:
            is_named = name in ("id", "class") and not _MENU_NAMES.isdisjoint(value.split())
            if is_named or (name == "role" and value in _MENU_ROLES):
                return True
    may_hide = tag in UNSHOWN or has_hiding_attribute(attributes)
    return may_hide and tag != "iframe" and is_hidden(element)
