import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formhunter.page import Page
from formhunter.results import read_probe
from formhunter.results.features import schema_types
from formhunter.results.model import Answer, Record
from formhunter.results.shown_records import destination_site, largest_link_group
from tests.results.sites import HOME, answer_to, listing, table

LINK = '<a href="/x/{id}">{title}</a>'
RULES = [
    (listing('<p><a href="https://{domain}/">{title}</a> {prose}</p>'), "1_many_domains"),
    (listing(f"<div>{LINK} <button>Keep</button></div>"), "2_recurring_widgets"),
    (listing(f"<div>{LINK}<p>By: {{author}}</p><p>Year: {{year}}</p></div>"), "3_recurring_labels"),
    (table(["Title", "By", "Year"], [LINK, "{author}", "{year}"]), "4_table"),
]


@pytest.mark.parametrize(("site", "rule"), RULES)
def test_each_rule_holds_alone(site, rule):
    rules = read_probe(answer_to(site, "river")).evidence["rules"]
    assert [name for name, outcome in rules.items() if outcome["holds"]] == [rule]


@pytest.mark.parametrize(
    ("url", "text", "site"),
    [
        (f"{HOME}/a", "", "example.org"),
        (f"{HOME}/url?q=https://news.other.com/a&sa=U", "", "other.com"),
        (f"{HOME}/r/*-http%3A//other.com/a", "", "other.com"),
        (f"{HOME}/a?back={HOME}/search", "", "example.org"),
        (f"{HOME}/c/81f", "Title other.co.uk › books", "other.co.uk"),
        (f"{HOME}/a", "Write to ann@other.com about setup.py", "example.org"),
        (f"{HOME}/a?u=http://[", "", "example.org"),
    ],
)
def test_destination(url, text, site):
    assert destination_site(Record("Title", url, text=text), HOME) == site


def test_links_group_by_their_shape():
    group = [f"{HOME}/show.php?id={number}" for number in range(3)]
    strays = [f"{HOME}/show.php?page=2", f"{HOME}/a/show.php?id=1", f"{group[0]}#top"]
    assert largest_link_group([*strays[:2], *group, strays[2]]) == group


PIECES = [
    *("<ul>", "<li>", "</li>", "<table>", "<tr>", "<td>", "<h1>", "<form>", "<script>", "<p>"),
    *('<a href="/x/1">', '<a href="http://[">', '<a href="//a.com/?u=http://">', "</a>"),
    *("river", "Price: $3", "…", "www.", "0 results", "河", '<input type="password">', "\x00"),
]


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=15), st.sampled_from([None, "", "river", "?"]))
def test_any_markup_gets_a_consistent_reading(pieces, query):
    answer = Answer(Page(f"{HOME}/x", "".join(pieces) * 4), query, request_url=HOME)
    probe = read_probe(answer)
    assert bool(probe.result_page.records) == (
        probe.kind in ("database", "site_search", "search_engine")
    )
    json.dumps(probe.evidence)


def test_schema_types_come_from_json_ld_and_microdata():
    graph = json.dumps({"@graph": [{"@type": ["Book", "Product"], "offers": {"@type": "Offer"}}]})
    page = Page(
        HOME,
        f'<script type="application/ld+json; charset=utf-8">{graph}</script>'
        '<div itemtype="https://schema.org/Review"></div>',
    )
    assert sorted(schema_types(page)) == ["Book", "Offer", "Product", "Review"]
