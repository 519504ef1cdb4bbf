"""Searches that scripts run, in real Chromium."""

import json
import shutil

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from formhunter.page import Page
from formhunter.prequery.page_forms import distinct_forms
from formhunter.prequery.scripted import handling_of, is_shell, openers
from formhunter.results.rendered import opens_a_hit
from tests.running import crawl
from tests.sites import book_results, catalogue, paths, search_form, site

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not on PATH")

BOX = '<div><input id="box" type="search" placeholder="Search books"></div>'
DRAW = """<div id="out"></div><script>
const draw = books => out.innerHTML = !books.length ? '<p>No results found.</p>' :
  '<table><tr><th>Title<th>Author<th>Year<th>Publisher' + books.map(b =>
  `<tr><td><a href="/book/${b.id}">${b.title}</a><td>${b.author}<td>${b.year}<td>${b.publisher}`
  ).join('') + '</table>';
</script>"""
PARTS = ["A short guide to", "Essays on", "The story of", "Rethinking", "Notes on"]


def api(request):
    word = request.query.get("term", "")
    books = [
        {
            "id": f"{word}{number}",
            "title": f"{part} {word}",
            "author": f"Author {word} {number}",
            "year": 1950 + 7 * number + len(word),
            "publisher": f"Press {number}",
        }
        for number, part in enumerate(PARTS if set(word) & set("aeiou") else [])
    ]
    return Response(json.dumps({"books": books}), 200, {"Content-Type": "application/json"})


ASK = "fetch('/api?term=' + box.value).then(r => r.json()).then(r => draw(r.books))"
LIVE = f"{BOX}{DRAW}<script>box.onkeyup = () => {ASK}</script>"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (BOX, (None, True)),
        ('<p><input placeholder="Search"><button>Go</button></p>', ("Go", True)),
        ('<form><input type="search" placeholder="Search"></form>', (None, True)),
        (
            '<form method="post"><input type="hidden" name="__VIEWSTATE" value="x">'
            '<input name="u"><input type="password" name="p"><input type="submit" value="Log in">'
            '<div><input type="search" name="q" placeholder="Search"></div></form>',
            (None, False),
        ),
        ('<div><input placeholder="Your e-mail"><button>Subscribe</button></div>', None),
        ('<div><input placeholder="What needs doing?"></div>', None),
        ('<div><input placeholder="Search"><button>Delete</button></div>', None),
        ('<input name="q"><input type="password"><button>Go</button>', None),
    ],
)
def test_what_may_be_pressed(html, expected):
    forms = distinct_forms("a.test", Page("http://a.test/", html), "combined").values()
    handlings = filter(None, (handling_of(form, "combined") for form in forms))
    found = [(each.button and each.button.label, each.takes_enter) for each in handlings]
    assert found == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("html", "opens"),
    [
        ('<button aria-label="Search"></button>', True),
        ('<a href="#">Search</a>', True),
        ("<button>Save search</button>", False),
        ("<button>Delete search history</button>", False),
        ('<form method="post"><button>Search</button></form>', False),
        ('<a href="/search">Search</a>', False),
    ],
)
def test_buttons_that_only_show_a_box(html, opens):
    assert bool(list(openers(Page("http://a.test/", html)))) == opens


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<body><div id="root"></div><script src="a.js"></script>', True),
        ('<script>location.href = "/app"</script>', True),
        ('<body><p>Closed today.</p><script src="a.js"></script>', False),
    ],
)
def test_shells(html, expected):
    assert is_shell(Page("http://a.test/", html)) == expected


@pytest.mark.parametrize(("path", "expected"), [("/guide/2?h=tea", True), ("/find?q=tea", False)])
def test_enter_may_open_a_hit_in_place_of_results(path, expected):
    hit = '<li><h3><a href="/guide/{0}">{1} tea</a></h3><p>All about tea, in part {0}.</p></li>'
    hits = "".join(hit.format(*each) for each in enumerate(PARTS))
    typed = Page("http://a.test/", f"<ul>{hits}</ul>")
    assert opens_a_hit(typed, f"http://a.test{path}", "tea") == expected


@ensureDeferred
async def test_without_a_browser_a_repeated_box_is_one_unverified_line(serve):
    server = serve(site({"/": LIVE + '<a href="/catalogue">All</a>', "/catalogue": LIVE}))
    line = (await crawl(server, browser="never")).only()
    assert (line["verdict"], line["reason"]) == ("unverified", "needs_browser")
    assert paths(server) == ["/", "/catalogue"]


