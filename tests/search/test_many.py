"""Searches of more sources than there is time for."""

import argparse
import asyncio
import json
import threading
import time
from datetime import UTC, datetime

import pytest
from parsel import Selector
from pytest_twisted import ensureDeferred
from scrapy.utils.defer import deferred_from_coro

from formhunter import defaults
from formhunter.catalog import Catalog
from formhunter.commands import search as command
from formhunter.search import deadline, likeness
from formhunter.search.deadline import Deadline
from formhunter.search.lists import given_rows
from formhunter.search.lookup import ListSearch
from formhunter.search.model import Hit, Origin, Outcome, Question, SearchResult
from formhunter.search.ordering import merits
from formhunter.search.scope import Scopes
from formhunter.sources import pool
from formhunter.web.pages import render
from tests.commands.test_search import last, store, with_searcher
from tests.recipes.stored import version_1
from tests.search.test_merging import ANN, BOOK, ISBN, OTHER_ISBN, sizes
from tests.sites import book_results, catalogue


def line(name, title="Plain", size=None, **recipe):
    url = f"http://{name}.example"
    stored = version_1(url) | recipe
    stored["samples"] = [{"values": {"q": "x"}, "words": "x", "titles": [title]}]
    about = {"size": size, "sized_at": datetime.now(UTC).isoformat()} if size else {}
    return {
        "id": name,
        "site": f"{name}.example",
        "page_url": url,
        "action": url,
        "method": "GET",
        "verdict": "deep_web",
        "reason": "records",
        "confidence": 1,
        "topic": "Book",
        "fields": [],
        "evidence": {"source": about},
        "recipe": stored,
    }


def first_of(question, *lines, failing=()):
    with Catalog("order.db", create=True) as catalog:
        catalog.record(lines)
        for name in failing:
            catalog.record_failure(name, "unavailable")
        scope = Scopes(catalog).of("Book", ())
    forms = [form for (form,) in scope.databases]
    merit = dict(zip((f.id for f in forms), merits(forms, question, scope.schema), strict=True))
    return "".join(sorted(merit, key=lambda name: -merit[name]))


@pytest.mark.parametrize(
    ("words", "titles", "order"),
    [
        ("gardens", ["Gardenia", "The GARDEN"], "ba"),
        ("garden", ["Plain", "Gardens"], "ba"),
        ("历史", ["Plain", "中国历史故事"], "ba"),
        ("the moth", ["The Sea", "The Sky", "Moth"], "cab"),
    ],
)
def test_sources_whose_samples_have_the_words_come_first(words, titles, order):
    assert first_of(Question("Book", words), *map(line, "abc", titles)) == order


def test_large_and_healthy_sources_come_first():
    lines = line("a", size=10**6), line("b", size=10), line("c"), line("d", size=10**7)
    assert first_of(Question("Book", "sea"), *lines, failing="a") == "dcab"


def test_sources_that_take_a_field_come_before_those_that_show_it_or_lack_it():
    box = {"name": "y", "type": "text", "meaning": {"kind": "field", "field": "year"}}
    lines = line("a", columns=[]), line("b"), line("c", fields=[*version_1()["fields"], box])
    assert first_of(Question("Book", "sea", {"year": "1950"}), *lines) == "cba"


def test_only_the_recipes_that_changed_are_read_again():
    with Catalog("order.db", create=True) as catalog:
        catalog.record([line("a"), line("b")])
        scopes = Scopes(catalog)
        before = scopes.of("Book", ())
        assert scopes.of("Book", ()) is before
        catalog.record([line("b", "Moths")])
        (one,), (other,) = scopes.of("Book", ()).databases
    assert (one is before.databases[0][0], "moths" in other.text) == (True, True)


@pytest.fixture
def held(serve, monkeypatch):
    """Three sources that are asked one at a time. The likeliest answers only once released."""
    release = threading.Event()
    first = serve(catalogue({"/search": lambda r: release.wait(60) and book_results(r)}))
    others = [serve(catalogue()) for _ in range(2)]
    store(*others, first)
    with Catalog("output/catalog.db") as catalog:
        for server, size in zip((first, *others), (900, 20, 10), strict=True):
            catalog.note_size(f"{server.port:012}", size)
    monkeypatch.setattr(deadline, "MOST_AT_ONCE", 1)
    yield release, others
    release.set()


