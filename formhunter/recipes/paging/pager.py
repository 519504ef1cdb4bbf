"""The way from a result page to the next: following it, and finding it in samples.

There are four ways, each a class with `next`: a link, a parameter, a cursor and a button.
A `Pager` counts the pages of one query, and picks the way.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal, Protocol
from urllib.parse import parse_qsl, urlsplit

from formhunter.common.json_values import Members, object_members, walk_json
from formhunter.common.text import squash
from formhunter.common.urls import resolve, site_of
from formhunter.common.word_lists import word_lists
from formhunter.page import Page
from formhunter.prequery import link_acts
from formhunter.recipes.calls import MAX_DEPTH, Call, Place
from formhunter.recipes.model import Recipe, Slot
from formhunter.recipes.paging.model import PAGE, PageParameter, Paging
from formhunter.recipes.reading import document_of
from formhunter.recipes.slots import is_counter
from formhunter.recipes.xpaths import is_page_path, page_paths, select
from formhunter.results.model import Answer, ResultPage
from formhunter.results.records.documents import json_fields, plain_key

_NEARLY_ALL = 0.9
"""The share of a stated total that counts as all of it, since the total may be an estimate."""
_COUNTS: dict[str, Literal["pages", "records"]] = {"page": "pages", "offset": "records"}
"""What the parameters in each word list count."""


@dataclass(frozen=True, slots=True)
class Step:
    """The way to the next page: a link to follow, values to add to the query, or a button."""

    url: str | None = None
    values: dict[str, str] = field(default_factory=dict)
    presses: int = 0
    """How often "load more" must have been pressed in all."""
    is_guess: bool = False
    """The source has not said that there is a next page."""


LOST = Step()
"""There is a next page, but the recipe's way to it is gone."""


@dataclass(frozen=True, slots=True)
class BrowserView(Answer):
    """What a tab shows after a query, or after a press of "load more"."""

    has_button: bool = False
    later: tuple["BrowserView", ...] = ()
    """What the same tab showed after further presses."""


class Pager:
    """Finds the steps through the result pages of one query. It does not judge where they end."""

    def __init__(self, recipe: Recipe, page: Page, first: ResultPage) -> None:
        self._paging = recipe.paging
        self._ways = _ways(recipe, page, first)
        self._first_size = len(first.records)
        self.pages = 0
        self.records = 0
        self.total = 0
        """The last total that a page stated."""
        self.expects_more = False
        """Whether the page just taken states a total that has not been reached."""

    @property
    def is_far_from_total(self) -> bool:
        return self.records < _NEARLY_ALL * self.total

    @property
    def is_at_first(self) -> bool:
        return self.pages == 1

    def take(self, records: int, total: int | None) -> None:
        """Count in a page that has added so many records, and states that total."""
        self.pages += 1
        self.records += records
        self.total = total or self.total
        self.expects_more = self.records < (total or 0)

    def next(self, answer: Answer, result_page: ResultPage) -> Step | None:
        """The way on that the page just taken offers, or None."""
        if self.says_no_more(answer):
            return None
        for way in self._ways:
            if step := way.next(self, answer, result_page):
                return step
        # After the first page, a source may simply refuse to page any deeper.
        is_lost = self.expects_more and self.is_at_first and self._paging.by == "link"
        return LOST if is_lost and self._first_size >= (self._paging.size or 0) else None

    def says_no_more(self, answer: Answer) -> bool:
        """Whether the response states that it is the last."""
        return _says_more(answer.page, self._paging) is False

    def step_past(self, pages: int, records: int) -> Step | None:
        """A guess at the way to the page that follows so many, if pages can be asked by number."""
        if not (parameter := self._paging.parameter):
            return None
        passed = pages if parameter.counts == "pages" else records
        return Step(values={parameter.name: str(parameter.first + passed)}, is_guess=True)

    def proven(self) -> Paging:
        """The recipe's paging, completed by the step that has just led to a true second page."""
        return self._paging.model_copy(update={"size": self._paging.size or self._first_size})


