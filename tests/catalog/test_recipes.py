"""A source's recipe as use amends it, and those that it had before."""

import sqlalchemy as sa

from formhunter.catalog import Catalog, migrations, tables
from formhunter.recipes import Recipe
from tests.golden.test_stored import SOURCES, V1

LINE = SOURCES[0]
ID, RECIPE = LINE["id"], Recipe.from_json(LINE["recipe"])


def reading(title_key):
    """The recipe with a layout of its own."""
    return Recipe.from_json(
        {**LINE["recipe"], "layouts": [{"kind": "json", "title_key": title_key}]}
    )


def store(catalog, *recipes):
    for recipe in recipes:
        catalog.record([{**LINE, "recipe": recipe.to_json()}])


def with_depth(recipe, depth):
    return recipe.model_copy(update={"paging": recipe.paging.model_copy(update={"depth": depth})})


def test_an_amendment_is_stored_only_over_the_recipe_that_it_grew_from(catalog):
    catalog.record([LINE])
    catalog.amend_recipe(ID, RECIPE, with_depth(RECIPE, 40))
    catalog.amend_recipe(ID, RECIPE, with_depth(RECIPE, 7))
    catalog.amend_recipe("unknown", RECIPE, with_depth(RECIPE, 7))
    assert Recipe.from_json(catalog.source(ID).recipe) == with_depth(RECIPE, 40)
    assert catalog.earlier_recipes(ID) == []
    catalog.record([{**LINE, "recipe": {"version": 99}}])
    catalog.amend_recipe(ID, RECIPE, with_depth(RECIPE, 7))
    assert catalog.source(ID).recipe == {"version": 99}


def test_the_latest_five_recipes_that_work_differently_are_kept(catalog):
    store(catalog, RECIPE, with_depth(RECIPE, 9))
    assert catalog.earlier_recipes(ID) == []
    store(catalog, *map(reading, "abababab"))
    assert catalog.earlier_recipes(ID) == [reading("a"), with_depth(RECIPE, 9)]
    store(catalog, *map(reading, "cdefg"))
    assert catalog.earlier_recipes(ID) == list(map(reading, "fedcb"))


def test_an_outage_does_not_clear_a_source_that_answers_wrongly(catalog):
    catalog.record([LINE])
    for reason, is_wrong in (("timeout", False), ("records_gone", True), ("timeout", True)):
        catalog.record_failure(ID, reason)
        assert catalog.source(ID).answers_wrongly == is_wrong
    catalog.record([LINE])
    assert catalog.source(ID).failure_reason is None


def test_the_first_release_is_migrated_whole(tmp_path, location):
    """Its rows are put into a database of either kind that has only the first migration."""
    old = sa.create_engine(f"sqlite:///file:{V1 / 'catalog.db'}?mode=ro&uri=true")
    first = sa.MetaData()
    first.reflect(old)
    if location.startswith("postgres"):
        url = sa.make_url(location).set(drivername="postgresql+psycopg")
        location = f"{location}?schema=public"
    else:
        url = f"sqlite:///{(location := str(tmp_path / 'old.db'))}"
    engine = sa.create_engine(url)
    failing = SOURCES[1]["id"]
    with old.connect() as source, engine.begin() as target:
        migrations.upgrade(target, "0001")
        for table in (each for each in first.sorted_tables if each.name in tables.metadata.tables):
            target.execute(table.insert(), list(source.execute(table.select()).mappings()))
        sources = first.tables["sources"]
        target.execute(sources.update().where(sources.c.id == failing).values(status="failing"))
    old.dispose()
    engine.dispose()
    with Catalog(location) as catalog:
        for line in SOURCES:
            source = catalog.source(line["id"])
            assert (source.recipe, catalog.evidence(source.id)) == (
                line["recipe"],
                line["evidence"],
            )
            assert source.failure_reason == (line["reason"] if source.id == failing else None)
        store(catalog, reading("a"))
        assert catalog.earlier_recipes(ID) == [RECIPE]
