"""The sites that discovery has heard of, likeliest first. They wait in the site list's database."""

import json
from collections.abc import Iterable, Mapping

from formhunter.common.urls import host_of
from formhunter.crawl.discovery.leads import Features, Lead, LinkModel
from formhunter.crawl.jobs.store import create_tables
from formhunter.crawl.site_list import Site, SiteList
from formhunter.net.addresses import AllowedHosts

MAX_CANDIDATES = 50_000
MAX_REFERRERS = 8

_HUB_CREDIT = 0.5
_RESCORED_A_VISIT = 200
_SCHEMA = """
CREATE TABLE IF NOT EXISTS candidates (
    name TEXT PRIMARY KEY, score REAL DEFAULT 0, scored INTEGER DEFAULT 0
);
CREATE INDEX IF NOT EXISTS best ON candidates (score DESC);
CREATE INDEX IF NOT EXISTS stalest ON candidates (scored);
CREATE TABLE IF NOT EXISTS leads (
    site TEXT, referrer TEXT, url TEXT, may_be_private INTEGER, features TEXT,
    UNIQUE (site, referrer)
);
CREATE INDEX IF NOT EXISTS given_by ON leads (referrer);
CREATE TABLE IF NOT EXISTS hubs (
    name TEXT PRIMARY KEY, tried INTEGER DEFAULT 0, reward REAL DEFAULT 0
);
CREATE TABLE IF NOT EXISTS weights (feature TEXT PRIMARY KEY, weight REAL);
"""


class Candidates:
    """The sites that leads point to and that have had no visit.

    Unless `is_focused`, all score alike and so leave in the order in which they came.
    """

    def __init__(self, sites: SiteList, *, is_focused: bool) -> None:
        self._sites = sites
        self._db = sites.db
        create_tables(self._db, _SCHEMA)
        self.size: int
        self.size, self._round = self._db.execute(
            "SELECT count(*), coalesce(max(scored), 0) FROM candidates"
        ).fetchone()
        self._is_focused = is_focused
        self._model = LinkModel()
        self._model.weights.update(self._db.execute("SELECT feature, weight FROM weights"))

    def offer(self, referrer: str, allowed_hosts: AllowedHosts, leads: Mapping[str, Lead]) -> None:
        """Queue the leads that `allowed_hosts`, the referrer's, allows."""
        self._db.execute("INSERT OR IGNORE INTO hubs (name) VALUES (?)", (referrer,))
        for name, lead in leads.items():
            host = host_of(lead.url)
            if not allowed_hosts.allows_name(host) or name in self._sites:
                continue
            if len(self._names("SELECT referrer FROM leads WHERE site = ?", name)) >= MAX_REFERRERS:
                continue
            self._db.execute(
                "INSERT OR IGNORE INTO leads VALUES (?, ?, ?, ?, ?)",
                (
                    name,
                    referrer,
                    lead.url,
                    host in allowed_hosts.private_hosts,
                    json.dumps(lead.features),
                ),
            )
            added = self._db.execute("INSERT OR IGNORE INTO candidates (name) VALUES (?)", (name,))
            self.size += added.rowcount
            self._score([name])
        worst = "SELECT name FROM candidates ORDER BY score, rowid DESC LIMIT ?"
        for name in self._names(worst, max(self.size - MAX_CANDIDATES, 0)):
            self._remove(name)
            self._db.execute("DELETE FROM leads WHERE site = ?", (name,))

    def take(self) -> Site | None:
        """The next seed or, when none is left, the best candidate."""
        while (site := self._sites.take()) is None and self.size:
            (name,) = self._names("SELECT name FROM candidates ORDER BY score DESC, rowid LIMIT 1")
            self._remove(name)
            if name in self._sites:  # a redirect has led there meanwhile
                continue
            best = max(self._leads_to(name).items(), key=lambda lead: self._model.predict(lead[1]))
            url, may_be_private = self._db.execute(
                "SELECT url, may_be_private FROM leads WHERE site = ? AND referrer = ?",
                (name, best[0]),
            ).fetchone()
            self._sites.add_discovered(url, may_be_private=may_be_private)
        return site

    def credit(self, name: str, reward: float) -> None:
        """Learn from a visit. A good find also speaks for the links that led to its referrers."""
        self._round += 1
        leads, before = self._leads_to(name), dict(self._model.weights)
        for referrer, features in leads.items():
            self._model.learn(features, reward, 1 / len(leads))
            self._db.execute(
                "UPDATE hubs SET tried = tried + 1, reward = reward + ? WHERE name = ?",
                (reward, referrer),
            )
            earlier = self._leads_to(referrer)
            for each in earlier.values():
                if self._model.predict(each) < reward * _HUB_CREDIT:
                    self._model.learn(each, reward * _HUB_CREDIT, 1 / len(leads) / len(earlier))
        learned = (each for each in self._model.weights.items() if before.get(each[0]) != each[1])
        self._db.executemany("INSERT OR REPLACE INTO weights VALUES (?, ?)", learned)
        siblings = "SELECT site FROM leads JOIN candidates ON site = name WHERE referrer = ?"
        stale = {each for referrer in leads for each in self._names(siblings, referrer)}
        for order in ("scored", "score DESC"):
            query = f"SELECT name FROM candidates ORDER BY {order} LIMIT ?"
            stale.update(self._names(query, _RESCORED_A_VISIT // 2))
        self._score(stale)

    def _score(self, names: Iterable[str]) -> None:
        for name in names if self._is_focused else ():
            chances = sorted(map(self._model.predict, self._leads_to(name).values()), reverse=True)
            # Each further referrer counts for less, so that a link farm cannot add up to much.
            score = sum(chance / 2**rank for rank, chance in enumerate(chances))
            self._db.execute(
                "UPDATE candidates SET score = ?, scored = ? WHERE name = ?",
                (score, self._round, name),
            )

    def _leads_to(self, site: str) -> dict[str, Features]:
        """By referrer, with what the referrer's other links have been worth."""
        rows = self._db.execute(
            "SELECT referrer, features, reward / (tried + 2) FROM leads"
            " JOIN hubs ON referrer = name WHERE site = ? ORDER BY leads.rowid",
            (site,),
        )
        return {referrer: json.loads(features) | {"hub": hub} for referrer, features, hub in rows}

    def _remove(self, name: str) -> None:
        self.size -= self._db.execute("DELETE FROM candidates WHERE name = ?", (name,)).rowcount

    def _names(self, query: str, *values: object) -> list[str]:
        return [name for (name,) in self._db.execute(query, values)]
