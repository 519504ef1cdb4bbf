"""The search page."""

from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing
from typing import Any

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from formhunter.common.errors import InputError, LimitError
from formhunter.search.model import SearchResult
from formhunter.search.schema import Schema
from formhunter.web.backend import Backend
from formhunter.web.guard import may_search
from formhunter.web.pages import address, empty_page, page, render
from formhunter.web.parameters import (
    MAX_LIMIT,
    question_of,
    search_parameters,
)

_SNAPSHOTS_GO_HERE = "<!--snapshots-->"
_NOT_ASKED_BY_USER = "This search may come from another site, so it waits. Press Search to send it."
_MOST_FIELDS = 40
_MORE_HITS = 100


class SearchPage:
    """The handlers of the search page."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    async def search(self, request: Request) -> Response:
        given = search_parameters(request)
        counts = {name: n for name, n in (await self._backend.topic_counts()).items() if name}
        if not counts:
            return empty_page(
                self._backend.settings, "the catalogue has no source on a known topic"
            )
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


def _own_name(key: str, schema: Schema) -> str:
    """A synonym in the address fills its attribute's box."""
    prefix, _, name = key.partition(".")
    attribute = schema.attribute(name) if name else None
    return f"{prefix}.{attribute.name}" if attribute else key


def _more(result: SearchResult, given: Mapping[str, str]) -> str | None:
    """The address of the same search with a higher limit, if that may find more."""
    found, limit = len(result.hits), int(given.get("limit", 0))
    has_more = 0 < limit <= found or any(outcome.has_more for outcome in result.outcomes)
    if not (result.is_complete and has_more and max(found, limit) < MAX_LIMIT):
        return None
    return address("/", **{**given, "limit": min(max(found, limit) + _MORE_HITS, MAX_LIMIT)})
