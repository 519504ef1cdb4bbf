"""Which page of which query to ask for next, and whether the source is held whole."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_

from formhunter.common.text import words
from formhunter.harvest.coverage import Coverage, combined
from formhunter.harvest.explorer import Explorer, Findings
from formhunter.harvest.model import Choices, Division, Entry, HarvestStep, Scope
from formhunter.harvest.progress import QueryProgress
from formhunter.recipes.filters import LEFT_OUT
from formhunter.results.model import Record
from formhunter.sources.completeness import NOT_FINISHED, Completeness, worst
from formhunter.sources.deduplication import RecordDeduplicator
from formhunter.sources.numbers import NumberSet

_OPTIONS_TRIED = 3
"""So many options that change nothing, or add nothing to "any", speak for the rest."""

NO_WORDS = Completeness("complete", "no_words", "a query of only symbols finds nothing")
EVERY_PART = Completeness("complete", "every_part", "every part of it was listed to its end")
REFUSED_CHOICE = Completeness(
    "unknown", "choice_refused", "a choice of its form may narrow it, and could not be changed"
)
MAY_HAVE_TWINS = Completeness(
    "unknown", "may_have_twins", "its parts show rows alike, which may be one record or several"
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
        self._divisions = {division.name: division for division in scope.divisions}
        self._first_pages: dict[tuple[Choices, str], tuple[list[int], int | None]] = {}
        """The rows and the total for each part and each query's words."""
        self._lookalikes: dict[Choices, HarvestStep] = {}
        """The parts that begin and count as their base does, each with its first step."""
        self._unlinked = NumberSet()
        self._skipped: dict[Choices, Completeness | None] = {}
        """The parts that are left after their first page, with any doubt that remains."""
        self._repeats: set[Choices] = set()
        """The parts that are their base over again, or that a box has only narrowed."""
        self._covered_options: Counter[str] = Counter()
        self._idle_fields: set[str] = set()
        self._visited: list[Choices] = []
        self._has_no_words = bool(scope.only and scope.takes_words and not words(scope.only))
        parts = iter(scope.parts) if scope.parts else self._parts_of((), scope.divisions)
        self._parts = iter(()) if self._has_no_words else parts
        self._part: Choices | None = next(self._parts, None)
        self.step: HarvestStep | None = self._next_step()

    @property
    def queries(self) -> int:
        return sum(len(explorer.runs) for explorer in self._explorers.values())

    def widen(self, scope: Scope) -> None:
        """Go on with a scope that has further divisions. No part is read twice."""
        self._scope = scope
        self._divisions = {division.name: division for division in scope.divisions}
        self._visited, self._parts = [], self._parts_of((), scope.divisions)
        self._part = next(self._parts)
        self.step = self._next_step()

    def hold(self, records: Sequence[Record], query: str) -> list[Record]:
        """Take in records that are to prove nothing, and return those that are new."""
        return self._new(records, self._register.enter(records, query))

    def observe(self, entry: Entry) -> list[Record]:
        """Take in the answer to a step, and return the records that are new."""
        step = entry.step
        numbers = self._register.enter(entry.records, step.query.words)
        explorer = self._explorer(step.part)
        is_first = not explorer.runs
        if step.page == 1 and not step.query.choices:
            self._first_pages[step.part, step.query.words] = numbers, entry.total
        self._unlinked.update(n for n, r in zip(numbers, entry.records, strict=True) if not r.url)
        explorer.observe(entry, numbers)
        if step.part in self._lookalikes:
            self._judge_lookalike(step)
        elif step.part and is_first and step.part[-1][0] in self._divisions:
            self._judge_part(entry, numbers)
        self.step = self._next_step()
        return self._new(entry.records, numbers)

    def has_had(self, entry: Entry) -> bool:
        """Whether the query under way has already shown all of the entry's records."""
        explorer = self._explorers[entry.step.part]
        numbers = self._register.enter(entry.records, entry.step.query.words)
        is_held = explorer.numbers.issuperset(numbers)
        return is_held and all(explorer.places[each] in explorer.runs[-1].hits for each in numbers)

    def hits_so_far(self, step: HarvestStep) -> int:
        """How many records the step's query has shown."""
        return len(self._explorers[step.part].runs[-1].hits)

    def ask_again(self, step: HarvestStep) -> None:
        """Forget that a query found nothing or failed, as the source may have been down."""
        self._skipped.pop(step.part, None)
        self._repeats.discard(step.part)
        self._explorer(step.part).ask_again(step)
        self.step = self._next_step()

    def completeness(self) -> Completeness:
        if self._has_no_words:
            return NO_WORDS
        if self.step:
            return NOT_FINISHED
        ends = [explorer.completeness() for explorer in self._explored()]
        ends += filter(None, self._skipped.values())
        ends += [MAY_HAVE_TWINS] * self._may_have_twins()
        end = worst(ends)
        return EVERY_PART if end.is_complete and len(ends) > 1 else end

    def coverage(self) -> Coverage:
        is_last = self._part is None or not (self._scope.divisions or self._scope.parts)
        are_all = is_last and not (any(self._skipped.values()) or self._may_have_twins())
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
                self._judge_whole_part(self._part)
            self._visited.append(self._part)
            self._part = next(self._parts, None)
        return next((explorer.step for explorer in self._explored() if explorer.step), None)

    def _parts_of(self, base: Choices, divisions: Sequence[Division]) -> Iterator[Choices]:
        """The base, then its combinations with these values. It heeds what is learned meanwhile."""
        yield base
        if base in self._repeats:
            return
        for place, division in reversed(list(enumerate(divisions))):
            for value in division.values:
                if division.name not in self._idle_fields:
                    part = (*base, (division.name, value))
                    yield from self._parts_of(part, divisions[place + 1 :])

    def _judge_part(self, entry: Entry, numbers: list[int]) -> None:
        """Skip a part that adds nothing to its base: the same part without its last choice.

        Parts may overlap, so a first page that is held shows this only beside other evidence.
        """
        step, part = entry.step, entry.step.part
        division, base = self._divisions[part[-1][0]], self._explorer(part[:-1])
        if entry.failed and division.kind in ("may_narrow", "unticked"):
            self._skipped[part] = REFUSED_CHOICE
            self._repeats.add(part)
        if not numbers or not base.numbers.issuperset(numbers):
            self._covered_options[division.name] -= len(division.values) if numbers else 0
            return
        first, total = self._first_pages.get((part[:-1], step.query.words), ([], None))
        is_same = (numbers, entry.total) == (first, total)
        if entry.end and entry.end.is_complete:
            self._skip(part, is_repeat=is_same or division.kind == "unticked")
        elif not (entry.end or base.completeness().is_partial):
            self._judge_long_part(entry, numbers, first, total)

    def _judge_long_part(
        self, entry: Entry, numbers: list[int], first: list[int], total: int | None
    ) -> None:
        """Judge a part of several pages by its base's `first` page and `total`."""
        part, kind = entry.step.part, self._divisions[entry.step.part[-1][0]].kind
        count = (entry.total or 0) if entry.total_kind == "exact" else 0
        is_counted = bool(total) and count > len(numbers) + 1
        is_no_longer = count <= (total or 0)
        if kind == "open":
            if is_no_longer or not is_counted:
                self._skip(part, is_repeat=False)
        elif kind == "unticked":
            # Records that a box adds would raise the count, and only new ones push others out.
            if is_no_longer if is_counted else not set(first) <= set(numbers):
                self._skip(part, is_repeat=True)
        elif (numbers, entry.total) != (first, total):
            if is_counted and self._is_held_by_value(part, numbers, count):
                self._skip(part, is_repeat=False)
        elif self._is_likely_ignored(part, is_counted=is_counted):
            self._skip(part, is_repeat=True)
        elif is_counted and (witness := self._witness(part[:-1], first)):
            self._lookalikes[part] = entry.step
            self._explorers[part].turn_to(witness.query, witness.family)

    def _is_held_by_value(self, part: Choices, numbers: list[int], count: int) -> bool:
        """Whether the part's records show its value, and its base has as many that do."""
        base = self._explorers[part[:-1]]
        showing = base.showing(part[-1][1])
        return showing.issuperset(numbers) and len(showing) == count < base.held

    def _is_likely_ignored(self, part: Choices, *, is_counted: bool) -> bool:
        """Whether another value has changed nothing, or no claim rests on the answer."""
        name, base = part[-1][0], part[:-1]
        if any(each[:-1] == base and each[-1][0] == name for each in self._repeats):
            return True
        is_likely = is_counted or self._divisions[name].kind == "may_narrow"
        return is_likely and not self._explorers[base].completeness().is_complete

    def _witness(self, base: Choices, first: list[int]) -> QueryProgress | None:
        """The query of a part whose first page reaches furthest past that of its listing."""
        explorer = self._explorers[base]

        def reach(run: QueryProgress) -> int:
            rows, _ = self._first_pages.get((base, run.query.words), ([], None))
            return max((explorer.places[row] for row in rows if row not in first), default=0)

        plain = (run for run in explorer.runs if not (run.query.choices or run.query.box))
        return max(filter(reach, plain), key=reach, default=None)

    def _judge_lookalike(self, step: HarvestStep) -> None:
        """Skip a part that answers a second query as its base does, or else go back to list it."""
        part, pages = step.part, self._first_pages
        opening, asked = self._lookalikes.pop(part), step.query.words
        if step.query == opening.query:  # a journal in which it was listed straight away
            return
        if (page := pages.get((part, asked))) and page == pages.get((part[:-1], asked)):
            self._skip(part, is_repeat=True)
        else:
            self._explorers[part].turn_to(opening.query, opening.family)

    def _judge_whole_part(self, part: Choices) -> None:
        """Note a part that has been read to its end, only to repeat its base."""
        if not part or self._scope.parts:
            return
        own, base = self._explorers[part].numbers, self._explorer(part[:-1]).numbers
        is_box = self._divisions[part[-1][0]].kind == "unticked"
        if own <= base and (is_box or 0 < len(own) == len(base)):
            self._repeats.add(part)

    def _skip(self, part: Choices, *, is_repeat: bool) -> None:
        division = self._divisions[part[-1][0]]
        self._skipped[part] = None
        if is_repeat:
            self._repeats.add(part)
        is_ignored = is_repeat and division.kind == "may_narrow"
        is_open = division.kind == "open" and self._explorer(()).completeness().is_complete
        if len(part) == 1 and (is_ignored or is_open):
            self._covered_options[division.name] += 1
            if self._covered_options[division.name] >= _OPTIONS_TRIED:
                self._idle_fields.add(division.name)

    def _may_have_twins(self) -> bool:
        """Whether parts that may well share no record both show a row that has no link."""
        dividing = {name for name, each in self._divisions.items() if each.kind == "narrows"}
        homes: dict[Choices, NumberSet] = defaultdict(NumberSet)
        for part, explorer in self._explorers.items():
            if part not in self._repeats:
                home = tuple(each for each in part if each[0] in dividing and each[1] != LEFT_OUT)
                homes[home] |= explorer.numbers & self._unlinked
        return sum(map(len, homes.values())) > len(reduce(or_, homes.values(), NumberSet()))
