"""A list and a map that move to a temporary file as they grow. While small, they open none."""

import pickle
import sqlite3
import weakref
import zlib
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import Generic, TypeVar

_T = TypeVar("_T")

IN_MEMORY = 1024
"""How many of its latest items a list or a map keeps in memory."""
CHUNK = 32
"""So many items of a list are compressed together."""
_FILTER_BYTES = 2**20
_CACHE_KIB = 256


class SpillingList(Sequence[_T]):
    """A list that only grows. An old item comes back as a copy."""

    def __init__(self) -> None:
        self._latest: list[_T] = []
        self._chunks = 0
        self._db: sqlite3.Connection | None = None
        self._loaded: tuple[int, list[_T]] = -1, []

    def __len__(self) -> int:
        return self._chunks * CHUNK + len(self._latest)

    def append(self, item: _T) -> int:
        """Returns the item's place."""
        if len(self._latest) >= IN_MEMORY + CHUNK:
            self._db = self._db or _temporary_table(self)
            data = zlib.compress(pickle.dumps(self._latest[:CHUNK]), 1)
            self._db.execute("INSERT INTO items VALUES (?, ?)", (self._chunks, data))
            self._chunks += 1
            del self._latest[:CHUNK]
        self._latest.append(item)
        return len(self) - 1

    def __getitem__(self, place: int) -> _T:  # type: ignore[override]
        if place // CHUNK >= self._chunks:
            return self._latest[place - self._chunks * CHUNK]
        return self._chunk(place // CHUNK)[place % CHUNK]

    def __iter__(self) -> Iterator[_T]:
        for number in range(self._chunks):
            yield from self._chunk(number)
        yield from self._latest

    def _chunk(self, number: int) -> list[_T]:
        if self._loaded[0] != number:
            assert self._db is not None
            (data,) = self._db.execute("SELECT data FROM items WHERE id = ?", (number,)).fetchone()
            self._loaded = number, pickle.loads(zlib.decompress(data))
        return self._loaded[1]


class SpillingMap(Generic[_T]):
    """A map from texts to values that are never changed in place.

    The file has a 64-bit digest for each key. Among a million keys, the chance that any two
    share one is 1 in 37 million.
    """

    def __init__(self) -> None:
        self._latest: dict[str, _T] = {}
        self._db: sqlite3.Connection | None = None
        self._filter = bytearray()
        """A bit for each digest in the file, so that most new keys are not looked up there."""

    def get(self, key: str, default: _T | None = None) -> _T | None:
        if self._db is None or key in self._latest:
            return self._latest.get(key, default)
        digest = _digest(key)
        if not self._filter[(digest >> 3) % _FILTER_BYTES] >> (digest & 7) & 1:
            return default
        row = self._db.execute("SELECT data FROM items WHERE id = ?", (digest,)).fetchone()
        return pickle.loads(row[0]) if row else default

    def __setitem__(self, key: str, value: _T) -> None:
        if len(self._latest) >= IN_MEMORY:
            self._spill()
        self._latest[key] = value

    def _spill(self) -> None:
        if self._db is None:
            self._db, self._filter = _temporary_table(self), bytearray(_FILTER_BYTES)
        rows = sorted((_digest(key), pickle.dumps(value)) for key, value in self._latest.items())
        self._db.executemany("INSERT OR REPLACE INTO items VALUES (?, ?)", rows)
        for digest, _ in rows:
            self._filter[(digest >> 3) % _FILTER_BYTES] |= 1 << (digest & 7)
        self._latest = {}


def _digest(key: str) -> int:
    data = key.encode(errors="surrogatepass")
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)


def _temporary_table(owner: object) -> sqlite3.Connection:
    """A database that goes with its owner. SQLite unlinks the file, so a kill leaves nothing."""
    db = sqlite3.connect("", check_same_thread=False)  # any thread may collect the owner
    weakref.finalize(owner, db.close)
    db.execute("PRAGMA journal_mode = OFF")
    db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
    db.execute("CREATE TABLE items (id INTEGER PRIMARY KEY, data BLOB)")
    return db
