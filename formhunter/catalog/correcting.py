"""Storing the user's corrections, and a topic that has been learned since the crawl."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from formhunter.catalog.model import Corrections, Source
from formhunter.catalog.record_index import field_names, renames_of
from formhunter.catalog.record_rows import update_records
from formhunter.catalog.store import Catalog
from formhunter.catalog.tables import corrections, forms, recipes, records, sources
from formhunter.recipes import Recipe
from formhunter.recipes.renames import Rename, renamed_fields

_BATCH = 500


def store_corrections(
    catalog: Catalog, given: Mapping[str, tuple[Corrections, Sequence[Rename]]]
) -> None:
    """Replace the corrections of these forms, each with the renames that follow from them."""
    with catalog.database.writing() as connection:
        for form_id, (new, renames) in given.items():
            before = renames_of(connection, [form_id]).get(form_id, [])
            is_its = corrections.c.form_id == form_id
            if connection.scalar(sa.select(corrections.c.topic).where(is_its)) != new.topic:
                _forget_record_pages(connection, form_id)
            connection.execute(corrections.delete().where(is_its))
            if new:
                row = {"form_id": form_id, "changed_at": datetime.now(UTC), **asdict(new)}
                row["renames"] = [each.model_dump() for each in renames]
                connection.execute(corrections.insert(), row)
            if before != list(renames):
                _index_again(connection, form_id)


def store_topic(
    catalog: Catalog, source: Source, topic: str, recipe: Recipe, renames: Sequence[Rename]
) -> None:
    """Give a source a topic, with the recipe for it. `renames` bring its stored records along."""
    meanings = {each.name: str(each.meaning) for each in recipe.fields}
    fields = [
        {**each, "meaning": meanings[each["name"]]}
        if each["name"] in meanings and each["type"] != "hidden"
        else each
        for each in source.fields
    ]
    with catalog.database.writing() as connection:
        for change in (
            forms.update().where(forms.c.id == source.id).values(topic=topic, fields=fields),
            sources.update().where(sources.c.id == source.id).values(topic=topic),
            recipes.update()
            .where(recipes.c.source_id == source.id)
            .values(recipe=recipe.to_json()),
        ):
            connection.execute(change)
        if renames:
            _index_again(connection, source.id, renames)


def _forget_record_pages(connection: sa.Connection, source_id: str) -> None:
    """Have the template learned again, since it names the fields of one topic."""
    is_its = recipes.c.source_id == source_id
    recipe = connection.scalar(sa.select(recipes.c.recipe).where(is_its))
    if recipe and recipe.get("record_page"):
        change = recipes.update().where(is_its)
        connection.execute(change.values(recipe={**recipe, "record_page": None}))


def _index_again(connection: sa.Connection, source_id: str, renames: Sequence[Rename] = ()) -> None:
    """Index a source's records under their present names. `renames` change what is stored."""

    def renamed(record: Mapping[str, Any]) -> dict[str, Any]:
        return {**record, "fields": renamed_fields(record["fields"], renames)}

    connection.execute(field_names.delete().where(field_names.c.source_id == source_id))
    query = sa.select(records.c.id).where(records.c.source_id == source_id)
    ids = connection.scalars(query.order_by(records.c.id)).all()
    shown = sa.select(*records.c["id", "title", "fields", "listed", "gone_at"])
    for start in range(0, len(ids), _BATCH):
        batch = connection.execute(shown.where(records.c.id.in_(ids[start : start + _BATCH])))
        rows = [
            {**renamed(dict(row)), "listed": row["listed"] and renamed(row["listed"])}
            for row in batch.mappings()
        ]
        update_records(connection, rows)
