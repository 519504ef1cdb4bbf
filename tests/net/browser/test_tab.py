import json

from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from formhunter.net import browser
from tests.net.browser.driving import drive, script
from tests.sites import paths, redirect, site

APP = """<link rel=stylesheet href=look.css><img src=logo.png><input id=q><ul></ul>
<p class=gone>Nothing found</p><x-card><b>slotted</b></x-card><script src=app.js></script>"""
CODE = """
document.querySelector("x-card").attachShadow({mode: "open"}).innerHTML = "<h2><slot></slot></h2>";
document.cookie = "drawn=yes; path=/";
q.oninput = () => setTimeout(async () => {
  const answer = await fetch("/api", {method: "POST", body: JSON.stringify({q: q.value}),
                                      headers: {"X-Seen": document.cookie}});
  document.querySelector("ul").innerHTML = `<li>${(await answer.json()).title}`;
}, 500);
"""


@ensureDeferred
async def test_a_search_drawn_by_script(chromium, serve):
    def api(request):
        found = {"title": f"Über {json.loads(request.body)['q']}"}
        return Response(
            json.dumps(found, ensure_ascii=False), 200, {"Content-Type": "application/json"}
        )

    pages = {
        "/": Response("", 302, {"Location": "/app/", "Set-Cookie": "visit=7"}),
        "/app/": APP,
        "/app/app.js": script(CODE),
        "/app/look.css": Response(".gone {display: none}", 200, {"Content-Type": "text/css"}),
        "/api": api,
    }
    server = serve(site(pages))

    async def steps(session):
        async with browser.open_tab(session, f"{server.url}/#/find") as tab:
            with tab.querying("rivers"):
                await tab.page.fill("#q", "rivers")
                await tab.settle()
            page = await tab.snapshot()
        assert tab.page.is_closed()
        assert page.url == f"{server.url}/app/#/find"
        assert page.root.xpath("//li/text()") == ["Über rivers"]
        assert page.root.xpath("//*[@hidden]/text()") == ["Nothing found"]
        assert page.root.xpath("//x-card/h2//b/text()") == ["slotted"]
        assert [(each.kind, each.method) for each in tab.exchanges] == [
            ("document", "GET"),
            ("fetch", "POST"),
        ]
        assert tab.exchanges[1].body == b'{"q":"rivers"}'
        assert tab.exchanges[1].text == '{"title": "Über rivers"}'
        async with browser.open_tab(session, f"{server.url}/app/") as tab:
            assert (await tab.snapshot()).root.xpath("//h2")

    crawler = await drive(steps)
    assert sorted(paths(server)) == ["/", "/api", "/app/", "/app/", "/app/app.js", "/app/look.css"]
    (query,) = [request for request in server.requests if request.path == "/api"]
    assert query.cookies == {"visit": "7", "drawn": "yes"}
    assert "visit=7" in query.headers["X-Seen"]
    assert {each.headers["User-Agent"] for each in server.requests} == {
        crawler.settings["USER_AGENT"]
    }
    assert crawler.stats.get_value("playwright/browser_count") == 1


@ensureDeferred
async def test_a_posted_search_lands_where_it_is_redirected(chromium, serve):
    form = "<form method=post action=/find><input name=q></form>"
    server = serve(site({"/": form, "/find": redirect("/hits/1?a=b&c", 303), "/hits/1": "<p>Hit"}))

    async def steps(session):
        async with browser.open_tab(session, server.url) as tab:
            with tab.querying("rivers"):
                await tab.page.fill("input", "rivers")
                await tab.page.press("input", "Enter")
                await tab.settle()
            page = await tab.snapshot()
        assert (page.url, page.root.text_content()) == (f"{server.url}/hits/1?a=b&c", "Hit")

    await drive(steps)
    assert paths(server) == ["/", "/find", "/hits/1"]
