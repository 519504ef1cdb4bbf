"""One process's share of the queue: taking sites, keeping them, and letting them go."""

import asyncio
import logging
import os
import secrets
import socket
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import partial
from typing import NamedTuple, TypeVar

from scrapy.crawler import Crawler

from formhunter.crawl.context import CrawlContext
from formhunter.crawl.jobs.feeds import ItemJournal
from formhunter.crawl.queue.connection import QueueError
from formhunter.crawl.queue.scripts import KEYS
from formhunter.crawl.queue.store import Claim, Message, RedisQueue
from formhunter.crawl.revisits import id_in, merge_visits
from formhunter.crawl.seeding import NOTICE
from formhunter.crawl.site_list import Site, SiteReport
from formhunter.crawl.site_queue import CrawlSite
from formhunter.crawl.visit import Visit
from formhunter.net.failures import CrawlStoppedError
from formhunter.net.session import Session
from formhunter.net.stopping import ensure_running

logger = logging.getLogger(__name__)

Crawl = Callable[[Message], Awaitable[tuple[SiteReport, list[Message]]]]
"""Returns, once the site's results are stored, its report and the sites that it has moved to."""

_AT_A_TIME = 4
_ROUND = 0.05
_IDLE_ROUND = 0.5
_ENOUGH_WHEN_BUSY = 8
# In leases:
_RENEWAL = 0.15
_TRUSTED = 0.75
_PATIENCE = 5

_T = TypeVar("_T")


class WorkerFeeds(NamedTuple):
    """The feeds of a worker that finds forms, and the journal that holds a visit's forms."""

    journal: ItemJournal
    are_prompt: Callable[[], bool]
    """Whether a line is safe at once, and not only when the feeds close."""
    have_failed: Callable[[], bool]


class SharedQueue:
    """A `SiteQueue` in Redis, which many processes take sites from."""

    def __init__(
        self,
        crawler: Crawler,
        url: str,
        resources: ExitStack,
        keep_up: Callable[[str], AbstractContextManager[object]],
        feeds: WorkerFeeds,
    ) -> None:
        """`keep_up` is entered with a site's address for the time of its visit."""
        self.total = 0
        self._done = 0
        self._ensure_running = partial(ensure_running, crawler)
        self._keep_up = keep_up
        self._queue = resources.enter_context(RedisQueue(url))
        self._queue.ensure_kind(for_syncs=False)
        self._worker = Worker(self._queue, feeds)
        resources.callback(self._worker.leave)

    async def run(self, crawl_site: CrawlSite[Visit], max_concurrent: int) -> None:
        """Raises QueueError if Redis stays away."""

        async def crawl(message: Message) -> tuple[SiteReport, list[Message]]:
            with self._keep_up(message.seeds[0].url):
                visit = await crawl_site(message.site, message.loopback_only)
            return visit.report, message.moved_to(visit.moves)

        logger.info("Taking sites from %s as %s", self._queue.name, self._worker.name, extra=NOTICE)
        await self._worker.run(crawl, self._ensure_running, max_concurrent)
        self.total = self._done

    def new_visit(self, crawl: CrawlContext, site: Site, session: Session) -> Visit:
        return Visit(crawl, site, session)

    def finish(self, visit: Visit) -> None:
        self._ensure_running()  # a crawl that is stopping may have dropped or not stored a form
        self.total = self._done + max(self._worker.unfinished, 1)
        self._done += 1


