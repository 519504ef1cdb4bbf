import re
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree, html

from formhunter.recipes.exports.opensearch import export_opensearch
from formhunter.recipes.exports.searxng import export_searxng
from tests.recipes.exports.recipes import JSON, LAYOUT, candidate


def engines(*sources):
    return yaml.safe_load(export_searxng(sources).files["engines.yml"])["engines"]


def descriptions(*sources):
    return [etree.fromstring(text.encode()) for text in export_opensearch(sources).files.values()]


@pytest.mark.parametrize(
    ("source", "why", "has_description"),
    [
        (replace(candidate(), recipe=None), "no recipe", False),
        (replace(candidate(), is_dead=True), "dead", False),
        (candidate(version=99), "upgrade", False),
        (candidate(request={"kind": "browser"}), "needs a browser", False),
        (candidate(request={"kind": "telnet"}), "'telnet'", False),
        (candidate(request={"method": "POST"}), "POST", False),
        (candidate(request={"action": "https://b.example/cart/add"}), "changes", False),
        (candidate(request={"renew": "session"}), "token", False),
        (candidate(fields=[{"name": "q", "type": "select"}]), "only selects", False),
        (candidate(request={"encoding": "big5"}), "big5", True),
        (candidate(layouts=[LAYOUT | {"link": None}]), "no link", True),
        (candidate(layouts=[LAYOUT | {"link": None, "after": 1}]), "span siblings", True),
        (candidate(layouts=[LAYOUT, LAYOUT]), "several layouts", True),
        (candidate(layouts=[]), "own page", True),
        (candidate(empty={"titles": ["Emma"]}), "recommendations", True),
        (candidate(layouts=[JSON], page_headings=["api"]), "inside an HTML", True),
        (candidate(layouts=[JSON | {"kind": "item_list"}]), "inside an HTML", True),
        (candidate(layouts=[JSON], filled={"year": 1}), "no link", True),
        (candidate(layouts=[JSON], filled={"path": 1}), "relative", True),
        (candidate(layouts=[JSON], filled={"url": 1, "author.url": 1}), "inner value", True),
        (candidate(layouts=[JSON | {"path": ["items"]}], filled={"link": 1}), "feed", True),
        (candidate(layouts=[JSON | {"path": []}], filled={"url": 0.5}), "some of", True),
    ],
)
def test_what_would_not_work_is_not_written(source, why, has_description):
    export = export_searxng([source])
    assert not export.files
    assert why in export.left_out[source.id]
    assert bool(export_opensearch([source]).files) == has_description


@pytest.mark.parametrize(
    ("parameter", "first_and_step", "ending"),
    [
        ({"name": "p"}, (1, 1), "&p={startPage}"),
        ({"name": "p", "counts": "records"}, (1, 20), "&p={startIndex}"),
        ({"name": "p", "counts": "records", "first": 0}, (0, 20), "?q={searchTerms}"),
    ],
)
def test_paging(parameter, first_and_step, ending):
    source = candidate(paging={"by": "link", "parameter": parameter, "size": 20})
    (engine,) = engines(source)
    assert engine["search_url"].endswith("?q={query}&p={pageno}")
    assert (engine["first_page_num"], engine["page_size"]) == first_and_step
    assert descriptions(source)[0].find("{*}Url").get("template").endswith(ending)


def test_an_engine_in_doubt_is_switched_off():
    assert not engines(candidate())[0]["disabled"]
    assert engines(candidate(request={"cookies": True}))[0]["disabled"]


def test_names_are_distinct_and_a_search_is_written_once():
    host = "https://a_very_long.library.example"
    sources = [
        candidate(f"aaaaaaaaaaa{n}", request={"action": f"{host}/{n % 2}"}) for n in range(3)
    ]
    one, other = engines(*sources)
    assert one["shortcut"] != other["shortcut"]
    assert one["name"] != other["name"]
    assert "_" not in one["name"]
    names = {each.findtext("{*}ShortName") for each in descriptions(*sources)}
    assert [len(name) for name in names] == [16, 16]


def test_only_records_with_a_title_and_a_web_link_are_selected():
    page = html.fromstring(
        '<ul><li><b>New</b><h3>Emma</h3><a href="b?id=x:1">a</a><a href="/2">b</a></li>'
        '<li><b>Kim</b><a href="https://b.example/">a</a></li><li><h3>Heading</h3></li>'
        '<li><h3>Script</h3><a href="javascript:go()">a</a></li><li><a href="/3">a</a></li>'
        '<li hidden><h3>Hidden</h3><a href="/4">a</a></li></ul>'
    )
    (engine,) = engines(candidate())
    found = [
        ([title.text for title in row.xpath(engine["title_xpath"])], row.xpath(engine["url_xpath"]))
        for row in page.xpath(engine["results_xpath"])
    ]
    assert found == [(["Emma"], ["b?id=x:1"]), (["Kim"], ["https://b.example/"])]


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        ('<h3 title="War and Peace">War and ...</h3>', "War and Peace"),
        ('<h3><i title="War and Peace">War and…</i></h3>', "War and Peace"),
        ('<h3 title="More about it">War and…</h3>', "War and…"),
        ('<h3 title="Emma, in stock">Emma</h3>', "Emma"),
    ],
)
def test_a_clipped_title_is_taken_from_its_tooltip(heading, title):
    row = html.fromstring(f"<li>{heading}</li>")
    assert row.xpath(f"string({engines(candidate())[0]['title_xpath']})") == title


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.text("{}<>&\"'#:-!%/. \x00\x1b\ufffe書a", min_size=1))
def test_a_sites_text_stays_text(text):
    request = {"action": "http://books.example/{lang}/s", "entries": [["in", text]]}
    source = candidate(topic=text, request=request)
    (description,) = descriptions(source)
    templates = [
        engines(source)[0]["search_url"].format(query="emma"),
        description.find("{*}Url").get("template").format(searchTerms="emma"),
    ]
    for url in templates:
        assert parse_qsl(urlsplit(url).query) == [("in", text), ("q", "emma")]
    assert not any(len(element) for element in description)
    assert re.fullmatch(r"[a-z0-9.-]+", *export_opensearch([source]).files)
