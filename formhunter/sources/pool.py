"""Replays kept warm between searches, with their cookies, tokens and robots.txt."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from scrapy.crawler import Crawler

from formhunter.recipes import Recipe
from formhunter.sources.client import SourceClient, open_replay

MAX_AGE = 600
MAX_IDLE = 500


@dataclass(frozen=True, eq=False, slots=True)
class _Kept:
    source_id: str
    replay: SourceClient
    closing: ExitStack
    expires: float


class ClientPool:
    """Lends a replay to one search at a time, as a site may keep the query in its cookie."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._idle: list[_Kept] = []
        self._is_closed = False

    @contextmanager
    def borrow(self, source_id: str, recipe: Recipe) -> Iterator[SourceClient]:
        """After a failure or a cancellation the session is closed, which ends its requests."""
        kept = self._take(source_id, recipe) or self._open(source_id, recipe)
        try:
            yield kept.replay
        except BaseException:
            kept.closing.close()
            raise
        self._idle.append(kept)
        if self._is_closed or len(self._idle) > MAX_IDLE:
            self._idle.pop(0).closing.close()

    def close(self) -> None:
        self._is_closed = True
        while self._idle:
            self._idle.pop().closing.close()

    def _take(self, source_id: str, recipe: Recipe) -> _Kept | None:
        now = time.monotonic()
        for kept in [k for k in self._idle if k.source_id == source_id or k.expires < now]:
            self._idle.remove(kept)
            if kept.expires >= now and kept.replay.recipe == recipe:
                return kept
            kept.closing.close()
        return None

    def _open(self, source_id: str, recipe: Recipe) -> _Kept:
        closing = ExitStack()
        replay = closing.enter_context(open_replay(self._crawler, recipe))
        return _Kept(source_id, replay, closing, time.monotonic() + MAX_AGE)
