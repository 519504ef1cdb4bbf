import threading
from datetime import UTC, datetime, timedelta

import pytest
from pytest_twisted import ensureDeferred

from formhunter.catalog import Catalog
from formhunter.common.errors import InputError
from formhunter.demo.server import Response
from formhunter.search.kept import KeptSearches
from formhunter.search.model import Question
from formhunter.search.questions import parse_question, range_between
from formhunter.search.schema import Attribute, global_schema
from formhunter.search.scope import Scopes
from formhunter.search.stored import search_stored
from tests.commands.test_search import keeps_query_in_cookie, last, store, with_searcher
from tests.search.stored import store as store_records
from tests.sites import book_results, catalogue

SCHEMA = global_schema([], None).with_fields(
    Attribute(name, name, name, is_range=True) for name in ("year", "salary", "date")
)


def wanted(name, least, most=""):
    text = range_between(SCHEMA.attribute(name), least, most)
    found = parse_question("", "", {name: text}, None, SCHEMA).fields[name]
    return found.least, found.most


@pytest.mark.parametrize(
    ("boxes", "ends"),
    [
        (("year", "1950..1960"), (1950, 1960)),
        (("year", "", "1950-1960"), (1950, 1960)),
        (("salary", "$50,000"), (50_000, None)),
        (("salary", "100000 to 150000"), (100_000, 150_000)),
        (("salary", "$50k-$60k"), (50_000, 60_000)),
        (("salary", "50 000", "60 000"), (50_000, 60_000)),
        (("date", "2024-01-31"), ("2024-01-31", None)),
    ],
)
def test_range_boxes(boxes, ends):
    assert wanted(*boxes) == ends


@pytest.mark.parametrize(
    ("boxes", "message"), [(("soon",), "not soon$"), (("1950..1960", "1970"), "empty the other")]
)
def test_an_error_names_what_was_typed(boxes, message):
    with pytest.raises(InputError, match=message):
        wanted("year", *boxes)


@ensureDeferred
async def test_a_short_wait_is_sat_out_and_a_long_one_is_the_suspension(serve):
    refusals = [Response("Slow down", 429, {"Retry-After": "1"})] * 2
    brief = serve(catalogue({"/search": lambda r: refusals.pop() if refusals else book_results(r)}))
    firm = serve(catalogue({"/search": Response("Slow down", 429, {"Retry-After": "60"})}))
    store(brief, firm)

    async def work(searcher):
        statuses = {int(o.id): o.status for o in (await last(searcher, "sea")).outcomes}
        assert statuses == {brief.port: "answered", firm.port: "blocked"}

    await with_searcher(work)
    with Catalog("output/catalog.db") as catalog:
        until = {int(each.id): each.suspended_until for each in catalog.sources()}
    assert until[brief.port] is None
    assert 0 < (until[firm.port] - datetime.now(UTC)).total_seconds() <= 60


@ensureDeferred
async def test_a_source_goes_on_after_a_deadline_and_old_searches_are_closed(serve):
    release = threading.Event()

    def search(request):
        if request.query.get("page") == "2":
            release.wait(30)
        return keeps_query_in_cookie(request)

    shop = serve(catalogue({"/search": search}))
    store(shop)

    async def work(searcher):
        async def go_on(limit, deadline=None):
            return [each async for each in searcher.go_on(first, limit, deadline)][-1]

        kept, first = KeptSearches(), await searcher.begin(Question("Book", "sea"))
        token = kept.keep(first, "sea")
        await go_on(10)
        assert (await go_on(18, 0.2)).outcomes[0].reason == "deadline"
        release.set()
        await last(searcher, "sky")
        assert [hit.title for hit in (await go_on(15)).hits] == [f"sea {n}" for n in range(15)]
        assert (kept.get(token, "sea"), kept.get(token, "sky")) == (first, None)
        for _ in range(12):
            kept.keep(await searcher.begin(Question("Book", "sky")), "sky")
        assert (kept.get(token, "sea"), first.open_sources) == (None, 0)
        kept.close()

    await with_searcher(work)
    assert [each.query["page"] for each in shop.requests if "page" in each.query] == ["1", "2"]


def test_since_keeps_what_is_new_and_needs_no_words():
    with Catalog("stored.db", create=True) as catalog:
        store_records(catalog, "a", [("Sea", {}), ("Sky", {})])
        scope, now = Scopes(catalog).of("Book", ()), datetime.now(UTC)
        for words, hours, titles in [("", 4, ["Sea", "Sky"]), ("sky", 4, ["Sky"]), ("", 2, [])]:
            result = search_stored(catalog, scope, words, {}, None, now - timedelta(hours=hours))
            assert [hit.title for hit in result.hits] == titles
