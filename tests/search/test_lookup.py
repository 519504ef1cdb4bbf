import csv
from pathlib import Path

from formhunter.api import AsyncClient
from formhunter.catalog import Catalog
from formhunter.demo.server import Response
from tests.commands.test_search import HEAD
from tests.commands.test_search import store as store_servers
from tests.running import formhunter
from tests.search.stored import store
from tests.sites import book_results, catalogue, paths
from tests.test_api import on_reactor

EMMA, HUGO = "9780141439587", "9780140444308"
BOOKS = [
    ("Emma", {"author": "Austen, Jane", "year": 1815, "isbn": EMMA}),
    ("Hobbit, The", {"author": "J. R. R. Tolkien"}),
    ("Dune: House Atreides", {}),
    ("Ender's Game", {}),
    ("One Flew Over the Old Cuck...", {}),
    ("=Pride & Prejudice", {}),
]


async def look_up(rows, **options):
    async with AsyncClient() as client:
        return [each async for each in client.lookup(rows, topic="Book", **options)]


def stored(*sources):
    with Catalog("output/catalog.db", create=True) as catalog:
        for name, records in sources:
            store(catalog, name, records)


@on_reactor
async def test_the_client_gives_the_stored_records_and_their_ages():
    stored(("a", BOOKS), ("b", BOOKS[:1]))
    async with AsyncClient() as client:
        assert len([each async for each in client.records(topic="Book")]) == 7
        merged = [each async for each in client.records(topic="Book", merged=True)]
        ages = await client.ages(topic="Book")
    assert {each.title: len(each.sources) for each in merged}["Emma"] == 2
    assert (len(merged), [age.records for age in ages]) == (6, [6, 1])


@on_reactor
async def test_a_row_is_found_only_as_itself():
    stored(("a", BOOKS))
    rows = [
        ("0-14-143958-0", "found"),
        (HUGO, "not_found"),
        ("9.78E+12", "unknown"),
        ("the hobbit", "found"),
        ("Emma by Jane Austen", "found"),
        ("Emma - Charlotte Brontë", "not_found"),
        ("Pride and Prejudice", "found"),
        ("Enders Game", "found"),
        ("One Flew Over the Old Cuckoo Nest", "unknown"),
        ("Pride", "not_found"),
        ("Dune", "unknown"),
        ("x" * 2000, "unknown"),
        ({"title": "Emma", "author": "Jane Austen", "year": 1815}, "found"),
        ({"title": "Emma", "author": "Alexander Smith"}, "not_found"),
        ({"title": "The Hobbit", "year": 1937}, "unknown"),
        ({"isbn": EMMA, "title": "Dune"}, "unknown"),
    ]
    answers = await look_up([row for row, _ in rows], stored=True)
    assert [(row, each.status) for (row, _), each in zip(rows, answers, strict=True)] == rows
    assert all(bool(each.hits) == (each.status == "found") for each in answers)
    assert all(each.cause for each in answers if each.status == "unknown")


@on_reactor
async def test_a_source_without_isbns_cannot_show_that_one_is_absent():
    stored(("a", BOOKS), ("b", BOOKS[1:]))
    by_isbn, by_title = await look_up([HUGO, "Ulysses"], stored=True)
    assert (by_isbn.status, by_title.status) == ("unknown", "not_found")
    assert "b.example" in by_isbn.cause


def answering(is_asked):
    """A source that does not show ISBNs, and has one book for some numbers."""

    def results(request):
        if not is_asked(request.query.get("q", "")):
            return book_results(request)
        row = '<tr><td><a href="/book/1">Emma</a></td><td>Austen</td><td>1815</td><td>P</td></tr>'
        return f"<h1>Library catalogue</h1><p>1 books found</p><table>{HEAD}{row}</table>"

    return catalogue({"/search": results})


@on_reactor
async def test_an_isbn_that_is_not_shown_counts_if_the_source_goes_by_it(serve):
    exact, loose = serve(answering(EMMA.__eq__)), serve(answering(str.isdecimal))
    store_servers(exact, loose)
    found, absent = await look_up([EMMA, HUGO], sources=[f"{exact.port:012}"])
    assert (found.status, found.hits[0].unchecked, absent.status) == ("found", ("isbn",), "unknown")
    (doubtful,) = await look_up([EMMA], sources=[f"{loose.port:012}"])
    assert (doubtful.status, doubtful.hits, len(doubtful.candidates)) == ("unknown", (), 1)


@on_reactor
async def test_a_source_that_blocks_is_not_asked_again(serve):
    blocking = serve(catalogue({"/search": Response("", 403)}))
    store_servers(blocking, serve(answering(lambda words: "emma" in words.lower())))
    async with AsyncClient(settings={"FORMHUNTER_SUSPENSION": 0}) as client:
        answers = client.lookup(["Emma", "Xyz", "Zzz"], topic="Book")
        assert (await anext(answers)).status == "found"
        asked = paths(blocking)
        rest = [each async for each in answers]
    assert [(each.status, "not asked again" in each.cause) for each in rest] == [
        ("unknown", True)
    ] * 2
    assert paths(blocking) == asked


def test_the_commands(workdir):
    stored(("a", BOOKS), ("b", None))
    Path("list.csv").write_text("Title;Author\nPride and Prejudice;\n\nUlysses;Joyce\n", "utf-16")
    done = formhunter("search", "--topic", "Book", "--stored", "--batch", "list.csv", "--csv")
    rows = [(r["row"], r["status"], r["title"]) for r in csv.DictReader(done.stdout.splitlines())]
    assert rows == [("2", "found", "'=Pride & Prejudice"), ("4", "unknown", "")]
    assert (done.returncode, "Rows: 2 of 2" in done.stderr) == (3, True)
    done = formhunter("search", "emma", "--topic", "Book", "--stored", "--json")
    assert (done.returncode, '"key": "a0"' in done.stdout) == (3, True)
    assert "synced 3 hours ago" in done.stderr
    assert "b.example (b): never synced" in done.stderr
