import asyncio
import csv
import subprocess
import sys
import threading
from contextlib import aclosing

import pytest
from pytest_twisted import ensureDeferred
from scrapy.crawler import CrawlerRunner
from scrapy.settings import Settings

from formhunter.catalog import Catalog
from formhunter.demo.server import Response
from formhunter.search.model import Question, Range
from formhunter.search.run import Searcher
from formhunter.sources.pool import ClientPool
from formhunter.spiders.engine import CommandSpider
from tests.recipes.stored import version_1
from tests.running import formhunter, json_lines
from tests.sites import book_results, catalogue, paths, redirect

HEAD = "<tr><th>Title</th><th>Author</th><th>Year</th><th>Publisher</th></tr>"


def store(*servers, topic="Book"):
    lines = [
        {
            "id": f"{server.port:012}",
            "site": server.url.removeprefix("http://"),
            "page_url": server.url,
            "action": f"{server.url}/search",
            "method": "GET",
            "verdict": "deep_web",
            "reason": "records",
            "confidence": 1,
            "topic": topic,
            "fields": [],
            "evidence": {},
            # These sources have as many hits for every word, which is no limit.
            "recipe": {**version_1(server.url), "paging": {"depth": 50}},
        }
        for server in servers
    ]
    with Catalog("output/catalog.db", create=True) as catalog:
        catalog.record(lines)


def listing(word, page, link="/book/{}"):
    rows = "".join(
        f'<tr><td><a href="{link.format(n)}">{word} {n}</a></td><td>A</td><td>1950</td><td>P</td>'
        for n in range(5 * page, 5 * page + 5)
    )
    more = f'<a rel="next" href="/search?page={page + 1}">Next</a>' if page < 3 else ""
    return f"<p>20 books found</p><table>{HEAD}{rows}</table>{more}"


def keeps_query_in_cookie(request):
    word = request.query.get("q") or request.cookies["q"]
    body = listing(word, int(request.query.get("page", 0)))
    return Response(body, headers={"Set-Cookie": f"q={word}"})


@pytest.fixture
def release():
    event = threading.Event()
    yield event
    event.set()


async def with_searcher(work):
    results = []

    async def task(crawler):
        with Catalog("output/catalog.db") as catalog, ClientPool(crawler) as pool:
            searcher = Searcher(pool, catalog)
            results.extend(await asyncio.gather(work(searcher), return_exceptions=True))

    settings = Settings()
    settings.setmodule("formhunter.settings")
    await CrawlerRunner(settings).crawl(CommandSpider, task=task)
    if isinstance(results[0], BaseException):
        raise results[0]


async def last(searcher, words, limit=None, deadline=None):
    question = Question("Book", words, limit=limit)
    return [each async for each in searcher.search(question, deadline)][-1]


@ensureDeferred
async def test_sessions_stay_warm_and_new_sources_are_seen(serve):
    first, second = serve(catalogue()), serve(catalogue())
    store(first)

    async def work(searcher):
        assert {len(hit.sources) for hit in (await last(searcher, "sea")).hits} == {1}
        store(second)
        assert [len(hit.sources) for hit in (await last(searcher, "sea")).hits] == [2] * 5

    await with_searcher(work)
    assert [each.path for each in first.requests if each.path != "/search"] == ["/robots.txt"]
    assert [each.query.get("q") for each in first.requests].count("sea") == 2


@ensureDeferred
async def test_concurrent_searches_page_through_their_own_answers(serve):
    store(serve(catalogue({"/search": keeps_query_in_cookie})))

    async def work(searcher):
        assert (await last(searcher, "warm")).outcomes[0].has_more
        results = await asyncio.gather(*(last(searcher, word, 12) for word in ("sea", "air")))
        for word, result in zip(("sea", "air"), results, strict=True):
            assert [hit.title for hit in result.hits] == [f"{word} {n}" for n in range(12)]
            assert result.outcomes[0].records == 15

    await with_searcher(work)


@ensureDeferred
async def test_a_hanging_page_loses_no_other_and_holds_up_no_later_search(serve, release):
    def search(request):
        if "page" in request.query or request.query["q"] == "hang":
            release.wait(60)
        return keeps_query_in_cookie(request)

    server = serve(catalogue({"/search": search}))
    store(server)

    async def work(searcher):
        result = await last(searcher, "sea", limit=20, deadline=1.5)
        assert (len(result.hits), result.outcomes[0].reason) == (5, "deadline")
        async with aclosing(searcher.search(Question("Book", "hang"))) as snapshots:
            assert not (await anext(snapshots)).is_complete
            while len(paths(server)) < 3:
                await asyncio.sleep(0.01)
        assert (await last(searcher, "air")).outcomes[0].status == "answered"

    await with_searcher(work)


