import json
from dataclasses import replace
from secrets import token_hex

import pytest
from pytest_twisted import ensureDeferred
from scrapy.crawler import CrawlerRunner
from scrapy.settings import Settings

from formhunter.demo import SITES, layouts
from formhunter.demo.hosting import practice_site_at
from formhunter.demo.records import books, find
from formhunter.demo.searchable import SearchableSite
from formhunter.demo.server import Response
from formhunter.demo.sites import library
from formhunter.net.failures import FetchError
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.sources.client import open_client
from formhunter.spiders.engine import CommandSpider
from tests.recipes.stored import version_1
from tests.running import crawl
from tests.sites import LOGIN_FORM, catalogue, paths, redirect, search_form, site

DESIGN = replace(library.design(), advanced_fields=())
BOOKS = books()


async def on_engine(work, **chosen):
    """What `work` returns or raises, given a running crawler."""
    outcome = []

    async def run(crawler):
        try:
            outcome.append(await work(crawler))
        except Exception as error:
            outcome.append(error)

    settings = Settings()
    settings.setmodule("formhunter.settings")
    settings.update(chosen)
    await CrawlerRunner(settings).crawl(CommandSpider, task=run)
    return outcome[0]


async def ask(recipe, words):
    async def work(crawler):
        with practice_site_at(recipe.request.page_url), open_client(crawler, recipe) as client:
            return [page async for page in client.pages(recipe.values_for(words))]

    return await on_engine(work)


def uncapped(server):
    """The stored recipe, knowing that the five hits which every word has are no limit."""
    return Recipe.from_json({**version_1(server.url), "paging": {"depth": 50}})


async def learn(server):
    line = (await crawl(server, stop="form")).only(verdict="deep_web")
    assert line["evidence"]["recipe"]["check"] == "passed"
    assert (
        line["evidence"]["recipe"]["checked_on"] not in line["evidence"]["recipe"]["learned_from"]
    )
    return Recipe.from_json(line["recipe"])


def titles(pages):
    assert isinstance(pages, list), repr(pages)
    return [record.title for page in pages for record in page.records]


def hits(words):
    return find(BOOKS, DESIGN.fields, {"q": words})


def expected(words):
    return [book["title"] for book in hits(words)]


def table(found):
    rows = "".join(
        '<tr><td><a href="/book/{id}">{title}</a></td><td>{author}</td><td>{year}</td></tr>'.format(
            **book
        )
        for book in found
    )
    return f"<table><tr><th>Title</th><th>Author</th><th>Year</th></tr>{rows}</table>"


def listing(words, start=0, pager="", nothing="<p>No results found.</p>"):
    if not (found := hits(words)):
        return f"<h1>Catalogue</h1>{nothing}"
    pager = pager if start + 10 < len(found) else ""
    return f"<h1>Catalogue</h1><p>{len(found)} books found</p>{table(found[start:][:10])}{pager}"


@ensureDeferred
async def test_a_stored_recipe_is_asked_with_one_request(serve):
    server = serve(catalogue())
    (page,) = await ask(uncapped(server), "war")
    assert page.is_complete
    first = page.records[0]
    assert (page.total, len(page.records), page.has_next) == (5, 5, False)
    assert (first.title, first.url) == ("A short guide to war", f"{server.url}/book/war0")
    assert first.fields["year"] == 1953
    assert paths(server) == ["/search"]


@pytest.mark.parametrize("name", ["bookshop", "careers"])
@ensureDeferred
async def test_practice_sites_page_to_the_end(serve, name):
    app = SITES[name]()
    server = serve(app)
    recipe = await learn(server)
    pages = await ask(recipe, "e")
    assert len(titles(pages)) == pages[0].total > 100
    assert [page.is_complete for page in pages] == [False] * (len(pages) - 1) + [True]
    assert [page.has_next for page in pages] == [True] * (len(pages) - 1) + [False]
    for page in pages:  # these would hold on to a tree, or be unredacted
        assert (page.rows, page.title_elements, page.frame, page.next_url) == ((), (), "", None)
    assert not app.changes
    sent = [v for r in server.requests for v in (*r.cookies.values(), r.form.get("csrf_token"))]
    assert not [secret for secret in sent if secret and secret in json.dumps(recipe.to_json())]


def by_cookie():
    def search(request):
        cookie = f"q={request.form['q']}"
        return Response("", 302, {"Location": "/results", "Set-Cookie": cookie})

    def results(request):
        query, _, start = request.cookies["q"].partition("-")
        start = int(start or 0) + 10 * ("more" in request.query)
        body = listing(query, start, '<a href="/results?more=1">Next</a>')
        return Response(body, headers={"Set-Cookie": f"q={query}-{start}"})

    return {"/": search_form(method="post"), "/search": search, "/results": results}


def by_post():
    tokens = set()

    def form(_):
        tokens.add(token := token_hex(16))
        return search_form(method="post", extra=f'<input type=hidden name=csrf value="{token}">')

    def search(request):
        tokens.remove(request.form["csrf"])
        number = int(request.form.get("page", 1))
        pager = f'<form method=post><button name=page value="{number + 1}">Next</button></form>'
        return listing(request.form["q"], 10 * (number - 1), pager)

    return {"/": form, "/search": search}


