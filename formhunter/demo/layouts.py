"""Interchangeable ways to show a page, a form's fields and a list of results."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from urllib.parse import urlencode

from formhunter.demo.records import Field


class Html(str):
    """Markup, which `html` and `join` do not escape again."""

    __slots__ = ()


def html(template: str, *values: object) -> Html:
    """`template` filled with `values`, each escaped unless it is `Html`."""
    return Html(template.format(*map(_escaped, values)))


def join(parts: Iterable[object], between: str = "\n") -> Html:
    """The parts in one piece of markup, each escaped unless it is `Html`."""
    return Html(between.join(map(_escaped, parts)))


def _escaped(value: object) -> str:
    return value if isinstance(value, Html) else escape(str(value))


def address(path: str, parameters: Mapping[str, object], charset: str = "utf-8") -> str:
    """A path with its parameters, encoded in `charset`."""
    return f"{path}?{urlencode(parameters, encoding=charset, errors='replace')}"


def link(url: str, text: object) -> Html:
    return html('<a href="{}">{}</a>', url, text)


def link_list(links: Iterable[tuple[str, str]]) -> Html:
    return html("<ul>{}</ul>", join(html("<li>{}</li>", link(*pair)) for pair in links))


def hidden(name: str, value: str) -> Html:
    return html('<input type="hidden" name="{}" value="{}">', name, value)


def control(field: Field, value: str = "") -> Html:
    """A field as a text box or a select, holding `value`."""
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
    """An input of the type `kind`, inside its label."""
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


@dataclass(frozen=True)
class ResultItem:
    """One record as a list of results shows it."""

    title: str
    url: str
    details: Mapping[str, str]  # by heading
    extra: Html


ListLayout = Callable[[Sequence[ResultItem], str], Html]  # also given the heading of the titles
FieldLayout = Callable[[Sequence[Field], Mapping[str, str]], Html]
# Page frames. Their slots: site name, menu, search box, content, side bar, footer.
SEMANTIC_FRAME = (
    '<header><a class="brand" href="/">{0}</a><nav>{1}</nav>{2}</header>\n'
    "<main>{3}</main>\n<aside>{4}</aside>\n<footer>{5}</footer>"
)
DIV_FRAME = (
    '<div id="top"><div class="logo">{0}</div><div class="menu">{1}</div>{2}</div>\n'
    '<div id="wrap"><div class="left">{4}</div>\n<div class="body">{3}</div></div>\n'
    '<div id="bottom">{5}</div>'
)
TABLE_FRAME = (
    '<table width="100%"><tr><td colspan="2"><b>{0}</b>{2}</td></tr>\n'
    '<tr valign="top"><td width="180">{1}{4}</td><td>{3}</td></tr></table>\n'
    "<hr><center>{5}</center>"
)


def table(hits: Sequence[ResultItem], title_heading: str) -> Html:
    headings = join(html("<th>{}</th>", text) for text in (title_heading, *hits[0].details))
    rows = (
        html(
            "<tr><td>{}{}</td>{}</tr>",
            link(hit.url, hit.title),
            hit.extra,
            join(html("<td>{}</td>", value) for value in hit.details.values()),
        )
        for hit in hits
    )
    template = '<table class="hits"><thead><tr>{}</tr></thead><tbody>{}</tbody></table>'
    return html(template, headings, join(rows))


def cards(hits: Sequence[ResultItem], _: str) -> Html:
    items = (
        html(
            '<div class="card"><h3>{}</h3>{}{}</div>',
            link(hit.url, hit.title),
            join(html('<p class="{}">{}</p>', k.lower(), v) for k, v in hit.details.items()),
            hit.extra,
        )
        for hit in hits
    )
    return html('<div class="grid">{}</div>', join(items))


def labelled_list(hits: Sequence[ResultItem], _: str) -> Html:
    items = (
        html(
            "<li>{}<br>{}{}</li>",
            link(hit.url, hit.title),
            join(html("<span><b>{}:</b> {}</span>", *pair) for pair in hit.details.items()),
            hit.extra,
        )
        for hit in hits
    )
    return html("<ol>{}</ol>", join(items))


def definitions(hits: Sequence[ResultItem], _: str) -> Html:
    items = (
        html(
            "<dt>{}</dt><dd>{}{}</dd>",
            link(hit.url, hit.title),
            join((html("<span>{}</span>", value) for value in hit.details.values()), " | "),
            hit.extra,
        )
        for hit in hits
    )
    return html("<dl>{}</dl>", join(items))


def snippets(hits: Sequence[ResultItem], _: str) -> Html:
    items = (
        html(
            '<div class="entry"><h2>{}</h2>{}{}</div>',
            link(hit.url, hit.title),
            join(html("<p>{}</p>", value) for value in hit.details.values()),
            hit.extra,
        )
        for hit in hits
    )
    return html("<section>{}</section>", join(items))


def labelled_fields(fields: Sequence[Field], values: Mapping[str, str]) -> Html:
    row = '<label for="{}">{}</label> {}'
    return join(html(row, f.name, f.label, control(f, values.get(f.name, ""))) for f in fields)


def table_fields(fields: Sequence[Field], values: Mapping[str, str]) -> Html:
    row = "<tr><td>{}</td><td>{}</td></tr>"
    rows = (html(row, f.label, control(f, values.get(f.name, ""))) for f in fields)
    return html("<table>{}</table>", join(rows))
