"""The state of each sync in the catalogue, which one run holds at a time."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from formhunter.catalog import Catalog
from formhunter.catalog.locks import RunLock
from formhunter.catalog.record_index import field_names
from formhunter.catalog.tables import records, syncs
from formhunter.common.text import fold, squash
from formhunter.harvest.targets import Target
from formhunter.sources.completeness import Completeness


@dataclass(frozen=True, slots=True)
class Claim:
    """A sync as the run that holds it found it. A sync is one source, or one saved search of it."""

    id: int
    source_id: str
    complete_at: datetime | None
    round: int
    """Counts its passes through the source. One pass may take several runs."""
    bookmark: bytes | None


def synced_sources(catalog: Catalog) -> set[str]:
    with catalog.database.reading() as connection:
        return set(connection.scalars(sa.select(syncs.c.source_id)))


def claim(catalog: Catalog, lock: RunLock, target: Target, *, inherits: bool) -> Claim | None:
    """Take the target's sync, which is made if need be. None if another run has it.

    With `inherits`, it takes over from another form of its database.
    """
    source_id, search = target.source.id, _search_of(target)
    is_its = (syncs.c.source_id == source_id) & (syncs.c.search == search)
    with catalog.database.writing() as connection:
        if inherits and (earlier := _earlier_form(connection, source_id, target.forms)):
            if _is_held(connection, lock, syncs.c.source_id == earlier):
                return None
            for table in (records, field_names, syncs):
                change = table.update().where(table.c.source_id == earlier)
                connection.execute(change.values(source_id=source_id))
        if connection.scalar(sa.select(syncs.c.id).where(is_its)) is None:
            first = {"source_id": source_id, "search": search, "round": 0}
            connection.execute(syncs.insert().values(**first, created_at=datetime.now(UTC)))
        elif _is_held(connection, lock, is_its):
            return None
        connection.execute(syncs.update().where(is_its).values(holder=lock.number, state=None))
        columns = syncs.c[tuple(Claim.__slots__)]
        return Claim(*connection.execute(sa.select(*columns).where(is_its)).one())


def begin_round(catalog: Catalog, held: Claim) -> int:
    with catalog.database.writing() as connection:
        change = syncs.update().where(syncs.c.id == held.id)
        connection.execute(change.values(round=held.round + 1, bookmark=None))
    return held.round + 1


def keep_bookmark(catalog: Catalog, held: Claim, bookmark: bytes | None) -> None:
    with catalog.database.writing() as connection:
        connection.execute(syncs.update().where(syncs.c.id == held.id).values(bookmark=bookmark))


def finish(catalog: Catalog, held: Claim, end: Completeness, *, lets_go: bool) -> int:
    """Store how the run has ended. Returns the number of the source's stored records."""
    now = datetime.now(UTC)
    values: dict[str, object] = {"ended_at": now, "state": end.state, "reason": end.reason}
    values |= {"complete_at": now} if end.is_complete or end.reason == "pages_refused" else {}
    values |= {"holder": None} if lets_go else {}
    counts = sa.select(sa.func.count(), sa.func.count().filter(records.c.is_page_due))
    is_there = (records.c.source_id == held.source_id) & records.c.gone_at.is_(None)
    with catalog.database.writing() as connection:
        stored, due = connection.execute(counts.where(is_there)).one()
        connection.execute(syncs.update().where(syncs.c.id == held.id).values(values))
        alike = syncs.update().where(syncs.c.source_id == held.source_id)
        connection.execute(alike.values(records=stored, pages_due=due))
    return int(stored)


def _search_of(target: Target) -> str:
    """The text that names a saved search, however it was spelled. Empty for the whole source."""
    if target.is_whole:
        return ""
    fields = target.translator.question.fields if target.translator else {}
    wanted = {
        name: fold(each) if isinstance(each, str) else _ends_of(each)
        for name, each in fields.items()
    }
    return json.dumps([fold(squash(target.query or "")), wanted], sort_keys=True)


def _ends_of(wanted: object) -> list[object]:
    return [getattr(wanted, name, None) for name in ("least", "most", "currency", "period")]


def _earlier_form(connection: sa.Connection, source_id: str, forms: Sequence[str]) -> str | None:
    """The other form by which the source's database was synced until now."""
    query = sa.select(syncs.c.source_id).where(syncs.c.source_id.in_(forms))
    synced = set(connection.scalars(query))
    return None if source_id in synced else min(synced, key=forms.index, default=None)


def _is_held(connection: sa.Connection, lock: RunLock, is_chosen: sa.ColumnElement[bool]) -> bool:
    """Whether another run that is alive has one of these syncs."""
    query = sa.select(syncs.c.holder).where(is_chosen & (syncs.c.holder != lock.number))
    return any(lock.is_running(connection, each) for each in connection.scalars(query).all())