class _Way(Protocol):
    def next(self, pager: Pager, answer: Answer, result_page: ResultPage) -> Step | None:
        """The step to the next page, or None if this way offers none."""


@dataclass(frozen=True, slots=True)
class _Link:
    path: str | None

    def next(self, pager: Pager, answer: Answer, result_page: ResultPage) -> Step | None:
        page, url = answer.page, result_page.next_url
        may_go_on = pager.expects_more or result_page.total is None
        if self.path and (url or may_go_on):
            # The link that led on before is surer than a guess among "previous" and "next".
            url = selected_link(page, self.path) or (url if may_go_on else None)
        is_safe = url and site_of(url) == site_of(page.url) and not link_acts(url)
        return Step(url) if is_safe else None


@dataclass(frozen=True, slots=True)
class _Parameter:
    parameter: PageParameter
    paging: Paging
    first_size: int

    def next(self, pager: Pager, answer: Answer, result_page: ResultPage) -> Step | None:
        if not (pager.expects_more or result_page.total is None):
            return None
        passed = pager.pages if self.parameter.counts == "pages" else pager.records
        name, value = self.parameter.name, str(self.parameter.first + passed)
        is_full = len(result_page.records) == (self.paging.size or self.first_size) > 1
        is_offered = (
            pager.expects_more
            or _says_more(answer.page, self.paging)
            or (name, value) in _controls(answer.page)
        )
        return (
            Step(values={name: value}, is_guess=not is_offered) if is_offered or is_full else None
        )


@dataclass(frozen=True, slots=True)
class _Cursor:
    place: Place
    paging: Paging

    def next(self, pager: Pager, answer: Answer, result_page: ResultPage) -> Step | None:
        if cursor := _stated_at(answer.page, self.place):
            return Step(values={PAGE: str(cursor)})
        is_short = pager.is_at_first and pager.is_far_from_total
        return LOST if is_short or _says_more(answer.page, self.paging) else None


class _Button:
    def next(self, pager: Pager, answer: Answer, result_page: ResultPage) -> Step | None:
        has_button = isinstance(answer, BrowserView) and answer.has_button
        return Step(presses=pager.pages) if has_button else None


def _ways(recipe: Recipe, page: Page, first: ResultPage) -> list[_Way]:
    """The ways to try, in order. The first page may show one that no probe needed."""
    paging, size = recipe.paging, len(first.records)
    if recipe.request.kind == "browser":
        return [_Button()]
    if paging.cursor:
        return [_Cursor(paging.cursor, paging)]
    path = paging.next
    if first.next_url and not (path and selected_link(page, path)):
        path = next(link_paths(page, first.next_url), None)
    parameter = paging.parameter if paging.by == "parameter" else None
    if not (paging.by or first.next_url):
        parameter = page_parameter(page, recipe.request.entries, size)
    return [_Link(path), _Parameter(parameter, paging, size)] if parameter else [_Link(path)]


def selected_link(page: Page, path: str) -> str | None:
    """The address of the first link that `path` selects and that leads to another page."""
    for link in select(page.root, path):
        href = link.get("href", "").strip()
        if href[:1] not in ("", "#") and (url := resolve(page.base_url, href, page.encoding)):
            return url
    return None


def link_paths(page: Page, url: str) -> Iterator[str]:
    """Paths to the link to `url`, by what it says: its place in the pager changes with the page."""
    for link in page.root.iter("a", "link"):
        if resolve(page.base_url, link.get("href", ""), page.encoding) != url:
            continue
        said = {"@rel": link.get("rel", ""), "normalize-space(text())": squash(link.text or "")}
        said |= {f"@{name}": link.get(name, "") for name in ("aria-label", "title")}
        paths = [
            f"//{link.tag!s}[{test}='{text}']"
            for test, text in said.items()
            if not any(map(str.isdigit, text))
        ]
        paths += (path for path in islice(page_paths([link]), 2) if "next" in path.lower())
        yield from (p for p in paths if is_page_path(p) and selected_link(page, p) == url)


def link_parameter(next_url: str, size: int) -> PageParameter | None:
    """The parameter that the link from a first page of `size` records advances."""
    return _named_parameter(parse_qsl(urlsplit(next_url).query), size)


