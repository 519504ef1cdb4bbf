"""Searches in shadow roots and frames, behind menus, and in plug-ins, in real Chromium."""

import asyncio
import json

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from formhunter.forms import read_forms
from formhunter.net import browser
from formhunter.net.browser import actions
from formhunter.page import Page
from formhunter.prequery import judge_form
from formhunter.prequery.page_forms import distinct_forms
from formhunter.prequery.scripted import field_items, field_menus, handling_of, openers
from formhunter.recipes.calls import Call
from formhunter.recipes.model import EndpointRequest, Slot
from formhunter.recipes.paging.model import PAGE
from formhunter.recipes.requests import endpoint_submission
from formhunter.results.rendered import more_button
from tests.crawl.test_javascript import DRAW, LIVE, api, needs_chromium
from tests.net.browser.driving import drive
from tests.running import crawl
from tests.sites import book_results, paths, search_form, site


def page_of(html):
    return Page("http://a.test/", html)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<button>Add a filter</button>", True),
        ('<form><button type="button">Filter hinzufügen</button></form>', True),
        ('<a href="#">フィルターを追加</a>', True),
        ('<label for="s">Ajouter un filtre</label><select id="s"><option></select>', True),
        ('<form><a href="#">Add field</a><button>Search</button></form>', True),
        ('<form><a href="#">Add field</a><button>Save</button></form>', False),
        ("<form><button>Add filter</button></form>", False),
        ('<button hx-post="/filters">Add filter</button>', False),
        ("<button>Add filter to my alerts</button>", False),
        ("<button>Add</button>", False),
        ("<button>Add book</button>", False),
    ],
)
def test_menus_that_add_a_field(html, expected):
    assert bool(list(field_menus(page_of(html)))) == expected


def test_only_items_that_name_a_field_are_pressed():
    captions = ["Delete", "Export", "Export titles", "Author", "Archive", "Zzz", "E-mail", "Title"]
    html = "".join(f'<a href="#">{caption}</a>' for caption in captions)
    html += '<a href="/x/1">Name</a><a href="#" data-confirm="Sure?">Name</a>'
    html += '<a href="#" class="remove">Name</a><form><button>Name</button></form>'
    items = field_items(page_of(html).root.iter("a", "button"))
    assert [item.text for item in items] == ["Title", "Author"]


@pytest.mark.parametrize(
    ("html", "opens"),
    [
        ('<button><svg data-testid="SearchIcon"></svg></button>', True),
        ('<button><i class="icon-trash"></i></button>', False),
        ('<button class="delete"><i class="icon-search"></i></button>', False),
        ("<button>Filters</button>", True),
        ("<button>Clear filters</button>", False),
        ('<form><button type="button">Search</button></form>', False),
        ('<form><button type="button" aria-expanded="false">Search</button></form>', True),
    ],
)
def test_icons_and_panels(html, opens):
    assert bool(list(openers(page_of(html)))) == opens


async def source_of(*servers):
    line = (await crawl(*servers)).only(verdict="deep_web")
    assert line["topic"] == "Book"
    return line["recipe"]


COMPONENTS = """<h1>Library</h1><book-finder></book-finder><script>
const define = (name, html, ready) => customElements.define(name, class extends HTMLElement {
  connectedCallback() {
    const root = this.attachShadow({mode: "closed"});
    root.innerHTML = html;
    ready?.(root, this);
  }
});
define("x-button", "<slot></slot>");
define("x-field", '<label for="i"><slot></slot></label><input id="i">',
  (root, host) => root.lastChild.oninput = event => host.value = event.target.value);
define("x-select", `<div role="combobox" aria-controls="l" aria-label="Branch">Branch</div>
  <div id="l" hidden><p role="option" data-value="n">North<p role="option" data-value="s">South
  </div>`, (root, host) => {
    const [box, list] = root.children;
    box.onclick = () => list.hidden = false;
    list.onclick = ({target}) => { host.value = target.dataset.value; list.hidden = true;
      for (const each of list.children) each.ariaSelected = each === target };
  });
define("book-finder", `<form><x-field name="q">Search books</x-field>
  <x-select name="branch"></x-select><x-button>Search</x-button></form><div></div>`, root => {
  const [field, , button] = root.firstChild.children;
  button.onclick = async () => root.lastChild.innerHTML =
    await (await fetch("/part?q=" + field.value)).text();
});
</script>"""


@needs_chromium
@ensureDeferred
async def test_a_search_and_its_records_in_closed_shadow_roots(serve):
    recipe = await source_of(serve(site({"/": COMPONENTS, "/part": book_results})))
    assert recipe["request"]["url"].endswith("/part?q=")


