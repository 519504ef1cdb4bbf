"""What the pages of one listing prove: that it is complete, that it is partial, or neither."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from formhunter.results.model import ResultPage
from formhunter.sources.numbers import Counts

End = Literal["no_next", "said_last", "nothing", "dead_link"]
"""How a listing ended: no way on, a statement, or a way on that led to no hits or to no list."""

_NEAR_ESTIMATE = 0.9
"""The share of an estimated total below which records are likely to be missing."""
_OTHER_LIMITS = frozenset({99, 999, 9999, *(2**power for power in range(5, 15))})
_PINNED_PLACES = 5
"""How many of a page's first rows may be there on every page."""


@dataclass(frozen=True, slots=True)
class Completeness:
    """Whether a listing was read whole. `reason` is a stable code for the proof or the cause."""

    state: Literal["complete", "partial", "unknown"]
    reason: str
    detail: str = ""
    """For people."""

    @property
    def is_complete(self) -> bool:
        return self.state == "complete"

    @property
    def is_partial(self) -> bool:
        """Whether records are known or likely to be missing."""
        return self.state == "partial"


def partial(reason: str, detail: str) -> Completeness:
    return Completeness("partial", reason, detail)


def worst(ends: Iterable[Completeness]) -> Completeness:
    """The first that is partial, or else unknown, or else complete."""
    return min(ends, key=lambda end: (not end.is_partial, end.is_complete))


NOT_FINISHED = partial("not_finished", "it has pages that were not read")
NO_HITS = Completeness(
    "complete", "no_hits", "it finds nothing, while a sample query finds records"
)
UNCONFIRMED = Completeness("unknown", "unconfirmed", "no sample query has backed its empty answer")
COUNT_REACHED = Completeness("complete", "count_reached", "it gave as many records as it states")
LAST_PAGE = Completeness("complete", "last_page", "its last page was reached")
MAY_BE_CAPPED = Completeness(
    "unknown", "may_be_capped", "nothing shows that it has not cut its list short"
)
ESTIMATED = Completeness("unknown", "estimated", "its count is only an estimate")
RESUMED = Completeness(
    "unknown", "resumed", "its list was read over several runs, and may have changed between them"
)
CHANGING = partial("changing", "its list changed while it was read")
UNSTABLE = partial("unstable_order", "its pages repeat some records, and so leave out others")
SKIPPING = partial("pages_skipped", "its way to the next page leaves pages out")
LEAVES_OUT = partial("cut_short", "its list leaves out records that other queries show")
DEAD_LINK = partial("dead_link", "it offers a next page that cannot be had")


