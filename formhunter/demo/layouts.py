"""Interchangeable ways to show a page, a form's fields and a list of results."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from formhunter.demo.markup import Html, control, html, join, link
from formhunter.demo.search import Field


@dataclass(frozen=True)
class Hit:
    title: str
    url: str
    details: Mapping[str, str]  # by heading
    extra: Html


Listing = Callable[[Sequence[Hit], str], Html]  # also given the heading of the titles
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


def table(hits: Sequence[Hit], title_heading: str) -> Html:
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


def cards(hits: Sequence[Hit], _: str) -> Html:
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


def labelled_list(hits: Sequence[Hit], _: str) -> Html:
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


def definitions(hits: Sequence[Hit], _: str) -> Html:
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


def snippets(hits: Sequence[Hit], _: str) -> Html:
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
