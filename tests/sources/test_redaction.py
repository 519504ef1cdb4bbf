"""Records keep their IDs and lose their secrets, whoever asks for them."""

import hashlib
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from formhunter.results.model import Record
from formhunter.sources.redaction import Redactor
from tests.commands.test_search import HEAD, store
from tests.running import crawl, formhunter, json_lines
from tests.sites import catalogue, paths
from tests.sources.test_client import ask, uncapped

SECRET = "9f8e7d6c5b4a39281706f5e4d3c2b1a0"


def linking(link, cookie=None):
    """A catalogue with five books for any word, but one for "only"."""

    def search(request):
        word = request.query["q"]
        count = 1 if word == "only" else 5
        rows = "".join(
            f'<tr><td><a href="{link.format(n)}">Essays on {word}</a></td>'
            "<td>A</td><td>1950</td><td>P</td></tr>"
            for n in range(count)
        )
        body = f"<p>{count} books found</p><table>{HEAD}{rows}</table>"
        return Response(body, headers={"Set-Cookie": cookie} if cookie else {})

    return catalogue({"/search": search})


async def links_on(server, words):
    (page,) = await ask(uncapped(server), words)
    return [record.url.removeprefix(server.url) for record in page.records]


@pytest.mark.parametrize(
    ("link", "public"),
    [
        ("/book/?signature=MS{}", None),
        ("/book/?ticket={}", None),
        ("/book/?sid=2024000{}", None),
        (f"/book/?ticket={{}}&sid={SECRET}", "/book/?ticket={}"),
        ("/book/{0}?csrf_token=a{0}", "/book/{}"),
        (f"/book/{{}}#access_token={SECRET}", "/book/{}"),
    ],
)
@ensureDeferred
async def test_a_value_that_differs_between_records_is_no_secret(serve, link, public):
    server, public = serve(linking(link, cookie="seen=1")), public or link
    assert await links_on(server, "sea") == [public.format(n) for n in range(5)]
    assert paths(server) == ["/search"]
    assert await links_on(server, "only") == [public.format(0)]


@ensureDeferred
async def test_a_cookie_is_a_secret_under_any_name(serve):
    server = serve(linking(f"/book/{SECRET}/{{}}?v={SECRET}&a=1", cookie=f"visit={SECRET}"))
    assert await links_on(server, "only") == ["/book/0?a=1"]
    assert paths(server) == ["/search"]


@ensureDeferred
async def test_a_query_in_a_cookie_is_no_secret(serve):
    server = serve(linking("/book/{}", cookie="last=catch22s"))
    (page,) = await ask(uncapped(server), "catch22s")
    assert page.records[0].title == "Essays on catch22s"


def redacted(page):
    redactor = Redactor()
    redactor.learn(page)
    return redactor.redact(page)


def test_a_shared_secret_leaves_fields_and_text_too():
    def record(number):
        fields = {"cover": f"/c/{number}?sid=abc1234", "session_id": SECRET}
        return Record("A", None, fields, " ".join(fields.values()))

    fields = {"cover": "/c/1", "session_id": "REDACTED"}
    assert redacted([record(1), record(2)])[0] == Record("A", None, fields, "/c/1 REDACTED")


@pytest.mark.parametrize(
    "others", [["http://other/?sid=1234567"], [f"http://h/2?sid={SECRET}", "http://h/?sid=1234567"]]
)
def test_one_odd_link_does_not_make_a_session_id_public(others):
    page = [Record("A", url) for url in (f"http://h/1?sid={SECRET}", *others)]
    assert redacted(page)[0].url == "http://h/1"


def tokens():
    return (hashlib.sha256(bytes([n])).hexdigest() for n in range(3))


def links(*pages):
    """The last page's links, after all the pages have been seen."""
    redactor = Redactor()
    for urls in pages:
        redactor.learn(page := [Record("A", f"http://h{url}") for url in urls])
    return [record.url.removeprefix("http://h") for record in redactor.redact(page)]


def test_a_name_that_holds_ids_in_some_links_may_hold_the_session_in_others():
    shelves = ["/shelf?sid=shelf00062", "/shelf?sid=shelf00063"]
    books = [f"/book?id={n}&sid={SECRET}" for n in range(3)]
    assert links([books[0], *shelves]) == ["/book?id=0", *shelves]
    assert links(shelves, books) == ["/book?id=0", "/book?id=1", "/book?id=2"]
    assert links(shelves, books[:1]) == ["/book?id=0"]


@pytest.mark.parametrize("name", ["token", "sid", "session_id"])
def test_a_token_for_each_link_stays_only_if_nothing_else_names_the_record(name):
    named = [f"/book?id={n}&{name}={token}" for n, token in enumerate(tokens())]
    assert links(named) == ["/book?id=0", "/book?id=1", "/book?id=2"]
    nameless = [f"/book?{name}={token}" for token in tokens()]
    assert links(nameless) == nameless
    assert links(nameless, nameless[:1]) == nameless[:1]


def test_the_only_link_with_a_ticket_keeps_it():
    urls = ["/book/61", "/book?ticket=1062", "/book/63"]
    assert links(urls) == urls


def test_search_keeps_a_route_in_the_fragment(serve):
    store(server := serve(linking(f"/#/book?id={{}}&access_token={SECRET}")))
    hits = json_lines(formhunter("search", "sea", "--topic", "Book", "--json").stdout)
    urls = {origin["url"] for hit in hits for origin in hit["sources"]}
    assert urls == {f"{server.url}/#/book?id={n}" for n in range(5)}


async def harvest(server):
    arguments = {"source": f"{server.port:012}", "query": "sea"}
    return await crawl(spider="harvest", settings={"JOBDIR": "job"}, **arguments)


def job_holds_the_secret():
    return any(SECRET.encode() in path.read_bytes() for path in Path("job").iterdir())


@ensureDeferred
async def test_a_harvest_keeps_ids_and_stores_no_session(serve):
    store(server := serve(linking(f"/book/?signature=MS{{}}&sid={SECRET}#access_token={SECRET}")))
    urls = [line["url"] for line in (await harvest(server)).lines]
    assert urls == [f"{server.url}/book/?signature=MS{n}" for n in range(5)]
    assert not job_holds_the_secret()


@ensureDeferred
async def test_resuming_an_older_job_redacts_it(serve):
    store(server := serve(linking("/book/{}")))
    await harvest(server)
    with closing(sqlite3.connect("job/job.db")) as db, db:
        (text,) = db.execute("SELECT entry FROM entries ORDER BY rowid").fetchone()
        db.execute("DELETE FROM entries WHERE rowid > (SELECT min(rowid) FROM entries)")
        entry = json.loads(text)
        for record in entry["records"]:
            record["url"] += f"?sid={SECRET}"
        db.execute("UPDATE entries SET entry = ?", [json.dumps(entry)])
        db.execute("DELETE FROM facts WHERE name = 'is_redacted'")
    assert job_holds_the_secret()
    assert (await harvest(server)).stats["formhunter/harvest/records"] == 5
    assert not job_holds_the_secret()
