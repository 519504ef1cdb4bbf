"""Harvests by topic, by fields and with record pages."""

import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest
from pytest_twisted import ensureDeferred

from formhunter.common.errors import InputError
from formhunter.spiders.harvest import HarvestSpider
from tests.running import read_feed
from tests.sync.shop import Nights, Shop, books


def titles(lines):
    return sorted(line["title"] if isinstance(line, dict) else line.title for line in lines)


@ensureDeferred
async def test_a_topic_has_each_database_and_says_which_failed(serve):
    shops = Shop(books(13)), Shop(books(17, start=20))
    one, other = [await Nights.of(serve(shop)) for shop in shops]
    lines = await one.run("harvest")
    assert titles(lines) == titles(shops[0].books + shops[1].books)
    assert (len({line["key"] for line in lines}), one.end) == (30, (True, "every_database"))
    assert set(one.paths) == {"/search"}

    shops[1].is_down = True
    assert (titles(await one.run("harvest")), one.stats["complete"]) == (titles(books(13)), False)
    assert one.stats[f"sources/{one.source}/complete"]
    assert not one.stats[f"sources/{other.source}/complete"]


@pytest.mark.parametrize("has_box", [True, False])
@ensureDeferred
async def test_a_field_is_sent_if_the_source_applies_it_and_else_checked_here(serve, has_box):
    shop = Shop(books(63), has_author_box=has_box)
    nights = await Nights.of(serve(shop))
    lines = await nights.run("harvest", **{"field.author": "Mara Holt", "field.price": "..40"})
    assert (titles(lines), nights.stats["complete"]) == (titles(shop.books[:35:6]), True)
    assert any(each.query.get("author") for each in nights.requests) == has_box


@ensureDeferred
async def test_a_field_that_only_record_pages_show_needs_them(serve):
    shop = Shop(books(13))
    nights, old = await Nights.of(serve(shop)), {"field.year": "..1960"}
    assert (await nights.run("harvest", **old), nights.end) == ([], (False, "unchecked"))
    lines = await nights.run("harvest", details=True, **old)
    assert (titles(lines), nights.stats["complete"]) == (titles(shop.books[:4]), True)


@ensureDeferred
async def test_records_whose_pages_were_not_read_are_incomplete_or_wait_in_the_job(serve):
    shop = Shop(books(23))
    nights = await Nights.of(serve(shop))
    lines = await nights.run("harvest", details=True, max_requests=20)
    assert (titles(lines), nights.end) == (titles(shop.books), (False, "max_requests"))
    assert 0 < sum("isbn" in line["fields"] for line in lines) < 23

    job = {"JOBDIR": "job", "FEEDS": {"books.jsonl": {"format": "jsonlines"}}}
    for budget, is_complete in ((20, False), (60, True)):
        await nights.run("harvest", job, details=True, max_requests=budget)
        assert nights.stats["complete"] == is_complete
    isbns = [line["fields"]["isbn"] for line in read_feed("books.jsonl")]
    assert isbns == [book.isbn for book in shop.books]


@ensureDeferred
async def test_a_record_has_one_key_whatever_finds_it(serve):
    shop = Shop(books(23), link="/book/{id}/ref=hit_{rank}")
    nights = await Nights.of(serve(shop))
    (alone,) = await nights.run("harvest", query="Love Brook")
    shop.books = [replace(book, price=1.0) for book in reversed(shop.books)]
    keys = {
        line["title"]: line["key"] for line in await nights.run("harvest", source=nights.source)
    }
    assert keys[alone["title"]] == alone["key"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"field.colour": "red"}, "unknown field colour"),
        ({"field.year": "soon"}, "year takes"),
        ({"field.year": " "}, "field.year is empty"),
        ({"field": "year"}, "field.NAME=VALUE"),
        ({"details": "perhaps"}, "bad argument details"),
        ({"topic": "Job"}, "no source on Job"),
    ],
)
@ensureDeferred
async def test_a_bad_argument_is_refused_before_anything_is_sent(serve, arguments, complaint):
    nights = await Nights.of(serve(Shop(books(13))))
    sent = len(nights.server.requests)
    with pytest.raises(InputError, match=complaint):
        await nights.run("harvest", **arguments)
    assert len(nights.server.requests) == sent


@ensureDeferred
async def test_a_damaged_job_is_named_as_the_cause(serve):
    nights = await Nights.of(serve(Shop(books(13))))
    Path("job", nights.source).mkdir(parents=True)
    Path("job", nights.source, "job.db").write_text("not a database")
    assert (await nights.run("harvest", {"JOBDIR": "job"}), nights.end) == (
        [],
        (False, "job_failed"),
    )


@ensureDeferred
async def test_a_practice_site_that_cannot_start_is_bad_input(serve, monkeypatch):
    nights = await Nights.of(serve(Shop(books(13))))
    monkeypatch.setenv("FORMHUNTER_DEMO_PORT", "many")
    with pytest.raises(InputError, match="FORMHUNTER_DEMO_PORT"):
        await nights.run("harvest")


@ensureDeferred
async def test_live_progress_is_worked_out_on_the_thread_that_harvests(serve, monkeypatch):
    shop, threads, progress = Shop(books(13)), [], HarvestSpider.progress
    nights = await Nights.of(serve(shop))

    def noted(spider):
        threads.append(threading.current_thread())
        return progress(spider)

    monkeypatch.setattr(HarvestSpider, "progress", noted)
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    shop.on_request = lambda _: time.sleep(0.1)
    await nights.run("harvest", {"FORMHUNTER_CONSOLE": True})
    assert set(threads) == {threading.current_thread()}
