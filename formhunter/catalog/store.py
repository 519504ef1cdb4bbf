"""What can be asked of the catalogue, and told to it."""

import asyncio
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, Self

import sqlalchemy as sa

from formhunter.catalog import recording
from formhunter.catalog.database import CatalogError, Database
from formhunter.catalog.model import (
    PackedSource,
    Source,
    StoredForm,
    VerdictEntry,
    readable_recipe,
)
from formhunter.catalog.tables import (
    corrections,
    forms,
    recipes,
    sources,
    verdicts,
)
from formhunter.catalog.views import (
    FORM_VERDICT,
    FORMS,
    IS_IN_USE,
    IS_WANTED,
    SOURCE_TABLES,
    SOURCES,
    TOPIC,
    form_of,
    packed_source_of,
    source_of,
)
from formhunter.common.text import fold, text_key
from formhunter.recipes import Recipe
from formhunter.results.attributes import Known
from formhunter.results.model import Value
from formhunter.results.reasons import NOTHING_MATCHED, Reason, Verdict

_SOURCES_RECALLED = 50
_SOURCES_AT = SOURCES.where(forms.c.site == sa.bindparam("site"))  # asked for each search form
_PAUSE_A_LINE = 0.01
_LONGEST_PAUSE = 0.1


class Catalog:
    """The stored forms, sources and recipes.

    It is safe to use from several threads and processes. Every failure is a CatalogError.
    """

    def __init__(self, location: str, *, create: bool = False, with_practice: bool = False) -> None:
        """Open the catalogue at `location`, which is a path or a database URL.

        With `with_practice`, practice sources take part even if there are real ones.
        """
        self._takes_part = IS_WANTED if with_practice else IS_IN_USE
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
            recording.record_lines(connection, list(lines), now or datetime.now(UTC))

    def record_failure(self, source_id: str, reason: str) -> None:
        """Count a failure of the source. Its form, evidence and recipe stay as they are."""
        line = {"id": source_id, "verdict": "unverified", "reason": reason, "topic": None}
        with self.database.writing() as connection:
            now = datetime.now(UTC)
            if recording.last_verdicts(connection, [source_id]).get(source_id) != recording.outcome(
                line
            ):
                recording.store_history(connection, [{**line, "confidence": 0.0}], now)
            recording.count_failures(connection, {source_id: reason}, now)

    def suspend(self, source_id: str, period: timedelta) -> None:
        """Have searches leave a source alone for a while."""
        with self.database.writing() as connection:
            until = datetime.now(UTC) + period
            change = sources.update().where(sources.c.id == source_id)
            connection.execute(change.values(suspended_until=until))

    def note_size(self, source_id: str, size: int) -> None:
        """Store a count of the source's records that is proved to be of them all."""
        with self.database.writing() as connection:
            recording.note_size(connection, source_id, size, datetime.now(UTC))

    def amend_recipe(self, source_id: str, old: Recipe, new: Recipe) -> None:
        """Store what using a recipe has added to it, unless another has taken its place since."""
        if new != old:
            self.amend_recipes([(source_id, old, new)])

    def amend_recipes(self, changes: Iterable[tuple[str, Recipe, Recipe]]) -> None:
        """`amend_recipe` for several sources, in one transaction."""
        with self.database.writing() as connection:
            # In one order, so that two searches cannot each wait for the other's row.
            for change in sorted(changes, key=lambda each: each[0]):
                recording.amend_recipe(connection, *change)

    def earlier_recipes(self, source_id: str) -> list[Recipe]:
        """The recipes that the source had before its current one, latest first."""
        rows = self._rows(recording.earlier_recipes_of(source_id))
        return list(filter(None, (readable_recipe(row["recipe"]) for row in rows)))

    def evidence(self, source_id: str) -> dict[str, Any]:
        """What last proved the source to be `deep_web`, whatever its form's verdict is now."""
        rows = self._rows(sa.select(sources.c.evidence).where(sources.c.id == source_id))
        return (rows and rows[0]["evidence"]) or {}

    def sources(self, topic: str | None = None, *, every: bool = False) -> list[Source]:
        """The sources that take part, dead ones too, oldest first. `topic` is a name in any case.

        `every` adds those that are hidden, have been given another verdict, or are for practice.
        """
        return [each.unpacked() for each in self.packed_sources(topic, every=every)]

    def packed_sources(self, topic: str | None, *, every: bool = False) -> list[PackedSource]:
        """The same `sources`, for a reader of thousands."""
        query = SOURCES if every else SOURCES.where(self._takes_part)
        if topic is not None:
            names = [name for name in self.topics() if fold(name) == fold(topic)]
            query = query.where(TOPIC.in_(names))
        return [packed_source_of(row) for row in self._rows(query)]

    def sources_at(self, site: str, *, as_learned: bool = False) -> list[Source]:
        """Every source of a site. `as_learned` applies no correction, for code that stores them."""
        rows = self._rows(_SOURCES_AT, site=site)
        return [source_of(row, as_learned=as_learned) for row in rows]

    def ids_without_topic(self) -> tuple[str, ...]:
        """The IDs of the sources with a recipe and no known topic, but for dead ones."""
        query = (
            sa.select(sources.c.id)
            .select_from(SOURCE_TABLES.join(recipes))
            .where(TOPIC.is_(None), sources.c.status != "dead", self._takes_part)
        )
        return tuple(row["id"] for row in self._rows(query.order_by(sources.c.id)))

    def sampled_records(self, topic: str, site: str) -> Known:
        """The attributes in the samples of a topic's latest sources, by their titles' `text_key`.

        The sources of `site` give only what evidence has named: a guess must not prove itself.
        Other sites' practice sources give nothing, as their records are made up.
        """
        is_own = (forms.c.site == site).label("is_own")
        is_sound = (sources.c.status == "active") & IS_WANTED & ~sources.c.is_practice
        is_sound &= corrections.c.topic.is_(None)
        query = (
            sa.select(recipes.c.recipe, sources.c.evidence, corrections.c["columns"], is_own)
            .select_from(SOURCE_TABLES.join(recipes))
            .where(sources.c.topic == topic, is_own | is_sound)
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
                        is_wrong = name in (row["columns"] or ())
                        if not is_wrong and (name in proven or not row["is_own"]):
                            known.setdefault(text_key(title), {}).setdefault(name, value)
        return known

    def mark_rechecked(self, source_id: str) -> None:
        """Note that a recheck has reported the source, which is then no longer new."""
        with self.database.writing() as connection:
            change = sources.update().where(sources.c.id == source_id)
            connection.execute(change.values(is_new=False, rechecked_at=datetime.now(UTC)))

    def source(self, source_id: str) -> Source:
        """The source whose ID is, or starts with, `source_id`, if its verdict lets it be asked."""
        return self.packed_source(source_id).unpacked()

    def packed_source(self, source_id: str) -> PackedSource:
        wanted = sources.c.id.startswith(source_id.strip().lower(), autoescape=True)
        found = self._rows(SOURCES.where(wanted).limit(2))
        if len(found) != 1:
            count = "several sources" if found else "no source"
            raise CatalogError(
                f"{self.name} has {count} with the ID {source_id}: see `formhunter sources`"
            )
        packed = packed_source_of(found[0])
        if (source := packed.source).verdict != "deep_web":
            raise CatalogError(
                f"{source.id} has the verdict {source.verdict}, so it is not used: "
                f"see `formhunter edit {source.id}`"
            )
        return packed

    def source_of_form(self, form_id: str, *, as_learned: bool = False) -> Source | None:
        """The source that has this ID, or else whose form this now is, whatever its verdict."""
        rows = self._rows(SOURCES.where(sources.c.id == form_id)) or self._rows(
            SOURCES.where(sources.c.form_id == form_id)
        )
        return source_of(rows[0], as_learned=as_learned) if rows else None

    def verdict_given(self, form_id: str) -> str | None:
        """The verdict that the user has given a form, or the source whose form it has become."""
        is_its = (corrections.c.form_id == form_id) | (sources.c.form_id == form_id)
        tables = corrections.outerjoin(sources, sources.c.id == corrections.c.form_id)
        rows = self._rows(sa.select(corrections.c.verdict).select_from(tables).where(is_its))
        return next((row["verdict"] for row in rows if row["verdict"]), None)

    def topics(self) -> list[str]:
        query = sa.select(TOPIC.label("topic")).select_from(SOURCE_TABLES).where(TOPIC.is_not(None))
        return sorted(row["topic"] for row in self._rows(query.distinct()))

    def form(self, form_id: str, *, as_learned: bool = False) -> StoredForm | None:
        found = self._rows(FORMS.where(forms.c.id == form_id))
        return form_of(found[0], as_learned=as_learned) if found else None

    def form_ids(self, start: str) -> list[str]:
        """The IDs of up to two forms, that are or start with `start`."""
        wanted = forms.c.id.startswith(start.strip().lower(), autoescape=True)
        return [row["id"] for row in self._rows(sa.select(forms.c.id).where(wanted).limit(2))]

    def forms(
        self,
        site: str | None = None,
        *,
        verdict: str | None = None,
        limit: int = 1000,
        offset: int = 0,
    ) -> list[StoredForm]:
        query = FORMS.order_by(forms.c.site, forms.c.id).limit(limit).offset(offset)
        if verdict is not None:
            query = query.where(FORM_VERDICT.in_([verdict]))
        rows = self._rows(query if site is None else query.where(forms.c.site == site))
        return [form_of(row) for row in rows]

    def verdict_counts(self, site: str | None = None) -> dict[str, int]:
        """How many forms have each verdict."""
        query = sa.select(FORM_VERDICT.label("verdict"), sa.func.count().label("n"))
        query = query.select_from(forms.outerjoin(corrections)).group_by(FORM_VERDICT)
        rows = self._rows(query if site is None else query.where(forms.c.site == site))
        return {row["verdict"]: row["n"] for row in rows}

    def topic_counts(self) -> dict[str | None, int]:
        """How many sources each topic has, the largest first. None stands for no known topic."""
        count = sa.func.count().label("n")
        query = sa.select(TOPIC.label("topic"), count).select_from(SOURCE_TABLES)
        query = query.where(self._takes_part).group_by(TOPIC)
        rows = self._rows(query.order_by(count.desc(), TOPIC.nulls_first()))
        return {row["topic"]: row["n"] for row in rows}

    def sources_stamp(self) -> tuple[object, ...]:
        """A value that changes when a source is added, verified, failed, suspended or corrected."""
        totals = (
            sa.func.count(),
            sa.func.max(sources.c.verified_at),
            sa.func.sum(sources.c.failures),
            sa.func.count(sources.c.topic),
            sa.func.max(sources.c.sized_at),
            sa.func.count(corrections.c.form_id),
            sa.func.max(corrections.c.changed_at),
        )
        until = sources.c.suspended_until
        suspended = sa.select(sources.c.id, until).where(until.is_not(None)).order_by(sources.c.id)
        return *self._rows(sa.select(*totals).select_from(SOURCE_TABLES)), *self._rows(suspended)

    def site_names(self, limit: int) -> dict[str, str | None]:
        """The first sites that have forms, each with its own name if a source has shown it."""
        query = sa.select(forms.c.site, sa.func.min(sources.c.name).label("name"))
        query = query.select_from(forms.outerjoin(sources)).group_by(forms.c.site)
        rows = self._rows(query.order_by(forms.c.site).limit(limit))
        return {row["site"]: row["name"] for row in rows}

    def history(self, form_id: str) -> list[VerdictEntry]:
        """Each change of the form's verdict, reason or topic, oldest first."""
        columns = verdicts.c["time", "verdict", "reason", "confidence", "topic"]
        query = sa.select(*columns).where(verdicts.c.form_id == form_id).order_by(verdicts.c.id)
        return [VerdictEntry(**row) for row in self._rows(query)]

    def forbidding_entry(self, form_id: str) -> VerdictEntry | None:
        """The entry for a first answer that forbids sending the form again.

        A form that has proved to be a search is not given up for one odd answer.
        """
        forbidding = None
        for entry in self.history(form_id):
            if entry.verdict in (Verdict.DEEP_WEB, Verdict.SITE_SEARCH, Verdict.SEARCH_ENGINE):
                return None
            if entry.reason in (Reason.ACKNOWLEDGED, Reason.UNEXPECTED_ANSWER):
                forbidding = entry
            elif entry.reason in NOTHING_MATCHED:
                forbidding = None  # it has passed the test since
        return forbidding

    def _rows(self, query: sa.Executable, **values: object) -> list[dict[str, Any]]:
        with self.database.reading() as connection:
            return [dict(row) for row in connection.execute(query, values).mappings()]


class Writer:
    """Stores feed lines in a thread. Those that arrive during one write share the next commit.

    A commit costs as much as ten lines, so when several visits write at once it waits for more.
    """

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._turn = asyncio.Lock()
        self._waiting: list[Mapping[str, Any]] = []
        self._next: asyncio.Task[None] | None = None
        self._pause = 0.0

    async def store(self, line: Mapping[str, Any]) -> None:
        """Store a line, and return once it is committed."""
        self._waiting.append(line)
        if self._next is None:
            self._next = asyncio.create_task(self._write())
        await asyncio.shield(self._next)

    async def _write(self) -> None:
        async with self._turn:
            await asyncio.sleep(self._pause)
            lines, self._waiting, self._next = self._waiting, [], None
            self._pause = min(_PAUSE_A_LINE * (len(lines) - 1), _LONGEST_PAUSE)
            await asyncio.to_thread(self._catalog.record, lines)
