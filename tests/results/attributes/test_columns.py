"""Which part of a record is which attribute."""

import gzip
import json
import random

import pytest

from benchmarks.attributes import score
from formhunter.page import Page
from formhunter.results.attributes import Column, annotate, annotate_as, learn_columns, read_columns
from formhunter.results.attributes.columns import Pattern
from formhunter.results.attributes.reading import fields_from
from formhunter.results.attributes.reference import english_label, place_share
from formhunter.results.records import find_records
from formhunter.topics import bundled_topics, load_topic
from tests.results.attributes.test_listings import (
    AUTHOR,
    BOOKS,
    CITED,
    EMPLOYER,
    JOBS,
    LINK,
    page_of,
)

DATED = {**AUTHOR, "year": 2004}
HEADING = f"<h3>{LINK}</h3>"


def read(layout, rows, topic):
    page = page_of(layout, rows, topic)
    return [
        each.fields for each in annotate_as(page, find_records(page, "garden"), load_topic(topic))
    ]


def read_json(items, topic):
    hits = [{"title": f"Garden {n}", "url": f"/item/{n}", **each} for n, each in enumerate(items)]
    page = Page("https://a.example/s?q=garden", json.dumps({"results": hits}))
    return annotate_as(page, find_records(page, "garden"), load_topic(topic))[0].fields


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        (LINK + " / by {who} ; illustrated by Ann Lee. - Leeds : {where}, {year}", CITED),
        ("<p>{who} ({year}). " + LINK + ".</p>", DATED),
        (HEADING + "<p>{who} - {where}, {year} - 30{n} pages</p>", CITED),
        (HEADING + "<p>{who}</p><p>Published by {where}, {year}</p>", CITED),
        (HEADING + "<p>{who}</p><p>Journal of Tides, vol. 12, no. 3, {year}, pp. 10-31</p>", DATED),
        (HEADING + "<p>Szerző: {who}</p><p>Kiadó: London : {where}</p>"
         "<p>出版年: {year}.07</p>", CITED),
        (HEADING + "<div hidden><p>Author: {who}</p><p>Year: {year}</p></div>", DATED),
        (HEADING + '<span class="Z3988" title="rft.au={who}&amp;rft.date={year}"></span>', DATED),
        (HEADING + "<p>by {who}</p><p>Due 202{n}-04-11</p>", AUTHOR),
        (HEADING + '<span class="price">$1{n}.00</span> List: '
         '<span class="text-price">$30.00 each</span>', {"price": 11, "currency": "$"}),
    ],
)  # fmt: skip
def test_books(layout, expected):
    fields = read(layout, BOOKS, "Book")[1]
    assert {k: v for k, v in fields.items() if k in (*CITED, "price", "currency")} == expected


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("<p>📍 {where}</p><p>🏢 {who}</p>", EMPLOYER),
        ("<p>{where}</p><p>{who}</p>", EMPLOYER),
        ("<p>Engineering | R-10{n} | {where} | Full-time</p>", {"location": "Leeds"}),
        ("<p>{where}; York; Remote</p>", {"location": "Leeds; York; Remote"}),
        ('<p class="location"><b>Location</b> {where}</p>', {"location": "Leeds"}),
        ("<p>Location: {where} (1{n} km)</p>", {"location": "Leeds"}),
        ("<p>Marketing</p><p>Full-time</p>", {}),
    ],
)
def test_jobs(layout, expected):
    assert read(HEADING + layout, JOBS, "Job")[1] == expected


def test_a_town_that_all_records_share_is_their_place():
    rows = read(HEADING + "<p>Req {n} | Boulder, Colorado | Full-time</p>", JOBS, "Job")
    assert [each["location"] for each in rows] == ["Boulder, Colorado"] * 5


def test_pay_that_shifts_into_a_town_s_position_is_no_place():
    rows = [
        (title, "<i>5-15 Lacs PA</i> · " * (n == 1), town, 0)
        for n, (title, _, town, _) in enumerate(JOBS)
    ]
    found = read(HEADING + "<p>2-5 Yrs · {who}{where}</p>", rows, "Job")
    assert [each["location"] for each in found[:3]] == ["Austin, TX", "Leeds", "Remote"]


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ({"location_name": "Store 12", "full_location": "Dayton, Ohio"}, "Dayton, Ohio"),
        ({"city": "Leeds", "country": "England"}, "Leeds, England"),
        ({"f1": "Sales", "f2": "Kraków"}, "Kraków"),
    ],
)
def test_places_in_json(item, expected):
    assert read_json([item, item], "Job")["location"] == expected


def test_keys_that_end_in_a_topic_s_fields_suggest_it():
    item = {"PositionLocationDisplay": "Leeds", "LegalEmployerName": "Oak & Ash Ltd"}
    hits = [{"title": f"Garden {n}", "url": f"/item/{n}", **item} for n in range(3)]
    page = Page("https://a.example/s?q=garden", json.dumps({"results": hits}))
    fields = annotate(page, find_records(page, "garden"), bundled_topics())[0].fields
    assert fields.items() >= EMPLOYER.items()


def test_known_values_name_a_column_that_nothing_else_would():
    page = page_of(HEADING + "<p>{who}</p><p>{where}</p>", BOOKS, "Books")
    listing = find_records(page, "garden")
    known = {title: {"series": series} for title, _, series, _ in BOOKS[2:]}
    columns = learn_columns([(page, listing)], load_topic("Book"), known)
    record = read_columns(columns, page, listing.records[1], listing.rows[1])
    assert record.fields == {**AUTHOR, "series": "Lantern"}


@pytest.mark.parametrize(
    ("text", "is_place"),
    [
        ("Hybrid in Leeds, England", True),
        ("US-GA-Decatur", True),
        ("東京都港区", True),
        ("Smallbrook, TX", True),
        ("Tucker, Martin and Atkins", False),
        ("5-15 Lacs PA", False),
    ],
)
def test_known_places(text, is_place):
    assert (place_share(text) >= 0.5) is is_place


def test_labels_are_translated_unless_they_mislead():
    assert [english_label(each) for each in ("Wydawca", "Herausgeber")] == ["publisher", None]


def test_no_pattern_fails_or_reads_words_that_are_not_there():
    chance = random.Random(1)
    parts = [
        "Ann Lee",
        "Leeds",
        "1998",
        "by",
        "Faber",
        "著",
        "📍",
        *" ,.:;/()-|",
        " - ",
        " : ",
        ", ",
    ]
    for _ in range(300):
        text = "".join(chance.choices(parts, k=chance.randint(0, 9)))
        for pattern in Pattern.__args__:
            for kind in ("person", "organisation", "place"):
                column = Column(name="x", type=kind, source="line", pattern=pattern)
                value = fields_from(column, [text]).get("x", "")
                assert set(filter(str.isalpha, value)) <= set(text), (pattern, text)


def test_the_benchmark_counts_each_outcome(tmp_path):
    page = page_of(HEADING + "<p>Author: {who}</p><p>Year: {year}</p>", BOOKS, "Books")
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages" / "a.html.gz").write_bytes(gzip.compress(page.text.encode()))
    truth = {"id": "a", "url": page.url, "query": "garden", "encoding": "utf-8"}
    truth["titles"] = [BOOKS[0][0], "Not on the page"]
    truth["attributes"] = [{"author": "Ada Marsh", "year": "1999", "price": "3"}, {"year": "2000"}]
    (tmp_path / "truth.jsonl").write_text(json.dumps(truth))
    assert score(tmp_path)["all"] == {"right": 1, "wrong": 1, "missing": 2}
