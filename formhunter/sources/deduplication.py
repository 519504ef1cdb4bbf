"""Telling whether two results show one record."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from formhunter.common.redaction import doubtful_parameters, public_link, public_url
from formhunter.common.text import fold, squash, text_key, words
from formhunter.common.times import Age, age, ageless
from formhunter.common.word_lists import word_lists
from formhunter.results.model import Record
from formhunter.sources.link_variants import LinkVariants
from formhunter.sources.record_ids import RecordIds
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
    place: tuple[str, str] | None
    """Its link without the parameters."""


class RecordDeduplicator:
    """Numbers the distinct records, learning which parts of a result only describe the search."""

    def __init__(self) -> None:
        self._records = SpillingList[Record]()
        self._aliases: list[tuple[Record, int]] = []
        self._links = SpillingMap[tuple[int, ...]]()
        """The numbers of the first two records with each link."""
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
        self._ids = RecordIds()
        self._variants = LinkVariants(self._agree, self._is_incidental_parameter)
        names = "|".join(map(re.escape, word_lists("harvest")["incidental"]["fields"]))
        self._named_score = re.compile(rf"\b(?:{names})\W{{1,3}}{_FIGURE}|{_FIGURE} ?(?:{names})\b")

    def __len__(self) -> int:
        return len(self._records)

    def enter(self, page: Sequence[Record], query: str) -> list[int]:
        """Each result's number. New records get the next free ones."""
        rows = self._as_first_seen(self._at_first_ages(page, query), query)
        if len(self._incidental) + len(self._prose) < _MAX_LEARNED:
            self._learn(rows, query)
        numbers = []
        repeated = self._variants.earlier(page, query)
        self._ids.learn(page)
        for place, (row, earlier) in enumerate(zip(rows, repeated, strict=True)):
            key = self._key(row)
            number = self._numbers.get(key)
            number = earlier if number is None else number
            if number is None and (number := self._by_id(page[place], query)) is None:
                number = self._numbers[key] = self._admit(row, is_alone=len(page) == 1)
                self._variants.remember(place, number)
                self._ids.remember(page[place], query, number)
            if len(page) > 1:
                self._alone.discard(number)
            numbers.append(number)
        return numbers

    def _by_id(self, record: Record, query: str) -> int | None:
        """The record that another query has shown with this ID, title and fields."""
        number = self._ids.earlier(record, query)
        return number if number is not None and self._agree(record, self._records[number]) else None

    def _agree(self, one: Record, other: Record) -> bool:
        """Whether no field that describes the record, other than its link or age, differs."""
        first, second = (
            {
                part: value
                for part, value in self._telling(each, _field_parts(each))
                if part[0] == "field" and not age(value) and not _is_link(value, each)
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
        links = [record.url for record in page if record.url and not record.copy]
        if len(set(links)) < len(links):
            self._has_own_links = False
        elif len(links) >= _MIN_ROWS and self._has_own_links is None:
            self._has_own_links = True
        return [self._first_look(row, query) if row.place else row for row in map(_row, page)]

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
        record, link = row.record, self._link(row)
        linked = self._links.get(link) or ()
        if len(linked) == 1 and not record.copy and is_alone != (linked[0] in self._alone):
            one, other = (_title_stem(each) for each in (record, self._records[linked[0]]))
            if one in other or other in one:
                self._aliases.append((record, linked[0]))
                return linked[0]
        number = self._records.append(record)
        if link and len(linked) < 2:
            self._links[link] = *linked, number
        if is_alone:
            self._alone.add(number)
        return number

    def _learn(self, rows: Sequence[_Row], query: str) -> None:
        before = set(self._incidental), len(self._prose)
        columns: dict[_Part, list[str]] = defaultdict(list)
        for row in rows:
            for part, value in row.parts.items():
                columns[part].append(value)
                self._shared.note(part, value, row.record.title)
        columns.pop(_DOUBTFUL, None)
        for part, values in columns.items():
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
            for record, held, _ in rows
            if record.url and _DOUBTFUL in held
        }
        if len({bare for bare, _ in links}) < len(links):
            self._needs_doubtful = True
            self._incidental.discard(_DOUBTFUL)
        elif len(links) >= _MIN_ROWS and not self._needs_doubtful:
            self._incidental.add(_DOUBTFUL)

    def _learn_field(self, part: _Part, values: Sequence[str]) -> None:
        if any(len(each) > _PROSE_LENGTH or _ELLIPSIS.search(each) for each in values):
            self._prose.add(part)
        if all(len(each) < 25 for each in values) and _are_scores(values):
            self._incidental.add(part)

    def _index(self) -> None:
        self._numbers, self._links = SpillingMap(), SpillingMap()
        for record, number in self._aliases:
            self._numbers[self._key(_row(record))] = number
        for number, row in enumerate(map(_row, self._records)):
            self._numbers[self._key(row)] = number
            if (link := self._link(row)) and len(linked := self._links.get(link) or ()) < 2:
                self._links[link] = *linked, number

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
        if not row.place:
            return ""
        parameters = {part: value for part, value in row.parts.items() if part[0] == "parameter"}
        return repr((row.place, self._telling(row.record, parameters)))

    def _key(self, row: _Row) -> str:
        record = row.record
        place = row.place or ("", "" if ageless(record.fields) else self._steady_text(record))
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


def _is_link(value: str, record: Record) -> bool:
    return "/" in value and _folded(record.url or "").endswith(value)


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


def _title_stem(record: Record) -> str:
    return text_key(record.title)


def _are_scores(texts: Sequence[str]) -> bool:
    """Whether each has a percentage or a long fraction, and those fall down the page."""
    scores = [float(found[0]) for text in texts if (found := _SCORE.search(text))]
    is_falling = all(first >= second for first, second in pairwise(scores))
    return len(scores) == len(texts) >= _MIN_ROWS and is_falling and scores[0] > scores[-1]


def _row(record: Record) -> _Row:
    parts = _field_parts(record)
    if not record.url:
        return _Row(record, parts, None)
    for name, value in _parameters(record.url):
        part = "parameter", name
        parts[part] = f"{parts[part]}&{value}" if part in parts else value
    if doubtful := doubtful_parameters(record.url):
        parts[_DOUBTFUL] = repr(sorted(doubtful))
    return _Row(record, parts, _place(record.url))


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
    digits = [value.strip("#.()[] ") for value in values]
    return all(each.isdecimal() and len(each) < 10 for each in digits) and all(
        int(second) == int(first) + 1 for first, second in pairwise(digits)
    )
