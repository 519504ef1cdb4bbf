"""Rendering the pages for people from their templates."""

from datetime import datetime
from functools import cache, partial
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FunctionLoader, StrictUndefined
from scrapy.settings import Settings
from starlette.responses import HTMLResponse

from formhunter.common.terminal import printable
from formhunter.common.urls import resolve
from formhunter.web import form_words
from formhunter.web.fields import readable, shown_hit
from formhunter.web.invocation import command_line
from formhunter.web.wording import in_words, label, package_text, sentence


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(render(template, **values), status)


def empty_page(settings: Settings, message: str, status: int = 200, **values: Any) -> HTMLResponse:
    """The page that says how to fill the catalogue."""
    command = partial(command_line, settings)
    return page("empty.html", status, message=message, command=command, **values)


def address(path: str, **parameters: object) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value is not None})
    return f"{path}?{query}" if query else path


def _web_url(url: str | None) -> str | None:
    return resolve("about:blank", printable(url)) if url else None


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
        plain=in_words,
        label=label,
        sentence=sentence,
        shown_hit=shown_hit,
        readable=readable,
        counted=_counted,
        time=_time,
    )
    environment.filters.update(form_words.FILTERS)
    environment.tests["suspended"] = form_words.is_suspended
    return environment
