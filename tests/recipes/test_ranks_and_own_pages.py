import pytest

from formhunter.page import Page
from formhunter.recipes.layouts import Example, learn_layouts
from formhunter.recipes.model import Recipe
from formhunter.recipes.reading import read_by_layouts
from formhunter.recipes.result_page import read_result_page
from formhunter.results.model import Answer, Record
from formhunter.results.records import find_records
from formhunter.sources.deduplication import RecordDeduplicator
from tests.recipes.stored import version_1

REAL = ["1984", "101 Love Poems", "2001: A Space History", "1. World War", "3.14 and love"]


def listed(titles):
    rows = "".join(
        f'<div class="hit"><h3><a href="/b/{n}">{title}</a></h3><p>By Ann Lee, 19{n}0</p></div>'
        for n, title in enumerate(titles)
    )
    return Page("http://h/s", f"<p>{len(titles)} results found</p><div id=results>{rows}</div>")


def numbered(mark="{}. ", first=1):
    return [mark.format(n) + title for n, title in enumerate(REAL, first)]


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (numbered(), REAL),
        (numbered("{}) ", 21), REAL),
        (REAL, REAL),
        (numbered(first=1914), numbered(first=1914)),
    ],
)
def test_only_ranks_are_stripped(shown, expected):
    assert [record.title for record in find_records(listed(shown)).records] == expected


@pytest.mark.parametrize(("shown", "expected"), [(numbered(), "FC Köln"), (REAL, "1. FC Köln")])
def test_the_layout_decides_for_a_lone_row(shown, expected):
    page = listed(shown)
    layouts = learn_layouts([Example(page, "", find_records(page))], [])
    assert read_by_layouts(listed(["1. FC Köln"]), layouts).records[0].title == expected


@pytest.mark.parametrize(
    "details",
    [
        "<dl><dt>Year<dd>1949<dt>Shelf<dd>B2</dl>",
        "<p><b>Published:</b> 1949</p>",
        '<script type="application/ld+json">{"name": "Zed", "datePublished": "1949-06"}</script>',
    ],
)
def test_an_own_page_fills_the_columns(details):
    page = Page("http://127.0.0.1:9/book/7", f"<h2>Zed</h2>{details}")
    answer = Answer(page, "zed", request_url="http://127.0.0.1:9/search?q=zed")
    [record] = read_result_page(Recipe.from_json(version_1()), answer).records
    assert (record.title, record.fields) == ("Zed", {"year": 1949})


@pytest.mark.parametrize("order", [1, -1])
def test_an_own_page_and_its_row_are_one_record(order):
    rows = [Record("Zed…", "http://h/7", {"year": 1949}), Record("B", "http://h/8")]
    register = RecordDeduplicator()
    for page in [rows, [Record("Zed: a life", "http://h/7", {"author": "Lee"})]][::order] * 2:
        register.enter(page, "zed")
    assert len(register) == 2


@pytest.mark.parametrize(
    "record",
    [
        lambda title, n: Record(title, None, {"Treffer": f"{n}%"}),
        lambda title, n: Record(title, None, {"Relevance score": n}),
        lambda title, n: Record(title, None, {"Nr": f"#{100 - n}"}),
        lambda title, n: Record(title, text=f"{title} in Oslo ({n}%)"),
        lambda title, n: Record(title, text=f"{title} in Oslo, score {n}"),
    ],
)
def test_a_rank_or_score_does_not_make_a_new_record(record):
    register = RecordDeduplicator()
    for titles in ("ABC", "CAB"):
        register.enter([record(title, 99 - n) for n, title in enumerate(titles)], titles)
    assert len(register) == 3
