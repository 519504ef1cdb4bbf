"""Endpoints of several styles, each asked as its page's script would, learned and replayed."""

import json
import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, quote, urlencode
from urllib.request import Request, urlopen

import pytest
from pytest_twisted import ensureDeferred

from formhunter.common.errors import InputError
from formhunter.demo.records import Field, books, find
from formhunter.demo.server import Response
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.recipes.endpoints import Observation, learn_endpoint
from formhunter.recipes.exports.model import ExportableSource
from formhunter.recipes.exports.opensearch import export_opensearch
from formhunter.topics import bundled_topics
from tests.sites import site
from tests.sources.test_client import ask

SIZE = 5
GRAPHQL = "query Find($text: String, $after: String) { search(text: $text) { edges } }"
HEADERS = {"Content-Type": "application/json", "X-Requested-With": "fetch", "X-Trace": "1"}


def hits(words):
    return find(books(), [Field("q", "", ("title",))], {"q": words})


def listed(words, start, **more):
    found = hits(words)
    return json.dumps({"total": len(found), "items": found[start : start + SIZE], **more})


def connection(request):
    asked = json.loads(request.body)["variables"]
    found, start = hits(asked["text"]), int((asked["after"] or "c0")[1:])
    edges = [{"node": book} for book in found[start : start + SIZE]]
    info = {"endCursor": f"c{start + SIZE}", "hasNextPage": start + SIZE < len(found)}
    return json.dumps({"data": {"search": {"edges": edges, "pageInfo": info}}})


def fragment(request):
    start = int(request.form["page"]) * SIZE
    return "".join(
        f'<div class="hit"><h3><a href="/b/{b["id"]}">{b["title"]}</a></h3>'
        f"<p>by {b['author']}, {b['year']}</p></div>"
        for b in hits(request.form["term"])[start : start + SIZE]
    )


def nested(request):
    asked = dict(parse_qsl(json.loads(request.body)["requests"][0]["params"]))
    return f'{{"results": [{listed(asked["query"], int(asked["page"]) * SIZE)}]}}'


def linked(request):
    words, start = request.query["q"], int(request.query.get("at", 0))
    onward = f"/api?q={words}&at={start + SIZE}" if start + SIZE < len(hits(words)) else None
    return listed(words, start, next=onward)


def elastic(request):
    asked = json.loads(request.body)
    return listed(asked["query"]["match"]["title"].rstrip("*"), asked["from"])


# The server, and the target and body with which the script asks for page n, from 0.
STYLES = {
    "parameter": (
        lambda r: listed(r.query["q"], (int(r.query.get("page", 1)) - 1) * SIZE),
        lambda q, n: (f"/api?q={q}&_={17000000000 + len(q) + n}" + f"&page={n + 1}" * n, None),
    ),
    "path": (
        lambda r: listed(r.path.split("/")[2], int(r.query["skip"])),
        lambda q, n: (f"/find/{quote(q)}?skip={n * SIZE}", None),
    ),
    "next link": (linked, lambda q, n: (f"/api?q={q}" + f"&at={SIZE}" * n, None)),
    "nested JSON": (
        elastic,
        lambda q, n: ("/api", {"query": {"match": {"title": f"{q}*"}}, "from": n * SIZE}),
    ),
    "parameters in JSON": (
        nested,
        lambda q, n: ("/api", {"requests": [{"params": urlencode({"query": q, "page": n})}]}),
    ),
    "GraphQL cursor": (
        connection,
        lambda q, n: (
            "/graphql",
            {"query": GRAPHQL, "variables": {"text": q, "after": f"c{SIZE}" if n else None}},
        ),
    ),
    "HTML fragment": (fragment, lambda q, n: ("/ajax", f"action=find&term={q}&page={n}")),
}


@dataclass
class Exchange:
    method: str
    url: str
    headers: dict
    body: str | None
    status: int
    text: str


def exchange(server, target, body):
    text = json.dumps(body) if isinstance(body, dict) else body
    headers = {"Content-Type": "application/x-www-form-urlencoded"} if text is body else HEADERS
    request = Request(server.url + target, text and text.encode(), headers)
    with urlopen(request) as answer:
        method = request.get_method()
        return Exchange(method, request.full_url, headers, text, 200, answer.read().decode())


