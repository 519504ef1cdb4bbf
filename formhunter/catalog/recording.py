"""How a new verdict changes the stored forms, sources and recipes."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from formhunter.catalog.model import (
    CORRECTED,
    WRONG_ANSWERS,
    readable_recipe,
)
from formhunter.catalog.tables import (
    corrections,
    earlier_recipes,
    forms,
    recipes,
    sources,
    verdicts,
)
from formhunter.catalog.views import (
    SOURCE_TABLES,
)
from formhunter.recipes import Recipe
from formhunter.recipes.sameness import search_the_same

FormLine = Mapping[str, Any]

_FAILURES_TO_DIE = 3
_TIME_TO_DIE = timedelta(days=1)
"""Three checks within one outage do not kill a source."""

_NOTHING_WAS_ASKED = frozenset({"not_probed", "probe_budget", "needs_browser", "proxy_failed"})
_FORM_KEYS = [name for name in forms.c.keys() if not name.endswith("_seen")]  # noqa: SIM118
_BATCH = 500
_EARLIER_RECIPES_KEPT = 5
# Every write asks these, and building a statement takes longer than running it.
_IDS = sa.bindparam("ids", expanding=True, type_=forms.c.id.type)
_VERDICTS = verdicts.select().where(verdicts.c.form_id.in_(_IDS)).order_by(verdicts.c.id)
_SETTLED = sa.select(forms.c.id).where(forms.c.id.in_(_IDS), forms.c.verdict != "unverified")
_SOURCES = sources.select().where(sources.c.id.in_(_IDS))
_ADD_VERDICTS = verdicts.insert()


def record_lines(connection: sa.Connection, lines: Sequence[FormLine], now: datetime) -> None:
    for start in range(0, len(lines), _BATCH):
        given = {line["id"]: line for line in lines[start : start + _BATCH]}
        batch = {key: _as_judged(line) for key, line in given.items()}
        last = last_verdicts(connection, list(batch))
        # Not having asked is no news about a form that is already known.
        news = [
            line
            for line in batch.values()
            if line["id"] not in last or line["reason"] not in _NOTHING_WAS_ASKED
        ]
        _store_forms(connection, list(batch.values()), now)
        store_history(connection, [x for x in news if last.get(x["id"]) != outcome(x)], now)
        news = [given[line["id"]] for line in news]
        for line in news:
            if line["verdict"] == "deep_web":
                _store_source(connection, line, now)
        failed = {x["id"]: x["reason"] for x in news if x["verdict"] != "deep_web"}
        count_failures(connection, failed, now)


def _as_judged(line: FormLine) -> FormLine:
    """A line with what the probes found in place of the user's verdict."""
    if overruled := line["evidence"].get("overruled"):
        return {**line, **overruled}
    if line["reason"] == CORRECTED:
        return {**line, "verdict": "unverified", "reason": "not_probed", "confidence": 0.0}
    return line


def outcome(line: FormLine) -> tuple[object, ...]:
    return line["verdict"], line["reason"], line["topic"]


def last_verdicts(connection: sa.Connection, ids: list[str]) -> dict[str, tuple[object, ...]]:
    rows = connection.execute(_VERDICTS, {"ids": ids}).mappings()
    return {row["form_id"]: outcome(dict(row)) for row in rows}


def _store_forms(connection: sa.Connection, lines: list[FormLine], now: datetime) -> None:
    """Store each form, or only the time that it was seen.

    Being unable to find out does not replace an earlier finding and its evidence.
    """
    ids = [line["id"] for line in lines if line["verdict"] == "unverified"]
    kept = set(connection.scalars(_SETTLED, {"ids": ids})) if ids else set()
    if kept:
        connection.execute(forms.update().where(forms.c.id.in_(kept)).values(last_seen=now))
    rows = [
        {**{key: line[key] for key in _FORM_KEYS}, "first_seen": now, "last_seen": now}
        for line in lines
        if line["id"] not in kept
    ]
    _upsert(connection, forms, rows, keep=("first_seen",))


def store_history(connection: sa.Connection, lines: list[FormLine], now: datetime) -> None:
    keys = ("verdict", "reason", "confidence", "topic")
    if rows := [{"form_id": x["id"], "time": now, **{key: x[key] for key in keys}} for x in lines]:
        connection.execute(_ADD_VERDICTS, rows)


def _store_source(connection: sa.Connection, line: FormLine, now: datetime) -> None:
    healthy = {"status": "active", "failures": 0}
    cleared = dict.fromkeys(("failing_since", "failure_reason", "suspended_until"))
    row = {key: line[key] for key in ("id", "topic", "confidence", "evidence")}
    # A crawl that does not know a source's topic cannot have found that it has another.
    keep = ["is_new", "rechecked_at", *(["topic"] if line["topic"] is None else [])]
    about = line["evidence"].get("source", {})
    row["overruled"] = line["evidence"].get("overruled", {}).get("verdict")
    for key in ("name", "heading", "is_practice"):
        row |= {key: about[key]} if key in about else {}
    keep += [
        key for key in ("name", "heading", "is_practice", "size", "sized_at") if key not in row
    ]
    is_first = connection.scalar(sa.select(sources.c.id).where(sources.c.id == line["id"])) is None
    if "form_id" in line:
        row["form_id"] = None if line["form_id"] == line["id"] else line["form_id"]
    else:
        keep.append("form_id")
    row["is_new"] = connection.scalar(sa.select(sa.func.max(sources.c.rechecked_at))) is not None
    _upsert(connection, sources, [{**row, **healthy, **cleared, "verified_at": now}], keep)
    if "size" in about:
        note_size(connection, line["id"], about["size"], datetime.fromisoformat(about["sized_at"]))
    if is_first:
        _share_corrections(connection, line)
    if line["recipe"]:
        _keep_earlier_recipe(connection, line["id"], line["recipe"], now)
        recipe = {"source_id": line["id"], "recipe": line["recipe"], "learned_at": now}
        _upsert(connection, recipes, [recipe])


