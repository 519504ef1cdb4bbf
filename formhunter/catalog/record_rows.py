"""Writing stored records. Every change to what a record shows passes here."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from formhunter.catalog.tables import records

RecordRow = Mapping[str, Any]
"""The values of a row of `records`, by their columns' names."""


def insert_records(connection: sa.Connection, rows: Sequence[RecordRow]) -> list[int]:
    """Store new records, whose rows have the same columns. Returns their IDs, in order."""
    if not rows:
        return []
    insert = records.insert().returning(records.c.id, sort_by_parameter_order=True)
    return list(connection.scalars(insert, [*map(dict, rows)]))


def update_records(connection: sa.Connection, rows: Sequence[RecordRow]) -> None:
    """Change records. The rows have the same columns, with `id`, `title`, `fields`, `gone_at`."""
    if rows:
        values = [{**row, "row_id": row["id"]} for row in rows]
        connection.execute(records.update().where(records.c.id == sa.bindparam("row_id")), values)


def delete_records(connection: sa.Connection, ids: Sequence[int]) -> None:
    connection.execute(records.delete().where(records.c.id.in_(ids)))
