"""Years and dates. None is guessed: not "3 days ago", "Feb 25" or an unexplained 03/04/2020."""

import re
from datetime import date
from functools import cache

from formhunter.common.text import fold
from formhunter.common.word_lists import word_lists

YEAR = r"(?<![\d$£€¥￥#])(?:1[4-9]\d\d|20[0-4]\d)(?!\d|[.,]\d\d(?![\d./]))"
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})(?!\d)")
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_MONTH = r"(?P<month>[^\W\d]{3,10})"
_SPELLED = [
    re.compile(rf"\b{first}[-. ]+(?:de |of )?{second}[-., ]+(?:de )?(?P<year>\d{{4}})\b")
    for first, second in [(_DAY, _MONTH), (_MONTH, _DAY)]
]


@cache
def _months() -> dict[str, int]:
    months = enumerate(word_lists("attributes")["dates"]["months"], 1)
    return {fold(name): month for month, names in months for name in names}


def is_month(word: str) -> bool:
    return fold(word).rstrip(".") in _months()


def year(text: str) -> int | None:
    found = re.search(YEAR, text)
    return int(found[0]) if found else None


def iso_date(text: str, *, day_first: bool | None = None) -> str | None:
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


def _checked(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None