@needs_chromium
@ensureDeferred
async def test_a_custom_select_is_read_and_chosen(serve):
    server = serve(site({"/": COMPONENTS}))

    async def steps(session):
        async with browser.open_tab(session, server.url) as tab:
            (select,) = (await tab.snapshot(stamps=True)).root.iter("select")
            assert select.get("name") == "branch"
            assert select.xpath("option/@value") == ["", "n", "s"]
            await actions.choose(tab, select.get("data-formhunter"), "South", "s")
            assert (await tab.snapshot()).root.xpath("//option[@selected]/@value") == ["s"]

    await drive(steps)


@needs_chromium
@pytest.mark.parametrize("is_same_origin", [True, False])
@ensureDeferred
async def test_a_search_in_a_frame_that_a_script_adds(serve, is_same_origin):
    pages = {"/widget/": LIVE, "/api": api}
    origin = "" if is_same_origin else serve(site(pages)).url
    home = f"""<div id="app"></div><script>
      app.innerHTML = '<ifr' + 'ame src="{origin}/widget/" height="400"></iframe>'</script>"""
    recipe = await source_of(serve(site({"/": home, **pages})))
    assert recipe["request"]["url"].endswith(f"{origin}/api?term=")


ADMIN = """<a href="#panel" onclick="panel.hidden = false">Search</a><div id="panel" hidden>
<form action="/list"><button type="button" onclick="menu.hidden = false">Add filter</button>
<ul id="menu" hidden><li><a href="#">Delete</a><li><a href="#">Export titles</a>
<li><a href="#">Author</a><li><a href="#">Title</a></ul><div id="rows"></div>
<button>Search</button></form></div><script>
menu.onclick = ({target}) => {
  const name = target.textContent.toLowerCase();
  menu.hidden = true;
  if (!["title", "author"].includes(name)) return fetch("/x1");
  rows.insertAdjacentHTML("beforeend", `<p><select name="${name}_op"><option value="eq">equals
    <option value="has">contains</select><input name="${name}" placeholder="${name}">`);
};</script>"""


@needs_chromium
@ensureDeferred
async def test_fields_are_added_from_a_menu_and_its_other_items_are_left_alone(serve):
    def listing(request):
        is_found = request.query.get("title_op") == "has"
        request.query["q"] = request.query.get("title", "") if is_found else ""
        return ADMIN + book_results(request)

    home = search_form("/nowhere") + ADMIN
    server = serve(site({"/": home, "/list": listing}))
    recipe = await source_of(server)
    assert recipe["request"]["kind"] == "endpoint"
    assert {"title", "author"} <= recipe["request"]["slots"].keys()
    assert "/x1" not in paths(server)


@needs_chromium
@ensureDeferred
async def test_a_menu_of_ticks_adds_a_box_that_searches_while_typing(serve):
    page = f"""<div id="root"></div>{DRAW}<script>
    root.innerHTML = `<button id="add">Add filter</button><form id="filters"></form>`;
    add.onclick = () => {{
      document.body.insertAdjacentHTML("beforeend", `<ul id="menu" role="menu">
        <li role="menuitem" onclick="fetch('/x1')">Save current query
        <li role="menuitemcheckbox" id="item">Title</ul>`);
      onkeydown = event => {{ if (event.key === "Escape") window.menu?.remove() }};
      item.onclick = () => {{
        filters.innerHTML = '<label>Title <input id="box" name="title"></label>';
        filters.onsubmit = () => false;
        box.onkeyup = () => fetch('/api?term=' + box.value).then(r => r.json())
          .then(r => draw(r.books));
      }};
    }}</script>"""
    server = serve(site({"/": page, "/api": api}))
    assert (await source_of(server))["request"]["kind"] == "endpoint"
    assert "/x1" not in paths(server)


RULE_EDITOR = """<div id="root"></div><script>
root.innerHTML = `<button id="add">Add filter</button><form id="rule"></form>`;
add.onclick = () => {
  root.insertAdjacentHTML("beforeend", `<ul id="menu"><li role="menuitem">Subject</ul>`);
  menu.onclick = () => {
    menu.remove();
    rule.innerHTML = '<label>Subject <input id="box" name="subject"></label>';
  };
};
rule.onsubmit = () => {
  fetch("/typed");
  fetch("/api/filters", {method: "POST", body: JSON.stringify({subject: box.value})});
  return false;
};</script>"""


