from dataclasses import replace

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo import layouts
from formhunter.demo.layouts import Html
from formhunter.demo.records import Field, books, values_of
from formhunter.demo.searchable import SearchableSite
from formhunter.demo.server import Response
from formhunter.demo.sites import SITES, library
from tests.running import crawl
from tests.sources.test_client import changing


class Changeable:
    """The library, until `instead` has an answer."""

    def __init__(self, design=None):
        self.site = SearchableSite(design or library.design(), books()[:60])
        self.instead = lambda request: None

    def __call__(self, request):
        return self.instead(request) or self.site(request)


async def source_on(server):
    found = await crawl(server, spider="forms")
    return next(line["id"] for line in found.lines if line["verdict"] == "deep_web")


async def harvest(source, **arguments):
    done = await crawl(spider="harvest", source=source, **arguments)
    return done.lines, {key.removeprefix("formhunter/harvest/"): v for key, v in done.stats.items()}


@pytest.mark.parametrize("name", ["library", "bookshop", "jobboard", "careers"])
@ensureDeferred
async def test_a_practice_site_gives_its_records_once(name, serve):
    site = SITES[name]()
    server = serve(site)
    source = await source_on(server)
    before = len(server.requests)
    lines, stats = await harvest(source, max_requests=300)
    assert len({line["url"] for line in lines}) == len(lines) >= 0.95 * len(site.records)
    assert {line["title"] for line in lines} <= {record["title"] for record in site.records}
    assert {line["source"] for line in lines} == {source}
    assert (stats["end"], stats["requests"]) == ("exhausted", len(server.requests) - before)
    assert stats["coverage"] > 0.9


@ensureDeferred
async def test_a_chinese_catalogue_is_asked_by_title_and_by_author(serve):
    server = serve(SITES["chinese"]())
    source = await source_on(server)
    before = len(server.requests)
    lines, _ = await harvest(source)
    # It has 35 short titles, many of which share no character with another.
    assert len({line["url"] for line in lines}) == len(lines) >= 20
    assert any(request.query.get("zz") for request in server.requests[before:])


@ensureDeferred
async def test_a_form_of_selects_gives_all_its_records(serve):
    subject = Field("su", "Subject", ("subject",), "equal", values_of(books(), "subject"), "All")
    app = Changeable(replace(library.design(), fields=(subject,), advanced_fields=()))
    lines, _ = await harvest(await source_on(serve(app)))
    assert len(lines) == len(app.site.records)


@ensureDeferred
async def test_a_query_and_a_budget_are_kept_to(serve):
    app = Changeable()
    server = serve(app)
    source = await source_on(server)
    before = len(server.requests)
    lines, stats = await harvest(source, max_requests=7)
    assert (len(server.requests) - before, stats["end"]) == (7, "max_requests")
    assert 0 < len(lines) < 60

    (field,) = app.site.design.fields
    lines, stats = await harvest(source, query="the")
    wanted = [record["title"] for record in app.site.records if field.accepts(record, "the")]
    assert [line["title"] for line in lines] == wanted
    assert stats["coverage"] == 1

    lines, stats = await harvest(source, query="zzqqzz")
    assert (lines, stats["end"]) == ([], "exhausted")


@ensureDeferred
async def test_errors_for_short_queries_do_not_end_it(serve):
    app = Changeable()
    source = await source_on(serve(app))
    app.instead = lambda request: (
        request.path == "/search" and len(request.query.get("q", "")) < 3 and Response("Oops", 500)
    )
    lines, stats = await harvest(source)
    assert (len(lines), stats["end"]) == (60, "exhausted")
    assert stats["failed_queries"] >= 4


@pytest.mark.parametrize(
    ("status", "reason"), [(500, "http_500"), (404, "stale_recipe"), (429, "rate_limited")]
)
@ensureDeferred
async def test_a_source_that_fails_midway_is_reported_and_its_records_kept(status, reason, serve):
    app = Changeable()
    server = serve(app)
    source = await source_on(server)
    before = len(server.requests)
    app.instead = lambda _: (
        len(server.requests) > before + 8
        and Response("Gone", status, {"Retry-After": "3600"} if status == 429 else {})
    )
    lines, stats = await harvest(source)
    assert 0 < len(lines) < 60
    assert stats["finish_reason"] == reason
    assert len(server.requests) < before + 20


@ensureDeferred
async def test_a_redesign_does_not_pass_for_an_empty_source(serve):
    app = Changeable()
    source = await source_on(serve(app))
    app.site = Changeable(replace(library.design(), listing=layouts.cards)).site
    lines, stats = await harvest(source)
    assert (lines, stats["finish_reason"]) == ([], "stale_recipe")


class Resizable(Changeable):
    def __init__(self):
        super().__init__()
        self.site.hidden_controls = lambda _: [
            Html('<select name="per_page"><option>10<option>20<option>50</select>')
        ]

    def __call__(self, request):
        size = int(request.query.get("per_page", self.site.design.page_size))
        self.site.design = replace(self.site.design, page_size=size)
        return self.site(request)


@ensureDeferred
async def test_the_largest_page_size_is_chosen(serve):
    source = await source_on(serve(Resizable()))
    lines, _ = await harvest(source, query="e", max_requests=2)
    assert len(lines) == 50


@ensureDeferred
async def test_lists_cut_short_fail_a_query_but_not_a_whole_harvest(serve):
    state = {"counts": True}
    source = await source_on(serve(changing(state)))
    state["empty_pages"] = 1000
    lines, stats = await harvest(source, query="the")
    assert (len(lines), stats["end"]) == (10, "cut_short")
    lines, stats = await harvest(source, max_requests=40)
    assert (len(lines) > 20, stats["end"]) == (True, "max_requests")
    assert stats["failed_queries"]
