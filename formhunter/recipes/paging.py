"""The way from a result page to the next: learning it, and following it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from formhunter.common.text import squash
from formhunter.common.urls import resolve, site_of
from formhunter.common.word_lists import word_lists
from formhunter.page import Page
from formhunter.prequery import link_acts
from formhunter.recipes.calls import Place
from formhunter.recipes.model import PAGE, PageParameter, Recipe
from formhunter.recipes.reading import document_of
from formhunter.recipes.xpaths import is_page_path, page_paths, select
from formhunter.results.records import Listing
from formhunter.results.records.documents import json_fields, plain_key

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


def selected_link(page: Page, path: str) -> str | None:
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
    return _best(_numbered(parse_qsl(urlsplit(next_url).query)), size)


def page_parameter(page: Page, sent: Iterable[tuple[str, str]], size: int) -> PageParameter | None:
    """The parameter that a first page of `size` records names in its controls or its JSON."""
    return _best([*_numbered(_controls(page)), *_numbered(sent)], size)


def named_parameter(name: object, value: object, size: int) -> PageParameter | None:
    return _best(_numbered([(str(name), str(value))]), size)


def stated_at(page: Page, place: Place) -> object:
    value = document_of(page)
    for key in place:
        try:
            value = value[key]
        except (LookupError, TypeError):
            return None
    return value


def offers(page: Page, name: str, value: str) -> bool:
    return (name, value) in _controls(page)


def _controls(page: Page) -> Iterator[tuple[str, str]]:
    if isinstance(document := document_of(page), dict):
        for key, value in json_fields(document).items():
            yield key.rpartition(".")[2], str(value)
        return
    for control in page.root.iter("input", "button", "option"):
        owner = control.getparent() if control.tag == "option" else control
        if owner is not None and (name := owner.get("name")) and control.get("disabled") is None:
            yield name, control.get("value", "")


def _numbered(pairs: Iterable[tuple[str, str]]) -> list[tuple[str, int]]:
    return [(name, int(value)) for name, value in pairs if value.isdecimal() and len(value) < 9]


def _best(pairs: list[tuple[str, int]], size: int) -> PageParameter | None:
    names = word_lists("paging")["parameters"]
    for name, value in sorted(pairs, key=lambda pair: pair[1]):
        if plain_key(name) in names["page"] and value <= 2:
            return PageParameter(name=name, first=min(value, 1))
        if plain_key(name) in names["offset"] and value in (0, 1, size, size + 1):
            first = value if value < 2 else value - size
            return PageParameter(name=name, counts="records", first=first)
    return None
