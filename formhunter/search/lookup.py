"""Looking up each row of a list, and deciding whether the answer shows it, or its absence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from stdnum import isbn

from formhunter.catalog.record_terms import main_title
from formhunter.common.errors import InputError, LimitError
from formhunter.common.text import words
from formhunter.common.word_lists import word_set
from formhunter.results.model import Record
from formhunter.search.likeness import titles_agree, traits_of
from formhunter.search.lists import ListRow, with_author_apart
from formhunter.search.model import Hit, Lookup, Outcome, Question, Range, SearchResult
from formhunter.search.questions import Condition, check, parse_question
from formhunter.search.run import Searcher
from formhunter.search.scope import Scope
from formhunter.sources.filter_values import terms

_LIVE_LIMIT, _STORED_LIMIT = 100, 500
_FAILURES_TO_GIVE_UP = 5
_CAUSES_SHOWN = 3
_WORDS_ASKED = 4
"""A source may cut a long title short."""
_TOO_MANY = "too many titles have these words to read them all"


class ListSearch:
    """The searches for one list, a row at a time."""

    def __init__(
        self,
        searcher: Searcher,
        scope: Scope,
        sources: Sequence[str],
        deadline: float | None,
        *,
        stored: bool,
    ) -> None:
        self._searcher, self.scope, self._deadline = searcher, scope, deadline
        self._sources, self._is_stored = tuple(sources), stored
        self._schema = scope.schema.with_topic_fields()
        self._failures: Counter[str] = Counter()
        self._given_up: dict[str, Outcome] = {}

    async def look_up(self, row: ListRow) -> Lookup:
        """What is found of a row. A source that fails makes it unknown, and raises nothing."""
        answer = await self._look_up(row)
        if answer.status != "found" and (signed := with_author_apart(row)):
            again = await self._look_up(signed)
            return answer if again.status == "not_found" else again
        return answer

    async def _look_up(self, row: ListRow) -> Lookup:
        unknown = Lookup(row.number, row.input, "unknown", cause=row.fault)
        if row.fault:
            return unknown
        name = self._named("isbn") if row.isbn else self.scope.title
        if name is None:
            return replace(unknown, cause="these sources' records have no ISBN")
        text = isbn.to_isbn13(row.isbn) if row.isbn else _sure_words(row.title)
        if self._is_stored and not row.isbn:
            # A stored title is found by the starts of its words, so "Enders" can find "Ender's".
            text = " ".join(word.removesuffix("s") or word for word in words(text))
        fields = {name: text}
        limit = _STORED_LIMIT if self._is_stored else _LIVE_LIMIT
        try:
            question = parse_question(
                self.scope.name, "", fields, limit, self._schema, self._sources
            )
        except (InputError, LimitError) as error:
            return replace(unknown, cause=str(error))
        result = await self._ask(question)
        judged: list[tuple[Hit, str | None]]
        if row.isbn:
            trusted = await self._sources_that_match_numbers(question, result)
            judged = [(hit, self._doubt_of_isbn(row, hit, trusted)) for hit in result.hits]
        else:
            judged = [(hit, self._doubt_of_title(row, hit)) for hit in result.hits]
        gaps, unknown = _gaps(result), replace(unknown, not_reached=result.not_reached)
        if found := tuple(hit for hit, doubt in judged if doubt == ""):
            return replace(unknown, status="found", hits=found)
        doubtful = {doubt: None for _, doubt in judged if doubt}
        if doubtful or gaps:
            candidates = tuple(hit for hit, doubt in judged if doubt)
            causes = [*doubtful, *gaps]
            more = f"; and {len(causes) - _CAUSES_SHOWN} more" * (len(causes) > _CAUSES_SHOWN)
            return replace(
                unknown, candidates=candidates, cause="; ".join(causes[:_CAUSES_SHOWN]) + more
            )
        is_titled = any(self._has_title(hit.title, row.title) for hit in result.hits)
        cause = "the title is there only with another author or year" if is_titled else ""
        return replace(unknown, status="not_found", cause=cause)

    async def _ask(self, question: Question) -> SearchResult:
        """The answer, from the sources that have neither blocked us nor kept failing."""
        if self._is_stored:
            fields = {name: str(value) for name, value in question.fields.items()}
            return await self._searcher.stored(self.scope, "", fields, question.limit)
        given_up = [*self._given_up.values()]
        result = await self._searcher.answer(question, self._deadline, given_up=given_up)
        for each in result.outcomes:
            if each.reason in ("not_reached", "local_fault"):
                continue
            has_failed = each.status in ("failed", "stale", "slow") and not each.records
            self._failures[each.id] = self._failures[each.id] + 1 if has_failed else 0
            if each.status == "blocked" or self._failures[each.id] >= _FAILURES_TO_GIVE_UP:
                detail = f"not asked again ({each.detail or each.reason})"
                self._given_up.setdefault(each.id, replace(each, detail=detail, records=0))
        return result

    async def _sources_that_match_numbers(
        self, question: Question, result: SearchResult
    ) -> set[str]:
        """The sources that do not show the ISBN, but have shown that they went by it.

        Each gave one hit, and gives none for the same number with a wrong check digit.
        """
        counts = Counter(each.id for hit in result.hits if hit.unchecked for each in hit.sources)
        if not (ids := tuple(each for each, count in counts.items() if count == 1)):
            return set()
        wrong = {
            k: f"{str(v)[:-1]}{(int(str(v)[-1]) + 1) % 10}" for k, v in question.fields.items()
        }
        control = await self._ask(replace(question, fields=wrong, sources=ids))
        return {
            each.id
            for each in control.outcomes
            if each.status == "answered"
            and not each.records
            and (each.completeness == "complete" or each.reason == "partly_searched")
        }

    def _doubt_of_isbn(self, row: ListRow, hit: Hit, trusted: set[str]) -> str:
        """Why a hit may not be the row's book. Empty if it is."""
        if hit.unchecked and trusted.isdisjoint(each.id for each in hit.sources):
            return "a source gave records that do not show their ISBN"
        _, failed = self._checked(row, hit)
        if row.title and {*words(_sure_words(row.title))}.isdisjoint(words(hit.title)):
            failed = ("title", *failed)
        return f"the record with this ISBN has another {' and '.join(failed)}" if failed else ""

    def _doubt_of_title(self, row: ListRow, hit: Hit) -> str | None:
        """Why a hit may not be the row's record. Empty if it is, and None if it is not."""
        unchecked, failed = self._checked(row, hit)
        if failed:
            return None
        if self._has_title(hit.title, row.title):
            return (
                f"the title is there, but its {' and '.join(unchecked)} cannot be checked"
                if unchecked
                else ""
            )
        # "Dune: House Atreides" is not "Dune", but "Sapiens: A Brief History" is "Sapiens".
        pairs = (main_title(hit.title), row.title), (hit.title, main_title(row.title))
        if any(self._has_title(*pair) for pair in pairs):
            return "a title agrees but for a subtitle or a note"
        shown, wanted = (
            traits_of(Record(each), self.scope.roles) for each in (hit.title, row.title)
        )
        may_be_it = shown.is_cut and "".join(wanted.title).startswith("".join(shown.title))
        return "a title that may be it is cut short" if may_be_it else None

    def _has_title(self, shown: str, wanted: str) -> bool:
        roles = self.scope.roles
        one, other = (
            traits_of(Record(each), roles)
            for each in (shown.split(" / ")[0], wanted.split(" / ")[0])
        )
        return bool(other.title) and not one.is_cut and titles_agree(one, other)

    def _checked(self, row: ListRow, hit: Hit) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """What `check` says of the row's author and year, for the hit's record that fits best."""
        conditions = []
        if row.author:
            name = self._named("person") or "author"
            conditions.append(Condition(name, "person", row.author, name))
        if row.year:
            name = self._named("year") or "year"
            conditions.append(Condition(name, "year", Range(int(row.year), int(row.year)), name))
        records = (Record(hit.title, None, {**hit.fields, **each.fields}) for each in hit.sources)
        answers = (check(record, conditions) for record in records)
        return min(answers, key=lambda answer: (len(answer[1]), len(answer[0])))

    def _named(self, kind: str) -> str | None:
        """The name of the first attribute of a type, in the topic's order."""
        fields = self.scope.topic.fields if self.scope.topic else ()
        typed = (
            *(f.name for f in fields if f.type == kind),
            *(a.name for a in self._schema.attributes if a.type == kind),
        )
        return typed[0] if typed else None


def _sure_words(title: str) -> str:
    """Words that any spelling of a title has: no subtitle, article or word with a sign in it."""
    idle = word_set("merging", "articles") | {"and"}
    kept = [part for part in terms(main_title(title)) if not idle.issuperset(words(part))]
    plain = [part for part in kept if len(words(part)) == 1] or kept
    return " ".join(plain[:_WORDS_ASKED]) or title


def _gaps(result: SearchResult) -> list[str]:
    """For each source that has not been shown to have no further hit, why."""
    count = result.not_reached
    return [f"sources not reached in time: {count}"] * bool(count) + [
        f"{each.site}: {_TOO_MANY if each.reason == 'stopped' else each.detail or each.reason}"
        for each in result.outcomes
        if each.completeness != "complete" and each.status != "not_reached"
    ] or ["there is no source to ask"] * (not result.outcomes)
