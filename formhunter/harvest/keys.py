"""Giving each record of a harvest its key."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from formhunter.common.text import text_key
from formhunter.recipes.keys import KeyRule
from formhunter.results.model import Record, Value
from formhunter.sources.spilling import SpillingMap
from formhunter.sources.volatile import steady_fields
from formhunter.topics import Topic

_LASTING_TYPES = ("person", "organisation", "place", "year", "isbn")


class KeyedRecord(NamedTuple):
    """A record, with what it is known by."""

    record: Record
    key: str
    identity: str
    """Its ID if it has one of its own, or else a digest of all that it shows."""


class Keys:
    """Makes the keys of one database's records. No two records get the same."""

    def __init__(self, database: str, rule: KeyRule, topic: Topic | None) -> None:
        self.rule = rule
        self._database = database
        self._lasting = [f.name for f in topic.fields if f.type in _LASTING_TYPES] if topic else []
        self._given = SpillingMap[int]()

    def of(self, record: Record) -> KeyedRecord:
        """The next record's key. Records that have one name are numbered as they come."""
        name = self.name_of(record)
        twins = self._count(name)
        key = digest(self._database, name, twins)
        if self.rule.id_of(record) and not twins:
            return KeyedRecord(record, key, name)
        shown = _shown(record)
        return KeyedRecord(record, key, digest(shown, self._count(shown)))

    def identities_of(self, records: Iterable[Record]) -> Iterator[str]:
        """The identities of the records of a short list, which has all their twins."""
        before: Counter[str] = Counter()
        for record in records:
            shown = _shown(record)
            yield self.name_of(record) if self.rule.id_of(record) else digest(shown, before[shown])
            before[shown] += 1

    def name_of(self, record: Record) -> str:
        """A digest of the record's ID or, without one, of its title and lasting values."""
        if own := self.rule.id_of(record):
            return digest(own)
        return digest(text_key(record.title) or record.title, self.lasting_values(record))

    def lasting_values(self, record: Record) -> dict[str, Value]:
        """Those that a record keeps for life, such as its author."""
        shown = (name for name in self._lasting if name in record.fields)
        return {name: text_key(str(record.fields[name])) for name in shown}

    def _count(self, name: str) -> int:
        """How often the name has come before."""
        before = self._given.get(name) or 0
        self._given[name] = before + 1
        return before


def _shown(record: Record) -> str:
    return digest(record.title, sorted(steady_fields(record).items()))


def digest(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=10).hexdigest()
