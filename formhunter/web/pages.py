"""The pages for people, and their templates."""

import asyncio
import tomllib
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FunctionLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response, StreamingResponse

from formhunter.common.errors import InputError, LimitError
from formhunter.common.money import currency
from formhunter.common.pay import Pay, pay_period
from formhunter.common.terminal import printable
from formhunter.common.times import age_beside
from formhunter.common.urls import resolve
from formhunter.results.model import Value
from formhunter.results.reasons import Verdict
from formhunter.search.model import SearchResult
from formhunter.search.schema import Schema
from formhunter.web.backend import Backend
from formhunter.web.guard import may_search
from formhunter.web.parameters import (
    MAX_LIMIT,
    PAGE_SIZE,
    PageRange,
    parameters,
    question_of,
    search_parameters,
)

_SNAPSHOTS_GO_HERE = "<!--snapshots-->"
_NOT_ASKED_BY_USER = "This search may come from another site, so it waits. Press Search to send it."
_MOST_FIELDS = 40
_MORE_HITS = 100


class Pages:
    """The handlers of the HTML pages."""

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
        paging = PageRange.of(given, len(members))
        shown = members[paging.rows]
        return page("catalogue.html", counts=counts, topic=topic, members=shown, paging=paging)

    async def forms(self, request: Request) -> Response:
        given = parameters(request, "site", "verdict", "page")
        site, verdict, verdicts = given.get("site"), given.get("verdict"), tuple(map(str, Verdict))
        if verdict and verdict not in verdicts:
            raise InputError(f"unknown verdict {verdict}; use {', '.join(verdicts)}")
        catalog = await self._backend.catalog()
        counts = await asyncio.to_thread(catalog.verdict_counts, site)
        paging = PageRange.of(given, counts.get(verdict, 0) if verdict else sum(counts.values()))
        forms = await asyncio.to_thread(
            catalog.forms, site, verdict=verdict, limit=PAGE_SIZE, offset=paging.offset
        )
        choices: dict[str, Any] = {"site": site, "verdict": verdict, "verdicts": verdicts}
        return page("forms.html", forms=forms, counts=counts, paging=paging, **choices)

    async def form(self, request: Request) -> Response:
        dossier = await self._backend.form(request.path_params["id"])
        until = dossier["source"] and dossier["source"].suspended_until
        return page("form.html", is_suspended=bool(until and until > datetime.now(UTC)), **dossier)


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


@cache
def package_text(folder: str, name: str) -> str:
    return (files("formhunter.web") / folder / name).read_text(encoding="utf-8")


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(render(template, **values), status)


def address(path: str, **parameters: object) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value is not None})
    return f"{path}?{query}" if query else path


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


def _web_url(url: str | None) -> str | None:
    return resolve("about:blank", printable(url)) if url else None


def _in_words(code: object, table: str) -> str:
    """A code in plain words. One that has none yet is shown as it is."""
    wording = _wording()[table]
    return wording.get(str(code), str(code).replace("_", " "))


def _label(name: str) -> str:
    return _wording()["labels"].get(name) or _sentence(name.replace("_", " "))


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _readable(fields: Mapping[str, Value], order: Mapping[str, int]) -> list[tuple[str, str]]:
    """A record's fields in the schema's order, with each sum of money in one piece."""
    shown = {name: str(value) for name, value in fields.items()}
    if not isinstance(fields.get("price", ""), str):
        shown["price"] = _sum(float(fields["price"]), shown.pop("currency", ""))
    if salary := _salary(fields):
        shown["salary"] = salary
        for name in ("salary_min", "salary_max", "salary_period", "currency"):
            shown.pop(name, None)
    for name in fields:
        if age_beside(fields, name):
            shown[name] = f"about {fields[name]} ({shown.pop(f'{name}_text')})"
    return sorted(shown.items(), key=lambda item: order.get(item[0], len(order)))


def _salary(fields: Mapping[str, Value]) -> str:
    """The salary as the site wrote it, or else its bounds, with the units that are known."""
    least, most, code, period = Pay.of(fields, "salary")
    if text := str(fields.get("salary", "")):
        text += f" {code}" if code and not currency(text) else ""
    else:
        ends = dict.fromkeys(_sum(end, code or "") for end in (least, most) if end is not None)
        if not ends:
            return ""
        text = "up to " * (least is None) + "from " * (most is None) + " – ".join(ends)
    return f"{text} per {period}" if period and not pay_period(text) else text


def _sum(amount: float, code: str) -> str:
    gap = " " if code[-1:].isalpha() else ""
    return code + gap + f"{amount:,.2f}".removesuffix(".00")


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _time(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"


def _shown(value: object) -> object:
    """A value that is safe to send: a site's text may hold controls, or halves of characters."""
    return printable(value) if type(value) is str else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(lambda name: package_text("templates", name)),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["address"] = address
    environment.filters.update(
        web_url=_web_url,
        plain=_in_words,
        label=_label,
        sentence=_sentence,
        readable=_readable,
        counted=_counted,
        time=_time,
    )
    return environment


@cache
def _wording() -> dict[str, dict[str, str]]:
    return tomllib.loads(package_text("templates", "wording.toml"))
