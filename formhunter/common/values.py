"""The types of value that pages and queries hold, and how each is found and parsed.

Nothing is guessed: "Feb 25" and an unexplained 03/04/2020 are no dates.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import filterfalse
from typing import Any, Generic, TypeVar

from stdnum import isbn
from stdnum.exceptions import ValidationError

from formhunter.common.money import NUMBER_PATTERN, amount, find_sums, number
from formhunter.common.pay import bounds, find_salaries
from formhunter.common.text import words
from formhunter.common.times import any_date, find_dates
from formhunter.common.word_lists import entry_set, phrases

_T = TypeVar("_T")
Matches = Iterator[re.Match[str]]

YEAR_PATTERN = r"(?<![\d$£€¥￥#])(?:1[4-9]\d\d|20[0-4]\d)(?!\d|[.,]\d\d(?![\d./]))"
_ISBN = re.compile(  # `re` skips quickly to a leading digit
    r"\d(?:(?<![\d-].)|(?<=(?i:isbn)-.))(?:(?<=9)7[89][- ]?\d)?[- ]?(?:\d[- ]?){8}[\dXx](?![\d-])"
)
_ISBN_LABEL = re.compile(r"(?:isbn(?:[- ]?1[03])?|\b(?:ean|gtin|upc|sku|asin))\W{0,6}$", re.I)
_ISBN_FORM = re.compile(r"\d{1,5}-\d{1,7}-\d{1,7}-[\dXx]|\d{9}X")
_LABEL_REACH = 20
_DUMMY_ISBN = re.compile(r"97[89](?:(\d)\1{8}|123456789|012345678)\d")
_BLANK = re.compile(r"[-‐-―−－ー_?？.…·/\s()\[\]]*|0{4}[-0/. ]*|00?[-/.]00?[-/.]0+|[xX]{4,}|NaN")
_INITIALS = re.compile(r"[A-Z]\. ?[B-Z]\.")
_LONGEST_PLACEHOLDER = 40


@dataclass(frozen=True, slots=True)
class ValueReader(Generic[_T]):
    """How the values of one type are read."""

    find: Callable[[str], Matches]
    """The parts of any text that show such a value."""
    parse: Callable[[str], _T | None]
    """The value of a text that is known to be of this type, or None if it shows none."""

    def occurs_in(self, text: str) -> bool:
        return any(self.find(text))


def is_placeholder(value: object, label: str = "") -> bool:
    """Whether a value only says that there is none, as "N/A", a dash and 0000 do.

    With its `label`, "No ISBN" and "Salary not specified" are known too.
    """
    if not isinstance(value, str) or len(value) > _LONGEST_PLACEHOLDER:
        return False
    if _BLANK.fullmatch(value):
        return True
    if _INITIALS.fullmatch(value):  # "N.D." is North Dakota, and "n.d." is no date
        return False
    shown, named = words(value), words(label)
    rest = " ".join(word for word in shown if word not in named)
    if rest in entry_set("placeholders", "unavailable"):
        return not phrases("placeholders", "availability").find(label)
    if rest in entry_set("placeholders", "negations"):
        return len(shown) > 1
    return not entry_set("placeholders", "anywhere").isdisjoint((rest, " ".join(shown)))


def year(text: str) -> int | None:
    found = re.search(YEAR_PATTERN, text)
    return int(found[0]) if found else None


def shows_price_or_isbn(text: str) -> bool:
    """Whether `text` marks an item of trade. A mistyped ISBN does so as well as a valid one."""
    return PRICE.occurs_in(text) or any(_isbn_candidates(text))


def _isbn_candidates(text: str) -> Matches:
    for found in _ISBN.finditer(text):
        # Ten digits pass the check by chance one time in eleven, so they need a label or a form.
        label = _ISBN_LABEL.search(text, max(0, found.start() - _LABEL_REACH), found.start())
        if (
            label
            or _ISBN_FORM.fullmatch(found[0])
            or len(found[0].replace("-", "").replace(" ", "")) == 13
        ):
            yield found


def _find_isbns(text: str) -> Matches:
    return (found for found in _isbn_candidates(text) if _as_isbn(found[0]))


def _parse_isbn(text: str) -> str | None:
    """The first valid ISBN, as 13 digits. Some dummies have a right check digit."""
    valid = filter(None, map(_as_isbn, _ISBN.findall(text)))
    return next(filterfalse(_DUMMY_ISBN.fullmatch, valid), None)


@lru_cache(maxsize=256)  # what is found is then parsed
def _as_isbn(shown: str) -> str | None:
    with suppress(ValidationError):
        return isbn.validate(shown, convert=True)
    return None


ISBN = ValueReader(_find_isbns, _parse_isbn)
YEAR = ValueReader(re.compile(YEAR_PATTERN).finditer, year)
DATE = ValueReader(find_dates, any_date)
NUMBER = ValueReader(re.compile(NUMBER_PATTERN).finditer, number)
PRICE = ValueReader(find_sums, amount)
SALARY = ValueReader(find_salaries, bounds)

VALUE_TYPES: Mapping[str, ValueReader[Any]] = {
    "isbn": ISBN,
    "year": YEAR,
    "date": DATE,
    "number": NUMBER,
    "price": PRICE,
    "salary": SALARY,
}
"""The readers, by the names that topics give to the types of their fields."""
