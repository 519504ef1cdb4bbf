"""The practice single-page application, from the crawl to its harvest and recheck."""

import json

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.records import Field, find
from formhunter.demo.server import Response
from formhunter.demo.sites import spa
from formhunter.recipes import Recipe
from tests.net.browser.conftest import chromium  # noqa: F401
from tests.running import crawl
from tests.sources.test_client import ask

pytestmark = pytest.mark.usefixtures("chromium")
NO_CHROMIUM = {"FORMHUNTER_CHROMIUM": "missing-chromium"}


@ensureDeferred
async def test_its_crawl_gives_a_recipe_that_harvests_it_with_no_browser(serve):
    app = spa.create()
    server = serve(app)
    line = (await crawl(server)).only(verdict="deep_web")
    assert (line["topic"], line["recipe"]["request"]["kind"]) == ("Book", "endpoint")
    before = len(server.requests)
    done = await crawl(spider="harvest", source=line["id"], max_requests=300, settings=NO_CHROMIUM)
    held = {(b["title"], f"{server.url}/books/{b['id']}", b["author"]) for b in app.records}
    got = {(each["title"], each["url"], each["fields"]["author"]) for each in done.lines}
    assert got <= held
    assert len(got) == len(done.lines) >= 0.95 * len(held)
    assert {request.path for request in server.requests[before:]} == {"/robots.txt", "/api/books"}
    checked = await crawl(spider="recheck", settings=NO_CHROMIUM)
    assert checked.stats["formhunter/recheck/unchanged"] == 1


@ensureDeferred
async def test_an_api_that_needs_the_pages_cookie_is_asked_in_a_browser(serve):
    app = spa.create()

    def guarded(request):
        if request.path == "/":
            return Response(app(request).body, headers={"Set-Cookie": "visitor=known"})
        if request.path == "/api/books" and "visitor" not in request.cookies:
            return Response(json.dumps({"error": "who are you?"}), 401)
        return app(request)

    server = serve(guarded)
    line = (await crawl(server)).only(verdict="deep_web")
    recipe = Recipe.from_json(line["recipe"])
    assert recipe.request.kind == "browser"
    wanted = find(app.records, [Field("q", "", ("title", "author", "subject"))], {"q": "history"})
    assert len(wanted) > spa.PAGE_SIZE
    pages = await ask(recipe, "history")
    assert [r.title for page in pages for r in page.records] == [b["title"] for b in wanted]
    (unchecked,) = (await crawl(spider="recheck", settings=NO_CHROMIUM)).lines
    assert unchecked["reason"] == "needs_browser"

    script = app.routes["/assets/app.js"]
    app.routes["/assets/app.js"] = lambda request: Response(
        script(request).body.replace(b"h3", b"b"), headers=script(request).headers
    )
    assert (await ask(recipe, "history")).reason == "layout_changed"
