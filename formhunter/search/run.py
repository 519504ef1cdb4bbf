"""One search over the catalogue's sources."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from formhunter.catalog import Catalog, CatalogError, Source
from formhunter.catalog.grouping import left_out_note
from formhunter.catalog.model import SearchableSource
from formhunter.common.errors import InputError
from formhunter.common.times import parse_since
from formhunter.net.failures import CrawlStoppedError, LocalFaultError
from formhunter.net.open_files import sources_at_once
from formhunter.recipes import Recipe
from formhunter.search.model import Outcome, OutcomeStatus, Question, SearchResult
from formhunter.search.questions import has_no_words, parse_question
from formhunter.search.rounds import Asker, Search
from formhunter.search.schema import Schema
from formhunter.search.scope import Scope, Scopes, sampled_pay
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
_PATIENCE = 3
"""The most seconds to wait for an outage to end, and never more than a fifth of the deadline."""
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
        self._turns = asyncio.Semaphore(at_once - pool.max_idle)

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
    ) -> AsyncGenerator[SearchResult]:
        """A snapshot at once, others as sources answer if `is_streamed`, and a complete one."""
        ask = self._asker(deadline, is_kept=False)
        search = await self.begin(question, given_up, is_kept=False)
        async with aclosing(search.round(ask, question.limit, is_streamed=is_streamed)) as results:
            async for result in results:
                yield result

    async def begin(
        self, question: Question, given_up: Sequence[Outcome] = (), *, is_kept: bool = True
    ) -> Search:
        """A search that has sent nothing yet, for `go_on`. Close it to free its sessions."""
        scope = await asyncio.to_thread(self._scopes.of, question.topic, question.sources)
        searches, unasked = _plan(
            _with_usual_pay(question, scope), scope, given_up, is_kept=is_kept
        )
        without_topic = () if question.sources else await self._without_topic()
        rest = SearchResult((), tuple(unasked), without_topic)
        return Search(question, scope.roles, searches, rest)

    def go_on(
        self, search: Search, limit: int | None, deadline: float | None = None
    ) -> AsyncGenerator[SearchResult]:
        """Snapshots up to `limit` hits, with a new deadline. No page is fetched again."""
        return search.round(self._asker(deadline, is_kept=True), limit, is_streamed=True)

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
    ) -> SearchResult:
        """The complete result of a search, given as a user writes it. `since` implies `stored`."""
        stored = stored or since is not None
        scope = await self.scope(topic, sources, stored=stored)
        if stored:
            result = await self.stored(scope, words, fields, limit, since)
            return replace(result, without_topic=() if sources else await self._without_topic())
        question = parse_question(topic or "", words, fields, limit, scope.schema, sources)
        return await self.answer(question, deadline)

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
        self, question: Question, deadline: float | None, given_up: Sequence[Outcome] = ()
    ) -> SearchResult:
        """The complete result. The sources of `given_up` are not asked, and keep those outcomes."""
        snapshots = self.search(question, deadline, is_streamed=False, given_up=given_up)
        async with aclosing(snapshots):
            result = await anext(snapshots)
            while not result.is_complete:
                result = await anext(snapshots)
        return result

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

    def _asker(self, deadline: float | None, *, is_kept: bool) -> Asker:
        if deadline is None:
            deadline = self._settings.getfloat("FORMHUNTER_SEARCH_DEADLINE")
        if not 0 < deadline < math.inf:
            raise InputError(f"the deadline must be a number of seconds above 0, not {deadline:g}")
        due, patience = time.monotonic() + deadline, min(_PATIENCE, deadline / 5)
        # A kept search may wait past its deadline, so that it does not lose its place.
        waits_until = due + deadline * is_kept
        return lambda search, rule: self._run(search, rule, due, patience, waits_until)

    async def _run(
        self,
        search: SourceSearch,
        wants_more: PagingRule,
        due: float,
        patience: float,
        waits_until: float,
    ) -> None:
        has_begun = False
        try:
            async with asyncio.timeout(due - time.monotonic()), self._turns:
                has_begun = True
                await search.run(self._pool, wants_more, patience, waits_until)
        except TimeoutError:
            part = "only part of its answer" if search.entries else "no answer"
            if search.is_testing:
                search.end("slow", partial("deadline", _STILL_TESTING))
            elif has_begun:
                search.end("slow", partial("deadline", f"{part} came before the deadline"))
            else:
                detail = (
                    "not the site's fault: this process may open too few files to ask it in time"
                )
                search.end("failed", partial("local_fault", detail))
        except LocalFaultError as fault:
            search.end("failed", partial(fault.reason, fault.detail))
        except (CrawlStoppedError, asyncio.CancelledError):
            search.end("failed", partial("interrupted", "the search was stopped"))
        except Exception as error:  # one source must not cost the others' answers
            logger.exception("Could not search %s", search.outcome.id)
            search.end("failed", partial("local_fault", f"internal error: {type(error).__name__}"))
        try:
            await asyncio.to_thread(self._store, search, search.amendments())
        except (CatalogError, InputError, OSError) as error:
            logger.error("Could not store what was learned of %s: %s", search.outcome.id, error)

    def _store(self, search: SourceSearch, changes: Sequence[tuple[str, Recipe, Recipe]]) -> None:
        if search.outcome.status == "blocked":
            seconds = self._settings.getfloat("FORMHUNTER_SUSPENSION")
            if search.retry_after is not None:
                seconds = min(search.retry_after, _LONGEST_SUSPENSION)
            self._catalog.suspend(search.outcome.id, timedelta(seconds=seconds))
        for change in changes:
            self._catalog.amend_recipe(*change)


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
    question: Question, scope: Scope, given_up: Sequence[Outcome], *, is_kept: bool
) -> tuple[list[SourceSearch], list[Outcome]]:
    now, translator = datetime.now(UTC), Translator(question, scope.schema, scope.topic)
    resting = {s.id: until for s in scope.sources if (until := s.suspended_until) and until > now}
    searches, unasked = [], []
    for forms in scope.databases:
        if has_no_words(question):
            outcome = _unasked(forms[0], "answered", "a query of only symbols finds nothing")
            unasked.append(replace(outcome, completeness="complete", reason="no_words"))
        elif kept := [each for each in given_up if any(each.id == form.id for form in forms)]:
            unasked.append(kept[0])
        elif blocker := next((form for form in forms if form.id in resting), None):
            detail = f"it blocked a search, and rests until {resting[blocker.id]:%F %T} UTC"
            unasked.append(_unasked(blocker, "suspended", detail))
        elif able := translator.best_first(forms):
            searches.append(SourceSearch(able, translator, scope.roles, is_kept=is_kept))
        else:
            unasked.append(_unasked(forms[0], "cannot_answer", "its form cannot take this query"))
    usable = {form.id for forms in scope.databases for form in forms}
    for source in scope.sources:
        if source.id not in usable and (question.sources or source.status != "dead"):
            if source.answers_wrongly and source.status != "dead":
                detail = f"it was last found not to give its records ({source.failure_reason})"
                unasked.append(_unasked(source, "stale", detail))
                continue
            detail = "it is dead" if source.status == "dead" else "it has no usable recipe"
            unasked.append(_unasked(source, "cannot_answer", detail))
    return searches, unasked


def _unasked(source: Source | SearchableSource, status: OutcomeStatus, detail: str) -> Outcome:
    return Outcome(
        source.id, source.site, status, detail=detail, completeness="partial", reason=status
    )
