"""How far one query of a harvest has been paged, and what it has brought."""

import math
from dataclasses import dataclass, field

from formhunter.harvest.model import Entry, HarvestQuery
from formhunter.sources.completeness import Completeness
from formhunter.sources.numbers import NumberSet


@dataclass
class QueryProgress:
    """The pages of one query so far. Records are numbered in the order in which they came."""

    query: HarvestQuery
    family: str
    expected: NumberSet
    """The records already held that show the query's term."""
    held_before: int
    hits: NumberSet = field(default_factory=NumberSet)
    recaptured: int = 0
    """How many of the hits were held before."""
    gains: list[int] = field(default_factory=list)
    """The new records of each page."""
    total: int | None = None
    """As stated, unless that only counts up to the next page."""
    is_total_exact: bool = False
    end: Completeness | None = None
    """The walk's verdict, unless the query was left before its end."""
    has_failed: bool = False

    @property
    def rate(self) -> float:
        return sum(self.gains) / len(self.gains)

    @property
    def count(self) -> int | None:
        """The total, if it is stated as exact."""
        return self.total if self.is_total_exact else None

    @property
    def is_cut_short(self) -> bool:
        return bool(self.hits and self.end and self.end.is_partial)

    def add_page(self, numbers: list[int], entry: Entry) -> set[int]:
        """Returns the hits that no earlier page of this query had."""
        fresh = {number for number in numbers if number not in self.hits}
        self.hits.update(fresh)
        self.gains.append(sum(number >= self.held_before for number in fresh))
        self.recaptured += len(fresh) - self.gains[-1]
        self.end, self.has_failed = entry.end, entry.failed
        if entry.total is not None and fresh:
            is_running = self.total is None and not entry.end and entry.total <= len(self.hits) + 1
            self.total = None if is_running else entry.total
            self.is_total_exact = entry.total_kind == "exact"
        return fresh

    def deserves_next_page(self, going_rate: float, page_size: int) -> bool:
        """`going_rate` is the new records a request that another query should bring."""
        wanted = max(0.4 * going_rate, 0.5)
        recent = self.gains[-3:]
        if sum(recent) / len(recent) >= wanted or self.gains[-1] >= wanted:
            return True
        # In a fixed order the records already held come first, and the new ones after them.
        shown_share = (len(self.hits & self.expected) + 1) / (self.recaptured + 1)
        held = min(self.held_before, (len(self.expected) + 1) / shown_share)
        held_ahead = max(0.0, held - self.recaptured)
        if self.count is None:
            return len(self.gains) < 2 or 0 < held_ahead <= page_size
        ahead = self.count - len(self.hits)
        return ahead > 0 and (ahead - held_ahead) / math.ceil(ahead / page_size) >= wanted
