"""How old each source's stored records are, and whether they are all of its records."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa

from formhunter.catalog.store import Catalog
from formhunter.catalog.tables import forms, syncs

_BATCH = 500
_WORDINGS = {
    "saved_search": "only by a saved search",
    "unfinished": "a sync is running or was stopped",
}


@dataclass(frozen=True, slots=True)
class SourceAge:
    """What is stored of one source, and when it was synced."""

    id: str
    site: str
    records: int
    synced_at: datetime | None
    """When a sync of the whole source last ended; if it has none, that of a saved search."""
    complete_at: datetime | None
    """When a sync last proved that it had all the source's records."""
    state: Literal["complete", "partial", "unknown"]
    reason: str | None
    """The sync's own reason, or `never_synced`, `saved_search` or `unfinished`."""
    pages_due: int
    """Records whose own page is yet to be read, so that they may lack values."""

    @property
    def is_whole(self) -> bool:
        """Whether the last sync stored every record, with no record page left to read."""
        return self.state == "complete" and not self.pages_due

    def describe(self, now: datetime | None = None) -> str:
        """One line for people: "books.example (3f2a): 12 records, synced 2 hours ago, complete"."""
        name = f"{self.site} ({self.id})"
        if self.reason == "never_synced":
            return f"{name}: never synced"
        now = now or datetime.now(UTC)
        parts = [_count(self.records, "record")]
        if self.synced_at:
            parts.append(f"synced {_ago(self.synced_at, now)}")
        if self.state == "complete":
            parts.append("complete")
        else:
            state = "in part" if self.state == "partial" else "not known to be complete"
            reason = self.reason and _WORDINGS.get(self.reason, self.reason)
            parts.append(f"{state} ({reason})" if reason else state)
            if self.complete_at:
                parts.append(f"last complete {_ago(self.complete_at, now)}")
        if self.pages_due:
            parts.append(f"{_count(self.pages_due, 'record page')} yet to be read")
        return f"{name}: {', '.join(parts)}"


def source_ages(catalog: Catalog, source_ids: Iterable[str]) -> list[SourceAge]:
    """The ages of these sources, in their order, synced or not. No record is read."""
    ids = list(dict.fromkeys(source_ids))
    query = sa.select(
        *forms.c["id", "site"],
        *syncs.c["search", "records", "ended_at", "complete_at", "state", "reason", "pages_due"],
    ).outerjoin(syncs, syncs.c.source_id == forms.c.id)
    found: dict[str, list[sa.Row[Any]]] = defaultdict(list)
    with catalog.database.reading() as connection:
        for start in range(0, len(ids), _BATCH):
            for row in connection.execute(query.where(forms.c.id.in_(ids[start : start + _BATCH]))):
                found[row.id].append(row)
    return [_age(found[each]) for each in ids if each in found]


def _age(rows: Sequence[sa.Row[Any]]) -> SourceAge:
    row = next((row for row in rows if row.search == ""), rows[0])
    if row.search is None:
        return SourceAge(row.id, row.site, 0, None, None, "unknown", "never_synced", 0)
    if row.search:
        ended = max((each.ended_at for each in rows if each.ended_at), default=None)
        return SourceAge(
            row.id, row.site, row.records, ended, None, "partial", "saved_search", row.pages_due
        )
    state: Any = row.state or "unknown"
    reason = row.reason if row.state else "unfinished"
    return SourceAge(
        row.id, row.site, row.records, row.ended_at, row.complete_at, state, reason, row.pages_due
    )


def _ago(time: datetime, now: datetime) -> str:
    seconds = (now - time).total_seconds()
    for unit, length, least in (("day", 86400, 2), ("hour", 3600, 1), ("minute", 60, 1)):
        if seconds >= length * least:
            return f"{_count(int(seconds // length), unit)} ago"
    return "just now"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
