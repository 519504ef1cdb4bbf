"""The pages for people, and their templates."""

import asyncio
import tomllib
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FunctionLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from formhunter.common.errors import InputError
from formhunter.common.terminal import printable
from formhunter.common.urls import resolve
from formhunter.results.reasons import Verdict
from formhunter.web.backend import Backend
from formhunter.web.fields import readable
from formhunter.web.parameters import (
    PAGE_SIZE,
    PageRange,
    parameters,
)


class Pages:
    """The handlers of the HTML pages."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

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
        readable=readable,
        counted=_counted,
        time=_time,
    )
    return environment


@cache
def _wording() -> dict[str, dict[str, str]]:
    return tomllib.loads(package_text("templates", "wording.toml"))
