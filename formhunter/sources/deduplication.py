"""Telling whether two results show one record."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from formhunter.common.redaction import doubtful_parameters, public_link, public_url
from formhunter.common.text import fold, squash, text_key, words
from formhunter.common.times import Age, age, ageless
from formhunter.common.word_lists import word_lists
from formhunter.results.model import Record
from formhunter.sources.link_variants import LinkVariants
from formhunter.sources.redaction import is_link_of
from formhunter.sources.shared_values import SharedValues
from formhunter.sources.spilling import SpillingList, SpillingMap

_MIN_ROWS = 3
_MAX_LEARNED = 30
"""The most parts of a record that are learned to be incidental. Each costs a pass over all."""
_PROSE_LENGTH = 120
_ELLIPSIS = re.compile(r"…|\.\.\.")
_ROW_NUMBER = re.compile(r"^\W*\d+\W")
_SCORE = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:\.\d{1,20})?(?= ?%)|\d{1,3}\.\d{4,20}|0\.\d{3})")
_FIGURE = r"(?<![\d.,])\d{1,9}(?:[.,]\d{1,20})? ?%?"

_Part = tuple[str, str]
"""A link's "parameter" or a record's "field", with its name."""
_TEXT_SCORE: _Part = "text", "score"
_DOUBTFUL: _Part = "parameter", "#doubtful"
"""Those parameters of a link that look like tokens, but may be all that names the record."""


class _Row(NamedTuple):
    """A record, taken apart."""

    record: Record
    parts: dict[_Part, str]


class RecordDeduplicator:
    """Numbers the distinct records, learning which parts of a result only describe the search.

    Most titles come once, so a record is indexed only when its title comes again.
    """

    def __init__(self) -> None:
        self._records = SpillingList[Record]()
        self._titles = SpillingMap[tuple[int, str] | tuple[()]]()
        """For each title, the number and query of its record, until that is indexed."""
        self._aliases: list[tuple[Record, int]] = []
        self._links = SpillingMap[tuple[int, ...]]()
        """The numbers of the first two records with each link."""
        self._linked = 0
        """How many records those cover. Only a single hit needs them."""
        self._alone: set[int] = set()
        """The records met only as a single hit, which may have been their own page."""
        self._numbers = SpillingMap[int]()
        self._incidental: set[_Part] = set()
        self._prose: set[_Part] = set()
        self._counters: set[_Part] = set()
        self._shared = SharedValues()
        self._constants: dict[_Part, str] = {}
        self._needs_doubtful = False
        self._sightings = SpillingList[tuple[str, Record]]()
        """Records as they first came, each after its query."""
        self._first = SpillingMap[int]()
        """For each link, title and copy: the first sighting."""
        self._aged = SpillingMap[dict[Age, int]]()
        """For records that are alike but for their ages: each age's first sighting."""
        self._has_own_links: bool | None = None
        """Whether every page so far has given each of its records another link."""
        self._variants = LinkVariants(self._agree, self._is_incidental_parameter)
        names = "|".join(map(re.escape, word_lists("harvest")["incidental"]["fields"]))
        self._named_score = re.compile(rf"\b(?:{names})\W{{1,3}}{_FIGURE}|{_FIGURE} ?(?:{names})\b")

    def __len__(self) -> int:
        return len(self._records)

    def enter(self, page: Sequence[Record], query: str) -> list[int]:
        """Each result's number. New records get the next free ones."""
        self._learn_links(page)
        titles = [_folded(record.title) for record in page]
        met = {place: page[place] for place in self._with_known_titles(titles)}
        looks = dict(zip(met, self._as_first_seen([*met.values()], query), strict=True))
        rows = [looks.get(place) or _row(record) for place, record in enumerate(page)]
        if len(self._incidental) + len(self._prose) < _MAX_LEARNED:
            self._learn(rows, query)
        self._variants.learn(page, query)
        repeated = dict(zip(met, self._variants.earlier([*met.values()], query), strict=True))
        numbers = []
        for place, row in enumerate(rows):
            if place not in met:
                number = self._admit_titled(row, titles[place], query, is_alone=len(page) == 1)
            elif (known := self._numbers.get(key := self._key(row), repeated[place])) is not None:
                number = known
            else:
                number = self._numbers[key] = self._admit(row, is_alone=len(page) == 1)
                self._variants.remember(page[place], query, number)
            if len(page) > 1:
                self._alone.discard(number)
            numbers.append(number)
        return numbers

    def _with_known_titles(self, titles: Sequence[str]) -> list[int]:
        """The places of the titles that an earlier page has, or this one twice."""
        known = set()
        for title, count in Counter(titles).items():
            first = self._titles.get(title)
            if first:
                self._index_record(self._records[first[0]], *first)
            if first or (first is None and count > 1):
                self._titles[title] = ()
            if first is not None or count > 1:
                known.add(title)
        return [place for place, title in enumerate(titles) if title in known]

    def _admit_titled(self, row: _Row, title: str, query: str, *, is_alone: bool) -> int:
        """The number of a record with a new title."""
        free, number = len(self._records), self._admit(row, is_alone=is_alone)
        self._titles[title] = (number, query) if number == free else ()
        if number != free:
            self._index_record(row.record, number, query)
        return number

    def _index_record(self, record: Record, number: int, query: str) -> None:
        self._numbers[self._key(*self._as_first_seen([record], query))] = number
        self._variants.remember(record, query, number)

    def _agree(self, one: Record, other: Record) -> bool:
        """Whether no field that describes the record, other than its link or age, differs."""
        first, second = (
            {
                part: value
                for part, value in self._telling(each, _field_parts(each))
                if part[0] == "field" and not age(value)
                if not is_link_of(value, _folded(each.url or ""))
            }
            for each in (one, other)
        )
        return all(second.get(part, value) == value for part, value in first.items())

    def _is_incidental_parameter(self, name: str) -> bool:
        part = "parameter", name
        return part in self._incidental or _is_listed(part)

    def _at_first_ages(self, page: Sequence[Record], query: str) -> list[Record]:
        """The page, with each record that has only grown older put back as it first was."""
        keys = [_key_and_age(record) for record in page]
        shown, records = set(keys), []
        for record, (key, now) in zip(page, keys, strict=True):
            if now is None:
                records.append(record)
                continue
            known = self._aged.get(key) or {}
            if now not in known:
                # One list does not show a record twice, so its look-alikes are told by their ages.
                earlier = (
                    first
                    for then, first in known.items()
                    if now.may_follow(then) and (key, then) not in shown
                    if self._sightings[first][0] != query
                )
                if (first := next(earlier, None)) is None:
                    first = self._sightings.append((query, record))
                known = self._aged[key] = {**known, now: first}
            records.append(self._sightings[known[now]][1])
        return records

    def _as_first_seen(self, page: Sequence[Record], query: str) -> list[_Row]:
        """The page, with each record that has only changed its looks put back as it first was.

        Another query excerpts a record anew, and its price or its age may change at any time.
        """
        rows = map(_row, self._at_first_ages(page, query))
        return [self._first_look(row, query) if row.record.url else row for row in rows]

    def _learn_links(self, page: Sequence[Record]) -> None:
        links = [record.url for record in page if record.url and not record.copy]
        if len(set(links)) < len(links):
            self._has_own_links = False
        elif len(links) >= _MIN_ROWS and self._has_own_links is None:
            self._has_own_links = True

    def _first_look(self, row: _Row, query: str) -> _Row:
        record = row.record
        key = f"{self._link(row)}{record.title!r}{record.copy}"
        if (sighting := self._first.get(key)) is None:
            self._first[key] = self._sightings.append((query, record))
            return row
        first_query, first = self._sightings[sighting]
        is_same = self._has_own_links or (query != first_query and not _contradict(first, record))
        return _row(first) if is_same else row

    def _admit(self, row: _Row, *, is_alone: bool) -> int:
        """The number of a record with a new key.

        A record page shows other fields than the record's row, so the two are matched by link.
        """
        record = row.record
        linked = self._with_link(row) if is_alone or self._alone else ()
        if len(linked) == 1 and not record.copy and is_alone != (linked[0] in self._alone):
            one, other = (text_key(each.title) for each in (record, self._records[linked[0]]))
            if one in other or other in one:
                self._aliases.append((record, linked[0]))
                return linked[0]
        number = self._records.append(record)
        if is_alone:
            self._alone.add(number)
        return number

    def _with_link(self, row: _Row) -> tuple[int, ...]:
        """The numbers of the first two records with the row's link."""
        for number in range(self._linked, len(self._records)):
            link = self._link(_row(self._records[number]))
            if link and len(linked := self._links.get(link) or ()) < 2:
                self._links[link] = *linked, number
        self._linked = len(self._records)
        return self._links.get(self._link(row)) or ()

    def _learn(self, rows: Sequence[_Row], query: str) -> None:
        before = set(self._incidental), len(self._prose)
        columns: dict[_Part, list[tuple[str, str]]] = defaultdict(list)
        for record, parts in rows:
            for part, value in parts.items():
                columns[part].append((value, record.title))
        columns.pop(_DOUBTFUL, None)
        for part, titled in columns.items():
            self._shared.note(part, titled)
            values = [value for value, _ in titled]
            if part[0] == "field":
                self._learn_field(part, values)
            elif len(values) == len(rows) and self._follows_search(part, values, query):
                self._incidental.add(part)
            if len(values) == len(rows) >= _MIN_ROWS:
                (self._counters.add if _counts_up(values) else self._counters.discard)(part)
        self._learn_doubtful(rows)
        if _are_scores([row.record.text for row in rows]):
            self._incidental.add(_TEXT_SCORE)
        # Identifiers may count up too, but one of them never stands for two titles.
        self._incidental |= {part for part in self._counters if part in self._shared}
        if before != (self._incidental, len(self._prose)):
            self._index()

    def _learn_doubtful(self, rows: Sequence[_Row]) -> None:
        """Ignore doubtful parameters if links differ without them: they may be new each time."""
        links = {
            (public_link(record.url), held[_DOUBTFUL])
            for record, held in rows
            if record.url and _DOUBTFUL in held
        }
        if len({bare for bare, _ in links}) < len(links):
            self._needs_doubtful = True
            self._incidental.discard(_DOUBTFUL)
        elif len(links) >= _MIN_ROWS and not self._needs_doubtful:
            self._incidental.add(_DOUBTFUL)

    def _learn_field(self, part: _Part, values: Sequence[str]) -> None:
        longest = max(map(len, values))
        if longest > _PROSE_LENGTH or _ELLIPSIS.search(" ".join(values)):
            self._prose.add(part)
        if longest < 25 and _are_scores(values):
            self._incidental.add(part)

    def _index(self) -> None:
        self._numbers, self._links, self._linked = SpillingMap(), SpillingMap(), 0
        for record, number in self._aliases:
            self._numbers[self._key(_row(record))] = number
        for number, row in enumerate(map(_row, self._records)):
            self._numbers[self._key(row)] = number

    def _follows_search(self, part: _Part, values: Sequence[str], query: str) -> bool:
        """Whether it is the same all down a page, and either is the query or has changed."""
        if len(set(values)) > 1:
            return False
        if query and not query.isdecimal() and fold(values[0]) == fold(query):
            return True
        if len(values) < _MIN_ROWS or part not in self._shared:
            return False
        return self._constants.setdefault(part, values[0]) != values[0]

    def _telling(self, record: Record, parts: Mapping[_Part, str]) -> list[tuple[_Part, str]]:
        return [
            (part, value)
            for part, value in sorted(parts.items())
            if part not in self._incidental
            and not _is_listed(part)
            # A snippet changes with the query, so it counts only where there is no link.
            and not (record.url and part in self._prose)
        ]

    def _link(self, row: _Row) -> str:
        """What names the record in its link. Empty if it has none."""
        if not row.record.url:
            return ""
        parameters = {part: value for part, value in row.parts.items() if part[0] == "parameter"}
        return repr((_place(row.record.url), self._telling(row.record, parameters)))

    def _key(self, row: _Row) -> str:
        record = row.record
        is_told = record.url or ageless(record.fields)
        place = _place(record.url or "") if is_told else ("", self._steady_text(record))
        return repr((_folded(record.title), place, self._telling(record, row.parts), record.copy))

    def _steady_text(self, record: Record) -> str:
        """The record's text without its rank and its score."""
        text = _folded(record.text)
        if _TEXT_SCORE in self._incidental:
            text = _SCORE.sub("0", text, count=1)
        if not text.startswith(_folded(record.title)):
            text = _ROW_NUMBER.sub("", text)
        return squash(self._named_score.sub("", text))


