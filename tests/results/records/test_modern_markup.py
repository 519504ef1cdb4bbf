"""Records, titles, links and totals in today's markup."""

import pytest

from formhunter.page import Page
from formhunter.results.model import Answer
from formhunter.results.outline import outline_of
from formhunter.results.record_pages import single_hit
from formhunter.results.records import find_records
from formhunter.results.records.regions import elements_of, repeated_regions
from formhunter.results.records.tree import tree_of
from tests.results.records.modern_pages import JOBS, LAYOUTS, RIVALS, modern_answer
from tests.results.records.pages import BOOKS, QUERY, URL, answer, records, results

TITLES = [title for title, *_ in JOBS]
HARD_ALONE = ("spoken link over the card", "title on a button", "share and save links first")


@pytest.mark.parametrize(
    ("layout", "size"),
    [(name, size) for name in LAYOUTS for size in (7, 3, 1) if size > 1 or name not in HARD_ALONE],
)
def test_each_record_has_its_title_and_link(layout, size):
    found = find_records(modern_answer(layout, size), QUERY).records
    assert [(record.title, record.url) for record in found] == [
        (title, f"https://example.org/r/{n}") for n, title in enumerate(TITLES[:size], 1)
    ]


@pytest.mark.parametrize("rival", RIVALS)
@pytest.mark.parametrize("size", [7, 1])
def test_a_bigger_list_beside_the_records_is_passed_over(rival, size):
    found = find_records(modern_answer("web components", size, rival), QUERY).records
    assert [record.title for record in found] == TITLES[:size]


@pytest.mark.parametrize("wording", ["1 job", "Books (1)", "Gefunden: 1"])
def test_a_weakly_worded_count_vouches_for_a_lone_hit(wording):
    page = answer(f"<p>{wording}</p>{results('titles that are no links', BOOKS[:1])}")
    found = find_records(page, QUERY)
    assert ([record.title for record in found.records], found.total) == ([BOOKS[0][0]], 1)


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ("\x98Der \x9cFluss im Winter", "Der Fluss im Winter"),
        ("&#152;Der &#156;Fluss im Winter", "Der Fluss im Winter"),
        ("&lt;&lt;Der&gt;&gt; Fluss im Winter", "Der Fluss im Winter"),
        ("¬Der¬ Fluss im Win&shy;ter\u200e", "Der Fluss im Winter"),
        ("رودخانه\u200cها", "رودخانه\u200cها"),
        ('<span class="hl">River</span> <span class="hl">River</span>', "River River"),
    ],
)
def test_a_title_loses_only_what_is_no_part_of_it(markup, title):
    page = answer(results("job board", [(markup, "Li Na", 2020), *BOOKS]))
    assert find_records(page, QUERY).records[0].title == title


@pytest.mark.parametrize(
    ("markup", "total"),
    [
        ("<span>Showing</span><span>1-7</span><span>of</span><span>233</span>", 233),
        ("<span>river</span><span>4,701 items</span>", 4701),
        ("検索結果【233】", 233),
        ('<p class="list-count">233 tapestries</p>', 233),
        ('<p role="status">233 tapestries</p>', 233),
        ("<p>233 tapestries</p>", None),
        ('<p class="page-count">Page 12</p>', None),
        ('<p class="count">80 maps</p><p class="count">233 tapestries</p>', None),
        ("<p>Books 80</p><p>Articles 233</p>", None),
    ],
)
def test_the_total_is_read_from_markup_too(markup, total):
    assert find_records(answer(f"<div>{markup}</div>{results('job board')}"), QUERY).total == total


def test_headings_may_stand_in_a_table_of_their_own():
    rows = "".join(records("<tr><td>{author}</td><td>{title}</td><td>{year}</td></tr>"))
    page = answer(
        "<div><table><tr><th>Author</th><th>Title</th><th>Year</th></tr></table></div>"
        f"<div><table>{rows}</table></div>"
    )
    first = find_records(page, QUERY).records[0]
    assert (first.title, first.fields["Author"]) == BOOKS[0][:2]


def test_a_table_by_roles_has_headings():
    first = find_records(modern_answer("table by roles"), QUERY).records[0]
    assert first.fields["Employer"] == JOBS[0][1]


def test_a_row_includes_its_folded_panel():
    tree = tree_of(modern_answer("folded panel after each row").root)
    regions = (r for r in repeated_regions(tree) if len(r.rows) == len(JOBS))
    region = next(r for r in regions if tree.text_of(r.titles[0]) == TITLES[0])
    panels = [row[-1].text_content() for row in elements_of(region)]
    assert panels == [f"Place: {place}" for *_, place in JOBS]


@pytest.mark.parametrize(
    "markup",
    [
        "<title>Library</title><table><tr><td>Title:</td><td>Millstones</td></table><h1>Copies</h1>",
        "<title>Library</title><h1>Record</h1><dl><dt>Titel</dt><dd>Millstones</dd></dl>",
        "<title>Millstones | Library</title><h1>Library's shop</h1><h2>Millstones</h2>",
        '<title>Library</title><meta property="og:title" content="Millstones"><h1>Copies</h1>',
        "<title>Millstones | Library</title><h1>Millstones</h1>",
    ],
)
def test_a_hit_on_its_own_page_has_the_records_title(markup):
    page = Page("https://example.org/r/1", f"{markup}<p>A book on millstones.</p>")
    hit = single_hit(Answer(page, query="millstones", request_url=URL), outline_of(page))
    assert hit.title == "Millstones"
