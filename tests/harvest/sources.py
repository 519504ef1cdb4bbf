"""A source in memory, with the habits of real ones. The benchmark uses it too."""

from dataclasses import dataclass

from formhunter.common.text import fold, words
from formhunter.harvest import Entry
from formhunter.results.model import ResultPage
from formhunter.sources.completeness import NO_HITS, UNCONFIRMED, Tally


@dataclass(frozen=True)
class Habits:
    page_size: int = 20
    substrings: bool = False
    lists_all: bool = False
    featured: int | None = None
    """How many records the empty query lists, if not all."""
    shortest: int = 1
    stop_words: tuple = ()
    stop_words_match_all: bool = False
    cap: int | None = None
    totals: str = "exact"  # or "none", "running", "inflated", "capped"
    defaults: tuple = ()
    """Fields, each with the value that a query is narrowed to unless it chooses another."""


class Source:
    def __init__(self, records, searched, habits):
        """`searched` is the text that each record is found by."""
        self.records, self.habits = records, habits
        self._texts = [fold(text) if habits.substrings else set(words(text)) for text in searched]
        self._depth = 0

    def hits(self, query, part=()):
        found = self._matching(query.words)
        for name, value in dict((*self.habits.defaults, *part, *query.choices)).items():
            found = [record for record in found if record.fields.get(name, value) == value]
        return found

    def _matching(self, term):
        habits = self.habits
        if not term:
            return self.records[: habits.featured] if habits.lists_all else []
        if term in habits.stop_words:
            return self.records if habits.stop_words_match_all else []
        if len(term) < habits.shortest:
            return []
        return [r for r, text in zip(self.records, self._texts, strict=True) if term in text]

    def answer(self, step):
        hits, size = self.hits(step.query, step.part), self.habits.page_size
        reachable, end = hits[: self.habits.cap], step.page * size
        if not hits:
            return Entry(step, total=0, end=UNCONFIRMED if step.effort == "glance" else NO_HITS)
        total = {
            "exact": len(hits),
            "running": min(len(hits), end + 1),
            "inflated": 3 * len(hits),
            "capped": len(reachable),
        }.get(self.habits.totals)
        verdict = self._verdict(len(reachable), total) if end >= len(reachable) else None
        return Entry(step, tuple(reachable[end - size : end]), total, end=verdict)

    def _verdict(self, rows, total):
        tally, size = Tally(), self.habits.page_size
        for start in range(0, rows, size):
            numbers = range(start, min(rows, start + size))
            tally.add(numbers, [True] * len(numbers), ResultPage(total=total))
        verdict = tally.verdict(rows, self._depth)
        self._depth = max(self._depth, rows)
        return verdict

    def harvest(self, planner, budget):
        """Yields each entry with its new records."""
        for _ in range(budget):
            if planner.step is None:
                return
            entry = self.answer(planner.step)
            yield entry, planner.observe(entry)
