"""Keeping large pages from filling the memory."""

import gc
from collections.abc import Hashable, Iterator
from contextlib import ExitStack, contextmanager

from scrapy.exceptions import IgnoreRequest

MAY_WAIT = "formhunter_may_wait"
"""Marks a request that can be sent again once its response fits in the memory budget."""

SMALL = 1024 * 1024
CAPACITY = 128 * 1024 * 1024
MAX_SHARE = CAPACITY // 4
_YOUNG_OBJECTS = 10_000


@contextmanager
def cheap_collection() -> Iterator[None]:
    """Meanwhile the garbage collector passes over what exists by now, and runs less often.

    It would take a tenth of a crawl's time, mostly to walk modules and objects about to die.
    """
    with ExitStack() as undo:
        if gc.get_freeze_count() < _YOUNG_OBJECTS:  # Python 3.12 starts with a few frozen
            gc.freeze()
            undo.callback(gc.unfreeze)
        if 0 < (usual := gc.get_threshold())[0] < _YOUNG_OBJECTS:
            gc.set_threshold(_YOUNG_OBJECTS, 3, 3)
            undo.callback(gc.set_threshold, *usual)
        yield


class OverBudgetError(IgnoreRequest):
    """A response does not fit in the memory budget for now."""

    def __init__(self, weight: int) -> None:
        super().__init__("other sites' large pages fill the memory")
        self.weight = weight


class MemoryBudget:
    """Limits the memory that concurrent visits use. A visit is charged for its largest page."""

    def __init__(self) -> None:
        self._shares: dict[Hashable, int] = {}
        self._uncollected = 0

    def claim(self, holder: Hashable, weight: int) -> bool:
        """Charge `holder` for a page of `weight` bytes, and return whether it fits."""
        weight, held = min(weight, MAX_SHARE), self._shares.get(holder, 0)
        if weight <= max(held, SMALL):
            return True
        if sum(self._shares.values()) - held + weight > CAPACITY:
            return False
        self._shares[holder] = weight
        return True

    def release(self, holder: Hashable) -> None:
        self.discard(self._shares.pop(holder, 0))

    def discard(self, weight: int) -> None:
        """Count freed bytes, and collect garbage when they add up to the capacity.

        Pages die in reference cycles, and the collector counts objects, not their size.
        """
        self._uncollected += weight
        if self._uncollected > CAPACITY:
            self._uncollected = 0
            gc.collect()
