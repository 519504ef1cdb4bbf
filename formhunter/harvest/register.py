"""Numbering a harvest's records, so that one which many queries show comes once."""

import re
from collections.abc import Sequence

from formhunter.results.model import Record
from formhunter.sources.deduplication import RecordDeduplicator

_ELLIPSIS = re.compile(r"…|\.\.\.")


class Register:
    """Tells records apart as a walk does, and knows one again that another query excerpts anew."""

    def __init__(self) -> None:
        self._identity = RecordDeduplicator()
        self._first: dict[tuple[str, str, int], tuple[str, Record]] = {}
        """For each link, title and copy: the first query to show them, and its record."""

    def enter(self, page: Sequence[Record], query: str) -> list[int]:
        """Each record's number. New records get the next free ones."""
        return self._identity.enter([self._as_first_seen(each, query) for each in page], query)

    def _as_first_seen(self, record: Record, query: str) -> Record:
        if not record.url:
            return record
        key = record.url, record.title, record.copy
        first_query, first = self._first.setdefault(key, (query, record))
        return record if query == first_query or _contradict(first, record) else first


def _contradict(one: Record, other: Record) -> bool:
    """Whether neither is an excerpt, and they have different values for a field."""
    values = [*one.fields.values(), *other.fields.values()]
    if any(_ELLIPSIS.search(str(value)) for value in values):
        return False
    return any(other.fields.get(name, value) != value for name, value in one.fields.items())