@ensureDeferred
async def test_a_further_round_goes_on_to_the_sources_that_were_not_reached(held):
    release, others = held

    async def work(searcher):
        search = await searcher.begin(Question("Book", "sea"))
        result = [each async for each in searcher.go_on(search, None, 0.3)][-1]
        statuses = {int(each.id): each.status for each in result.outcomes}
        assert [(statuses[s.port], s.requests) for s in others] == [("not_reached", [])] * 2
        assert (result.is_partial, search.can_go_on) == (True, True)
        release.set()
        result = [each async for each in searcher.go_on(search, 100, 60)][-1]
        assert (result.not_reached, {len(hit.sources) for hit in result.hits}) == (0, {3})
        search.close()

    await with_searcher(work)


@ensureDeferred
async def test_a_list_gives_up_on_no_source_that_it_did_not_reach(held):
    release, others = held

    async def work(searcher):
        scope = await searcher.scope("Book", (), stored=False)
        (row,) = given_rows(["Emma"])
        search = ListSearch(searcher, scope, (), 0.05, stored=False)
        answers = [await search.look_up(row) for _ in range(5)]
        for answer in answers:
            assert (answer.status, answer.not_reached >= 2) == ("unknown", True)
            assert answer.cause.startswith(f"sources not reached in time: {answer.not_reached}")
        release.set()
        search._deadline = 60
        assert (await search.look_up(row)).not_reached == 0

    await with_searcher(work)
    assert all(each.requests for each in others)


@ensureDeferred
async def test_a_source_that_had_the_time_is_slow(held, monkeypatch):
    monkeypatch.setattr(deadline, "_STALL", 60)  # however busy the machine is

    async def work(searcher):
        result = await searcher.answer(Question("Book", "sea"), 0.5)
        assert sorted(o.status for o in result.outcomes) == ["not_reached", "not_reached", "slow"]

    await with_searcher(work)


@ensureDeferred
async def test_a_source_is_not_called_slow_while_this_process_is_busy(held):
    async def work(searcher):
        asking = asyncio.ensure_future(searcher.answer(Question("Book", "sea"), 0.6))
        while not (searcher._pool._lent or asking.done()):
            await asyncio.sleep(0)
        time.sleep(0.6)
        assert (await asking).not_reached == 3

    await with_searcher(work)
    with Catalog("output/catalog.db") as catalog:
        assert {(s.status, s.suspended_until) for s in catalog.sources()} == {("active", None)}


@ensureDeferred
async def test_a_source_is_not_called_slow_while_it_waits_for_a_place(held, monkeypatch):
    monkeypatch.setattr(deadline, "MOST_AT_ONCE", 3)
    monkeypatch.setattr(defaults, "CONCURRENT_REQUESTS", 1)

    async def work(searcher):
        result = await searcher.answer(Question("Book", "sea"), 0.8)
        statuses = {int(each.id): each.status for each in result.outcomes}
        assert {statuses[each.port] for each in held[1]} <= {"answered", "not_reached"}

    await with_searcher(work)


@ensureDeferred
async def test_a_crowded_search_leaves_an_untested_choice_unknown(serve, monkeypatch):
    options = [{"value": each, "label": each or "Any"} for each in ("", "Maps", "Poems")]
    choice = {"name": "shelf", "type": "select", "label": "Shelf", "options": options}
    shop = serve(catalogue())
    recipe = version_1(shop.url)
    recipe["fields"].append(choice)
    with Catalog("output/catalog.db", create=True) as catalog:
        catalog.record([line("a") | {"recipe": recipe}])
    monkeypatch.setattr(deadline, "_CROWD", 0)

    async def work(searcher):
        result = await last(searcher, "sea")
        assert (len(result.hits), result.completeness) == (5, "unknown")
        assert result.outcomes[0].reason == "untested_choice"

    await with_searcher(work)
    assert not any(each.query.get("shelf") for each in shop.requests)


