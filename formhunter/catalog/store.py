"""What can be asked of the catalogue, and how a new verdict changes it."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any, Self

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from formhunter.catalog.database import CatalogError, Database
from formhunter.catalog.model import (
    WRONG_ANSWERS,
    Source,
    StoredForm,
    VerdictEntry,
    readable_recipe,
)
from formhunter.catalog.tables import earlier_recipes, forms, recipes, sources, verdicts
from formhunter.common.text import fold, text_key
from formhunter.recipes import Recipe
from formhunter.results.attributes import Known
from formhunter.results.model import Value

# Oldest first, so that a new source cannot rename what the global schema took from an older one.
_SOURCES = (
    sa.select(
        *forms.c["id", "site", "page_url", "action", "method", "fields"],
        *sources.c["topic", "confidence", "status", "failures", "verified_at", "suspended_until"],
        *sources.c["form_id", "is_new", "failure_reason"],
        recipes.c.recipe,
    )
    .select_from(sources.join(forms).outerjoin(recipes))
    .order_by(forms.c.first_seen, forms.c.site, forms.c.action, forms.c.id)
)

FormLine = Mapping[str, Any]

_FAILURES_TO_DIE = 3
_TIME_TO_DIE = timedelta(days=1)
"""Three checks within one outage do not kill a source."""

_NOTHING_WAS_ASKED = frozenset({"not_probed", "probe_budget", "needs_browser"})
_FORM_KEYS = [name for name in forms.c.keys() if not name.endswith("_seen")]  # noqa: SIM118
_BATCH = 500
_EARLIER_RECIPES_KEPT = 5
_SOURCES_RECALLED = 50


class Catalog:
    """The stored forms, sources and recipes.

    It is safe to use from several threads and processes. Every failure is a CatalogError.
    """

    def __init__(self, location: str, *, create: bool = False) -> None:
        """Open the catalogue at `location`, which is a path or a database URL."""
        self.database = Database(location, create=create)
        self.name = self.database.name

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def record(self, lines: Iterable[Mapping[str, Any]], now: datetime | None = None) -> None:
        """Store feed lines: all of them, or none."""
        with self.database.writing() as connection:
            _record(connection, list(lines), now or datetime.now(UTC))

    def record_failure(self, source_id: str, reason: str) -> None:
        """Count a failure of the source. Its form, evidence and recipe stay as they are."""
        line = {"id": source_id, "verdict": "unverified", "reason": reason, "topic": None}
        with self.database.writing() as connection:
            now = datetime.now(UTC)
            if _last_verdicts(connection, [source_id]).get(source_id) != _outcome(line):
                _store_history(connection, [{**line, "confidence": 0.0}], now)
            _count_failures(connection, {source_id: reason}, now)

    def suspend(self, source_id: str, period: timedelta) -> None:
        """Have searches leave a source alone for a while."""
        with self.database.writing() as connection:
            until = datetime.now(UTC) + period
            change = sources.update().where(sources.c.id == source_id)
            connection.execute(change.values(suspended_until=until))

    def amend_recipe(self, source_id: str, old: Recipe, new: Recipe) -> None:
        """Store what using a recipe has added to it, unless another has taken its place since."""
        if new == old:
            return
        is_its = recipes.c.source_id == source_id
        with self.database.writing() as connection:
            stored = connection.scalar(sa.select(recipes.c.recipe).where(is_its).with_for_update())
            if readable_recipe(stored) == old:
                connection.execute(recipes.update().where(is_its).values(recipe=new.to_json()))

    def earlier_recipes(self, source_id: str) -> list[Recipe]:
        """The recipes that the source had before its current one, latest first."""
        rows = self._rows(_earlier_recipes_of(source_id))
        return list(filter(None, (readable_recipe(row["recipe"]) for row in rows)))

    def evidence(self, source_id: str) -> dict[str, Any]:
        """What last proved the source to be `deep_web`, whatever its form's verdict is now."""
        rows = self._rows(sa.select(sources.c.evidence).where(sources.c.id == source_id))
        return (rows and rows[0]["evidence"]) or {}

    def sources(self, topic: str | None = None) -> list[Source]:
        """The sources, dead ones too, oldest first. `topic` is a name in any case."""
        query = _SOURCES
        if topic is not None:
            names = [name for name in self.topics() if fold(name) == fold(topic)]
            query = query.where(sources.c.topic.in_(names))
        return [Source(**row) for row in self._rows(query)]

    def sources_at(self, site: str) -> list[Source]:
        return [Source(**row) for row in self._rows(_SOURCES.where(forms.c.site == site))]

    def ids_without_topic(self) -> tuple[str, ...]:
        """The IDs of the sources with a recipe and no known topic, but for dead ones."""
        query = (
            sa.select(sources.c.id)
            .select_from(sources.join(recipes))
            .where(sources.c.topic.is_(None), sources.c.status != "dead")
        )
        return tuple(row["id"] for row in self._rows(query.order_by(sources.c.id)))

    def sampled_records(self, topic: str, site: str) -> Known:
        """The attributes in the samples of a topic's latest sources, by their titles' `text_key`.

        The sources of `site` give only what evidence has named: a guess must not prove itself.
        """
        is_own = (forms.c.site == site).label("is_own")
        query = (
            sa.select(recipes.c.recipe, sources.c.evidence, is_own)
            .select_from(sources.join(forms).join(recipes))
            .where(sources.c.topic == topic, is_own | (sources.c.status == "active"))
            .order_by(is_own.desc(), sources.c.verified_at.desc())
            .limit(_SOURCES_RECALLED)
        )
        known: dict[str, dict[str, Value]] = {}
        for row in self._rows(query):
            recipe = readable_recipe(row["recipe"])
            proven = (row["evidence"] or {}).get("recipe", {}).get("proven_columns", ())
            for sample in recipe.samples if recipe else ():
                for title, fields in zip(sample.titles, sample.records, strict=False):
                    for name, value in fields.items():
                        if name in proven or not row["is_own"]:
                            known.setdefault(text_key(title), {}).setdefault(name, value)
        return known

    def mark_rechecked(self, source_id: str) -> None:
        """Note that a recheck has reported the source, which is then no longer new."""
        with self.database.writing() as connection:
            change = sources.update().where(sources.c.id == source_id)
            connection.execute(change.values(is_new=False, rechecked_at=datetime.now(UTC)))

    def source(self, source_id: str) -> Source:
        """The source whose ID is, or starts with, `source_id`."""
        wanted = sources.c.id.startswith(source_id.strip().lower(), autoescape=True)
        found = self._rows(_SOURCES.where(wanted).limit(2))
        if len(found) != 1:
            count = "several sources" if found else "no source"
            raise CatalogError(
                f"{self.name} has {count} with the ID {source_id}: see `formhunter sources`"
            )
        return Source(**found[0])

    def topics(self) -> list[str]:
        query = sa.select(sources.c.topic).where(sources.c.topic.is_not(None)).distinct()
        return sorted(row["topic"] for row in self._rows(query))

    def form(self, form_id: str) -> StoredForm | None:
        found = self._rows(forms.select().where(forms.c.id == form_id))
        return StoredForm(**found[0]) if found else None

    def forms(
        self,
        site: str | None = None,
        *,
        verdict: str | None = None,
        limit: int = 1000,
        offset: int = 0,
    ) -> list[StoredForm]:
        query = forms.select().order_by(forms.c.site, forms.c.id).limit(limit).offset(offset)
        if verdict is not None:
            query = query.where(forms.c.verdict == verdict)
        rows = self._rows(query if site is None else query.where(forms.c.site == site))
        return [StoredForm(**row) for row in rows]

    def verdict_counts(self, site: str | None = None) -> dict[str, int]:
        """How many forms have each verdict."""
        query = sa.select(forms.c.verdict, sa.func.count().label("n")).group_by(forms.c.verdict)
        rows = self._rows(query if site is None else query.where(forms.c.site == site))
        return {row["verdict"]: row["n"] for row in rows}

    def topic_counts(self) -> dict[str | None, int]:
        """How many sources each topic has, the largest first. None stands for no known topic."""
        count = sa.func.count().label("n")
        query = sa.select(sources.c.topic, count).group_by(sources.c.topic)
        rows = self._rows(query.order_by(count.desc(), sources.c.topic.nulls_first()))
        return {row["topic"]: row["n"] for row in rows}

    def sources_stamp(self) -> tuple[object, ...]:
        """A value that changes when a source is added, verified or found failing."""
        totals = (
            sa.func.count(),
            sa.func.max(sources.c.verified_at),
            sa.func.sum(sources.c.failures),
        )
        return tuple(self._rows(sa.select(*totals))[0].values())

    def history(self, form_id: str) -> list[VerdictEntry]:
        """Each change of the form's verdict, reason or topic, oldest first."""
        columns = verdicts.c["time", "verdict", "reason", "confidence", "topic"]
        query = sa.select(*columns).where(verdicts.c.form_id == form_id).order_by(verdicts.c.id)
        return [VerdictEntry(**row) for row in self._rows(query)]

    def _rows(self, query: sa.Executable) -> list[dict[str, Any]]:
        with self.database.reading() as connection:
            return [dict(row) for row in connection.execute(query).mappings()]


