"""The sites of a crawl, and what is reported of each. They wait on disk, not in memory."""

import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from formhunter.common.urls import host_of, site_of
from formhunter.crawl.jobs.store import create_tables
from formhunter.crawl.revisits import may_pass
from formhunter.crawl.seed_files import Seed
from formhunter.net.addresses import is_loopback

MAX_MOVES = 3

_SCHEMA = """
CREATE TABLE IF NOT EXISTS sites (
    name TEXT PRIMARY KEY, moves INTEGER, is_given INTEGER, may_be_private INTEGER,
    taken INTEGER NOT NULL DEFAULT 0  -- 1 during its visit, 2 after it, 3 before it is made again
);
CREATE INDEX IF NOT EXISTS waiting ON sites (taken);
CREATE TABLE IF NOT EXISTS seeds (site TEXT, url TEXT, scheme_given INTEGER, UNIQUE (site, url));
"""


@dataclass(frozen=True, slots=True)
class Site:
    """A site to visit, with the seeds that its visit starts from."""

    name: str
    seeds: tuple[Seed, ...]
    moves: int = 0
    """The redirects from site to site that led here from one of the user's seeds."""
    is_given: bool = True
    """False for a site that was discovered."""
    may_be_private: bool = True
    """Whether the user named its host. A link cannot open a private one."""


class SiteList:
    """The sites of a crawl in SQLite, each waiting, being visited or done."""

    def __init__(self, db: sqlite3.Connection | None = None) -> None:
        """In a job's `db`, the sites whose visits were cut off wait again."""
        self.db = db or sqlite3.connect("")
        create_tables(self.db, _SCHEMA)
        self.db.execute("UPDATE sites SET taken = 0 WHERE taken = 1")
        self.size: int = self.db.execute("SELECT count(*) FROM sites").fetchone()[0]
        given = self.db.execute(
            "SELECT url FROM seeds JOIN sites ON site = name WHERE is_given AND moves = 0"
        )
        self.all_loopback = all(is_loopback(host_of(url)) for (url,) in given)

    def __contains__(self, name: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM sites WHERE name = ?", (name,)).fetchone())

    def add(self, seeds: Iterable[Seed]) -> None:
        for seed in seeds:
            self.all_loopback &= is_loopback(host_of(seed.url))
            self._insert(seed, 0, is_given=True, may_be_private=True)

    def add_discovered(self, url: str, *, may_be_private: bool) -> None:
        self._insert(Seed(url, scheme_given=True), 0, is_given=False, may_be_private=may_be_private)

    def take(self) -> Site | None:
        """The next site, in the order given. Those to repeat come last, so that they stall none."""
        query = "SELECT name, moves, is_given, may_be_private FROM sites WHERE taken = ? LIMIT 1"
        row = self.db.execute(query, (0,)).fetchone() or self.db.execute(query, (3,)).fetchone()
        if row is None:
            return None
        name, moves, is_given, may_be_private = row
        self.db.execute("UPDATE sites SET taken = 1 WHERE name = ?", (name,))
        rows = self.db.execute(
            "SELECT url, scheme_given FROM seeds WHERE site = ? ORDER BY rowid", (name,)
        )
        seeds = tuple(Seed(url, bool(given)) for url, given in rows)
        return Site(name, seeds, moves, bool(is_given), bool(may_be_private))

    def finish(self, site: Site, moves: Iterable[str]) -> None:
        """Mark the site as done, and add the sites that its seeds redirect to."""
        self.db.execute("UPDATE sites SET taken = 2 WHERE name = ?", (site.name,))
        for url in moves if site.moves < MAX_MOVES else ():
            self._insert(
                Seed(url, scheme_given=True),
                site.moves + 1,
                is_given=site.is_given,
                may_be_private=site.may_be_private,
            )

    def repeat(self, names: Iterable[str]) -> None:
        self.db.executemany("UPDATE sites SET taken = 3 WHERE name = ?", zip(names))

    def count_finished(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM sites WHERE taken = 2").fetchone()[0])

    def _insert(self, seed: Seed, moves: int, *, is_given: bool, may_be_private: bool) -> None:
        name = site_of(seed.url)
        self.size += self.db.execute(
            "INSERT OR IGNORE INTO sites VALUES (?, ?, ?, ?, 0)",
            (name, moves, is_given, may_be_private),
        ).rowcount
        self.db.execute(
            "INSERT OR IGNORE INTO seeds VALUES (?, ?, ?)", (name, seed.url, seed.scheme_given)
        )

    def close(self) -> None:
        self.db.close()


@dataclass
class SiteReport:
    """How the visit to a site went."""

    site: str
    pages: int = 0
    requests: int = 0
    verdicts: Counter[str] = field(default_factory=Counter)
    problems: Counter[str] = field(default_factory=Counter)
    """The pages that could not be read, by reason."""
    seed_problem: str | None = None
    """Why a seed's own page could not be read."""
    addable: str | None = None
    """A seed that shows a database's records, on a site where no form gave a source."""
    reason: str | None = None
    """Set if the site could not be reached, or its visit was cut short."""
    detail: str = ""
    doubt: str | None = None
    """Why a form stayed unverified, if that may pass."""

    @property
    def passing_cause(self) -> str | None:
        """The reason for which another visit may do better, if there is one."""
        if self.reason == "robots_txt":  # a server error forbids only while it lasts
            return self.reason if "answers 5" in self.detail else None
        reason = self.reason or self.doubt
        return reason if reason and may_pass(reason) else None

    def counts(self) -> Counter[str]:
        """What the visit adds to the crawl's stats."""
        counts = {"sites/done": 1, "pages": self.pages}
        counts |= {f"forms/{verdict}": number for verdict, number in self.verdicts.items()}
        counts |= {f"unread_pages/{reason}": number for reason, number in self.problems.items()}
        if self.reason not in (None, "moved"):
            counts[f"sites/failed/{self.reason}"] = 1
        return Counter({f"formhunter/{name}": number for name, number in counts.items()})
