"""Corrections, as search, harvest, sync, recheck and later crawls see them."""

import json
from dataclasses import replace

import pytest
from pytest_twisted import ensureDeferred
from scrapy.settings import Settings
from scrapy.utils.defer import deferred_from_coro

from formhunter.api import AsyncClient
from formhunter.catalog import Catalog, Corrections
from formhunter.catalog.grouping import databases_of, source_line
from formhunter.common.errors import InputError
from formhunter.dataset.reading import stored_records
from formhunter.demo import SITES
from formhunter.demo.server import Response
from formhunter.search.scope import Scopes
from formhunter.search.stored import search_stored
from formhunter.spiders.editing import edit_source
from tests.catalog.conftest import location  # noqa: F401
from tests.running import crawl, formhunter
from tests.sites import LOGIN_FORM, catalogue, paths, search_form
from tests.sync.shop import Nights, Shop, books

DEFAULT = "output/catalog.db"


async def edit(form_id, at=DEFAULT, **changes):
    settings = Settings()
    settings.setmodule("formhunter.settings")
    settings.set("FORMHUNTER_CATALOG", at, "cmdline")
    return await deferred_from_coro(edit_source(settings, form_id, **changes))


def with_shelves(shop):
    """The shop, with each book's year under a heading that does not say so."""

    def app(request):
        answer = shop(request)
        body = answer.body.replace("<th>Price</th>", "<th>Price</th><th>Shelf</th>")
        for book in shop.books:
            price = f"<td>£{book.price:.2f}</td>"
            body = body.replace(price, f"{price}<td>box {book.year} of 2020</td>")
        return Response(body, answer.status, answer.headers)

    return app


def stored_titles(catalog, **fields):
    found = search_stored(catalog, Scopes(catalog).of("Book", ()), "", fields, None)
    return sorted(hit.title for hit in found.hits)


@ensureDeferred
async def test_a_renamed_column_is_typed_everywhere_until_a_reset(serve, location):  # noqa: F811
    shop = Shop(books(12), link=None)
    nights = await Nights.of(serve(with_shelves(shop)), FORMHUNTER_CATALOG=location)
    await nights.sync()
    before = {line["key"]: line["fields"] for line in nights.lines}
    late = sorted(book.title for book in shop.books if book.year >= 1975)

    await edit(nights.source[:5], location, columns={"shelf": "Year", "author": ""})
    with Catalog(location) as catalog:
        assert {tuple(sorted(each.fields)) for each in stored_records(catalog)} == {
            ("currency", "price", "year")
        }
        assert stored_titles(catalog, year="1975..") == late
    assert await nights.sync() == []
    lines = await nights.run("harvest", **{"field.year": "1975.."})
    assert sorted(line["title"] for line in lines) == late
    assert all(before[x["key"]]["Shelf"] == f"box {x['fields']['year']} of 2020" for x in lines)

    assert [line["outcome"] for line in await nights.run("recheck")] == ["unchanged"]
    await crawl(nights.server, spider="forms", limit=1, settings=nights.settings)
    with Catalog(location) as catalog:
        assert catalog.source(nights.source).corrections.columns == {"Shelf": "year", "author": ""}
        learned = catalog.source_of_form(nights.source, as_learned=True).recipe
        assert '"year"' not in json.dumps(learned)
        assert not (await edit(nights.source, location, reset=True)).corrections
        assert {each.key: each.fields for each in stored_records(catalog)} == before
        assert stored_titles(catalog, author="Mara Holt")


@ensureDeferred
async def test_a_live_search_filters_by_a_renamed_column(serve):
    shop = Shop(books(12))
    nights = await Nights.of(serve(with_shelves(shop)))
    await edit(nights.source, columns={"Shelf": "year"})

    async def ask():
        async with AsyncClient() as client:
            found = await client.search("Avon", topic="Book", fields={"year": "..1955"})
            return found, [each async for each in client.pages(nights.source, "Avon")]

    found, (page,) = await deferred_from_coro(ask())
    assert sorted(hit.fields["year"] for hit in found.hits) == [1950, 1953]
    assert page.records[0].fields["year"] == 1950


