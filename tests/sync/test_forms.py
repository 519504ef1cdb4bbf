"""A database with two forms, of which the one in use stops working."""

from pytest_twisted import ensureDeferred
from scrapy.settings import Settings

from formhunter.catalog import tables
from formhunter.catalog.locks import RunLock
from formhunter.catalog.opening import open_catalog
from formhunter.catalog.record_index import stored_names
from formhunter.harvest.targets import targets_of
from formhunter.sync import claims
from tests.running import crawl, read_feed
from tests.sync.shop import Nights, Shop, books

TWIN = "f" * 12


def replace_form(line):
    """Give the form's database another form, and mark the first as dead."""
    with open_catalog(Settings({"FORMHUNTER_CATALOG": "catalog.db"})) as catalog:
        catalog.record([{**line, "id": TWIN}])
        with catalog.database.writing() as connection:
            first = tables.sources.update().where(tables.sources.c.id == line["id"])
            connection.execute(first.values(status="dead"))


async def crawled(server):
    nights = Nights(server, {"FORMHUNTER_CATALOG": "catalog.db"})
    found = await crawl(server, spider="forms", limit=1, settings=nights.settings)
    return nights, found.only(verdict="deep_web")


@ensureDeferred
async def test_a_job_keeps_to_its_form_and_so_writes_no_record_twice(serve):
    nights, line = await crawled(serve(Shop(books(63))))
    job = {"JOBDIR": "job", "FEEDS": {"books.jsonl": {"format": "jsonlines"}}}
    await nights.run("harvest", job, max_requests=6)
    assert 0 < len(read_feed("books.jsonl")) < 63
    replace_form(line)
    await nights.run("harvest", job)
    assert len(read_feed("books.jsonl")) == 63


@ensureDeferred
async def test_the_form_that_takes_over_has_the_names_of_the_stored_values(serve):
    nights, line = await crawled(serve(Shop(books(13))))
    await nights.sync(details=False)
    replace_form(line)
    assert await nights.sync(details=False) == []
    with (
        open_catalog(Settings(nights.settings)) as catalog,
        catalog.database.reading() as connection,
    ):
        assert stored_names(connection)["author"] == {TWIN}


@ensureDeferred
async def test_no_form_takes_over_from_one_that_is_being_synced(serve):
    nights, line = await crawled(serve(Shop(books(13))))
    with open_catalog(Settings(nights.settings)) as catalog, RunLock(catalog.database) as lock:
        (target,) = targets_of(catalog, None, "Book", None, {})
        assert claims.claim(catalog, lock, target, inherits=True)
        replace_form(line)
        assert (await nights.sync(), nights.end) == ([], (False, "busy"))
        assert claims.synced_sources(catalog) == {line["id"]}
