"""What was learned of a source's record pages outlives its recipe, and is repaired."""

from dataclasses import replace

from pytest_twisted import ensureDeferred

from formhunter.catalog import Catalog
from formhunter.demo.searchable import SearchableSite
from formhunter.demo.sites import library
from formhunter.recipes import Recipe
from formhunter.sources.client import GLANCE, open_client
from formhunter.sources.record_reader import RecordReader
from tests.recheck.test_run import CATALOG, recheck, stored
from tests.running import crawl
from tests.sources.test_client import on_engine
from tests.sources.test_record_reader import BOOK

DESIGN = replace(library.design(), advanced_fields=(), browse_by=None)


def template():
    (source,) = stored()
    return Recipe.from_json(source.recipe).record_page


async def learn(crawler):
    (source,) = stored()
    recipe = Recipe.from_json(source.recipe)
    with open_client(crawler, recipe) as client, Catalog(CATALOG) as catalog:
        reader = RecordReader(client, BOOK)
        page = await anext(client.walk(recipe.values_for("the"), GLANCE))
        await reader.learn(page.records)
        catalog.amend_recipe(source.id, recipe, client.recipe)
        return await reader.read(page.records[0])


async def rechecked(server):
    """The outcome, what became of the template, and how many record pages were fetched."""
    before = len(server.requests)
    line = (await recheck()).only()
    pages = sum(each.path.startswith("/record/") for each in server.requests[before:])
    found = [each["after"] for each in line["changes"] if each["kind"] == "record_page"]
    return line["outcome"], found, pages


@ensureDeferred
async def test_a_template_is_kept_tested_and_learned_again(serve):
    records = library.create().records
    server = serve(lambda request: server.site(request))
    server.site = SearchableSite(DESIGN, records)
    await crawl(server)
    assert await rechecked(server) == ("unchanged", [], 0)

    assert "publisher" in (await on_engine(learn)).record.fields
    learned = template()
    await crawl(server)
    assert await rechecked(server) == ("unchanged", [], 2)
    moved = replace(DESIGN, action="/opac")
    server.site = SearchableSite(moved, records)
    assert (await rechecked(server))[:2] == ("repaired", [])
    assert template() == learned

    server.site.record_content = lambda _: []
    assert (await rechecked(server))[:2] == ("changed", ["unreadable"])
    assert template() == learned

    server.site = SearchableSite(replace(moved, details={}), records)
    assert (await rechecked(server))[:2] == ("repaired", ["learned"])
    assert template() not in (None, learned)
    assert await rechecked(server) == ("unchanged", [], 2)
