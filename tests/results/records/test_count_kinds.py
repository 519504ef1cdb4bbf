import json

import pytest

from formhunter.page import Page
from formhunter.recipes.model import HtmlLayout
from formhunter.recipes.reading import read_by_layouts
from formhunter.results.records import find_records
from formhunter.results.records.documents import with_header_total

URL = "http://127.0.0.1/search"
ROWS = "".join(f'<li><a href="/map/{n}">Harbour chart {n}</a></li>' for n in range(10))
LAYOUT = HtmlLayout(record="//li", titles=("./a",))
ITEMS = [{"title": f"Harbour chart {n}"} for n in range(10)]


@pytest.mark.parametrize(
    ("said", "total", "kind", "first_row"),
    [
        ("233 results", 233, "exact", None),
        ("Results 21 - 30 of 233", 233, "exact", 21),
        ("Page 3 of 24, total 233", 233, "exact", None),
        ("233件中 11～20件", 233, "exact", 11),
        ("Results 1 ~ 10 of 233", 233, "exact", 1),
        ("Showing 1 to 10 of 57 entries (filtered from 900 total entries)", 57, "exact", 1),
        ("More than 200 results", 200, "at_least", None),
        ("1,000+ results", 1000, "at_least", None),
        ("Results 11 - 20 of over 500", 500, "at_least", 11),
        ("Mehr als 200 Treffer", 200, "at_least", None),
        ("Résultats 1 à 10 sur plus de 200", 200, "at_least", 1),
        ("Найдено более 200 записей", 200, "at_least", None),
        ("200件以上の結果", 200, "at_least", None),
        ("200 or more results", 200, "at_least", None),
        ("About 4,300 results", 4300, "about", None),
        ("Environ 430 résultats", 430, "about", None),
        ("找到约430条结果", 430, "about", None),
        ("Only the first 50 results are shown.", 50, "at_least", None),
        ("Showing the first 50 of many", 50, "at_least", None),
        ("Seuls les 50 premiers résultats sont affichés", 50, "at_least", None),
        ("50 results. Too many results, please refine your search.", 50, "at_least", None),
        ("Too many results, please refine your search.", 10, "at_least", None),
        ("600 results. Only the first 50 results are shown.", 600, "exact", None),
        ("10 results. Searches are limited to 500 results.", 10, "exact", None),
        ("Home of many fine charts", None, "exact", None),
    ],
)
def test_what_a_count_says(said, total, kind, first_row):
    found = read_by_layouts(Page(URL, f"<p>{said}</p><ul>{ROWS}</ul>"), [LAYOUT])
    assert (found.total, found.total_kind, found.first_row) == (total, kind, first_row)


@pytest.mark.parametrize(
    ("members", "total", "kind", "first_row"),
    [
        ({"total": {"value": 10000, "relation": "gte"}}, 10000, "at_least", None),
        ({"total": {"value": 57, "relation": "eq"}, "offset": 20}, 57, "exact", 21),
        ({"nbHits": 570, "exhaustiveNbHits": False}, 570, "about", None),
        ({"nbHits": 57, "exhaustiveFacetsCount": False}, 57, "exact", None),
        ({"estimatedTotalHits": 1000}, 1000, "about", None),
        ({"total": "500+"}, 500, "at_least", None),
        ({"total": 500, "truncated": True}, 500, "at_least", None),
        ({"total": 900, "recordsTotal": 900, "recordsFiltered": 57}, 57, "exact", None),
    ],
)
def test_what_a_count_in_json_says(members, total, kind, first_row):
    found = find_records(Page(URL, json.dumps({**members, "results": ITEMS})))
    assert (found.total, found.total_kind, found.first_row) == (total, kind, first_row)


@pytest.mark.parametrize(
    ("headers", "total"),
    [
        ({"x-total-count": "57"}, 57),
        ({"content-range": "items 0-9/57"}, 57),
        ({"content-range": "0-9/*"}, None),
        ({"content-range": "bytes 0-99/5700"}, None),
    ],
)
def test_a_total_in_a_header(headers, total):
    assert with_header_total(find_records(Page(URL, json.dumps(ITEMS))), headers).total == total


def test_a_pager_inside_the_table_is_no_record():
    layout = HtmlLayout(record="//table/tr", titles=("./td[1]",), headings=("Title", "Year"))
    rows = "<tr><td>Harbour chart</td><td>1931</td></tr><tr><td colspan=2>1 <a href=?p=2>2</a></tr>"
    page = Page(URL, f"<table><tr><th>Title</th><th>Year</th></tr>{rows}</table>")
    assert [record.title for record in read_by_layouts(page, [layout]).records] == ["Harbour chart"]
