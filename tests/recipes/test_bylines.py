"""Titles that share an element with their authors."""

import pytest

from formhunter.page import Page
from formhunter.recipes.layouts import Example, learn_layouts
from formhunter.recipes.reading import read_by_layouts
from formhunter.results.records import find_records

BOOKS = [
    ("The Salt Marsh", "Ann Lee"),
    ("Stand by Me", "Tom Ash & Eva Roth"),
    ("Herons by Night", "Karl von Berg"),
    ("Tides", "J. R. Moss"),
]
LINES = [f"{title} by {author}" for title, author in BOOKS]


def listed(titles, details="Shelf B"):
    rows = "".join(
        f'<div class="hit"><h3><a href="/b/{n}">{title}</a></h3><p>{details}</p></div>'
        for n, title in enumerate(titles)
    )
    return Page("http://h/s", f"<p>{len(titles)} results found</p><div id=results>{rows}</div>")


def test_the_author_is_parted_from_the_title():
    records = find_records(listed(LINES)).records
    assert [(each.title, each.fields["Author"]) for each in records] == BOOKS


@pytest.mark.parametrize(
    ("titles", "details"),
    [
        ([*LINES, "Emma"], "Shelf B"),
        (LINES[:2], "Shelf B"),
        (LINES, "by Ida Holm"),
        (["Death by Water", "Saved by Grace", "North by Northwest"], "Shelf B"),
        (["Poems by Ann Lee", "Poems by Tom Ash", "Poems by Eva Roth"], "Shelf B"),
    ],
)
def test_a_by_of_the_title_stays(titles, details):
    assert [each.title for each in find_records(listed(titles, details)).records] == titles


def test_the_layout_parts_a_lone_row():
    examples = [Example(page, "", find_records(page)) for page in map(listed, (LINES, LINES[:2]))]
    [layout] = learn_layouts(examples, [])
    [record] = read_by_layouts(listed(["Odes by Horace"]), [layout]).records
    assert (record.title, record.fields) == ("Odes", {"Author": "Horace"})
