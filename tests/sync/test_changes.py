"""What a sync reports from night to night."""

from dataclasses import replace

import pytest
from pytest_twisted import ensureDeferred

from formhunter.catalog import Catalog
from formhunter.dataset.reading import stored_records
from formhunter.demo.server import Response
from tests.catalog.conftest import location  # noqa: F401
from tests.running import crawl
from tests.simulator.pages import MAINTENANCE
from tests.sync.shop import Nights, Shop, all_new, books

PROVEN = True, "count_reached"


@ensureDeferred
async def test_the_feed_has_what_is_new_changed_or_gone(serve, location):  # noqa: F811
    shop = Shop(books(23))
    nights = await Nights.of(serve(shop), FORMHUNTER_CATALOG=location)
    assert (await nights.sync(), nights.end) == (all_new(shop.books), PROVEN)
    first = {line["title"]: line for line in nights.lines}
    assert all(first[each.title]["fields"]["isbn"] == each.isbn for each in shop.books)

    assert (await nights.sync(), nights.end) == ([], PROVEN)
    assert set(nights.paths) == {"/search"}

    (added,), removed, repriced = books(1, start=40), shop.books.pop(3), shop.books[5]
    shop.reprice(5, 99.0)
    shop.books.insert(0, added)
    changes = [("changed", repriced.title), ("gone", removed.title), ("new", added.title)]
    assert (await nights.sync(), nights.end) == (changes, PROVEN)
    changed, gone, _ = sorted(nights.lines, key=lambda line: line["change"])
    assert changed["old"] == {"fields": {"price": repriced.price}}
    assert changed["fields"] == {**first[repriced.title]["fields"], "price": 99.0}
    assert [changed["key"], gone["key"]] == [first[b.title]["key"] for b in (repriced, removed)]
    assert set(nights.paths) == {"/search", f"/book/{added.id}", f"/book/{repriced.id}"}

    shop.books.append(removed)
    assert await nights.sync() == [("new", removed.title)]
    assert nights.lines[0]["key"] == gone["key"]


@ensureDeferred
async def test_an_order_tracking_ages_and_views_are_no_change(serve):
    shop = Shop(books(23), link="/book/{id}?n={rank}&src=v{visit}", shows_traffic=True)
    nights = await Nights.of(serve(shop))
    await nights.sync(details=False)
    keys = {line["key"]: line["title"] for line in nights.lines}
    shop.books.reverse()
    assert (await nights.sync(details=False), nights.end) == ([], PROVEN)
    assert {line["key"]: line["title"] for line in await nights.run("harvest")} == keys


@ensureDeferred
async def test_twins_without_links_keep_their_keys(serve):
    shop = Shop(books(12), link=None)
    shop.books.append(replace(shop.books[0], price=70.0))
    nights = await Nights.of(serve(shop))
    await nights.sync()
    keys = {line["fields"]["price"]: line["key"] for line in nights.lines}
    assert len(set(keys.values())) == 13
    shop.books.reverse()
    assert await nights.sync() == []
    shop.reprice(0, 71.0)
    assert await nights.sync() == [("changed", shop.books[0].title)]
    assert (nights.lines[0]["key"], nights.lines[0]["old"]) == (keys[70], {"fields": {"price": 70}})


@pytest.mark.parametrize("shift", [0, 9000], ids=["same IDs", "new IDs"])
@ensureDeferred
async def test_keys_outlast_new_addresses_and_a_repair(serve, shift):
    shop = Shop(books(23))
    nights = await Nights.of(serve(shop))
    await nights.sync(details=False)
    keys = {line["title"]: line["key"] for line in nights.lines}
    shop.link, shop.books = "/shop/item?id={id}", [replace(b, id=b.id + shift) for b in shop.books]
    await crawl(spider="recheck")
    assert await nights.sync(details=False) == sorted(("changed", title) for title in keys)
    assert {line["title"]: line["key"] for line in nights.lines} == keys
    assert {tuple(line["old"]) for line in nights.lines} == {("url",)}


@ensureDeferred
async def test_a_reissue_under_a_new_id_is_another_record(serve):
    shop = Shop(books(23))
    nights = await Nights.of(serve(shop))
    await nights.sync(details=False)
    shop.books[2] = book = replace(shop.books[2], id=9999)
    assert await nights.sync(details=False) == [("gone", book.title), ("new", book.title)]


@ensureDeferred
async def test_nothing_is_gone_without_proof(serve):
    shop = Shop(books(33))
    nights = await Nights.of(serve(shop))
    await nights.sync(details=False)
    removed = shop.books.pop()

    def fail_from_page_two(request):
        shop.is_down |= "page" in request.query

    shop.on_request = fail_from_page_two
    assert (await nights.sync(details=False), nights.end) == ([], (False, "outage"))
    shop.is_down, shop.on_request = False, lambda _: Response("<h1>This domain is for sale</h1>")
    assert (await nights.sync(details=False), nights.stats["complete"]) == ([], False)
    shop.on_request = None
    assert (await nights.sync(details=False, max_requests=3), nights.end[1]) == ([], "max_requests")
    assert await nights.sync(details=False) == [("gone", removed.title)]


