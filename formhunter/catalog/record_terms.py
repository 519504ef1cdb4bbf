"""The terms under which a record is indexed, and the clauses that find it by them.

Words, names, ISBNs and ranges all become terms here, so both databases answer alike. A clause
finds every record that fits and a few more, so its reader checks each. A term has only letters,
digits and "_". A change to the terms needs a migration that indexes the records again.
"""

import math
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from formhunter.common.pay import PERIODS_A_YEAR, Pay, span_name
from formhunter.common.people import Name, people_in
from formhunter.common.text import fold, is_unspaced, words
from formhunter.common.word_lists import word_set
from formhunter.results.model import Value

TITLE = "title"
UNINDEXED = "_unindexed"
"""The only term of a record that has more than an index can hold. Every query finds it."""

_MOST_CHARACTERS = 200_000
_LONGEST_WORD = 60
_LONGEST_VALUE = 200
"""A longer value, such as a description, has its words indexed only once: without its name."""
_ISBN = re.compile(r"(?<!\d)(?:(97[89])\W?)?((?:\d\W?){9})[\dxX](?!\d)")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_SUBTITLE = re.compile(r"(?<=.)(?:[:;(\[：（]| / |, or,)")
_LAST_STEP = 0xFFFF
_FIRST_DAY = date(1900, 1, 1).toordinal()
_KINDS = ("number", "pay", "date", "text")


class Group(NamedTuple):
    """Clauses of which a record must meet all, or any."""

    operator: Literal["AND", "OR"]
    parts: tuple["Clause", ...]


Clause = str | Group
"""A term, the start of terms followed by "*", or a group."""


def all_of(parts: Iterable[Clause]) -> Clause:
    return Group("AND", tuple(dict.fromkeys(parts)))


def any_of(parts: Iterable[Clause]) -> Clause:
    return Group("OR", tuple(dict.fromkeys(parts)))


def record_terms(title: str, fields: Mapping[str, Value]) -> str:
    """A record's terms, with spaces between them."""
    found = [_text_terms(TITLE, title), titled_like(title)]
    for name, value in fields.items():
        is_short = not isinstance(value, str) or len(value) <= _LONGEST_VALUE
        found.append(_value_terms(name, value) if is_short else _text_terms(name, str(value)))
    for name in {span_name(name) for name in fields}:
        found += _order_terms(name, fields)
    terms = " ".join(found)
    return terms if len(terms) <= _MOST_CHARACTERS else UNINDEXED


def with_word(word: str, name: str | None = None, *, is_start: bool = False) -> Clause:
    """Records with a folded word, or one that it starts: anywhere, or in the named value."""
    if is_unspaced(word):
        pieces = _pairs(word) or [word]
    else:
        pieces = [word[:_LONGEST_WORD] + "*" * is_start]
    if name is None:
        return all_of(pieces)
    tag = _tag(name)
    # Looking for the start of a word among all words is slow, and long values have many.
    anywhere = [] if is_start and len(word) < 3 else pieces
    return any_of([all_of(tag + each for each in pieces), all_of([f"{tag}_long", *anywhere])])


def with_person(person: Name, name: str) -> Clause:
    """Records whose named value may have this person, as `is_same_person` sees it.

    Two names of one person share a word, and another initial unless one has no other word.
    """
    tag, parts = _tag(name), [word for word in person if not word.isdecimal()]
    choices = []
    for word in parts:
        initials = [f"{tag}_{other[0]}" for other in parts if other != word]
        rest = [any_of([f"{tag}_lone", f"{tag}_long", *initials])] if initials else []
        if len(word) > 1:
            choices.append(all_of([with_word(word, name), *rest]))
    return any_of(choices)


def with_value(name: str) -> Clause:
    """Records that have the named value, or an end of its span."""
    return any_of(f"{_tag(span_name(name))}_{kind}" for kind in _KINDS)


def within_dates(name: str, least: str | None, most: str | None) -> Clause:
    """Records whose named date may be in a range, given in ISO 8601."""
    tag = _tag(span_name(name))
    steps = _day_step(least) if least else 0, _day_step(most) if most else _LAST_STEP
    unread = (f"{tag}_{kind}" for kind in _KINDS if kind != "date")
    return any_of([*_cover(f"{tag}_d", *steps), *unread])


def within_numbers(name: str, least: float, most: float, periods: Iterable[str] = ()) -> Clause:
    """Records whose named number or span may reach into a range.

    With `periods`, the range is pay for one of them, and pay that shows its period is converted.
    """
    tag, is_span = _tag(span_name(name)), name != span_name(name)

    def reaching(scale: str, factor: float) -> Clause:
        # A conversion rounds, so the ends are widened by a hair.
        slack = 1e-6 * factor * (scale == "y")
        low, high = _step(least * factor - slack), _step(most * factor + slack)
        if not is_span:
            return any_of(_cover(f"{tag}_{scale}", low, high))
        starts = _cover(f"{tag}_{scale}l", 0, high)
        return all_of([any_of(starts), any_of(_cover(f"{tag}_{scale}h", low, _LAST_STEP))])

    yearly = [reaching("y", PERIODS_A_YEAR[period]) for period in periods]
    plain = all_of([f"{tag}_number", reaching("n", 1)]) if yearly else reaching("n", 1)
    return any_of([plain, *yearly, f"{tag}_text", f"{tag}_date"])


