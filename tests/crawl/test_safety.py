import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from tests.running import crawl
from tests.sites import (
    LOGIN_FORM,
    book_results,
    catalogue,
    links,
    paths,
    redirect,
    search_form,
    site,
)


@pytest.mark.parametrize(
    "form",
    [
        LOGIN_FORM,
        search_form("/items/delete"),
        '<form action="/go"><input name="x"><button>OK</button></form>',
        '<form action="/go"><input type="email" name="q"><button>Search</button></form>',
        '<form action="/go"><input type="tel" name="q"><button>Search</button></form>',
    ],
)
@ensureDeferred
async def test_only_a_search_is_submitted(serve, form):
    server = serve(site({"/": form}))
    result = await crawl(server)
    assert result.only()["verdict"] == "not_search"
    assert paths(server) == ["/"]


@ensureDeferred
async def test_a_whole_page_form_is_searched_without_touching_its_login(serve):
    form = """<form method="post" action="/page.aspx">
      <input type="hidden" name="__VIEWSTATE" value="dDwtMTI3OTMzNDM4NDs7Pg==">
      <div><label>User <input name="user"></label><input type="password" name="pass">
        <input type="submit" name="login" value="Log in"></div>
      <div><label>Search the catalogue <input name="q"></label>
        <input type="submit" name="find" value="Search"></div></form>"""
    server = serve(site({"/": form, "/page.aspx": book_results}))
    assert (await crawl(server)).only()["verdict"] == "deep_web"
    posts = [request.form for request in server.requests if request.method == "POST"]
    assert {(post["user"], post["pass"], "login" in post, post["find"]) for post in posts} == {
        ("", "", False, "Search")
    }


@pytest.mark.parametrize(("method", "sends"), [("post", 1), ("get", 2)])
@ensureDeferred
async def test_a_post_is_never_sent_again(serve, method, sends):
    server = serve(site({"/": search_form(method=method), "/search": Response("Oops", 502)}))
    await crawl(server)
    sent = [(r.target, r.body) for r in server.requests if r.path == "/search"]
    assert {sent.count(each) for each in sent} == {sends}


@ensureDeferred
async def test_links_that_act_are_not_followed(serve):
    acting = links("/logout", "/cart/add/7", "/post/3?action=delete", ("/s/9", "Sign out"))
    scripted = '<a href="/post/4" data-method="delete">x</a><a href="/p" data-confirm="Sure?">y</a>'
    server = serve(site({"/": acting + scripted + links("/bye"), "/bye": redirect("/logout")}))
    await crawl(server)
    assert paths(server) == ["/", "/bye"]


@ensureDeferred
async def test_a_form_that_turns_unsafe_is_not_submitted_again(serve):
    token = '<input type="hidden" name="csrf" value="abc">'
    safe = search_form(method="post", extra=token)
    versions = iter([safe])
    pages = {"/": lambda _: next(versions, safe.replace(">Search<", ">Delete all<"))}
    server = serve(catalogue(pages))
    await crawl(server)
    assert paths(server).count("/search") == 1


@ensureDeferred
async def test_each_site_has_its_own_cookies(serve):
    def home(name):
        return Response(search_form(), headers={"Set-Cookie": f"{name}=1"})

    first, second = (serve(catalogue({"/": home(name)})) for name in "ab")
    await crawl(first, second)
    for server, name in ((first, "a"), (second, "b")):
        probes = [request for request in server.requests if request.path == "/search"]
        assert {tuple(probe.cookies) for probe in probes} == {(name,)}
        assert {probe.headers["Referer"] for probe in probes} == {f"{server.url}/"}


@pytest.mark.parametrize(
    "action", ["file:///etc/passwd", "ftp://127.0.0.1/x", "mailto:a@b.example"]
)
@ensureDeferred
async def test_only_http_is_opened(serve, action):
    pages = {"/": search_form(action) + links(action, "/moved"), "/moved": redirect(action)}
    result = await crawl(serve(site(pages)))
    assert result.only()["verdict"] == "not_search"
    assert result.stats["downloader/request_count"] == 3


@ensureDeferred
async def test_consoles_are_off(serve):
    settings = (await crawl(serve(site({"/": "Hello"})))).settings
    assert not settings.getbool("TELNETCONSOLE_ENABLED")
    assert not settings.getbool("REMOTE_CONTROL_ENABLED")
