"""Where one query stands among its pages, and how to ask for the next."""

from dataclasses import dataclass, field

from formhunter.page import Page
from formhunter.prequery import link_acts
from formhunter.recipes.model import Recipe
from formhunter.recipes.paging import link_paths, offers, page_parameter, selected_link, stated_at
from formhunter.recipes.slots import PAGE
from formhunter.results.records import Listing
from formhunter.urls import site_of

_NEARLY_ALL = 0.9
"""Of a stated total, which may be an estimate."""


@dataclass(frozen=True, slots=True)
class Step:
    """A link to follow, or values to add to the query. With neither, the way on is lost."""

    url: str | None = None
    values: dict[str, str] = field(default_factory=dict)


class Pager:
    def __init__(self, recipe: Recipe, page: Page, first: Listing) -> None:
        self._paging = paging = recipe.paging
        self._size = len(first.records)
        self._parameter = paging.parameter if paging.by == "parameter" else None
        if not (paging.by or first.next_url):
            self._parameter = page_parameter(page, recipe.request.entries, self._size)
        self._link_path = paging.next
        if first.next_url and not (paging.next and selected_link(page, paging.next)):
            self._link_path = next(link_paths(page, first.next_url), None)
        self._pages: set[int] = set()
        self._records = 0
        self.total = 0
        self.expects_more = False
        """The stated total has not been reached."""

    @property
    def is_far_from_total(self) -> bool:
        return self._records < _NEARLY_ALL * self.total

    @property
    def is_at_first(self) -> bool:
        return len(self._pages) == 1

    def may_hide_more(self, listing: Listing) -> bool:
        """Whether this is a full first page, with no count to show that it is all."""
        size = self._paging.size
        return self.is_at_first and not listing.total and bool(size and self._size >= size)

    def is_new(self, listing: Listing) -> bool:
        return bool(listing.records) and _fingerprint(listing) not in self._pages

    def take(self, listing: Listing) -> bool:
        """Count a page in, unless it is empty or has been seen."""
        if not self.is_new(listing):
            return False
        self._pages.add(_fingerprint(listing))
        self.total = listing.total or self.total
        self._records += len(listing.records)
        self.expects_more = self._records < (listing.total or 0)
        return True

    def step(self, page: Page, listing: Listing) -> Step | None:
        """None if the page just taken is the last."""
        more = stated_at(page, self._paging.more) if self._paging.more else None
        if more is False:
            return None
        if place := self._paging.cursor:
            if cursor := stated_at(page, place):
                return Step(values={PAGE: str(cursor)})
            return Step() if more or (self.is_at_first and self.is_far_from_total) else None
        url, may_go_on = listing.next_url, self.expects_more or listing.total is None
        if self._link_path and (url or may_go_on):
            # The link that led on before is surer than a guess among "previous" and "next".
            url = selected_link(page, self._link_path) or (url if may_go_on else None)
        if url and site_of(url) == site_of(page.url) and not link_acts(url):
            return Step(url)
        if (parameter := self._parameter) and may_go_on:
            passed = len(self._pages) if parameter.counts == "pages" else self._records
            value = str(parameter.first + passed)
            is_full = len(listing.records) == (self._paging.size or self._size) > 1
            if more or self.expects_more or is_full or offers(page, parameter.name, value):
                return Step(values={parameter.name: value})
        # Later on, a source may simply refuse to page any deeper.
        is_lost = self.expects_more and self.is_at_first and self._paging.by == "link"
        return Step() if is_lost and self._size >= (self._paging.size or 0) else None


def _fingerprint(listing: Listing) -> int:
    return hash(tuple((record.title, record.text) for record in listing.records))