def by_json_offset():
    def search(request):
        found, start = hits(request.query["q"]), int(request.query.get("offset", 0))
        body = {
            "total": len(found),
            "offset": start,
            "results": list(map(dict, found[start:][:10])),
        }
        return Response(json.dumps(body), headers={"Content-Type": "application/json"})

    return {"/": search_form(), "/search": search}


def with_mislabelled_previous():
    def search(request):
        words, start = request.query["q"], int(request.query.get("at", 0))
        link = '<a aria-label="next page" href="?q={}&at={}">{}</a>'
        back = link.format(words, start - 10, "Back") if start else ""
        more = link.format(words, start + 10, "Next") if start + 10 < len(hits(words)) else ""
        return listing(words, start) + back + more

    return {"/": search_form(), "/search": search}


def after_a_visit():
    def search(request):
        if "seen" not in request.cookies:
            return redirect("/")
        words, start = request.query["q"], int(request.query.get("start", 0))
        return listing(words, start, f'<a href="?q={words}&start={start + 10}">Next</a>')

    return {"/": Response(search_form(), headers={"Set-Cookie": "seen=1"}), "/search": search}


@pytest.mark.parametrize(
    "pages", [by_cookie, by_post, by_json_offset, with_mislabelled_previous, after_a_visit]
)
@ensureDeferred
async def test_ways_of_paging(serve, pages):
    answer = await ask(await learn(serve(site(pages()))), "the")
    assert titles(answer) == expected("the")
    assert len(answer) > 2
    assert not answer[-1].has_next


@ensureDeferred
async def test_a_next_link_to_the_same_page_is_no_end(serve):
    def search(request):
        words = request.query["q"]
        return listing(words, 0, f'<a href="?q={words}&n={token_hex(2)}">Next</a>')

    recipe = await learn(serve(site({"/": search_form(), "/search": search})))
    assert (await ask(recipe, "the")).reason == "paging_changed"


@pytest.mark.parametrize("redirects", [True, False])
@ensureDeferred
async def test_a_single_hit_on_its_own_page(serve, redirects):
    book = BOOKS[3]
    own = "<h1>{title}</h1><p>By {author}</p><p>ISBN: {isbn}</p>".format(**book)

    def search(request):
        if request.query["q"] == book["isbn"]:
            return redirect("/book/3") if redirects else own
        return listing(request.query["q"])

    recipe = await learn(serve(site({"/": search_form(), "/search": search, "/book/3": own})))
    assert titles(await ask(recipe, book["isbn"])) == [book["title"]]


@pytest.mark.parametrize("label", ["Title", "Book title"])
@ensureDeferred
async def test_a_single_hit_whose_page_labels_its_title(serve, label):
    book = BOOKS[3]
    facts = {"Series title": "Classics", label: book["title"], "Author": book["author"]}
    own = "<h1>Full record</h1>" + "".join(f"<p><b>{k}:</b> {v}</p>" for k, v in facts.items())
    pages = {
        "/": search_form(),
        "/search": lambda r: (
            redirect("/book/3") if r.query["q"] == "0003" else listing(r.query["q"])
        ),
        "/book/3": f"{own}<p><b>Shelf:</b> 0003</p>",
    }
    assert titles(await ask(await learn(serve(site(pages))), "0003")) == [book["title"]]


@pytest.mark.parametrize(
    "nothing",
    ["", "<p>No results found.</p>" + table(BOOKS[-4:]), table(BOOKS[-4:])],
    ids=["silent", "recommendations", "silent recommendations"],
)
@ensureDeferred
async def test_a_true_empty_answer_is_no_results(serve, nothing):
    pages = {"/": search_form(), "/search": lambda r: listing(r.query["q"], nothing=nothing)}
    (page,) = await ask(await learn(serve(site(pages))), "xylophone")
    assert (page.records, page.total, page.has_next) == ((), 0, False)


def redesigned(records=BOOKS, **changes):
    return SearchableSite(replace(DESIGN, **changes), records)


def rerouted(search):
    app = redesigned()
    app.routes["/search"] = lambda request: search(app, request)
    return app


def reclassed(app, request):
    answer = app.search(request)
    return replace(answer, body=answer.body.replace(b'"hits"', b'"found"'))


RENAMED = (replace(DESIGN.fields[0], name="terms"),)
REDESIGNS = {
    "field renamed": redesigned(fields=RENAMED),
    "field renamed, so that nothing is found": redesigned([], fields=RENAMED),
    "query lost": rerouted(lambda app, request: app.search(replace(request, query={}))),
    "query ignored": rerouted(lambda app, request: app.search(replace(request, query={"q": "e"}))),
    "cards": redesigned(listing=layouts.cards),
    "columns reordered": redesigned(columns=dict(reversed(DESIGN.columns.items()))),
    "classes renamed": rerouted(reclassed),
    "action moved": redesigned(action="/find"),
    "redirect home": rerouted(lambda *_: redirect("/")),
    "method refused": rerouted(lambda *_: Response("", 405)),
}
FAILURES = {
    "login_wall": rerouted(lambda *_: Response(f"<h1>Please log in</h1>{LOGIN_FORM}")),
    "http_500": rerouted(lambda *_: Response("", 500)),
}


