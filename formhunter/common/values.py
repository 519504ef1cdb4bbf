"""The types of value that pages and queries hold, and how each is found and parsed.

Nothing is guessed: "3 days ago", "Feb 25" and an unexplained 03/04/2020 are no dates.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any, Generic, TypeVar

from stdnum import isbn

from formhunter.common.text import any_of, fold, words
from formhunter.common.word_lists import entries, entry_set, phrases, word_lists

_T = TypeVar("_T")
Matches = Iterator[re.Match[str]]
Bounds = tuple[float | None, float | None]

_NUMBER = (
    r"(?<![\d.,])(?:\d{1,3}(?:[ ,.'’]\d{3}){1,4}(?!\d)|\d{1,12})(?:[.,]\d{1,2}|\.\d{4,17})?(?!\d)"
)
_RANGE_SIGN = re.compile(r"[-–—~〜～]|\b(?:to|bis|à|a|tot|до)\b")
YEAR_PATTERN = r"(?<![\d$£€¥￥#])(?:1[4-9]\d\d|20[0-4]\d)(?!\d|[.,]\d\d(?![\d./]))"
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})(?!\d)")
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_MONTH = r"(?P<month>[^\W\d]{3,10})"
_SPELLED = [
    re.compile(rf"\b{first}[-. ]+(?:de |of )?{second}[-., ]+(?:de )?(?P<year>\d{{4}})\b")
    for first, second in [(_DAY, _MONTH), (_MONTH, _DAY)]
]
_ISBN = re.compile(r"(?:(?<![\d-])|(?<=(?i:isbn)-))(?:97[89][- ]?)?(?:\d[- ]?){9}[\dXx](?![\d-])")
_ISBN_LABEL = re.compile(r"(?:isbn(?:[- ]?1[03])?|\b(?:ean|gtin|upc|sku|asin))\W{0,6}$", re.I)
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


def number(text: str) -> int | float | None:
    """The number in `text`, if it has just one."""
    from price_parser.parser import parse_number

    found = re.findall(_NUMBER, text)
    if len(found) != 1 or (amount := parse_number(re.sub("['’]", "", found[0]))) is None:
        return None
    value = -amount if text.startswith(f"-{found[0]}") else amount
    return int(value) if value == int(value) else float(value)


def currency(text: str) -> str | None:
    """The code of the first currency in `text`, or its sign if several currencies share that."""
    sign = _sign().search(text)
    return word_lists("attributes")["currencies"].get(sign[0], sign[0]) if sign else None


def is_month(word: str) -> bool:
    return fold(word).rstrip(".") in _months()


def year(text: str) -> int | None:
    found = re.search(YEAR_PATTERN, text)
    return int(found[0]) if found else None


def iso_date(text: str, *, day_first: bool | None = None) -> str | None:
    """The date in `text`, as 2024-03-04. `day_first` says how to read 03/04/2024."""
    if match := _YEAR_FIRST.search(text):
        return _checked(*map(int, match.groups()))
    if match := _YEAR_LAST.search(text):
        a, b = int(match[1]), int(match[3])
        if day_first is None:
            day_first = True if a == b else shows_day_first(text)
        if day_first is None:
            return None
        return _checked(int(match[4]), *((b, a) if day_first else (a, b)))
    for pattern in _SPELLED:
        if (match := pattern.search(fold(text))) and match["month"] in _months():
            return _checked(int(match["year"]), _months()[match["month"]], int(match["day"]))
    return None


def shows_day_first(text: str) -> bool | None:
    """The order of a date in figures, if the date itself proves it."""
    if not (match := _YEAR_LAST.search(text)):
        return None
    if int(match[3]) > 12:
        return False
    return True if int(match[1]) > 12 or match[2] == "." else None


def shows_price_or_isbn(text: str) -> bool:
    """Whether `text` marks an item of trade. A mistyped ISBN does so as well as a valid one."""
    return PRICE.occurs_in(text) or any(_isbn_candidates(text))


def _isbn_candidates(text: str) -> Matches:
    for found in _ISBN.finditer(text):
        # Ten digits pass the check by chance one time in eleven, so they need their label.
        label = _ISBN_LABEL.search(text, max(0, found.start() - _LABEL_REACH), found.start())
        if label or len(isbn.compact(found[0])) == 13:
            yield found


def _find_isbns(text: str) -> Matches:
    return (found for found in _isbn_candidates(text) if isbn.is_valid(found[0]))


def _parse_isbn(text: str) -> str | None:
    """The first valid ISBN, as 13 digits. Some dummies have a right check digit."""
    valid = filter(isbn.is_valid, _ISBN.findall(text))
    found = (isbn.compact(isbn.to_isbn13(isbn.compact(each))) for each in valid)
    return next((each for each in found if not _DUMMY_ISBN.fullmatch(each)), None)


def _find_dates(text: str) -> Matches:
    """Dates in figures, even if their order is unknown, and then those that name their month."""
    yield from _YEAR_FIRST.finditer(text)
    yield from _YEAR_LAST.finditer(text)
    for pattern in _SPELLED:
        yield from (found for found in pattern.finditer(text) if is_month(found["month"]))


def _find_prices(text: str) -> Matches:
    return _money().finditer(text)


def _parse_price(text: str) -> float | None:
    """The amount of the first sum of money, or of a bare number."""
    found = _money().search(text)
    amount = number(found[0] if found else text)
    return None if amount is None else float(amount)


def _find_salaries(text: str) -> Matches:
    """The sums of money in a short text that names a period of pay, or shows little else."""
    if len(text) <= 70 and (first := _money().search(text)):
        is_bare = len(text) < 25 + len(first[0])
        if is_bare or phrases("attributes", "labels", "pay_period").find(text):
            yield from _find_prices(text)


def _parse_salary(text: str) -> Bounds | None:
    """The least and the most pay, if the text is plainly one sum or one range."""
    figures = list(_figure().finditer(text))
    if not 0 < len(figures) < 3 or "%" in text:
        return None
    first, last = figures[0], figures[-1]
    multiples = word_lists("attributes")["money"]["multiples"]
    low, high = (number(each[1]) or 0 for each in (first, last))
    # In "40-50k" the one multiple is for both.
    low *= multiples.get(first[2] or (last[2] if low <= high else None), 1)
    high *= multiples.get(last[2], 1)
    if not low:
        return None
    least, most = round(low, 2), round(high, 2)
    if first is not last:
        is_range = _RANGE_SIGN.search(text[first.end() : last.start()]) and low <= high
        return (least, most) if is_range else None
    before, after = text[: first.start()], text[first.end() :]
    if phrases("attributes", "markup", "upper").find(before):
        return None, most
    if phrases("attributes", "markup", "lower").find(before) or after.startswith(("+", "以上")):
        return least, None
    is_grade = any(map(str.isalpha, _sign().sub("", before)))  # "Grade 7"
    return None if is_grade else (least, most)


@cache
def _sign() -> re.Pattern[str]:
    signs = any_of(
        *word_lists("attributes")["currencies"], *entries("attributes", "money", "shared_signs")
    )
    return re.compile(rf"(?<![A-Za-z]){signs}(?![A-Za-z])")


@cache
def _money() -> re.Pattern[str]:
    sign = _sign().pattern
    return re.compile(rf"{sign}\.? ?{_NUMBER}|{_NUMBER} ?{sign}(?! ?\d+[.,]\d\d(?! ?{sign}))")


@cache
def _figure() -> re.Pattern[str]:
    multiples = any_of(*word_lists("attributes")["money"]["multiples"])
    return re.compile(rf"({_NUMBER})(?: ?({multiples})(?![A-Za-zč]))?")


@cache
def _months() -> dict[str, int]:
    months = enumerate(word_lists("attributes")["dates"]["months"], 1)
    return {fold(name): month for month, names in months for name in names}


def _checked(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None


ISBN = ValueReader(_find_isbns, _parse_isbn)
YEAR = ValueReader(re.compile(YEAR_PATTERN).finditer, year)
DATE = ValueReader(_find_dates, iso_date)
NUMBER = ValueReader(re.compile(_NUMBER).finditer, number)
PRICE = ValueReader(_find_prices, _parse_price)
SALARY = ValueReader(_find_salaries, _parse_salary)

VALUE_TYPES: Mapping[str, ValueReader[Any]] = {
    "isbn": ISBN,
    "year": YEAR,
    "date": DATE,
    "number": NUMBER,
    "price": PRICE,
    "salary": SALARY,
}
"""The readers, by the names that topics give to the types of their fields."""