def isbn_terms(text: str) -> list[str]:
    """A term for each number in a text that has an ISBN's form, the same for 10 and 13 digits."""
    found = _ISBN.findall(fold(text))
    return ["_i" + (prefix or "978") + "".join(words(digits)) for prefix, digits in found]


def main_title(title: str) -> str:
    """A title without its subtitle, its notes in brackets and its credits."""
    return _SUBTITLE.split(title, 1)[0].strip()


def titled_like(title: str) -> str:
    """A term that the titles of one thing share, whatever their articles, spelling or subtitles."""
    idle = word_set("merging", "articles")
    main = [w for w in words(main_title(title)) if w not in idle and w != "and"]
    return f"_t{zlib.crc32(''.join(word[:4] for word in main[:4]).encode()):x}"


@lru_cache(maxsize=1024)
def _tag(name: str) -> str:
    return f"{zlib.crc32(name.encode(errors='replace')):x}_"


def _pairs(word: str) -> list[str]:
    return [word[at : at + 2] for at in range(len(word) - 1)]


def _text_terms(name: str, text: str) -> str:
    found = set(words(text))
    if not text.isascii():
        for run in list(filter(is_unspaced, found)):
            found.remove(run)
            found.update(run, _pairs(run))
    if max(map(len, found), default=0) > _LONGEST_WORD:
        found = {word[:_LONGEST_WORD] for word in found}
    tag = _tag(name)
    named = [f"{tag}_long"] if len(text) > _LONGEST_VALUE else [tag + word for word in found]
    numbers = isbn_terms(text) if any(map(str.isdecimal, found)) else ()
    return " ".join((*found, *named, *numbers))


@lru_cache(maxsize=8192, typed=True)
def _value_terms(name: str, value: Value) -> str:
    """The terms of a short value. Its type is not known here, so any text may name people."""
    text, tag = str(value), _tag(name)
    marks = {word[0] for word in words(text) if not word.isdecimal()}
    if marks and any(len({w for w in each if not w.isdecimal()}) == 1 for each in people_in(text)):
        marks.add("lone")
    return " ".join((_text_terms(name, text), *[f"{tag}_{mark}" for mark in marks]))


def _order_terms(name: str, fields: Mapping[str, Value]) -> list[str]:
    """The kind of a value or span, and its place in the order of that kind."""
    tag, value = _tag(name), fields.get(name, "")
    ends = {"": value}
    if f"{name}_min" in fields or f"{name}_max" in fields:
        ends = {"l": fields.get(f"{name}_min", 0), "h": fields.get(f"{name}_max", math.inf)}
    elif isinstance(value, str):
        if len(value) < 10 and value.isdecimal():
            ends = {"": int(value)}
        elif ISO_DATE.fullmatch(value):
            return [f"{tag}_date", _levels(f"{tag}_d", _day_step(value))]
        else:
            return [f"{tag}_text"]
    numbers = {end: each for end, each in ends.items() if isinstance(each, int | float)}
    if len(numbers) < len(ends):
        return [f"{tag}_text"]
    terms = [_levels(f"{tag}_n{end}", _step(each)) for end, each in numbers.items()]
    may_be_pay = len(ends) > 1 or f"{name}_period" in fields
    if not (period := may_be_pay and Pay.of(fields, name).period):
        return [f"{tag}_number", *terms]
    factor = PERIODS_A_YEAR[period]
    terms += (_levels(f"{tag}_y{end}", _step(each * factor)) for end, each in numbers.items())
    return [f"{tag}_pay", *terms]


def _step(number: float) -> int:
    """A number's place on a logarithmic scale that is fine enough to tell years apart."""
    return int(min(math.log(number + 1) * 2048, _LAST_STEP)) if number > 0 else 0


def _day_step(day: str) -> int:
    try:
        return min(max(date.fromisoformat(day).toordinal() - _FIRST_DAY, 0), _LAST_STEP)
    except ValueError:
        return 0


def _levels(scale: str, step: int) -> str:
    """A step's terms: its four hexadecimal digits, and each start of them."""
    term = f"{scale}_{step:04x}"
    return f"{term[:-3]} {term[:-2]} {term[:-1]} {term}"


def _cover(scale: str, low: int, high: int) -> Iterator[str]:
    """The fewest of the terms of `_levels` that hold just the steps from `low` to `high`."""
    while low <= high:
        spare = next(n for n in (3, 2, 1, 0) if low % 16**n == 0 and low + 16**n <= high + 1)
        yield f"{scale}_" + f"{low:04x}"[: 4 - spare]
        low += 16**spare
