"""Sorting more records than fit in memory into small batches that can be merged one by one."""

import pickle
import sqlite3
from array import array
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby, islice
from operator import itemgetter

from formhunter.catalog.record_reading import StoredRecord
from formhunter.search.grouping import blocks_of
from formhunter.search.likeness import Roles, Traits

_LARGEST_BATCH = 1000
_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE records (id INTEGER PRIMARY KEY, part INTEGER, record BLOB);
CREATE TABLE links (link INTEGER, id INTEGER);
CREATE TABLE starts (link INTEGER, id INTEGER, is_cut INTEGER);
CREATE TABLE members (family INTEGER, id INTEGER, is_crowded INTEGER);
"""
_LINKED = """
SELECT link, id FROM links
UNION ALL SELECT link, id FROM starts WHERE link IN (SELECT link FROM starts WHERE is_cut)
ORDER BY link
"""
_ORDERED = """
SELECT family, CASE WHEN is_crowded THEN (SELECT part FROM records WHERE id = members.id) END, id
FROM members ORDER BY 1, 2, 3
"""


def batches(
    records: Iterable[tuple[StoredRecord, Traits]], roles: Roles
) -> Iterator[list[StoredRecord]]:
    """The records, in batches such that any two that search would compare share one.

    A family that is too large for a batch is parted by identifier, or else by all its traits.
    If a part is still too large, its records stay apart.
    """
    # A temporary file that only this connection can reach. The iterating thread may change.
    with closing(sqlite3.connect("", check_same_thread=False)) as db:
        db.executescript(_SCHEMA)
        families = _families(db, _store(db, records, roles))
        sizes = array("I", [0]) * len(families)
        for family in families:
            sizes[family] += 1
        members = ((each, at, sizes[each] > _LARGEST_BATCH) for at, each in enumerate(families))
        db.executemany("INSERT INTO members VALUES (?, ?, ?)", members)
        for _, rows in groupby(db.execute(_ORDERED), itemgetter(0, 1)):
            loaded = (_load(db, row[2]) for row in rows)
            batch = list(islice(loaded, _LARGEST_BATCH + 1))
            if len(batch) <= _LARGEST_BATCH:
                yield batch
            else:
                yield from ([each] for part in (batch, loaded) for each in part)


def _store(
    db: sqlite3.Connection, records: Iterable[tuple[StoredRecord, Traits]], roles: Roles
) -> int:
    """Store the records with what links them, and count them.

    Hashes that clash only put strangers in one batch, where merging tells them apart.
    """
    count = 0
    for record, traits in records:
        title, start = blocks_of(traits, roles)
        links = [title, *traits.identifiers, *([(record.url, record.title)] if record.url else [])]
        part = hash(traits.identifiers[:1] or traits)
        db.execute("INSERT INTO records VALUES (?, ?, ?)", (count, part, pickle.dumps(record)))
        db.executemany("INSERT INTO links VALUES (?, ?)", [(hash(each), count) for each in links])
        db.execute("INSERT INTO starts VALUES (?, ?, ?)", (hash(start), count, traits.is_cut))
        count += 1
    return count


def _families(db: sqlite3.Connection, count: int) -> "array[int]":
    """For each record, the first one that a chain of links joins it to."""
    parents = array("I", range(count))

    def root(at: int) -> int:
        while parents[at] != at:
            parents[at] = parents[parents[at]]
            at = parents[at]
        return at

    last_link, last = None, 0
    for link, at in db.execute(_LINKED):
        if link == last_link:
            first, other = sorted((root(last), root(at)))
            parents[other] = first
        last_link, last = link, at
    for at in range(count):
        parents[at] = root(at)
    return parents


def _load(db: sqlite3.Connection, at: int) -> StoredRecord:
    (stored,) = db.execute("SELECT record FROM records WHERE id = ?", (at,)).fetchone()
    record: StoredRecord = pickle.loads(stored)
    return record
