"""Each kind of pager is walked to its end, by a recipe that was learned from single pages."""

import json
from html import escape

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.records import books
from formhunter.demo.server import Response
from formhunter.page import Page
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.recipes.paging.pager import Pager
from formhunter.recipes.reading import read_by_layouts
from formhunter.results.model import Answer
from formhunter.sources.client import open_client
from tests.crawl.test_javascript import needs_chromium
from tests.running import crawl
from tests.sites import site
from tests.sources.test_client import ask, on_engine, titles

BOOKS = books()[:73]
TITLES = [book["title"] for book in BOOKS]
LAST = 8
HEAD = "<tr><th>Title</th><th>Author</th></tr>"


def on_page(number):
    return BOOKS[(number - 1) * 10 : number * 10]


def rows(number):
    return "".join(
        f'<tr><td><a href="/book/{book["id"]}">{escape(book["title"])}</a></td>'
        f"<td>{escape(book['author'])}</td></tr>"
        for book in on_page(number)
    )


def page(number, pager="", last_row="", around="{}"):
    table = f'<div></div><div><table class="hits">{HEAD}{rows(number)}{last_row}</table></div>'
    return f"<html><body><h1>Catalogue</h1>{around.format(table + pager)}</body></html>"


def recipe_of(request, layout):
    return Recipe.from_json(
        {
            "version": 2,
            "request": request,
            "fields": [{"name": "q", "type": "search"}],
            "query_field": "q",
            "layouts": [layout],
            "samples": [{"values": {"q": "e"}, "words": "e", "titles": TITLES[:5]}],
        }
    )


def form_recipe(url):
    request = {"page_url": url, "form_id": "f", "method": "GET", "action": f"{url}/find"}
    layout = {"record": "//div[2]/table/tr", "titles": ["./td[1]"], "headings": ["Title", "Author"]}
    return recipe_of({"kind": "form", **request}, {"kind": "html", **layout})


async def walk(recipe):
    """The titles of a query, and the paging that is known afterwards."""

    async def work(crawler):
        with open_client(crawler, recipe) as client:
            pages = [each async for each in client.walk({"q": "e"})]
            return [record.title for each in pages for record in each.records], client.recipe.paging

    return await on_engine(work)


def sent(request):
    return {**request.query, **request.form}


def state_button(request):
    number = int(sent(request).get("state", "s0")[1:]) + 1
    form = (
        f'<form method="post" action="/find"><input type="hidden" name="state" value="s{number}">'
        '<button name="go" value="b">Zurück</button>'
        '<button name="go" value="f">Weiter</button></form>'
    )
    assert sent(request).get("go", "f") == "f"
    return page(number, form * (number < LAST))


def image_button(request):
    number = int(sent(request)["at"]) + 1 if "imgNext.x" in sent(request) else 1
    form = (
        f'<form action="/find"><input type="hidden" name="at" value="{number}">'
        '<input type="image" name="imgLast" src="l.gif">'
        '<input type="image" name="imgNext" src="r.gif">'
    )
    return page(number, f"{form}</form>" * (number < LAST))


def numbered_buttons(request):
    number = int(sent(request).get("n", 1))
    buttons = "".join(
        f'<button name="n" value="{n}" {"disabled" * (n == number)}>{n}</button> '
        for n in range(1, LAST + 1)
    )
    return page(number, f'<form method="post">{buttons}</form>')


def page_select(request):
    number = int(sent(request).get("s", "p1")[1:])
    options = "".join(f'<option value="p{n}">Página {n}</option>' for n in range(1, LAST + 1))
    return page(number, f'<form method="post"><select name="s">{options}</select></form>')


def postback(link, chosen):
    """A grid with its pager in a row, three pages to a block, which checks its view state."""

    def answer(request):
        form = request.form
        number = chosen(form) if form else 1
        assert not form or int(form["__VIEWSTATE"]) == number - 1
        start = (number - 1) // 3 * 3 + 1
        cells = [link(start - 1, "...")] * (start > 1)
        block = range(start, min(start + 3, LAST + 1))
        cells += [f"<span>{n}</span>" if n == number else link(n, n) for n in block]
        cells += [link(start + 3, "...")] * (start + 3 <= LAST)
        row = f'<tr><td colspan="2">{" ".join(cells)}</td></tr>'
        state = f'<input type="hidden" name="__VIEWSTATE" value="{number}">'
        return page(number, last_row=row, around=f'<form method="post">{state}{{}}</form>')

    return answer


grid = postback(
    lambda n, text: f"<a href=\"javascript:__doPostBack('Grid','Page${n}')\">{text}</a>",
    lambda form: int(form["__EVENTARGUMENT"][5:]),
)
data_pager = postback(
    lambda n, text: f"<a href=\"javascript:__doPostBack('dp$ctl{n}','')\">{text}</a>",
    lambda form: int(form["__EVENTTARGET"][6:]),
)


