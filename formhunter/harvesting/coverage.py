"""How much of a source a harvest holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from formhunter.harvesting.run import Run

_SAMPLE = 300
_LEAST_SAMPLE = 10


@dataclass(frozen=True, slots=True)
class Coverage:
    records: int
    estimated_total: int | None = None
    basis: Literal["stated_total", "last_page", "recapture", "unknown"] = "unknown"

    @property
    def share(self) -> float | None:
        if self.estimated_total is None:
            return None
        return self.records / self.estimated_total if self.estimated_total else 1.0


def of_query(records: int, runs: Sequence[Run]) -> Coverage:
    """One query, asked of each part of the source."""
    if any(run.has_next and run.total is None for run in runs):
        return Coverage(records)
    unread = sum(max(0, run.total - len(run.hits)) for run in runs if run.total)
    is_stated = any(run.total for run in runs)
    return Coverage(records, records + unread, "stated_total" if is_stated else "last_page")


def of_source(records: int, runs: Sequence[Run]) -> Coverage:
    """The greater of the largest stated total and the Lincoln-Petersen estimate."""
    if not records:
        return Coverage(0)
    stated = max((run.total or 0 for run in runs), default=0)
    recaptured = _by_recapture(records, runs)
    is_whole = any(not run.query.words and not run.query.choices and run.total for run in runs)
    if stated >= max(records, recaptured or 0) and (recaptured or is_whole):
        return Coverage(records, stated, "stated_total")
    if recaptured:
        return Coverage(records, max(stated, recaptured), "recapture")
    return Coverage(records)


def _by_recapture(records: int, runs: Sequence[Run]) -> int | None:
    """The latest queries are the second catch; all that was held before them is marked."""
    caught = marked = 0
    estimate = 0.0
    for run in reversed(runs):
        if caught >= _SAMPLE:
            break
        if run.held_before and run.hits:
            # The record that a term was taken from is bound to come back.
            bound = bool(run.expected & run.hits)
            caught += len(run.hits) - bound
            marked += len(run.hits) - bound - sum(run.gains)
            estimate += (len(run.hits) - bound) * run.held_before
    return max(records, round(estimate / marked)) if marked >= _LEAST_SAMPLE else None