class Writer:
    """Stores feed lines in a thread. Those that arrive during one write share the next commit."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._turn = asyncio.Lock()
        self._waiting: list[Mapping[str, Any]] = []
        self._next: asyncio.Task[None] | None = None

    async def store(self, line: Mapping[str, Any]) -> None:
        """Store a line, and return once it is committed."""
        self._waiting.append(line)
        if self._next is None:
            self._next = asyncio.create_task(self._write())
        await asyncio.shield(self._next)

    async def _write(self) -> None:
        async with self._turn:
            lines, self._waiting, self._next = self._waiting, [], None
            await asyncio.to_thread(self._catalog.record, lines)


def _record(connection: sa.Connection, lines: Sequence[FormLine], now: datetime) -> None:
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
        failed = {x["id"]: x["reason"] for x in news if x["verdict"] != "deep_web"}
        _count_failures(connection, failed, now)


def _outcome(line: FormLine) -> tuple[object, ...]:
    return line["verdict"], line["reason"], line["topic"]


def _last_verdicts(connection: sa.Connection, ids: list[str]) -> dict[str, tuple[object, ...]]:
    query = verdicts.select().where(verdicts.c.form_id.in_(ids)).order_by(verdicts.c.id)
    return {row["form_id"]: _outcome(dict(row)) for row in connection.execute(query).mappings()}


def _store_forms(connection: sa.Connection, lines: list[FormLine], now: datetime) -> None:
    """Store each form, or only the time that it was seen.

    Being unable to find out does not replace an earlier finding and its evidence.
    """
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


def _store_history(connection: sa.Connection, lines: list[FormLine], now: datetime) -> None:
    keys = ("verdict", "reason", "confidence", "topic")
    if rows := [{"form_id": x["id"], "time": now, **{key: x[key] for key in keys}} for x in lines]:
        connection.execute(verdicts.insert(), rows)


def _store_source(connection: sa.Connection, line: FormLine, now: datetime) -> None:
    healthy = {"status": "active", "failures": 0}
    cleared = dict.fromkeys(("failing_since", "failure_reason", "suspended_until"))
    row = {key: line[key] for key in ("id", "topic", "confidence", "evidence")}
    # A crawl that does not know a source's topic cannot have found that it has another.
    keep = ["is_new", "rechecked_at", *(["topic"] if line["topic"] is None else [])]
    if "form_id" in line:
        row["form_id"] = None if line["form_id"] == line["id"] else line["form_id"]
    else:
        keep.append("form_id")
    row["is_new"] = connection.scalar(sa.select(sa.func.max(sources.c.rechecked_at))) is not None
    _upsert(connection, sources, [{**row, **healthy, **cleared, "verified_at": now}], keep)
    if line["recipe"]:
        _keep_earlier_recipe(connection, line["id"], line["recipe"], now)
        recipe = {"source_id": line["id"], "recipe": line["recipe"], "learned_at": now}
        _upsert(connection, recipes, [recipe])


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
    for row in connection.execute(_earlier_recipes_of(source_id)).all():
        if (workings := _workings(row.recipe)) in seen or len(seen) > _EARLIER_RECIPES_KEPT:
            connection.execute(earlier_recipes.delete().where(earlier_recipes.c.id == row.id))
        else:
            seen.append(workings)


def _earlier_recipes_of(source_id: str) -> sa.Executable:
    query = earlier_recipes.select().where(earlier_recipes.c.source_id == source_id)
    return query.order_by(earlier_recipes.c.id.desc())


def _workings(stored: Mapping[str, Any]) -> object:
    """How a recipe asks and reads, without what changes with the source's records."""
    if (recipe := readable_recipe(stored)) is None:
        return stored
    asking = recipe.request.kind, recipe.request.method, recipe.request.action, recipe.query_field
    return asking, recipe.layouts, recipe.columns, recipe.paging.by, recipe.paging.parameter


def _count_failures(connection: sa.Connection, reasons: Mapping[str, str], now: datetime) -> None:
    """Count a failure of each source that `reasons` has the ID of."""
    if not reasons:
        return
    for source in connection.execute(sources.select().where(sources.c.id.in_(reasons))).all():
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
