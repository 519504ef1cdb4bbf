import html
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formhunter.page import Page
from formhunter.results.records import find_records
from tests.results.records.pages import BOOKS, QUERY, URL, answer, results

ITEMS = [{"id": n, "author": a, "title": t, "url": f"/r/{n}"} for n, (t, a, _) in enumerate(BOOKS)]
TITLES = [item["title"] for item in ITEMS]
FACETS = [{"name": f"Subject {n}", "count": n} for n in range(30)]


def read(document):
    return find_records(Page(URL, json.dumps(document)), QUERY)


@pytest.mark.parametrize(
    ("document", "total", "next_url"),
    [
        (ITEMS, None, None),
        ({"count": 40, "next": "/n", "results": ITEMS}, 40, "https://example.org/n"),
        ({"response": {"numFound": 9, "docs": ITEMS}, "facets": FACETS}, 9, None),
        ({"hits": {"total": {"value": 8}, "hits": [{"_source": i} for i in ITEMS]}}, 8, None),
        (
            {"data": [{"attributes": i} for i in ITEMS], "links": {"next": "/n"}},
            None,
            "https://example.org/n",
        ),
        ({"results": [{"hits": ITEMS, "nbHits": 70}]}, 70, None),
        ({"data": {"search": {"edges": [{"node": i} for i in ITEMS]}}}, None, None),
        ({"columns": list(ITEMS[0]), "rows": [list(i.values()) for i in ITEMS]}, None, None),
        (
            [
                {**i, "title": {"rendered": i["title"].replace("River", "<em>River</em>")}}
                for i in ITEMS
            ],
            None,
            None,
        ),
    ],
)
def test_shapes(document, total, next_url):
    result_page = read(document)
    assert [record.title for record in result_page.records] == TITLES
    assert result_page.records[1].url == "https://example.org/r/1"
    assert result_page.records[1].fields["author"] == BOOKS[1][1]
    assert (result_page.source, result_page.total, result_page.next_url) == (
        "json",
        total,
        next_url,
    )


@pytest.mark.parametrize("document", [[], {"results": [], "subjects": FACETS}, {"total": 0}])
def test_empty(document):
    result_page = read(document)
    assert result_page.says_empty
    assert not result_page.records


def test_an_error_is_not_an_empty_answer():
    result_page = read({"errors": [{"title": "Bad request"}]})
    assert not result_page.says_empty
    assert not result_page.records


def test_json_shown_in_a_page():
    shown = html.escape(json.dumps({"count": 40, "next": "NEXT", "results": ITEMS}, indent=2))
    shown = shown.replace("NEXT", '<a href="/n">/n</a>')
    result_page = find_records(answer(f"<pre><b>HTTP 200 OK</b>\nVary: Accept\n\n{shown}</pre>"))
    assert [record.title for record in result_page.records] == TITLES
    assert (result_page.total, result_page.next_url) == (40, "https://example.org/n")


@pytest.mark.parametrize("sample", ["[]", '[{"name": "example"}]'])
def test_a_code_sample_does_not_hide_the_results(sample):
    result_page = find_records(answer(f"{results('wiki')}<pre>{sample}</pre>"), QUERY)
    assert [record.title for record in result_page.records] == TITLES


_KEYS = st.sampled_from(["results", "title", "url", "count", "next", "data", "columns", "rows", ""])
_DOCUMENTS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=4),
    max_leaves=12,
)


@settings(derandomize=True, database=None, deadline=None)
@given(_DOCUMENTS)
def test_any_document_gives_titled_records_or_none(document):
    result_page = read({"results": document})
    assert result_page.source == "json"
    assert all(record.title for record in result_page.records)
