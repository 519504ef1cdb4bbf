"""Searches that a site declares, frames, or sends to another host."""

import json
from dataclasses import replace

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from formhunter.forms import build_submission
from formhunter.forms.declared import read_description, search_actions
from formhunter.page import Page
from formhunter.recipes import Recipe, StaleRecipeError
from tests.recheck.test_run import stored
from tests.running import crawl
from tests.sites import book_results, catalogue, links, paths, search_form, site
from tests.sources.test_client import ask
from tests.sources.test_endpoints import hits

LINK = '<link rel="search" type="application/opensearchdescription+xml" href="/os.xml">'
WELCOME = "<h1>Town library</h1><p>Welcome to the library.</p>"


def description(template, kind="text/html", more="", prolog=""):
    return (
        f'{prolog}<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">'
        f'<Url type="{kind}" template="{template}"/>{more}</OpenSearchDescription>'
    )


def described(*arguments, **options):
    kind = {"Content-Type": "application/opensearchdescription+xml"}
    return {"/": LINK + WELCOME, "/os.xml": Response(description(*arguments, **options), 200, kind)}


def action(target):
    declared = {"@type": "SearchAction", "target": target, "query-input": "required name=term"}
    data = json.dumps({"@graph": [{"@type": "WebSite", "potentialAction": [declared]}]})
    return f'<script type="application/ld+json">{data}</script>{WELCOME}'


def in_path(request):
    return book_results(replace(request, query={"q": request.path.rpartition("/")[2]}))


def in_json(request):
    return json.dumps({"results": hits(request.query["q"])})


def in_rss(request):
    items = "".join(
        f"<item><title>{b['title']}</title><link>/b/{b['id']}</link><author>{b['author']}</author>"
        f"<isbn>{b['isbn']}</isbn><year>{b['year']}</year></item>"
        for b in hits(request.query["q"])
    )
    return Response(f"<rss><channel>{items}</channel></rss>", 200, {"Content-Type": "text/xml"})


MICRODATA = (
    '<div itemprop="potentialAction" itemscope itemtype="https://schema.org/SearchAction">'
    '<meta itemprop="target" content="/search?q={term}">'
    '<meta itemprop="query-input" content="required name=term"></div>'
)
SITES = {
    "HTML": (described("/search?q={searchTerms}&amp;n={count?}"), book_results),
    "path": (described("/search/{searchTerms}"), in_path),
    "RSS": (described("/search?q={searchTerms}", "application/rss+xml"), in_rss),
    "JSON": (described("/search?q={searchTerms}", "application/json"), in_json),
    "JSON-LD": ({"/": action({"urlTemplate": "/search?q={term}"})}, book_results),
    "microdata": ({"/": MICRODATA + WELCOME}, book_results),
    "srcdoc": ({"/": f"<iframe srcdoc='{search_form()}'></iframe>"}, book_results),
    "frame": ({"/": '<frameset><frame src="/f"></frameset>', "/f": search_form()}, book_results),
}


async def replayed(line):
    assert (line["verdict"], line["topic"]) == ("deep_web", "Book")
    pages = await ask(Recipe.from_json(line["recipe"]), "war")
    titles = [record.title.lower() for page in pages for record in page.records]
    return bool(titles) and all("war" in title for title in titles)


@pytest.mark.parametrize("name", SITES)
@ensureDeferred
async def test_a_search_without_a_form_on_the_page_is_verified_and_replayed(serve, name):
    pages, results = SITES[name]
    pages = {**pages, "/robots.txt": "", "*": results}
    (line,) = (await crawl(serve(site(pages)), browser="never")).lines
    assert await replayed(line)
    pages["*"] = Response("Not found", 404)
    assert isinstance(await ask(Recipe.from_json(line["recipe"]), "war"), StaleRecipeError)


@pytest.mark.parametrize(
    "home",
    ['<iframe src="{}/"></iframe>', search_form("{}/search"), action("ELSEWHERE/search?q={term}")],
    ids=["frame", "action", "declared"],
)
@ensureDeferred
async def test_a_catalogue_on_another_host(serve, home):
    token = '<input type="hidden" name="csrf" value="1">'
    other = serve(catalogue({"/": search_form(method="post", extra=token)}))
    own = serve(site({"/": home.replace("{}", other.url).replace("ELSEWHERE", other.url)}))
    (line,) = (await crawl(own, browser="never")).lines
    assert own.url.endswith(line["site"])
    assert await replayed(line)


@ensureDeferred
async def test_recheck_follows_a_declared_search_that_has_moved(serve):
    pages = described("/search?q={searchTerms}") | {"/search": book_results}
    (line,) = (await crawl(serve(site(pages)), browser="never")).lines
    assert [each["outcome"] for each in (await crawl(spider="recheck")).lines] == ["unchanged"]
    pages |= described("/find/{searchTerms}") | {"/search": Response("", 404), "*": in_path}
    pages["/robots.txt"] = ""
    assert [each["outcome"] for each in (await crawl(spider="recheck")).lines] == ["repaired"]
    (source,) = stored()
    assert source.id == line["id"]
    assert await replayed({**line, "recipe": source.recipe})


@ensureDeferred
async def test_recheck_finds_a_redesigned_form_in_another_hosts_frame(serve):
    pages = {"/": search_form(), "/search": book_results}
    own = serve(site({"/": f'<iframe src="{serve(site(pages)).url}/"></iframe>'}))
    await crawl(own, browser="never")
    pages |= {"/": search_form("/find"), "/find": pages.pop("/search")}
    assert [each["outcome"] for each in (await crawl(spider="recheck")).lines] == ["repaired"]


