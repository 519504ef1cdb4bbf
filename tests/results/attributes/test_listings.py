import json

import pytest

from formhunter.demo import layouts
from formhunter.demo.layouts import Html
from formhunter.page import Page
from formhunter.results.attributes import Column, annotate, learn_columns, read_columns
from formhunter.results.records import find_records
from formhunter.topics import Topic, TopicField, bundled_topics, load_topic
from tests.running import formhunter

KEYS = ("title", "who", "where", "year")
BOOKS = [
    ("The garden of small hours", "Ada Marsh", "Heron Press", 1998),
    ("A winter garden in the north", "Tom O. Reyes", "Lantern", 2004),
    ("Garden walls and their makers", "Ines Falk", "Heron Press", 2011),
    ("Notes from a salt garden", "Li Wen", "Quay Books", 1987),
    ("The last garden on the left", "Omar Haddad", "Lantern", 2020),
]
JOBS = [
    ("Garden centre supervisor", "Fernhill", "Austin, TX", 2024),
    ("Head of garden design", "Oak & Ash Ltd", "Leeds", 2024),
    ("Garden maintenance worker", "Greenway", "Remote", 2024),
    ("Botanic garden educator", "Brightleaf", "Portland, OR", 2024),
    ("Garden products buyer", "Plotwise Inc.", "Tring", 2024),
]
LINK = '<a href="/item/{n}">{title}</a>'
AUTHOR = {"author": "Tom O. Reyes"}
CITED = {**AUTHOR, "publisher": "Lantern", "year": 2004}
OLD = {"date_text": "30+ days ago"}
EMPLOYER = {"company": "Oak & Ash Ltd", "location": "Leeds"}


def page_of(layout, rows, name, extra=""):
    items = "".join(
        f"<li>{layout.format(n=n, **dict(zip(KEYS, row, strict=True)))}</li>"
        for n, row in enumerate(rows)
    )
    body = f"<title>{name}</title>{extra}<p>5 results for garden</p><ul>{items}</ul>"
    return Page("https://a.example/s?q=garden", body)


def second(page, topics=None):
    return annotate(page, find_records(page, "garden"), topics or bundled_topics())[1].fields


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("<div><span>by</span> <a>{who}</a> | Oct 14, {year}</div>", {**AUTHOR, "year": 2004}),
        (" / {who}. London : {where}, {year}.", CITED),
        (" by {who}<br>London : {where}, c{year}", CITED),
        ("<p>{who}</p><p>{where}, {year}</p>", CITED),
        ("<p>{who} ({year})</p>", {**AUTHOR, "year": 2004}),
        ("<p>Author: {who}</p><p>Publisher: {where}</p><p>Published: {year}</p>", CITED),
        ("<p>Author: {who}</p><p>Published: Leeds : {where}, {year}</p>", CITED),
        ("<p>Author: {who}</p><p>Publisher: Leeds : {where}, {year}</p>", CITED),
        ("<p>Author: {who}</p><p>Shelf: B{n}</p>", {**AUTHOR, "Shelf": "B1"}),
        ('<p><a href="/author/{n}">{who}</a> <a href="/publisher/{n}">{where}</a> {year}', CITED),
        ('<p itemprop="author">{who}</p><meta itemprop="datePublished" content="{year}-01-02">',
         {**AUTHOR, "year": 2004}),
        ("<p>{who}. - {year}</p>", {**AUTHOR, "year": 2004}),
        ("<p>Large print | by {who} | Paperback</p>", AUTHOR),
        ('<p class="author"><span class="byAuthor">by </span>{who} [author]</p>', AUTHOR),
        ('<p class="author">{who}<br>{where}, {year}</p>', CITED),
        ("<p>by {who} (Paperback - June {year})</p>", {**AUTHOR, "year": 2004}),
        ("<p>{who} (b. 1950)</p><p>{where}, {year}.</p>", CITED),
        ("<p>Author: {who} Year: {year}</p>", {**AUTHOR, "year": 2004}),
        ('<p>Author: <a>{who}</a> <span class="sr-only">Search for this name</span></p>', AUTHOR),
        ('<p class="price"><b>$30.00</b> <b>$2{n}.00</b></p>', {"price": 21, "currency": "$"}),
        ("<p>Price: $30</p><p>Sale price: $2{n}</p>",
         {"price": 21, "currency": "$", "Price_text": "$30"}),
        ("<p>{who} / Morgan Hale / {year}</p>", {**AUTHOR, "year": 2004}),
        ("<p>ISBN 0545139708</p>", {"isbn": "9780545139700"}),
        ('<p class="price"><del>£20.00</del> £1{n}.50</p>', {"price": 11.5, "currency": "GBP"}),
        ("<p>$1{n}<sup>99</sup></p>", {"price": 11.99, "currency": "$"}),
        ("<p>In Stock</p><p>{year} ratings</p>", {}),
    ],
)  # fmt: skip
def test_books(layout, expected):
    assert second(page_of(LINK + layout, BOOKS, "Library catalogue: books")) == expected


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ('<div class="company_location"><p class="companyName">{who}</p>'
         '<p data-testid="text-location">{where}</p></div>', EMPLOYER),
        ('<p><i class="fa fa-building"></i> {who} <i class="fa fa-map-marker"></i> {where}</p>',
         EMPLOYER),
        ("<p>{who} · {where} · 30+ days ago</p>", EMPLOYER | OLD),
        ("<p>{who} - {where}</p><p>Full-time</p>", EMPLOYER),
        ('<p class="company">{who} - {where}</p>', EMPLOYER),
        ('<p class="company">{who}<b class="location">{where}</b></p>', EMPLOYER),
        ('<p class="company">{who} <b class="rating">4.{n}</b></p>'
         '<p class="location">{where} • 30+ days ago</p>', EMPLOYER | OLD),
        ("<p>at {who} in {where}</p>", EMPLOYER),
        ('<h4 class="card__subtitle">{who}</h4><span class="card__location">{where}</span>'
         '<time datetime="2024-05-0{n}">last week</time>', {**EMPLOYER, "date": "2024-05-01"}),
        ("<p>Posted: 1{n}/04/2024</p>", {"date": "2024-04-11"}),
        ("<p>Date: 3{n}+ days ago</p>", {"date_text": "31+ days ago"}),
        ("<p>£3{n},000 - £40,000 a year</p>", {"salary": "£31,000 - £40,000 a year",
         "currency": "GBP", "salary_min": 31_000, "salary_max": 40_000, "salary_period": "year"}),
    ],
)  # fmt: skip
def test_jobs(layout, expected):
    assert second(page_of(f"<h3>{LINK}</h3>{layout}", JOBS, "Jobs and vacancies")) == expected