def scrolling(trigger, wrap=str):
    def answer(request):
        number = int(sent(request).get("cursor", "c1")[1:])
        end = trigger.replace("NEXT", f"c{number + 1}") * (number < LAST)
        if number > 1:
            return wrap(rows(number) + end)
        return page(1, last_row=end) if end.startswith("<tr") else page(1, end)

    return answer


revealed = scrolling(
    '<tr hx-get="/find?cursor=NEXT" hx-trigger="revealed"><td colspan="2">Wait…</td></tr>'
)
posted = scrolling(
    """<button data-hx-post="/find" data-hx-vals='{"cursor": "NEXT"}'>Cargar más</button>"""
)
in_json = scrolling(
    '<div class="load-more" data-url="/find?cursor=NEXT"></div>',
    lambda html: json.dumps({"html": html}),
)
turbo = scrolling(
    '<turbo-frame id="more" loading="lazy" src="/find?cursor=NEXT"></turbo-frame>',
    lambda html: f'<turbo-frame id="more">{html}</turbo-frame>',
)


def next_is_next_block(request):
    number = int(request.query.get("b", 1))
    start = (number - 1) // 3 * 3 + 1
    block = "".join(f'<a href="?b={n}">{n}</a> ' for n in range(start, min(start + 3, LAST + 1)))
    return page(number, block + f'<a href="?b={start + 3}">다음</a>' * (start + 3 <= LAST))


def arrow_to_last(request):
    number = int(request.path.strip("/").rpartition("/")[2].replace("find", "1"))
    arrow = f'<a href="/find/page/{LAST}/">»</a>' * (number < LAST)
    return page(number, f"<p>73 books found</p>{arrow}")


def link_header(request):
    number = int(request.query.get("k", "k1")[1:])
    link = {"Link": f'</find>; rel="first", </find?k=k{number + 1}>; rel="next"'}
    return Response(page(number), 200, link if number < LAST else {})


def button_with_address(request):
    number = int(request.query.get("x", 1))
    button = f"""<button onclick="location.href='?x={number + 1}'">Suivant</button>"""
    return page(number, button * (number < LAST))


def unknown_caption(request):
    number = int(sent(request).get("start", 0)) // 10 + 1
    state = f'<input type=hidden name=start value="{10 * number}"><input type=hidden name=k>'
    return page(number, f'<form method="post">{state}<button>Rhagor</button>' * (number < LAST))


def unknown_caption_and_cursor(request):
    number = int(request.query.get("z", "kQ1xWe")[2:-3])
    link = f'<a href="/find?q=e&z=kQ{number + 1}xWe">Gehiago</a>'
    return page(number, link * (number < LAST))


def unshown(request):
    return page(int(request.query.get("page", 1)))


@pytest.mark.parametrize(
    ("answer", "way"),
    [
        *((each, "form") for each in (state_button, image_button, numbered_buttons, page_select)),
        *((each, "form") for each in (grid, data_pager, unknown_caption)),
        *((each, "script") for each in (revealed, posted, in_json, turbo)),
        *((each, "link") for each in (next_is_next_block, arrow_to_last, link_header)),
        (button_with_address, "link"),
        (unshown, "parameter"),
    ],
)
@ensureDeferred
async def test_a_pager_is_followed_and_learned_at_first_use(serve, answer, way):
    outcome = await walk(form_recipe(serve(site({"*": answer, "/robots.txt": ""})).url))
    assert isinstance(outcome, tuple), repr(outcome)
    found, paging = outcome
    assert found == TITLES
    assert (paging.by, paging.size) == (way, 10)


@ensureDeferred
async def test_a_guessed_parameter_that_would_skip_a_page_is_not_used(serve):
    server = serve(site({"/find": lambda request: page(int(request.query.get("page", 0)) + 1)}))
    found, paging = await walk(form_recipe(server.url))
    assert (found, paging.by) == (TITLES[:10], None)


@ensureDeferred
async def test_a_jump_that_cannot_be_mended_is_not_taken(serve):
    server = serve(site({"/find": page(1, '<a href="/find?page=7">»</a>')}))
    assert isinstance(await walk(form_recipe(server.url)), StaleRecipeError)
    assert not any("page" in request.query for request in server.requests)


@pytest.mark.parametrize(
    "pager",
    [
        '<form method="post" action="/step2"><button>Next</button></form>',
        '<form method="post" action="/cart/add"><button>Next page</button></form>',
        '<form method="post"><input type="email" name="mail"><button>Next</button></form>',
        '<form method="post"><input type="radio" name="v" checked><button>Next</button></form>',
        '<form method="post"><input type="hidden" name="action" value="delete"><button>Next',
        '<form method="post" onsubmit="return confirm(1)"><button>Next</button></form>',
        '<form method="post"><button name="r" value="1">1</button> <button name="r" value="2">2',
        '<form method="post"><select name="qty"><option>1<option>2</select></form>',
        """<form method="post"><a href="javascript:__doPostBack('g','Delete$2')">Next</a>""",
        """<form method="post"><a href="javascript:__doPostBack('g$btnDelete','')">Next</a>""",
        '<form method="post"><input type="hidden" name="page" value="2"><input type="hidden" '
        'name="k"><button>Delete all</button></form>',
        '<div hx-post="/seen" hx-trigger="revealed"></div>',
        '<button hx-post="/cart/add?page=2">Load more</button>',
    ],
)
@ensureDeferred
async def test_what_only_looks_like_a_pager_is_not_sent(serve, pager):
    server = serve(site({"/find": page(1, pager)}))
    found, _ = await walk(form_recipe(server.url))
    assert found == TITLES[:10]
    assert {request.method for request in server.requests} == {"GET"}


