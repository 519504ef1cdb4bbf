"""A search of the stored records. The index proposes records, and each is then checked."""

import math
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain, islice
from typing import Any

import sqlalchemy as sa

from formhunter.catalog import Catalog, Source
from formhunter.catalog import record_terms as terms
from formhunter.catalog.ages import SourceAge, source_ages
from formhunter.catalog.model import SearchableSource
from formhunter.catalog.record_index import Match, changed_rows, matching_rows, stored_names
from formhunter.catalog.record_terms import Clause, all_of, any_of
from formhunter.common.pay import PERIODS_A_YEAR, Pay, span_name
from formhunter.common.people import people_in
from formhunter.common.text import is_unspaced, words
from formhunter.common.values import is_placeholder
from formhunter.results.model import Record
from formhunter.search.field_matching import match_key
from formhunter.search.merging import (
    RankedRecord,
    in_one_currency,
    match_of,
    merge,
    rank,
    ranked_record,
    terms_of,
)
from formhunter.search.model import Origin, Outcome, Question, Range, SearchResult
from formhunter.search.questions import Condition, check, has_no_words, isbn_forms, parse_question
from formhunter.search.schema import Attribute, Schema
from formhunter.search.scope import Scope, SourceSummary, sampled_pay
from formhunter.search.sums import MoneyRange
from formhunter.sources.filter_values import TITLE_KEY
from formhunter.topics.model import ValueType

DEFAULT_LIMIT = 25
_SAMPLE = 200
_HITS_A_QUERY = 100

_Names = Mapping[str, set[str]]
"""The names of stored values, each with the sources that have had it."""


def search_stored(
    catalog: Catalog,
    scope: Scope,
    text: str,
    fields: Mapping[str, str],
    limit: int | None,
    since: datetime | None = None,
) -> SearchResult:
    """The stored records that have all the words of `text`, and show that they fit `fields`.

    `since` keeps those that are new or changed since then, and needs no words or fields.
    """
    started = time.monotonic()
    ages = database_ages(catalog, scope.sources, scope.databases)
    with catalog.database.reading() as connection:
        names = stored_names(connection)
        search = _Search(connection, scope, names, since)
        question = search.question(text, fields, DEFAULT_LIMIT if limit is None else limit)
        groups, is_cut = ([], False) if has_no_words(question) else search.groups(question)
    hits = rank(groups, question.limit)
    counts = Counter(origin.id for hit in hits for origin in hit.sources)
    seconds, outcomes = round(time.monotonic() - started, 3), []
    for age, ids in ages:
        lacking = [name for name in question.fields if age.records and not search.shows(ids, name)]
        outcome = _outcome(age, lacking, is_cut=is_cut)
        outcomes.append(replace(outcome, records=sum(counts[i] for i in ids), seconds=seconds))
    return SearchResult(hits, tuple(outcomes))