@ensureDeferred
async def test_a_site_with_a_plain_source_is_not_rendered(serve):
    server = serve(catalogue({"/": LIVE + search_form(), "/api": api}))
    result = await crawl(server)
    assert result.only(verdict="unverified")["reason"] == "needs_browser"
    assert "/api" not in paths(server)


@needs_chromium
@ensureDeferred
async def test_a_script_that_gets_no_listing_is_run_once(serve):
    page = f"{BOX}<script>box.onchange = () => fetch('/api?term=' + box.value)</script>"
    server = serve(site({"/": page, "/api": Response('{"ok": true}')}))
    line = (await crawl(server)).only()
    assert (line["verdict"], line["reason"]) == ("unverified", "unexpected_answer")
    assert sum(path.startswith("/api") for path in paths(server)) == 1


@needs_chromium
@ensureDeferred
async def test_a_box_that_a_button_adds_gives_a_plain_recipe(serve):
    page = f"""<button id="opener">Search</button><div id="place"></div>{DRAW}<script>
    opener_ = document.getElementById('opener');
    opener_.onclick = () => {{ place.innerHTML = '{BOX}'; box.onkeyup = () => {ASK} }}</script>"""
    line = (await crawl(serve(site({"/": page, "/api": api})))).only()
    assert (line["verdict"], line["topic"]) == ("deep_web", "Book")
    assert line["recipe"]["request"]["kind"] == "endpoint"


@needs_chromium
@ensureDeferred
async def test_a_select_that_its_parent_loads_is_chosen(serve):
    page = """<div><select id="town" required><option value="">Town<option>Leeds</select>
    <select id="branch" required disabled></select><input id="box" placeholder="Search books">
    <button id="go">Search</button></div><div id="out"></div><script>
    town.onchange = () => { branch.innerHTML = '<option value="">Branch<option>North';
      branch.disabled = false };
    go.onclick = () => branch.value && fetch(`/part?q=${box.value}&at=${branch.value}`)
      .then(r => r.text()).then(html => out.innerHTML = html)</script>"""
    server = serve(site({"/": page, "/part": book_results}))
    assert (await crawl(server)).only()["verdict"] == "deep_web"
    assert {r.query["at"] for r in server.requests if r.path == "/part"} == {"North"}


@needs_chromium
@ensureDeferred
async def test_records_made_in_the_page_give_a_recipe_that_needs_a_browser(serve):
    page = f"""<form><input id="box" name="q" type="search"><button>Search</button></form>{DRAW}
    <script>document.forms[0].onsubmit = event => {{ event.preventDefault(); const w = box.value;
    draw((/[aeiou]/.test(w) ? {PARTS} : []).map((part, n) => ({{id: w + n,
      title: `${{part}} ${{w}}`, author: `Author ${{w}} ${{n}}`,
      year: 1950 + 7 * n, publisher: 'Press ' + n}}))) }}</script>"""
    line = (await crawl(serve(site({"/": page})))).only()
    assert line["verdict"] == "deep_web"
    assert line["recipe"]["request"]["kind"] == "browser"


def scripted_box(attributes, script):
    return f"""<h1>Books</h1><div><input id="q" {attributes}></div><ul id="out"></ul><script>
      const post = (url, data) => fetch(url, {{method: "POST", body: JSON.stringify(data)}});
      q.onkeydown = event => {{ if (event.key === "Enter") {{ {script} }} }};</script>"""


@needs_chromium
@ensureDeferred
async def test_a_script_s_post_must_itself_be_a_search_and_a_refusal_is_the_reason(serve):
    to_read = scripted_box(
        'placeholder="Book title or author"', 'post("/api/items", {title: q.value})'
    )
    script = 'post("/api/history", {term: q.value}); fetch("/api/search?q=" + q.value)'
    logged = scripted_box('type="search" placeholder="Search"', script)
    forbidden = scripted_box(
        'type="search" placeholder="Search"', 'fetch("/api/search?q=" + q.value)'
    )
    robots = Response("User-agent: *\nDisallow: /api/", headers={"Content-Type": "text/plain"})
    servers = [serve(site({"/": page})) for page in (to_read, logged)]
    servers.append(serve(site({"/": forbidden, "/robots.txt": robots})))
    result = await crawl(*servers)
    assert {request.method for server in servers for request in server.requests} == {"GET"}
    reasons = [result.only(page_url=f"{server.url}/")["reason"] for server in servers]
    assert (reasons[0], reasons[2]) == ("unsafe_request", "robots_txt")