class Worker:
    """Claims sites in Redis, renews the claims during their visits, and reports them done."""

    def __init__(self, queue: RedisQueue, feeds: WorkerFeeds | None = None) -> None:
        """A sync gives no `feeds`: the catalogue's outbox gets its lines to one feed."""
        self.name = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
        self.unfinished = 0
        """The sites that were left, with any worker or none, when it last asked."""
        self._queue, self._lease, self._feeds = queue, queue.rules.lease, feeds
        # Its own thread, so that a slow catalogue cannot delay a renewal.
        self._thread = ThreadPoolExecutor(1)
        self._deadlines: dict[asyncio.Timeout, Claim] = {}
        self._unacknowledged: set[Callable[[], bool]] = set()
        self._failing_since: float | None = None

    async def run(self, crawl: Crawl, ensure_running: Callable[[], None], most_sites: int) -> None:
        """Until no site is left anywhere. Raises QueueError if Redis stays away."""
        held: dict[asyncio.Task[None], Claim] = {}
        renewing = asyncio.create_task(self._keep_claims())
        try:
            await self._take_sites(crawl, ensure_running, most_sites, held)
        finally:
            for task in (renewing, *held):
                task.cancel()
            await asyncio.gather(renewing, *held, return_exceptions=True)

    def leave(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        with suppress(QueueError):  # the claims will run out instead
            for finish in self._unacknowledged:
                finish()
            self._queue.leave(self.name, is_stored=not (self._feeds and self._feeds.have_failed()))

    async def _take_sites(
        self,
        crawl: Crawl,
        ensure_running: Callable[[], None],
        most_sites: int,
        held: dict[asyncio.Task[None], Claim],
    ) -> None:
        is_busy = False
        while True:
            ensure_running()
            for task in [each for each in held if each.done()]:
                del held[task]
                task.result()
            most = min(most_sites, _ENOUGH_WHEN_BUSY) if is_busy else most_sites
            pause, asked = _ROUND, _now()
            if (free := min(most - len(held), _AT_A_TIME)) > 0:
                # One suspect at a time, so that a site that kills workers takes no other with it.
                suspect = all(claim.stream != KEYS["suspects"] for claim in held.values())
                answer = await self._ask(
                    partial(self._queue.take, self.name, free, suspect=suspect)
                )
                claims, self.unfinished = answer or ([], self.unfinished)
                if answer and not self.unfinished and not held:
                    return
                for claim in claims:
                    # A site may come back before the visit whose claim was lost has ended.
                    same = [t for t, old in held.items() if old.message.name == claim.message.name]
                    work = self._work_on(claim, _after(same, crawl), ensure_running, asked)
                    held[asyncio.create_task(work)] = claim
                pause = _ROUND if claims else _IDLE_ROUND
            # A late wake-up shows that the processor is the limit: another worker would do better.
            due = _now() + pause
            await asyncio.sleep(pause)
            is_busy = _now() - due > _ROUND

    async def _work_on(
        self, claim: Claim, crawl: Crawl, ensure_running: Callable[[], None], claimed_at: float
    ) -> None:
        """The visit is cut off before the claim can run out, whether Redis answers or not."""
        feeds, message = self._feeds, claim.message
        if feeds:
            feeds.journal.begin()
        try:
            async with asyncio.timeout_at(claimed_at + self._lease * _TRUSTED) as deadline:
                self._deadlines[deadline] = claim
                try:
                    report, moved = await crawl(message)
                    kept = await self._insist(partial(self._queue.renew, self.name, [claim]))
                finally:
                    del self._deadlines[deadline]
            # A process that was frozen may wake to Redis's answer before it sees its deadline.
            if not kept[0] or _now() > (deadline.when() or 0):
                raise TimeoutError
            ensure_running()
        except TimeoutError:
            logger.warning("Left %s to another worker: the claim is lost", message.name)
            return
        except CrawlStoppedError:
            return
        lines = merge_visits(message.lines, feeds.journal.held if feeds else ())
        lines = [line for line in lines if id_in(line) not in message.fed]
        # The feed comes first: a kill in between may double the forms, but cannot lose them.
        if feeds and self._queue.is_last_visit(claim, report):
            feeds.journal.settle(lines)
            if feeds.have_failed():
                return
        is_stored = not feeds or feeds.are_prompt()
        finish = partial(
            self._queue.finish, self.name, claim, report, moved, lines, is_stored=is_stored
        )
        self._unacknowledged.add(finish)
        await self._insist(finish)
        self._unacknowledged.remove(finish)

    async def _insist(self, question: Callable[[], _T]) -> _T:
        while (answer := await self._ask(question)) is None:
            await asyncio.sleep(_IDLE_ROUND)
        return answer

    async def _keep_claims(self) -> None:
        while True:
            await asyncio.sleep(self._lease * _RENEWAL)
            claims, asked = dict(self._deadlines), _now()
            with suppress(QueueError):  # `_take_sites` is the one to give up
                kept = await self._ask(partial(self._queue.renew, self.name, [*claims.values()]))
                for deadline, is_kept in zip(claims, kept or (), strict=False):
                    if deadline in self._deadlines and not deadline.expired():
                        deadline.reschedule(asked + self._lease * _TRUSTED * is_kept)

    async def _ask(self, question: Callable[[], _T]) -> _T | None:
        """None while Redis is away."""
        try:
            answer = await asyncio.get_running_loop().run_in_executor(self._thread, question)
        except QueueError as error:
            if self._failing_since is None:
                self._failing_since = _now()
                logger.warning("%s. Trying again", error)
            if _now() - self._failing_since > self._lease * _PATIENCE:
                raise
            return None
        self._failing_since = None
        return answer


def _after(tasks: list[asyncio.Task[None]], crawl: Crawl) -> Crawl:
    async def wait_and_crawl(message: Message) -> tuple[SiteReport, list[Message]]:
        await asyncio.wait(tasks)
        return await crawl(message)

    return wait_and_crawl if tasks else crawl


def _now() -> float:
    return asyncio.get_running_loop().time()