class _Search:
    """One search of a scope's stored records."""

    def __init__(
        self, connection: sa.Connection, scope: Scope, names: _Names, since: datetime | None
    ) -> None:
        self._connection, self._scope, self._names = connection, scope, names
        self._sites = {source.id: source.site for source in scope.sources}
        self._schema: Schema = scope.schema.with_topic_fields()
        self._since = since
        self._seen: set[int] = set()
        self._places: Counter[str] = Counter()

    def question(self, text: str, fields: Mapping[str, str], limit: int) -> Question:
        """The question for what was typed. It may name any value that the records have."""
        asked = set(map(match_key, fields))
        own = [
            name
            for name, ids in self._names.items()
            if not (ids.isdisjoint(self._sites) or name.endswith(("_min", "_max", "_text")))
            and not self._schema.attribute(name)
        ]
        kinds = {name: self._type_of(name) if match_key(name) in asked else "text" for name in own}
        self._schema = self._schema.with_fields(
            Attribute(name, name, kind, is_range=kind != "text") for name, kind in kinds.items()
        )
        question = parse_question(
            "", text, fields, limit, self._schema, may_be_blank=bool(self._since)
        )
        wanted = {
            name: each.among(self._known_pay(name)) if isinstance(each, MoneyRange) else each
            for name, each in question.fields.items()
        }
        return replace(question, fields=wanted)

    def shows(self, ids: Collection[str], name: str) -> bool:
        """Whether any record of these sources has had a value for an attribute."""
        keys = self._keys(name)
        return name == self._scope.title or any(
            not self._names[key].isdisjoint(ids) for key in keys
        )

    def groups(self, question: Question) -> tuple[list[list[RankedRecord]], bool]:
        """The merged records that fit best, enough for the limit, and whether there are more."""
        limit = question.limit or DEFAULT_LIMIT
        conditions = [self._conditions(*pair) for pair in question.fields.items()]
        clauses = [any_of(map(_clause, choices)) for choices in conditions]
        numbers, asked = _numbers_and_words(question.words)
        clause = all_of([*clauses, *numbers, *map(terms.with_word, asked)])
        titled = [*asked, *words(str(question.fields.get(self._scope.title, "")))]
        in_title = all_of([clause, *(terms.with_word(word, terms.TITLE) for word in titled)])

        def fitting(rows: Iterator[Match]) -> Iterator[RankedRecord]:
            for row in rows:
                if row.place not in self._seen:
                    self._seen.add(row.place)
                    record = Record(row.title, row.url, row.fields)
                    if _fits(record, conditions) and _has_all(record, numbers, asked):
                        yield self._ranked(record, row, question)

        tiers = [in_title, clause] if titled else [clause]
        rows = chain.from_iterable(self._rows(each, 2 * limit) for each in tiers)
        found = fitting(
            changed_rows(self._connection, self._sites, self._since) if self._since else rows
        )
        entries: list[RankedRecord] = []
        groups: list[list[RankedRecord]] = []
        while len(groups) <= limit:
            # Each round merges all again, so the rounds must not be many.
            wanted = max(limit + 1 - len(groups), len(entries) // 4)
            new = list(islice(found, wanted))
            entries += new
            if len(new) == wanted and len(self._sites) > 1 and not self._since:
                entries += fitting(self._look_alikes(new, clause))
            groups = merge(in_one_currency(entries, question), self._scope.roles)
            if len(new) < wanted:
                break
        return groups, len(groups) > limit

    def _rows(self, clause: Clause, size: int) -> Iterator[Match]:
        return matching_rows(self._connection, clause, self._sites, size)

    def _look_alikes(self, entries: list[RankedRecord], clause: Clause) -> Iterator[Match]:
        """The records that may belong to the same hits, though they come later in the index."""
        roles = self._scope.roles
        maker_keys = {key for name in roles.makers for key in self._keys(name)}
        for start in range(0, len(entries), _HITS_A_QUERY):
            some = entries[start : start + _HITS_A_QUERY]
            most = len(some) * (len(self._sites) + 1)
            alike = any_of(chain.from_iterable(map(self._like, some)))
            # A work has few look-alikes, so checking them is quicker than `clause` is.
            alike = alike if roles.is_work else all_of([alike, clause])
            yield from islice(self._rows(alike, most), most)
            if roles.is_work:  # a work's record may name nobody
                titled = any_of(terms.titled_like(each.record.title) for each in some)
                rows = islice(self._rows(titled, most), most)
                yield from (row for row in rows if maker_keys.isdisjoint(row.fields))

    def _like(self, entry: RankedRecord) -> Iterator[Clause]:
        """Clauses for the records with an entry's identifier, or with its title and its maker."""
        for name, value in entry.traits.identifiers:
            if name in entry.roles.isbns:
                yield from terms.isbn_terms(value)
            else:
                yield all_of(map(terms.with_word, words(value)))
        makers = [terms.with_word(w) for name in entry.traits.makers for w in name if len(w) > 1]
        if makers and entry.roles.is_work:
            makers = [any_of(makers)]
        yield all_of([terms.titled_like(entry.record.title), *makers])

    def _ranked(self, record: Record, row: Match, question: Question) -> RankedRecord:
        origin = Origin(row.source_id, self._sites[row.source_id], row.url, key=row.key)
        shown = replace(record, fields=self._schema.renamed(record.fields))
        match, place = match_of(record, terms_of(question)), self._places[origin.id]
        self._places[origin.id] += 1
        return ranked_record(shown, origin, self._scope.roles, place, match)

    def _keys(self, name: str) -> list[str]:
        """The names under which an attribute is stored, with those of the ends of its span."""
        attribute = self._schema.attribute(name)
        return [
            key
            for key in self._names
            if not key.endswith(("_period", "_text"))
            and self._schema.attribute(span_name(key)) is attribute
        ]

    def _conditions(self, name: str, wanted: str | Range) -> list[Condition]:
        """What is wanted of an attribute, for each name under which it is stored."""
        attribute = self._schema.attribute(name) or Attribute(name, name)
        keys = [TITLE_KEY] if name == self._scope.title else self._keys(name)
        if isinstance(wanted, Range):
            keys = [key.removesuffix("_max") + "_min" * key.endswith("_max") for key in keys]
        return [Condition(name, attribute.type, wanted, key) for key in dict.fromkeys(keys)]

    def _sample(self, key: str) -> list[Mapping[str, Any]]:
        """The values of some records that have this one."""
        return [row.fields for row in islice(self._rows(terms.with_value(key), _SAMPLE), _SAMPLE)]

    def _type_of(self, name: str) -> ValueType:
        """The type of a value that only a site's own label names."""
        values = [fields[name] for fields in self._sample(name) if name in fields]
        if values and all(isinstance(each, int | float) for each in values):
            return "number"
        is_date = values and all(terms.ISO_DATE.fullmatch(str(each)) for each in values)
        return "date" if is_date else "text"

    def _known_pay(self, name: str) -> list[Pay]:
        """The salaries that a live search goes by, or else some stored ones."""
        keys = (key for key in self._keys(name) if key.endswith("_min"))
        return [pay for pay in sampled_pay(self._scope, name) if pay.least or pay.most] or [
            Pay.of(fields, key) for key in keys for fields in self._sample(key)
        ]


def _clause(condition: Condition) -> Clause:
    """A clause for all the records that `check` finds to meet a condition."""
    key, wanted = condition.key or condition.name, condition.wanted
    if isinstance(wanted, Range):
        return _range_clause(key, condition.type, wanted)
    if condition.type == "isbn":
        return all_of(terms.isbn_terms(isbn_forms(wanted)[0]))
    is_start = condition.type not in ("person", "organisation", "place") or is_unspaced(wanted)
    worded = all_of(terms.with_word(word, key, is_start=is_start) for word in words(wanted))
    people = people_in(wanted) if condition.type == "person" else ()
    return any_of([worded, all_of(terms.with_person(person, key) for person in people)])


def _range_clause(key: str, kind: ValueType, wanted: Range) -> Clause:
    if kind == "date":
        least, most = (None if end is None else str(end) for end in (wanted.least, wanted.most))
        return terms.within_dates(key, least, most)
    periods: Collection[str] = ()
    if isinstance(wanted, MoneyRange) and (kind == "salary" or key.endswith("_min")):
        period = wanted.period or (wanted.usual and wanted.usual.period)
        periods = [period] if period else PERIODS_A_YEAR
    high = math.inf if wanted.most is None else float(wanted.most)
    return terms.within_numbers(key, float(wanted.least or 0), high, periods)


def _fits(record: Record, conditions: Sequence[Sequence[Condition]]) -> bool:
    """Whether a record shows, under one of each attribute's names, that it meets the question."""
    return all(
        any(
            check(record, [each]) == ((), ())
            and not is_placeholder(record.fields.get(each.key or ""), each.name)
            for each in choices
        )
        for choices in conditions
    )


def _numbers_and_words(text: str) -> tuple[list[str], list[str]]:
    """The terms of the ISBNs in a text, and its other words."""
    parts = [text] if isbn_forms(text) else text.split()
    numbers = {part: terms.isbn_terms(part) for part in parts if isbn_forms(part)}
    rest = " ".join(part for part in parts if not numbers.get(part))
    return list(chain(*numbers.values())), list(dict.fromkeys(words(rest)))


def _has_all(record: Record, numbers: Sequence[str], asked: Sequence[str]) -> bool:
    """Whether a record has these ISBNs and whole words. Unspaced ones may be part of a run."""
    if not (numbers or asked):
        return True
    text = " | ".join((record.title, *map(str, record.fields.values())))
    spaced = f" {' '.join(words(text))} "
    return all((word if is_unspaced(word) else f" {word} ") in spaced for word in asked) and (
        not numbers or set(numbers) <= set(terms.isbn_terms(text))
    )


def database_ages(
    catalog: Catalog,
    sources: Sequence[Source],
    grouped: Sequence[Sequence[SearchableSource | SourceSummary]],
) -> list[tuple[SourceAge, list[str]]]:
    """For each database, the age of its best synced form, and the IDs of all its forms.

    `grouped` are those of the sources that can be searched, by database.
    """
    ages = {age.id: age for age in source_ages(catalog, (each.id for each in sources))}
    groups = [[form.id for form in forms] for forms in grouped]
    usable = set(chain(*groups))
    groups += [
        [each.id]
        for each in sources
        if each.id not in usable
        and (each.status != "dead" or ages[each.id].records or len(sources) == 1)
    ]

    def merit(age: SourceAge) -> tuple[bool, float]:
        is_whole_source = age.reason not in ("never_synced", "saved_search")
        return is_whole_source, age.synced_at.timestamp() if age.synced_at else 0

    return [(max((ages[each] for each in ids), key=merit), ids) for ids in groups]


def _outcome(age: SourceAge, lacking: Sequence[str], *, is_cut: bool) -> Outcome:
    """How a source did. `lacking` are the fields asked for that none of its records has."""
    detail = age.describe().removeprefix(f"{age.site} ({age.id}): ")
    if lacking:
        detail += f"; no record shows its {' or '.join(lacking)}"
    outcome = Outcome(
        age.id,
        age.site,
        "answered",
        detail=detail,
        has_more=is_cut,
        completeness=age.state,
        reason=age.reason or "",
        synced_at=age.synced_at,
    )
    if age.reason == "never_synced":
        return replace(outcome, status="cannot_answer", completeness="partial", has_more=False)
    if age.state == "partial" or (age.reason == "unfinished" and not age.complete_at):
        return replace(outcome, completeness="partial")
    if age.pages_due:
        return replace(outcome, completeness="partial", reason="pages_due")
    if lacking or is_cut:
        return replace(
            outcome, completeness="unknown", reason="not_shown" if lacking else "stopped"
        )
    return outcome
