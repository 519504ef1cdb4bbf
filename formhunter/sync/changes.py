"""What a stored record becomes when it is seen again, and whether that is a change."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from formhunter.common.times import age_beside
from formhunter.recipes.keys import KeyRule
from formhunter.results.model import Record
from formhunter.sources.record_reader import completed
from formhunter.sources.volatile import steady_fields
from formhunter.topics import Topic

_EXCERPT = re.compile(r"…|\.\.\.")
_MAY_BE_EXCERPT = 40


def as_json(record: Record) -> dict[str, Any]:
    return {"title": record.title, "url": record.url, "fields": dict(record.fields)}


def old_values(old: Record, new: Record, rule: KeyRule) -> dict[str, Any]:
    """What has changed, in the shape of a feed line. A field that was missing is None.

    Ages, counts of visitors, excerpts and the trimmings of a link change by themselves.
    """
    found: dict[str, Any] = {} if old.title == new.title else {"title": old.title}
    if old.url != new.url and rule.place_of(old) != rule.place_of(new):
        found["url"] = old.url
    before, after = steady_fields(old), steady_fields(new)
    passing = (old.fields.keys() - before.keys()) | (new.fields.keys() - after.keys())
    fields = {
        name: before.get(name)
        for name in {**before, **after}
        if before.get(name) != after.get(name) and name not in passing
        if not (_is_excerpt(before.get(name)) and _is_excerpt(after.get(name)))
    }
    return found | ({"fields": fields} if fields else {})


def relisted(stored: Record, was_listed: Record, listed: Record, topic: Topic | None) -> Record:
    """The record as it is listed now, with what its own page had added."""
    added = {name: v for name, v in stored.fields.items() if was_listed.fields.get(name) != v}
    if added or stored.title != was_listed.title:
        # A sum on the page belongs with the sum that was listed then.
        units = {k: v for k, v in stored.fields.items() if k == "currency" and _has_sum(added)}
        listed = completed(listed, Record(stored.title, None, added | units), topic)
    return with_first_dates(stored, listed)


def with_first_dates(old: Record, new: Record) -> Record:
    """The new record with the dates that were counted from ages first, as those are the nearest."""
    kept = {name: v for name, v in old.fields.items() if age_beside(new.fields, name)}
    return replace(new, fields={**new.fields, **kept}) if kept else new


def _has_sum(fields: Mapping[str, object]) -> bool:
    return any(name.startswith(("price", "salary")) for name in fields)


def _is_excerpt(value: object) -> bool:
    return isinstance(value, str) and len(value) > _MAY_BE_EXCERPT and bool(_EXCERPT.search(value))
