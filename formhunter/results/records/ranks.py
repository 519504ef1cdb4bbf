"""The "1." or "1)" with which a listing may number its titles."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from formhunter.results.model import Record

_RANK = re.compile(r"(\d{1,3}(?:,\d{3})+|\d{1,7}) ?[.)．）]\s*(?=\S)")
_YEARS = range(1000, 2100)


def has_rank(title: str) -> bool:
    return _RANK.match(title) is not None


def are_ranked(records: Sequence[Record]) -> bool:
    """Whether the titles begin with numbers that count up. One title cannot show that."""
    marks = [mark for record in records if (mark := _RANK.match(record.title))]
    if len(marks) < max(2, len(records)):
        return False
    if all(re.match(r"\d+\.\d", record.title) for record in records):
        return False  # versions or sections
    numbers = [int(mark[1].replace(",", "")) for mark in marks]
    if (len(numbers) == 2 or numbers[0] in _YEARS) and numbers[0] % 5 != 1:
        return False  # no page begins there
    # A row that was dropped, such as an advertisement, leaves a gap.
    steps = [second - first for first, second in pairwise(numbers)]
    return min(steps) > 0 and steps.count(1) >= 0.7 * len(steps)


def without_rank(record: Record) -> Record:
    if not (mark := _RANK.match(record.title)):
        return record
    title = record.title[mark.end() :]
    fields = {
        name: value[mark.end() :]
        if isinstance(value, str) and value.startswith(record.title)
        else value
        for name, value in record.fields.items()
    }
    text = record.text.replace(record.title, title, 1)
    return replace(record, title=title, fields=fields, text=text)


def past_numbers(title: str) -> str:
    """The same for a title with its rank and without, even one that has a number of its own."""
    start = 0
    while mark := _RANK.match(title, start):
        start = mark.end()
    return title[start:]
