from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from pytest_twisted import ensureDeferred

from formhunter.catalog import Catalog
from formhunter.demo.records import books
from formhunter.demo.server import Response
from formhunter.net.failures import FetchError
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.recipes.filters import Filter, Way
from formhunter.recipes.paging.model import Paging
from tests.recheck.redesigns import AUTHOR_BOX, CARDS, OLD, REDESIGNS
from tests.running import crawl, formhunter
from tests.sources.test_client import ask

CATALOG = "output/catalog.db"


def stored():
    with Catalog(CATALOG) as catalog:
        return catalog.sources()


async def recheck(**arguments):
    done = await crawl(spider="recheck", **arguments)
    assert "formhunter/recheck/sites_skipped" not in done.stats
    return done


async def check_records(shop, *, may_fail):
    (source,) = stored()
    for words in ("the", "war", "ë"):
        pages = await ask(Recipe.from_json(source.recipe), words)
        if may_fail and isinstance(pages, StaleRecipeError | FetchError):
            continue
        assert isinstance(pages, list), repr(pages)
        records = [record for page in pages for record in page.records]
        real = shop.design.hits(words)
        assert [(r.title, r.url) for r in records] == [
            (book["title"], shop.url + shop.design.url(book)) for book in real
        ]
        for record, book in zip(records, real, strict=True):
            read = {name.lower(): str(value) for name, value in record.fields.items()}
            assert {k: book[k] for k in read if k in book}.items() <= read.items()
            if not may_fail and shop.design.style != "bare":
                assert {"author", "year"} & set(shop.design.columns) <= read.keys()


@pytest.mark.parametrize("name", REDESIGNS)
@ensureDeferred
async def test_a_redesign_is_repaired_and_never_misread(shop, name):
    shop.design, new = REDESIGNS[name]
    first = (await crawl(shop)).only(verdict="deep_web")
    shop.design = new
    await check_records(shop, may_fail=True)
    (line,) = (await recheck()).lines
    assert (line["id"], line["topic"], line["status"]) == (first["id"], "Book", "active")
    await check_records(shop, may_fail=False)
    before = len(shop.requests)
    assert (await recheck()).only()["outcome"] == "unchanged"
    assert len(shop.requests) - before <= 4


@pytest.mark.parametrize("is_rechecked", [True, False])
@ensureDeferred
async def test_a_crawl_adds_no_twin(shop, is_rechecked):
    first = (await crawl(shop)).only(verdict="deep_web")
    shop.design = replace(OLD, box="term")
    if is_rechecked:
        line = (await recheck()).only(outcome="repaired")
        assert line["changes"] == [{"kind": "field_renamed", "before": "q", "after": "term"}]
    for design in (shop.design, shop.design, OLD):
        shop.design = design
        assert (await crawl(shop)).only(verdict="deep_web")["id"] == first["id"]
        assert [source.recipe["query_field"] for source in stored()] == [design.box]


@ensureDeferred
async def test_another_database_is_not_taken_for_the_source(shop):
    shop.design = replace(OLD, records=books()[::2])
    first = (await crawl(shop)).only(verdict="deep_web")
    shop.design = replace(OLD, records=books()[1::2], action="/annex/search")
    done = await recheck()
    assert done.only(outcome="failing")["id"] == first["id"] != done.only(outcome="new")["id"]


@ensureDeferred
async def test_a_gained_field_and_moved_counts_are_reported(shop):
    shop.design = replace(OLD, records=books()[::3])
    await crawl(shop)
    shop.design = replace(OLD, records=(*books()[::3], *books() * 3))
    assert [c["kind"] for c in (await recheck()).only(outcome="changed")["changes"]] == ["hits"]
    shop.design = replace(shop.design, extra=AUTHOR_BOX)
    line = (await recheck()).only(outcome="changed")
    assert {"kind": "field_added", "before": None, "after": "au"} in line["changes"]
    assert [field["name"] for field in stored()[0].recipe["fields"]] == ["q", "au"]


