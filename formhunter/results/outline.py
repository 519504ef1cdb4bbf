"""What a visitor sees of a page, apart from the site's menus."""

from collections.abc import Iterator
from itertools import islice
from math import inf

from lxml import etree
from lxml.html import HtmlElement
from propcache import cached_property

from formhunter.common.text import squash
from formhunter.page import Page
from formhunter.page.visible import is_hidden, text_of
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
            if not isinstance(part, str):
                self._elements.append(part)
                self._links += part.tag == "a"
            elif text := squash(part):
                self._texts.append(text)
                self._length += len(text) + 1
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
            if not any(_is_unseen(e) or _is_menu(e) for e in (heading, *heading.iterancestors()))
        )
        texts = [self._root.findtext(".//title") or "", *map(text_of, islice(shown, 3))]
        return tuple(squash(text) for text in texts if text.strip())

    def count(self, tag: str) -> int:
        return sum(element.tag == tag for element in self.elements)


def outline_of(page: Page) -> Outline:
    return Outline(page.root)


def text_items(element: HtmlElement) -> list[str]:
    """The visible pieces of text in `element`, as its tags divide them."""
    texts = (part for part in _walk(element, menus=True) if isinstance(part, str))
    return [item for text in texts if (item := squash(text))]


def names_of(element: HtmlElement) -> str:
    """The element's ID and classes, and the names that it has for tests."""
    return " ".join(value for name, value in element.items() if name in _NAMES)


def _walk(root: HtmlElement, *, menus: bool) -> Iterator[HtmlElement | str]:
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        if event == "end":
            if element.tail and element is not root:
                yield element.tail
        elif _is_unseen(element) or (not menus and _is_menu(element)):
            walker.skip_subtree()
        else:
            yield element
            if element.text:
                yield element.text


def _is_unseen(element: HtmlElement) -> bool:
    """Whether `is_hidden` holds, with two exceptions that walls need."""
    # "Enable JavaScript" is on many open pages. A frame shows no text, but may be a CAPTCHA.
    return (tag := element.tag) == "noscript" or (tag != "iframe" and is_hidden(element))


def _is_menu(element: HtmlElement) -> bool:
    if (tag := element.tag) in _MENU_TAGS:
        return True
    for name, value in element.items():
        if (name in ("id", "class") and not _MENU_NAMES.isdisjoint(value.split())) or (
            name == "role" and value in _MENU_ROLES
        ):
            return tag not in ("html", "body")
    return False
