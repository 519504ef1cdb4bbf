"""Tables that a script narrows, with a pager and a count of all their rows below."""

import pytest

from formhunter.page import Page
from formhunter.results.extra_rows import promoted_rows
from formhunter.results.records import find_records
from formhunter.results.records.hit_count import read_statements


def table(status):
    return Page(
        "http://h/all",
        "<div><h1>Westport reading room</h1><table><thead><tr><th>Work<th>Year</thead><tbody>"
        f'<tr><td><a href="/w/1">The Salt Marsh</a><br>Ann Lee<td>1998</table><div>{status}</div>'
        '<div><a class="step">Previous</a><span><a>1</a></span><a class="step">Next</a></div>',
    )


@pytest.mark.parametrize("status", ["Page 1 of 1 (filtered from 80 total entries)", "80 results"])
def test_a_pager_is_never_the_records(status):
    titles = {record.title for record in find_records(table(status), "marsh").records}
    assert titles.isdisjoint({"Previous", "Next"})


def test_the_lone_row_is_found():
    found = find_records(table("Page 1 of 1 (filtered from 80 total entries)"), "marsh")
    assert ([record.title for record in found.records], found.total) == (["The Salt Marsh"], None)


def test_a_contracted_denial_is_read():
    assert read_statements("Sorry! We didn't find 'marsh'").denials
    assert not read_statements("Didn't find what you wanted?").denials


@pytest.mark.parametrize(
    "text",
    [
        "Showing 1 to 10 of 16 entries (filtered from 200 total entries)",
        "1 bis 10 von 16 Einträgen (gefiltert von 200 Einträgen)",
    ],
)
def test_the_unfiltered_size_is_no_count(text):
    assert {count.value for count in read_statements(text).counts} == {16}


@pytest.mark.parametrize(("services", "expected"), [("DOI ADS Maps", set()), ("Ads", {0, 1, 2})])
def test_a_link_among_like_ones_is_no_badge(services, expected):
    links = "".join(f'<a href="https://{s}.example/">{s}</a>' for s in services.split())
    rows = "".join(
        f'<li><h3><a href="/w/{n}">The {name} Marsh</a></h3>Ann Lee <span>{links}</span></li>'
        for n, name in enumerate(["Salt", "Great", "Winter"])
    )
    found = find_records(Page("http://h/s", f"<p>3 results</p><ul>{rows}</ul>"), "marsh")
    assert (len(found.records), promoted_rows(found)) == (3, expected)