@ensureDeferred
async def test_outages_kill_slowly_and_a_success_revives(shop):
    first = (await crawl(shop)).only(verdict="deep_web")
    shop.design = lambda r: Response("Down", 500) if r.path == "/search" else OLD(r)
    before = len(shop.requests)
    assert (await recheck()).only(outcome="failing")["reason"] == "http_500"
    assert len(shop.requests) - before == 3
    with Catalog(CATALOG) as catalog:
        catalog.record([first])
        failure = {**first, "verdict": "unverified", "reason": "timeout"}
        catalog.record([failure], datetime.now(UTC) - timedelta(days=2))
    assert [(await recheck()).only()["outcome"] for _ in "12"] == ["failing", "dead"]
    shop.design = OLD
    assert (await recheck()).only(outcome="changed")["status"] == "active"


@ensureDeferred
async def test_later_sources_are_new_once_and_suspended_ones_are_left_alone(shop, serve):
    first = (await crawl(shop)).only(verdict="deep_web")
    await recheck()
    second = (await crawl(serve(OLD))).only(verdict="deep_web")
    with Catalog(CATALOG) as catalog:
        catalog.suspend(first["id"], timedelta(hours=1))
    before = len(shop.requests)
    outcomes = {line["id"]: line["outcome"] for line in (await recheck()).lines}
    assert outcomes == {first["id"]: "suspended", second["id"]: "new"}
    assert len(shop.requests) == before
    assert (await recheck(source=second["id"])).only()["outcome"] == "unchanged"


@ensureDeferred
async def test_a_missing_recipe_is_learned_and_a_topic_without_its_pack_is_kept(shop):
    line = (await crawl(shop, settings={"FORMHUNTER_CATALOG": "a.db"})).only(verdict="deep_web")
    with Catalog(CATALOG, create=True) as catalog:
        catalog.record([{**line, "recipe": None, "topic": "Folio"}])
    assert (await recheck(topic="folio")).only(outcome="repaired")["topic"] == "Folio"
    await check_records(shop, may_fail=False)


@ensureDeferred
async def test_a_repair_without_the_topics_pack_keeps_what_the_columns_mean(shop):
    line = (await crawl(shop, settings={"FORMHUNTER_CATALOG": "a.db"})).only(verdict="deep_web")
    with Catalog(CATALOG, create=True) as catalog:
        catalog.record([{**line, "topic": "Folio"}])
    shop.design = replace(OLD, box="term", columns=("year", "author"))
    assert (await recheck()).only(outcome="repaired")["topic"] == "Folio"
    (page,) = await ask(Recipe.from_json(stored()[0].recipe), "emma")
    assert page.records[0].fields == {"author": "Jane Austen", "year": 1815}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Response("<h1>Down for maintenance</h1>"), "error_page"),
        (Response("Forbidden", 403), "http_403"),
    ],
)
@ensureDeferred
async def test_an_outage_or_a_block_starts_no_visit(shop, answer, reason):
    shop.design = replace(OLD, page="/catalogue")
    first = (await crawl(shop)).only(verdict="deep_web")
    shop.design, before = lambda _: answer, len(shop.requests)
    assert (await recheck()).only(outcome="failing")["reason"] == reason
    assert [request.path for request in shop.requests[before:]] == ["/robots.txt", "/catalogue"]
    assert stored()[0].recipe == first["recipe"]


@ensureDeferred
async def test_a_source_that_is_gone_from_a_living_site_keeps_its_recipe(shop):
    first = (await crawl(shop)).only(verdict="deep_web")
    shop.design = lambda r: Response("<h1>Library</h1>", 200 if r.path == "/" else 404)
    assert (await recheck()).only(outcome="failing")["reason"] == "action_moved"
    assert stored()[0].recipe == first["recipe"]


