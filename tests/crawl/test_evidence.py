"""Topics and names of columns that only the live source can show."""

import json
import re
from html import escape

import pytest
from pytest_twisted import ensureDeferred

from formhunter.catalog import Catalog
from formhunter.demo.server import Response
from tests.running import crawl, formhunter
from tests.sites import paths, redirect, site

THINGS = ["History", "Love", "World", "Computer", "Life", "War"]
SHAPES = ["{} at Dusk", "Northern {}", "{} and Salt", "Small {}", "{} Again", "Paper {}"]
PEOPLE = [
    "Ines Varga",
    "Tom Okafor",
    "Mira Lind",
    "Paul Dreyer",
    "Ada Quist",
    "Leo Brandt",
    "Uma Rao",
]
HOUSES = ["Grey Heron", "Tall Poppy", "Red Kite", "Blue Anchor", "Old Mill"]
TOWNS = ["Upper Wrenby", "Saltmarch", "Dunholt", "Eskwater", "Farrowgate"]
FIRMS = ["Norvik", "Quillon", "Abara", "Tessel", "Umbrio", "Velda", "Kestra"]
ROLES = ["Engineer", "Designer", "Manager", "Assistant", "Analyst", "Nurse"]
AREAS = ["Senior {}", "Night {}", "Field {}", "Lead {}", "Harbour {}", "Site {}"]


def isbn(number):
    stem = f"04{number * 6133 + 1000003:07}"
    return stem + "0123456789X"[sum(at * int(c) for at, c in enumerate(stem, 1)) % 11]


def records(shapes, things, **columns):
    titles = [shape.format(thing) for thing in things for shape in shapes]
    return [
        {"id": n, "title": title, "price": f"£{5 + n}.50", "year": 1960 + n, "isbn": isbn(n)}
        | {name: values[n % len(values)] for name, values in columns.items()}
        for n, title in enumerate(titles)
    ]


WORKS = records(SHAPES, THINGS, person=PEOPLE, house=HOUSES)
POSTS = records(AREAS, ROLES, firm=FIRMS, town=TOWNS)
CITY_POSTS = records(AREAS, ROLES, firm=FIRMS, town=["London", "Berlin", "Chicago", "Paris"])


def source(listed, row, own="", *, name="Lantern", fields="", searched=None, head="", prompt=""):
    """A site whose list shows `row` under each title, and whose record pages show `own`."""
    searched = {"q": ["title"], **(searched or {})}

    def page(body, title=name, head=""):
        box = f'<input type="search" name="q" placeholder="{prompt}">'
        form = f'<form action="/find" role="search">{box}{fields}'
        return Response(f"<title>{title}</title>{head}{form}<button>Search</button></form>{body}")

    def matches(record, query):
        return all(
            query.get(box, "").lower() in " ".join(record[key] for key in keys).lower()
            for box, keys in searched.items()
        )

    def app(request):
        if request.path.startswith("/item/"):
            record = listed[int(request.path[6:])]
            body = f"<h1>{record['title']}</h1>{own.format(**record)}"
            return page(body, record["title"], head(record) if head else "")
        if request.path != "/find":
            return page(f"<p>{escape(' '.join(each['title'] for each in listed[::6]))}</p>")
        found = [each for each in listed if matches(each, request.query)]
        rows = "".join(
            f'<li><h3><a href="/item/{r["id"]}">{r["title"]}</a></h3>{row.format(**r)}</li>'
            for r in found
        )
        return page(f"<p>{len(found)} results</p><ul>{rows}</ul>" if found else "No results found.")

    return app


async def learned(server):
    return (await crawl(server, spider="forms")).only(verdict="deep_web")


def assert_reads(line, listed, **columns):
    by_title = {each["title"]: each for each in listed}
    sample = line["recipe"]["samples"][0]
    assert sample["records"]
    for title, fields in zip(sample["titles"], sample["records"], strict=True):
        wanted = {name: by_title[title][key] for name, key in columns.items()}
        assert {name: fields.get(name) for name in columns} == wanted