@lru_cache(maxsize=1024)
def _is_listed(part: _Part) -> bool:
    """Whether the word lists have it as one that describes the search."""
    kind, name = part
    listed, said = set(word_lists("harvest")["incidental"][f"{kind}s"]), words(name)
    is_phrase = kind == "field" and bool(said) and listed.issuperset(said)  # "Relevance score"
    return is_phrase or "".join(said) in listed


def _contradict(one: Record, other: Record) -> bool:
    """Whether neither is an excerpt, and they have different values for a field."""
    values = [*one.fields.values(), *other.fields.values()]
    if any(_ELLIPSIS.search(str(value)) for value in values):
        return False
    return any(other.fields.get(name, value) != value for name, value in one.fields.items())


def _key_and_age(record: Record) -> tuple[str, Age | None]:
    """What a record shows apart from its age, and that age."""
    texts = (value for value in record.fields.values() if isinstance(value, str))
    if (shown := next(filter(age, texts), None)) is None:
        return "", None
    rest = sorted(ageless(record.fields).items()) or record.text.replace(shown, "")
    return repr((record.title, record.url, record.copy, rest)), age(shown)


def _place(url: str) -> tuple[str, str]:
    link = urlsplit(public_link(url))
    return link.netloc + link.path.rstrip("/"), link.fragment.partition(":~:")[0]