@needs_chromium
@ensureDeferred
async def test_a_box_that_only_a_menu_vouches_for_posts_nothing(serve):
    server = serve(site({"/": RULE_EDITOR, "*": "{}"}))
    await crawl(server)
    assert "/typed" in paths(server)
    assert {request.method for request in server.requests} == {"GET"}


@needs_chromium
@ensureDeferred
async def test_next_in_a_third_partys_frame_is_not_pressed(serve):
    survey = serve(site({"/poll": """<p>Happy?</p><button onclick="fetch('/x1')">Next</button>"""}))
    home = f'{LIVE}<iframe src="{survey.url}/poll"></iframe>'
    await source_of(serve(site({"/": home, "/api": api})))
    assert set(paths(survey)) == {"/poll"}


@needs_chromium
@ensureDeferred
async def test_a_slow_button_is_waited_for_again_and_pressed_once(serve):
    page = """<button disabled onclick="fetch('/pressed')">Next</button>"""
    server = serve(site({"/": page}))

    async def steps(session):
        async with browser.open_tab(session, server.url) as tab:
            button = tab.page.locator("button")
            enable = "(button, ms) => { setTimeout(() => button.disabled = false, ms) }"
            await button.evaluate(enable, actions.ACTION_MS + 1000)
            await actions.press(button)
            await tab.settle()

    await drive(steps)
    assert paths(server).count("/pressed") == 1


PLUG_IN = """<h1>Vacancies</h1><p>We list openings from employers all over the county.</p>
<div class="board"><form class="board_filters">
<label for="kw">Keywords</label><input id="kw" name="search_keywords" placeholder="Keywords">
<label for="at">Location</label><input id="at" name="search_location" placeholder="Location">
<input type="submit" value="Search Jobs"></form><ul id="out"></ul>
<a id="further" href="#" hidden><strong>Load more listings</strong></a></div><script>
let page = 1;
const load = async () => {
  const body = new URLSearchParams({action: "get_listings", search_keywords: kw.value,
    search_location: at.value, per_page: 5, page,
    form_data: new URLSearchParams(new FormData(document.forms[0]))});
  const answer = await (await fetch("/admin/ajax.php", {method: "POST", body})).json();
  out.innerHTML = (page > 1 ? out.innerHTML : "") + answer.html;
  further.hidden = page >= answer.max_num_pages;
};
document.forms[0].onsubmit = () => { page = 1; load(); return false };
further.onclick = () => { page++; load(); return false };
load();
</script>"""


def listings(request):
    word, page = request.form["search_keywords"], int(request.form["page"])
    has_hits = bool(set(word) & set("aeiou")) and page <= 3
    rows = "".join(
        f'<li class="job"><a href="/job/{word}-{page}{n}/"><h3>{level} {word} {page}{n}</h3>'
        f'<div class="company">Firm {word} {n}</div><div class="location">{town}</div>'
        f'<ul><li class="job-type">Full Time<li><time>2024-03-1{n}</time></ul></a></li>'
        for n, (level, town) in enumerate(
            zip(
                ["Senior", "Junior", "Lead", "Trainee", "Chief"],
                ["Leeds", "York", "Hull", "Bath", "Derby"],
                strict=True,
            )
        )
    )
    html = rows if has_hits else "<li>There are no listings matching your search.</li>"
    answer = {"found_jobs": has_hits, "max_num_pages": 3 * has_hits, "html": html}
    return Response(json.dumps(answer), 200, {"Content-Type": "application/json"})


@needs_chromium
@ensureDeferred
async def test_a_post_that_is_answered_with_html_in_json_is_harvested_to_its_end(serve):
    server = serve(site({"/": PLUG_IN, "/admin/ajax.php": listings}))
    line = (await crawl(server, spider="job_forms")).only()
    assert (line["verdict"], line["topic"]) == ("deep_web", "Job")
    assert line["recipe"]["request"]["kind"] == "endpoint", line["evidence"]["recipe"]
    harvest = await crawl(spider="harvest", source=line["id"], query="welder")
    assert len(harvest.lines) == 15


POSTED = """<h1>Careers</h1><form method="post" action="/admin/ajax.php">
<input name="search_keywords" placeholder="Search"><input type="hidden" name="action"
value="jobfilter"></form><ul id="out"></ul><a id="further" href="#" hidden>Load more</a><script>
const form = document.forms[0];
let paged = 1;
const load = async (extra) => {
  const body = new URLSearchParams({...Object.fromEntries(new FormData(form)), ...extra});
  const answer = await (await fetch("/admin/ajax.php", {method: "POST", body})).json();
  out.innerHTML = (paged > 1 ? out.innerHTML : "") + answer.html;
  further.hidden = paged >= answer.max_num_pages;
};
form.onsubmit = () => { paged = 1; load({}); return false };
further.onclick = () => { load({action: "ACTION", batch: ++paged}); return false };
</script>"""


