import asyncio
import json
import shlex
from pathlib import Path

import pytest
from pytest_twisted import ensureDeferred
from scrapy.settings import Settings
from twisted.internet.defer import Deferred

from formhunter.api import AsyncClient
from formhunter.catalog import Catalog
from formhunter.catalog.grouping import database_of
from formhunter.common.errors import InputError
from formhunter.demo import SITES
from formhunter.spiders.adding import NotAddedError, add_source
from tests.add.sites import BOOKS, Library
from tests.correct.test_edit import edit
from tests.running import crawl, formhunter, json_lines
from tests.sites import paths

NO_DELAY = "-s", "DOWNLOAD_DELAY=0"
CATALOG = "output/catalog.db"


@pytest.fixture
def library(serve):
    app = Library()
    server = serve(app)
    server.library, server.root = app, server.url.rstrip("/")
    return server


def in_task(coroutine):
    return Deferred.fromFuture(asyncio.ensure_future(coroutine))


def add(server, path, **options):
    settings = Settings()
    settings.setmodule("formhunter.settings")
    return in_task(add_source(settings, server.root + path, **options))


async def search(words):
    async with AsyncClient() as client:
        return await client.search(words, topic="Book")


def titles(word=""):
    return sorted(book["title"] for book in BOOKS if word in book["title"])


@pytest.mark.parametrize(
    "path",
    [
        "/html?q=garden&blatt=2&PHPSESSID=s3cr3tvalue",
        "/api?q=the&offset=20",
        "/search/garden",
        "/sru?operation=searchRetrieve&query=dc.title%3Dgarden&startRecord=4",
        "/shelf/page/3/",
        "/api?offset=30",
    ],
)
@ensureDeferred
async def test_an_added_source_is_searched_and_harvested_from_its_start(library, path):
    added = await add(library, path)
    assert (added.is_new, added.source.topic) == (True, "Book")
    assert added.records[0].title == BOOKS[0]["title"]
    result = await in_task(search("winter river"))
    assert [hit.title for hit in result.hits] == ["The Winter River"]
    assert [each.completeness for each in result.outcomes] == ["complete"]
    harvest = await crawl(spider="harvest", source=added.source.id)
    assert sorted(line["title"] for line in harvest.lines) == titles()
    assert not any(b"s3cr3t" in each.read_bytes() for each in Path("output").glob("catalog.db*"))


@ensureDeferred
async def test_a_database_is_added_once_but_a_part_of_it_is_another(library):
    library.library.has_form = True
    form = (await crawl(library)).only(verdict="deep_web")
    for path in ("/api?q=garden", "/shelf/"):
        known = await add(library, path)
        assert (known.source.id, known.is_new) == (form["id"], False)
    part, again = [await add(library, f"/html?by=Marsh&q={word}") for word in ("the", "river")]
    assert (part.is_new, again.is_new, again.source.id) == (True, False, part.source.id)
    await crawl(library)
    with Catalog(CATALOG) as catalog:
        assert [each.status for each in catalog.sources()] == ["active"] * 2
    assert len((await in_task(search("river"))).outcomes) == 2


@ensureDeferred
async def test_a_form_that_is_found_later_joins_the_added_database(library):
    library.library.has_form = True
    added = await add(library, "/api?q=crimson&format=json")
    form = (await crawl(library)).only(verdict="deep_web")
    with Catalog(CATALOG) as catalog:
        sources = database_of(catalog, added.source).sources
    assert [each.id for each in sources] == [added.source.id, form["id"]]


@pytest.mark.parametrize("path", ["/html?q=garden", "/shelf/"])
@ensureDeferred
async def test_a_recheck_repairs_an_added_source(library, path):
    added = await add(library, path)
    library.library.is_redesigned = True
    assert (await crawl(spider="recheck")).only(id=added.source.id)["outcome"] == "repaired"
    synced = await crawl(spider="sync", source=added.source.id, details="false", query="river")
    assert sorted(line["title"] for line in synced.lines) == titles("River")


@ensureDeferred
async def test_a_failure_names_its_cause_and_stores_nothing(library):
    with pytest.raises(InputError, match="may change something"):
        await add(library, "/api/delete?q=garden")
    assert not library.requests
    library.library.robots = "User-agent: *\nDisallow: /api"
    for path, cause in {
        "/api?q=garden": "robots",
        "/gone?q=garden": "HTTP 404",
        "/shelf/?q=garden": "same records whatever",
        "/": "no records",
    }.items():
        with pytest.raises(NotAddedError, match=cause):
            await add(library, path)
    assert "/api" not in paths(library)
    with Catalog(CATALOG) as catalog:
        assert not catalog.sources()


@ensureDeferred
async def test_the_user_overrules_the_verdict_on_an_address(serve):
    blog = serve(SITES["blog"]())
    form = (await crawl(blog, limit=1, settings={"FORMHUNTER_CATALOG": "other.db"})).only(
        verdict="site_search"
    )
    words = next(each["query"] for each in form["evidence"]["probes"] if each["records"] > 1)
    blog.root, path = form["action"], f"?{form['fields'][0]['name']}={words}"
    with pytest.raises(NotAddedError, match=r"not the records of a database$") as refusal:
        await add(blog, path, query=words)
    form_id = refusal.value.form_id
    assert (await edit(form_id, verdict="deep_web")).source.recipe
    assert (await add(blog, path, query=words)).source.id == form_id
    assert (await crawl(spider="recheck")).only(id=form_id)["status"] == "active"
    assert (await edit(form_id, reset=True)).source.verdict == "site_search"


@ensureDeferred
async def test_an_answer_is_not_taken_for_a_list_unasked(serve):
    library = Library()
    server = serve(lambda request: library._html([b for b in BOOKS if b["id"] % 5 == 0], 1, None))
    server.root = server.url.rstrip("/")
    with pytest.raises(InputError, match="searches for “garden”, give that with --query"):
        await add(server, "/find?zork=garden")
    assert (await add(server, "/find?zork=garden", query="")).source.recipe["query_field"] == ""


@ensureDeferred
async def test_a_crawl_points_to_the_command(library, caplog):
    await crawl(f"{library.root}/api?q=garden&x=$(id)'&token=s3cr3tvalue")
    (advice,) = [each for each in caplog.messages if "formhunter add" in each]
    assert shlex.split(advice.partition("formhunter add")[2]) == [
        f"{library.root}/api?q=garden&x=$(id)%27"
    ]


def test_the_command_prints_the_source_or_says_why_not(library):
    added = formhunter("add", f"{library.root}/api?q=garden", "--json", *NO_DELAY)
    assert (added.returncode, "The Silent Garden" in added.stderr) == (0, True)
    assert [json.loads(added.stdout)] == json_lines(formhunter("sources", "--json").stdout)
    assert formhunter("add", f"{library.root}/gone?q=garden", *NO_DELAY).returncode == 1
