"""How many records a source has: a range, which is left open where nothing bounds it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from formhunter.harvest.progress import QueryProgress

Basis = Literal["stated_total", "last_page", "recapture", "unknown"]

_SAMPLE = 300
_LEAST_MARKED = 30
_LEAST_RECAPTURED = 0.9
"""While the latest hits are less often held than this, recapture is too biased to bound a size."""
_BIAS = 5
"""How many records may be missing for each that recapture shows to be."""
_UNREACHED = 0.15
"""The records that no word may lead to, as a share of those held."""


@dataclass(frozen=True, slots=True)
class Coverage:
    """The records held, and the least and the most that the source is thought to have."""

    records: int
    least: int
    most: int | None = None
    basis: Basis = "unknown"

    @property
    def share(self) -> float | None:
        """The least share that is held, if that is known."""
        return None if self.most is None else self._share_of(self.most)

    @property
    def best_share(self) -> float:
        return self._share_of(self.least)

    def _share_of(self, total: int) -> float:
        return self.records / total if total else 1.0


def combined(records: int, parts: Sequence[Coverage], *, are_all: bool) -> Coverage:
    """The coverage of a source, from those of its parts, which may overlap."""
    least = max([records, *(each.least for each in parts)])
    missing = [each.most - each.records for each in parts if each.most is not None]
    if not are_all or len(missing) < len(parts):
        return Coverage(records, least)
    bases = {each.basis for each in parts if each.most}
    surest_last: tuple[Basis, ...] = "recapture", "last_page", "stated_total"
    basis: Basis = next((each for each in surest_last if each in bases), "last_page")
    return Coverage(records, least, records + sum(missing), basis)


def missing_by_recapture(records: int, runs: Sequence[QueryProgress]) -> int | None:
    """The Lincoln-Petersen estimate of the records not held. It tends to be too low.

    The latest queries are the second catch; all that was held before them is marked.
    """
    caught = marked = 0
    estimate = 0.0
    for run in reversed(runs):
        if caught >= _SAMPLE:
            break
        if run.held_before and run.hits:
            # The record that a term was taken from is bound to come back.
            free = len(run.hits) - bool(run.expected & run.hits)
            caught += free
            marked += free - sum(run.gains)
            estimate += free * run.held_before
    if marked < max(_LEAST_MARKED, _LEAST_RECAPTURED * caught):
        return None
    return max(0, round(estimate / marked) - records)


def most_by_recapture(records: int, runs: Sequence[QueryProgress]) -> int | None:
    """The most records that a source is likely to have, if its queries overlap enough to tell."""
    missing = missing_by_recapture(records, runs)
    if missing is None:
        return None
    return records + _BIAS * missing + math.ceil(_UNREACHED * records)