@pytest.mark.parametrize(
    "layout", [layouts.table, layouts.cards, layouts.labelled_list, layouts.definitions]
)
def test_the_practice_sites_layouts(layout):
    hits = [
        layouts.ResultItem(
            title, f"/book/{year}", {"Author": who, "Publisher": by, "Year": year}, Html()
        )
        for title, who, by, year in BOOKS
    ]
    assert second(Page("https://a.example/s", layout(hits, "Title"))) == CITED


def test_other_goods_get_a_price_and_no_author():
    page = page_of(LINK + "<p>{who}</p><p>{year}</p><p>{n}9,90 €</p>", BOOKS, "Tools")
    assert second(page) == {"price": 19.9, "currency": "EUR"}


def test_json_ld_is_matched_by_address_whatever_its_order():
    things = [
        {"@type": "Book", "url": f"/item/{n}", "author": [{"name": row[1]}],
         "offers": [{"price": f"{n}.50", "priceCurrency": "CHF"}]}
        for n, row in enumerate(BOOKS)
    ]  # fmt: skip
    data = {"@type": "ItemList", "itemListElement": [{"item": each} for each in things[::-1]]}
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    page = page_of(LINK, BOOKS, "Books", script)
    assert second(page) == {**AUTHOR, "price": 1.5, "currency": "CHF"}


def test_json_keys():
    rows = [
        {"title": title, "employer": {"name": who, "id": 7}, "salary_from": 10, "salary_to": 20}
        for title, who, *_ in JOBS
    ]
    fields = second(Page("https://a.example/api", json.dumps({"results": rows})))
    assert fields == {
        "company": "Oak & Ash Ltd", "salary_min": 10, "salary_max": 20, "employer.id": 7
    }  # fmt: skip


def test_a_topic_of_one_s_own():
    fields = (TopicField("director", "person", ("Regie",)), TopicField("released", "year"))
    film = Topic("Film", core_terms=("films",), fields=fields)
    page = page_of(LINK + "<p>Regie: {who}</p><p>{year}</p>", BOOKS, "Films")
    assert second(page, [*bundled_topics(), film]) == {"director": "Tom O. Reyes", "released": 2004}


def test_stored_columns_read_a_record_that_they_were_not_learned_from():
    layout = LINK + "<p>{who} · {where}</p>"
    first, other = page_of(layout, JOBS[:4], "Jobs"), page_of(layout, JOBS[::-1], "Jobs")
    columns = learn_columns([(first, find_records(first, "garden"))], load_topic("Job"))
    stored = [Column.model_validate_json(each.model_dump_json()) for each in columns]
    result_page = find_records(other, "garden")
    record = read_columns(stored, other, result_page.records[0], result_page.rows[0])
    assert record.fields == {"company": "Plotwise Inc.", "location": "Tring"}


def test_extract_takes_a_topic(workdir):
    page = page_of(LINK + "<p>by {who}</p>", BOOKS, "Search")
    (workdir / "a.html").write_text(page.text)
    arguments = ["a.html", "--url", page.url, "--query", "garden", "--topic", "book", "--json"]
    assert json.loads(formhunter("extract", *arguments).stdout)["records"][1]["fields"] == AUTHOR
