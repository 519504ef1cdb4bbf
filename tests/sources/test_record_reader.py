"""Record pages are read for one request each, and a record is gone only with proof."""

import json
from html import escape

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.records import books
from formhunter.demo.server import Response
from formhunter.net.failures import FetchError
from formhunter.results.model import Record
from formhunter.sources.client import GLANCE, open_client
from formhunter.sources.record_reader import RecordReader
from formhunter.topics import bundled_topics
from tests.sites import LOGIN_FORM, paths, redirect
from tests.sources.test_client import on_engine
from tests.sources.test_paging import HEAD, recipe_of

BOOK = next(topic for topic in bundled_topics() if topic.name == "Book")
BOOKS = {str(book["id"]): book for book in books()[:24]}
FIRST, SECOND, *_, LAST = BOOKS
MISSING = Response("<h1>Not found</h1>", 404)


def plain(book, more=""):
    values = "".join(
        f"<dt>{label}</dt><dd>{escape(str(book[label.lower()]))}</dd>"
        for label in ("Author", "Year", "ISBN")
    )
    title = escape(book["title"])
    return (
        f"<html><title>{title}</title><body><h1>{title}</h1>{more}<dl>{values}</dl></body></html>"
    )


class Library:
    """A catalogue whose pages can be replaced: by ID in `pages`, or all of them by `design`."""

    def __init__(self):
        self.pages, self.design, self.folder, self.robots = {}, plain, "book", ""
        self.link = '<a href="/{folder}/{id}">{title}</a>'
        self.is_down = False

    def __call__(self, request):
        folder, _, number = request.path.strip("/").partition("/")
        if folder == "robots.txt":
            return Response(self.robots)
        if self.is_down:
            return Response("Down", 500)
        if folder in ("find", ""):
            links = (self.link.format(folder=self.folder, **book) for book in BOOKS.values())
            rows = "".join(f"<tr><td>{link}</td><td>Someone</td></tr>" for link in links)
            return Response(f"<div></div><div><table>{HEAD}{rows}</table></div>")
        if folder != self.folder or number not in BOOKS:
            return MISSING
        page = self.pages.get(number) or self.design(BOOKS[number])
        page = page(request) if callable(page) else page
        return Response(page) if isinstance(page, str) else page


@pytest.fixture
def library(serve):
    return serve(Library())


def recipe_for(server):
    request = {"page_url": server.url, "form_id": "f", "method": "GET"}
    layout = {
        "kind": "html",
        "record": "//div[2]/table/tr",
        "titles": ["./td[1]/a"],
        "link": "./td[1]/a",
    }
    return recipe_of({"kind": "form", "action": f"{server.url}/find", **request}, layout)


async def with_reader(server, work, recipe=None):
    """What `work(reader, records, client)` gives once the listing is read and `learn` has run."""

    async def run(crawler):
        with open_client(crawler, recipe or recipe_for(server)) as client:
            reader = RecordReader(client, BOOK)
            page = await anext(client.walk({"q": "e"}, GLANCE))
            await reader.learn(page.records)
            return await work(reader, dict(zip(BOOKS, page.records, strict=True)), client)

    return await on_engine(run, FORMHUNTER_OUTAGE_WAIT=0)


async def read_last(reader, records, _):
    return await reader.read(records[LAST])


async def read_all(reader, records, _):
    return [await reader.read(record) for record in records.values()]


@ensureDeferred
async def test_each_page_is_fetched_once_and_completes_its_record(library):
    readings = await with_reader(library, read_all)
    found = [(each.record.title, each.record.fields["year"]) for each in readings]
    assert found == [(book["title"], int(book["year"])) for book in BOOKS.values()]
    assert sorted(paths(library)) == sorted(["/find", *(f"/book/{n}" for n in BOOKS)])


@ensureDeferred
async def test_a_stored_template_is_not_learned_again(library):
    async def recipe_of_client(_reader, _records, client):
        return client.recipe

    recipe = await with_reader(library, recipe_of_client)
    before = len(paths(library))
    assert (await with_reader(library, read_last, recipe)).state == "read"
    assert paths(library)[before:] == ["/find", f"/book/{LAST}"]