class Tally:
    """What one pass through a listing has shown.

    Rows are given as numbers, which are equal for rows that look the same.
    """

    def __init__(self, known_size: int | None = None) -> None:
        """`known_size` is that of a full page, if another query has shown it."""
        self._known_size = known_size
        self.pages: list[array[int]] = []
        self._distinct_pages: set[int] = set()
        self._longest_page = 0
        self._head: Sequence[int] = ()
        """The rows that every page begins with."""
        self.rows = 0
        self.held = Counts()
        """How many records each number stands for, for certain."""
        self.lookalikes: Counter[int] = Counter()
        """Rows with no link of their own that came again later: twins, or else repeats."""
        self.repeats = 0
        self.end: End = "no_next"
        self._totals: set[int] = set()
        self._latest_total = 0
        self._are_totals_running = True
        self._kinds: set[str] = set()
        self._listed_twice = 0
        self._pinned: set[int] = set()
        self._overlap = 0
        self._has_gap = False
        self._says_cut = False
        """Whether the latest page says that there is more, without a useful number."""

    @property
    def is_last_page_full(self) -> bool:
        if len(self.pages) > 1:
            return len(self.pages[-1]) == self._longest_page
        if self._known_size is None and self.end in ("dead_link", "nothing"):
            return True  # it offered a next page, and no other list shows that it was not full
        return _is_usual_page_size(self.rows) or self.rows >= (self._known_size or math.inf)

    @property
    def ends_at_usual_limit(self) -> bool:
        """Whether it ends where a source might cut every list: after a full page or a round sum."""
        lengths = self.rows, self.places, self.places + len(self._pinned)
        return self.is_last_page_full or any(map(is_round, lengths))

    @property
    def places(self) -> int:
        """How many records the pages had room for."""
        pinned = len(self._pinned) * len(self.pages)
        return self.rows - pinned - self._listed_twice

    @property
    def totals(self) -> set[int]:
        """The totals stated, unless they only count the page or as far as the next one."""
        return set() if len(self._totals) > 1 and self._are_totals_running else self._totals

    @property
    def count(self) -> int | None:
        """The total that every page states alike and as exact, unless the rows disprove it."""
        if len(self.totals) != 1 or self._kinds != {"exact"}:
            return None
        (count,) = self.totals
        return count if count >= self.places - self._overlap else None

    def is_repeat(self, numbers: Sequence[int]) -> bool:
        """Whether the page is an earlier one again, as past the end of many listings."""
        is_likely = hash(tuple(numbers)) in self._distinct_pages
        return is_likely and array("I", numbers) in self.pages

    def add(self, numbers: Sequence[int], has_link: Sequence[bool], page: ResultPage) -> None:
        """Count a page in. `has_link` says of each row whether it has a link of its own."""
        self._has_gap |= bool(self.pages) and (page.first_row or 0) > self.rows + 1
        pinned = self._pinned_in(numbers)
        overlap = self._overlap_with(numbers)
        self.repeats += len(self._pinned - pinned) * (len(self.pages) - 1)  # it was by chance
        self._pinned = pinned
        earlier = {number for number in numbers if self.held[number]}
        for place, (number, is_linked) in enumerate(zip(numbers, has_link, strict=True)):
            if number in pinned:
                continue
            if not self.held[number] or not (is_linked or number in earlier):
                self.held.add(number)
            elif not is_linked:
                self.lookalikes[number] += 1
            elif number not in earlier or (self._listed_twice and place < overlap):
                self._listed_twice += 1
            else:
                self.repeats += 1
                self._overlap += place < overlap
        self._head = self._head_of(numbers) if self.pages else numbers[:_PINNED_PLACES]
        self.pages.append(array("I", numbers))
        self._distinct_pages.add(hash(tuple(numbers)))
        self._longest_page = max(self._longest_page, len(numbers))
        self.rows += len(numbers)
        self._says_cut = page.total_kind == "at_least" and (page.total or 0) <= len(numbers)
        if page.total:
            if page.total_kind == "exact" and "exact" not in self._kinds:
                # Many sources count only near the end.
                self._totals, self._kinds, self._are_totals_running = set(), set(), True
            self._totals.add(page.total)
            self._latest_total = page.total
            self._are_totals_running &= page.total <= self.rows + 1
            self._kinds.add(page.total_kind)

    def settle_lookalikes(self, *, is_order_steady: bool) -> None:
        """Take the rows that came again for twins, if their order and the count allow it."""
        doubted, count = self.lookalikes.total(), self.count
        fits = count is None or self._accounted(self.held.total()) + doubted <= count
        if is_order_steady and fits and len(self.totals) < 2:
            for number in self.lookalikes.elements():
                self.held.add(number)
        else:
            self.repeats += doubted
        self.lookalikes = Counter()

    def verdict(self, records: int, depth: int, *, is_steady: bool = False) -> Completeness:
        """What the finished pass proves.

        `records` were found by this pass and by any others through an unchanged list. `depth` is
        the most rows that any query has listed. `is_steady` says that the pass before was the same.
        """
        accounted, count = self._accounted(records), self.count
        if count is not None and accounted >= count:
            # More records than it counts, in several orders, show that the count is a limit.
            is_outgrown = accounted > count and records > self.held.total()
            if accounted == count == self.places + 1:
                return MAY_BE_CAPPED  # it may only count as far as the next page
            return LEAVES_OUT if is_outgrown else COUNT_REACHED
        return (
            self._fault_of_order(records, is_steady=is_steady)
            or self._shortfall(accounted)
            or self._verdict_on_end(depth)
        )

    def _fault_of_order(self, records: int, *, is_steady: bool) -> Completeness | None:
        """What shows that records have fallen between the pages, if anything."""
        if self._has_gap:
            return SKIPPING
        if len(self.totals) > 1 and self._kinds == {"exact"} and not is_steady:
            return CHANGING
        if self._pinned and len(self.pages) == 2 and not is_steady:
            return UNSTABLE  # a row may head both by chance
        # Pages that always overlap skip nothing. In one pass, a new record looks the same.
        is_overlap = is_steady and self._overlap == self.repeats
        is_short = records - len(self._pinned) < self.places
        return UNSTABLE if self.repeats and not is_overlap and is_short else None

    def _shortfall(self, accounted: int) -> Completeness | None:
        """The verdict on a list that has fewer records than it states, if it has."""
        stated = max(self.totals, default=0)
        if self._totals and not self.totals and self._latest_total > self.places:
            return partial("cut_short", "its last page counts more hits than it gave")
        if self.count is not None:
            return partial("cut_short", f"it gave {accounted} of the {stated} hits that it states")
        if "at_least" in self._kinds:
            detail = f"it gave {accounted} hits, and states that there are more"
            return partial("cut_short", detail) if accounted <= stated or self._says_cut else None
        if accounted >= stated or not ("about" in self._kinds or len(self.totals) > 1):
            return None
        if accounted < _NEAR_ESTIMATE * stated:
            return partial("cut_short", f"it gave {accounted} of about {stated} hits")
        return ESTIMATED

    def _verdict_on_end(self, depth: int) -> Completeness:
        """What the last page proves, where no count does."""
        if self.end == "dead_link" and self.is_last_page_full:
            return DEAD_LINK
        if self.end == "dead_link" and self.rows + 1 == self._known_size:
            return MAY_BE_CAPPED  # the known size may count a pinned row
        is_ragged = len({len(page) for page in self.pages[:-1]}) > 1
        if is_ragged and self.end in ("dead_link", "nothing"):
            return MAY_BE_CAPPED  # where any page may be short, a short one is no end
        if self.is_last_page_full and self.end == "nothing":
            return MAY_BE_CAPPED  # or the search may have expired, however deep others go
        is_doubtful = self.ends_at_usual_limit or (len(self.pages) == 1 and self.end == "no_next")
        return MAY_BE_CAPPED if is_doubtful and self.rows >= depth else LAST_PAGE

    def _accounted(self, records: int) -> int:
        """The hits of the source's count that so many records account for."""
        return records - len(self._pinned) + self._listed_twice

    def _pinned_in(self, numbers: Sequence[int]) -> set[int]:
        """The rows that head every page alike, whatever else it lists."""
        head = self._head_of(numbers[:-1])
        return set(takewhile(lambda number: self.held[number] == 1, head))

    def _head_of(self, numbers: Sequence[int]) -> list[int]:
        """The rows that the page begins with, as all before it do."""
        pairs = takewhile(lambda pair: pair[0] == pair[1], zip(self._head, numbers, strict=False))
        return [number for number, _ in pairs]

    def _overlap_with(self, numbers: Sequence[int]) -> int:
        """How many of the page's first rows were the last of the page before."""
        before = self.pages[-1] if self.pages else ()
        if numbers[0] not in before:
            return 0
        tail = before[before.index(numbers[0]) :]
        return len(tail) if list(tail) == list(numbers[: len(tail)]) else 0


def is_round(rows: int) -> bool:
    """Whether a source might cut every list at just so many rows."""
    return rows % 5 == 0 or rows in _OTHER_LIMITS


def _is_usual_page_size(rows: int) -> bool:
    return is_round(rows) or rows % 12 == 0 or rows in (8, 16)