def page_parameter(page: Page, sent: Iterable[tuple[str, str]], size: int) -> PageParameter | None:
    """The parameter that a first page of `size` records names in its controls or its JSON."""
    return _named_parameter([*_controls(page), *sent], size)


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
    stated = _stated(document_of(page))
    keys = word_lists("paging")["more_keys"]
    flags = (place for place, value in stated.items() if type(value) is bool and -1 not in place)
    more = next((place for place in flags if plain_key(place[-1]) in keys), None)
    if result_page.next_url and first.body is None:
        return Paging(
            by="link", parameter=link_parameter(result_page.next_url, size), size=size
        ), None
    for place, value in changed.items():
        if parameter := _changed_parameter(before.get(place), value, size):
            paging = Paging(by="parameter", parameter=parameter, more=more, size=size)
            return paging, _slot(place, value)
    for place, value in changed.items():
        sources = (at for at, held in stated.items() if held and str(held) == str(value))
        if cursor := next(sources, None):
            return Paging(by="cursor", cursor=cursor, more=more, size=size), _slot(place, value)
    for place, value in before.items():
        if (result_page.total or 0) > size and (
            named := _named_parameter([(str(place[-1]), str(value))], size)
        ):
            parameter = named.model_copy(update={"name": PAGE})
            paging = Paging(by="parameter", parameter=parameter, more=more, size=size)
            return paging, _slot(place, value)
    return Paging(), None


def _named_parameter(pairs: Iterable[tuple[str, str]], size: int) -> PageParameter | None:
    """The parameter with a name for paging, and the value of a first or a second page.

    The whole name must be known, unlike in a link: `price_from=0` has a first page's value too.
    """
    names = word_lists("paging")["parameters"]
    numbered = [(name, int(value)) for name, value in pairs if _is_number(value)]
    for name, value in sorted(numbered, key=lambda pair: pair[1]):
        for kind, counts in _COUNTS.items():
            if plain_key(name) in names[kind]:
                first = value if value < 2 else _first_value(value, counts, size)
                if first is not None:
                    return PageParameter(name=name, counts=counts, first=first)
    return None


def _changed_parameter(before: object, after: object, size: int) -> PageParameter | None:
    """The parameter, whatever its name, that went from `before` to `after` for the second page."""
    if _is_number(str(after)):
        for counts in _COUNTS.values():
            first = _first_value(int(str(after)), counts, size)
            if first is not None and str(before) in ("None", "", str(first)):
                return PageParameter(name=PAGE, counts=counts, first=first)
    return None


def _first_value(second: int, counts: str, size: int) -> int | None:
    """The first page's value, given the second page's. Sources count from 0 or from 1."""
    first = second - (1 if counts == "pages" else size)
    return first if first in (0, 1) else None


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 9


def _says_more(page: Page, paging: Paging) -> object:
    """What a JSON response says about a next page, or None."""
    return _stated_at(page, paging.more) if paging.more else None


def _stated_at(page: Page, place: Place) -> object:
    value = document_of(page)
    for key in place:
        try:
            value = value[key]
        except (LookupError, TypeError):
            return None
    return value


def _controls(page: Page) -> Iterator[tuple[str, str]]:
    if isinstance(document := document_of(page), dict):
        for key, value in json_fields(document).items():
            yield key.rpartition(".")[2], str(value)
        return
    for control in page.root.iter("input", "button", "option"):
        owner = control.getparent() if control.tag == "option" else control
        if owner is not None and (name := owner.get("name")) and control.get("disabled") is None:
            yield name, control.get("value", "")


def _slot(place: Place, value: object) -> Slot:
    return Slot(at=place, type="number" if type(value) is int else "text")


def _stated(document: Any) -> Mapping[Place, Any]:
    """The answer's plain values, outermost first. Of a list only the last item can lead on."""

    def members(value: Any) -> Members:
        return [(-1, value[-1])] if isinstance(value, list) and value else object_members(value)

    values = walk_json(document, members, MAX_DEPTH)
    return {place: value for place, value in values if place and not isinstance(value, dict | list)}