@ensureDeferred
async def test_a_page_that_has_not_changed_is_not_sent_again(library):
    def page(request):
        if request.headers.get("If-None-Match") == '"7"':
            return Response("", 304)
        return Response(plain(BOOKS[LAST]), headers={"ETag": '"7"'})

    async def twice(reader, records, _):
        return await reader.read(records[LAST], (await reader.read(records[LAST])).validators)

    library.app.pages[LAST] = page
    reading = await with_reader(library, twice)
    assert (reading.state, reading.validators) == ("unchanged", {"etag": '"7"'})


EXPIRED = plain(BOOKS[LAST], "<p>This listing has expired.</p>")
OUTCOMES = [
    (MISSING, "gone", "http_404"),
    (Response("", 410), "gone", "http_410"),
    ("<h1>Sorry</h1><p>This title is no longer available.</p>", "gone", "says_removed"),
    (EXPIRED, "gone", "says_removed"),
    (plain(BOOKS[LAST], "<p>This title is no longer available.</p>"), "read", ""),
    (plain(BOOKS[LAST], "<p>Tell us if this listing has expired.</p>"), "read", ""),
    (plain(BOOKS[LAST], '<a href="/report">This listing has expired</a>'), "read", ""),
    (redirect("/"), "other_record", "redirected"),
    (redirect("/find?q=e"), "other_record", "redirected"),
    (redirect(f"/book/{SECOND}"), "other_record", "other_record"),
    (plain(BOOKS[FIRST]), "other_record", "other_record"),
    (redirect("/cart/add?id=3"), "refused", "unsafe_redirect"),
    (Response(b"%PDF-1.4", headers={"Content-Type": "application/pdf"}), "refused", "not_a_page"),
    (f"<h1>Log in</h1>{LOGIN_FORM}", "refused", "login_wall"),
    ('<div id="app"></div><script src="/app.js"></script>', "refused", "needs_browser"),
    (Response("Oops", 500), "failed", "http_500"),
    ("<h1>Service unavailable</h1>", "failed", "error_page"),
]


@pytest.mark.parametrize(("page", "state", "reason"), OUTCOMES, ids=range(len(OUTCOMES)))
@ensureDeferred
async def test_what_one_page_shows(library, page, state, reason):
    library.app.pages[LAST] = page
    reading = await with_reader(library, read_last)
    assert (reading.state, reading.reason) == (state, reason)


@ensureDeferred
async def test_a_notice_that_every_page_shows_is_none(library):
    library.app.design = lambda book: plain(book, "<p>This listing has expired.</p>")
    assert {each.state for each in await with_reader(library, read_all)} == {"read"}


@ensureDeferred
async def test_nothing_is_gone_when_every_page_is_missing(library):
    states = []

    async def work(reader, records, _):
        library.app.design = lambda _: MISSING
        for record in records.values():
            states.append((await reader.read(record)).state)

    assert "in a row" in (await with_reader(library, work)).detail
    assert "gone" not in states


@ensureDeferred
async def test_a_page_that_was_missing_for_a_moment_is_not_gone(library):
    answers = iter([MISSING, plain(BOOKS[LAST])])
    library.app.pages[LAST] = lambda _: next(answers)
    assert (await with_reader(library, read_last)).state == "failed"


@pytest.mark.parametrize("old", ["/title/7", "/book/7-emma", "/book/7.html", "/book?id=7"])
@ensureDeferred
async def test_a_record_at_an_address_of_an_earlier_scheme_is_not_gone(library, old):
    async def work(reader, *_):
        return await reader.read(Record("Emma", library.url + old))

    assert (await with_reader(library, work)).state in ("refused", "failed")


@ensureDeferred
async def test_a_stored_record_is_read_without_its_listing(library):
    async def run(crawler):
        with open_client(crawler, recipe_for(library)) as client:
            reader = RecordReader(client, BOOK)
            stored = [Record(BOOKS[LAST]["title"], f"{library.url}/book/{n}") for n in (LAST, 999)]
            return [(await reader.read(record)).state for record in stored]

    assert await on_engine(run) == ["read", "gone"]


@pytest.mark.parametrize(
    "link",
    [
        '<a href="/{folder}/{id}" data-method="post">{title}</a>',
        '<a href="/{folder}/{id}" onclick="return confirm(1)">{title}</a>',
        '<a href="/{folder}/{id}?action=delete">{title}</a>',
        "<a>{title}</a>",
    ],
)
@ensureDeferred
async def test_a_link_that_may_act_is_never_followed(library, link):
    async def work(reader, records, client):
        stored = await reader.read(Record("Emma", f"{library.url}/book/999"))
        return [stored, *await read_all(reader, records, client)]

    library.app.link = link
    assert {each.state for each in await with_reader(library, work)} == {"refused"}
    assert set(paths(library)) == {"/find"}


