"""The steps through the result pages of one query.

A page may lead on by a link, a script's request, a form, a parameter or a cursor; a browser has
a button, or scrolls. A `Pager` counts the pages, and picks the way.
"""

from collections.abc import Callable
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

from formhunter.common.urls import site_of
from formhunter.page import Page
from formhunter.prequery import link_acts
from formhunter.recipes.model import Recipe
from formhunter.recipes.paging import links
from formhunter.recipes.paging.controls import form_step
from formhunter.recipes.paging.model import PAGE, PageParameter, Paging, Way
from formhunter.recipes.paging.parameters import (
    controls_of,
    named_parameter,
    shown_paging,
    stated_at,
    usual_parameter,
)
from formhunter.recipes.paging.scrolling import script_step
from formhunter.recipes.paging.steps import LOST, BrowserView, Position, Step
from formhunter.results.model import Answer, ResultPage

__all__ = ["LOST", "Pager", "Step"]

_NEARLY_ALL = 0.9
"""The share of a stated total that counts as all of it, since the total may be an estimate."""
_SHOWN_WAYS = ("link", "script", "form")
"""The ways that each page must offer anew."""


class Pager:
    """Finds the steps through the result pages of one query. It does not judge where they end."""

    def __init__(self, recipe: Recipe, page: Page, first: ResultPage, words: str = "") -> None:
        self._words = words
        self._request = recipe.request
        self._fields = frozenset(field.name for field in recipe.fields)
        self._size = len(first.records)
        self._stored = recipe.paging
        self._paging = _completed(recipe, page, first)
        self._way: Way | None = None
        """That of the latest step."""
        self._offered: list[Step] = []
        """The requests for the second and the third page."""
        self._numbering: links.Numbering | None = None
        self.pages = 0
        self.records = 0
        self.total = 0
        """The last total that a page stated."""
        self.expects_more = False
        """Whether the page just taken states a total that has not been reached."""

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
        at = Position(answer, result_page, self.pages, self.records)
        for way, find in self._ways().items():
            if step := find(at):
                self._way = way
                self._note(step, answer.page)
                return step
        # After the first page, a source may simply refuse to page any deeper.
        is_lost = self.expects_more and self.is_at_first and self._stored.by in _SHOWN_WAYS
        return LOST if is_lost and self._size >= (self._stored.size or 0) else None

    def link_from(self, empty: Answer) -> Step | None:
        """The way on from a page without records, if it has the link that has led on before."""
        page = empty.page
        url = links.selected_link(page, self._paging.next) if self._paging.next else None
        return Step(url) if url and _is_safe(url, page) and url != page.url else None

    def says_no_more(self, answer: Answer) -> bool:
        """Whether the response states that it is the last."""
        return stated_at(answer.page, self._paging.more) is False

    def step_past(self, pages: int, records: int) -> Step | None:
        """A guess at the way to the page that follows so many, if pages can be asked by number."""
        if self._numbering:
            step = links.with_address(self._offered[0], self._numbering.address_past(pages))
            return replace(step, is_guess=True)
        if self._request.kind == "browser" or self._paging.cursor:
            return None
        if parameter := self._paging.parameter:
            self._way = self._way or "parameter"
            return _numbered(parameter, pages, records, is_guess=True)
        if self._paging.by or self._way or pages != 1 or self._size < 2:
            return None
        parameter, self._way = usual_parameter(self._request), "parameter"
        self._paging = self._paging.model_copy(update={"by": "parameter", "parameter": parameter})
        step = _numbered(parameter, pages, records, is_guess=True)
        return replace(step, first_page=_numbered(parameter, 0, 0, is_guess=True))

    def proven(self) -> Paging:
        """The recipe's paging, completed by the step that has just led to a true second page."""
        way = self._way or self._paging.by
        found: dict[str, object] = {"by": way, "size": self._size}
        if way in _SHOWN_WAYS and self._stored.by == "parameter":
            found["by"] = "parameter"  # it is known to work, also where a page offers nothing
        elif way in _SHOWN_WAYS:
            query = urlsplit(self._offered[0].url or "").query if self._offered else ""
            named = named_parameter(parse_qsl(query), self._size) if way == "link" else None
            found |= {"parameter": named, "cursor": None, "cursor_at": None}
        return self._paging.model_copy(update=found)

    def _ways(self) -> dict[Way, Callable[[Position], Step | None]]:
        """The ways to try, in order: what a page offers comes before what can be worked out."""
        if self._request.kind == "browser":
            return {"browser": self._by_browser}
        if self._stored.cursor:
            return {"cursor": self._by_cursor}
        return {
            "link": self._by_link,
            "script": self._by_script,
            "form": self._by_form,
            "cursor": self._by_cursor,
            "parameter": self._by_parameter,
        }

    def _note(self, step: Step, page: Page) -> None:
        """Learn from the first two requests how the pages are numbered."""
        if not step.url or self.pages > 2:
            return
        self._offered[self.pages - 1 :] = [step]
        addresses = [links.address_of(each) for each in self._offered]
        if "viewstate" in addresses[0].lower():
            return  # such a server takes only what its page has offered
        if len(addresses) == 2:
            self._numbering = links.seen_numbering(*addresses)
        elif self.is_at_first:
            labelled = links.labelled_numbering(page)
            is_own = labelled and labelled.address_past(1) == addresses[0]
            named = links.named_numbering(addresses[0], self._size)
            self._numbering = labelled if is_own else named

    def _may_go_on(self, at: Position) -> bool:
        total = at.result_page.total
        return self.expects_more or total is None or at.result_page.total_kind != "exact"

    def _by_link(self, at: Position) -> Step | None:
        page, path, may_go_on = at.answer.page, self._paging.next, self._may_go_on(at)
        url = at.result_page.next_url or links.header_link(at.answer)
        if path and (url or may_go_on):
            # The link that led on before is surer than a guess among "previous" and "next".
            url = links.selected_link(page, path) or (url if may_go_on else None)
        if not url and may_go_on and at.result_page.rows:
            url = links.scripted_link(at)
        step = links.step_without_gap(url, at, self._numbering) if url else None
        if step is None and may_go_on and at.result_page.rows:
            step = self._by_linked_number(page) or self._by_linked_cursor(at)
        return None if step and step.url and not _is_safe(step.url, page) else step

    def _by_linked_number(self, page: Page) -> Step | None:
        """The next page, where none is marked as such but the pager links to it or beyond."""
        if not (numbering := self._numbering or links.labelled_numbering(page)):
            return None
        numbers = (numbering.number_in(url) or 0 for url in links.linked_addresses(page))
        is_linked = max(numbers, default=0) >= numbering.number_past(self.pages)
        # Without a step before, the numbers may be those of days or of volumes.
        is_pager = self._numbering or links.named_numbering(numbering.address_past(1), self._size)
        is_offered = is_linked and is_pager
        return Step(numbering.address_past(self.pages), is_guess=True) if is_offered else None

    def _by_linked_cursor(self, at: Position) -> Step | None:
        is_full = len(at.result_page.records) == max(self._paging.size or 0, self._size) > 1
        url = links.continuing_link(at, self._fields) if is_full else None
        return Step(url, is_guess=True) if url else None

    def _by_script(self, at: Position) -> Step | None:
        step = script_step(at, self._fields, self._stored.size) if self._may_go_on(at) else None
        if step and step.url and not step.post:
            nearest = links.step_without_gap(step.url, at, self._numbering)
            return replace(step, url=nearest.url) if nearest.url else LOST
        return step

    def _by_form(self, at: Position) -> Step | None:
        if not self._may_go_on(at):
            return None
        return form_step(at, self._request.action, self._fields, self._stored.size, self._words)

    def _by_parameter(self, at: Position) -> Step | None:
        paging, page = self._paging, at.answer.page
        if not (paging.by == "parameter" and paging.parameter and self._may_go_on(at)):
            return None
        step = _numbered(paging.parameter, self.pages, self.records, is_guess=False)
        if self.expects_more or stated_at(page, paging.more):
            return step
        if not step.values.items().isdisjoint(controls_of(page)):
            return step
        is_full = len(at.result_page.records) == max(paging.size or 0, self._size) > 1
        return replace(step, is_guess=True) if is_full else None

    def _by_cursor(self, at: Position) -> Step | None:
        paging, page = self._paging, at.answer.page
        if not paging.cursor or not (self._stored.cursor or self._may_go_on(at)):
            return None
        says_more = bool(stated_at(page, paging.more))
        if cursor := stated_at(page, paging.cursor):
            is_known = says_more or self.expects_more or bool(self._stored.cursor)
            return Step(values={PAGE: str(cursor)}, at=paging.cursor_at, is_guess=not is_known)
        is_short = self.is_at_first and self.records < _NEARLY_ALL * self.total
        return LOST if is_short or says_more else None

    def _by_browser(self, at: Position) -> Step | None:
        view = at.answer
        if isinstance(view, BrowserView) and (view.has_button or view.may_scroll):
            return Step(presses=self.pages, is_guess=not view.has_button)
        return None


def _is_safe(url: str, page: Page) -> bool:
    return site_of(url) == site_of(page.url) and not link_acts(url)


def _completed(recipe: Recipe, page: Page, first: ResultPage) -> Paging:
    """The recipe's paging, with what a first page shows that no probe did."""
    paging = recipe.paging
    if first.next_url and not (paging.next and links.selected_link(page, paging.next)):
        path = next(links.link_paths(page, first.next_url), None)
        return paging.model_copy(update={"next": path})
    if paging.by or recipe.request.kind == "browser":
        return paging
    shown = shown_paging(recipe.request, page, len(first.records))
    return shown.model_copy(update={"depth": paging.depth, "size": paging.size})


def _numbered(parameter: PageParameter, pages: int, records: int, *, is_guess: bool) -> Step:
    value = parameter.first + (pages if parameter.counts == "pages" else records)
    return Step(values={parameter.name: str(value)}, at=parameter.at, is_guess=is_guess)