@ensureDeferred
async def test_failures_are_told_apart_and_a_blocker_is_suspended(serve):
    refusal = Response("Slow down", 429, {"Retry-After": "9999"})
    answers = [book_results, refusal, Response("Oops", 500), redirect("/gone")]
    servers = [serve(catalogue({"/search": answer})) for answer in answers]
    store(*servers)

    async def work(searcher):
        for second in ("blocked", "suspended"):
            outcomes = {int(o.id): o.status for o in (await last(searcher, "sea")).outcomes}
            assert [outcomes[s.port] for s in servers] == ["answered", second, "failed", "stale"]

    await with_searcher(work)
    assert len(paths(servers[1])) == 1


def one_shelf(cells, count, *, waits_for=None):
    def search(request):
        if waits_for:
            waits_for.wait(60)
        page = int(request.query.get("page", 0))
        rows = "".join(
            f'<tr><td><a href="/book/{n}">sea {n}</a></td>{cells}'
            for n in range(3 * page, 3 * page + 3)
        )
        more = f'<a rel="next" href="/search?q=sea&page={page + 1}">Next</a>'
        more *= 3 * page + 3 < count
        return f"<p>{count} books found</p><table>{HEAD}{rows}</table>{more}"

    return catalogue({"/search": search})


@ensureDeferred
async def test_a_limit_that_was_filled_only_for_a_while_is_partial(serve, release):
    cells = "<td>Ann Lee</td><td>{}</td><td>P</td>"
    undated = serve(one_shelf(cells.format("n/a"), 9))
    store(undated, serve(one_shelf(cells.format(1990), 3, waits_for=release)))

    async def work(searcher):
        async for result in searcher.search(Question("Book", "sea", {"year": Range(1, 1960)}, 3)):
            if any(outcome.reason == "stopped" for outcome in result.outcomes):
                release.set()
        assert (result.hits, result.is_partial) == ((), True)
        assert "raise the limit" in " ".join(each.detail for each in result.outcomes)

    await with_searcher(work)


def test_the_table_hides_no_value_behind_another_sources(serve):
    cells = "<td>Ann Lee</td><td>1950</td><td>{}</td>"
    store(*(serve(one_shelf(cells.format(name), 3)) for name in ("Quill", "Amber")))
    done = formhunter("search", "sea", "--topic", "Book")
    assert "Hits: 3." in done.stderr
    assert done.stdout.count("Quill") == done.stdout.count("Amber") == 3


def test_the_table_shows_once_what_all_sources_say_alike(serve):
    cells = "<td>Ann Lee</td><td>1950</td><td>Quill</td>"
    store(*(serve(one_shelf(cells, 3)) for _ in range(2)))
    done = formhunter("search", "sea", "--topic", "Book")
    assert ("Hits: 3." in done.stderr, done.stdout.count("Quill")) == (True, 3)


def test_json_lines_with_a_range_and_a_failing_source(serve):
    store(serve(catalogue()), serve(catalogue({"/search": Response("Oops", 500)})))
    done = formhunter("search", "sea", "--topic", "book", "--field", "year=..1960", "--json")
    lines = json_lines(done.stdout)
    assert sorted(line["fields"]["year"] for line in lines) == [1953, 1960]
    assert lines[0]["sources"][0].keys() == {"id", "site", "url", "fields"}
    assert done.returncode == 3
    assert "failed: it answers HTTP 500" in done.stderr


def test_csv_of_a_source_on_no_topic_holds_no_formula_or_token(serve):
    secret = "9f8a7b6c5d4e3f2a1b0c9d8e7f6a5b4c"
    body = listing("=sea", 3, f"/book/{{}};jsessionid={secret}?v={secret}")
    page = Response(body, headers={"Set-Cookie": f"visit={secret}"})
    server = serve(catalogue({"/search": page}))
    store(server, topic=None)
    done = formhunter("search", "sea", "--source", f"{server.port:012}", "--csv")
    row = next(csv.DictReader(done.stdout.splitlines()))
    assert (row["title"], row["urls"]) == ("'=sea 15", f"{server.url}/book/15")


@pytest.mark.parametrize(("options", "code"), [([], 1), (["--field", "flavour=x"], 2)])
def test_exit_codes(serve, options, code):
    store(serve(catalogue({"/search": Response("Oops", 500)})))
    done = formhunter("search", "sea", "--topic", "Book", *options)
    assert (done.returncode, done.stdout) == (code, "")
    assert "Traceback" not in done.stderr


SCRIPT = """
import asyncio, logging, signal
from formhunter.api import Client

def state():
    return logging.root.level, logging.root.handlers[:], *map(signal.getsignal, (2, 15))

def search():
    with Client("output/catalog.db") as client:
        print(len(client.search("sea", topic="Book", fields={"year": 1960}).hits))

async def in_a_loop():
    search()

before = state()
search()
asyncio.run(in_a_loop())
never_closed = Client()
print(len(never_closed.search("sea", topic="Book").hits), state() == before)
"""


def test_the_client_leaves_its_process_as_it_was(serve):
    store(serve(catalogue()))
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=60
    )
    assert (done.stdout.split(), done.stderr) == (["1", "1", "5", "True"], "")