def note_size(connection: sa.Connection, source_id: str, size: int, time: datetime) -> None:
    is_older = sources.c.sized_at.is_(None) | (sources.c.sized_at < time)
    change = sources.update().where(sources.c.id == source_id, is_older)
    connection.execute(change.values(size=size, sized_at=time))


def _share_corrections(connection: sa.Connection, line: FormLine) -> None:
    """Give a new source the corrections of the database that it is one more form of."""
    query = (
        sa.select(corrections, recipes.c.recipe)
        .select_from(SOURCE_TABLES.join(recipes))
        .where(forms.c.site == line["site"], corrections.c.form_id.is_not(None))
    )
    own = sa.select(corrections.c.form_id).where(corrections.c.form_id == line["id"])
    for row in connection.execute(query).mappings().all():
        new, old = readable_recipe(line["recipe"]), readable_recipe(row["recipe"])
        if new and old and search_the_same(new, old) and not connection.scalar(own):
            shared = {column.name: row[column.name] for column in corrections.c}
            connection.execute(
                corrections.insert(), shared | {"form_id": line["id"], "verdict": None}
            )


def _keep_earlier_recipe(
    connection: sa.Connection, source_id: str, new: Mapping[str, Any], now: datetime
) -> None:
    """Keep the recipe that `new` is about to replace, unless the two work alike."""
    old = connection.scalar(sa.select(recipes.c.recipe).where(recipes.c.source_id == source_id))
    if old is None or _workings(old) == _workings(new):
        return
    connection.execute(
        earlier_recipes.insert().values(source_id=source_id, recipe=old, replaced_at=now)
    )
    seen = [_workings(new)]
    for row in connection.execute(earlier_recipes_of(source_id)).all():
        if (workings := _workings(row.recipe)) in seen or len(seen) > _EARLIER_RECIPES_KEPT:
            connection.execute(earlier_recipes.delete().where(earlier_recipes.c.id == row.id))
        else:
            seen.append(workings)


def amend_recipe(connection: sa.Connection, source_id: str, old: Recipe, new: Recipe) -> None:
    is_its = recipes.c.source_id == source_id
    stored = connection.scalar(sa.select(recipes.c.recipe).where(is_its).with_for_update())
    if readable_recipe(stored) == old.model_copy(update={"renames": ()}):
        # A test of a renamed column says nothing of the column that was learned.
        renamed = tuple(each.new for each in old.renames if each.new)
        tested = tuple(
            f for f in new.filters if f in old.filters or not (f.way.key or "").startswith(renamed)
        )
        new = new.model_copy(update={"filters": tested})
        connection.execute(recipes.update().where(is_its).values(recipe=new.to_json()))


def earlier_recipes_of(source_id: str) -> sa.Executable:
    query = earlier_recipes.select().where(earlier_recipes.c.source_id == source_id)
    return query.order_by(earlier_recipes.c.id.desc())


def _workings(stored: Mapping[str, Any]) -> object:
    """How a recipe asks and reads, without what changes with the source's records."""
    if (recipe := readable_recipe(stored)) is None:
        return stored
    asking = recipe.request.kind, recipe.request.method, recipe.request.action, recipe.query_field
    return asking, recipe.layouts, recipe.columns, recipe.paging.by, recipe.paging.parameter


def count_failures(connection: sa.Connection, reasons: Mapping[str, str], now: datetime) -> None:
    """Count a failure of each source that `reasons` has the ID of."""
    if not reasons:
        return
    for source in connection.execute(_SOURCES, {"ids": list(reasons)}).all():
        failures, since = source.failures + 1, source.failing_since or now
        is_dead = failures >= _FAILURES_TO_DIE and now - since >= _TIME_TO_DIE
        reason = reasons[source.id]
        if source.failure_reason in WRONG_ANSWERS and reason not in WRONG_ANSWERS:
            reason = source.failure_reason  # an outage does not show that its records are back
        change = sources.update().where(sources.c.id == source.id)
        change = change.values(failures=failures, failing_since=since, failure_reason=reason)
        connection.execute(change.values(status="dead" if is_dead else "failing"))


def _upsert(
    connection: sa.Connection, table: sa.Table, rows: list[dict[str, Any]], keep: Sequence[str] = ()
) -> None:
    if rows:
        connection.execute(_upsert_statement(connection.dialect.name, table, tuple(keep)), rows)


@cache
def _upsert_statement(dialect: str, table: sa.Table, keep: tuple[str, ...]) -> sa.Executable:
    """The statement that inserts a row, or updates all its columns but `keep`.

    Building it takes longer than running it.
    """
    insert = (sqlite if dialect == "sqlite" else postgresql).insert(table)
    changed = [c.name for c in table.c if not c.primary_key and c.name not in keep]
    upsert: sa.Executable = insert.on_conflict_do_update(
        index_elements=list(table.primary_key),
        set_={name: insert.excluded[name] for name in changed},
    )
    return upsert
