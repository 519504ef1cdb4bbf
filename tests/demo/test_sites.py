from dataclasses import replace
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from parsel import Selector
from stdnum import isbn

from formhunter.demo import PLAIN_SITES, SITES, layouts, practice_sites
from formhunter.demo.records import books, vacancies
from formhunter.demo.searchable import SearchableSite
from formhunter.demo.server import Request
from formhunter.demo.sites import library


@pytest.fixture
def sites():
    with practice_sites(any_port=True) as servers:
        yield servers


class Visitor:
    def __init__(self, server):
        self.url = server.url
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def open(self, path, **form):
        with self.opener.open(self.url + path, urlencode(form).encode() or None) as response:
            return Selector(response.read().decode(response.headers.get_content_charset()))

    def status(self, path, **form):
        try:
            self.open(path, **form)
        except HTTPError as error:
            with error:
                return error.code
        return 200

    def token(self):
        return self.open("/").css("[name=csrf_token]::attr(value)").get()


@pytest.mark.parametrize(
    ("name", "path", "css", "expected"),
    [
        ("library", "/search?q=BRONTE", ".hits a", ["Jane Eyre", "Wuthering Heights"]),
        ("library", "/search?q=zzqx", ".hits a", []),
        ("library", "/advanced/results?au=austen&from=1812&to=1814", ".hits a",
         ["Pride and Prejudice"]),
        ("chinese", "/cgi-bin/query?" + urlencode({"sm": "夢"}, encoding="big5"), "ol a",
         ["紅樓夢", "夢溪筆談"]),
        ("chinese", "/cgi-bin/query?" + urlencode({"sm": "紅樓夢"}), "ol a", []),
        ("jobboard", "/jobs?country=Canada&state=Illinois", ".card a", []),
        ("jobboard", "/jobs?salary_min=80000&salary_max=60000", ".card a", []),
    ],
)  # fmt: skip
def test_searches(sites, name, path, css, expected):
    assert Visitor(sites[name]).open(path).css(f"{css}::text").getall() == expected


def test_a_consistent_place_finds_its_vacancies(sites):
    page = Visitor(sites["jobboard"]).open("/jobs?country=United+States&state=Illinois")
    assert set(page.css(".location::text").getall()) == {
        "Chicago, Illinois",
        "Springfield, Illinois",
    }


def test_paging_gives_each_hit_once(sites):
    visitor, path, found = Visitor(sites["library"]), "/search?q=the", []
    while path:
        page = visitor.open(path)
        found += page.css(".hits a::attr(href)").getall()
        path = page.xpath("//a[.='Next']/@href").get()
    assert len(found) == len(set(found)) == int(page.css(".count").re_first(r"of (\d+)")) > 20


def test_a_token_serves_its_own_session_once(sites):
    visitor, other = Visitor(sites["bookshop"]), Visitor(sites["bookshop"])
    token = visitor.token()
    assert visitor.status("/find", keywords="emma") == 403
    assert other.status("/find", keywords="emma", csrf_token=token) == 403
    assert visitor.open("/find", keywords="computer", csrf_token=token).css(".card .price")
    assert visitor.status("/find", keywords="emma", csrf_token=token) == 403


@pytest.mark.parametrize(
    ("name", "path", "form", "kind"),
    [
        ("library", "/login", {"user": "a"}, "login"),
        ("bookshop", "/basket/add", {"item": "1"}, "basket"),
        ("bookshop", "/logout", {}, "logout"),
        ("blog", "/comment", {"comment": "a"}, "comment"),
        ("careers", "/newsletter", {"email": "a"}, "newsletter"),
    ],
)
def test_changes_are_recorded(sites, name, path, form, kind):
    Visitor(sites[name]).open(path, **form)
    assert [(c.kind, c.values) for c in sites[name].app.changes] == [(kind, form)]


@pytest.mark.parametrize("name", PLAIN_SITES)
def test_links_work_and_change_nothing(name):
    app, seen, waiting = SITES[name](), {"/", "/logout"}, ["/", "/robots.txt"]
    while waiting:
        response = app(Request("GET", waiting.pop()))
        assert response.status == 200
        links = set(Selector(str(response.body)).css("a::attr(href)").getall()) - seen
        seen |= links
        waiting += links
    assert len(seen) > 2
    assert app.changes == []


def test_the_engine_links_to_many_example_domains(sites):
    links = Visitor(sites["websearch"]).open("/search?q=computer").css(".entry a::attr(href)")
    hosts = {urlsplit(url).hostname for url in links.getall()}
    assert len(hosts) > 5
    assert all(host.endswith(".example") for host in hosts)


def test_the_dead_form_leads_nowhere(sites):
    visitor = Visitor(sites["dead"])
    assert visitor.status(visitor.open("/").css("form::attr(action)").get()) == 404


def test_a_query_stays_text(sites):
    page = Visitor(sites["blog"]).open("/search?" + urlencode({"s": '"><i>{0}'}))
    assert page.css(".asked::text").get() == '“"><i>{0}”'


@pytest.mark.parametrize(
    ("one", "other", "whole"),
    [("library", "bookshop", books), ("jobboard", "careers", vacancies)],
)
def test_collections_overlap(one, other, whole):
    first, second = ({r["id"] for r in SITES[name]().records} for name in (one, other))
    assert all([first & second, first - second, second - first])
    assert len(first | second) == len(whole()) > len({r["title"] for r in whole()})


def test_isbns_are_valid():
    assert all(isbn.is_valid(book["isbn"]) for book in books() + books("chinese_books"))


def test_a_redesign_keeps_the_records():
    old = library.design()
    fields = (replace(old.fields[0], name="term"),)
    site = SearchableSite(replace(old, fields=fields, action="/s", listing=layouts.cards), books())
    page = Selector(site(Request("GET", "/s", {"term": "emma"})).body.decode())
    assert page.css(".card a::text").getall() == ["Emma"]
    assert site(Request("GET", "/search", {"q": "emma"})).status == 404
