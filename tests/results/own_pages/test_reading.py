import json
import random
from datetime import UTC, datetime

import pytest

from formhunter.page import Page
from formhunter.results.model import Record
from formhunter.results.own_pages import learn_template, read_record_page
from formhunter.results.own_pages.titles import is_title_of
from formhunter.topics.packs import topic_from
from tests.results.own_pages.pages import (
    BLURB,
    BOOK,
    FOOTER,
    ISBN,
    JOB,
    MORE,
    cards,
    json_ld,
    page,
    read,
)
from tests.results.own_pages.test_layouts import BOOKS, JOBS

FACTS = f"<p>Author: Ann Lee</p><p>ISBN: {ISBN}</p>"
LOW_WATER = page(f"<h1>Low Water: A Novel</h1>{FACTS}{cards()}", "Low Water: A Novel | Nook")


@pytest.mark.parametrize(
    ("listed", "stated", "expected"),
    [
        ("Low Water", "Low water : a novel", True),
        ("Low Water (Paperback)", "Low Water", True),
        ("Low Wa…", "Low Water", True),
        ("The Long History of the Low Wat", "The Long History of the Low Water Mark", True),
        ("Dune", "Dune Messiah", False),
        ("Engineer II", "Engineer I", False),
        ("Engineer - Pumps", "Engineer - Valves", False),
        ("…", "Emma", False),
    ],
)
def test_titles_that_are_one(listed, stated, expected):
    assert is_title_of(listed, stated) is expected


@pytest.mark.parametrize(
    "listed",
    [
        Record("High Water"),
        Record("Other Book 2"),
        Record("Low Water", fields={"isbn": "9780451524935"}),
        Record("Low Water", fields={"author": "Maria Gonzalez"}),
        Record("Low Water", fields={"author": "Clara Lee"}),
    ],
)
def test_a_page_about_another_record_is_refused(listed):
    assert read(LOW_WATER, listed=listed) is None


def test_an_identifier_outweighs_a_title_that_is_worded_otherwise():
    listed = Record("Water, Low", fields={"isbn": ISBN})
    assert read(LOW_WATER, listed=listed)["title"] == "Low Water: A Novel"


def test_the_listing_is_not_merged_in():
    listed = Record("Low Water", fields={"author": "Lee, A.", "year": 1998})
    expected = {"title": "Low Water: A Novel", "author": "Ann Lee", "isbn": ISBN}
    assert read(LOW_WATER, listed=listed) == expected


@pytest.mark.parametrize("listed", [None, Record("Other Book 2")])
@pytest.mark.parametrize(
    "other",
    [
        page(f"<h1>Welcome to the Nook</h1><p>{BLURB}</p>{cards()}{FOOTER}", "Nook"),
        page(f"<h1>Results for Other Book 2</h1>{cards(9)}", "Other Book 2 - Search"),
        page("<h1>Not found</h1><p>We could not find that page.</p>", "404"),
        page(
            "<h1>Sign in</h1><form><label>Name: <input></label><label>Key: <input></label></form>"
        ),
        page("<h1>Books in stock</h1>" + "<div><h2>Other Book 2</h2><p>£3</p><p>New</p></div>" * 4),
        Page("https://site.example/", ""),
        Page("https://site.example/", '{"detail": "Not found."}'),
        Page("https://site.example/", '{"results": [{"title": "Other Book 2", "year": 1998}]}'),
    ],
)
def test_a_page_about_no_record_is_refused(other, listed):
    assert read(other, listed=listed) is None


def test_other_labels_stay_but_not_counters_or_furniture():
    body = f"""<div><h1>Low Water</h1>{FACTS}<p>Pages: 240</p><p>Views: 1,204</p>
    <p>Shelf: N/A</p><p>Session token: abc123</p>{cards()}</div><p>Branch: High Street</p>"""
    assert read(page(body)) == {
        "title": "Low Water",
        "author": "Ann Lee",
        "isbn": ISBN,
        "Pages": "240",
    }


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (f'<div class="description">{BLURB[:70]}… <a href="/all">Read more</a></div>', None),
        ("<h2>Description</h2><p>No description is available for this title.</p>", None),
        (
            f"<h2>Synopsis</h2><p>{BLURB}</p><h2>From the publisher</h2><p>{MORE}</p>",
            f"{BLURB}\n{MORE}",
        ),
        (f"<h2>About the author</h2><p>{BLURB}</p>", None),
        (
            f'<div class="description"><p>{BLURB[:70]}…</p><a href="#">more</a>'
            f"<div hidden><p>{BLURB}</p><p>{MORE}</p></div></div>",
            f"{BLURB}\n{MORE}",
        ),
        (
            json_ld({"@type": "Book", "name": "Low Water", "description": BLURB[:90]})
            + f"<div><p>{BLURB}</p><p>{MORE}</p></div>",
            f"{BLURB}\n{MORE}",
        ),
    ],
)
def test_a_description_is_whole_or_absent(markup, expected):
    head = f'<meta name="description" content="{BLURB[:50]}">' if expected else ""
    assert (
        read(page(f"<h1>Low Water</h1>{FACTS}{markup}", head=head)).get("description") == expected
    )


