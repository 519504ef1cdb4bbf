"""Sources whose answers are not plain HTML are learned, searched and harvested to their end."""

import json
from html import escape
from pathlib import Path
from urllib.parse import urlencode

import pytest
from pytest_twisted import ensureDeferred

from formhunter.catalog import Catalog
from formhunter.demo.server import Response
from tests.harvest.test_run import harvest
from tests.results.records.answers import MENU, next_data, shell
from tests.running import crawl
from tests.search.test_filters import JOBS, having, searched, titles
from tests.sites import site

SIZE = 8
FORM = (
    '<h1>Job vacancies</h1><form action="/search" role="search"><input name="q" type="search" '
    'placeholder="Keywords"><button>Search jobs</button></form>'
)


def in_script(rows, total, sent, following):
    data = {"menu": MENU, "query": sent, "search": {"jobs": rows, "total": total}}
    link = f'<link rel="next" href="{escape(following)}">' if following else ""
    return next_data(data).replace("</head>", f"{link}</head>")


def in_script_without_link(rows, total, sent, following):
    data = {"nav": MENU, "search": {"results": rows, "total": total, **sent}}
    return shell(f"<script>window.__STATE__ = {json.dumps(data)};</script>")


def in_attribute(rows, total, sent, following):
    data = {"params": sent, "jobs": {"data": rows, "total": total, "next_page_url": following}}
    return shell(f'<div data-page="{escape(json.dumps(data))}"></div>')


def counted_in_header(rows, total, sent, following):
    headers = {"Content-Type": "application/json", "X-Total-Count": str(total)}
    if following:
        headers["Link"] = f'<{following}>; rel="next"'
    return Response(json.dumps(rows), headers=headers)


def in_feed(rows, total, sent, following):
    entries = "".join(
        "<entry><title>{title}</title><link href='{url}'/><company>{company[name]}</company>"
        "<location>{location}</location></entry>".format(**row)
        for row in rows
    )
    link = f'<link rel="next" href="{escape(following)}"/>' if following else ""
    text = f"<feed><totalResults>{total}</totalResults>{link}{entries}</feed>"
    return Response(text, headers={"Content-Type": "application/atom+xml"})


def board(answer):
    def results(request):
        asked, page = request.query.get("q", ""), int(request.query.get("page", 1))
        rows = [
            {
                "title": job["title"],
                "company": {"name": job["company"]},
                "location": job["town"],
                "url": f"/job/{number}",
            }
            for number, job in enumerate(JOBS)
            if asked.lower() in job["title"].lower()
        ]
        following = f"/search?{urlencode({'q': asked, 'page': page + 1})}"
        shown = rows[(page - 1) * SIZE : page * SIZE]
        has_more = page * SIZE < len(rows)
        return answer(shown, len(rows), request.query, following if has_more else None)

    return site({"/": FORM, "/search": results})


@pytest.mark.parametrize(
    "answer", [in_script, in_script_without_link, in_attribute, counted_in_header, in_feed]
)
@ensureDeferred
async def test_every_page_is_read_by_the_recipe(serve, answer):
    nurses, none, _ = await searched(serve(board(answer)), ("nurse", {}), ("zebra", {}))
    assert titles(nurses) == having(lambda job: "Nurse" in job["title"])
    assert (nurses.is_exhaustive, none.is_exhaustive, titles(none)) == (True, True, [])
    with Catalog("output/catalog.db") as catalog:
        (source,) = catalog.sources()
    lines, stats = await harvest(source.id)
    assert {
        (line["title"], line["fields"]["company"], line["fields"]["location"]) for line in lines
    } == {(job["title"], job["company"], job["town"]) for job in JOBS}
    assert stats["complete"]


def among_secrets(rows, total, sent, following):
    shared = {"apiKey": "hush", "token": "hush9Xq2Zr7Lk4Vb8Nw3Ty6", "sessionId": "hush1234"}
    rows = [{**row, **shared, "csrfToken": f"hush{at}"} for at, row in enumerate(rows)]
    saved = [{"title": f"Nurse hush {n}", "company": "hush", "url": f"/job/{n}"} for n in range(20)]
    data = {
        "query": sent,
        "config": {"apiKey": "hush", "token": "hush"},
        "user": {"email": "hush@example.org", "search": {"jobs": saved, "total": 20}},
        "search": {"jobs": rows, "total": total, "next": following and f"{following}&csrf=hush"},
    }
    return next_data(data)


@ensureDeferred
async def test_no_secret_of_a_script_is_stored(serve):
    crawled = await crawl(serve(board(among_secrets)), spider="forms", topic="Job", browser="never")
    with Catalog("output/catalog.db") as catalog:
        (source,) = catalog.sources()
    lines, _ = await harvest(source.id)
    assert len(lines) == len(JOBS)
    stored = b"".join(path.read_bytes() for path in Path("output").glob("catalog.db*"))
    assert "hush" not in f"{crawled.lines} {lines} {stored}"


@pytest.mark.parametrize("body", ["", '{"a": {"b": 3}}', '{"results": [{"title": "Nur'])
@ensureDeferred
async def test_a_form_whose_answers_cannot_be_read_is_unverified(serve, body):
    server = serve(site({"/": FORM, "/search": body}))
    (line,) = (await crawl(server, spider="forms", topic="Job", browser="never")).lines
    assert (line["verdict"], line["reason"]) == ("unverified", "unreadable")
