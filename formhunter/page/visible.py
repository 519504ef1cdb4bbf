"""The text that a browser shows, as far as the markup tells."""

import re
from collections.abc import Iterable
from functools import lru_cache

from lxml.html import HtmlElement

from formhunter.common.text import squash

MAX_TEXT = 200_000
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCKS = HEADINGS | {
    *("address", "article", "aside", "blockquote", "br", "button", "caption", "center", "dd"),
    *("details", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form"),
    *("header", "hr", "li", "main", "nav", "ol", "p", "pre", "section", "summary", "table"),
    *("td", "th", "tr", "ul"),
}
_UNSHOWN = frozenset(
    {"datalist", "iframe", "script", "select", "style", "svg", "template", "textarea", "title"}
)
_MAX_ATTRIBUTE = 1000
_HIDING_ATTRIBUTES = frozenset({"class", "style", "hidden"})
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDING_CLASSES = frozenset({"hidden", "hide", "d-none", "is-hidden", "ng-hide"})
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")


def is_hidden(element: HtmlElement) -> bool:
    if element.tag in _UNSHOWN:
        return True
    for name, value in element.items():
        if name in _HIDING_ATTRIBUTES and _hides(name, value[:_MAX_ATTRIBUTE]):
            # A page that hides all of itself does so only until its scripts have run.
            return element.tag not in ("html", "body")
    return False


@lru_cache(maxsize=4096)
def _hides(name: str, value: str) -> bool:
    if name == "class":
        return not _HIDING_CLASSES.isdisjoint(value.split()) and not _SHOWN_WHEN_WIDE.search(value)
    return name == "hidden" or bool(_HIDING_STYLE.search(value))


def shown_text(root: HtmlElement) -> str:
    """The first `MAX_TEXT` characters that a page shows, one line for each block."""
    return "\n".join(lines_of([root]))[:MAX_TEXT]


def text_of(element: HtmlElement) -> str:
    return " ".join(lines_of([element])) if len(element) else squash(element.text or "")


def lines_of(elements: Iterable[HtmlElement], *, tails: bool = False) -> list[str]:
    pieces: list[str | None] = []
    pending: list[HtmlElement | str | None] = []
    for element in reversed(list(elements)):
        pending += (element.tail or "", element) if tails else (element,)
    while pending:
        item = pending.pop()
        if item is None or isinstance(item, str):
            pieces.append(item)
        elif not is_hidden(item):
            if item.tag in BLOCKS:
                pieces.append(None)
                pending.append(None)
            pieces.append(item.text or "")
            for child in reversed(item):
                pending += (child.tail or "", child)
    blocks = "".join("\0" if piece is None else piece for piece in pieces).split("\0")
    return [line for block in blocks if (line := squash(block))]
