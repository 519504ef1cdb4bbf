"""The text that a browser shows, as far as the markup tells."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Literal

from lxml import etree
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
UNSHOWN = frozenset(
    {"datalist", "iframe", "script", "select", "style", "svg", "template", "textarea", "title"}
)
_MAX_ATTRIBUTE = 1000
_HIDING_ATTRIBUTES = frozenset({"class", "style", "hidden"})
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDING_CLASSES = frozenset({"hidden", "hide", "d-none", "is-hidden", "ng-hide"})
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
# React streams the late parts of a page in hidden elements, and then moves them into place.
_STREAMED = re.compile(r"S:[\da-f]+")
SPOKEN_ONLY = re.compile(r"sr-only|visually-?hidden|screen-?reader|offscreen")

Step = Literal["open", "close", "skip"]


def is_hidden(element: HtmlElement) -> bool:
    """Whether the element's own tag or attributes keep it, and all in it, from being shown."""
    if element.tag in UNSHOWN:
        return True
    if not has_hiding_attribute(element.items()):
        return False
    # A page that hides all of itself does so only until its scripts have run.
    return element.tag not in ("html", "body") and not _STREAMED.fullmatch(element.get("id", ""))


def has_hiding_attribute(attributes: Iterable[tuple[str, str]]) -> bool:
    for name, value in attributes:
        if name in _HIDING_ATTRIBUTES and _hides(name, value[:_MAX_ATTRIBUTE]):
            return True
    return False


def is_spoken_only(element: HtmlElement) -> bool:
    """Whether the element is meant for screen readers. Its text counts as visible."""
    return bool(SPOKEN_ONLY.search(element.get("class", "")))


def walk_visible(
    elements: Iterable[HtmlElement],
    is_skipped: Callable[[HtmlElement], bool] = is_hidden,
    *,
    tails: bool = False,
) -> Iterator[tuple[Step, HtmlElement, str]]:
    """The steps through `elements` in reading order, each with the text that follows it.

    An element is opened and later closed, or else skipped with all that it holds. With `tails`,
    the text after each of `elements` counts too.
    """
    for root in elements:
        walker = etree.iterwalk(root, events=("start", "end"))
        skipped = None
        for event, element in walker:
            if event == "end":
                tail = element.tail if tails or element is not root else None
                yield "skip" if element is skipped else "close", element, tail or ""
            elif is_skipped(element):
                skipped = element
                walker.skip_subtree()
            else:
                yield "open", element, element.text or ""


def shown_text(root: HtmlElement) -> str:
    """The first `MAX_TEXT` characters that a page shows, one line for each block."""
    return "\n".join(lines_of([root]))[:MAX_TEXT]


def text_of(element: HtmlElement) -> str:
    """An element's visible text, on one line."""
    return " ".join(lines_of([element])) if len(element) else squash(element.text or "")


def lines_of(elements: Iterable[HtmlElement], *, tails: bool = False) -> list[str]:
    """The visible text of `elements`, one line for each block."""
    return lines_in(text_with_breaks(elements, tails=tails))


def text_with_breaks(elements: Iterable[HtmlElement], *, tails: bool = False) -> str:
    """The visible text of `elements` as it is written, with a NUL at each end of a block."""
    return "".join(
        [
            f"\0{text}" if step != "skip" and element.tag in BLOCKS else text
            for step, element, text in walk_visible(elements, tails=tails)
        ]
    )


def lines_in(text: str) -> list[str]:
    """The lines of what `text_with_breaks` gives."""
    return [" ".join(found) for found in map(str.split, text.split("\0")) if found]


@lru_cache(maxsize=4096)
def _hides(name: str, value: str) -> bool:
    if name == "class":
        return not _HIDING_CLASSES.isdisjoint(value.split()) and not _SHOWN_WHEN_WIDE.search(value)
    return name == "hidden" or bool(_HIDING_STYLE.search(value))
