"""What a result page shows about a control that may be its pager: where it stands, and when."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from lxml import etree
from lxml.html import HtmlElement

from formhunter.common.text import fold, squash
from formhunter.forms import Form
from formhunter.prequery.gate.pagers import foreign_word, is_pager_name, names_step
from formhunter.recipes.paging.parameters import asks_next, counts_of, is_cursor_name
from formhunter.recipes.paging.steps import Position
from formhunter.results.records.paging import leads_elsewhere, says_next

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "legend"})
_APART = frozenset({"aside", "dialog"})
_UNREAD = frozenset({"a", "button", "select", "script", "style", "th", "thead", "textarea"})
_MOST_TEXT = 400
_LEAST_FULL_PAGE = 10
"""Where no page's size is known yet."""
_BACK = frozenset("<\u2039«←")


def text_to_rows(control: HtmlElement, at: Position) -> str | None:
    """The text around a control and between it and the rows. None if it does not stand by them.

    Captions of links and buttons are left out, and so is a statement of the list's length.
    """
    rows = at.result_page.rows
    if not rows:
        return None
    first, last = rows[0][0], rows[-1][-1]
    holders = {*first.iterancestors()}
    if control in rows[-1]:
        return ""
    own = [each for each in control.iterancestors() if each not in holders]
    if any(each.tag in _APART for each in own) or any(not {*own}.isdisjoint(r) for r in rows):
        return None
    block = own[0] if own else control
    events = list(etree.iterwalk(first.getroottree(), events=("start", "end")))
    if ("start", block) not in events:
        return None
    start, end = events.index(("start", block)), events.index(("end", block))
    if end < (top := events.index(("start", first))):
        between = events[start:top]
    else:
        between = events[events.index(("end", last)) : end]
    if not between or any(each.tag in _HEADINGS for _, each in between):
        return None
    text = " ".join(each for each in _texts(between) if not _states_length(each, at)).split()
    return " ".join(text) if sum(map(len, text)) <= _MOST_TEXT else None


def _texts(events: Iterable[tuple[str, HtmlElement]]) -> Iterator[str]:
    for event, element in events:
        holder = element if event == "start" else element.getparent()
        text = element.text if event == "start" else element.tail
        if text and holder is not None:
            lineage = (holder, *islice(holder.iterancestors(), 3))
            if _UNREAD.isdisjoint(each.tag for each in lineage):
                yield text


def _states_length(text: str, at: Position) -> bool:
    first = at.records - len(at.result_page.records) + 1
    has_range = re.search(rf"\b{first}\D{{1,6}}{at.records}\b\D{{1,12}}\d", text)
    return bool(has_range) or str(at.result_page.total or "-") in re.findall(r"\d+", text)


def is_short(at: Position, size: int | None) -> bool:
    """Whether the page is known to have room for more rows, and no count promises any."""
    shown = len(at.result_page.records)
    if at.pages > 1:
        size = (at.records - shown) // (at.pages - 1)
    return shown < max(size or 0, 2) and at.records >= (at.result_page.total or 0)


def promises_more(at: Position, size: int | None) -> bool:
    """Whether the count, or else a full page, shows that the list goes on."""
    if at.result_page.total:
        return at.records < at.result_page.total
    return not is_short(at, size or _LEAST_FULL_PAGE)


def carried_search(form: Form, at: Position, query: str) -> frozenset[tuple[str, str]]:
    """The pairs by which a form is a pager whatever its names: query, page and way onward.

    There are none unless it hides the query's words and this page's number, and shows nothing
    but a previous and a next button, or the numbers of pages.
    """
    hidden = [(each.name, each.value) for each in form.controls if each.type == "hidden"]
    buttons = [each for each in form.controls if each.type != "hidden"]
    if not query.strip() or any(not b.is_submit or foreign_word(b.label) for b in buttons):
        return frozenset()
    asked = [pair for pair in hidden if fold(squash(pair[1])) == fold(squash(query))]
    others = [pair for pair in hidden if pair not in asked and not names_step(pair[0])]
    place = [*explained((pair for pair in others if counts_of(pair[0])), at)]
    place = place or [pair for pair in others if pair[1] == str(at.pages)]
    onward = [each for each in buttons if says_next(each.label)]
    has_back = any(leads_elsewhere(b.label) or b.label in _BACK for b in buttons)
    numbers = [each for each in buttons if each.label.isdecimal() and each.name]
    are_pages = bool(numbers) and all(
        counts_of(each.name) or is_pager_name(each.name) for each in numbers
    )
    is_placed = bool(place) or (are_pages and all(counts_of(each.name) for each in numbers))
    if not (asked and is_placed and (are_pages or (onward and has_back and not numbers))):
        return frozenset()
    pressed = [(each.name, each.value) for each in onward if each.value == each.label]
    return frozenset([asked[0], *place[:1], *pressed])


def asks_page(pairs: Iterable[tuple[str, str]], at: Position) -> bool:
    """Whether a request asks for the very next page, by its number, an offset or a cursor."""
    return any(
        asks_next([(name, value)], at) or (is_cursor_name(name) and value) for name, value in pairs
    )


def explained(pairs: Iterable[tuple[str, str]], at: Position) -> frozenset[tuple[str, str]]:
    """The pairs that this page's address has too, or that name this page or the next."""
    here = parse_qsl(urlsplit(at.answer.page.url).query, keep_blank_values=True)
    before = at.records - len(at.result_page.records)
    numbers = {
        "pages": (at.pages - 1, at.pages, at.pages + 1),  # some sources count from 0
        "records": (before, before + 1, at.records, at.records + 1),
    }
    return frozenset(
        (name, value)
        for name, value in pairs
        if (name, value) in here
        or is_cursor_name(name)
        or ((counts := counts_of(name)) and value in map(str, numbers[counts]))
    )
