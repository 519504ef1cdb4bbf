"""The JSON API."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import asdict
from datetime import datetime
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from formhunter.common.errors import InputError, LimitError
from formhunter.common.json_values import as_object
from formhunter.search.model import SearchResult
from formhunter.web.backend import Backend
from formhunter.web.guard import may_search
from formhunter.web.parameters import (
    PageRange,
    is_stored,
    limit_of,
    parameters,
    question_of,
    search_parameters,
    stored_result,
)


class Json(JSONResponse):
    """A JSON response."""

    def render(self, content: Any) -> bytes:
        return _line(content).encode()


class Api:
    """The handlers of the JSON API."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    async def search(self, request: Request) -> Response:
        async for snapshot in await self._start(request, is_streamed=False):
            last = snapshot
        return Json(_described(last))

    async def stream(self, request: Request) -> Response:
        lines = _lines(await self._start(request, is_streamed=True))
        return StreamingResponse(lines, media_type="application/x-ndjson")

    async def topics(self, _: Request) -> Response:
        counts = await self._backend.topic_counts()
        return Json(
            {"topics": [{"name": name, "sources": n} for name, n in counts.items() if name]}
        )

    async def schema(self, request: Request) -> Response:
        topic = await self._backend.topic(parameters(request, "topic").get("topic", ""))
        schema = await self._backend.schema(topic)
        return Json({"topic": topic, "attributes": schema.attributes})

    async def sources(self, request: Request) -> Response:
        given = parameters(request, "topic", "page")
        if "topic" in given:
            topics: list[str | None] = [await self._backend.topic(given["topic"])]
        else:
            topics = list(await self._backend.topic_counts())
        listing = await self._backend.listing()
        members = [each for t in topics for each in await asyncio.to_thread(listing.members, t)]
        paging = PageRange.of(given, len(members))
        sources = [{**asdict(source), "cluster": group} for group, source in members[paging.rows]]
        return Json(
            {"total": len(members), "page": paging.number, "pages": paging.last, "sources": sources}
        )

    async def form(self, request: Request) -> Response:
        found = await self._backend.form(request.path_params["id"])
        history = await self._backend.history(found.form.id)
        return Json({"form": found.form, "source": found.source, "history": history})

    async def _start(self, request: Request, *, is_streamed: bool) -> AsyncGenerator[SearchResult]:
        began = time.monotonic()
        if not may_search(request):
            raise HTTPException(403, "another site may not start a search")
        given = search_parameters(request)
        topic = await self._backend.topic(given.get("topic", ""))
        searcher = await self._backend.searcher()
        if is_stored(given):
            return only(await stored_result(searcher, given, topic, limit_of(given)))
        question = question_of(given, topic, await self._backend.schema(topic))
        snapshots = searcher.search(question, is_streamed=is_streamed, began=began)
        return self._backend.until_stopped(snapshots)


async def only(result: SearchResult) -> AsyncGenerator[SearchResult]:
    """The snapshots of a search that has ended."""
    yield result


async def _lines(snapshots: AsyncGenerator[SearchResult]) -> AsyncIterator[str]:
    try:
        async with aclosing(snapshots):
            async for snapshot in snapshots:
                yield _line(_described(snapshot))
    except (InputError, LimitError) as error:
        yield _line({"error": str(error)})


def _described(result: SearchResult) -> dict[str, object]:
    return {
        "complete": result.is_complete,
        "partial": result.is_partial,
        "exhaustive": result.is_exhaustive,
        "hits": result.hits,
        "beyond_limit": result.beyond_limit,
        "not_reached": result.not_reached,
        "outcomes": result.outcomes,
        "without_topic": result.without_topic,
    }


def _line(content: object) -> str:
    return json.dumps(content, default=_as_json) + "\n"


def _as_json(value: Any) -> object:
    return value.isoformat() if isinstance(value, datetime) else as_object(value)
