"""How a new verdict changes what is stored."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from formhunter.catalog.tables import forms, recipes, sources, verdicts

Line = Mapping[str, Any]

FAILURES_TO_DIE = 3
TIME_TO_DIE = timedelta(days=1)
"""Three checks within one outage do not kill a source."""

_NOTHING_WAS_ASKED = frozenset({"not_probed", "probe_budget", "needs_browser"})
_FORM_KEYS = [name for name in forms.c.keys() if not name.endswith("_seen")]  # noqa: SIM118
_BATCH = 500


def record(connection: sa.Connection, lines: Sequence[Line], now: datetime) -> None:
    for start in range(0, len(lines), _BATCH):
        batch = {line["id"]: line for line in lines[start : start + _BATCH]}
        last = _last_verdicts(connection, list(batch))
        # Not having asked is no news about a form that is already known.
        news = [
            line
            for line in batch.values()
            if line["id"] not in last or line["reason"] not in _NOTHING_WAS_ASKED
        ]
        _store_forms(connection, list(batch.values()), now)
        _store_history(connection, [x for x in news if last.get(x["id"]) != _outcome(x)], now)
        for line in news:
            if line["verdict"] == "deep_web":
                _store_source(connection, line, now)
        _count_failures(connection, [x["id"] for x in news if x["verdict"] != "deep_web"], now)


def _outcome(line: Line) -> tuple[object, ...]:
    return line["verdict"], line["reason"], line["topic"]


def _last_verdicts(connection: sa.Connection, ids: list[str]) -> dict[str, tuple[object, ...]]:
    query = verdicts.select().where(verdicts.c.form_id.in_(ids)).order_by(verdicts.c.id)
    return {row["form_id"]: _outcome(dict(row)) for row in connection.execute(query).mappings()}


def _store_forms(connection: sa.Connection, lines: list[Line], now: datetime) -> None:
    """Being unable to find out does not replace an earlier finding and its evidence."""
    ids = [line["id"] for line in lines if line["verdict"] == "unverified"]
    is_settled = forms.c.id.in_(ids) & (forms.c.verdict != "unverified")
    kept = set(connection.scalars(sa.select(forms.c.id).where(is_settled))) if ids else set()
    if kept:
        connection.execute(forms.update().where(forms.c.id.in_(kept)).values(last_seen=now))
    rows = [
        {**{key: line[key] for key in _FORM_KEYS}, "first_seen": now, "last_seen": now}
        for line in lines
        if line["id"] not in kept
    ]
    _upsert(connection, forms, rows, keep=("first_seen",))


def _store_history(connection: sa.Connection, lines: list[Line], now: datetime) -> None:
    keys = ("verdict", "reason", "confidence", "topic")
    if rows := [{"form_id": x["id"], "time": now, **{key: x[key] for key in keys}} for x in lines]:
        connection.execute(verdicts.insert(), rows)


def _store_source(connection: sa.Connection, line: Line, now: datetime) -> None:
    healthy = {"status": "active", "failures": 0, "failing_since": None, "suspended_until": None}
    row = {key: line[key] for key in ("id", "topic", "confidence")}
    # A crawl that does not know a source's topic cannot have found that it has another.
    keep = ["is_new", "rechecked_at", *(["topic"] if line["topic"] is None else [])]
    if "form_id" in line:
        row["form_id"] = None if line["form_id"] == line["id"] else line["form_id"]
    else:
        keep.append("form_id")
    row["is_new"] = connection.scalar(sa.select(sa.func.max(sources.c.rechecked_at))) is not None
    _upsert(connection, sources, [{**row, **healthy, "verified_at": now}], keep)
    if line["recipe"]:
        recipe = {"source_id": line["id"], "recipe": line["recipe"], "learned_at": now}
        _upsert(connection, recipes, [recipe])


def _count_failures(connection: sa.Connection, ids: list[str], now: datetime) -> None:
    if not ids:
        return
    for source in connection.execute(sources.select().where(sources.c.id.in_(ids))).all():
        failures, since = source.failures + 1, source.failing_since or now
        is_dead = failures >= FAILURES_TO_DIE and now - since >= TIME_TO_DIE
        connection.execute(
            sources.update()
            .where(sources.c.id == source.id)
            .values(status="dead" if is_dead else "failing", failures=failures, failing_since=since)
        )


def _upsert(
    connection: sa.Connection, table: sa.Table, rows: list[dict[str, Any]], keep: Sequence[str] = ()
) -> None:
    if rows:
        connection.execute(_upsert_statement(connection.dialect.name, table, tuple(keep)), rows)


@cache
def _upsert_statement(dialect: str, table: sa.Table, keep: tuple[str, ...]) -> sa.Executable:
    """Building it takes longer than running it."""
    insert = (sqlite if dialect == "sqlite" else postgresql).insert(table)
    changed = [c.name for c in table.c if not c.primary_key and c.name not in keep]
    upsert: sa.Executable = insert.on_conflict_do_update(
        index_elements=list(table.primary_key),
        set_={name: insert.excluded[name] for name in changed},
    )
    return upsert
