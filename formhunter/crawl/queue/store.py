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
from formhunter.crawl.revisits import id_in, is_in_doubt
from formhunter.crawl.seed_files import Seed
from formhunter.crawl.site_list import MAX_MOVES, Site, SiteReport

VERSION = "1"
CRAWLED = "crawled"

_BATCH = 500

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
    unstored: dict[str, int]
    """By worker, the finished sites whose forms are safe only once it has stored its feeds."""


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
    lines: tuple[str, ...] = ()
    """The forms that its failed visits have found. They go to the feed of its last visit."""
    fed: tuple[str, ...] = ()
    """The IDs of the forms that a feed got, beyond doubt, before the site was set aside."""

    @property
    def site(self) -> Site:
        return Site(self.name, self.seeds, self.moves)

    def moved_to(self, urls: list[str]) -> list[Self]:
        """The sites that its seeds redirect to."""
        by_site: dict[str, dict[Seed, None]] = {}
        for url in urls if self.moves < MAX_MOVES else ():
            by_site.setdefault(site_of(url), {})[Seed(url, scheme_given=True)] = None
        further = {"moves": self.moves + 1, "failures": 0, "lines": (), "fed": ()}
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
                self._run(
                    scripts.FINISH, worker, stream, entry_id, "aside", name, text, *cause, 0, 0
                )
        return claims, unfinished

    def renew(self, worker: str, claims: Sequence[Claim]) -> list[bool]:
        """Whether each is still the worker's."""
        entries = chain.from_iterable((claim.stream, claim.id) for claim in claims)
        return [bool(kept) for kept in self._run(scripts.RENEW, worker, *entries)]

    def is_last_visit(self, claim: Claim, report: SiteReport) -> bool:
        return not report.passing_cause or claim.message.failures + 1 >= self.rules.attempts

    def finish(
        self,
        worker: str,
        claim: Claim,
        report: SiteReport,
        moved: Sequence[Message] = (),
        lines: Sequence[str] = (),
        *,
        is_stored: bool = True,
    ) -> bool:
        """Acknowledge the site, unless it has become another worker's.

        `lines` are its forms. After its last visit they are in a feed, which may not be stored yet.
        """
        message, reason = claim.message, report.reason or CRAWLED
        if self.is_last_visit(claim, report):
            place = "aside" if report.reason and report.passing_cause else "done"
            fed = (*message.fed, *(id_in(line) for line in lines if not is_in_doubt(line)))
            update = {"failures": 0, "lines": (), "fed": fed}  # in case it is put back
        else:
            place, update = "later", {"failures": message.failures + 1, "lines": tuple(lines)}
        delay = self.rules.retry_delay * 2 ** min(message.failures, 10)
        detail = report.detail.encode(errors="replace")
        is_owed = bool(lines) and place != "later" and not is_stored
        outcome = (place, *_flat([message.model_copy(update=update)]), reason, detail, delay)
        entry = (worker, claim.stream, claim.id)
        return bool(self._run(scripts.FINISH, *entry, *outcome, int(is_owed), *_flat(moved)))

    def leave(self, worker: str, *, is_stored: bool = True) -> None:
        """Give back the worker's sites and, unless its feeds are stored, those that they lack."""
        self._run(scripts.LEAVE, worker, int(is_stored))

    def progress(self) -> Progress:
        with self._connection.client() as client:
            moment = client.pipeline()
            for stream in (KEYS["sites"], KEYS["suspects"]):
                moment.xlen(stream).xpending(stream, GROUP)
            moment.zcard(KEYS["later"]).hgetall(KEYS["done"]).hlen(KEYS["aside"])
            sites, held, suspects, held_suspects, later, done, aside = moment.execute()
            unstored = {name: client.llen(key) for name, key in _unstored_keys(client).items()}
        in_hand: Counter[str] = Counter()
        for worker in (*held["consumers"], *held_suspects["consumers"]):
            in_hand[worker["name"]] += worker["pending"]
        outcomes = {reason: int(count) for reason, count in sorted(done.items())}
        waiting = sites + suspects - in_hand.total()
        finished = sum(outcomes.values())
        return Progress(waiting, later, dict(in_hand), finished, outcomes, aside, unstored)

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
            client.unlink(*KEYS.values(), *_unstored_keys(client).values())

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


def _unstored_keys(client: Any) -> dict[str, str]:
    return {name: f"{KEYS['unstored']}:{name}" for name in client.zrange(KEYS["writers"], 0, -1)}


def _flat(messages: Iterable[Message]) -> list[str]:
    return [part for each in messages for part in (each.name, each.model_dump_json())]


def _batches(values: Iterable[_T]) -> Iterator[list[_T]]:
    rest = iter(values)
    while batch := list(islice(rest, _BATCH)):
        yield batch
