"""From what a person types to a question."""

import re
from calendar import monthrange
from collections.abc import Mapping, Sequence
from datetime import date

from stdnum import isbn

from formhunter.errors import InputError, LimitError
from formhunter.integration.model import Question, Range
from formhunter.integration.schema import Attribute, Schema
from formhunter.results.model import Value
from formhunter.text import squash

MAX_LIMIT = 10_000
MAX_TEXT = 1000

_NUMBER = re.compile(r"-?(?:\d{1,15}|[1-9]\d{0,2}(?:,\d{3}){1,4})(?:\.\d{1,6})?")
_DASHED = re.compile(r"([\d,.]+) ?[-\u2013] ?([\d,.]+)")
_DATE = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?")
_UNSENDABLE = re.compile("[\x00-\x1f\ud800-\udfff]")
_EXAMPLES = {"year": ("1950", "1970"), "date": ("2024-01-31", "2024-06")}


def parse_question(
    topic: str,
    words: str,
    fields: Mapping[str, str],
    limit: int | None,
    schema: Schema,
    sources: Sequence[str] = (),
) -> Question:
    """Blank fields are left out. Raises InputError, or LimitError for too much."""
    if limit is not None and not 1 <= limit <= MAX_LIMIT:
        raise InputError(f"the limit must be from 1 to {MAX_LIMIT}, not {limit}")
    wanted: dict[str, str | Range] = {}
    for name, typed in fields.items():
        attribute = schema.attribute(name)
        if attribute is None:
            names = ", ".join(each.name for each in schema.attributes)
            raise InputError(f"unknown field {name}; use one of: {names}")
        if attribute.name in wanted:
            raise InputError(f"the field {attribute.name} is given twice")
        if (text := _clean(typed)) not in ("", ".."):
            wanted[attribute.name] = _value(attribute, text, schema)
    if not (words := _clean(words)) and not wanted:
        raise InputError("give words to search for, or a field")
    return Question(topic, words, wanted, limit, tuple(sources))


def _clean(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise LimitError(f"a query may have {MAX_TEXT} characters at most")
    return squash(_UNSENDABLE.sub(" ", text))


def _value(attribute: Attribute, text: str, schema: Schema) -> str | Range:
    if attribute.is_range:
        return _range(attribute, text)
    if re.fullmatch(r"\d*\.\.\d*", text):
        names = ", ".join(each.name for each in schema.attributes if each.is_range) or "none"
        raise InputError(f"{attribute.name} takes no range; the fields that do: {names}")
    if attribute.type == "isbn" and not isbn.is_valid(text):
        raise InputError(f"{text} is not an ISBN: its length or its check digit is wrong")
    return text


def _range(attribute: Attribute, text: str) -> Range:
    ends = [end.strip() for end in text.split("..", 1)]
    if attribute.type != "date" and (dashed := _DASHED.fullmatch(text)) and len(ends) == 1:
        ends = list(dashed.groups())
    try:
        least = _end(attribute, ends[0], is_last=False)
        most = _end(attribute, ends[-1], is_last=True)
    except ValueError:
        low, high = _EXAMPLES.get(attribute.type, ("20", "50000"))
        choices = f"{low}, {low}..{high}, {low}.. or ..{high}"
        raise InputError(f"{attribute.name} takes {choices}, not {text}") from None
    if least is not None and most is not None and not is_in_order(least, most):
        raise InputError(f"{attribute.name}={text} runs backwards; use {ends[1]}..{ends[0]}")
    return Range(least, most)


def _end(attribute: Attribute, text: str, *, is_last: bool) -> Value | None:
    if not text:
        return None
    if attribute.type == "date" and (found := _DATE.fullmatch(text)):
        year, month = int(found[1]), int(found[2] or (12 if is_last else 1))
        day = int(found[3] or (monthrange(year, month)[1] if is_last else 1))
        return date(year, month, day).isoformat()
    if attribute.type == "year" and text.isdecimal() and len(text) <= 4:
        return int(text)
    if attribute.type in ("date", "year") or not _NUMBER.fullmatch(text):
        raise ValueError(text)
    number = float(text.replace(",", ""))
    return int(number) if number.is_integer() else number


def is_in_order(low: Value, high: Value) -> bool:
    if isinstance(low, str) or isinstance(high, str):
        return str(low) <= str(high)
    return low <= high
