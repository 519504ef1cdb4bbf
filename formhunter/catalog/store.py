"""What can be asked of the catalogue, and told to it."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, Self

import sqlalchemy as sa

from formhunter.catalog import writing
from formhunter.catalog.database import CatalogError, Database
from formhunter.catalog.model import Source, StoredForm, VerdictEntry
from formhunter.catalog.tables import forms, recipes, sources, verdicts
from formhunter.text import fold

# Oldest first, so that a new source cannot rename what the global schema took from an older one.
_SOURCES = (
    sa.select(
        *forms.c["id", "site", "page_url", "action", "method", "fields"],
        *sources.c["topic", "confidence", "status", "failures", "verified_at", "suspended_until"],
        *sources.c["form_id", "is_new"],
        recipes.c.recipe,
    )
    .select_from(sources.join(forms).outerjoin(recipes))
    .order_by(forms.c.first_seen, forms.c.site, forms.c.action, forms.c.id)
)


class Catalog:
    """Safe to use from several threads and processes. Every failure is a CatalogError."""

    def __init__(self, location: str, *, create: bool = False) -> None:
        """`location` is a path or a database URL."""
        self._database = Database(location, create=create)
        self.name = self._database.name

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def record(self, lines: Iterable[Mapping[str, Any]], now: datetime | None = None) -> None:
        """Store feed lines: all of them, or none."""
        with self._database.writing() as connection:
            writing.record(connection, list(lines), now or datetime.now(UTC))

    def suspend(self, source_id: str, period: timedelta) -> None:
        """Searches are to leave this source alone for a while."""
        with self._database.writing() as connection:
            until = datetime.now(UTC) + period
            change = sources.update().where(sources.c.id == source_id)
            connection.execute(change.values(suspended_until=until))

    def sources(self, topic: str | None = None) -> list[Source]:
        """All of them, dead ones too. `topic` is a name in any case."""
        query = _SOURCES
        if topic is not None:
            names = [name for name in self.topics() if fold(name) == fold(topic)]
            query = query.where(sources.c.topic.in_(names))
        return [Source(**row) for row in self._rows(query)]

    def sources_at(self, site: str) -> list[Source]:
        return [Source(**row) for row in self._rows(_SOURCES.where(forms.c.site == site))]

    def mark_rechecked(self, source_id: str) -> None:
        with self._database.writing() as connection:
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
        """Changes when a source is added, verified or found failing."""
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
        with self._database.reading() as connection:
            return [dict(row) for row in connection.execute(query).mappings()]
