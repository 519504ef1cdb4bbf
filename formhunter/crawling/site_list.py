"""The sites of a crawl. They wait on disk, so that memory does not grow with the seed list."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

from formhunter.net.addresses import is_loopback
from formhunter.seeds import Seed
from formhunter.urls import host_of, site_of

_SCHEMA = """
CREATE TABLE sites (name TEXT PRIMARY KEY, taken INTEGER NOT NULL DEFAULT 0);
CREATE INDEX waiting ON sites (taken);
CREATE TABLE seeds (site TEXT, url TEXT, scheme_given INTEGER, UNIQUE (site, url));
"""


@dataclass(frozen=True, slots=True)
class Site:
    name: str
    seeds: tuple[Seed, ...]


class SiteList:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)
        self.size = 0
        self.all_loopback = True

    def add(self, seeds: Iterable[Seed]) -> None:
        for seed in seeds:
            name = site_of(seed.url)
            self.size += self._insert(name, taken=False)
            self.all_loopback &= is_loopback(host_of(seed.url))
            self._db.execute(
                "INSERT OR IGNORE INTO seeds VALUES (?, ?, ?)", (name, seed.url, seed.scheme_given)
            )

    def take(self) -> Site | None:
        """The next site, in the order given."""
        row = self._db.execute("SELECT name FROM sites WHERE taken = 0 LIMIT 1").fetchone()
        if row is None:
            return None
        self._db.execute("UPDATE sites SET taken = 1 WHERE name = ?", row)
        seeds = self._db.execute(
            "SELECT url, scheme_given FROM seeds WHERE site = ? ORDER BY rowid", row
        )
        return Site(row[0], tuple(Seed(url, bool(given)) for url, given in seeds))

    def adopt(self, name: str) -> bool:
        """Claim the site that a seed redirects to. False if it has a visit of its own."""
        return self._insert(name, taken=True)

    def close(self) -> None:
        self._db.close()

    def _insert(self, name: str, *, taken: bool) -> bool:
        return (
            self._db.execute("INSERT OR IGNORE INTO sites VALUES (?, ?)", (name, taken)).rowcount
            > 0
        )
