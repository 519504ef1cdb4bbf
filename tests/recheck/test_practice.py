"""Redesigns of the practice sites, whose pages have menus, side bars and other forms."""

from dataclasses import replace

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo import layouts
from formhunter.demo.records import Field, books, find, vacancies
from formhunter.demo.searchable import Design, SearchableSite, Wording
from formhunter.demo.site import Look
from formhunter.demo.sites import library
from formhunter.net.failures import FetchError
from formhunter.recipes import Recipe, StaleRecipeError
from tests.recheck.test_run import recheck, stored
from tests.running import crawl
from tests.sources.test_client import ask

LIBRARY = library.design()
JOBS = Design(
    look=Look("Workfinder", "Find jobs and vacancies near you.", newsletter=True),
    fields=(Field("kw", "Keywords", ("title", "company", "category")),),
    columns={"company": "Company", "location": "Location", "salary": "Salary"},
    listing=layouts.cards,
    record_path="/job/{id}",
)


def renamed(fields):
    return tuple(replace(field, name=f"x{field.name}") for field in fields)


def backwards(columns):
    return dict(reversed(columns.items()))


REDESIGNS = {
    "both forms renamed": (
        LIBRARY,
        {"fields": renamed(LIBRARY.fields), "advanced_fields": renamed(LIBRARY.advanced_fields)},
    ),
    "advanced page moved": (LIBRARY, {"advanced_page": "/expert", "advanced_action": "/expert/go"}),
    "definitions": (LIBRARY, {"listing": layouts.definitions, "page_size": 25}),
    "column gone": (LIBRARY, {"columns": {"author": "Written by", "year": "Published"}}),
    "all posted": (LIBRARY, {"method": "post", "action": "/opac", "listing": layouts.cards}),
    "card lines reversed": (JOBS, {"columns": backwards(JOBS.columns)}),
    "cards into table": (JOBS, {"listing": layouts.table, "record_path": "/vacancy/{id}"}),
    "line added": (JOBS, {"columns": {"category": "Sector", **JOBS.columns}}),
    "reworded": (JOBS, {"wording": Wording(count="{total} jobs", next="More", nothing="Sorry!")}),
    "box added": (
        JOBS,
        {"fields": (*renamed(JOBS.fields), Field("at", "Location", ("location",))), "page_size": 6},
    ),
}


async def check_records(server, source, *, may_fail):
    site, recipe = server.site, Recipe.from_json(source.recipe)
    words = "engineer" if source.topic == "Job" else "the"
    pages = await ask(recipe, words)
    if may_fail and isinstance(pages, StaleRecipeError | FetchError):
        return
    assert isinstance(pages, list), repr(pages)
    fields = (*site.design.fields, *site.design.advanced_fields)
    real = find(site.records, fields, recipe.values_for(words))
    records = [record for page in pages for record in page.records]
    assert real
    assert [record.title for record in records] == [each["title"] for each in real]
    for record, truth in zip(records, real, strict=True):
        names = {"author", "company", "location", "year"} & record.fields.keys()
        assert {name: str(record.fields[name]) for name in names} == {n: truth[n] for n in names}
        assert may_fail or names


@pytest.mark.parametrize("name", REDESIGNS)
@ensureDeferred
async def test_each_source_of_a_redesigned_site_keeps_its_place(serve, name):
    design, changes = REDESIGNS[name]
    records = vacancies() if design is JOBS else books()
    server = serve(lambda request: server.site(request))
    server.site = SearchableSite(design, records)
    await crawl(server, spider="forms")
    before = {source.id: (source.topic, len(source.fields) > 4) for source in stored()}
    assert len(before) == 1 + bool(design.advanced_fields)
    server.site = SearchableSite(replace(design, **changes), records)
    for source in stored():
        await check_records(server, source, may_fail=True)
    assert {line["status"] for line in (await recheck()).lines} == {"active"}
    assert {source.id: (source.topic, len(source.fields) > 4) for source in stored()} == before
    for source in stored():
        await check_records(server, source, may_fail=False)
    assert not server.site.changes