@ensureDeferred
async def test_pages_that_have_come_are_left_unread_once_the_time_is_up():
    due, read, cut = Deadline(60), [], []

    async def job():
        try:
            with due.limit():
                await asyncio.sleep(0)
                with due.preparing():
                    read.append(1)
                    due.end = 0
        except TimeoutError:
            cut.append(1)
        return True

    await deferred_from_coro(due.run_in_turn([job] * 10))
    assert (len(read), len(cut)) == (1, 9)


def test_starting_up_takes_no_more_than_half_of_the_deadline():
    now = time.monotonic()
    assert (round(Deadline(600, now - 100).seconds, -2), Deadline(600, now - 500).seconds) == (
        500,
        300,
    )


@ensureDeferred
async def test_an_older_client_keeps_its_session_without_its_pages(serve, monkeypatch):
    servers = [serve(catalogue()) for _ in range(2)]
    store(*servers)
    monkeypatch.setattr(pool, "_WITH_PAGES", 1)

    async def work(searcher):
        for word in ("sea", "air"):
            assert {len(hit.sources) for hit in (await last(searcher, word)).hits} == {2}

    await with_searcher(work)
    assert [[r.path for r in s.requests].count("/robots.txt") for s in servers] == [1, 1]


@pytest.mark.parametrize("isbn", [{}, {"isbn": ISBN}])
def test_a_book_that_every_source_has_is_merged_in_few_comparisons(isbn, monkeypatch):
    calls, agree = [], likeness.titles_agree
    monkeypatch.setattr(likeness, "titles_agree", lambda *pair: calls.append(1) or agree(*pair))
    rows = [(f"s{n}", "Emma", ANN | isbn) for n in range(500)]
    assert sizes(BOOK, *rows, ("other", "Emma", {"author": "Bob Ray"})) == [1, 500]
    assert len(calls) < 50


def test_a_crowd_joins_neither_editions_nor_what_one_site_lists_twice():
    rows = [(f"s{n}", "Emma", ANN) for n in range(30)]
    editions = [(name, "Emma", ANN | {"isbn": name}) for name in (ISBN, OTHER_ISBN)]
    assert sizes(BOOK, *rows, *editions) == [1, 1, 30]
    assert sizes(BOOK, *rows, rows[0]) == [1, 1, 29]


def crowded():
    statuses = ["answered"] * 300 + ["failed"] * 100 + ["not_reached"] * 4000
    outcomes = tuple(
        Outcome(
            str(n), f"s{n}", status, int(n < 300), detail="why" * (n >= 300), completeness="partial"
        )
        for n, status in enumerate(statuses)
    )
    origins = (Origin("0", "s0", "http://s0/" + "x" * 60),)
    return SearchResult(tuple(Hit(f"Emma\x1b {n}", {}, 1, origins) for n in range(1000)), outcomes)


def test_the_terminal_counts_what_it_does_not_list(capsys):
    command._report(crowded(), None)
    lines = capsys.readouterr().err.splitlines()
    assert (len(lines), lines[-3]) == (28, "formhunter: further sources: 75 failed")
    assert "300 of 4400. Not reached: 4000." in lines[-1]
    command._print_hits(crowded(), argparse.Namespace(json=True, csv=False))
    assert json.loads(capsys.readouterr().out.splitlines()[0])["not_reached"] == 4000
    command._print_hits(crowded(), argparse.Namespace(json=False, csv=False))
    table = capsys.readouterr().out
    assert (table.count("\n"), "\x1b" in table) == (1001, False)


def test_the_page_counts_what_it_does_not_list():
    result = SearchResult((), crowded().outcomes)
    page = Selector(text=render("snapshot.html", result=result, order={}, more=None))
    assert "Not reached in time: 4,000 sources." in page.css(".summary::text").get()
    assert len(page.css(".sources li")) == 200
