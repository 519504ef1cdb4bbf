"""Which page of which query to ask for next, and how much of the source is held."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from formhunter.common.text import fold, is_unspaced
from formhunter.common.word_lists import word_lists
from formhunter.harvest.model import Entry, HarvestQuery, HarvestStep, Scope
from formhunter.harvest.terms import FIELD, TITLE, Terms
from formhunter.results.model import Record
from formhunter.sources.deduplication import RecordDeduplicator

_BLANKET = "blanket"
_OPENER = "opener"
_HAN = "han"
_PART = "part"
_FILTER = "filter"
_DRY_PAGES = 40
_CONFIRMATIONS = 6
_MEMORY = 0.7
_SAMPLE = 300
_LEAST_SAMPLE = 10


@dataclass
class QueryProgress:
    """How far one query has been paged, and what it has brought."""

    query: HarvestQuery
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


@dataclass(frozen=True, slots=True)
class Coverage:
    """An estimate of the share of a source that has been harvested, with its basis."""

    records: int
    estimated_total: int | None = None
    basis: Literal["stated_total", "last_page", "recapture", "unknown"] = "unknown"

    @property
    def share(self) -> float | None:
        if self.estimated_total is None:
            return None
        return self.records / self.estimated_total if self.estimated_total else 1.0


class Planner:
    """Chooses a harvest's next request.

    Ask for `step`, give its answer to `observe`, and repeat until there is no step.
    The same scope and entries always lead to the same state, so a journal of entries resumes it.
    """

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._register = RecordDeduplicator()
        self._terms = Terms()
        self._listed = _listed_queries(scope)
        self._runs: list[QueryProgress] = []
        self._asked: set[HarvestQuery] = set()
        self._rates: dict[str, float] = {}
        """The new records a request that each family of queries has lately brought."""
        self._going_rate = 0.0
        self._dry_pages = 0
        self._confirmations = 0
        self._listed_at_once = 0
        self._deepest = 0
        self._broadest = 0, ""
        self._has_han = False
        self._family = ""
        self.step: HarvestStep | None = self._open_query()

    @property
    def queries(self) -> int:
        return len(self._runs)

    def observe(self, entry: Entry) -> list[Record]:
        """Take in the answer to `step`, and return the records that are new."""
        query, held = entry.step.query, len(self._register)
        if entry.step.page == 1:
            self._asked.add(query)
            self._terms.strike(query.words)
            expected = self._terms.holders("" if query.choices else query.words, self._family)
            if self._listed.get(self._family):
                self._listed[self._family].popleft()
            self._runs.append(QueryProgress(query, self._family, expected, held))
        run = self._runs[-1]
        numbers = self._register.enter(entry.records, query.words)
        new: list[Record] = []
        for number, record in zip(numbers, entry.records, strict=True):
            if number == held + len(new):
                new.append(record)
                self._terms.add(record)
                self._has_han |= is_unspaced(record.title)
        for number in run.add_page(numbers, entry.total, entry.has_next or entry.failed):
            if number < held:
                self._terms.recapture(number)
        run.has_next |= entry.failed
        self._terms.page_size = max(self._terms.page_size, len(numbers))
        self._dry_pages = 0 if new else self._dry_pages + 1
        if run.has_next and not entry.failed and self._is_worth_paging(run):
            self.step = HarvestStep(query, entry.step.page + 1)
        else:
            self._learn_from(run)
            self.step = self._open_query()
        return new

    def coverage(self) -> Coverage:
        if self._scope.only is not None and self._runs and not self._listed[_PART]:
            return of_query(len(self._register), self._runs)
        if self._listed.get(_PART):
            return Coverage(len(self._register))  # of the other parts nothing is known
        return of_source(len(self._register), self._runs)

    def _is_worth_paging(self, run: QueryProgress) -> bool:
        if run.family == _PART:
            return True
        return run.deserves_next_page(self._going_rate, self._terms.page_size)

    def _learn_from(self, run: QueryProgress) -> None:
        if run.is_cut_short and run.rows >= self._deepest:
            self._terms.cap = run.rows or None
        elif run.rows > self._deepest:
            self._terms.cap = None
        self._deepest = max(self._deepest, run.rows)
        if run.family == _BLANKET and not run.has_next and not run.is_cut_short:
            self._listed_at_once = max(self._listed_at_once, len(run.hits))
        if len(run.hits) > self._broadest[0] and not (run.query.choices or run.query.box):
            self._broadest = len(run.hits), run.query.words
        self._confirmations = 0 if any(run.gains) else self._confirmations + bool(run.hits)
        if not run.held_before:
            return
        # A term that fails to bring back its own records is of a family that is not searched.
        is_missed = not run.hits or (not run.has_next and len(run.hits) < len(run.expected) / 2)
        before = self._rates.get(run.family, run.rate or self._going_rate or 1.0)
        memory = _MEMORY / 3 if is_missed else _MEMORY
        self._rates[run.family] = memory * before + (1 - memory) * run.rate
        if run.hits:
            self._going_rate += (1 - _MEMORY) * (run.rate - self._going_rate)

    def _open_query(self) -> HarvestStep | None:
        offers = self._offers()
        held = len(self._register)
        # A blanket query gave all that is held: a few others suffice to show that there is no more.
        seems_whole = 0 < held == self._listed_at_once
        is_confirmed = seems_whole and self._confirmations >= _CONFIRMATIONS
        if is_confirmed or (held and self._dry_pages >= _DRY_PAGES):
            offers = {family: query for family, query in offers.items() if family == _PART}
        if not offers:
            return None
        if not held:
            self._family = next(iter(offers))
        elif seems_whole and self._confirmations and TITLE in offers:
            self._family = TITLE
        else:
            self._family = max(offers, key=lambda family: self._rates.get(family, float("inf")))
        return HarvestStep(offers[self._family])

    def _offers(self) -> dict[str, HarvestQuery]:
        offers = {}
        for family, queries in self._listed.items():
            while queries and queries[0] in self._asked:
                queries.popleft()
            if queries:
                offers[family] = replace(queries[0], words=self._words_in(family))
        if self._listed_at_once > self._terms.page_size:
            offers.pop(_BLANKET, None)
        if not self._has_han:
            offers.pop(_HAN, None)
        if self._scope.takes_words and self._scope.only is None:
            for family, term in self._terms.best().items():
                offers[family] = HarvestQuery(
                    term, box=self._scope.boxes.get(family.removeprefix(FIELD))
                )
        return offers

    def _words_in(self, family: str) -> str:
        """Options go with the broadest query so far, since the empty one may be refused."""
        query = self._listed[family][0]
        return self._broadest[1] if query.choices and not query.words else query.words


def of_query(records: int, runs: Sequence[QueryProgress]) -> Coverage:
    """One query, asked of each part of the source."""
    if any(run.has_next and run.total is None for run in runs):
        return Coverage(records)
    unread = sum(max(0, run.total - len(run.hits)) for run in runs if run.total)
    is_stated = any(run.total for run in runs)
    return Coverage(records, records + unread, "stated_total" if is_stated else "last_page")


def of_source(records: int, runs: Sequence[QueryProgress]) -> Coverage:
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


def _listed_queries(scope: Scope) -> dict[str, deque[HarvestQuery]]:
    if scope.only is not None:
        parts = scope.parts if scope.takes_words else ()
        return {_PART: deque(HarvestQuery(scope.only, choices) for choices in parts or [()])}
    options = {
        _PART: deque(HarvestQuery(choices=choices) for choices in scope.parts),
        _FILTER: deque(HarvestQuery(choices=choices) for choices in scope.filters),
    }
    if not scope.takes_words:
        return {_BLANKET: deque([HarvestQuery()]), **options}
    lists = word_lists("harvest")["openers"]
    openers = [*lists["common"], *map(fold, scope.hints), *lists["reserve"]]
    return {
        _BLANKET: deque(map(HarvestQuery, lists["blankets"])),
        _OPENER: deque(map(HarvestQuery, openers)),
        _HAN: deque(map(HarvestQuery, lists["han"])),
        **options,
    }


def _by_recapture(records: int, runs: Sequence[QueryProgress]) -> int | None:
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
