"""Asking a recipe's search in a browser. No tab outlives a call: a reader may never come back."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from itertools import count

from formhunter.browser import open_tab
from formhunter.crawling.driving import Driver
from formhunter.crawling.stamps import marked
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.recipes.answers import annotated, read_answer_by
from formhunter.recipes.asking import Values, constraints
from formhunter.recipes.fit import typed_words
from formhunter.recipes.parts import BrowserRequest
from formhunter.results.model import Answer, Record
from formhunter.results.records import Listing
from formhunter.scripted.answers import more_button

_GROWTH = 4
"""Each tab must press "load more" from the start, so each goes this many times as far."""


@dataclass(frozen=True, slots=True)
class Shown(Answer):
    has_more: bool = False


class BrowserAsker:
    def __init__(self, session: Session, recipe: Recipe, request: BrowserRequest) -> None:
        self._session = session
        self._recipe = recipe
        self._request = request

    async def ask(self, values: Values) -> Shown:
        return (await self._views(values, 1))[0]

    async def additions(
        self, values: Values, answer: Answer, listing: Listing
    ) -> AsyncIterator[tuple[tuple[Record, ...], int | None, bool]]:
        """From the first answer on: the records that each press adds, the total, and any more."""
        known: set[tuple[str, str]] = set()
        waiting: list[Shown] = []
        has_more = isinstance(answer, Shown) and answer.has_more
        for seen in count(1):
            shown = annotated(self._recipe, answer.page, listing)
            if not (records := tuple(r for r in shown if (r.title, r.text) not in known)):
                break
            known.update((record.title, record.text) for record in records)
            yield records, listing.total, has_more
            if not has_more:
                return
            if not (waiting := waiting or (await self._views(values, seen * _GROWTH))[seen:]):
                break
            total, answer = listing.total, (view := waiting.pop(0))
            listing = read_answer_by(self._recipe, view, may_be_own_page=False).listing
            listing, has_more = replace(listing, total=listing.total or total), view.has_more
        if len(known) < (listing.total or 0):
            raise FetchError("cut_short", f"it shows only {len(known)} of the hits that it states")

    async def _views(self, values: Values, most: int) -> list[Shown]:
        recipe, views = self._recipe, list[Shown]()
        words = [*typed_words(recipe, values), *constraints(recipe, values).values(), ""][0]
        try:
            async with open_tab(self._session, self._request.page_url) as tab:
                driver = Driver(tab, self._request.driver)
                answer: Answer | None = await driver.ask(values, words)
                while answer:
                    has_more = more_button(await marked(tab)) is not None
                    views.append(Shown(answer.page, answer.query, has_more=has_more))
                    answer = await driver.more() if has_more and len(views) < most else None
        except FetchError as error:
            if error.reason == "form_vanished":
                raise StaleRecipeError("form_changed") from error
            raise
        return views