@ensureDeferred
async def test_a_recipe_that_no_longer_fits_says_so(serve):
    apps = [redesigned()]
    recipe = await learn(serve(lambda request: apps[-1](request)))
    assert titles(await ask(recipe, "the")) == expected("the")
    for name, app in REDESIGNS.items():
        apps.append(app)
        for words in ("the", "dickens", BOOKS[3]["isbn"]):
            assert isinstance(await ask(recipe, words), StaleRecipeError), (name, words)
    for reason, app in FAILURES.items():
        apps.append(app)
        error = await ask(recipe, "the")
        assert isinstance(error, FetchError)
        assert error.reason == reason


@ensureDeferred
async def test_a_recipe_cannot_send_a_form_that_the_gate_refuses(serve):
    form = '<form action="/search" method="post"><input name="q"><button>Subscribe</button></form>'
    server = serve(catalogue({"/": form}))
    stored = version_1(server.url)
    stored["request"]["method"] = "POST"
    assert (await ask(Recipe.from_json(stored), "war")).reason == "form_changed"
    assert paths(server) == ["/"]


@ensureDeferred
async def test_a_recipe_that_fails_its_check_is_withheld(serve):
    headings = iter(["Title", "Name", "Work", "Book", "Item", "Volume", "Entry", "Text", "Piece"])

    def search(request):
        return listing(request.query["q"]).replace("Title", next(headings))

    line = (await crawl(serve(catalogue({"/search": search})))).only(verdict="deep_web")
    assert (line["recipe"], line["evidence"]["recipe"]["check"]) == (None, "failed")


@ensureDeferred
async def test_a_second_query_cannot_take_over_the_cookie(serve):
    def search(request):
        cookie = f"q={request.query['q']}"
        return Response("", 302, {"Location": "/results", "Set-Cookie": cookie})

    def results(request):
        start = int(request.query.get("start", 0))
        return listing(request.cookies["q"], start, f'<a href="?start={start + 10}">Next</a>')

    recipe = await learn(serve(site({"/": search_form(), "/search": search, "/results": results})))

    async def work(crawler):
        with open_client(crawler, recipe) as client:
            pages = []
            async for page in client.pages({"q": "ar"}):  # which "start" in the link holds too
                pages.append(page)
                await anext(client.pages({"q": "love"}))
            return pages

    assert len(expected("ar")) > 10
    assert titles(await on_engine(work)) == expected("ar")


def changing(state):
    """Cards without labels, which change as `state` says."""

    def search(request):
        words, start = request.query["q"], int(request.query.get("start", 0))
        found = hits(words)
        if start and state.get("empty_pages"):
            state["empty_pages"] -= 1
            found = []
        if not found[start:]:
            return "<p>No results found.</p>"
        lines = "<p>Penguin</p><p>{year}</p>"
        lines = "<p>{year}</p><p>Penguin</p>" if state.get("swapped") else lines
        card = '<div class=card><h3><a href="/book/{id}">{title}</a></h3><p>by {author}</p>'
        cards = "".join(f"{card}{lines}</div>".format(**book) for book in found[start:][:10])
        count = f"<p>{len(found)} books found</p>" if state.get("counts") else ""
        onward = state.get("pager", f'<a href="?q={words}&start={start + 10}">Next</a>')
        return f"{count}<div class=results>{cards}</div>{onward if found[start + 10 :] else ''}"

    return site({"/": search_form(), "/search": search})


@pytest.mark.parametrize(
    ("counts", "change", "outcome"),
    [
        (True, {"empty_pages": 1}, expected("the")),
        (True, {"empty_pages": 1000}, (FetchError, "cut_short")),
        (False, {"pager": "<button>Load more</button>"}, expected("the")),
        (False, {}, expected("the")),
        (True, {"swapped": True}, (StaleRecipeError, "layout_changed")),
    ],
)
@ensureDeferred
async def test_records_and_fields_are_not_lost_in_silence(serve, counts, change, outcome):
    state = {"counts": counts}
    recipe = await learn(serve(changing(state)))
    state.update(change)
    got = await ask(recipe, "the")
    assert (titles(got) if isinstance(got, list) else (type(got), got.reason)) == outcome


@ensureDeferred
async def test_an_error_in_json_is_an_outage(serve):
    pages, said = by_json_offset(), {}

    def search(request):
        body = json.dumps({**said, "total": 0, "results": []})
        is_down = said and request.query["q"] == "xylophone"
        headers = {"Content-Type": "application/json"}
        return Response(body, headers=headers) if is_down else pages["/search"](request)

    recipe = await learn(serve(site({**pages, "/search": search})))
    for error in ({"error": "backend down"}, {"errors": [{"code": 7}]}, {"success": False}):
        said = error
        assert (await ask(recipe, "xylophone")).reason == "error_page"
    for harmless in ({"error": None}, {"error": "No results found"}):
        said = harmless
        assert titles(await ask(recipe, "xylophone")) == []