BYLINE = "<p>by {person}</p><p>{price}</p>"
WORKPLACE = "<p>{firm}</p><p>{town}</p>"
FACTS = "<ul><li>Stock: 3</li><li>Weight: 300 g</li><li>Code: {id}</li></ul>"
PUBLISHED = "<p>by {person}</p><p>Published: {year}</p>"
TOPICS = {
    "books are sought": ("Book", source(WORKS, "<p>{person}</p>", prompt="Find books")),
    "fields are sought": ("Book", source(WORKS, PUBLISHED, prompt="Search titles or authors")),
    "papers are sought": (None, source(WORKS, PUBLISHED, prompt="Find papers by title or author")),
    "an unknown kind is sought": (None, source(WORKS, PUBLISHED, prompt="Find sermons by author")),
    "a foreign kind is sought": (None, source(WORKS, BYLINE, prompt="Spiele nach Autor suchen")),
    "people are sought": (None, source(CITY_POSTS, WORKPLACE, prompt="Find people by job")),
    "a library of pictures": (None, source(WORKS, BYLINE, FACTS, name="Picture Library")),
    "book as a verb": (
        None,
        source(WORKS, BYLINE, name="Book a guide", prompt="Find and book a tour"),
    ),
    "ISBN under another label": ("Book", source(WORKS, "<p>{price}</p>", "<p>Ref: {isbn}</p>")),
    "ISBN in a cover": ("Book", source(WORKS, '<img src="/c/{isbn}.jpg"><p>{price}</p>', FACTS)),
    "author and price": ("Book", source(WORKS, '<p class="author">{person}</p><p>{price}</p>')),
    "a library by its name": ("Book", source(WORKS, BYLINE, FACTS, name="Městská knihovna")),
    "occupations": ("Job", source(CITY_POSTS, WORKPLACE, FACTS)),
    "anything by someone": (None, source(WORKS, BYLINE, FACTS)),
    "records": (None, source(WORKS, '<p class="artist">{person}</p><p>{price}</p>', FACTS)),
    "films": (None, source(WORKS, BYLINE, "<p>Director: {person}</p>", name="Film library")),
    "courses": (
        None,
        source(WORKS, '<p class="author">{person}</p><p>{price}</p><p>{id} lessons</p>', FACTS),
    ),
    "courses for occupations": (
        None,
        source(CITY_POSTS, "<p>Evening course</p><p>{town}</p><p>{price}</p>", FACTS),
    ),
    "goods named after occupations": (None, source(CITY_POSTS, "<p>{price}</p><p>Size M</p>")),
    "occupations paid by the hour": (
        "Job",
        source(CITY_POSTS, "<p>{town}</p><p>{price} per hour</p>"),
    ),
    "staff by their occupations": (
        None,
        source(CITY_POSTS, "<p>{town}</p><p>Phone: 0123 4{id}</p>", FACTS),
    ),
    "a library of sounds": (None, source(WORKS, BYLINE, FACTS, name="Sound library")),
    "themes": (None, source(WORKS, '<p class="author">{person}</p>{price}', name="Theme market")),
    "numbers that are no ISBN": (None, source(WORKS, "<p>{price}</p>", "<p>Ref: 500000{year}</p>")),
}


@pytest.mark.parametrize(("topic", "app"), TOPICS.values(), ids=TOPICS)
@ensureDeferred
async def test_topic_of_terse_records(serve, workdir, topic, app):
    assert (await learned(serve(app)))["topic"] == topic


# The publisher comes first, and looks as much like a person as the author does.
TWO_NAMES = "<p>{house}</p><p>{person}</p><p>Paperback, ISBN {isbn}</p>"
# No list has these given names, so only evidence can find the author.
STRANGERS = ["Qiv Zorn", "Xul Vrat", "Kesh Obo", "Wex Tull", "Zim Darro", "Yov Pesk", "Brix Umm"]
OBSCURE = records(SHAPES, THINGS, person=STRANGERS, house=HOUSES)


def json_ld(record):
    thing = {"@type": "Book", "name": record["title"], "author": [{"name": record["person"]}]}
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


OWN_PAGES = {
    "definitions": {"own": "<dl><dt>Verfasser</dt><dd><a href='/p'>{person}</a></dd></dl>"},
    "table": {"own": "<table><tr><td><b>Auteur</b></td><td>{person}</td></tr></table>"},
    "colon": {"own": "<p><b>Author</b>: <a href='/p'>{person}</a></p>"},
    "microdata": {
        "own": '<div itemscope><meta itemprop="name" content="{title}">'
        '<p itemprop="author" itemscope><i itemprop="name">{person}</i></p></div>'
    },
    "JSON-LD": {"head": json_ld},
    "meta": {"head": '<meta name="citation_author" content="{0[person]}">'.format},
}


@pytest.mark.parametrize("shown", OWN_PAGES.values(), ids=OWN_PAGES)
@ensureDeferred
async def test_record_pages_name_a_column(serve, workdir, shown):
    line = await learned(serve(source(OBSCURE, TWO_NAMES, **shown)))
    assert_reads(line, OBSCURE, author="person")


RELATED = "<h2>See also</h2>" + "".join(f"<p>Author: {name}</p>" for name in HOUSES)


@pytest.mark.parametrize("own", ["", RELATED], ids=["nothing", "related records"])
@ensureDeferred
async def test_record_pages_that_state_no_author_name_no_column(serve, workdir, own):
    line = await learned(serve(source(OBSCURE, TWO_NAMES, own)))
    assert not any("author" in each for each in line["recipe"]["samples"][0]["records"])


