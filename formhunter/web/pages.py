"""The pages for people."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing
from datetime import UTC, datetime
from typing import Any, get_args

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from formhunter.errors import InputError, LimitError
from formhunter.integration.model import SearchResult
from formhunter.integration.schema import Schema
from formhunter.results.model import Verdict
from formhunter.web.backend import Backend
from formhunter.web.guard import may_search
from formhunter.web.parameters import (
    MAX_LIMIT,
    PAGE_SIZE,
    Paging,
    parameters,
    question_of,
    search_parameters,
)
from formhunter.web.rendering import address, page, render

_SNAPSHOTS_GO_HERE = "<!--snapshots-->"
_NOT_ASKED_BY_USER = "This search may come from another site, so it waits. Press Search to send it."
_MOST_FIELDS = 40
_MORE_HITS = 100


class Pages:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    async def search(self, request: Request) -> Response:
        given = search_parameters(request)
        counts = {name: n for name, n in (await self._backend.topic_counts()).items() if name}
        if not counts:
            return page("empty.html", message="the catalogue has no source on a known topic")
        topic = await self._backend.topic(given.get("topic") or next(iter(counts)))
        schema = await self._backend.schema(topic)
        filled = {_own_name(key, schema): value for key, value in given.items()}
        asked = {key.partition(".")[2] for key in filled if "." in key}
        form: dict[str, Any] = {
            "topic": topic,
            "counts": counts,
            "given": filled,
            "asked": asked,
            "attributes": [
                each
                for at, each in enumerate(schema.attributes)
                if at < _MOST_FIELDS or each.is_common or each.name in asked
            ],
        }
        if not asked and "q" not in given:
            return page("search.html", **form)
        try:
            question = question_of(given, topic, schema)
        except (InputError, LimitError) as error:
            return page("search.html", 400, problem=str(error), **form)
        if not may_search(request):
            return page("search.html", 403, problem=_NOT_ASKED_BY_USER, **form)
        frame = render("search.html", is_searching=True, **form)
        body = _streamed(frame, self._backend.search(question), given, schema)
        return StreamingResponse(body, media_type="text/html")

    async def catalogue(self, request: Request) -> Response:
        given = parameters(request, "topic", "page")
        counts = await self._backend.topic_counts()
        if not counts:
            return page("empty.html", message="the catalogue has no source")
        if "topic" in given:
            topic: str | None = await self._backend.topic(given["topic"])
        else:
            topic = None if "topic" in request.query_params else next(iter(counts))
        members = await self._backend.members(topic)
        paging = Paging.of(given, len(members))
        shown = members[paging.rows]
        return page("catalogue.html", counts=counts, topic=topic, members=shown, paging=paging)

    async def forms(self, request: Request) -> Response:
        given = parameters(request, "site", "verdict", "page")
        site, verdict, verdicts = given.get("site"), given.get("verdict"), get_args(Verdict)
        if verdict and verdict not in verdicts:
            raise InputError(f"unknown verdict {verdict}; use {', '.join(verdicts)}")
        catalog = await self._backend.catalog()
        counts = await asyncio.to_thread(catalog.verdict_counts, site)
        paging = Paging.of(given, counts.get(verdict, 0) if verdict else sum(counts.values()))
        forms = await asyncio.to_thread(
            catalog.forms, site, verdict=verdict, limit=PAGE_SIZE, offset=paging.offset
        )
        choices: dict[str, Any] = {"site": site, "verdict": verdict, "verdicts": verdicts}
        return page("forms.html", forms=forms, counts=counts, paging=paging, **choices)

    async def form(self, request: Request) -> Response:
        dossier = await self._backend.form(request.path_params["id"])
        until = dossier["source"] and dossier["source"].suspended_until
        return page("form.html", is_suspended=bool(until and until > datetime.now(UTC)), **dossier)


def _own_name(key: str, schema: Schema) -> str:
    """A synonym in the address fills its attribute's box."""
    prefix, _, name = key.partition(".")
    attribute = schema.attribute(name) if name else None
    return f"{prefix}.{attribute.name}" if attribute else key


async def _streamed(
    frame: str, snapshots: AsyncGenerator[SearchResult], given: Mapping[str, str], schema: Schema
) -> AsyncIterator[str]:
    """The form at once, then each snapshot. One response serves with and without JavaScript."""
    opening, _, closing = frame.partition(_SNAPSHOTS_GO_HERE)
    yield opening
    order = {each.name: at for at, each in enumerate(schema.attributes)}
    try:
        async with aclosing(snapshots):
            async for result in snapshots:
                yield render("snapshot.html", result=result, order=order, more=_more(result, given))
    except (InputError, LimitError) as error:
        yield render("broken_off.html", cause=str(error))
    yield closing


def _more(result: SearchResult, given: Mapping[str, str]) -> str | None:
    """The address of the same search with a higher limit, if that may find more."""
    found, limit = len(result.hits), int(given.get("limit", 0))
    has_more = 0 < limit <= found or any(outcome.has_more for outcome in result.outcomes)
    if not (result.is_complete and has_more and max(found, limit) < MAX_LIMIT):
        return None
    return address("/", **{**given, "limit": min(max(found, limit) + _MORE_HITS, MAX_LIMIT)})
