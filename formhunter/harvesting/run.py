"""The pages of one query, and whether the next is worth a request."""

import math
from dataclasses import dataclass, field

from formhunter.harvesting.model import Query


@dataclass
class Run:
    query: Query
    family: str
    expected: frozenset[int]
    """The records already held that show the query's term."""
    held_before: int
    hits: set[int] = field(default_factory=set)
    rows: int = 0
    gains: list[int] = field(default_factory=list)
    """The new records of each page."""
    unexpected: int = 0
    """Hits already held that do not show the term: it matched something hidden, or was ignored."""
    total: int | None = None
    """As stated, unless that only counts up to the next page."""
    has_next: bool = True

    @property
    def rate(self) -> float:
        return sum(self.gains) / len(self.gains)

    @property
    def is_cut_short(self) -> bool:
        return not self.has_next and self.total is not None and self.rows < 0.9 * self.total

    def add_page(self, numbers: list[int], total: int | None, has_next: bool) -> set[int]:
        """Returns the hits that no earlier page of this query had."""
        fresh = set(numbers) - self.hits
        self.hits |= fresh
        self.rows += len(numbers) if fresh else 0
        self.gains.append(sum(number >= self.held_before for number in fresh))
        self.unexpected += sum(n < self.held_before and n not in self.expected for n in fresh)
        # Past their last page, some sources show that page again.
        self.has_next = has_next and bool(fresh)
        if total is not None and fresh:
            is_running_count = has_next and total <= self.rows + 1
            self.total = None if is_running_count else total
        return fresh

    def deserves_next_page(self, going_rate: float, page_size: int) -> bool:
        """`going_rate` is the new records a request that another query should bring."""
        wanted = max(0.4 * going_rate, 0.5)
        recent = self.gains[-3:]
        if sum(recent) / len(recent) >= wanted or self.gains[-1] >= wanted:
            return True
        # In a fixed order the records already held come first, and the new ones after them.
        held_seen = len(self.hits) - sum(self.gains)
        shown_share = (held_seen - self.unexpected + 1) / (held_seen + 1)
        held = min(self.held_before, (len(self.expected) + 1) / shown_share)
        held_ahead = max(0.0, held - held_seen)
        if self.total is None:
            return len(self.gains) < 2 or 0 < held_ahead <= page_size
        ahead = self.total - self.rows
        return ahead > 0 and (ahead - held_ahead) / math.ceil(ahead / page_size) >= wanted
