import json
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formhunter.page import Page
from formhunter.results.records import find_records, markup_page
from tests.results.records.pages import BOOKS, QUERY, URL, answer, records, results

TITLES = [title for title, _, _ in BOOKS]
ITEMS = [{"title": title, "url": f"/r/{n}"} for n, title in enumerate(TITLES, 1)]
BY_ID = {str(100 + n): item for n, item in enumerate(ITEMS)}
PLAIN = json.dumps({"total": 40, "results": ITEMS})
TOTAL = '<os:totalResults xmlns:os="http://a9.com/-/spec/opensearch/1.1/">40</os:totalResults>'
RSS = '<?xml version="1.0" encoding="latin-1"?><rss><channel><title>Hits</title>{}</channel></rss>'
ATOM = '<feed xmlns="http://www.w3.org/2005/Atom">{}</feed>'


def each(template):
    return "".join(template.format(title=escape(i["title"]), url=i["url"]) for i in ITEMS)


def json_ld(items, **more):
    members = [{"@type": "ListItem", "item": {"name": i["title"], "url": i["url"]}} for i in items]
    graph = {"@graph": [{"@type": "ItemList", "itemListElement": members, **more}]}
    return f'<script type="application/ld+json">{json.dumps(graph)}</script>'


def microdata(member):
    return (
        '<ul itemscope itemtype="https://schema.org/ItemList">'
        '<meta itemprop="numberOfItems" content="40">'
        + each(f'<li itemprop="itemListElement" itemscope>{member}</li>')
        + "</ul>"
    )


ANSWERS = {
    "JSONP": f"/**/ jQuery1_2({PLAIN});",
    "guarded JSON": f")]}}',\n{PLAIN}",
    "keyed by id": json.dumps({"total": 40, "found": BY_ID}),
    "keyed by id, beside their order": json.dumps(
        {"total": 40, "result": {"ids": [*BY_ID], **BY_ID}}
    ),
    "keyed by name": json.dumps({"total": 40, "items": {i["title"]: i for i in ITEMS}}),
    "HTML in JSON": json.dumps({"total": 40, "html": results("bare links")}),
    "rows in JSON": json.dumps(
        {"total": 40, "data": records('<tr><td><a href="/r/{n}">{title}</a><td>{author}</tr>')}
    ),
    "RSS": RSS.format(TOTAL + each("<item><title>{title}</title><link>{url}</link></item>")),
    "Atom": ATOM.format(
        TOTAL
        + each(
            '<entry><title>{title}</title><link rel="edit" href="/e"/><link href="{url}"/></entry>'
        )
    ),
    "JSON-LD alone": answer(json_ld(ITEMS, numberOfItems=40)).text,
    "JSON-LD beside the list": answer(json_ld(ITEMS, numberOfItems=40) + results("table")).text,
    "microdata": answer(
        microdata('<a itemprop="url" href="{url}"><b itemprop="name">{title}</b></a>')
    ).text,
    "microdata alone": answer(
        microdata('<meta itemprop="name" content="{title}"><link itemprop="url" href="{url}">')
    ).text,
}


@pytest.mark.parametrize("name", ANSWERS)
def test_formats(name):
    result_page = find_records(Page(URL, ANSWERS[name]), QUERY)
    assert [record.title for record in result_page.records] == TITLES
    assert result_page.records[0].url.endswith("/r/1")
    assert result_page.total == 40


@pytest.mark.parametrize(
    "text",
    [
        RSS.format(""),
        ATOM.format(""),
        'show({"results": {}})',
        json.dumps({"html": "<p>No results found</p>"}),
        answer("<p>No results found</p>" + json_ld(ITEMS)).text,
    ],
)
def test_empty(text):
    result_page = find_records(Page(URL, text), QUERY)
    assert (result_page.records, result_page.says_empty) == ((), True)


def test_a_declared_list_that_ignores_the_query_is_no_answer():
    assert not find_records(answer(json_ld(ITEMS, numberOfItems=7)), "qzxvjkwp").records


def test_a_feed_s_next_page_and_authors():
    entry = "<entry><title>Weirs</title><author><name>Ada</name></author></entry>"
    result_page = find_records(Page(URL, ATOM.format(f'<link rel="next" href="/p2"/>{entry}')))
    assert result_page.next_url.endswith("/p2")
    assert result_page.records[0].fields["author"] == "Ada"


def test_a_feed_reads_no_file(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
    result_page = find_records(Page(URL, f"{doctype}<rss><item><title>A &x;</title></item></rss>"))
    assert "hidden" not in repr(result_page.records)


def test_the_markup_that_json_carries():
    page = markup_page(Page(URL, ANSWERS["HTML in JSON"]))
    assert len(page.root.findall(".//li")) == len(BOOKS)


@pytest.mark.parametrize(
    "link",
    [
        '<a href="/go/1" rel="sponsored">River cruises for less</a>',
        '<a href="/adclick?id=1">River cruises for less</a>',
        '<a href="https://loans.example/">Cheap loans this week</a>',
    ],
)
def test_advertisements_without_a_label(link):
    rows = records('<li><a href="/r/{n}">{title}</a> by {author}. {blurb} River.</li>')
    rows.insert(2, f"<li>{link} by Acme. The best that money can buy, all year.</li>")
    result_page = find_records(answer(f"<ul>{''.join(rows)}</ul>"), QUERY)
    assert [record.title for record in result_page.records] == TITLES


@pytest.mark.parametrize(
    ("lead", "size"),
    [("", 0), ("<h1>qzxvjkwp</h1><h2>You may also like</h2>", 0), ("<p>7 results</p>", 7)],
)
def test_records_that_do_not_show_the_query(lead, size):
    page = answer(lead + results("no wrapper"))
    assert len(find_records(page, "qzxvjkwp").records) == size


KEYS = st.sampled_from(["@type", "itemListElement", "item", "name", "url", "1", "results", "html"])
VALUES = st.recursive(
    st.sampled_from([None, 3, "", "ItemList", "River", "<li><a>River</a>", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@settings(derandomize=True, database=None, deadline=None)
@given(VALUES)
def test_any_data_gives_titled_records_or_none(value):
    declared = json.dumps({"@type": "ItemList", "itemListElement": value})
    script = f'<script type="application/ld+json">{declared}</script>'
    for text in (f"f({json.dumps(value)})", script, RSS.format(f"<item>{value}")):
        assert all(record.title for record in find_records(Page(URL, text), QUERY).records)
