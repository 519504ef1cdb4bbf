"""Names, sizes, databases and practice sources."""

import shutil
from datetime import timedelta

import pytest
import sqlalchemy as sa
from pytest_twisted import ensureDeferred

from formhunter.catalog import Catalog
from formhunter.catalog.grouping import databases_of
from formhunter.catalog.record_index import changed_rows
from formhunter.correct.edit import Edit, apply
from formhunter.crawl.naming import site_name
from formhunter.demo import practice_sites
from formhunter.page import Page
from tests.golden.comparing import GOLDEN
from tests.running import crawl, formhunter, free_port, json_lines
from tests.sites import book_results, catalogue, search_form, site
from tests.sync.shop import Nights, Shop, books

DEFAULT = "output/catalog.db"


@pytest.mark.parametrize(
    ("heads", "name"),
    [
        (['<meta property="og:site_name" content=" Old  Maps"><title>Home</title>'], "Old Maps"),
        (["<title>Old Maps | Home</title>", "<title>Old Maps | Search: fen</title>"], "Old Maps"),
        (["<title>Home - Old Maps</title>", "<title>fen - Search - Old Maps</title>"], "Old Maps"),
        (["<title>Fen Atlas – maps since 1700</title>"], "Fen Atlas"),
        (["<title>Old Maps – since 1700</title>"] * 2, "Old Maps – since 1700"),
        (["<svg><title>Icon</title></svg>", "<title> - </title>"], None),
    ],
)
def test_the_name_of_a_site(heads, name):
    assert site_name([Page("http://fen-atlas.example/", head) for head in heads]) == name


@ensureDeferred
async def test_a_size_is_stated_or_proved(serve):
    def listing(request):
        if request.query.get("q"):
            return book_results(request)
        rows = book_results(type(request)("GET", "/", {"q": "all"}))
        return search_form("/list") + rows.replace("5 books", "4,120 books")

    await crawl(f"{serve(site({'/list': listing})).url}/list", limit=1)
    nights = await Nights.of(serve(Shop(books(23))))
    with Catalog(DEFAULT) as catalog:
        await nights.run("harvest", source=nights.source, query="Avon")
        await nights.run("harvest", source=nights.source, max_requests=2)
        assert [each.size for each in catalog.sources()] == [4120, None]
        await nights.run("harvest", source=nights.source)
        assert [each.size for each in catalog.sources()] == [4120, 23]


@ensureDeferred
async def test_the_databases_of_one_site_are_told_apart(serve):
    def results(request):
        return book_results(request).replace("/book/", f"{request.path}-item/")

    pages = {"/": f"<title>College</title>{search_form('/books')}{search_form('/theses')}"}
    await crawl(serve(site({**pages, "/books": results, "/theses": results})), limit=1)
    with Catalog(DEFAULT) as catalog:
        names = [each.name for each in databases_of(catalog.sources())]
    assert names == ["College: /books", "College: /theses"]


@ensureDeferred
async def test_practice_sources_give_way_to_a_real_one(serve, monkeypatch):
    monkeypatch.setenv("FORMHUNTER_DEMO_PORT", str(free_port()))
    with practice_sites(["library"]) as servers:
        practice = (await crawl(servers["library"], limit=1)).only(verdict="deep_web")["id"]
    monkeypatch.delenv("FORMHUNTER_DEMO_PORT")
    with Catalog(DEFAULT) as catalog, Catalog(DEFAULT, with_practice=True) as mixed:
        assert [each.id for each in catalog.sources()] == [practice]
        assert catalog.sampled_records("Book", "another.example") == {}
        real = (await crawl(serve(catalogue()), limit=1)).only(verdict="deep_web")["id"]
        assert [each.id for each in catalog.sources()] == [real]
        assert [each.id for each in mixed.sources()] == [practice, real]
        assert catalog.source(practice).is_practice
    listed = formhunter("sources", "--json")
    assert [line["database"] for line in json_lines(listed.stdout)] == [real]
    assert "left out: 1 practice" in listed.stderr


def test_practice_sources_of_an_earlier_catalogue_are_known_on_any_port(workdir):
    path = shutil.copy(GOLDEN / "stored/v1/catalog.db", workdir)
    engine = sa.create_engine(f"sqlite:///{path}")
    with engine.begin() as connection:
        connection.exec_driver_sql("UPDATE forms SET site = replace(site, ':237', ':411')")
        connection.exec_driver_sql(
            'UPDATE recipes SET recipe = replace(recipe, \'"titles": ["\', \'"titles": ["My \')'
            " WHERE source_id = 'e873431d7c2b'"
        )
    engine.dispose()
    with Catalog(path) as catalog:
        assert [each.id for each in catalog.sources()] == ["e873431d7c2b"]
        assert len(catalog.sources(every=True)) > 5


@ensureDeferred
async def test_counts_and_lists_follow_corrections(serve, location):
    shop = serve(Shop(books(12)))
    nights = await Nights.of(shop, FORMHUNTER_CATALOG=location)
    await nights.sync()
    with Catalog(location) as catalog:
        (source,), stamp = catalog.sources(), catalog.sources_stamp()
        assert (source.size, catalog.site_names(5).keys()) == (12, {source.site})
        with catalog.database.reading() as connection:
            since = source.verified_at - timedelta(days=1)
            assert len(list(changed_rows(connection, [source.id], since))) == 12

        apply(catalog, source.id, Edit(topic="Job"))
        assert catalog.sources_stamp() != stamp
        assert (catalog.topics(), catalog.topic_counts()) == (["Job"], {"Job": 1})
        assert catalog.sampled_records("Book", "another.example") == {}

        apply(catalog, source.id, Edit(verdict="broken"))
        assert (catalog.sources(), catalog.ids_without_topic()) == ([], ())
        assert catalog.verdict_counts(source.site) == {"broken": 1}
        assert [each.id for each in catalog.forms(verdict="broken")] == [source.id]
        assert catalog.verdict_given(source.id) == "broken"
