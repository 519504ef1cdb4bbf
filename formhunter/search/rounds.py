"""A search in rounds. Each asks the sources for more, and keeps the earlier hits in place."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable, Coroutine, Sequence
from dataclasses import replace

from formhunter.search.likeness import Roles
from formhunter.search.merging import best_first, hit_of, in_one_currency, merge
from formhunter.search.model import Outcome, Question, SearchResult
from formhunter.search.source_search import PagingRule, SourceSearch

_LULL = 0.04
_LONGEST_SILENCE = 0.4

Asker = Callable[[SourceSearch, PagingRule], Coroutine[None, None, None]]
"""Runs one source's part of a round, and leaves it with an outcome."""


class Search:
    """One question, and what its sources have answered so far. `Searcher.begin` makes it."""

    def __init__(
        self, question: Question, roles: Roles, searches: Sequence[SourceSearch], rest: SearchResult
    ) -> None:
        """`rest` says which sources are not asked."""
        self.question = question
        self.result: SearchResult | None = None
        """That of the last round that came to its end."""
        self._roles, self._searches, self._rest = roles, searches, rest
        self._places: dict[int, int] = {}
        """By the identity of a record, the place of its hit in that result."""
        self._turn = asyncio.Lock()

    @property
    def records_read(self) -> int:
        return sum(len(each.entries) for each in self._searches)

    @property
    def open_sources(self) -> int:
        """How many sources can go on from where they stopped."""
        return sum(not each.is_over for each in self._searches)

    @property
    def is_running(self) -> bool:
        return self._turn.locked()

    def close(self) -> None:
        for each in self._searches:
            each.close()

    async def round(
        self, ask: Asker, limit: int | None, *, is_streamed: bool
    ) -> AsyncGenerator[SearchResult]:
        """Snapshots, until there are `limit` hits or the sources' time is up."""
        async with self._turn:
            if self.result and len(self.result.hits) >= (limit or 0):
                yield self.result
                return
            wants_more = _make_paging_rule(limit, self._searches, self._roles)
            searches = [each for each in self._searches if not each.is_over]
            for each in searches:
                each.begin()
            result, shown = self._snapshot(limit), [each.outcome for each in searches]
            tasks = [asyncio.create_task(ask(each, wants_more)) for each in searches]
            try:
                yield result
                while not result.is_complete:
                    if is_streamed:
                        await _news(tasks, searches, shown)
                    else:
                        await asyncio.wait(tasks)
                    result, shown = self._snapshot(limit), [each.outcome for each in searches]
                    yield result
            finally:
                for task in tasks:
                    task.cancel()

    def _snapshot(self, limit: int | None) -> SearchResult:
        entries = (entry for each in self._searches for entry in each.entries)
        groups = best_first(merge(in_one_currency(entries, self.question), self._roles))
        if places := self._places:
            groups.sort(key=lambda group: min(places.get(id(e.record), len(places)) for e in group))
        given, outcomes = groups[:limit], [each.outcome for each in self._searches]
        if len(given) < (limit or 0):
            outcomes = list(map(_short_of_limit, outcomes))
        result = replace(
            self._rest,
            hits=tuple(map(hit_of, given)),
            outcomes=(*outcomes, *self._rest.outcomes),
            beyond_limit=len(groups) - len(given),
        )
        if result.is_complete:
            self.result = result
            self._places = {id(e.record): at for at, group in enumerate(given) for e in group}
        return result


async def _news(
    tasks: Sequence[asyncio.Task[None]], searches: Sequence[SourceSearch], shown: Sequence[Outcome]
) -> None:
    """Wait for the end, or for answers and then a lull: a snapshot in a burst would delay it."""
    latest, overdue = list(shown), time.monotonic() + _LONGEST_SILENCE
    while (await asyncio.wait(tasks, timeout=_LULL))[1]:
        earlier, latest = latest, [each.outcome for each in searches]
        if all(outcome.status != "waiting" for outcome in latest):
            continue  # what was learned is being stored
        if latest == list(shown):
            overdue = time.monotonic() + _LONGEST_SILENCE
        elif latest == earlier or time.monotonic() > overdue:
            return


def _short_of_limit(outcome: Outcome) -> Outcome:
    """An outcome for hits that are fewer than the limit, though they may once have filled it."""
    if outcome.reason != "stopped":
        return outcome
    detail = "it was stopped at the limit, and then other sources ruled hits out; raise the limit"
    return replace(outcome, completeness="partial", reason="partly_searched", detail=detail)


def _make_paging_rule(
    limit: int | None, searches: Sequence[SourceSearch], roles: Roles
) -> PagingRule:
    """The rule for paging on: until a source has given its share, and the limit is filled.

    With no limit, a source's share is a page of records that fit.
    """
    is_filled = False

    def wants_more(search: SourceSearch) -> bool:
        nonlocal is_filled
        if limit is None:
            return not search.has_page_of_hits
        if not is_filled and sum(each.outcome.records for each in searches) >= limit:
            groups = merge((entry for each in searches for entry in each.entries), roles)
            is_filled = len(best_first(groups)) >= limit
        return not is_filled or search.outcome.records < limit / len(searches)

    return wants_more