@needs_chromium
@pytest.mark.parametrize(("action", "kind"), [("jobfilter", "endpoint"), ("loadmore", "browser")])
@ensureDeferred
async def test_a_plain_post_learns_its_paging_from_the_script(serve, action, kind):
    def batches(request):
        is_paging = request.form["action"] == action
        request.form["page"] = request.form.get("batch", "1") if is_paging else "1"
        return listings(request)

    server = serve(site({"/": POSTED.replace("ACTION", action), "/admin/ajax.php": batches}))
    line = (await crawl(server, spider="job_forms")).only()
    assert (line["topic"], line["recipe"]["request"]["kind"]) == ("Job", kind)
    harvest = await crawl(spider="harvest", source=line["id"], query="welder")
    assert len(harvest.lines) == 15


@pytest.mark.parametrize(
    ("action", "is_sent"),
    [("jobfilter", True), ("savefilter", False), ("jobalert", False), ("stocklimit", False)],
)
def test_an_action_that_filters_records_is_harmless(action, is_sent):
    (form,) = read_forms(page_of(POSTED.replace('value="jobfilter"', f'value="{action}"')))
    assert judge_form(form).searchable == is_sent


def wrapped(html, *tags):
    return "".join([*(f"<{tag}>" for tag in tags), html, *(f"</{tag}>" for tag in tags[::-1])])


@pytest.mark.parametrize(
    ("host", "label", "button", "is_search"),
    [
        ("x-text-field", "Title", "Search", True),
        ("div", "Title", "Search", True),
        ("x-text-field", "Title", "Add", False),
        ("div", "Title", "Add", False),
        ("x-text-field", "Search", "Delete", False),
    ],
)
def test_a_deeply_wrapped_box_is_judged_with_its_button(host, label, button, is_search):
    box = wrapped(f'<input aria-label="{label}">', host, "div", "div", "slot", "slot")
    page = page_of(f"<div>{box}<button>{button}</button></div>")
    handlings = [handling_of(f, "combined") for f in distinct_forms("", page, "combined").values()]
    assert [each.button.label for each in handlings] == [button] * is_search


@pytest.mark.parametrize(
    ("html", "is_next"),
    [
        ('<li title="Next Page"><button {}><svg></svg></button></li>', True),
        ('<div class="x-pagination"><button class="btn-next" {}></button></div>', True),
        ('<ul class="pager"><li><a href="#" {}>&gt;</a></ul>', True),
        ('<div class="carousel"><button class="next" {}>&gt;</button></div>', False),
        ('<div class="pagination"><button class="next" title="Delete" {}></button></div>', False),
    ],
)
def test_a_next_button_without_words(html, is_next):
    assert more_button(page_of(html.format('data-formhunter="1"'))) == ("1" if is_next else None)


@pytest.mark.parametrize(
    ("first", "third"),
    [
        ('{"q":"","startRow":0,"endRow":20}', '{"q":"","startRow":40,"endRow":60}'),
        ("q=&_start=0&_end=20", "q=&_start=40&_end=60"),
        ('{"q":"","range":[0,19]}', '{"q":"","range":[40,59]}'),
        ("q=&start=0&length=20&endYear=2000", "q=&start=40&length=20&endYear=2000"),
    ],
)
def test_the_end_of_a_window_of_rows_moves_with_its_start(first, third):
    url = "http://a.test/rows"
    (start,) = (at for at, value in Call(url, first).values().items() if value in (0, "0"))
    slots = {PAGE: (Slot(at=start, type="number"),)}
    request = EndpointRequest(page_url=url, method="POST", url=url, body=first, slots=slots)
    assert endpoint_submission(request, {PAGE: "40"}).body == third.encode()


@needs_chromium
@ensureDeferred
async def test_a_busy_page_is_read_at_the_second_try(serve, monkeypatch):
    server = serve(site({"/": "<p>Drawn"}))

    async def steps(session):
        async with browser.open_tab(session, server.url) as tab:
            monkeypatch.setattr("formhunter.net.browser.tab.SCRIPT_TIME", 4)
            await tab.page.evaluate(
                "setTimeout(() => { for (const end = Date.now() + 5000; Date.now() < end; ); }, 1)"
            )
            await asyncio.sleep(0.3)
            assert (await tab.snapshot()).visible_text == "Drawn"

    await drive(steps)
