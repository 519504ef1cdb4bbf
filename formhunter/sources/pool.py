"""Source clients kept open between queries, with their cookies, tokens and robots.txt."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Self

from scrapy.crawler import Crawler

from formhunter.net.failures import CrawlStoppedError
from formhunter.recipes import Recipe
from formhunter.sources.client import SourceClient, open_session

MAX_AGE = 600
MAX_IDLE = 500
_WITH_PAGES = 60
"""So many idle clients keep the pages that vouch for their sources. Others keep their session."""


@dataclass(eq=False, slots=True)
class _Kept:
    url: str
    opened_with: Recipe
    client: SourceClient
    resources: ExitStack
    expires: float


class ClientPool:
    """Lends a source client to one query at a time, as a site may keep the query in a cookie."""

    def __init__(
        self,
        crawler: Crawler,
        keep_up: Callable[[str], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        """`keep_up` is entered with a source's address for as long as its client is open.

        The entrances use it to run a practice site.
        """
        self.crawler = crawler
        self.max_idle = MAX_IDLE
        """How many clients are kept, each with its connections."""
        self._keep_up = keep_up
        self._idle: list[_Kept] = []
        self._lent: set[_Kept] = set()
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closed = True
        for kept in (*self._idle, *self._lent):
            kept.resources.close()
        self._idle.clear()

    @contextmanager
    def borrow(self, recipe: Recipe) -> Iterator[SourceClient]:
        """A client for the recipe. A failure or a cancellation closes it, and ends its requests."""
        if self._is_closed:
            raise CrawlStoppedError
        kept = self._take(recipe) or self._open(recipe)
        self._lent.add(kept)
        try:
            yield kept.client
        except BaseException:
            kept.resources.close()
            raise
        finally:
            self._lent.remove(kept)
            kept.client.session.waits_until = None
        if kept.client.session.refusals:  # they would outlast the wait that the site asked for
            kept.resources.close()
            return
        self._idle.append(kept)
        if len(self._idle) > _WITH_PAGES:
            older = self._idle[-_WITH_PAGES - 1]
            older.client = SourceClient(older.client.session, older.client.recipe)
        if len(self._idle) > self.max_idle:
            self._idle.pop(0).resources.close()

    def _take(self, recipe: Recipe) -> _Kept | None:
        now, url = time.monotonic(), recipe.request.page_url
        for kept in list(self._idle):
            if kept.expires < now:
                self._idle.remove(kept)
                kept.resources.close()
            elif kept.url == url and recipe in (kept.opened_with, kept.client.recipe):
                self._idle.remove(kept)
                return kept
        return None

    def _open(self, recipe: Recipe) -> _Kept:
        url = recipe.request.page_url
        with ExitStack() as resources:
            resources.enter_context(self._keep_up(url))
            client = SourceClient(
                resources.enter_context(open_session(self.crawler, recipe)), recipe
            )
            for busy in (each.client.session for each in self._lent if each.url == url):
                client.session.robots.update(
                    (origin, robots)
                    for origin, robots in busy.robots.items()
                    if robots.done()
                    and not (robots.cancelled() or robots.exception() or robots.result().failure)
                )
            return _Kept(url, recipe, client, resources.pop_all(), time.monotonic() + MAX_AGE)
