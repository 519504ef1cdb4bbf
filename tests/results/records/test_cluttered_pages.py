"""Records, totals and kinds on whole pages, among menus, facets and shelves."""

from itertools import product

import pytest

from formhunter.results.model import Answer
from formhunter.results.reading import read_probe
from formhunter.results.records import find_records
from formhunter.topics import bundled_topics
from tests.results.records.cluttered_pages import (
    CARD,
    NOTHING,
    SITES,
    cluttered,
    cluttered_answer,
    each,
)

SIZES = [(6, 233), (3, 3), (2, 233), (1, 1), (1, 233)]
# Known misreadings: the site, the number of records and the total.
MISREAD = {
    ("catalogue in plain text", 1, 1),
    ("catalogue in plain text", 1, 233),
    ("catalogue with subjects in each record", 1, 233),
    ("shop without a word of the query", 1, 233),
    ("board with questions below", 1, 1),
    ("board with questions below", 1, 233),
    ("board with featured jobs first", 1, 233),
    ("board on a blog", 1, 233),
    ("board in a grid of divs", 1, 1),
    ("board in a grid of divs", 1, 233),
}
CASES = [(name, *size) for name, size in product(SITES, SIZES) if (name, *size) not in MISREAD]


@pytest.mark.parametrize(("name", "size", "total"), CASES)
def test_the_records_total_and_kind_are_read(name, size, total):
    probe = read_probe(Answer(cluttered_answer(name, size, total), "river"), (), bundled_topics())
    assert [(record.title, record.url) for record in probe.result_page.records] == [
        (title, f"https://example.org/r/{n}")
        for n, (title, *_) in enumerate(SITES[name].records[:size], 1)
    ]
    assert (probe.kind, probe.result_page.total) == ("database", total)


@pytest.mark.parametrize("notice", NOTHING)
def test_a_shelf_under_a_notice_of_nothing_is_no_answer(notice):
    found = find_records(cluttered(f"{notice}<div>{each(CARD)}</div>"), "river")
    assert (found.says_empty, found.records) == (True, ())


def test_an_element_for_the_empty_case_does_not_deny_records_with_the_query():
    shelf = each(CARD.replace("{name}", "{name} by the river"))
    found = find_records(cluttered(f"<p class='no-results'>Oh dear</p><div>{shelf}</div>"), "river")
    assert len(found.records) == 12


def test_a_link_before_a_rule_belongs_to_the_text_above_it():
    page = cluttered_answer("catalogue in plain text", 6, 233)
    page = type(page)(page.url, page.text.replace("<hr></div>", "<hr><a href='/'>Back</a></div>"))
    first = find_records(page, "river").records[0]
    assert (first.title, first.url) == ("Rivers of the North", "https://example.org/r/1")


@pytest.mark.parametrize("line", ["12 results for jobs", "<a href='?t=p'>12 products</a>"])
def test_a_count_of_results_or_in_a_tab_makes_no_database(line):
    posts = each("<div><h3><a href='/x/{n}'>{name} by the river</a></h3><p>Jo</p></div>")
    probe = read_probe(Answer(cluttered(f"<p>{line}</p><div>{posts}</div>"), "river"))
    assert probe.result_page.records
    assert "counted_things" not in probe.features


def test_records_may_share_a_title_that_shows_the_query():
    row = "<div><h3><a href='/r/{n}'>River Pilot</a></h3><p><a href='/x/{n}'>{name}</a></p></div>"
    found = find_records(cluttered(f"<div>{each(row, 6)}</div>"), "river")
    assert [record.title for record in found.records] == ["River Pilot"] * 6


def test_a_count_that_names_the_query_outweighs_a_later_notice():
    shelf = each(CARD.replace("{name}", "{name} by the river"), 3)
    page = cluttered(f"<h1>233 river books</h1><p>No results found</p><div>{shelf}</div>")
    found = find_records(page, "river")
    assert (len(found.records), found.total) == (3, 233)
