"""Learning the way to a next page from a source's responses."""

from collections.abc import Sequence
from urllib.parse import parse_qsl, urlsplit

from formhunter.page import Page
from formhunter.recipes.calls import Call, Place
from formhunter.recipes.layouts import Example
from formhunter.recipes.model import Request, Slot
from formhunter.recipes.paging.controls import form_step
from formhunter.recipes.paging.links import link_paths, selected_link
from formhunter.recipes.paging.model import PAGE, PageParameter, Paging
from formhunter.recipes.paging.parameters import (
    COUNTS,
    first_value,
    is_number,
    more_flag,
    named_parameter,
    shown_paging,
    stated_values,
)
from formhunter.recipes.paging.scrolling import script_step
from formhunter.recipes.paging.steps import Position
from formhunter.recipes.slots import is_counter
from formhunter.results.extra_rows import promoted_rows
from formhunter.results.model import Answer, ResultPage


def paging_of(examples: Sequence[Example], request: Request) -> Paging:
    """The way to a next page that the responses to a form's probes show."""
    pages = (each.result_page for each in examples)
    depth = max((len(page.records) - len(promoted_rows(page)) for page in pages), default=0)
    return _shown_way(examples, request).model_copy(update={"depth": depth})


def _shown_way(examples: Sequence[Example], request: Request) -> Paging:
    if request.kind == "browser":
        return Paging()
    for example in examples:
        size = len(example.result_page.records)
        if url := example.result_page.next_url:
            parameter = _link_parameter(url, size)
            return Paging(by="link", next=learn_next(examples), parameter=parameter, size=size)
    fields = frozenset(name for name, _ in request.entries)
    for example in examples:
        size, total = len(example.result_page.records), example.result_page.total
        at = Position(Answer(example.page), example.result_page, 1, size)
        if total is not None and total <= size:
            continue
        if script_step(at, fields):
            return Paging(by="script", size=size)
        if form_step(at, request.action, fields):
            return Paging(by="form", size=size)
        if total and (shown := shown_paging(request, example.page, size)).parameter:
            return shown.model_copy(update={"size": size})
    return Paging()


def learn_next(examples: Sequence[Example]) -> str | None:
    paged = next((e for e in examples if e.result_page.next_url and e.result_page.rows), None)
    if paged is None:
        return None
    for path in link_paths(paged.page, paged.result_page.next_url or ""):
        if all(selected_link(e.page, path) == e.result_page.next_url for e in examples):
            return path
    return None


def learn_paging(
    first: Call, page: Page, result_page: ResultPage, second: Call | None
) -> tuple[Paging, Slot | None]:
    """How an endpoint pages, and the slot for the page in its request.

    `second` is the request that "load more" made after this response, if it was pressed.
    """
    size, before = len(result_page.records), first.values()
    after = second.values() if second else {}
    changed = {
        place: value
        for place, value in after.items()
        if value != before.get(place) and not is_counter(place, value, before.get(place))
    }
    stated = stated_values(page)
    more = more_flag(stated)
    if result_page.next_url and first.body is None:
        return Paging(
            by="link", parameter=_link_parameter(result_page.next_url, size), size=size
        ), None
    if script_step(Position(Answer(page), result_page, 1, size), frozenset()):
        return Paging(by="script", size=size), None
    for place, value in changed.items():
        if parameter := _changed_parameter(before.get(place), value, size):
            paging = Paging(by="parameter", parameter=parameter, more=more, size=size)
            return paging, _slot(place, value)
    for place, value in changed.items():
        sources = (at for at, held in stated.items() if held and str(held) == str(value))
        if cursor := next(sources, None):
            return Paging(by="cursor", cursor=cursor, more=more, size=size), _slot(place, value)
    return Paging(), None


def _changed_parameter(before: object, after: object, size: int) -> PageParameter | None:
    """The parameter, whatever its name, that went from `before` to `after` for the second page."""
    if is_number(str(after)):
        for counts in COUNTS.values():
            first = first_value(int(str(after)), counts, size)
            if first is not None and str(before) in ("None", "", str(first)):
                return PageParameter(name=PAGE, counts=counts, first=first)
    return None


def _link_parameter(next_url: str, size: int) -> PageParameter | None:
    """The parameter that the link from a first page of `size` records advances."""
    return named_parameter(parse_qsl(urlsplit(next_url).query), size)


def _slot(place: Place, value: object) -> Slot:
    return Slot(at=place, type="number" if type(value) is int else "text")
