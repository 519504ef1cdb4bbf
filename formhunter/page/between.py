"""What a page shows around some of its elements, found without a walk through all of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile

from lxml import etree
from lxml.html import HtmlElement

from formhunter.page.visible import BLOCKS, is_hidden, lines_in, text_with_breaks

_LONGEST_KEPT = 100_000
"""In bytes of markup."""


@dataclass(frozen=True, slots=True)
class _Part:
    """An element, known by a hash of its markup. The cache that holds it must not hold its page."""

    markup: int
    elements: list[HtmlElement] = field(compare=False)


def lines_between(first: HtmlElement | None, second: HtmlElement | None) -> list[str]:
    """The lines after one shown element and before a later one. None is the page's start or end."""
    if first is not None and second is not None and first.getnext() is second:
        return lines_in(first.tail or "")
    return lines_in("".join(_pieces_between(first, second)))


def _pieces_between(first: HtmlElement | None, second: HtmlElement | None) -> Iterator[str]:
    way_down = [] if second is None else [second, *second.iterancestors()]
    while first is not None and (parent := first.getparent()) is not None:
        yield "\0" * (first.tag in BLOCKS) + (first.tail or "")
        yield from _shown_before(first.itersiblings(), way_down)
        if parent in way_down:
            del way_down[way_down.index(parent) :]
            break
        first = parent
    for holder in reversed(way_down[1:]):
        yield "\0" * (holder.tag in BLOCKS) + (holder.text or "")
        yield from _shown_before(iter(holder), way_down)


def _shown_before(siblings: Iterator[HtmlElement], ends: list[HtmlElement]) -> Iterator[str]:
    for element in takewhile(lambda each: each not in ends, siblings):
        if not is_hidden(element):
            markup = etree.tostring(element, encoding="utf-8", with_tail=False)
            read = _text_of if len(markup) <= _LONGEST_KEPT else _text_of.__wrapped__
            yield read(_Part(hash(markup), [element]))
        yield element.tail or ""


@lru_cache(maxsize=128)  # a site's pages have the same menus and footer
def _text_of(part: _Part) -> str:
    return text_with_breaks([part.elements.pop()])