def _are_scores(texts: Sequence[str]) -> bool:
    """Whether each has a percentage or a long fraction, and those fall down the page."""
    scores = [float(found[0]) for found in takewhile(bool, map(_SCORE.search, texts)) if found]
    is_falling = all(first >= second for first, second in pairwise(scores))
    return len(scores) == len(texts) >= _MIN_ROWS and is_falling and scores[0] > scores[-1]


def _row(record: Record) -> _Row:
    parts = _field_parts(record)
    if not record.url:
        return _Row(record, parts)
    for name, value in _parameters(record.url):
        part = "parameter", name
        parts[part] = f"{parts[part]}&{value}" if part in parts else value
    if doubtful := doubtful_parameters(record.url):
        parts[_DOUBTFUL] = repr(sorted(doubtful))
    return _Row(record, parts)


def _field_parts(record: Record) -> dict[_Part, str]:
    link = record.url or ""
    return {
        ("field", name): _folded(text)
        for name, value in record.fields.items()
        if not ("?" in (text := str(value)) and link.endswith(text))  # that is compared as the link
    }


def _parameters(url: str) -> Iterable[tuple[str, str]]:
    query = urlsplit(public_url(url)).query if "?" in url else ""
    return parse_qsl(query, keep_blank_values=True, errors="backslashreplace")


def _folded(text: str) -> str:
    return fold(squash(text))


def _counts_up(values: Sequence[str]) -> bool:
    return all(
        first.isdecimal()
        and second.isdecimal()
        and max(len(first), len(second)) < 10
        and int(second) == int(first) + 1
        for first, second in pairwise(value.strip("#.()[] ") for value in values)
    )