@pytest.mark.parametrize(
    "markup",
    [
        "<div><div>RRP</div><div>£12.99</div></div>"
        "<div><div>Save</div><div>£4</div></div><p>£8.99</p>",
        "<p>Free delivery over £20</p><p>£8<sup>99</sup></p><p>eBook £4.99</p>",
        json_ld({"@type": "Product", "name": "Low Water", "offers": {"price": 0}}) + "<p>£8.99</p>",
    ],
)
def test_the_price_is_the_current_one(markup):
    assert read(page(f"<h1>Low Water</h1>{markup}{FACTS}"))["price"] == 8.99


def test_a_date_needs_its_order_or_a_time():
    def posted(text, time=None):
        job = page(f"<h1>Fitter</h1><p>Company: Acme</p><p>Location: York</p><p>Posted: {text}</p>")
        return read_record_page(job, None, None, JOB, time).fields.get("date")

    assert posted("03/04/2024") is None
    assert posted("03/04/2024</p><p>Closes: 30/04/2024") == "2024-04-03"
    assert posted("3 days ago") is None
    assert posted("3 days ago", datetime(2024, 4, 6, tzinfo=UTC)) == "2024-04-03"


def test_a_topic_of_ones_own_and_none():
    fields = {
        "wine": {"title": True},
        "vintage": {"type": "year"},
        "notes": {"prose": True, "synonyms": "tasting notes"},
    }
    wine = topic_from({"format": 1, "name": "Wine", "fields": fields})
    own = page(
        "<h1>Old Vine Red</h1><p>€14.50</p><dl><dt>Vintage</dt><dd>2019</dd><dt>Grape</dt>"
        f"<dd>Merlot</dd></dl><h2>Tasting notes</h2><p>{MORE}</p>"
    )
    named = {"title": "Old Vine Red", "Grape": "Merlot"}
    assert read(own, wine) == named | {"vintage": 2019, "notes": MORE}
    assert read(own, None) == named | {"Vintage": "2019", "price": 14.5, "currency": "EUR"}


def test_a_json_document():
    data = {"data": {"title": "Fitter", "employer": "Acme", "description": f"<p>{MORE}</p>"}}
    own = Page("https://site.example/1", json.dumps(data))
    expected = {"title": "Fitter", "company": "Acme", "description": MORE}
    assert read(own, JOB, Record("Fitter")) == expected
    assert read(own, JOB, Record("Welder")) is None


@pytest.mark.parametrize("listed", ["Computers: The Machines We Think With", "Computers"])
def test_a_json_document_is_not_known_by_its_subject(listed):
    data = {"title": "The Cosmic Computer", "subject": "Computers", "year": 1963}
    assert read(Page("https://site.example/1", json.dumps(data)), listed=Record(listed)) is None


@pytest.mark.parametrize(
    ("fields", "is_own"),
    [
        ({}, True),
        ({"company": "Ministry of Health", "location": "Leeds, UK", "salary_min": 50000}, True),
        ({"company": "Ministry of Health", "location": "Bristol"}, False),
        ({"company": "Ministry of Energy"}, False),
        ({"salary_min": 70000}, False),
    ],
)
def test_a_title_that_only_starts_the_listings_needs_values_that_agree(fields, is_own):
    facts = {"Company": "Ministry of Health", "Location": "Leeds", "Salary": "£50,000 - £60,000"}
    shown = page("<h1>Deputy Director</h1>" + "".join(f"<p>{k}: {v}</p>" for k, v in facts.items()))
    document = Page(shown.url, json.dumps({"title": "Deputy Director", **facts}))
    listed = Record("Deputy Director, Research", fields=fields)
    assert [bool(read(each, JOB, listed)) for each in (shown, document)] == [is_own] * 2


def test_a_bare_salary_that_may_have_three_decimals_has_no_bounds():
    found = read(page("<h1>Fitter</h1><p>Company: Acme</p><p>Salary: 850.000</p>"), JOB)
    assert found == {"title": "Fitter", "company": "Acme", "salary": "850.000"}


def test_damaged_pages_give_a_record_or_none():
    chance = random.Random(1)
    pages = [each.text for each, _ in (*BOOKS.values(), *JOBS.values())]
    for _ in range(200):
        one, other = chance.choices(pages, k=2)
        start, end = sorted(chance.choices(range(len(one)), k=2))
        text = one[:start] + other[chance.randrange(len(other)) :][:300] + one[end:]
        damaged, topic = Page("https://site.example/", text), chance.choice([BOOK, JOB, None])
        template = learn_template([(None, damaged)], topic)
        record = read(damaged, topic, template=template)
        assert record is None or all(value != "" for value in record.values())
