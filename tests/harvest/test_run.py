from dataclasses import replace
from urllib.parse import urlencode

import pytest
from pytest_twisted import ensureDeferred
from scrapy.settings import Settings

from formhunter.catalog.opening import open_catalog
from formhunter.defaults import FORMHUNTER_CATALOG
from formhunter.demo import layouts
from formhunter.demo.layouts import Html
from formhunter.demo.records import Field, books, values_of
from formhunter.demo.searchable import SearchableSite
from formhunter.demo.server import Response
from formhunter.demo.sites import SITES, library
from tests.running import crawl
from tests.sites import search_form, site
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


async def harvest(source, settings=None, **arguments):
    settings = {"FORMHUNTER_OUTAGE_WAIT": 0, **(settings or {})}
    done = await crawl(spider="harvest", source=source, settings=settings, **arguments)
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
    assert len(lines) == len(site.records) or not stats["complete"]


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


@pytest.mark.parametrize("key", ["subject", "author"])
@ensureDeferred
async def test_a_query_may_name_an_option_of_any_select(serve, key):
    selects = tuple(
        Field(each[:2], each.title(), (each,), "equal", values_of(books()[:60], each), "All")
        for each in ("subject", "author")
    )
    app = Changeable(replace(library.design(), fields=selects, advanced_fields=()))
    label = app.site.records[0][key]
    lines, stats = await harvest(await source_on(serve(app)), query=label)
    wanted = [record["title"] for record in app.site.records if record[key] == label]
    assert ([line["title"] for line in lines], stats["complete"]) == (wanted, True)


@ensureDeferred
async def test_a_query_and_a_budget_are_kept_to(serve):
    app = Changeable()
    server = serve(app)
    source = await source_on(server)
    before = len(server.requests)
    lines, stats = await harvest(source, max_requests=7)
    assert (len(server.requests) - before, stats["end"]) == (7, "max_requests")
    assert (0 < len(lines) < 60, stats["complete"]) == (True, False)

    (field,) = app.site.design.fields
    lines, stats = await harvest(source, query="the")
    wanted = [record["title"] for record in app.site.records if field.accepts(record, "the")]
    assert [line["title"] for line in lines] == wanted
    assert (stats["coverage"], stats["complete"]) == (1, True)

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
    assert (stats["end"], stats["complete"]) == (reason, False)
    assert len(server.requests) < before + 25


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
async def test_lists_that_are_cut_short_are_reported(serve):
    state = {"counts": True}
    source = await source_on(serve(changing(state)))
    state["empty_pages"] = 1000
    lines, stats = await harvest(source, query="the")
    assert (len(lines) >= 10, stats["end"], stats["complete"]) == (True, "cut_short", False)
    lines, stats = await harvest(source, max_requests=40)
    assert (len(lines) > 20, stats["end"]) == (True, "max_requests")
    assert stats["failed_queries"]


class Shelf:
    """A catalogue that lists everything for the empty query, and can go blank for some requests."""

    def __init__(self, controls="", keeps=lambda query, number: True):
        self.books = list(enumerate(books()[:87]))
        self.form, self.keeps = search_form(extra=controls), keeps
        self.searches, self.blank, self.failing_pages = 0, range(0), range(0)
        self.app = site({"/": self.form, "/search": self.search})

    def search(self, request):
        query, self.searches = request.query, self.searches + 1
        wanted, page = query.get("q", "").lower(), int(query.get("page", 1))
        if page in self.failing_pages:
            return Response("Try later", 503)
        hits = [
            f'<tr><td><a href="/book/{number}">{book["title"]}</a></td>'
            f"<td>{book['author']}</td><td>{book['year']}</td></tr>"
            for number, book in self.books
            if wanted in f"{book['title']} {book['author']}".lower() and self.keeps(query, number)
        ]
        rows = "".join(hits[10 * page - 10 : 10 * page])
        if not rows or self.searches in self.blank:
            return f"{self.form}<p>No results found.</p>"
        on = f'<a rel="next" href="?{urlencode({**query, "page": page + 1})}">Next</a>'
        head = "<tr><th>Title</th><th>Author</th><th>Year</th></tr>"
        table = f"<p>{len(hits)} books found</p><table>{head}{rows}</table>"
        return self.form + table + on * (10 * page < len(hits))

    async def learn(self, serve):
        source = await source_on(serve(self.app))
        self.searches = 0
        return source


