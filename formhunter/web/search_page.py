"""The search page, and the download of its results."""

import asyncio
import re
import time
from collections.abc import AsyncGenerator, AsyncIterator, Hashable, Mapping
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from formhunter.common.errors import InputError, LimitError
from formhunter.hit_files import as_csv, as_json_lines
from formhunter.search.boxes import answerable
from formhunter.search.kept import MOST_RECORDS
from formhunter.search.model import SearchResult
from formhunter.search.questions import MAX_HITS
from formhunter.search.rounds import Search
from formhunter.search.run import Searcher
from formhunter.search.schema import Schema
from formhunter.search.scope import Scope
from formhunter.search.sums import MoneyRange
from formhunter.web.api import only
from formhunter.web.backend import Backend
from formhunter.web.guard import may_search
from formhunter.web.invocation import command_line
from formhunter.web.listing import database_counts
from formhunter.web.pages import address, empty_page, page, render
from formhunter.web.parameters import (
    MAX_LIMIT,
    PAGE_SIZE,
    is_stored,
    limit_of,
    question_of,
    search_parameters,
    stored_result,
)

_SNAPSHOTS_GO_HERE = "<!--snapshots-->"
_NOT_ASKED_BY_USER = "This search may come from another site, so it waits. Press Search to send it."
_MOST_FIELDS = 40
_MOST_CAUSES = 20
_MORE_HITS = 100
_FORMATS = {"csv": (as_csv, "text/csv"), "jsonl": (as_json_lines, "application/x-ndjson")}


@dataclass(frozen=True, slots=True)
class _Asked:
    """The search that an address asks for."""

    given: Mapping[str, str]
    searcher: Searcher
    scope: Scope
    began: float
    """The monotonic time from which its deadline counts."""

    @property
    def identity(self) -> Hashable:
        """What a kept search must share with it. The catalogue may have changed since."""
        wanted = {k: v for k, v in self.given.items() if k not in ("limit", "search", "format")}
        sources = frozenset(each.id for each in self.scope.sources)
        return self.searcher, sources, frozenset(wanted.items())


class SearchPage:
    """The handlers of the search page."""

    def __init__(self, backend: Backend) -> None:
        self._backend, self._kept = backend, backend.kept

    async def search(self, request: Request) -> Response:
        began, given = time.monotonic(), search_parameters(request, "search")
        every = await asyncio.to_thread(database_counts, await self._backend.catalog())
        counts = {name: n for name, n in every.items() if name}
        if not counts:
            return empty_page(
                self._backend.settings, "the catalogue has no source on a known topic"
            )
        asked = await self._asked({"topic": next(iter(counts)), **given}, began)
        form = {"counts": counts, **await asyncio.to_thread(_form, asked)}
        if not (form["asked"] or "q" in given or "since" in given):
            return page("search.html", **form)
        if not may_search(request):
            return page("search.html", 403, problem=_NOT_ASKED_BY_USER, **form)
        try:
            parts = await (self._stored(asked) if is_stored(given) else self._live(asked))
        except (InputError, LimitError) as error:
            return page("search.html", 400, problem=str(error), **form)
        frame = render("search.html", is_searching=True, **form)
        return StreamingResponse(_streamed(frame, parts), media_type="text/html")

    async def download(self, request: Request) -> Response:
        """The hits as a file. Its name, a header and each row say whether they are all."""
        given = search_parameters(request, "search", "format")
        if (kind := given.get("format", "csv")) not in _FORMATS:
            raise InputError(f"format takes {' or '.join(_FORMATS)}, not {kind}")
        if not may_search(request):
            raise HTTPException(403, "another site may not start a search")
        asked = await self._asked(given, time.monotonic())
        result = await self._result(asked)
        state = result.completeness
        if not result.hits and state != "complete":
            asked_ones = (each for each in result.outcomes if each.status != "not_reached")
            causes = [f"{o.site}: {o.detail}" for o in asked_ones if o.detail][:_MOST_CAUSES]
            causes += [f"sources not reached: {result.not_reached}"] * bool(result.not_reached)
            problem = (
                "nothing was found, but not everything was searched, so an empty file would mislead"
            )
            raise HTTPException(503, f"{problem}. {'; '.join(causes)}")
        write, media_type = _FORMATS[kind]
        words = re.findall("[a-z0-9]+", f"{asked.scope.name} {given.get('q', '')}".lower())
        ending = {"complete": "all", "partial": "partial", "unknown": "maybe-partial"}[state]
        name = "-".join([*words[:6], ending])
        headers = {
            "Content-Disposition": f'attachment; filename="{name}.{kind}"',
            "FormHunter-Completeness": state,
        }
        body = await asyncio.to_thread(write, result.hits, completeness=state)
        return Response(body, headers=headers, media_type=media_type)

    async def _asked(self, given: Mapping[str, str], began: float) -> _Asked:
        topic = await self._backend.topic(given.get("topic", ""))
        searcher = await self._backend.searcher()
        scope = await searcher.scope(topic, (), stored=True)
        return _Asked({**given, "topic": topic}, searcher, scope, began)

    async def _result(self, asked: _Asked) -> SearchResult:
        """What the page has shown, if that is still kept, or else the result of a new search."""
        given, topic = asked.given, asked.scope.name
        if is_stored(given):
            return await stored_result(asked.searcher, given, topic, limit_of(given) or MAX_HITS)
        if (kept := self._kept.get(given.get("search"), asked.identity)) and kept.result:
            return kept.result
        snapshots = asked.searcher.search(
            question_of(given, topic, asked.scope.schema), is_streamed=False, began=asked.began
        )
        return [each async for each in self._backend.until_stopped(snapshots)][-1]

    async def _stored(self, asked: _Asked) -> AsyncGenerator[str]:
        # The order depends on the limit, so every page is cut from the same list.
        limit = limit_of(asked.given) or PAGE_SIZE
        found = await stored_result(asked.searcher, asked.given, asked.scope.name, MAX_LIMIT)
        result = replace(found, hits=found.hits[:limit], beyond_limit=len(found.hits[limit:]))
        command = command_line(
            self._backend.settings, "crawl", "sync", "-a", f"topic={asked.scope.name}"
        )
        return _rendered(only(result), asked, None, sync_command=command)

    async def _live(self, asked: _Asked) -> AsyncGenerator[str]:
        question = question_of(asked.given, asked.scope.name, asked.scope.schema)
        token = asked.given.get("search")
        kept = self._kept.get(token, asked.identity)
        is_anew = bool(token and not kept)
        search = kept or await asked.searcher.begin(question, scope=asked.scope)
        search.most_hits = MAX_LIMIT
        token = self._kept.keep(search, asked.identity, token if kept else None)
        asked = replace(asked, given={**asked.given, "search": token})

        async def snapshots() -> AsyncGenerator[SearchResult]:
            results = self._backend.until_stopped(
                asked.searcher.go_on(search, question.limit, began=asked.began)
            )
            try:
                async with aclosing(results):
                    async for result in results:
                        yield result
            finally:
                if search.result is None:  # its reader has left
                    self._kept.drop(token)

        return _rendered(snapshots(), asked, search, is_anew=is_anew)