def nested_page(body):
    number = body["search"].get("page", 0)
    return number + 1, {"page": number, "total": 73}


def encoded_page(body):
    return int(body["params"].rpartition("page=")[2]) + 1, {"total": 73}


def unnamed_offset(body):
    return body.get("offset", 0) // 10 + 1, {}


def token(body):
    number = int(body.get("pageToken", "t1")[1:])
    return number, {"nextPageToken": f"t{number + 1}"} if number < LAST else {}


def relay(body):
    number = int(body["variables"].get("from", "t1")[1:])
    return number, {"pageInfo": {"endCursor": f"t{number + 1}", "hasNextPage": number < LAST}}


GRAPHQL = "query($q: String, $from: String) { books(q: $q, first: 10, after: $from) { title } }"


@pytest.mark.parametrize(
    ("body", "at", "turn"),
    [
        ({"search": {"q": ""}}, ["search", "q"], nested_page),
        ({"params": "q=&page=0"}, ["params", "q"], encoded_page),
        ({"q": "", "limit": 10}, ["q"], unnamed_offset),
        ({"q": ""}, ["q"], token),
        ({"query": GRAPHQL, "variables": {"q": ""}}, ["variables", "q"], relay),
    ],
)
@ensureDeferred
async def test_an_endpoint_is_paged_by_a_key_that_no_probe_needed(serve, body, at, turn):
    def answer(request):
        number, stated = turn(json.loads(request.body))
        items = [{"title": book["title"], "id": book["id"]} for book in on_page(number)]
        return json.dumps({"items": items, **stated})

    url = serve(site({"/search": answer})).url
    request = {
        "kind": "endpoint",
        "page_url": url,
        "method": "POST",
        "url": f"{url}/search",
        "body": json.dumps(body),
        "content_type": "application/json",
        "slots": {"q": [{"at": ["body", *at]}]},
    }
    recipe = recipe_of(request, {"kind": "json", "path": ["items"], "title_key": "title"})
    found, paging = await walk(recipe)
    assert found == TITLES
    finished = Recipe.from_json(recipe.model_copy(update={"paging": paging}).to_json())
    assert paging.by in ("parameter", "cursor")
    assert (await walk(finished))[0] == TITLES


SCROLLER = """<html><body><h1>Library catalogue</h1>
<input type="search" id="q" placeholder="Search books"><ul id="hits"></ul><script>
const books = BOOKS, list = document.getElementById("hits"), box = document.getElementById("q");
let found = [];
const add = () => list.insertAdjacentHTML("beforeend", found.splice(0, 10).map((book) =>
  `<li style="height:150px"><h3><a href="/book/${book.id}">${book.title}</a></h3>
   <p>by ${book.author}</p><p>${book.year}</p></li>`).join(""));
box.addEventListener("input", () => {
  found = books.filter((book) => book.title.toLowerCase().includes(box.value.toLowerCase()));
  list.innerHTML = found.length ? "" : "No results found.";
  add();
});
addEventListener("scroll", () => {
  if (scrollY + innerHeight > document.body.scrollHeight - 50) add();
});
</script></body></html>"""


@needs_chromium
@ensureDeferred
async def test_a_browser_scrolls_a_list_that_has_no_button(serve):
    shelf = [{key: book[key] for key in ("id", "title", "author", "year")} for book in books()[:90]]
    server = serve(site({"/": SCROLLER.replace("BOOKS", json.dumps(shelf))}))
    line = (await crawl(server, stop="form")).only(verdict="deep_web")
    wanted = [book["title"] for book in shelf if "the" in book["title"].lower()]
    assert len(wanted) > 20
    assert titles(await ask(Recipe.from_json(line["recipe"]), "the")) == wanted


@pytest.mark.parametrize(
    ("link", "sixth"),
    [
        ('<a href="/find/page/2/">Next</a>', "/find/page/6/"),
        ('<a href="/find?start=10&n=10">Next</a>', "/find?start=50&n=10"),
        ('1 <a href="/find?x=1">2</a> <a href="/find?x=2">3</a>', "/find?x=5"),
    ],
)
def test_a_deep_page_is_asked_for_by_a_link_that_was_seen(link, sixth):
    recipe, answer = form_recipe("http://a.test"), Answer(Page("http://a.test/find", page(1, link)))
    first = read_by_layouts(answer.page, recipe.layouts)
    pager = Pager(recipe, answer.page, first)
    pager.take(10, None)
    pager.next(answer, first)
    assert pager.step_past(5, 50).url == f"http://a.test{sixth}"