@ensureDeferred
async def test_it_stops_at_proof_and_stores_what_it_learned(serve):
    source = await (shelf := Shelf()).learn(serve)
    lines, stats = await harvest(source)
    assert (len(lines), stats["complete"], stats["reason"]) == (87, True, "count_reached")
    assert shelf.searches <= 9 + 4
    with open_catalog(Settings({"FORMHUNTER_CATALOG": FORMHUNTER_CATALOG})) as catalog:
        assert catalog.source(source).recipe["paging"]["depth"] == 87


@pytest.mark.parametrize("first_blank", [1, 4, 10])
@ensureDeferred
async def test_an_outage_neither_finishes_nor_poisons_a_job(first_blank, serve):
    source = await (shelf := Shelf()).learn(serve)
    shelf.blank = range(first_blank, 1000)
    _, stats = await harvest(source, {"JOBDIR": "job"})
    assert not stats["complete"]
    shelf.blank = range(0)
    shelf.books.insert(0, (200, books()[100]))
    lines, stats = await harvest(source, {"JOBDIR": "job"})
    assert (len({line["url"] for line in lines}), len(lines)) == (88, 88)


@ensureDeferred
async def test_a_short_outage_is_waited_out(serve):
    source = await (shelf := Shelf()).learn(serve)
    shelf.blank = range(4, 8)
    lines, stats = await harvest(source, {"FORMHUNTER_OUTAGE_WAIT": 10})
    assert (len(lines), stats["complete"]) == (87, True)


@ensureDeferred
async def test_a_select_without_any_is_covered(serve):
    branches = '<select name="br"><option>north<option>south</select>'
    shelf = Shelf(branches, lambda query, number: (query.get("br") == "south") == (number > 60))
    lines, stats = await harvest(await shelf.learn(serve))
    assert (len(lines), stats["complete"], stats["reason"]) == (87, True, "every_part")


@ensureDeferred
async def test_a_ticked_box_is_covered(serve):
    box = '<label><input type="checkbox" name="av" value="1" checked> On the shelf</label>'
    shelf = Shelf(box, lambda query, number: "av" not in query or number % 4)
    lines, stats = await harvest(await shelf.learn(serve))
    assert (len(lines), stats["reason"]) == (87, "every_part")


@pytest.mark.parametrize("adds", [True, False])
@ensureDeferred
async def test_an_unticked_box_is_listed_only_if_it_adds_records(adds, serve):
    box = '<label><input type="checkbox" name="st" value="1"> Stacks</label>'
    shelf = Shelf(box, lambda query, number: ("st" in query) == adds or number < 40 or number % 4)
    lines, stats = await harvest(await shelf.learn(serve))
    assert (len(lines), stats["complete"]) == (87, True)
    assert adds or shelf.searches <= 9 + 5


@ensureDeferred
async def test_pages_that_failed_are_asked_for_again_when_a_job_resumes(serve):
    source = await (shelf := Shelf()).learn(serve)
    shelf.failing_pages = range(2, 100)
    _, stats = await harvest(source, {"JOBDIR": "job", "RETRY_TIMES": 0}, max_requests=12)
    assert not stats["complete"]
    shelf.failing_pages = range(0)
    lines, stats = await harvest(source, {"JOBDIR": "job"})
    assert (len({line["url"] for line in lines}), len(lines), stats["complete"]) == (87, 87, True)


@ensureDeferred
async def test_a_harvest_that_is_closed_early_is_not_complete(serve):
    source = await Shelf().learn(serve)
    _, stats = await harvest(source, {"CLOSESPIDER_ITEMCOUNT": 3})
    assert (stats["complete"], stats["reason"]) == (False, "interrupted")
