import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formhunter.page import Page
from formhunter.results.records import find_records, read_record
from tests.results.records.pages import BOOKS, LAYOUTS, PICKS, QUERY, URL, answer, records, results

TITLES = [title for title, *_ in BOOKS]
NOTHING = answer("<p>Try other words.</p>")


def titles(page, query=QUERY, others=()):
    return [record.title for record in find_records(page, query, others).records]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("query", [QUERY, None])
def test_layouts(layout, query):
    assert titles(answer(results(layout)), query) == TITLES


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("size", [1, 2])
def test_few_hits_with_a_count(layout, size):
    page = answer(f"<p>Found {size} result(s)</p>{results(layout, BOOKS[:size])}")
    assert titles(page) == TITLES[:size]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("size", [1, 2])
def test_other_answers_tell_few_hits_from_a_longer_fixed_list(layout, size):
    page = answer(f"{results(layout, BOOKS[:size])}<section>{PICKS}</section>")
    assert titles(page, others=[answer(f"<section>{PICKS}</section>")]) == TITLES[:size]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_records_keep_to_their_own_text_and_link(layout):
    page = answer(results(layout) + "<div>Tell us what you think</div>")
    result_page = find_records(page, QUERY)
    shows_authors = "{author}" in LAYOUTS[layout][1]
    has_links = "/r/" in LAYOUTS[layout][1]
    for n, (record, (_, author, _)) in enumerate(zip(result_page.records, BOOKS, strict=True), 1):
        assert [name for _, name, _ in BOOKS if name in record.text] == [author] * shows_authors
        assert record.url == (f"https://example.org/r/{n}" if has_links else None)
        assert "Tell us" not in record.text
    read_again = [
        read_record(row, title, page.base_url, result_page.headings)
        for row, title in zip(result_page.rows, result_page.title_elements, strict=True)
    ]
    assert read_again == list(result_page.records)


@pytest.mark.parametrize("width", [2, 3, 4])
@pytest.mark.parametrize(("frame", "line", "cell"), [("table", "tr", "td"), ("div", "div", "div")])
def test_grids(width, frame, line, cell):
    cells = records(f'<{cell}><a href="/r/{{n}}">{{title}}</a><br>{{author}}<br>$9</{cell}>')
    lines = (f"<{line}>{''.join(cells[i : i + width])}</{line}>" for i in range(0, 7, width))
    assert titles(answer(f"<{frame}>{''.join(lines)}</{frame}>")) == TITLES


def test_table_with_group_headings():
    frame, template = LAYOUTS["table"]
    rows = records(template)
    for at in (4, 1, 0):
        rows.insert(at, f'<tr><th colspan="3">Shelf {at}</th></tr>')
    result_page = find_records(answer(frame.format("".join(rows))), QUERY)
    assert result_page.is_table
    assert [dict(record.fields) for record in result_page.records] == [
        {"Author": author, "Title": title, "Year": str(year)} for title, author, year in BOOKS
    ]
    assert not any("Shelf" in record.text for record in result_page.records)


@pytest.mark.parametrize(
    "details",
    [
        "<dl><dt>Author</dt><dd>{author}</dd><dt>Year:</dt><dd>{year}</dd></dl>",
        "<p>Author: {author}<br>Year: {year}</p>",
        "<p><b>Author:</b> {author} <b>Year:</b> {year}</p>",
        "<table><tr><td>Author:</td><td>{author}</td></tr><tr><th>Year</th><td>{year}</td></table>",
        "<p>Author：{author}</p><p>Year：{year}</p>",
        "<p>Author: {author} | Year: {year}</p>",
    ],
)
def test_labelled_values(details):
    items = records(f'<div><h3><a href="/r/{{n}}">{{title}}</a></h3>{details}</div>')
    result_page = find_records(answer("".join(items)), QUERY)
    assert [dict(record.fields) for record in result_page.records] == [
        {"Author": author, "Year": str(year)} for _, author, year in BOOKS
    ]


@pytest.mark.parametrize("attribute", ["hidden", 'style="display: none"', 'class="for-phones"'])
def test_second_copy_of_the_list(attribute):
    blog = results("blog")
    assert titles(answer(f"<div>{blog}</div><div {attribute}>{blog}</div>")) == TITLES


