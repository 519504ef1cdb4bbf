"""A search in rounds. Each asks the sources for more, and keeps the earlier hits in place."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable, Coroutine, Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import inf

from formhunter.search.deadline import Deadline
from formhunter.search.likeness import Roles
from formhunter.search.merging import best_first, hit_of, in_one_currency, merge
from formhunter.search.model import Outcome, Question, SearchResult
from formhunter.search.source_search import PagingRule, SourceSearch

_FEW_RECORDS = 500
_OPEN_IN_CROWD = 30
_LULL = 0.04
_LONGEST_SILENCE = 0.4
_SNAPSHOT_SPACING = 6
"""The next snapshot waits so many times as long as the last took to make and show."""
NOT_REACHED = "the deadline left no time for an answer"

Asker = Callable[[SourceSearch, PagingRule, Deadline], Coroutine[None, None, None]]
"""Runs one source's part of a round, and leaves it with an outcome."""


class Search:
    """One question, and what its sources have answered so far. `Searcher.begin` makes it."""

    def __init__(
        self,
        question: Question,
        roles: Roles,
        searches: Mapping[SourceSearch, float],
        rest: SearchResult,
    ) -> None:
        """`searches` are asked in the order of their merits. `rest` says which are not asked."""
        self.most_open = 0
        """How many sources may keep their sessions, so as to go on in a later round."""
        self.most_hits: int | None = None
        """How many hits a round without a limit may give."""
        self.question = question
        self.result: SearchResult | None = None
        """That of the last round that came to its end."""
        self._roles, self._searches, self._rest = roles, list(searches), rest
        self._order = sorted(searches, key=lambda each: -searches[each])
        self._places: dict[int, int] = {}
        """By the identity of a record, the place of its hit in that result."""
        self._turn = asyncio.Lock()

    @property
    def records_read(self) -> int:
        return sum(len(each.entries) for each in self._searches)

    @property
    def open_sources(self) -> int:
        """How many sources can go on from where they stopped."""
        return sum(each.is_open for each in self._searches)

    @property
    def can_go_on(self) -> bool:
        """Whether some source is open, or is yet to be reached."""
        return not all(each.is_over for each in self._searches)

    @property
    def is_running(self) -> bool:
        return self._turn.locked()

    def close(self) -> None:
        for each in self._searches:
            each.close()

    async def round(
        self, ask: Asker, limit: int | None, deadline: Deadline, *, is_streamed: bool
    ) -> AsyncGenerator[SearchResult]:
        """Snapshots, until there are `limit` hits or the sources' time is up."""
        async with self._turn:
            if self.result and len(self.result.hits) >= (limit or 0):
                yield self.result
                return
            searches = [each for each in self._order if not each.is_over]
            for each in searches:
                each.begin()
            started = time.monotonic()
            result, shown = self._snapshot(limit), [each.outcome for each in searches]
            asking = asyncio.create_task(self._ask_all(searches, ask, limit, deadline))
            try:
                yield result
                while not result.is_complete:
                    if is_streamed:
                        pause = _SNAPSHOT_SPACING * (time.monotonic() - started)
                        await asyncio.wait([asking], timeout=pause)
                        await _news(asking, searches, shown, deadline)
                    if asking.done() or not is_streamed:
                        await asking
                    started = time.monotonic()
                    result, shown = self._snapshot(limit), [each.outcome for each in searches]
                    yield result
            finally:
                asking.cancel()

    async def _ask_all(
        self, searches: Sequence[SourceSearch], ask: Asker, limit: int | None, deadline: Deadline
    ) -> None:
        wants_more = _make_paging_rule(limit, self._searches, self._roles)
        open_ones = {each for each in searches if each.is_open}

        async def ask_one(search: SourceSearch) -> bool:
            if len(open_ones) < min(self.most_open, _OPEN_IN_CROWD if deadline.is_crowded else inf):
                search.is_kept = True
                open_ones.add(search)
            await ask(search, wants_more, deadline)
            if search.is_over:
                open_ones.discard(search)
            return search.outcome.reason != "interrupted"

        await deadline.run_in_turn(partial(ask_one, each) for each in searches)
        for each in searches:
            if each.outcome.status == "waiting":
                each.leave(NOT_REACHED)

    def _snapshot(self, limit: int | None) -> SearchResult:
        entries = (entry for each in self._searches for entry in each.entries)
        groups = best_first(merge(in_one_currency(entries, self.question), self._roles))
        if places := self._places:
            groups.sort(key=lambda group: min(places.get(id(e.record), len(places)) for e in group))
        given, outcomes = (
            groups[: limit or self.most_hits],
            [each.outcome for each in self._searches],
        )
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
    asking: asyncio.Task[None],
    searches: Sequence[SourceSearch],
    shown: Sequence[Outcome],
    deadline: Deadline,
) -> None:
    """Wait for the end, or for answers and then a lull: a snapshot in a burst would delay it."""
    latest, overdue = list(shown), time.monotonic() + _LONGEST_SILENCE
    while (await asyncio.wait([asking], timeout=_LULL))[1]:
        earlier, latest = latest, [each.outcome for each in searches]
        if all(outcome.status != "waiting" for outcome in latest):
            continue  # what was learned is being stored
        if deadline.left < deadline.reserve:
            continue  # a snapshot would hold up the last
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
    is_filled, due = False, limit or 0

    def wants_more(search: SourceSearch) -> bool:
        nonlocal is_filled, due
        if limit is None:
            return not search.has_page_of_hits
        if not is_filled and (read := sum(each.outcome.records for each in searches)) >= due:
            groups = merge((entry for each in searches for entry in each.entries), roles)
            lacking = limit - len(best_first(groups))
            # Merging after every page would take quadratic time.
            is_filled, due = lacking <= 0, read + max(lacking, (read - _FEW_RECORDS) // 4)
        return not is_filled or search.outcome.records < limit / len(searches)

    return wants_more