@ensureDeferred
async def test_a_cookie_set_while_a_source_is_matched_is_redacted(shop):
    secret = "a1b2c3d4e5f6a7b8"
    shop.design = replace(OLD, page="/old")
    await crawl(f"{shop.url}/old")
    (source,) = stored()
    new = replace(OLD, action="/find", extra=f'<select name="in"><option>{secret}</select>')
    gone = Response("Not found", 404, {"Set-Cookie": f"visitor={secret}"})
    shop.design = lambda request: gone if request.path == "/old" else new(request)
    line = (await crawl(shop)).only(id=source.id)
    assert "REDACTED" in str(line)
    assert secret not in str([line, stored()])


@ensureDeferred
async def test_a_design_that_comes_back_is_read_by_the_earlier_recipe(shop):
    first = (await crawl(shop)).only(verdict="deep_web")
    shop.design = CARDS
    await recheck()
    shop.design, before = OLD, len(shop.requests)
    line = (await recheck()).only(outcome="repaired")
    assert "layout" in [each["kind"] for each in line["changes"]]
    assert len(shop.requests) - before <= 8  # no probes
    assert stored()[0].recipe["layouts"] == first["recipe"]["layouts"]
    await check_records(shop, may_fail=False)


@pytest.mark.parametrize("was_known", [True, False])
@ensureDeferred
async def test_a_column_without_a_label_is_taken_up(shop, was_known):
    full, poor = replace(CARDS, columns=("author", "year")), replace(CARDS, columns=("year",))
    shop.design = full if was_known else poor
    await crawl(shop)
    shop.design = poor
    for _ in range(3):
        assert (await recheck()).only()["status"] == "active"
    shop.design = full
    (change,) = [c for c in (await recheck()).only()["changes"] if c["kind"] == "record_fields"]
    assert "author" in set(change["after"]) - set(change["before"])
    await check_records(shop, may_fail=False)
    assert (await recheck()).only(outcome="unchanged")["reason"] is None


@ensureDeferred
async def test_a_sound_recheck_drops_proofs_and_finishes_paging(shop):
    line = (await crawl(shop)).only(verdict="deep_web")
    learned = Recipe.from_json(line["recipe"])
    used = {"filters": (Filter(way=Way(field="q"), effect="words"),), "paging": Paging(depth=500)}
    with Catalog(CATALOG) as catalog:
        catalog.amend_recipe(line["id"], learned, learned.model_copy(update=used))
    assert stored()[0].recipe["filters"]
    assert (await recheck()).only()["outcome"] == "unchanged"
    recipe = Recipe.from_json(stored()[0].recipe)
    assert (recipe.filters, recipe.paging.depth) == ((), 0)
    assert recipe.paging.size == OLD.size


@ensureDeferred
async def test_nothing_is_answered_from_the_http_cache(shop, workdir):
    cached = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(workdir / "cache")}
    await crawl(shop, settings=cached)
    assert (await recheck(settings=cached)).only()["outcome"] == "unchanged"
    shop.design = replace(OLD, box="term")
    assert (await recheck(settings=cached)).only()["outcome"] == "repaired"
    assert stored()[0].recipe["query_field"] == "term"
    assert not (workdir / "cache").exists()


@ensureDeferred
async def test_the_exit_status_is_3_when_a_source_fails(shop):
    first = (await crawl(shop)).only(verdict="deep_web")
    command = ("crawl", "recheck", "-s", "DOWNLOAD_DELAY=0")
    assert formhunter(*command).returncode == 0
    shop.design = lambda _: Response("Down", 500)
    assert formhunter(*command).returncode == 3
    with Catalog(CATALOG) as catalog:
        failure = {**first, "verdict": "unverified", "reason": "timeout"}
        catalog.record([failure], datetime.now(UTC) + timedelta(days=2))
        catalog.record([failure], datetime.now(UTC) + timedelta(days=2))
    assert stored()[0].status == "dead"
    assert formhunter(*command).returncode == 0