def observe(server, script):
    for words in ("the", "war", "man", "zzqxv"):
        shown = hits(words)[:SIZE]
        pages = range(1 + (len(hits(words)) > SIZE))
        noise = exchange(server, f"/count?q={words}", None)
        yield Observation(
            words,
            [book["title"] for book in shown],
            [noise, *(exchange(server, *script(words, n)) for n in pages)],
            {book["title"]: f"{server.url}/b/{book['id']}" for book in shown},
            is_control=not shown,
        )


def learned(serve, answer, script):
    pages = {"/robots.txt": "", "/count": '{"ok": true}', "*": answer}
    server = serve(site(pages))
    topic = next(each for each in bundled_topics() if each.name == "Book")
    recipe, evidence = learn_endpoint(f"{server.url}/", list(observe(server, script)), topic)
    return server, pages, recipe and Recipe.from_json(recipe.to_json()), evidence


@pytest.mark.parametrize("style", STYLES)
@ensureDeferred
async def test_an_endpoint_gives_every_page_and_says_when_it_has_changed(serve, style):
    server, pages, recipe, evidence = learned(serve, *STYLES[style])
    assert evidence["check"] == "passed"
    assert "X-Trace".lower() not in json.dumps(recipe.to_json())
    records = [record for page in await ask(recipe, "of") for record in page.records]
    assert len(records) > 2 * SIZE
    assert [(r.title, r.url, r.fields["author"]) for r in records] == [
        (book["title"], f"{server.url}/b/{book['id']}", book["author"]) for book in hits("of")
    ]
    assert [page.records for page in await ask(recipe, 'x"&q=\\ {')] == [
        tuple(page.records) for page in await ask(recipe, "x q")
    ]
    (nothing,) = await ask(recipe, "qqqzz")
    assert (nothing.records, nothing.total) == ((), 0)

    answer = pages["*"]
    for changed in (
        lambda request: re.sub(r'"title"|h3', '"name"', answer(request)),
        '{"items": []}',
        Response("Not found", 404),
    ):
        pages["*"] = changed
        assert isinstance(await ask(recipe, "of"), StaleRecipeError)


@pytest.mark.parametrize(
    ("script", "why"),
    [
        (lambda q, n: (f"/api?q={q}&access_token=abc", None), "needs_token"),
        (lambda q, n: (f"/api?q={q}&check={q[::-1]}", None), "needs_token"),
        (lambda q, n: (f"/api?q={q}", {"query": "mutation Keep { keep }"}), "not_safe"),
        (lambda q, n: (f"/api?q={q}", "action=delete&id=1"), "not_safe"),
        (lambda q, n: (f"/api?q={q[::-1]}&reversed=1", None), "query_not_in_request"),
    ],
)
def test_some_endpoints_are_left_to_the_browser(serve, script, why):
    def answer(request):
        return listed(request.query["q"][:: -1 if "reversed" in request.query else 1], 0)

    *_, recipe, evidence = learned(serve, answer, script)
    assert (recipe, evidence["endpoint"]) == (None, why)


@pytest.mark.parametrize(
    "fault",
    [{"headers": {"cookie": "a=b"}}, {"slots": {}}, {"slots": {"q": [{"at": ["path", 9]}]}}],
)
def test_a_faulty_endpoint_is_refused(serve, fault):
    stored = learned(serve, *STYLES["path"])[2].to_json()
    with pytest.raises(InputError, match="the recipe is faulty"):
        Recipe.from_json({**stored, "request": stored["request"] | fault})


@ensureDeferred
async def test_an_endpoint_that_ignores_its_page_has_changed(serve):
    _, pages, recipe, _ = learned(serve, *STYLES["parameter"])
    pages["*"] = lambda request: listed(request.query["q"], 0)
    assert (await ask(recipe, "of")).reason == "paging_changed"


def test_paging_that_cannot_be_followed_is_left_to_the_browser(serve):
    *_, recipe, evidence = learned(
        serve,
        lambda request: listed(request.query["q"], SIZE * ("later" in request.query)),
        lambda q, n: (f"/api?q={q}" + "&later=yes" * n, None),
    )
    assert (recipe, evidence["endpoint"]) == (None, "paging_unknown")


def test_only_a_get_endpoint_is_exported(serve):
    recipes = {name: learned(serve, *STYLES[name])[2] for name in ("parameter", "nested JSON")}
    export = export_opensearch(
        [
            ExportableSource(name, each.request.action, None, each.to_json())
            for name, each in recipes.items()
        ]
    )
    (document,) = export.files.values()
    assert "/api?q={searchTerms}&amp;" in document
    assert "page={startPage}" in document
    assert "POST" in export.left_out["nested JSON"]
