"""What a visitor sees of a page, apart from the site's menus."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from lxml import etree
from lxml.html import HtmlElement

from formhunter.page import Page
from formhunter.resources import word_lists
from formhunter.results.records.visible import is_hidden
from formhunter.text import Phrases, squash

_MENU_TAGS = frozenset({"nav", "footer", "aside"})
_MENU_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "dialog"})
_MENU_NAME = re.compile(r"(?:^|\s)(?:site-|main-)?(?:sidebar|navbar|nav|menu|footer|modal)(?:\s|$)")


@dataclass(frozen=True, slots=True)
class Outline:
    headings: tuple[str, ...]
    """The title and the main headings."""
    text: str
    elements: tuple[HtmlElement, ...]

    def count(self, tag: str) -> int:
        return sum(element.tag == tag for element in self.elements)


def outline_of(page: Page) -> Outline:
    parts = list(_walk(page.root, menus=False))
    elements = tuple(part for part in parts if not isinstance(part, str))
    headings = [page.root.findtext(".//title") or ""]
    headings += [text_of(element) for element in elements if element.tag == "h1"][:3]
    return Outline(
        headings=tuple(squash(heading) for heading in headings if heading.strip()),
        text=squash(" ".join(part for part in parts if isinstance(part, str))),
        elements=elements,
    )


def text_items(element: HtmlElement) -> list[str]:
    """The visible pieces of text in `element`, as its tags divide them."""
    texts = (part for part in _walk(element, menus=True) if isinstance(part, str))
    return [item for text in texts if (item := squash(text))]


def text_of(element: HtmlElement) -> str:
    return " ".join(text_items(element))


def names_of(element: HtmlElement) -> str:
    return f"{element.get('id', '')} {element.get('class', '')}"


@cache
def phrases(file: str, table: str, key: str) -> Phrases:
    return Phrases(word_lists(file)[table][key])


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
    # A frame shows no text of this page, but may be a CAPTCHA.
    return element.tag == "noscript" or (element.tag != "iframe" and is_hidden(element))


def _is_menu(element: HtmlElement) -> bool:
    return element.tag not in ("html", "body") and (
        element.tag in _MENU_TAGS
        or element.get("role") in _MENU_ROLES
        or _MENU_NAME.search(names_of(element)) is not None
    )
