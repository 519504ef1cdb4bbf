"""One database's part in a search."""

import time
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace

from formhunter.common.errors import InputError, LimitError
from formhunter.net.failures import FetchError
from formhunter.recipes import StaleRecipeError
from formhunter.results.model import Record, ResultPage
from formhunter.search.likeness import Roles
from formhunter.search.merging import RankedRecord, match_of, ranked_record
from formhunter.search.model import Origin, Outcome, OutcomeStatus
from formhunter.search.questions import unchecked_in
from formhunter.search.schema import Schema
from formhunter.search.translation import QueryValues, Translation
from formhunter.sources.client import SourceClient
from formhunter.sources.pool import ClientPool

_REFUSALS = frozenset({"blocked", "rate_limited", "http_403"})


class SourceSearch:
    """The search of one database. Its entries grow as pages come, so a deadline loses none."""

    def __init__(
        self, forms: Sequence[Translation], schema: Schema, roles: Roles, terms: frozenset[str]
    ) -> None:
        self._forms = forms
        self._schema = schema
        self._roles = roles
        self._terms = terms
        self._started = time.monotonic()
        self._seen: set[tuple[object, ...]] = set()
        self.entries: list[RankedRecord] = []
        self.outcome = Outcome(forms[0].source.id, forms[0].source.site, "waiting")

    async def run(self, pool: ClientPool, wants_more: Callable[["SourceSearch"], bool]) -> None:
        """Ask by the best form. The next stands in for one that is stale or forbidden."""
        passed_over = ""
        for form in self._forms:
            source = form.source
            self.outcome = Outcome(source.id, source.site, "waiting")
            status: OutcomeStatus
            try:
                with pool.borrow(source.recipe) as client:
                    await self._ask(client, form, wants_more)
            except FetchError as error:
                status = "blocked" if error.reason in _REFUSALS else "failed"
                detail, is_the_form = error.detail, error.reason == "robots_txt"
            except StaleRecipeError as error:
                status, detail, is_the_form = "stale", error.detail, True
            except (InputError, LimitError) as error:
                status, detail, is_the_form = "failed", str(error), True
            else:
                self.end("answered", "; ".join(filter(None, (form.caveat, passed_over))))
                return
            if self.entries or not is_the_form or form is self._forms[-1]:
                self.end(status, detail)
                return
            passed_over = f"in place of {source.id} ({status}: {detail})"

    def end(self, status: OutcomeStatus, detail: str) -> None:
        seconds = round(time.monotonic() - self._started, 3)
        self.outcome = replace(self.outcome, status=status, detail=detail, seconds=seconds)

    async def _ask(
        self, client: SourceClient, form: Translation, wants_more: Callable[["SourceSearch"], bool]
    ) -> None:
        for queries in form.attempts:
            totals: dict[int, int | None] = {}
            async with aclosing(_in_turn(client, queries, lambda: wants_more(self))) as pages:
                async for query, place, page, has_more in pages:
                    self._take(page.records, place, form)
                    totals[query] = page.total
                    total = None if None in totals.values() else sum(filter(None, totals.values()))
                    self.outcome = replace(
                        self.outcome, records=len(self.entries), total=total, has_more=has_more
                    )
            if self._seen:
                return

    def _take(self, records: Sequence[Record], start: int, form: Translation) -> None:
        source = form.source
        keys = [(each.title, each.url, each.text) for each in records]
        for place, (record, key) in enumerate(zip(records, keys, strict=True), start):
            if key in self._seen or (unchecked := unchecked_in(record, form.conditions)) is None:
                continue
            shown = Record(record.title, record.url, self._schema.renamed(record.fields))
            origin = Origin(source.id, source.site, record.url)
            match = match_of(record, self._terms)
            self.entries.append(ranked_record(shown, origin, self._roles, place, match, unchecked))
        self._seen.update(keys)


async def _in_turn(
    client: SourceClient, queries: Sequence[QueryValues], wants_more: Callable[[], bool]
) -> AsyncGenerator[tuple[int, int, ResultPage, bool]]:
    """Each query's first page, then further ones: with its query, its place, and if more remain."""
    unfinished: dict[int, AsyncGenerator[ResultPage]] = dict(enumerate(map(client.pages, queries)))
    streams = list(unfinished.values())
    places: dict[int, int] = {}
    try:
        while unfinished:
            for query, stream in list(unfinished.items()):
                if query in places and not wants_more():
                    return
                page = await anext(stream, None)
                if page is None or not page.has_next:
                    del unfinished[query]
                place = places.get(query, 0)
                page = page or ResultPage(total=place)
                places[query] = place + len(page.records)
                yield query, place, page, bool(unfinished)
    finally:
        for stream in streams:
            await stream.aclose()