AUTHOR_BOX = '<label>Author <input name="a"></label>'


@ensureDeferred
async def test_a_field_names_the_column_that_echoes_it(serve, workdir):
    app = source(OBSCURE, TWO_NAMES, fields=AUTHOR_BOX, searched={"a": ["person"]})
    assert_reads(await learned(serve(app)), OBSCURE, author="person")


@pytest.mark.parametrize(
    "searched", [{}, {"a": ["title", "person", "house"]}, {"a": ["person", "house"]}]
)
@ensureDeferred
async def test_a_field_that_searches_no_column_or_several_names_no_column(serve, workdir, searched):
    row = "<p>by {person}</p><p>{house}</p><p>Paperback, ISBN {isbn}</p>"
    app = source(WORKS, row, fields=AUTHOR_BOX, searched=searched)
    assert_reads(await learned(serve(app)), WORKS, author="person")


@ensureDeferred
async def test_a_record_page_is_not_followed_to_another_site(serve, workdir):
    other, app = serve(site({"*": "<h1>Partner</h1>"})), source(OBSCURE, TWO_NAMES)
    server = serve(lambda r: redirect(other.url) if r.path.startswith("/item/") else app(r))
    await learned(server)
    assert any(path.startswith("/item/") for path in paths(server))
    assert other.requests == []


@ensureDeferred
async def test_apply_is_no_link_to_a_record_page(serve, workdir):
    app = source(OBSCURE, TWO_NAMES + '<a href="/x/{id}">Apply</a>')
    server = serve(lambda r: Response(re.sub('<a href="/item/.*?>(.*?)</a>', r"\1", app(r).body)))
    await learned(server)
    assert [path for path in paths(server) if path.startswith("/x/")] == []


@ensureDeferred
async def test_options_name_a_column(serve, workdir):
    options = "".join(f"<option>{town}</option>" for town in TOWNS)
    select = (
        f'<label>Location <select name="l"><option value="">Any</option>{options}</select></label>'
    )
    app = source(POSTS, WORKPLACE + "<p>Full time job</p>", fields=select, searched={"l": ["town"]})
    assert_reads(await learned(serve(app)), POSTS, location="town")


@ensureDeferred
async def test_other_sources_give_topic_and_names(serve, workdir):
    named = serve(
        source(WORKS, "<p>Author: {person}</p><p>Publisher: {house}</p><p>ISBN: {isbn}</p>")
    )
    await learned(named)
    assert len([path for path in paths(named) if path.startswith("/item/")]) == 0
    line = await learned(serve(source(WORKS, "<p>{house}</p><p>{person}</p><p>{price}</p>", FACTS)))
    assert line["topic"] == "Book"
    assert_reads(line, WORKS, author="person", publisher="house")


@pytest.mark.parametrize("row", [PUBLISHED, "<p>By {person}. First published in {year}.</p>"])
@ensureDeferred
async def test_a_terse_library_gets_topic_and_author(serve, workdir, row):
    line = await learned(serve(source(WORKS, row, prompt="Find books by title or author")))
    assert line["topic"] == "Book"
    assert_reads(line, WORKS, author="person", year="year")


@ensureDeferred
async def test_a_recheck_keeps_what_evidence_named(serve, workdir):
    server = serve(lambda request: server.design(request))
    server.design = source(OBSCURE, TWO_NAMES, **OWN_PAGES["colon"])
    assert (await learned(server))["evidence"]["recipe"]["proven_columns"] == ["author"]
    assert (await crawl(spider="recheck")).only()["outcome"] == "unchanged"
    # Each new form has the recipe learned again, and the record pages no longer tell.
    for label in ("Shelf", "Branch"):
        server.design = source(
            OBSCURE, TWO_NAMES, fields=f'<label>{label} <input name="s"></label>'
        )
        assert (await crawl(spider="recheck")).only()["outcome"] != "unchanged"
        with Catalog("output/catalog.db") as catalog:
            (stored,) = catalog.sources()
        assert_reads({"recipe": stored.recipe}, OBSCURE, author="person")


@ensureDeferred
async def test_a_search_names_the_sources_without_a_topic(serve, workdir):
    unknown = (await learned(serve(source(WORKS, BYLINE))))["id"]
    note = f"Sources with no known topic, not asked: 1 ({unknown})"
    assert note in formhunter("search", "love", "--topic", "Book").stderr
    await learned(serve(source(WORKS, PUBLISHED, prompt="Find books")))
    done = formhunter("search", "love", "--topic", "Book")
    assert (done.returncode, note in done.stderr) == (0, True)
    assert "no known topic" not in formhunter("search", "love", "--source", unknown).stderr
