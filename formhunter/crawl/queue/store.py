"""The queue in Redis: its messages, and what can be asked of it and told to it."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import chain, islice
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from formhunter.common.errors import InputError
from formhunter.common.urls import site_of
from formhunter.crawl.queue import scripts
from formhunter.crawl.queue.connection import Connection, QueueError
from formhunter.crawl.queue.scripts import GROUP, KEYS
from formhunter.crawl.seed_files import Seed
from formhunter.crawl.site_list import MAX_MOVES, Site, SiteReport

VERSION = "1"
CRAWLED = "crawled"

_BATCH = 500
_MAY_PASS = (
    "connection_",
    "http_408",
    "http_429",
    "http_5",
    "internal_error",
    "network_error",
    "outage",
    "proxy_failed",
    "rate_limited",
    "timeout",
    "tls_failed",
    "unknown_host",
)

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class QueueRules:
    """The lease and retry rules of a queue. They are kept in it, so that all workers agree."""

    lease: float = 60
    attempts: int = 3
    retry_delay: float = 60
    repeats: int = 0
    """1 if a site that is done or set aside may be added again, as for a nightly sync."""


@dataclass(frozen=True, slots=True)
class Progress:
    """How many sites of the queue are in each state."""

    waiting: int
    retrying: int
    in_hand: dict[str, int]
    done: int
    outcomes: dict[str, int]
    set_aside: int


class Message(BaseModel):
    """A site as it is stored in the queue."""

    model_config = ConfigDict(frozen=True)

    version: Literal[1] = 1
    name: str
    seeds: tuple[Seed, ...] = Field(min_length=1)
    loopback_only: bool
    """Whether all the seeds of the list that it came from are loopback."""
    moves: int = 0
    failures: int = 0

    @property
    def site(self) -> Site:
        return Site(self.name, self.seeds, self.moves)

    def moved_to(self, urls: list[str]) -> list[Self]:
        """The sites that its seeds redirect to."""
        by_site: dict[str, dict[Seed, None]] = {}
        for url in urls if self.moves < MAX_MOVES else ():
            by_site.setdefault(site_of(url), {})[Seed(url, scheme_given=True)] = None
        further = {"moves": self.moves + 1, "failures": 0}
        return [
            self.model_copy(update={"name": name, "seeds": tuple(seeds), **further})
            for name, seeds in by_site.items()
        ]


@dataclass(frozen=True, slots=True)
class Claim:
    """A message that one worker holds, with its place in Redis."""

    stream: str
    id: str
    message: Message


class RedisQueue:
    """The sites that many workers share. Every failure is a QueueError."""

    def __init__(self, url: str, *, create: QueueRules | None = None) -> None:
        self._connection = Connection(url)
        self.name = self._connection.name
        try:
            if create:
                rules = {"version": VERSION, **asdict(create)}
                self._run(scripts.CREATE, *chain.from_iterable(rules.items()))
            self.rules = self._read_rules()
        except QueueError:
            self._connection.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def ensure_kind(self, *, for_syncs: bool) -> None:
        """Refuse a queue of the other kind, whose sites would be marked as done."""
        if self.rules.repeats != for_syncs:
            kind = "syncs" if self.rules.repeats else "a crawl"
            raise InputError(f"{self.name} is a queue for {kind}: use another database")

    def add(self, messages: Iterable[Message]) -> int:
        """How many of the sites the queue had never had."""
        return sum(self._run(scripts.ADD, *_flat(batch)) for batch in _batches(messages))

    def take(self, worker: str, count: int, *, suspect: bool = True) -> tuple[list[Claim], int]:
        """Dead workers' sites first. Also says how many sites are unfinished, anywhere."""
        lease = round(self.rules.lease * 1000)
        unfinished, entries = self._run(scripts.TAKE, worker, count, lease, int(suspect))
        claims = []
        for stream, entry_id, name, text in entries:
            try:
                claims.append(Claim(stream, entry_id, Message.model_validate_json(text)))
            except ValidationError:
                cause = ("bad_message", "this release cannot read it")
                self._run(scripts.FINISH, worker, stream, entry_id, "aside", name, text, *cause, 0)
        return claims, unfinished

    def renew(self, worker: str, claims: Sequence[Claim]) -> list[bool]:
        """Whether each is still the worker's."""
        entries = chain.from_iterable((claim.stream, claim.id) for claim in claims)
        return [bool(kept) for kept in self._run(scripts.RENEW, worker, *entries)]

    def finish(
        self, worker: str, claim: Claim, report: SiteReport, moved: Sequence[Message] = ()
    ) -> bool:
        """Acknowledge the site, unless it has become another worker's."""
        place, failures, reason = "done", claim.message.failures + 1, report.reason or CRAWLED
        if _may_pass(report):
            place = "later" if failures < self.rules.attempts else "aside"
        # A site that is put back starts afresh.
        again = claim.message.model_copy(update={"failures": failures if place == "later" else 0})
        delay = self.rules.retry_delay * 2 ** min(claim.message.failures, 10)
        detail = report.detail.encode(errors="replace")
        outcome = (place, *_flat([again]), reason, detail, delay)
        entry = (worker, claim.stream, claim.id)
        return bool(self._run(scripts.FINISH, *entry, *outcome, *_flat(moved)))

    def leave(self, worker: str) -> None:
        """Give back all that the worker has."""
        self._run(scripts.LEAVE, worker)

    def progress(self) -> Progress:
        with self._connection.client() as client:
            moment = client.pipeline()
            for stream in (KEYS["sites"], KEYS["suspects"]):
                moment.xlen(stream).xpending(stream, GROUP)
            moment.zcard(KEYS["later"]).hgetall(KEYS["done"]).hlen(KEYS["aside"])
            sites, held, suspects, held_suspects, later, done, aside = moment.execute()
        in_hand: Counter[str] = Counter()
        for worker in (*held["consumers"], *held_suspects["consumers"]):
            in_hand[worker["name"]] += worker["pending"]
        outcomes = {reason: int(count) for reason, count in sorted(done.items())}
        waiting = sites + suspects - in_hand.total()
        return Progress(waiting, later, dict(in_hand), sum(outcomes.values()), outcomes, aside)

    def set_aside(self) -> Iterator[dict[str, str]]:
        """Each has `site`, `reason` and `detail`."""
        with self._connection.client() as client:
            for name, text in client.hscan_iter(KEYS["aside"], count=_BATCH):
                entry = json.loads(text)
                yield {"site": name, "reason": entry["reason"], "detail": entry["detail"]}

    def put_back(self, names: Iterable[str]) -> int:
        return sum(self._run(scripts.PUT_BACK, *batch) for batch in _batches(names))

    def clear(self) -> None:
        with self._connection.client() as client:
            client.unlink(*KEYS.values())

    def _read_rules(self) -> QueueRules:
        with self._connection.client() as client:
            stored: Mapping[str, str] = client.hgetall(KEYS["rules"])
        if not stored:
            raise QueueError(f"there is no queue at {self.name}: run `formhunter enqueue` first")
        if stored.get("version") != VERSION:
            raise self._connection.error("a newer FormHunter wrote it; upgrade FormHunter")
        return QueueRules(
            float(stored["lease"]),
            int(stored["attempts"]),
            float(stored["retry_delay"]),
            int(stored.get("repeats", 0)),
        )

    def _run(self, script: str, *arguments: object) -> Any:
        with self._connection.client() as client:
            return client.register_script(scripts.whole(script))(list(KEYS.values()), arguments)


def _may_pass(report: SiteReport) -> bool:
    if report.reason == "robots_txt":
        return "answers 5" in report.detail  # a server error forbids only while it lasts
    return (report.reason or "").startswith(_MAY_PASS)


def _flat(messages: Iterable[Message]) -> list[str]:
    return [part for each in messages for part in (each.name, each.model_dump_json())]


def _batches(values: Iterable[_T]) -> Iterator[list[_T]]:
    rest = iter(values)
    while batch := list(islice(rest, _BATCH)):
        yield batch
