"""Templates and static files, which may be inside a zip, and what templates may call."""

import tomllib
from collections.abc import Mapping
from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FunctionLoader, StrictUndefined
from starlette.responses import HTMLResponse

from formhunter.results.model import Value
from formhunter.terminal import printable
from formhunter.urls import resolve


@cache
def package_text(folder: str, name: str) -> str:
    return (files("formhunter.web") / folder / name).read_text(encoding="utf-8")


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(render(template, **values), status)


def _web_url(url: str | None) -> str | None:
    return resolve("about:blank", printable(url)) if url else None


def address(path: str, **parameters: object) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value is not None})
    return f"{path}?{query}" if query else path


def _plain(code: object, table: str) -> str:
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
        currency = shown.pop("currency", "")
        gap = " " if currency[-1:].isalpha() else ""
        shown["price"] = currency + gap + f"{fields['price']:,.2f}".removesuffix(".00")
    if "salary" in shown:  # as the site wrote it, which says all that these do
        for name in ("salary_min", "salary_max", "currency"):
            shown.pop(name, None)
    return sorted(shown.items(), key=lambda item: order.get(item[0], len(order)))


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _time(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"


def _shown(value: object) -> object:
    """Sites' text may hold controls, or halves of characters that cannot be sent."""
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
        plain=_plain,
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
