"""The full-text index of the records that are not gone: FTS5 on SQLite, GIN on PostgreSQL.

`record_terms` has a row for each. Its `rowid` is the title's length followed by the record's ID,
so the index gives the shortest titles first: those that have least besides the words asked for.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from formhunter.catalog.record_terms import UNINDEXED, Clause, any_of, record_terms
from formhunter.catalog.tables import Text, corrections, metadata, records
from formhunter.recipes.renames import Rename, renamed_fields

field_names = sa.Table(
    "field_names",
    metadata,
    sa.Column("name", Text, primary_key=True),
    sa.Column("source_id", Text, primary_key=True),
)
"""The names of the values that each source's records have had, as the user calls them."""

_ID_BITS = 48
_LONGEST_TITLE = 255
_LONGEST_NAME = 200
_BATCH = 200
_LARGEST_PAGE = 20_000
_NOTHING = "_nothing"

_INSERT = {
    "sqlite": "INSERT INTO record_terms (rowid, terms) VALUES (?, ?)",
    "postgresql": "INSERT INTO record_terms (rowid, terms) VALUES (%s, CAST(%s AS tsvector))",
}
# Both must begin with the index, and fetch only the records that are read. CROSS JOIN tells SQLite
# so. OFFSET 0 and "+ 0" tell PostgreSQL, which cannot estimate how many records a clause finds.
_IS_FOUND = f"records.id = found.rowid & {2**_ID_BITS - 1}"
_MATCHES = {
    "sqlite": f"""record_terms AS found CROSS JOIN records
        WHERE found.record_terms MATCH :query AND {_IS_FOUND} AND""",
    "postgresql": f"""(
        SELECT rowid + 0 AS rowid FROM record_terms WHERE terms @@ CAST(:query AS tsquery)
        AND rowid + 0 > :after ORDER BY 1 OFFSET 0
    ) AS found, LATERAL (SELECT * FROM records WHERE {_IS_FOUND} OFFSET 0) AS records WHERE""",
}
_SELECT = {
    dialect: sa.text(
        f"""SELECT found.rowid AS place, source_id, key, title, url, fields FROM {matches}
        found.rowid > :after AND source_id IN :sources AND gone_at IS NULL
        ORDER BY found.rowid LIMIT :size"""
    )
    .bindparams(sa.bindparam("sources", expanding=True))
    .columns(fields=sa.JSON)
    for dialect, matches in _MATCHES.items()
}
_USE_INDEX = sa.select(
    *(sa.func.set_config(each, "off", True) for each in ("enable_seqscan", "jit"))
)


class Match(NamedTuple):
    """A record that the index has found."""

    place: int
    """No other has it."""
    source_id: str
    key: str
    title: str
    url: str | None
    fields: dict[str, Any]


def renames_of(connection: sa.Connection, source_ids: Collection[str]) -> dict[str, list[Rename]]:
    """The user's renames, for those of these sources that have any."""
    query = sa.select(*corrections.c["form_id", "renames"])
    rows = connection.execute(query.where(corrections.c.form_id.in_(list(source_ids))))
    return {at: [Rename(**each) for each in renames] for at, renames in rows if renames}


def add_to_index(connection: sa.Connection, rows: Sequence[Mapping[str, Any]]) -> None:
    """Index rows that have a record's `id`, `source_id`, `title` and `fields`, unless gone."""
    rows = [row for row in rows if not row.get("gone_at")]
    if not rows:
        return
    if renames := renames_of(connection, {row["source_id"] for row in rows}):
        rows = [
            {**row, "fields": renamed_fields(row["fields"], renames.get(row["source_id"], ()))}
            for row in rows
        ]
    dialect = connection.dialect.name
    # FTS5 writes a new segment whenever a rowid is lower than the last.
    entries = sorted(
        (_place(row["id"], row["title"]), record_terms(row["title"], row["fields"])) for row in rows
    )
    connection.exec_driver_sql(_INSERT[dialect], entries)
    names = {(name, row["source_id"]) for row in rows for name in row["fields"]}
    if named := [{"name": n, "source_id": s} for n, s in names if len(n) <= _LONGEST_NAME]:
        insert = (sqlite if dialect == "sqlite" else postgresql).insert(field_names)
        connection.execute(insert.on_conflict_do_nothing(), named)


def remove_from_index(connection: sa.Connection, ids: Sequence[int]) -> dict[int, str]:
    """Take records out of the index, before their rows change. Returns their sources, by ID."""
    query = sa.select(*records.c["id", "title", "source_id"]).where(records.c.id.in_(ids))
    rows = connection.execute(query).all()
    if places := sorted(_place(row.id, row.title) for row in rows):
        delete = sa.text("DELETE FROM record_terms WHERE rowid = :place")
        connection.execute(delete, [{"place": place} for place in places])
    return {row.id: row.source_id for row in rows}


def stored_names(connection: sa.Connection) -> dict[str, set[str]]:
    """Each name of a stored value, with the IDs of the sources that have had it."""
    names: dict[str, set[str]] = {}
    for name, source_id in connection.execute(field_names.select()):
        names.setdefault(name, set()).add(source_id)
    return names


def matching_rows(
    connection: sa.Connection, clause: Clause, sources: Collection[str], size: int
) -> Iterator[Match]:
    """The sources' records that a clause finds, shortest title first, fetched as they are read.

    `size` is how many the reader expects to need.
    """
    dialect, after = connection.dialect.name, -1
    query = _written(any_of([clause, UNINDEXED]), is_sqlite=dialect == "sqlite")
    renames = renames_of(connection, sources)
    if dialect == "postgresql":
        connection.execute(_USE_INDEX)
    while sources:
        values = {"query": query, "sources": list(sources), "after": after, "size": size}
        rows = connection.execute(_SELECT[dialect], values).all()
        yield from (_match(row, renames) for row in rows)
        if len(rows) < size:
            return
        after, size = rows[-1].place, min(size * 4, _LARGEST_PAGE)


def changed_rows(
    connection: sa.Connection, sources: Collection[str], since: datetime
) -> Iterator[Match]:
    """The sources' records that are new or changed, latest first. The index knows no dates."""
    query = (
        sa.select(*records.c["id", "source_id", "key", "title", "url", "fields"])
        .where(records.c.source_id.in_(sources), records.c.gone_at.is_(None))
        .where(records.c.last_changed >= since)
        .order_by(records.c.last_changed.desc(), records.c.id)
        .execution_options(yield_per=_BATCH)
    )
    renames = renames_of(connection, sources)
    with connection.execute(query) as rows:
        yield from (_match(row, renames) for row in rows)


def _match(row: sa.Row[Any], renames: Mapping[str, Sequence[Rename]]) -> Match:
    own = renames.get(row.source_id)
    return Match._make((*row[:-1], renamed_fields(row.fields, own)) if own else row)


def _place(record_id: int, title: str) -> int:
    return min(len(title), _LONGEST_TITLE) << _ID_BITS | record_id


def _written(clause: Clause, *, is_sqlite: bool) -> str:
    """A clause in the database's query language. No term has a quotation mark to escape."""
    if isinstance(clause, str):
        term, is_start = clause.removesuffix("*"), clause.endswith("*")
        return f'"{term}"' + "*" * is_start if is_sqlite else f"'{term}'" + ":*" * is_start
    parts = [_written(part, is_sqlite=is_sqlite) for part in clause.parts or [_NOTHING]]
    operator = clause.operator if is_sqlite else {"AND": "&", "OR": "|"}[clause.operator]
    return parts[0] if len(parts) == 1 else f"({f' {operator} '.join(parts)})"