@pytest.mark.parametrize(
    "heading",
    [
        '<a href="/r/{n}">{title}<span class="sr-only"> opens in a new window</span></a>',
        '<a href="/r/{n}" class="wide">{title}</a><a href="/r/{n}" class="narrow">{title}</a>',
        '<div class="badge">New</div><span>{title}</span>',
        '<a href="/r/{n}" title="{title}">{cut}...</a>',
    ],
)
def test_titles_are_clean_and_whole(heading):
    items = records(f"<div><h3>{heading}</h3><p>{{blurb}}</p></div>")
    assert titles(answer("".join(items))) == TITLES


def test_a_link_on_another_column_is_not_the_record_s_address():
    frame, template = LAYOUTS["table"]
    rows = records(template.replace('<a href="/r/{n}">{title}</a>', "{title}"))
    result_page = find_records(answer(frame.format("".join(rows))), QUERY)
    assert [(record.title, record.url) for record in result_page.records] == [
        (t, None) for t in TITLES
    ]


def test_advertisements_among_the_records():
    frame, template = LAYOUTS["search engine"]
    items = records(template)
    offer = records(template, [("Cheap River Cruises", "", 0)])[0]
    items.insert(2, offer.replace("<div>", "<div>Sponsored</div><div>"))
    assert titles(answer(frame.format("".join(items)))) == TITLES


@pytest.mark.parametrize(
    "content",
    [
        "",
        f"<p>No results for qzxv.</p><h2>You may like</h2>{PICKS}",
        f"<p>0 results</p>{PICKS}",
        f'<div class="recommended">{PICKS}</div>',
        f"<p>Nothing found. If you like, try again.</p>{results('blog')}",
        '<div class="results"><p>Create the page "<a href="/new?qzxv">qzxv</a>" here!</p></div>',
        "<table><tr><th>Title</th><th>Year</th></tr></table>",
        "<div><h2>No results found</h2><p>Your words: qzxv</p></div>",
        '<div class="results"><h1>Search results for qzxv</h1><p>Try again, with care</p></div>',
        '<div class="results"><p>Did you mean <a href="?q=qzxvs">qzxvs and others</a>?</p></div>',
    ],
)
@pytest.mark.parametrize("others", [[], [answer(results("wiki"))]])
def test_empty_answers(content, others):
    assert titles(answer(content), "qzxv", others) == []


def test_recommendations_that_another_empty_answer_shows_too():
    others = [answer(results("wiki")), answer(PICKS)]
    assert titles(answer(PICKS), "qzxv", others) == []


@pytest.mark.parametrize("extra", [[], [NOTHING]])
def test_the_same_records_may_answer_two_queries(extra):
    others = [answer(results("blog")), *extra]
    assert titles(answer(results("blog")), others=others) == TITLES


@pytest.mark.parametrize(
    "aside",
    [
        "<p>Didn't find any book that you wanted?</p>",
        "<p>If no results are shown, use fewer words.</p>",
        "<p>No items found in your basket</p>",
        "<p hidden>No results</p>",
        '<p class="js-empty">No results</p><p>7 results</p>',
    ],
)
def test_wording_that_does_not_empty_an_answer(aside):
    assert titles(answer(aside + results("blog"))) == TITLES


def test_visible_text():
    page = Page(URL, "<title>T</title><p>a <b>b</b>c<script>x</script></p>d<p hidden>e</p><li>fg")
    assert page.visible_text == "a bc\nd\nfg"


_PIECES = [
    *(
        f"<{end}{tag}>"
        for tag in ("div", "li", "table", "tr", "td", "th", "dt", "h2", "pre")
        for end in ("", "/")
    ),
    *('<a href="/r/1">', '<a href="http://[">', "</a>", '<td colspan="0">', "<br>", "<img>"),
    *(
        "River of words ",
        "1 result",
        "Next",
        "2",
        "Year:",
        "…",
        "\xa0",
        "[",
        "{}",
        "²",
        "٣ results",
    ),
]


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(_PIECES), max_size=25), st.integers(1, 4))
def test_any_markup_gives_a_coherent_listing(pieces, repeats):
    result_page = find_records(Page(URL, "".join(pieces) * repeats), QUERY)
    assert len(result_page.records) == len(result_page.rows) == len(result_page.title_elements)
    assert all(record.title for record in result_page.records)
    assert not (result_page.records and result_page.says_empty)
    for row, title in zip(result_page.rows, result_page.title_elements, strict=True):
        assert any(title in element.iter() for element in row)
