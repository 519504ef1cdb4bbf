"""Merged records, and the line that is written for a record."""

from dataclasses import dataclass
from typing import Any

from formhunter.catalog.record_reading import StoredRecord
from formhunter.common.json_values import as_object
from formhunter.items import FEED_VERSION

TIMES = ("first_seen", "last_seen", "last_changed", "gone_at")


@dataclass(frozen=True, slots=True)
class SourceRecord:
    """One source's part in a merged record."""

    id: str
    """The source's."""
    site: str
    key: str
    url: str | None
    fields: dict[str, Any]
    """The values that are its own, such as its price, and those in which it differs."""


@dataclass(frozen=True, slots=True)
class MergedRecord(StoredRecord):
    """The stored records that describe one thing. `source` gave the title and the link."""

    field_sources: dict[str, str]
    """The ID of the source that gave each of the `fields`."""
    sources: tuple[SourceRecord, ...]


def line_keys(*, merged: bool, gone: bool) -> list[str]:
    """The keys of a line, in their order."""
    keys = ["key", "title", "url", "fields", "source", *(TIMES if gone else TIMES[:-1])]
    return [*keys, *(["field_sources", "sources"] if merged else []), "feed_version"]


def line_of(record: StoredRecord, keys: list[str]) -> dict[str, Any]:
    """A record as JSON values."""
    line: dict[str, Any] = {}
    for key in keys:
        value: Any = FEED_VERSION if key == "feed_version" else getattr(record, key)
        if key in TIMES:
            value = value and value.isoformat(timespec="microseconds")
        elif key == "sources":
            value = list(map(as_object, value))
        line[key] = value
    return line