@ensureDeferred
async def test_a_notice_in_place_of_every_page_is_not_taken_for_the_records_pages(serve):
    shop = Shop(books(8))
    nights = await Nights.of(serve(shop))

    def close_at_the_first_page(request):
        shop.is_down |= request.path.startswith("/book/")
        return Response(MAINTENANCE) if shop.is_down else None

    shop.on_request = close_at_the_first_page
    assert (await nights.sync(), nights.end) == ([], (False, "outage"))
    shop.is_down, shop.on_request = False, None
    assert (await nights.sync(), nights.end) == (all_new(shop.books), PROVEN)
    assert all("isbn" in line["fields"] for line in nights.lines)


@ensureDeferred
async def test_a_record_that_is_pushed_past_a_limit_is_not_gone(serve):
    shop = Shop(books(30), cap=30)
    nights = await Nights.of(serve(shop))
    await nights.sync(details=False)
    shop.books[:0] = books(1, start=50)
    assert await nights.sync(details=False) == all_new(shop.books[:1])
    assert not nights.stats["complete"]


@ensureDeferred
async def test_pages_are_revisited_with_conditional_requests(serve):
    shop = Shop(books(8))
    nights = await Nights.of(serve(shop))
    await nights.sync()
    old, shop.books[1] = shop.books[1], replace(shop.books[1], year=2001)
    assert await nights.sync() == []
    assert await nights.sync(revisit_days=0) == [("changed", old.title)]
    assert nights.lines[0]["old"] == {"fields": {"year": old.year}}
    pages = [each for each in nights.requests if each.path.startswith("/book/")]
    assert [bool(each.headers.get("if-none-match")) for each in pages] == [True] * 8


@pytest.mark.parametrize("details", [True, False])
@ensureDeferred
async def test_a_saved_search_speaks_only_of_its_own_records(serve, details):
    shop = Shop(books(23))
    nights = await Nights.of(serve(shop))
    cheap = {"field.price": "..9", "details": details}
    assert await nights.sync(**cheap) == all_new(shop.books[:4])
    assert await nights.sync(details=details) == all_new(shop.books)

    dearer, removed, cheaper, outside = (shop.books[at] for at in (0, 1, 10, 22))
    shop.reprice(0, 50.0)
    shop.reprice(10, 1.0)
    shop.books = [book for book in shop.books if book not in (removed, outside)]
    own = [("changed", dearer.title), ("gone", removed.title)]
    assert (await nights.sync(**cheap), nights.end) == ([*own, ("new", cheaper.title)], PROVEN)
    others = [("changed", cheaper.title), ("gone", outside.title)]
    assert await nights.sync(details=details) == sorted(own + others)
    shop.reprice(0, 60.0)
    assert await nights.sync(**cheap) == []


@ensureDeferred
async def test_a_record_that_leaves_a_search_is_gone_only_if_the_source_lacks_it(serve):
    shop = Shop(books(30))
    nights = await Nights.of(serve(shop))
    holt = {"query": "Holt", "details": False}
    assert await nights.sync(**holt) == all_new(shop.books[::6])
    removed, shop.books[5] = shop.books.pop(0), replace(shop.books[5], author="Ann Other")
    assert await nights.sync(**holt) == [("changed", shop.books[5].title), ("gone", removed.title)]
    assert (await nights.sync(**holt), nights.end) == ([], PROVEN)


@ensureDeferred
async def test_a_record_that_leaves_a_search_under_a_new_title_is_not_gone(serve):
    shop = Shop(books(30))
    nights = await Nights.of(serve(shop))
    await nights.sync(query="Love")
    shop.books[2] = replace(shop.books[2], title="Quite Another Name")
    assert (await nights.sync(query="Love"), nights.end) == ([], (False, "may_be_gone"))


@ensureDeferred
async def test_a_page_that_cannot_be_used_leaves_every_night_unproven(serve, location):  # noqa: F811
    shop = Shop(books(13))
    rules = Response(f"User-agent: *\nDisallow: /book/{shop.books[0].id}")
    shop.on_request = lambda request: request.path == "/robots.txt" and rules
    nights = await Nights.of(serve(shop), FORMHUNTER_CATALOG=location)
    for changes in (all_new(shop.books), []):
        assert (await nights.sync(), nights.end) == (changes, (False, "pages_refused"))
    assert (await nights.sync(details=False), nights.end) == ([], PROVEN)


@ensureDeferred
async def test_merged_records_keep_the_headings_of_the_feed(serve):
    shop = Shop(books(13), shows_traffic=True)
    nights = await Nights.of(serve(shop), FORMHUNTER_CATALOG="catalog.db")
    await nights.sync(details=False)
    with Catalog("catalog.db") as catalog:
        merged = next(stored_records(catalog, merged=True))
    assert "Views" in merged.fields
    assert merged.fields.keys() == nights.lines[0]["fields"].keys()
