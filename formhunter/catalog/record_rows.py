"""Writing stored records. Every change to what a record shows passes here."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from formhunter.catalog.record_index import add_to_index, remove_from_index
from formhunter.catalog.tables import records

RecordRow = Mapping[str, Any]
"""The values of a row of `records`, by their columns' names."""


def insert_records(connection: sa.Connection, rows: Sequence[RecordRow]) -> list[int]:
    """Store new records, whose rows have the same columns. Returns their IDs, in order."""
    if not rows:
        return []
    insert = records.insert().returning(records.c.id, sort_by_parameter_order=True)
    ids = list(connection.scalars(insert, [*map(dict, rows)]))
    add_to_index(connection, [{**row, "id": each} for row, each in zip(rows, ids, strict=True)])
    return ids


def update_records(connection: sa.Connection, rows: Sequence[RecordRow]) -> None:
    """Change records. The rows have the same columns, with `id`, `title`, `fields`, `gone_at`."""
    if rows:
        sources = remove_from_index(connection, [row["id"] for row in rows])
        values = [{**row, "row_id": row["id"]} for row in rows]
        connection.execute(records.update().where(records.c.id == sa.bindparam("row_id")), values)
        last = {row["id"]: row for row in rows}
        add_to_index(connection, [{"source_id": at, **last[each]} for each, at in sources.items()])


def delete_records(connection: sa.Connection, ids: Sequence[int]) -> None:
    remove_from_index(connection, ids)
    connection.execute(records.delete().where(records.c.id.in_(ids)))
