"""From what a person types to a question, and whether a record meets it."""

import re
from calendar import monthrange
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from stdnum import isbn

from formhunter.common.errors import InputError, LimitError
from formhunter.common.money import (
    currency,
    figure_pattern,
    multiple_of,
    sign_pattern,
    tidy,
)
from formhunter.common.pay import PERIODS_A_YEAR
from formhunter.common.people import is_same_person, name_of, people_in
from formhunter.common.text import is_unspaced, squash, text_key, words
from formhunter.common.times import age_beside
from formhunter.common.values import DATE, NUMBER, YEAR
from formhunter.common.wording import locales
from formhunter.results.model import Record, Value
from formhunter.search.model import Question, Range
from formhunter.search.schema import Attribute, Schema
from formhunter.search.sums import MoneyRange
from formhunter.sources.filter_values import has_words, moved, shown_span, shown_text
from formhunter.topics.model import ValueType

MAX_HITS = 10_000
_MAX_TEXT = 1000

_NUMBER = re.compile(r"-?(?:\d{1,15}|[1-9]\d{0,2}(?:,\d{3}){1,4})(?:\.\d{1,6})?")
_DASH = re.compile(r"(?<=[^\s.-]) ?[-\u2013\u2014] ?(?=\D{0,4}\d)")
_TO = re.compile(r" to | [-\u2013\u2014] ", re.I)
_SPACED_THOUSANDS = re.compile(r"(?<=\d) (?=\d{3}\b)")
_DATE = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?")
_UNSENDABLE = re.compile("[\x00-\x1f\ud800-\udfff]")
_EXAMPLES = {"year": ("1950", "1970"), "date": ("2024-01-31", "2024-06")}
_PERIOD = re.compile(rf"(?:/ ?|\b(?:per|an?) )?(?<![a-z])({'|'.join(PERIODS_A_YEAR)})\b", re.I)
_UNITS = {"price": ", and a currency: ..20 EUR", "salary": ", and its units: 50000.. EUR/year"}


@dataclass(frozen=True, slots=True)
class Condition:
    """What a question wants of one attribute, as it applies to one source's records."""

    name: str
    type: ValueType
    wanted: str | Range
    key: str | None
    """Where the source's records show it, if they do."""
    labels: tuple[str, ...] = ()
    """The source's own words for what is wanted, from its options."""
    is_sent: bool = False
    """The source's own field for it narrows the queries."""
    is_searched: bool = False
    """The source was asked for just this, in a way that it has been shown to apply."""
    is_shown_otherwise: bool = False
    """It was applied in terms that records do not use, as a region is where they show towns."""


def parse_question(
    topic: str,
    words: str,
    fields: Mapping[str, str],
    limit: int | None,
    schema: Schema,
    sources: Sequence[str] = (),
    *,
    may_be_blank: bool = False,
) -> Question:
    """The question for what a person typed, without its blank fields.

    Raises InputError, or LimitError if a text is too long.
    """
    if limit is not None and not 1 <= limit <= MAX_HITS:
        raise InputError(f"the limit must be from 1 to {MAX_HITS}, not {limit}")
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
    if not (words := _clean(words)) and not (wanted or may_be_blank):
        raise InputError("give words to search for, or a field")
    return Question(topic, words, wanted, limit, tuple(sources))


def range_between(attribute: Attribute | None, least: str, most: str) -> str:
    """The range for two boxes, "from" and "to". Either may hold a whole range instead."""
    if attribute and any(len(_ends(attribute, each)) > 1 for each in (least, most)):
        if least and most:
            raise InputError(f"{attribute.name} has a whole range in one box, so empty the other")
        return least or most
    return f"{least}..{most}"


def has_no_words(question: Question) -> bool:
    """Whether some text of a question is only symbols, which a source may take for "anything"."""
    texts = (question.words, *question.fields.values())
    return any(isinstance(text, str) and text and not words(text) for text in texts)


