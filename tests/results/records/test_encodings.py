"""A link's query is sent in its page's encoding, and its path in UTF-8."""

import json
from urllib.parse import quote

import pytest

from formhunter.page import Page
from formhunter.results.attributes.cells import cells_of
from formhunter.results.records import find_records
from tests.results.records.pages import BOOKS, QUERY, URL, records

pytestmark = pytest.mark.parametrize(
    ("encoding", "word"),
    [("gbk", "河流"), ("shift_jis", "河川"), ("windows-1251", "река"), ("utf-8", "河流")],
)


def page_in(encoding, html):
    return Page.from_bytes(URL, html.encode(encoding), f"text/html; charset={encoding}")


def sent(word, encoding, n):
    return f"https://example.org/{quote(word)}?k={quote(word, encoding=encoding)}&n={n}"


def json_ld(document):
    script = json.dumps(document, ensure_ascii=False)
    return f'<script type="application/ld+json; charset=utf-8">{script}</script>'


@pytest.mark.parametrize(
    ("frame", "row"),
    [
        ("<ul>{}</ul>", '<li><a href="@{n}">{title}</a> by {author}</li>'),
        (
            "<table><tr><th>Title</th><th>Author</th><th></th></tr>{}</table>",
            '<tr><td>{title}</td><td>{author}</td><td><a href="@{n}">View</a></td></tr>',
        ),
    ],
)
def test_links_to_records_and_to_the_next_page(encoding, word, frame, row):
    html = frame.format("".join(records(row))) + '<a href="@8">Next</a>'
    result_page = find_records(page_in(encoding, html.replace("@", f"/{word}?k={word}&n=")), QUERY)
    urls = [*(record.url for record in result_page.records), result_page.next_url]
    assert urls == [sent(word, encoding, n) for n in range(1, 9)]


def test_links_of_a_declared_list(encoding, word):
    items = [{"name": book[0], "url": f"/{word}?k={word}&n={n}"} for n, book in enumerate(BOOKS)]
    page = page_in(encoding, json_ld({"@type": "ItemList", "itemListElement": items}))
    urls = [record.url for record in find_records(page, QUERY).records]
    assert urls == [sent(word, encoding, n) for n in range(len(BOOKS))]


def test_a_record_finds_its_structured_data_by_its_link(encoding, word):
    link = f"/{word}?k={word}&n="
    rows = records(f'<li><a href="{link}{{n}}">{{title}}</a> by {{author}}</li>')
    thing = json_ld({"@type": "Book", "url": f"{link}1", "genre": "Memoir"})
    page = page_in(encoding, f"{thing}<ul>{''.join(rows)}</ul>")
    found = find_records(page, QUERY)
    assert cells_of(page, found.records[0], found.rows[0])["linked_data", "genre"] == ["Memoir"]
