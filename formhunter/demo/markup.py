"""Pieces of HTML. Every value is escaped unless it is already `Html`."""

from collections.abc import Iterable, Mapping
from html import escape
from urllib.parse import urlencode

from formhunter.demo.search import Field


class Html(str):
    __slots__ = ()


def html(template: str, *values: object) -> Html:
    return Html(template.format(*map(_escaped, values)))


def join(parts: Iterable[object], between: str = "\n") -> Html:
    return Html(between.join(map(_escaped, parts)))


def _escaped(value: object) -> str:
    return value if isinstance(value, Html) else escape(str(value))


def address(path: str, parameters: Mapping[str, object], charset: str = "utf-8") -> str:
    return f"{path}?{urlencode(parameters, encoding=charset, errors='replace')}"


def link(url: str, text: object) -> Html:
    return html('<a href="{}">{}</a>', url, text)


def link_list(links: Iterable[tuple[str, str]]) -> Html:
    return html("<ul>{}</ul>", join(html("<li>{}</li>", link(*pair)) for pair in links))


def hidden(name: str, value: str) -> Html:
    return html('<input type="hidden" name="{}" value="{}">', name, value)


def control(field: Field, value: str = "") -> Html:
    if not field.options:
        box = '<input type="text" name="{0}" id="{0}" size="30" value="{1}">'
        return html(box, field.name, value)
    choices = [("", field.any_label)] if field.any_label else []
    choices += [(option, option) for option in field.options]
    options = (
        html('<option value="{}"{}>{}</option>', key, " selected" if key == value else "", text)
        for key, text in choices
    )
    return html('<select name="{0}" id="{0}">{1}</select>', field.name, join(options))


def form(action: str, method: str, controls: Iterable[Html], button: str) -> Html:
    template = '<form action="{}" method="{}">\n{}\n<input type="submit" value="{}"></form>'
    return html(template, action, method, join(controls), button)


def labelled(label: str, kind: str, name: str) -> Html:
    return html('<label>{} <input type="{}" name="{}"></label>', label, kind, name)


LOGIN_FORM = form(
    "/login",
    "post",
    [labelled("User name", "text", "user"), labelled("Password", "password", "password")],
    "Log in",
)
NEWSLETTER_FORM = form(
    "/newsletter", "post", [labelled("Get our newsletter by e-mail", "text", "email")], "Subscribe"
)
