"""One search over the catalogue's sources."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from formhunter.catalog import Catalog, CatalogError, Source
from formhunter.catalog.grouping import left_out_note
from formhunter.common.errors import InputError
from formhunter.common.times import parse_since
from formhunter.net.failures import CrawlStoppedError, LocalFaultError
from formhunter.net.open_files import sources_at_once
from formhunter.recipes import Recipe
from formhunter.search.deadline import Deadline
from formhunter.search.model import Outcome, OutcomeStatus, Question, SearchResult
from formhunter.search.ordering import merits
from formhunter.search.questions import has_no_words, parse_question
from formhunter.search.rounds import NOT_REACHED, Search
from formhunter.search.schema import Schema
from formhunter.search.scope import Scope, Scopes, SourceSummary, sampled_pay
from formhunter.search.source_search import PagingRule, SourceSearch
from formhunter.search.stored import search_stored
from formhunter.search.sums import MoneyRange
from formhunter.search.translation import Translator
from formhunter.sources.completeness import partial
from formhunter.sources.pool import ClientPool

logger = logging.getLogger(__name__)

_LONGEST_SUSPENSION = 86_400
"""The most seconds of a Retry-After that are stored."""
_IDS_SHOWN = 3
_MOST_OPEN = 200
"""The sources of one kept search that hold on to their sessions and pages."""
_SOURCES_A_REQUEST = 4
"""For each of CONCURRENT_REQUESTS. More would share them so thinly that none would finish."""
_HELD_UP = "CONCURRENT_REQUESTS or this machine's open files left too little time to ask it"
_STILL_TESTING = (
    "the deadline came while its fields were being tested; the next search goes on from there"
)


class Searcher:
    """Searches a catalogue's sources. It may serve several searches at once."""

    def __init__(self, pool: ClientPool, catalog: Catalog) -> None:
        self._settings = pool.crawler.settings
        self._catalog = catalog
        self._pool = pool
        self._scopes = Scopes(catalog)
        at_once = sources_at_once()
        pool.max_idle = min(pool.max_idle, at_once // 3)
        shared = _SOURCES_A_REQUEST * max(self._settings.getint("CONCURRENT_REQUESTS"), 0)
        self._turns = asyncio.Semaphore(min(at_once - pool.max_idle, shared or at_once))
        self._most_open = min(_MOST_OPEN, at_once // 3)
        self._storing = asyncio.Lock()
        self._amendments: list[tuple[str, Recipe, Recipe]] = []

    def schema(self, topic: str, sources: Sequence[str] = ()) -> Schema:
        """The schema of a topic's sources, or of the sources with the given IDs."""
        return self._scopes.of(topic, sources).schema

    async def search(
        self,
        question: Question,
        deadline: float | None = None,
        *,
        is_streamed: bool = True,
        given_up: Sequence[Outcome] = (),
        began: float | None = None,
        scope: Scope | None = None,
    ) -> AsyncGenerator[SearchResult]:
        """A snapshot at once, others as sources answer if `is_streamed`, and a complete one.

        The deadline counts from `began`, a monotonic time, or else from now. The sources of
        `given_up` are not asked, and keep those outcomes.
        """
        began = began or time.monotonic()
        search = await self.begin(question, given_up, is_kept=False, scope=scope)
        due = self._deadline(deadline, began)
        snapshots = search.round(self._run, question.limit, due, is_streamed=is_streamed)
        async with aclosing(snapshots):
            async for result in snapshots:
                yield result

    async def begin(
        self,
        question: Question,
        given_up: Sequence[Outcome] = (),
        *,
        is_kept: bool = True,
        scope: Scope | None = None,
    ) -> Search:
        """A search that has sent nothing yet, for `go_on`. Close it to free its sessions."""
        scope = scope or await asyncio.to_thread(self._scopes.of, question.topic, question.sources)
        searches, unasked = _plan(_with_usual_pay(question, scope), scope, given_up)
        without_topic = () if question.sources else await self._without_topic()
        rest = SearchResult((), tuple(unasked), without_topic)
        search = Search(question, scope.roles, searches, rest)
        search.most_open = self._most_open * is_kept
        return search

    def go_on(
        self,
        search: Search,
        limit: int | None,
        deadline: float | None = None,
        began: float | None = None,
    ) -> AsyncGenerator[SearchResult]:
        """Snapshots up to `limit` hits, with a new deadline.

        Open sources go on from their last page, and those that were not reached are asked.
        """
        return search.round(self._run, limit, self._deadline(deadline, began), is_streamed=True)

    async def search_to_end(
        self,
        words: str,
        *,
        topic: str | None,
        fields: Mapping[str, str],
        sources: Sequence[str],
        limit: int | None,
        deadline: float | None,
        stored: bool = False,
        since: str | None = None,
        began: float | None = None,
        scope: Scope | None = None,
    ) -> SearchResult:
        """The complete result of a search, given as a user writes it. `since` implies `stored`."""
        stored, began = stored or since is not None, began or time.monotonic()
        scope = scope or await self.scope(topic, sources, stored=stored)
        if stored:
            result = await self.stored(scope, words, fields, limit, since)
            return replace(result, without_topic=() if sources else await self._without_topic())
        question = parse_question(topic or "", words, fields, limit, scope.schema, sources)
        return await self.answer(question, deadline, began=began, scope=scope)

    async def scope(self, topic: str | None, sources: Sequence[str], *, stored: bool) -> Scope:
        """The scope that a user names. Raises InputError if there is nothing to search."""
        if not (topic or sources):
            raise InputError("name a topic or a source to search: see `formhunter sources`")
        scope = await asyncio.to_thread(self._scopes.of, topic or "", sources)
        if not (sources or (scope.sources if stored else scope.databases)):
            hint = await asyncio.to_thread(why_none, self._catalog, scope.name)
            raise InputError(
                f"the catalogue has no source on {topic} to search: crawl for some first{hint}"
            )
        return scope

    async def answer(
        self, question: Question, deadline: float | None, **options: Any
    ) -> SearchResult:
        """The complete result of `search`."""
        snapshots = self.search(question, deadline, is_streamed=False, **options)
        return [each async for each in snapshots][-1]

    async def stored(
        self,
        scope: Scope,
        words: str,
        fields: Mapping[str, str],
        limit: int | None,
        since: str | None = None,
    ) -> SearchResult:
        """The result of a search of the stored records, or of those new or changed `since`."""
        start = None if since is None else parse_since(since)
        return await asyncio.to_thread(
            search_stored, self._catalog, scope, words, fields, limit, start
        )

    async def _without_topic(self) -> tuple[str, ...]:
        return await asyncio.to_thread(self._catalog.ids_without_topic)

    def _deadline(self, seconds: float | None, began: float | None) -> Deadline:
        default = self._settings.getfloat("FORMHUNTER_SEARCH_DEADLINE")
        return Deadline(default if seconds is None else seconds, began)

    async def _run(self, search: SourceSearch, wants_more: PagingRule, deadline: Deadline) -> None:
        started = None
        try:
            with deadline.limit():
                async with self._turns:
                    started = deadline.free_time
                    await search.run(self._pool, wants_more, deadline)
        except TimeoutError:
            part = "only part of its answer" if search.entries else "no answer"
            if started is None:
                search.leave(_HELD_UP)
            elif deadline.free_time - started < deadline.seconds / 2:
                search.leave(NOT_REACHED)
            elif deadline.free_time - started - search.held_up < deadline.seconds / 2:
                search.leave(_HELD_UP)
            elif search.is_testing:
                search.end("slow", partial("deadline", _STILL_TESTING))
            else:
                search.end("slow", partial("deadline", f"{part} came before the deadline"))
        except LocalFaultError as fault:
            search.end("failed", partial(fault.reason, fault.detail))
        except (CrawlStoppedError, asyncio.CancelledError):
            search.end("failed", partial("interrupted", "the search was stopped"))
        except Exception as error:  # one source must not cost the others' answers
            logger.exception("Could not search %s", search.outcome.id)
            search.end("failed", partial("local_fault", f"internal error: {type(error).__name__}"))
        try:
            await self._store(search)
        except (CatalogError, InputError, OSError) as error:
            logger.error("Could not store what was learned of %s: %s", search.outcome.id, error)

    async def _store(self, search: SourceSearch) -> None:
        """Store what was learned. All that arrives during one write shares the next."""
        changes = search.amendments()
        if search.outcome.status == "blocked":
            seconds = self._settings.getfloat("FORMHUNTER_SUSPENSION")
            if search.retry_after is not None:
                seconds = min(search.retry_after, _LONGEST_SUSPENSION)
            period = timedelta(seconds=seconds)
            await asyncio.to_thread(self._catalog.suspend, search.outcome.id, period)
        if changes:
            self._amendments += changes
            async with self._storing:
                changes, self._amendments = self._amendments, []
                if changes:
                    await asyncio.to_thread(self._catalog.amend_recipes, changes)


def why_none(catalog: Catalog, topic: str | None) -> str:
    """The sentences to add to one that says that a topic has no source to ask."""
    used = {each.id for each in catalog.sources(topic)}
    unused = (each for each in catalog.sources(topic, every=True) if each.id not in used)
    notes = without_topic_note(catalog.ids_without_topic()), left_out_note(unused)
    return "".join(f". {note.removesuffix('.')}" for note in notes if note)


def without_topic_note(ids: Sequence[str]) -> str:
    """A sentence on the sources that were not asked for want of a topic. Empty for none."""
    if not ids:
        return ""
    shown = ", ".join(ids[:_IDS_SHOWN]) + (", ..." if len(ids) > _IDS_SHOWN else "")
    return f"Sources with no known topic, not asked: {len(ids)} ({shown}); --source ID asks one."


def _with_usual_pay(question: Question, scope: Scope) -> Question:
    """The question, with each salary understood by those in the samples of all its sources."""
    fields = dict(question.fields)
    for name, wanted in question.fields.items():
        if isinstance(wanted, MoneyRange):
            fields[name] = wanted.among(sampled_pay(scope, name))
    return replace(question, fields=fields)


def _plan(
    question: Question, scope: Scope, given_up: Sequence[Outcome]
) -> tuple[dict[SourceSearch, float], list[Outcome]]:
    """The searches with their merits, and the outcomes of the sources that are not to be asked."""
    now, translator = datetime.now(UTC), Translator(question, scope.schema, scope.topic)
    resting = {s.id: until for s in scope.sources if (until := s.suspended_until) and until > now}
    usable = [form for forms in scope.databases for form in forms]
    merit = dict(zip((f.id for f in usable), merits(usable, question, scope.schema), strict=True))
    earlier, is_wordless = {each.id: each for each in given_up}, has_no_words(question)
    searches, unasked = {}, []
    for forms in scope.databases:
        if is_wordless:
            outcome = _unasked(forms[0], "answered", "a query of only symbols finds nothing")
            unasked.append(replace(outcome, completeness="complete", reason="no_words"))
        elif kept := [earlier[form.id] for form in forms if form.id in earlier]:
            unasked.append(kept[0])
        elif blocker := next((form for form in forms if form.id in resting), None):
            detail = f"it blocked a search, and rests until {resting[blocker.id]:%F %T} UTC"
            unasked.append(_unasked(blocker, "suspended", detail))
        else:
            searches[SourceSearch(forms, translator, scope.roles)] = max(merit[f.id] for f in forms)
    for source in scope.sources:
        if source.id not in merit and (question.sources or source.status != "dead"):
            if source.answers_wrongly and source.status != "dead":
                detail = f"it was last found not to give its records ({source.failure_reason})"
                unasked.append(_unasked(source, "stale", detail))
                continue
            detail = "it is dead" if source.status == "dead" else "it has no usable recipe"
            unasked.append(_unasked(source, "cannot_answer", detail))
    return searches, unasked


def _unasked(source: Source | SourceSummary, status: OutcomeStatus, detail: str) -> Outcome:
    return Outcome(
        source.id, source.site, status, detail=detail, completeness="partial", reason=status
    )
