"""The time that a search's sources have, and starting them no faster than they can be read."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from formhunter.common.errors import InputError
from formhunter.page.threads import is_behind

MOST_AT_ONCE = 300
"""Each source that is being asked holds a few pages in memory."""
_CROWD = 500
_FIRST_WAVE, _WAVE, _SMALL_WAVE = 60, 6, 1
"""The sources that start at once, and then in each tick. A crowd starts slowly, until answers have
shown what they cost to read."""
_TICK = 0.02
_STALL = 0.07
"""A tick that takes longer than this shows that there is more to read than can be read."""
_PATIENCE = 3
_SHORT = 0.1
# The time that is kept back to merge, store and print: for each CPU-second that records took to
# prepare, for each CPU-second of the whole round, and for each second of the deadline.
_FOR_RECORDS, _FOR_CPU, _FOR_ANY = 1.0, 0.04, 0.04


class Deadline:
    """The end of one round of a search. The sources must stop early enough for it to be kept."""

    def __init__(self, seconds: float, began: float | None = None) -> None:
        """The time since `began`, a monotonic time, counts too, up to half of the `seconds`."""
        if not 0 < seconds < math.inf:
            raise InputError(f"the deadline must be a number of seconds above 0, not {seconds:g}")
        now = time.monotonic()
        self.seconds = max(seconds - (now - (began or now)), seconds / 2)
        self.end = now + self.seconds
        self.patience = min(_PATIENCE, seconds / 5)
        """The most seconds to wait for an outage to end."""
        self.is_crowded = False
        """Whether so many sources are to be asked that proofs would take the time of answers."""
        self._stalled = 0.0
        self._preparing = self._preparing_cpu = 0.0
        self._cpu = time.process_time()
        self._limited: set[asyncio.Task[Any] | None] = set()

    @property
    def reserve(self) -> float:
        """The seconds that it would take to finish with what has been read."""
        cpu = _FOR_RECORDS * self._preparing_cpu + _FOR_CPU * (time.process_time() - self._cpu)
        # Other programs may share the CPU. A short measure of that says little.
        slowness = (self._preparing + _SHORT) / (self._preparing_cpu + _SHORT)
        return cpu * slowness + _FOR_ANY * self.seconds

    @property
    def left(self) -> float:
        """The seconds until the sources must stop."""
        return self.end - self.reserve - time.monotonic()

    @property
    def free_time(self) -> float:
        """A clock that stands still while this process is too busy to read an answer."""
        return time.monotonic() - self._stalled

    @contextmanager
    def limit(self) -> Iterator[None]:
        """Raise TimeoutError when the time is up, as `asyncio.timeout` does for a fixed time."""
        task = asyncio.current_task()
        self._limited.add(task)
        try:
            yield
        except asyncio.CancelledError:
            if task and task not in self._limited and not task.uncancel():
                raise TimeoutError from None
            raise
        finally:
            self._limited.discard(task)

    @contextmanager
    def preparing(self) -> Iterator[None]:
        """Time the preparing of a page's records, and then look at the clock.

        A timer alone would have to wait until all the pages that have come were read.
        """
        start, cpu = time.monotonic(), time.thread_time()
        yield
        self._preparing += time.monotonic() - start
        self._preparing_cpu += time.thread_time() - cpu
        self._enforce()

    async def run_in_turn(self, jobs: Iterable[Callable[[], Coroutine[None, None, bool]]]) -> None:
        """Start the jobs in order, while there is time and CPU for them, and wait for those.

        A job returns whether others may still be started.
        """
        waiting, wave = deque(jobs), _FIRST_WAVE
        self.is_crowded = len(waiting) > _CROWD
        running: dict[asyncio.Task[bool], float] = {}
        ended, their_seconds = 0, 0.0
        try:
            while True:
                for _ in range(min(wave, len(waiting), MOST_AT_ONCE - len(running))):
                    running[asyncio.create_task(waiting.popleft()())] = time.monotonic()
                if not (waiting or running):
                    return
                before = time.monotonic()
                await (asyncio.sleep(_TICK) if waiting else asyncio.wait(running, timeout=_TICK))
                now = time.monotonic()
                is_stalled = now - before > _STALL or is_behind()
                self._stalled += (now - before) * is_stalled
                wave = _SMALL_WAVE if self.is_crowded and ended < _FIRST_WAVE / 2 else _WAVE
                wave = 0 if is_stalled and running else wave
                for task in [each for each in running if each.done()]:
                    ended, their_seconds = ended + 1, their_seconds + now - running.pop(task)
                    if task.cancelled() or not task.result():
                        waiting.clear()
                # A source that could not finish is spared the requests.
                if self.left <= min(their_seconds / max(ended, 1), self.seconds / 8):
                    waiting.clear()
                self._enforce()
        finally:
            for task in running:
                task.cancel()

    def _enforce(self) -> None:
        if self.left <= 0:
            for task in filter(None, self._limited - {asyncio.current_task()}):
                self._limited.remove(task)
                task.cancel()
