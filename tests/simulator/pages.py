"""A simulated source's pages, as HTML or JSON."""

import json
from html import escape

from tests.simulator import pagers
from tests.simulator.database import SORTS
from tests.simulator.records import KINDS
from tests.simulator.view import View

_WORDING = {
    "Book": {"site": "Lantern Books", "things": "books", "by": "Author", "kind": "Format"},
    "Job": {"site": "Signpost Jobs", "things": "jobs", "by": "Company", "kind": "Country"},
}
_RANGES = {"Book": ("Year from", "Year to"), "Job": ("Minimum salary", "Maximum salary")}
MAINTENANCE = (
    "<!doctype html><title>Back soon</title><h1>We will be back shortly</h1>"
    "<p>Our catalogue is closed for planned maintenance.</p>"
)


def front(quirks):
    return _page(quirks, View({}), "")


def refusal(quirks, query):
    if quirks.markup == "json":
        return json.dumps({"error": "The parameter q is required"})
    return _page(quirks, View(query), "<p>Please enter a search term.</p>")


def record_page(quirks, item):
    facts = "".join(f"<dt>{k}</dt><dd>{v}</dd>" for k, v in _facts(quirks, item).items())
    return _page(quirks, View({}), f"<h1>{item.title}</h1><dl>{facts}</dl><p>{item.blurb}</p>")


def results(quirks, view):
    if quirks.markup == "json":
        return _json(quirks, view)
    asked = escape(view.query.get("q", ""))
    if not view.rows:
        body = f"<p>Sorry, no results were found for <em>{asked}</em>.</p>"
        if view.suggestions:
            body += f"<h2>You might like these</h2>{_list(quirks, view.suggestions)}"
        return _page(quirks, view, body)
    notes = [_count(quirks, view)]
    if view.respelt:
        notes.insert(0, f"Nothing for <em>{asked}</em>. Showing results for <b>{view.respelt}</b>")
    if view.cut_at:
        notes.append(f"Only the first {view.cut_at} are shown. Please refine your search.")
    body = "".join(f"<p>{note}</p>" for note in notes if note)
    body += _list(quirks, view.rows, pagers.as_last_row(quirks, view))
    return _page(quirks, view, body + pagers.as_html(quirks, view))


def bare_rows(quirks, view):
    return "".join(_row(quirks, row) for row in view.rows) + pagers.as_last_row(quirks, view)


def _page(quirks, view, body):
    name, controls = _WORDING[quirks.topic]["site"], _controls(quirks, view.query)
    if quirks.pager == "postback":
        state = pagers.postback_state(view)
        main = f'<form action="/search" method="post">{state}<div>{controls}</div>{body}</form>'
    else:
        main = f'<form action="/search" method="{quirks.method}">{controls}</form>{body}'
    return (
        f'<!doctype html><html lang="en"><head><title>{name}</title></head>'
        f"<body><header>{name}</header><main>{main}</main></body></html>"
    )


def _controls(quirks, query):
    wording = _WORDING[quirks.topic]

    def box(name, label):
        value = escape(query.get(name, ""))
        return f'<label>{label} <input name="{name}" value="{value}"></label>'

    def select(name, label, options, default=None):
        chosen = query.get(name, default)
        listed = "".join(
            f'<option value="{value}"{" selected" * (value == chosen)}>{text}</option>'
            for value, text in options.items()
        )
        return f'<label>{label} <select name="{name}">{listed}</select></label>'

    controls = [box("q", "Keywords")]
    if quirks.boxes:
        controls += map(box, ("by", "min", "max"), (wording["by"], *_RANGES[quirks.topic]))
    if quirks.default or quirks.select != "none":
        kinds, label = KINDS[quirks.topic], wording["kind"]
        first = {"-1": f"-- {label} --"} if quirks.select == "caption" else {"": "Any"}
        options = ({} if quirks.default == "forced" else first) | {kind: kind for kind in kinds}
        controls.append(select("kind", label, options, kinds[0] if quirks.default else None))
    if quirks.sorts:
        orders = {"": "Relevance"} | {name: name.title() for name in SORTS}
        controls.append(select("sort", "Sort by", orders))
    return f"{''.join(controls)}<button>Search {wording['things']}</button>"


def _count(quirks, view):
    if view.total is None:
        return ""
    if view.total_kind != "exact":
        return f"{'About' if view.total_kind == 'about' else 'More than'} {view.total} results"
    if quirks.count == "range" or quirks.miscount == "running":
        return f"Showing {view.first_row} to {view.last_row} of {view.total} results"
    return f"{view.total} result{'s' * (view.total != 1)} found"


def _facts(quirks, item):
    wording = _WORDING[quirks.topic]
    facts = {wording["by"]: item.maker}
    if not quirks.hides_kind:
        facts[wording["kind"]] = item.kind
    if quirks.topic == "Book":
        return facts | {"Year": item.low, "ISBN": item.isbn, **dict(item.also)}
    return facts | {"Salary": f"${item.low:,} - ${item.high:,} a year", **dict(item.also)}


def _list(quirks, rows, last_row=""):
    inner = "".join(_row(quirks, row) for row in rows) + last_row
    if quirks.markup == "table":
        head = "".join(f"<th>{name}</th>" for name in ("Title", *_facts(quirks, rows[0].item)))
        return f'<table><thead><tr>{head}</tr></thead><tbody id="hits">{inner}</tbody></table>'
    tag = "ul" if quirks.markup == "list" else "div"
    return f'<{tag} id="hits">{inner}</{tag}>'


def _row(quirks, row):
    title, facts = row.item.title, _facts(quirks, row.item)
    if row.link:
        title = f'<a href="{escape(row.link)}">{title}</a>'
    badge = f' <small class="badge">{row.badge}</small>' if row.badge else ""
    if quirks.markup == "table":
        return f"<tr><td>{title}{badge}</td>{''.join(f'<td>{v}</td>' for v in facts.values())}</tr>"
    if quirks.markup == "list":
        spans = " ".join(f'<span class="{k.lower()}">{v}</span>' for k, v in facts.items())
        return f"<li><h3>{title}</h3>{badge} {spans}</li>"
    lines = "".join(f"<p><b>{k}:</b> {v}</p>" for k, v in facts.items())
    return f'<div class="card"><h3>{title}</h3>{badge}{lines}</div>'


def _json(quirks, view):
    def entry(row):
        facts = {name.lower(): value for name, value in _facts(quirks, row.item).items()}
        link = {"url": row.link} if row.link else {}
        badge = {row.badge.lower(): True} if row.badge else {}
        return {"title": row.item.title, **link, **facts, **badge}

    total_key = "estimated_total" if view.total_kind == "about" else "total"
    optional = {
        total_key: view.total,
        "total_relation": "gte" if view.total_kind == "lower_bound" else None,
        "truncated": True if view.cut_at else None,
        "corrected_query": view.respelt,
        "suggestions": [entry(row) for row in view.suggestions] or None,
    }
    stated = {key: value for key, value in optional.items() if value is not None}
    rows = [entry(row) for row in view.rows]
    return json.dumps({**stated, **pagers.as_json(quirks, view), "results": rows})
