"""A source in memory, with the habits of real ones. The benchmark uses it too."""

from dataclasses import dataclass

from formhunter.common.text import fold, words
from formhunter.harvest import Entry


@dataclass(frozen=True)
class Habits:
    page_size: int = 20
    substrings: bool = False
    lists_all: bool = False
    shortest: int = 1
    stop_words: tuple = ()
    stop_words_match_all: bool = False
    cap: int | None = None
    totals: str = "exact"  # or "none", "running", "inflated", "capped"


class Source:
    def __init__(self, records, searched, habits):
        """`searched` is the text that each record is found by."""
        self.records, self.habits = records, habits
        self._texts = [fold(text) if habits.substrings else set(words(text)) for text in searched]

    def hits(self, query):
        habits, term = self.habits, query.words
        if query.choices:
            ((name, value),) = query.choices
            return [record for record in self.records if record.fields[name] == value]
        if not term:
            return self.records if habits.lists_all else []
        if term in habits.stop_words:
            return self.records if habits.stop_words_match_all else []
        if len(term) < habits.shortest:
            return []
        return [r for r, text in zip(self.records, self._texts, strict=True) if term in text]

    def answer(self, step):
        hits, size = self.hits(step.query), self.habits.page_size
        reachable, end = hits[: self.habits.cap], step.page * size
        total = {
            "exact": len(hits),
            "running": min(len(hits), end + 1),
            "inflated": 3 * len(hits),
            "capped": len(reachable),
        }.get(self.habits.totals)
        return Entry(step, tuple(reachable[end - size : end]), total, end < len(reachable))

    def harvest(self, planner, budget):
        """Yields each entry with its new records."""
        for _ in range(budget):
            if planner.step is None:
                return
            entry = self.answer(planner.step)
            yield entry, planner.observe(entry)
