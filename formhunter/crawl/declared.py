"""Searches that are not on a site's own pages: those it declares, and those it frames."""

import logging
from collections.abc import Sequence
from urllib.parse import urlsplit

from formhunter.common.errors import LimitError
from formhunter.common.urls import resolve, site_of
from formhunter.forms import Form, read_forms
from formhunter.forms.declared import description_links, read_description, search_actions
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.page import Page
from formhunter.page.visible import is_hidden
from formhunter.prequery import judge_form, link_acts
from formhunter.recipes.calls import Call
from formhunter.recipes.requests import acts
from formhunter.recipes.slots import holds_secret

logger = logging.getLogger(__name__)

PAGES_FIRST = 6
"""How many pages are read in search of a real form before anything is spent on these."""
_MAX_FETCHED = 3
_MAX_ACTIONS = 5

_Address = tuple[str, str, str]


class DeclaredSearches:
    """The OpenSearch descriptions, search actions and frames that a visit has yet to try."""

    def __init__(self, site: str, session: Session) -> None:
        self._site = site
        self._session = session
        self._descriptions: dict[str, Page] = {}
        self._frames: dict[str, Page] = {}
        self._entrance_frames: dict[str, Page] = {}
        self._actions: dict[_Address, tuple[Form, Page]] = {}
        self._fetched: set[str] = set()
        self._asked: set[_Address] = set()
        self._verified: set[_Address] = set()

    def note_page(self, page: Page) -> None:
        for urls, known in (
            (description_links(page), self._descriptions),
            (_foreign_frames(page, self._site), self._frames),
        ):
            for url in urls[: _MAX_FETCHED - len(known)]:
                known.setdefault(url, page)
        for form in search_actions(page)[: _MAX_ACTIONS - len(self._actions)]:
            self._actions.setdefault(_address(form), (form, page))

    def note_entrance(self, page: Page) -> None:
        """Note the frames of a page such as "Jobs". They go first, on a budget of their own."""
        for url in _foreign_frames(page, self._site)[: _MAX_FETCHED - len(self._entrance_frames)]:
            self._entrance_frames.setdefault(url, page)

    def note_search(self, form: Form, *, is_verified: bool) -> None:
        self._asked |= _addresses(form)
        if form.template and is_verified:
            self._verified.add(_address(form))

    def note_source(self, action: str, names: Sequence[str]) -> None:
        """Note a source of an earlier crawl, so that it is not tried again."""
        self._asked |= _addresses_at(action, names)

    def repeats(self, form: Form) -> bool:
        """Whether a form that turns up late is just a box for a search that has its line."""
        if not self._verified:
            return False
        shown = [c for c in form.controls if c.type != "hidden" and not c.is_submit]
        return len(shown) == 1 and not self._verified.isdisjoint(_addresses(form))

    async def next_framed_page(self, *, at_entrances_only: bool) -> Page | None:
        """A page of another site that this one shows in a frame, and that has a search."""
        frames = self._entrance_frames | ({} if at_entrances_only else self._frames)
        for url, parent in frames.items():
            if page := await self._fetch(url, parent):
                try:
                    judged = (judge_form(f, self._session.classifier) for f in read_forms(page))
                    has_search = any(decision.searchable for decision in judged)
                except LimitError:
                    continue
                if has_search:
                    return page
        return None

    async def next_form(self) -> tuple[Form, Page] | None:
        """A declared search that no form has asked, with the page that declares it."""
        for url, page in self._descriptions.items():
            if document := await self._fetch(url, page):
                description = read_description(document, page.url)
                is_new = self._asked.isdisjoint(map(_address, description.forms))
                self._asked.update(map(_address, description.forms))
                if not description.is_open:
                    logger.info("%s does not let its OpenSearch results be shown", self._site)
                elif is_new and (form := next(filter(self._is_safe, description.forms), None)):
                    return form, page
        for address, (form, page) in self._actions.items():
            if address not in self._asked and self._is_safe(form):
                self._asked.add(address)
                return form, page
        return None

    def _is_safe(self, form: Form) -> bool:
        call = Call(form.template)
        return not (acts(call) or holds_secret(call, self._session.cookie_values()))

    async def _fetch(self, url: str, parent: Page) -> Page | None:
        if url in self._fetched or link_acts(url):
            return None
        self._fetched.add(url)
        try:
            answer = await self._session.get(url, referer=parent.url)
        except FetchError as error:
            logger.debug("Could not read what %s refers to: %s", self._site, error)
            return None
        return answer.page if answer.status == 200 else None


def _foreign_frames(page: Page, site: str) -> list[str]:
    """The addresses of the frames that show another site, without players and counters."""
    urls = (
        resolve(page.base_url, frame.get("data-src") or frame.get("src", ""), page.encoding)
        for frame in page.root.iter("iframe", "frame")
        if frame.get("allowfullscreen") is None
        and not {frame.get("width"), frame.get("height")} & {"0", "1"}
        and not any(map(is_hidden, frame.iterancestors()))
    )
    return [url for url in urls if url and site_of(url) != site]


def _address(form: Form) -> _Address:
    return next(iter(_addresses(form)))


def _addresses(form: Form) -> set[_Address]:
    return _addresses_at(form.action, [c.name for c in form.controls if c.is_text_box])


def _addresses_at(action: str, names: Sequence[str]) -> set[_Address]:
    """A front page or script serves many programs, so there the box's name counts too."""
    parts = urlsplit(action)
    folder, _, last = parts.path.rstrip("/").rpartition("/")
    path = folder if last.startswith("index.") else parts.path.rstrip("/")
    return {(parts.netloc.removeprefix("www."), path, name) for name in ([""] if path else names)}
