"""Checking a source's records against the fields of a question."""

from collections.abc import Sequence
from dataclasses import dataclass

from stdnum import isbn

from formhunter.integration.likeness import is_same_person, name_of
from formhunter.integration.model import Range
from formhunter.integration.questions import is_in_order
from formhunter.integration.schema import TITLE_KEY
from formhunter.results.attributes import amounts, dates
from formhunter.results.model import Record, Value
from formhunter.text import is_unspaced, words
from formhunter.topics.model import ValueType


@dataclass(frozen=True, slots=True)
class Condition:
    name: str
    type: ValueType
    wanted: str | Range
    key: str
    """Where the source's records show it."""
    is_searched: bool
    """The source itself was asked for just this."""


def unchecked_in(record: Record, conditions: Sequence[Condition]) -> tuple[str, ...] | None:
    """The fields that nothing vouches for, or None if the record fails a condition."""
    unchecked = []
    for condition in conditions:
        if isinstance(condition.wanted, Range):
            is_met = _is_within(record, condition, condition.wanted)
        else:
            is_met = condition.is_searched or _says(record, condition, condition.wanted)
        if is_met is False:
            return None
        if is_met is None and not condition.is_searched:
            unchecked.append(condition.name)
    return tuple(unchecked)


def isbn_forms(text: str) -> list[str]:
    """As it was typed, then the other ways in which sources keep it. Empty if it is no ISBN."""
    if not isbn.is_valid(text):
        return []
    long = isbn.compact(isbn.to_isbn13(isbn.compact(text)))
    short = [isbn.to_isbn10(long)] if long.startswith("978") else []
    return list(dict.fromkeys([isbn.compact(text), long, *short, text, isbn.format(long)]))


def _says(record: Record, condition: Condition, wanted: str) -> bool | None:
    shown = record.title if condition.key == TITLE_KEY else record.fields.get(condition.key)
    if shown is None:
        return None
    text = str(shown)
    if condition.type == "isbn":
        return text in isbn_forms(wanted)
    if condition.type == "person" and is_same_person(name_of(wanted), name_of(text)):
        return True
    found = f" {' '.join(words(text))}"
    if all((word if is_unspaced(word) else f" {word}") in found for word in words(wanted)):
        return True
    return None if text.endswith(("...", "…")) else False


def _is_within(record: Record, condition: Condition, wanted: Range) -> bool | None:
    """A span, such as a salary's, need only overlap what is wanted."""
    stem = condition.key.removesuffix("_min").removesuffix("_max")
    shown = [record.fields.get(key) for key in (f"{stem}_min", f"{stem}_max")]
    if shown == [None, None]:
        shown = [record.fields.get(stem)] * 2
    low, high = (_ordered(value, condition.type) for value in shown)
    if low is None and high is None:
        return None
    pairs = ((wanted.least, high), (low, wanted.most))
    return all(a is None or b is None or is_in_order(a, b) for a, b in pairs)


def _ordered(value: Value | None, kind: ValueType) -> Value | None:
    if value is None or (kind != "date" and not isinstance(value, str)):
        return value
    if kind == "date":
        return dates.iso_date(str(value))
    return dates.year(str(value)) if kind == "year" else amounts.number(str(value))