@ensureDeferred
async def test_a_database_is_corrected_as_one_and_a_verdict_stops_one_form(serve):
    library = serve(SITES["library"]())
    await crawl(library, limit=1)
    with Catalog(DEFAULT) as catalog:
        (box,) = catalog.sources()
        await edit(box.id, name=" Town  library", topic="job", hide=True)
        await crawl(library, stop="never", limit=6)
        assert (catalog.sources(), catalog.topic_counts()) == ([], {})
        (database,) = databases_of(catalog.sources(every=True))
        given = Corrections("Town library", "Job", is_hidden=True)
        assert [each.corrections for each in database.sources] == [given, given]

        assert not (await edit(box.id)).still_used
        edited = await edit(box.id, hide=False, verdict="site_search")
        assert [each.id for each in edited.still_used] == [database.sources[1].id]
        assert [each.id for each in catalog.sources("Job")] == [database.sources[1].id]
        with pytest.raises(InputError, match="verdict site_search"):
            await crawl(spider="harvest", source=box.id)
        asked = len(library.requests)
        assert (await crawl(library, limit=1)).only(id=box.id)["reason"] == "corrected"
        assert "/search" not in [each.path for each in library.requests[asked:]]

        source = (await edit(box.id, reset=True)).source
        assert (source.name, source.topic) == ("Marrowfield Public Library", "Book")
        assert (source.verdict, source.status, len(catalog.sources())) == ("deep_web", "active", 2)


@ensureDeferred
async def test_a_form_corrected_to_deep_web_is_a_source_until_a_reset(serve):
    site = SITES["blog"]()
    blog = serve(site)
    form_id = (await crawl(blog, limit=1)).only(verdict="site_search")["id"]
    assert (await edit(form_id, verdict="deep_web")).source.recipe
    assert (await crawl(blog, limit=1)).only(id=form_id)["verdict"] == "deep_web"
    await edit(form_id, name="Reviews")
    box = replace(site.design.fields[0], name="term")
    blog.app = type(site)(replace(site.design, fields=(box,)), site.records)
    assert (await crawl(spider="recheck")).only()["outcome"] == "repaired"
    assert (await edit(form_id)).database.name == "Reviews"
    assert (await crawl(spider="harvest", source=form_id, max_requests=8)).lines

    assert (await edit(form_id, reset=True)).form.verdict == "site_search"
    with Catalog(DEFAULT) as catalog:
        assert (catalog.sources(), site.changes) == ([], [])


@ensureDeferred
async def test_what_cannot_be_corrected_is_refused_and_changes_nothing(serve):
    server = serve(catalogue({"/": search_form() + LOGIN_FORM + search_form("/gone")}))
    found = await crawl(server, limit=1)
    source, login, gone = (
        found.only(verdict=v)["id"] for v in ("deep_web", "not_search", "broken")
    )
    for form_id, changes, message in (
        (login, {"verdict": "deep_web"}, "the safety gate refuses it"),
        (gone, {"verdict": "deep_web"}, r"cannot become a source: it answers HTTP 404$"),
        (login, {"name": "A"}, "is no source"),
        ("", {"name": "A"}, "no form"),
        (source, {"verdict": "good"}, "unknown verdict"),
        (source, {"topic": "Bok"}, "No topic"),
        (source, {"name": "\x1b[2J"}, "plain text"),
        (source, {"name": "A", "columns": {"colour": ""}}, "no column colour; it has .*author"),
        (source, {"columns": {"author": "title"}}, "own title"),
        (source, {"columns": {"author": "x", "year": "x"}}, "cannot both"),
    ):
        with pytest.raises(InputError, match=message):
            await edit(form_id, **changes)
    assert "/session" not in paths(server)
    with Catalog(DEFAULT) as catalog:
        assert not any(each.corrections for each in catalog.forms())

    swapped = await edit(source, columns={"publisher": "author"})
    assert swapped.corrections.columns == {"author": "", "publisher": "author"}


@ensureDeferred
async def test_the_command_prints_what_it_has_stored(serve):
    source = (await crawl(serve(catalogue()), limit=1)).only()["id"]
    done = formhunter("edit", source[:4], "--name", "[b]Mine", "--column", "year=", "--hide")
    assert "Your corrections: name [b]Mine; column year dropped; hidden" in done.stdout
    with Catalog(DEFAULT) as catalog:
        line = source_line(catalog.source(source))
    assert line["corrections"] == {"name": "[b]Mine", "columns": {"year": ""}, "is_hidden": True}
    assert (line["name"], "renames" in line["recipe"]) == ("[b]Mine", False)