@ensureDeferred
async def test_another_site_is_not_asked(library, serve):
    other = serve(Library())
    library.app.pages[LAST] = redirect(f"{other.url}/book/{LAST}")
    assert (await with_reader(library, read_last)).state == "refused"
    library.app.link = f'<a href="{other.url}/book/{{id}}">{{title}}</a>'
    assert (await with_reader(library, read_last)).reason == "offsite"
    assert not other.requests


@ensureDeferred
async def test_robots_txt_is_obeyed(library):
    library.app.robots = "User-agent: *\nDisallow: /book/"
    assert {each.reason for each in await with_reader(library, read_all)} == {"robots_txt"}
    assert paths(library) == ["/find"]


@pytest.mark.parametrize("reason", ["outage", "max_requests", "blocked"])
@ensureDeferred
async def test_what_ends_the_run_is_raised(library, reason):
    async def work(reader, records, client):
        library.app.is_down = reason == "outage"
        library.app.pages[LAST] = Response("<h1>Are you a robot?</h1>", 403)
        client.session.max_requests = client.session.requests if reason == "max_requests" else None
        await reader.read(records[LAST])

    error = await with_reader(library, work)
    assert (type(error), error.reason) == (FetchError, reason)


@ensureDeferred
async def test_a_redesign_empties_no_record(library):
    async def work(reader, records, _):
        library.app.design = lambda book: f"<h1>{escape(book['title'])}</h1>"
        return await reader.read(records[LAST])

    reading = await with_reader(library, work)
    assert (reading.state, reading.reason) == ("failed", "layout_changed")


@ensureDeferred
async def test_records_that_lack_a_value_cost_one_more_request_in_all(library):
    for number in (SECOND, LAST):
        library.app.pages[number] = plain(BOOKS[number]).partition("<dt>ISBN")[0]
    readings = await with_reader(library, read_all)
    assert {each.state for each in readings} == {"read"}
    assert len(paths(library)) <= len(BOOKS) + 2


@ensureDeferred
async def test_no_cookie_gets_into_a_value(library):
    secret = "a81bc81bdead4e5dabff90865d1e13b1"
    body = plain(BOOKS[LAST]).replace("<dl>", f"<dl><dt>Shelf</dt><dd>B {secret}</dd>")
    headers = {"Set-Cookie": f"sid={secret}", "ETag": f'"{secret}"'}
    library.app.pages[LAST] = Response(body, headers=headers)
    reading = await with_reader(library, read_last)
    assert reading.state == "read"
    assert secret not in repr(reading)


@pytest.mark.parametrize("envelope", ["{}", '{{"ok": true, "data": {}}}'])
@ensureDeferred
async def test_an_address_that_answers_with_json_is_read(library, envelope):
    def design(book):
        return Response(envelope.format(json.dumps(book)), 200, {"Content-Type": "text/json"})

    library.app.design = design
    library.app.pages[LAST] = design(BOOKS[FIRST])
    first, *_, last = await with_reader(library, read_all)
    assert (first.record.fields["year"], last.state) == (1963, "other_record")
    assert first.record.fields["isbn"] == BOOKS[FIRST]["isbn"]


@ensureDeferred
async def test_a_template_from_too_few_pages_is_stored_once_more_are_offered(library):
    async def run(crawler):
        with open_client(crawler, recipe_for(library)) as client:
            reader = RecordReader(client, BOOK)
            records = (await anext(client.walk({"q": "e"}, GLANCE))).records
            await reader.learn(records[:1])
            early = client.recipe.record_page, (await reader.read(records[0])).state
            await reader.learn(records)
            return early, client.recipe.record_page

    early, template = await on_engine(run)
    assert early == (None, "read")
    assert template is not None


@ensureDeferred
async def test_pages_that_a_script_draws_are_soon_left_alone(library):
    library.app.design = lambda _: '<div id="app"></div><script src="/app.js"></script>'
    assert {each.reason for each in await with_reader(library, read_all)} == {"needs_browser"}
    assert len(paths(library)) < len(BOOKS)
