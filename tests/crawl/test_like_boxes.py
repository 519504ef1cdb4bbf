"""Boxes with the same markup, each sent to its own page."""

from html import escape

import pytest
from pytest_twisted import ensureDeferred

from formhunter.catalog.grouping import databases_of
from formhunter.catalog.opening import open_catalog
from formhunter.correct.edit import Edit, apply
from tests.running import crawl
from tests.sites import links, site

WORDS = ["history", "science", "love", "war", "art", "manager", "engineer", "nurse", "teacher"]
KINDS = ["A guide to", "Essays on", "The story of", "Rethinking"]
BOOKS = [(f"{kind} {word}", f"Ann Lee{word}", 1950 + len(kind)) for word in WORDS for kind in KINDS]
JOBS = [
    (f"{rank} {word}", f"{rank} Works Ltd", f"£{30 + len(rank)},000")
    for word in WORDS[5:]
    for rank in ("Senior", "Junior", "Lead", "Trainee")
]
COLUMNS = {"book": ("Title", "Author", "Year"), "job": ("Job title", "Company", "Salary")}


def box(action=None):
    attribute = "" if action is None else f' action="{action}"'
    return f'<form{attribute}><input name="q"><button>Search</button></form>'


def database(kind, rows, form, frame="", *, lists_all=False):
    def page(request):
        if not (asked := request.query.get("q", "").lower()) and not lists_all:
            return frame + form
        found = "".join(
            f'<tr><td><a href="/{kind}/{escape(title).replace(" ", "-")}">{title}</a></td>'
            f"<td>{name}</td><td>{value}</td></tr>"
            for title, name, value in rows
            if asked in title.lower()
        )
        head = "".join(f"<th>{each}</th>" for each in COLUMNS[kind])
        count = f"<p>{found.count('<tr>')} results found</p><table><tr>{head}</tr>{found}</table>"
        return frame + form + (count if found else "<p>No results found.</p>")

    return page


def two_databases(form, home=""):
    pages = {"/books/": database("book", BOOKS, form), "/jobs/": database("job", JOBS, form)}
    return {"/": home + links(("/books/", "Books"), ("/jobs/", "Jobs")), **pages}


def sources(result):
    lines = (line for line in result.lines if line["verdict"] == "deep_web")
    return {line["page_url"].split("/", 3)[3]: line["id"] for line in lines}


def pages_queried(requests):
    return {request.path for request in requests if request.query}


@pytest.mark.parametrize(("action", "home"), [(None, ""), ("?", ""), ("#", box(""))])
@ensureDeferred
async def test_two_databases_are_two_sources(serve, action, home):
    result = await crawl(serve(site(two_databases(box(action), home))), spider="forms")
    assert sources(result).keys() == {"books/", "jobs/"}
    with open_catalog(result.settings) as catalog:
        assert len(databases_of(catalog.sources())) == 2


@ensureDeferred
async def test_no_box_is_tried_past_the_limit_on_probed_forms(serve):
    server = serve(site(two_databases(box())))
    result = await crawl(server, spider="forms", settings={"FORMHUNTER_MAX_PROBED_FORMS": 1})
    assert len(pages_queried(server.requests)) == 1
    assert [line["reason"] for line in result.lines] == ["structured_records", "probe_budget"]


@ensureDeferred
async def test_a_correction_of_the_first_leaves_the_second_a_source(serve):
    server = serve(site(two_databases(box())))
    known = sources(first := await crawl(server, spider="forms"))
    with open_catalog(first.settings) as catalog:
        apply(catalog, known["books/"], Edit(verdict="not_search"))
    asked = len(server.requests)
    assert sources(await crawl(server, spider="forms")) == {"jobs/": known["jobs/"]}
    assert pages_queried(server.requests[asked:]) == {"/jobs/"}


@ensureDeferred
async def test_each_keeps_its_id_whichever_is_met_first(serve):
    server = serve(site(two_databases(box())))
    books, jobs = (f"{server.url}/{name}/" for name in ("books", "jobs"))
    known = sources(await crawl(books)) | sources(await crawl(jobs))
    assert len(set(known.values())) == 2
    assert sources(await crawl(jobs, books)) == sources(await crawl(books, jobs)) == known


@ensureDeferred
async def test_a_recheck_repairs_the_second_and_leaves_the_first(serve):
    pages = two_databases(box())
    known = sources(await crawl(serve(site(pages)), spider="forms"))
    old = pages["/jobs/"]
    pages["/jobs/"] = lambda request: old(request).replace("/job/", "/vacancy/")
    result = await crawl(spider="recheck", source=known["jobs/"])
    assert [(x["id"], x["status"]) for x in result.lines] == [(known["jobs/"], "active")]
    assert result.lines[0]["changes"]


@pytest.mark.parametrize("others", ["search too", "ignore it", "are shelves"])
@ensureDeferred
async def test_a_site_wide_box_is_one_source_and_is_tried_on_few_pages(serve, others):
    menu = links(*(f"/{word}{letter}" for word in WORDS for letter in "abc"))
    whole = database("book", BOOKS, box(), menu)
    shelves = database("book", [each for each in BOOKS if "war" in each[0]], box(), lists_all=True)
    other = {"search too": whole, "ignore it": menu + box(), "are shelves": shelves}[others]
    server = serve(site({"/": whole, "/robots.txt": "", "*": other}))
    result = await crawl(server, stop="never")
    assert (len(result.lines), list(sources(result))) == (1, [""])
    assert result.report.pages >= 28
    assert len(pages_queried(server.requests)) == 3
    assert sum(bool(request.query) for request in server.requests) <= 10


@ensureDeferred
async def test_a_site_wide_box_keeps_its_id_from_another_seed(serve):
    server = serve(site({"*": database("book", BOOKS, box()), "/robots.txt": ""}))
    assert (await crawl(server)).only()["id"] == (await crawl(f"{server.url}/help")).only()["id"]


@pytest.mark.parametrize(("count", "found", "warnings"), [(2, 2, 0), (9, 6, 1)])
@ensureDeferred
async def test_shelves_that_search_only_their_own_goods_are_sources(
    serve, caplog, count, found, warnings
):
    def goods(n):
        return [(f"{title} {'abcdefghi'[n] * 4}", *rest) for title, *rest in BOOKS]

    shelves = {f"/shelf/{n}": database("book", goods(n), box()) for n in range(count)}
    result = await crawl(serve(site({"/": links(*shelves), **shelves})), stop="never")
    assert len(sources(result)) == len(result.lines) == found
    assert caplog.text.count("is tried on no more") == warnings


@pytest.mark.parametrize("acting", ["/a", "/b"])
@ensureDeferred
async def test_a_box_that_may_have_acted_is_sent_to_no_further_page(serve, acting):
    def thanks(request):
        return "<p>Thank you. Your request has been sent.</p>" if request.query else box()

    pages = {f"/{name}": database("book", BOOKS, box()) for name in "abc"} | {acting: thanks}
    server = serve(site({"/": links(*pages), **pages}))
    await crawl(server, stop="never")
    queries = [request.path for request in server.requests if request.query]
    assert (queries.count(acting), queries[-1]) == (1, acting)
    for retest, times in (False, 1), (True, 2):
        result = await crawl(server, stop="never", retest=retest)
        assert result.only(reason="acknowledged")["page_url"].endswith(acting)
        assert sum(r.path == acting and bool(r.query) for r in server.requests) == times
