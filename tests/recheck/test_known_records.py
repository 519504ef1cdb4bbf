"""What answers at a source's address is taken for the source only if it has its records."""

from dataclasses import replace
from html import escape

import pytest
from pytest_twisted import ensureDeferred

from formhunter.catalog import Catalog
from formhunter.catalog.grouping import searchable_sources
from formhunter.demo import layouts
from formhunter.demo.records import books, vacancies
from formhunter.demo.searchable import SearchableSite
from formhunter.demo.server import Response
from tests.recheck.redesigns import CARDS, OLD, Shop
from tests.recheck.test_practice import JOBS
from tests.recheck.test_run import CATALOG, recheck, stored
from tests.running import crawl

OURS, THEIRS = replace(CARDS, records=books()[::2]), books()[1::2]


class Parked(Shop):
    """It keeps the shop's form, markup and addresses, and has offers for any words."""

    def hits(self, words):
        kinds = ("{}", "{} on sale", "Compare {} prices", "{} near you", "Rent {}", "{} reviews")
        offer = {"author": "Partner offer", "year": "2024", "subject": "Shopping"}
        return [{"id": n, "title": kind.format(words), **offer} for n, kind in enumerate(kinds)]


class Blog(Shop):
    """Its posts are about the shop's books, in the markup of the shop's results."""

    def listing(self, shown):
        posts = (
            f'<div class="hit"><h3><a href="/journal/{book["id"]}">Why we love '
            f'{escape(book["title"])}</a></h3><p class="author">{escape(book["author"])}</p>'
            f'<p class="year">2024</p><p class="subject">News</p></div>'
            for book in shown
        )
        return f'<div class="hits">{"".join(posts)}</div>'


IMPOSTORS = {
    "parked": Parked(style="cards"),
    "parked elsewhere": Parked(style="labelled", action="/go", folder="ad"),
    "blog": Blog(records=OURS.records),
    "sold": replace(OLD, records=THEIRS, folder="item"),
    "sold with its templates": replace(OURS, records=THEIRS, folder="item"),
}


@pytest.mark.parametrize("name", IMPOSTORS)
@ensureDeferred
async def test_an_impostor_is_no_repair_and_the_source_can_return(shop, name):
    shop.design = OURS
    first = (await crawl(shop)).only(verdict="deep_web")
    shop.design = IMPOSTORS[name]
    assert (await recheck()).only()["status"] == "failing"
    assert [source.recipe for source in stored()] == [first["recipe"]]
    assert name == "parked elsewhere" or not searchable_sources(stored())
    shop.design = OURS
    assert (await recheck()).only()["status"] == "active"
    assert searchable_sources(stored())


@pytest.mark.parametrize(("name", "added"), [("parked", 0), ("sold", 1)])
@ensureDeferred
async def test_a_crawl_does_not_give_a_source_to_an_impostor(shop, name, added):
    shop.design = OURS
    first = (await crawl(shop)).only(verdict="deep_web")
    shop.design = IMPOSTORS[name]
    for _ in "12":
        await crawl(shop)
        old, *others = stored()
        assert (old.id, old.status, old.recipe) == (first["id"], "failing", first["recipe"])
        assert [each.status for each in others] == ["active"] * added
    shop.design = OURS
    assert (await crawl(shop)).only(verdict="deep_web")["id"] == first["id"]
    assert [source.id for source in searchable_sources(stored())] == [first["id"]]


@ensureDeferred
async def test_known_records_that_new_ones_have_buried_are_found_by_their_titles(shop):
    await crawl(shop)
    newer = [
        {**book, "id": f"{book['id']}{n}", "title": f"Notes {n} on {book['title']}"}
        for n in range(10)
        for book in books()
    ]

    class Grown(Shop):
        def hits(self, words):
            return sorted(super().hits(words), key=lambda book: book["title"] != words)

    shop.design = Grown(records=(*newer, *books()), style="cards", size=3)
    assert (await recheck()).only()["outcome"] == "repaired"


@ensureDeferred
async def test_titles_may_gain_their_authors(shop):
    await crawl(shop)
    cited = tuple({**book, "title": f"{book['title']} / {book['author']}"} for book in books())
    shop.design = replace(CARDS, records=cited)
    assert (await recheck()).only()["outcome"] == "repaired"


def board_with(serve):
    server = serve(lambda request: server.site(request))
    server.site = SearchableSite(JOBS, vacancies())
    return server


@pytest.mark.parametrize("spider", ["recheck", "forms"])
@ensureDeferred
async def test_a_board_stays_itself_when_only_its_vacancies_turn_over(serve, spider):
    board = board_with(serve)
    first = (await crawl(board, spider="forms")).only(verdict="deep_web")
    board.site = SearchableSite(JOBS, later_vacancies())
    if spider == "recheck":
        assert "records" in [each["kind"] for each in (await recheck()).only()["changes"]]
        assert (await recheck()).only()["outcome"] == "unchanged"
    else:
        await crawl(board, spider="forms")
    board.site = SearchableSite(replace(JOBS, listing=layouts.table), later_vacancies())
    assert (await recheck()).only(outcome="repaired")["id"] == first["id"]


@ensureDeferred
async def test_a_board_that_is_also_redesigned_becomes_a_new_source(serve):
    board = board_with(serve)
    first = (await crawl(board, spider="forms")).only(verdict="deep_web")
    board.site = SearchableSite(replace(JOBS, listing=layouts.table), later_vacancies())
    done = await recheck()
    assert done.only(id=first["id"], outcome="failing")["reason"] == "records_gone"
    new = done.only(outcome="new", topic="Job")
    assert {line["id"]: line["outcome"] for line in (await recheck()).lines} == {
        first["id"]: "failing",
        new["id"]: "unchanged",
    }
    assert [source.id for source in searchable_sources(stored())] == [new["id"]]


def later_vacancies():
    return tuple({**each, "title": f"Trainee {each['title']}"} for each in vacancies(seed=2))


@ensureDeferred
async def test_a_revived_source_has_its_evidence(shop):
    first = (await crawl(shop)).only(verdict="deep_web")
    shop.design = lambda r: Response("Not found", 404) if r.path == "/search" else OLD(r)
    assert (await crawl(shop)).only()["verdict"] == "broken"
    shop.design = OLD
    assert (await recheck()).only()["status"] == "active"
    with Catalog(CATALOG) as catalog:
        form = catalog.form(first["id"])
    assert (form.verdict, form.evidence) == ("deep_web", first["evidence"])
