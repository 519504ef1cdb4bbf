"""Telling whether two results show one record."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from urllib.parse import parse_qsl, urlsplit

from formhunter.forms import public_url
from formhunter.resources import word_lists
from formhunter.results.model import Record
from formhunter.text import fold, squash, words

_MIN_ROWS = 3
_MAX_LEARNED = 30
"""Each lesson costs a pass over the records."""
_PROSE_LENGTH = 120
_ELLIPSIS = re.compile(r"…|\.\.\.")
_ROW_NUMBER = re.compile(r"^\W*\d+\W")

_Part = tuple[str, str]
"""A link's "parameter" or a record's "field", with its name."""


class Register:
    """Numbers the distinct records, learning which parts of a result only describe the search."""

    def __init__(self) -> None:
        self._records: list[Record] = []
        self._numbers: dict[object, int] = {}
        self._incidental: set[_Part] = set()
        self._prose: set[_Part] = set()
        self._counters: set[_Part] = set()
        self._titles: dict[tuple[_Part, str], str] = {}
        self._shared: set[_Part] = set()
        self._constants: dict[_Part, str] = {}
        lists = word_lists("harvest")["incidental"]
        self._listed = {"parameter": set(lists["parameters"]), "field": set(lists["fields"])}

    def __len__(self) -> int:
        return len(self._records)

    def enter(self, page: Sequence[Record], query: str) -> list[int]:
        """Each result's number. New records get the next free ones."""
        parts = [_parts(record) for record in page]
        if len(self._incidental) + len(self._prose) < _MAX_LEARNED:
            self._learn(page, parts, query)
        numbers = []
        for record, held in zip(page, parts, strict=True):
            number = self._numbers.setdefault(self._key(record, held), len(self))
            if number == len(self):
                self._records.append(record)
            numbers.append(number)
        return numbers

    def _learn(
        self, page: Sequence[Record], parts: Sequence[Mapping[_Part, str]], query: str
    ) -> None:
        before = len(self._incidental), len(self._prose)
        columns: dict[_Part, list[str]] = defaultdict(list)
        for record, held in zip(page, parts, strict=True):
            for part, value in held.items():
                columns[part].append(value)
                if self._titles.setdefault((part, value), record.title) != record.title:
                    self._shared.add(part)
        for part, values in columns.items():
            if part[0] == "field":
                if any(len(each) > _PROSE_LENGTH or _ELLIPSIS.search(each) for each in values):
                    self._prose.add(part)
            elif len(values) == len(page) and self._follows_search(part, values, query):
                self._incidental.add(part)
            if len(values) == len(page) >= _MIN_ROWS:
                (self._counters.add if _counts_up(values) else self._counters.discard)(part)
        # Identifiers may count up too, but one of them never stands for two titles.
        self._incidental |= self._counters & self._shared
        if before != (len(self._incidental), len(self._prose)):
            self._numbers = {
                self._key(record, _parts(record)): number
                for number, record in enumerate(self._records)
            }

    def _follows_search(self, part: _Part, values: Sequence[str], query: str) -> bool:
        """Whether it is the same all down a page, and either is the query or has changed."""
        if len(set(values)) > 1:
            return False
        if query and not query.isdecimal() and fold(values[0]) == fold(query):
            return True
        if len(values) < _MIN_ROWS or part not in self._shared:
            return False
        return self._constants.setdefault(part, values[0]) != values[0]

    def _key(self, record: Record, parts: Mapping[_Part, str]) -> object:
        telling = frozenset(
            (part, value)
            for part, value in parts.items()
            if part not in self._incidental
            and "".join(words(part[1])) not in self._listed[part[0]]
            # A snippet changes with the query, so it counts only where there is no link.
            and not (record.url and part in self._prose)
        )
        if record.url:
            link = urlsplit(public_url(record.url))
            place = link.netloc + link.path, urlsplit(record.url).fragment.partition(":~:")[0]
        else:
            place = "", "" if record.fields else _plain(_ROW_NUMBER.sub("", record.text))
        return _plain(record.title), place, telling


def _parts(record: Record) -> dict[_Part, str]:
    parts = {("field", name): _plain(str(value)) for name, value in record.fields.items()}
    for name, value in _parameters(record.url):
        part = "parameter", name
        parts[part] = f"{parts[part]}&{value}" if part in parts else value
    return parts


def _parameters(url: str | None) -> Iterable[tuple[str, str]]:
    query = urlsplit(public_url(url)).query if url else ""
    return parse_qsl(query, keep_blank_values=True, errors="backslashreplace")


def _plain(text: str) -> str:
    return fold(squash(text))


def _counts_up(values: Sequence[str]) -> bool:
    digits = [value.rstrip(".") for value in values]
    return all(each.isdecimal() and len(each) < 10 for each in digits) and all(
        int(second) == int(first) + 1 for first, second in pairwise(digits)
    )