@ensureDeferred
async def test_nothing_is_spent_on_a_site_that_has_a_source(serve):
    home = LINK + action("/other?q={term}") + search_form()
    server = serve(catalogue({**described("/other?q={searchTerms}"), "/": home}))
    assert len((await crawl(server)).lines) == 1
    assert not {"/os.xml", "/other"} & set(paths(server))


@pytest.mark.parametrize("form", ["", search_form()])
@ensureDeferred
async def test_one_search_has_one_line_however_often_it_is_declared(serve, form):
    home = LINK + action("/search/?q={term}") + form
    pages = {**described("/search?q={searchTerms}"), "/": home, "/search": "<p>No results.</p>"}
    assert len((await crawl(serve(site(pages)), browser="never")).lines) == 1


@ensureDeferred
async def test_a_form_that_turns_up_late_gets_no_second_line(serve):
    names = "abcdefgh"
    pages = described("/search?q={searchTerms}") | {f"/{name}": WELCOME for name in names}
    pages |= {"/": LINK + links(*(f"/{name}" for name in names)), "/h": search_form()}
    server = serve(catalogue(pages))
    assert len((await crawl(server, stop="never", browser="never")).lines) == 1
    assert "/h" in paths(server)


@pytest.mark.parametrize(
    "pages",
    [
        described("/search?q={searchTerms}", more="<SyndicationRight>closed</SyndicationRight>")
        | {"/": LINK + action("/search?q={term}")},
        described("/search?q={searchTerms}", more="<SyndicationRight> Private </SyndicationRight>"),
        described("/search?action=delete&amp;q={searchTerms}"),
        described("/search?q={searchTerms}") | {"/robots.txt": "User-agent: *\nDisallow: /search"},
    ],
    ids=["closed", "private", "acts", "robots.txt"],
)
@ensureDeferred
async def test_a_search_that_may_not_be_asked_is_not(serve, pages):
    server = serve(catalogue(pages))
    await crawl(server, browser="never")
    assert paths(server) == ["/", "/os.xml"]


@pytest.mark.parametrize(
    ("text", "address"),
    [
        (description("/s?q={searchTerms}&amp;p={startPage?}"), "/s?q=%C3%A9%20%2F&p=1"),
        (
            description("/s/{searchTerms}", more="<InputEncoding>latin1</InputEncoding>"),
            "/s/%E9%20%2F",
        ),
        (description("/s?q={searchTerms}&amp;box={geo:box}"), None),
        (description("/s?q={searchTerms}", "application/x-suggestions+json"), None),
        (description("/#q={searchTerms}"), None),
        (description("javascript:find('{searchTerms}')"), None),
        ("", None),
        ("<html>Not found", None),
    ],
)
def test_descriptions(text, address):
    forms = read_description(Page("http://a.example/os.xml", text), "http://a.example/").forms
    urls = [build_submission(form, {"q": "é /"}, None).url for form in forms]
    assert urls == ([f"http://a.example{address}"] if address else [])


@pytest.mark.parametrize(
    ("declared", "address"),
    [
        ({"target": "/s{?q,page}", "query-input": "required name=q"}, "/s?q=a%20b"),
        ({"target": "/s{?page,q}"}, "/s?q=a%20b"),
        ({"target": "/s/{+w}"}, "/s/a%20b"),
        ({"target": "/s{/w*}{?page}", "query-input": {"valueName": "w"}}, "/s/a%20b"),
        ({"target": "/s?in=all{&w*}"}, "/s?in=all&w=a%20b"),
        ({"target": "/s?w=%7Bwords%7D"}, "/s?w=a%20b"),
        (
            {
                "target": [
                    {"@type": "EntryPoint", "urlTemplate": ["/s{?w,n}"], "httpMethod": ["GET"]}
                ],
                "query-input": ["required name='w'"],
                "size-input": "name=n value=20",
            },
            "/s?w=a%20b&n=20",
        ),
        ({"target": {"@id": "#e"}, "object": {"@id": "#e", "urlTemplate": "/s{?w}"}}, "/s?w=a%20b"),
        ({"target": {"urlTemplate": "/s{?q}", "httpMethod": "POST"}}, None),
        ({"target": "/s{?from,to}"}, None),
        ({"target": "/s{#q}"}, None),
        ({"target": "/s?q={q:x}{}{,}"}, None),
    ],
)
def test_search_actions(declared, address):
    data = json.dumps({"@type": "SearchAction", **declared})
    page = Page("http://a.example/", f'<script type="application/ld+json">{data}</script>')
    urls = [
        build_submission(f, {f.controls[0].name: "a b"}, None).url for f in search_actions(page)
    ]
    assert urls == ([f"http://a.example{address}"] if address else [])


def test_a_description_reads_no_file(tmp_path):
    (secret := tmp_path / "encoding").write_text("gbk")
    prolog = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    text = description(
        "/s?q={searchTerms}", more="<InputEncoding>&e;</InputEncoding>", prolog=prolog
    )
    (form,) = read_description(Page("http://a.example/", text), "http://a.example/").forms
    assert form.encoding == "utf-8"


@pytest.mark.parametrize("target", [None, 7, [], {"urlTemplate": []}, "/s", "mailto:{term}"])
def test_a_faulty_search_action_is_no_search(target):
    assert search_actions(Page("http://a.example/", action(target))) == []
