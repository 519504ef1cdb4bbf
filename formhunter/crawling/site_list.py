"""The sites of a crawl. They wait on disk, so that memory does not grow with the seed list."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

from formhunter.net.addresses import is_loopback
from formhunter.seeds import Seed
from formhunter.urls import host_of, site_of

MAX_MOVES = 3

_SCHEMA = """
CREATE TABLE sites (name TEXT PRIMARY KEY, moves INTEGER, taken INTEGER NOT NULL DEFAULT 0);
CREATE INDEX waiting ON sites (taken);
CREATE TABLE seeds (site TEXT, url TEXT, scheme_given INTEGER, UNIQUE (site, url));
"""


@dataclass(frozen=True, slots=True)
class Site:
    name: str
    seeds: tuple[Seed, ...]
    moves: int = 0
    """The redirects from site to site that led here from one of the user's seeds."""


class SiteList:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)
        self.size = 0
        self.all_loopback = True

    def add(self, seeds: Iterable[Seed], moves: int = 0) -> None:
        for seed in seeds:
            name = site_of(seed.url)
            self.all_loopback &= is_loopback(host_of(seed.url))
            self.size += self._db.execute(
                "INSERT OR IGNORE INTO sites (name, moves) VALUES (?, ?)", (name, moves)
            ).rowcount
            self._db.execute(
                "INSERT OR IGNORE INTO seeds VALUES (?, ?, ?)", (name, seed.url, seed.scheme_given)
            )

    def add_moved(self, site: Site, url: str) -> None:
        """A seed of `site` redirects to `url`, whose site gets a visit unless it has had one."""
        if site.moves < MAX_MOVES:
            self.add([Seed(url, scheme_given=True)], site.moves + 1)

    def take(self) -> Site | None:
        """The next site, in the order given."""
        row = self._db.execute("SELECT name, moves FROM sites WHERE taken = 0 LIMIT 1").fetchone()
        if row is None:
            return None
        name, moves = row
        self._db.execute("UPDATE sites SET taken = 1 WHERE name = ?", (name,))
        seeds = self._db.execute(
            "SELECT url, scheme_given FROM seeds WHERE site = ? ORDER BY rowid", (name,)
        )
        return Site(name, tuple(Seed(url, bool(given)) for url, given in seeds), moves)

    def close(self) -> None:
        self._db.close()
