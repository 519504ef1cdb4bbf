import json

from formhunter.results.attributes import annotate_as
from formhunter.results.model import Answer
from formhunter.results.reading import read_probe
from tests.results.own_pages.pages import BLURB, BOOK, ISBN, page
from tests.running import formhunter


def test_extract_prints_a_line_for_each_file(tmp_path):
    files = [tmp_path / name for name in ("book.html", "error.html")]
    book = page(f"<h1>Low Water</h1><p>ISBN: {ISBN}</p><p>Author: Zoë Lee</p>")
    files[0].write_text(book.text, encoding="utf-8-sig")
    files[1].write_text(page("<h1>Not found</h1>").text)
    options = ["--record-page", "--url", "https://site.example/", "--topic", "Book", "--json"]
    lines = formhunter("extract", *map(str, files), *options).stdout.splitlines()
    assert list(map(json.loads, lines)) == [
        {"title": "Low Water", "fields": {"author": "Zoë Lee", "isbn": ISBN}},
        {"title": None, "fields": {}},
    ]


def test_a_listings_snippet_is_no_description():
    rows = "".join(
        f'<li><a href="/book/{n}">Low Water {n}</a><p>by Ann Lee</p>'
        f'<p class="description">{BLURB[: 60 + n]}…</p></li>'
        for n in range(5)
    )
    listing = page(f"<h1>5 results for water</h1><ol>{rows}</ol>")
    result_page = read_probe(Answer(listing, "water"), (), (BOOK,)).result_page
    records = annotate_as(listing, result_page, BOOK)
    assert [dict(each.fields) for each in records] == [{"author": "Ann Lee"}] * 5
    assert BOOK.field_named("description").is_prose
    assert BOOK.field_for("Description") is None
