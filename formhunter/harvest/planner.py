"""Which page of which query to ask for next, and whether the source is held whole."""

from collections import Counter
from collections.abc import Iterator, Sequence

from formhunter.common.text import words
from formhunter.harvest.coverage import Coverage, combined
from formhunter.harvest.explorer import Explorer, Findings
from formhunter.harvest.model import Choices, Division, Entry, HarvestStep, Scope
from formhunter.results.model import Record
from formhunter.sources.completeness import NOT_FINISHED, Completeness
from formhunter.sources.deduplication import RecordDeduplicator

_OPTIONS_TRIED = 3
"""So many options that add nothing to "any" show that it covers them all."""

NO_WORDS = Completeness("complete", "no_words", "a query of only symbols finds nothing")
EVERY_PART = Completeness("complete", "every_part", "every part of it was listed to its end")
REFUSED_CHOICE = Completeness(
    "unknown", "choice_refused", "a choice of its form may narrow it, and could not be changed"
)


class Planner:
    """Chooses a harvest's next request, going through the parts of the source in turn.

    Ask for `step`, give its answer to `observe`, and repeat until there is no step. It also takes
    in the answers to steps that it did not choose, so any journal of entries resumes it.
    """

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._register = RecordDeduplicator()
        self._given = 0
        self._findings = Findings()
        self._explorers: dict[Choices, Explorer] = {}
        self._first_pages: dict[str, tuple[list[int], int | None]] = {}
        """The rows and the total for each query's words, with every default kept."""
        self._skipped: dict[Choices, Completeness | None] = {}
        """The parts that are left after their first page, with any doubt that remains."""
        self._covered_options: Counter[str] = Counter()
        self._idle_fields: set[str] = set()
        self._visited: list[Choices] = []
        self._has_no_words = bool(scope.only and scope.takes_words and not words(scope.only))
        self._parts = iter(()) if self._has_no_words else self._parts_of(scope.divisions)
        self._part: Choices | None = next(self._parts, None)
        self.step: HarvestStep | None = self._next_step()

    @property
    def queries(self) -> int:
        return sum(len(explorer.runs) for explorer in self._explorers.values())

    def hold(self, records: Sequence[Record], query: str) -> list[Record]:
        """Take in records that are to prove nothing, and return those that are new."""
        return self._new(records, self._register.enter(records, query))

    def observe(self, entry: Entry) -> list[Record]:
        """Take in the answer to a step, and return the records that are new."""
        step = entry.step
        numbers = self._register.enter(entry.records, step.query.words)
        explorer = self._explorer(step.part)
        if step.part and not explorer.runs:
            self._judge_part(entry, numbers)
        elif not step.part and step.page == 1 and not step.query.choices:
            self._first_pages[step.query.words] = numbers, entry.total
        explorer.observe(entry, numbers)
        self.step = self._next_step()
        return self._new(entry.records, numbers)

    def has_had(self, entry: Entry) -> bool:
        """Whether the query under way has already shown all of the entry's records."""
        explorer = self._explorers[entry.step.part]
        numbers = self._register.enter(entry.records, entry.step.query.words)
        return all(explorer.numbers.get(number) in explorer.runs[-1].hits for number in numbers)

    def ask_again(self, step: HarvestStep) -> None:
        """Forget that a query found nothing, as the source may have been down."""
        self._skipped.pop(step.part, None)
        self._explorers[step.part].ask_again(step)
        self.step = self._next_step()

    def completeness(self) -> Completeness:
        if self._has_no_words:
            return NO_WORDS
        if self.step:
            return NOT_FINISHED
        ends = [explorer.completeness() for explorer in self._explored()]
        ends += filter(None, self._skipped.values())
        worst = min(ends, key=lambda end: (not end.is_partial, end.is_complete))
        return EVERY_PART if worst.is_complete and len(ends) > 1 else worst

    def coverage(self) -> Coverage:
        is_last = self._part is None or not self._scope.divisions
        are_all = is_last and not any(self._skipped.values())
        parts = [explorer.coverage() for explorer in self._explored()]
        return combined(self._given, parts, are_all=are_all)

    def _new(self, records: Sequence[Record], numbers: Sequence[int]) -> list[Record]:
        new = []
        for number, record in zip(numbers, records, strict=True):
            if number == self._given:
                new.append(record)
                self._given += 1
        return new

    def _explorer(self, part: Choices) -> Explorer:
        if part not in self._explorers:
            self._explorers[part] = Explorer(self._scope, part, self._findings)
        return self._explorers[part]

    def _explored(self) -> list[Explorer]:
        parts = self._visited if self._part is None else [*self._visited, self._part]
        return [self._explorers[part] for part in parts if part not in self._skipped]

    def _next_step(self) -> HarvestStep | None:
        while self._part is not None:
            explorer = self._explorer(self._part)
            if self._part not in self._skipped:
                if explorer.step:
                    return explorer.step
                explorer.conclude()
            self._visited.append(self._part)
            self._part = next(self._parts, None)
        return next((explorer.step for explorer in self._explored() if explorer.step), None)

    def _parts_of(self, divisions: Sequence[Division]) -> Iterator[Choices]:
        """Every combination of values, defaults first. It heeds what is learned meanwhile."""
        if not divisions:
            yield ()
            return
        first, *rest = divisions
        yield from self._parts_of(rest)
        for value in first.values:
            for choices in self._parts_of(rest):
                if first.name in self._idle_fields:
                    return
                yield ((first.name, value), *choices)

    def _judge_part(self, entry: Entry, numbers: list[int]) -> None:
        """Skip a part whose first page shows that it adds nothing to the default part."""
        part = entry.step.part
        (name, _), *others = part
        division = next((each for each in self._scope.divisions if each.name == name), None)
        if division is None or others:
            return
        if entry.failed and division.kind == "may_narrow":
            self._skipped[part] = REFUSED_CHOICE
        default = self._explorers[()]
        if not numbers or not default.numbers.keys() >= set(numbers):
            self._covered_options[name] -= len(division.values) if numbers else 0
            return
        first, total = self._first_pages.get(entry.step.query.words, ([], None))
        if entry.end:
            is_covered = entry.end.is_complete
        elif entry.total and total and entry.total_kind == "exact":
            is_covered = len(numbers) + 1 < entry.total <= total
        else:
            is_covered = division.kind == "open" or (division.kind, numbers) == (
                "may_narrow",
                first,
            )
        if not (is_covered and (entry.end or not default.completeness().is_partial)):
            return
        self._skipped[part] = None
        self._covered_options[name] += 1
        is_ignored = division.kind == "may_narrow" and (numbers, entry.total) == (first, total)
        is_open = division.kind == "open" and self._covered_options[name] >= _OPTIONS_TRIED
        if is_ignored or (is_open and default.completeness().is_complete):
            self._idle_fields.add(name)
