"""Dates of other events, and cells that are no fields."""

import pytest

from formhunter.page import Page
from formhunter.results.attributes import annotate_as, learn_columns, read_columns
from formhunter.results.records import find_records
from formhunter.topics import bundled_topics

TOPICS = {topic.name: topic for topic in bundled_topics()}
ROWS = [("Salt Marsh Warden", "Ann Lee"), ("Harbour Pilot", "Tom Ash"), ("Net Mender", "Eva Roth")]


def listed(details, rows=ROWS, headings=""):
    row = "<tr><td>{}</tr>" if headings else '<div class="hit">{}</div>'
    body = "".join(
        row.format(f'<h3><a href="/r/{n}">{title}</a></h3>{details.format(n=n, name=name)}')
        for n, (title, name) in enumerate(rows, 1)
    )
    body = f"<table><tr>{headings}</tr>{body}</table>" if headings else f"<div>{body}</div>"
    return Page("http://h/s", f"<p>{len(rows)} results found</p>{body}")


def first_fields(page, topic):
    return annotate_as(page, find_records(page), TOPICS[topic])[0].fields


@pytest.mark.parametrize(
    ("label", "expected"),
    [("Posted", "2024-03-11"), ("Fetched", None), ("Closing date", None), ("Updated", None)],
)
def test_a_date_of_something_else_is_not_the_date(label, expected):
    table = listed("<td>Leeds<td>2024-03-1{n}", headings=f"<th>Title<th>Location<th>{label}")
    cards = listed(f"<p>Leeds</p><p>{label} 2024-03-1{{n}}</p>")
    assert [first_fields(page, "Job").get("date") for page in (table, cards)] == [expected] * 2


@pytest.mark.parametrize(
    ("line", "expected"),
    [("14 Mar, 2024", None), ("Published 14 Mar, 2024", 2024), ("2024", 2024)],
)
def test_a_day_that_all_share_gives_no_year(line, expected):
    page = listed(f"<p>by {{name}}</p><p>{line}</p>")
    assert first_fields(page, "Book").get("year") == expected


def test_a_published_year_is_read_from_a_longer_line():
    details = "<p>By {name}. Published 19{n}6. ISBN 0306406152.</p>"
    page = listed(details)
    columns = learn_columns([(page, find_records(page))], TOPICS["Book"])
    page = listed(details, [(title, "Ida M. Holm and Karl T. Berg") for title, _ in ROWS])
    found = find_records(page)
    assert read_columns(columns, page, found.records[0], found.rows[0]).fields["year"] == 1916


def test_stacked_cells_and_icons_are_no_fields():
    page = listed(
        '<p>by {name}</p><td><span class="year">19{n}6</span><br>key{n}<td>📄<td>Reprint of 19{n}6',
        headings="<th>info<th>data<th>File<th>Remark",
    )
    expected = {"author": "Ann Lee", "year": 1916, "Remark": "Reprint of 1916"}
    assert first_fields(page, "Book") == expected