def check(
    record: Record, conditions: Sequence[Condition]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The fields that nothing vouches for, and those that the record's values contradict."""
    unchecked, failed = [], []
    for condition in conditions:
        if condition.is_shown_otherwise:
            continue
        if isinstance(condition.wanted, Range):
            is_met = _is_within(record, condition, condition.wanted)
        else:
            is_met = _says(record, condition, condition.wanted)
        if is_met is False:
            failed.append(condition.name)
        # A source may let a record pass because it has no value.
        elif is_met is None and (condition.key or not condition.is_searched):
            unchecked.append(condition.name)
    return tuple(unchecked), tuple(failed)


def isbn_forms(text: str) -> list[str]:
    """The ways in which sources may keep an ISBN, the typed one first. Empty if it is no ISBN."""
    if not isbn.is_valid(text):
        return []
    long = isbn.compact(isbn.to_isbn13(isbn.compact(text)))
    short = [isbn.to_isbn10(long)] if long.startswith("978") else []
    return list(dict.fromkeys([isbn.compact(text), long, *short, text, isbn.format(long)]))


def _clean(text: str) -> str:
    if len(text) > _MAX_TEXT:
        raise LimitError(f"a query may have {_MAX_TEXT} characters at most")
    return squash(_UNSENDABLE.sub(" ", text))


def _value(attribute: Attribute, text: str, schema: Schema) -> str | Range:
    if attribute.type in _UNITS:
        return _money_range(attribute, text)
    if attribute.is_range:
        return _range(attribute, text)
    if re.fullmatch(r"\d*\.\.\d*", text):
        names = ", ".join(each.name for each in schema.attributes if each.is_range) or "none"
        raise InputError(f"{attribute.name} takes no range; the fields that do: {names}")
    if attribute.type == "isbn" and not isbn.is_valid(text):
        raise InputError(f"{text} is not an ISBN: its length or its check digit is wrong")
    return text


def _money_range(attribute: Attribute, text: str) -> MoneyRange:
    """The range in a text such as "€40k..60k" or "20.. usd/hour"."""
    text = re.sub(r"(?<![a-z])[a-z]{3}\b", _as_code, text)
    periods = {each.lower() for each in _PERIOD.findall(text)}
    signs = [found[0] for found in sign_pattern().finditer(text)]
    if len(periods) > 1 or len({currency(f"{sign} 1") for sign in signs}) > 1:
        raise InputError(f"{attribute.name} takes one currency and one period, not {text}")
    if periods and attribute.type != "salary":
        raise InputError(f"{attribute.name} takes no period")
    bare = sign_pattern().sub("", _PERIOD.sub("", text)).strip()
    if not re.search(r"\d", bare):
        raise InputError(f"{attribute.name} needs an amount, not only {text.strip('. ') or text}")
    ends = _range(attribute, bare)
    code = currency(f"{signs[0]} 1") if signs else None
    return MoneyRange(ends.least, ends.most, code, periods.pop() if periods else None)


def _as_code(word: re.Match[str]) -> str:
    return word[0].upper() if word[0].upper() in locales()["codes"] else word[0]


def _range(attribute: Attribute, text: str) -> Range:
    ends = _ends(attribute, text)
    try:
        least = _end(attribute, ends[0], is_last=False)
        most = _end(attribute, ends[-1], is_last=True)
    except ValueError:
        low, high = _EXAMPLES.get(attribute.type, ("20", "50000"))
        choices = f"{low}, {low}..{high}, {low}.. or ..{high}"
        choices += _UNITS.get(attribute.type, "")
        refused = text if all(ends) or "..." in text or text.count("..") > 1 else "".join(ends)
        raise InputError(f"{attribute.name} takes {choices}, not {refused}") from None
    if least is not None and most is not None and not _is_in_order(least, most):
        raise InputError(f"{attribute.name}={text} runs backwards; use {ends[1]}..{ends[0]}")
    return Range(least, most)


def _ends(attribute: Attribute, text: str) -> list[str]:
    """The one value in a text, or the two ends of "1..2", "1 to 2" or "1-2"."""
    ends = text.split("..", 1) if ".." in text else _TO.split(text, maxsplit=1)
    if len(ends) == 1 and attribute.type != "date":
        ends = _DASH.split(text, maxsplit=1)
    return [end.strip() for end in ends]


def _end(attribute: Attribute, text: str, *, is_last: bool) -> Value | None:
    if not text:
        return None
    if attribute.type == "date" and (found := _DATE.fullmatch(text)):
        year, month = int(found[1]), int(found[2] or (12 if is_last else 1))
        day = int(found[3] or (monthrange(year, month)[1] if is_last else 1))
        return date(year, month, day).isoformat()
    if attribute.type == "year" and text.isdecimal() and len(text) <= 4:
        return int(text)
    multiple, text = 1, _SPACED_THOUSANDS.sub(",", text)
    if attribute.type in _UNITS and (figure := figure_pattern().fullmatch(text)):
        multiple = multiple_of(figure)
        text = text.removesuffix(figure["multiple"] or "")
    if attribute.type in ("date", "year") or not _NUMBER.fullmatch(text):
        raise ValueError(text)
    return tidy(round(float(text.replace(",", "")) * multiple, 6))


def _is_in_order(low: Value, high: Value) -> bool:
    """Whether `low` is at most `high`. Dates are compared as text."""
    if isinstance(low, str) or isinstance(high, str):
        return str(low) <= str(high)
    return low <= high


def _says(record: Record, condition: Condition, wanted: str) -> bool | None:
    """Whether a record shows the wanted text, or None if it cannot tell."""
    text = shown_text(record, condition.key or condition.name)
    if text is None:
        return None
    if condition.type == "isbn":
        return bool({*isbn_forms(wanted)} & {*isbn_forms(text)}) if isbn.is_valid(text) else None
    asked = (wanted, *condition.labels)
    if any(_names(text, each, condition.type) for each in asked):
        return True
    if any(has_words(text, each) for each in asked):
        # "King" begins "Kingsolver", which is another name.
        return None if condition.type in ("person", "organisation", "place") else True
    if condition.type == "person":
        if is_same_person(name_of(wanted), name_of(text)):
            return None  # its words are those of several people
        rest = record.text  # the value may hold only the first of several people
        for known in (record.title, *map(str, record.fields.values())):
            rest = rest.replace(known, " ")
        if has_words(rest, wanted):
            return None
    return None if text.endswith(("...", "…", "et al.")) else False


def _names(text: str, wanted: str, kind: ValueType) -> bool:
    """Whether a value has each wanted word whole. A person's words must be one person's."""
    asked, people = words(wanted), people_in(text) if kind == "person" else ()
    if any(map(is_unspaced, asked)) and has_words(text, wanted):
        return True
    if people and (sought := people_in(wanted)):
        if all(any(is_same_person(one, other) for other in people) for one in sought):
            return True
        if len(people) > 1 and text_key(wanted) not in text_key(text):
            return False
    return set(asked) <= set(words(text))


def _is_within(record: Record, condition: Condition, wanted: Range) -> bool | None:
    """Whether a record's value is in the range, or None if it shows none that can be compared.

    A span, such as a salary's, need only overlap what is wanted.
    """
    key = condition.key or condition.name
    low, high = (_ordered(value, condition.type) for value in shown_span(record, key))
    if low is None and high is None:
        return None
    if isinstance(wanted, MoneyRange):
        if (factor := wanted.factor_for(record.fields, key)) is None:
            return None
        low, high = (None if end is None else round(float(end) * factor, 6) for end in (low, high))
    elif low and condition.type == "date" and (age := age_beside(record.fields, key)):
        # "2 months ago" may be any day of several weeks.
        low, high = moved(low, -age.slack), moved(low, age.slack)
        if _overlaps(low, high, wanted) and not _overlaps(high, low, wanted):
            return None
    return _overlaps(low, high, wanted)


def _overlaps(low: Value | None, high: Value | None, wanted: Range) -> bool:
    pairs = ((wanted.least, high), (low, wanted.most))
    return all(a is None or b is None or _is_in_order(a, b) for a, b in pairs)


def _ordered(value: Value | None, kind: ValueType) -> Value | None:
    if value is None or (kind != "date" and not isinstance(value, str)):
        return value
    if kind == "date":
        return DATE.parse(str(value))
    return (YEAR if kind == "year" else NUMBER).parse(str(value))