def _form(asked: _Asked) -> dict[str, Any]:
    schema = asked.scope.schema
    filled = {_own_name(key, schema): value for key, value in asked.given.items()}
    names = {key.partition(".")[2] for key in filled if "." in key}
    usable = {each.name: each for each in answerable(asked.scope)}
    boxes = [
        each if each.name in names else usable[each.name]
        for at, each in enumerate(schema.attributes)
        if each.name in names or (each.name in usable and (at < _MOST_FIELDS or each.is_common))
    ]
    return {"topic": asked.scope.name, "given": filled, "asked": names, "attributes": boxes}


def _own_name(key: str, schema: Schema) -> str:
    """A synonym in the address fills its attribute's box."""
    prefix, _, name = key.partition(".")
    attribute = schema.attribute(name) if name else None
    return f"{prefix}.{attribute.name}" if attribute else key


async def _streamed(frame: str, parts: AsyncGenerator[str]) -> AsyncIterator[str]:
    """The form at once, then each snapshot. One response serves with and without JavaScript."""
    opening, _, closing = frame.partition(_SNAPSHOTS_GO_HERE)
    yield opening
    try:
        async with aclosing(parts):
            async for part in parts:
                yield part
    except (InputError, LimitError) as error:
        yield render("broken_off.html", cause=str(error))
    yield closing


async def _rendered(
    snapshots: AsyncGenerator[SearchResult],
    asked: _Asked,
    search: Search | None,
    **values: object,
) -> AsyncGenerator[str]:
    sources, given = asked.scope.sources, asked.given
    is_going_on = bool(search and search.result)
    page_values = {
        "order": {each.name: at for at, each in enumerate(asked.scope.schema.attributes)},
        "names": {each.id: each.name or each.site for each in sources},
        "dead": [each.id for each in sources if each.status == "dead" and search],
        "is_stored": search is None,
        **values,
        "is_filtered": any("." in key for key in given),
        "in_currency": [
            name
            for name, wanted in (search.question.fields if search else {}).items()
            if isinstance(wanted, MoneyRange) and wanted.currency
        ],
        "is_going_on": is_going_on,
    }
    is_first = True
    async with aclosing(snapshots):
        async for result in snapshots:
            # The snapshots of a search that goes on have all its hits, so only two are sent.
            if result.is_complete or is_first or not is_going_on:
                links = _links(result, given, search) if result.is_complete else {}
                yield await asyncio.to_thread(
                    render, "snapshot.html", result=result, **page_values, **links
                )
            is_first = False


def _links(result: SearchResult, given: Mapping[str, str], search: Search | None) -> dict[str, Any]:
    """The addresses of the `files`, and that of `more` results or the `limit` that forbids them."""
    shown = len(result.hits)
    # With this limit, a search that is no longer kept gives as much again.
    same = {**given, "limit": (search and min(shown, MAX_LIMIT)) or None}
    links: dict[str, Any] = {
        "files": {kind: address("/download", **same, format=kind) for kind in _FORMATS}
    }
    can_go_on = search.can_go_on if search else any(each.has_more for each in result.outcomes)
    if result.beyond_limit or can_go_on:
        if shown >= MAX_LIMIT:
            links["limit"] = f"This page shows {MAX_LIMIT:,} results at most."
        elif search and search.records_read >= MOST_RECORDS:
            links["limit"] = f"One search reads {MOST_RECORDS:,} records at most."
        else:
            more = address("/", **{**given, "limit": min(shown + _MORE_HITS, MAX_LIMIT)})
            links["more"] = f"{more}#result-{shown}"
    return links
