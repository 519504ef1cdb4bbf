"""Dates in figures, in words and in JSON, and ages such as "3 days ago"."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import cache, lru_cache
from typing import NamedTuple, TypeVar

from formhunter.common.errors import InputError
from formhunter.common.text import Phrases, fold, text_key, words
from formhunter.common.word_lists import phrases, word_lists
from formhunter.common.wording import Meanings, locales

_T = TypeVar("_T")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})(?!\d)")
_VIETNAMESE = re.compile(r"\b(\d\d?) (?:thang|thg) (\d\d?)(?:,| nam)? (\d{4})\b")
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|o)?"
_MONTH = r"(?P<month>[^\s\d,./()'’:-]{3,14})"
_YEAR = r"(?P<year>\d{4})"
_SPELLED = [
    re.compile(rf"\b{_DAY}[-./ ]+(?:de |of |d['’])?{_MONTH}[-./, ]+(?:del? )?{_YEAR}(?!\d)"),
    re.compile(rf"\b{_MONTH}[-. ]+{_DAY}[-., ]+(?:[\d:]{{8}} (?:\w+ )?)?{_YEAR}\b"),
    re.compile(rf"\b{_YEAR}(?:\.| m\.) {_MONTH}\.? {_DAY}(?:\.| d\.)"),
]
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:T\d{4,6}Z?|\d{6})?")
_EPOCH = re.compile(r"(?:/Date\()?((?:1\d|2[01])\d{8})(?:\d{3})?(?:\.\d+)?(?:(?:[-+]\d{4})?\)/)?")
_NO_DATE = re.compile(r"1970-01-01[T ]00:00:00|0001-01-01|9999-12-31")
_BUDDHIST_ERA = 543
_MOST_WORDS = 9
_LONGEST_AGE = 70
_HOUR = 1 / 24
_LAST_NAMED_DAY = 2
"""An older age with a name, such as "last week", is one whole unit."""


class Age(NamedTuple):
    """How long ago something was, as a page says it."""

    days: float
    unit: float = 1
    """The days in the unit that it is counted in."""
    is_open: bool = False
    """It is only a bound, as "30+ days ago" is."""

    @property
    def slack(self) -> int:
        """By how many days the true date may differ, since the count is rounded."""
        return max(int(self.unit) - 1, 0)

    def date_at(self, time: datetime | None) -> str | None:
        """The date that it meant at a known time. A bound or a count of years is too vague."""
        if time is None or self.is_open or self.unit > 31:
            return None
        return (time - timedelta(self.days)).date().isoformat()

    def may_follow(self, earlier: "Age") -> bool:
        """Whether a thing that had the earlier age may have this one a little later."""
        return 0 <= round(self.days - earlier.days, 6) <= round(max(self.unit, _HOUR), 6)


def age_beside(fields: Mapping[str, object], name: str) -> Age | None:
    """The age that a record's date was counted from, or None if the date was shown as such."""
    return age(str(fields.get(f"{name}_text", ""))) if name in fields else None


def ageless(fields: Mapping[str, _T]) -> dict[str, _T]:
    """The fields less those that change as time passes: ages, and the dates counted from them."""
    aged = {name for name, value in fields.items() if isinstance(value, str) and age(value)}
    return {name: v for name, v in fields.items() if aged.isdisjoint((name, f"{name}_text"))}


def is_month(word: str) -> bool:
    return _month(fold(word).rstrip(".")) is not None


def find_dates(text: str) -> Iterator[re.Match[str]]:
    """Dates in figures, even if their order is unknown, and then those that name their month."""
    yield from _YEAR_FIRST.finditer(text)
    yield from _YEAR_LAST.finditer(text)
    for pattern in _SPELLED:
        yield from (found for found in pattern.finditer(text) if is_month(found["month"]))
    if " th" in text:
        yield from _VIETNAMESE.finditer(fold(text))


def any_date(text: str) -> str | None:
    """The date in a text that is known to be one. It may be 20240304, or a Unix time."""
    if match := _COMPACT.fullmatch(text):
        return _checked(*map(int, match.groups()))
    if match := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(match[1]), UTC).date().isoformat()
    return iso_date(text)


def iso_date(text: str, *, day_first: bool | None = None) -> str | None:
    """The date in `text`, as 2024-03-04. `day_first` says how to read 03/04/2024."""
    if match := _YEAR_FIRST.search(text):
        return None if _NO_DATE.match(text) else _checked(*map(int, match.groups()))
    if match := _YEAR_LAST.search(text):
        a, b = int(match[1]), int(match[3])
        if day_first is None:
            day_first = True if a == b else shows_day_first(text)
        if day_first is None:
            return None
        return _checked(int(match[4]), *((b, a) if day_first else (a, b)))
    folded = fold(text)
    for match in (found for pattern in _SPELLED for found in pattern.finditer(folded)):
        is_ordinal = folded.startswith(".", match.end("day"))
        # Polish has Croatian's "listopada" for another month, but puts no point after the day.
        is_croatian = is_ordinal and (match["month"] == "listopada" or match.string.endswith("."))
        if month := _month(match["month"], is_croatian=is_croatian):
            return _checked(int(match["year"]), month, int(match["day"]))
    match = _VIETNAMESE.search(folded)
    return _checked(*map(int, reversed(match.groups()))) if match else None


def shows_day_first(text: str) -> bool | None:
    """The order of a date in figures, if the date itself proves it."""
    if not (match := _YEAR_LAST.search(text)):
        return None
    if int(match[3]) > 12:
        return False
    return True if int(match[1]) > 12 or match[2] == "." else None


def age(text: str) -> Age | None:
    """The age that a short text states: "Posted 3 days ago", "vor 2 Wochen", "昨天"."""
    return _age(text) if len(text) <= _LONGEST_AGE else None


@lru_cache(maxsize=4096)
def _age(text: str) -> Age | None:
    found = words(text)
    if not found or len(found) > _MOST_WORDS:
        return None
    for count, each in _counts(found):
        # "Vor mehr als 30 Tagen" has the wording of an age once its bound is taken out.
        is_open = "+" in text or ">" in text or bool(phrases("values", "ages", "open").find(text))
        shown = _open_words().rest(" ".join(each)).split() if is_open else each
        if wordings := _wordings().find_in_words(shown):
            unit = locales()["days_in"][_units()[max(wordings, key=len)]]
            return Age(count * unit, unit, is_open)
    if (days := _named_days().first(text)) is None:
        return None
    if _labels().rest(_named_days().rest(text)).strip("0123456789 "):
        return None  # "Apply today"
    return Age(int(days), int(days) if int(days) > _LAST_NAMED_DAY else 1)


def _counts(found: Sequence[str]) -> list[tuple[int, list[str]]]:
    """Each number that an age may count by, with the words in which "0" has taken its place."""
    if figures := [int(word) for word in found if word.isdecimal() and len(word) < 4]:
        masked = ["0" if word.isdecimal() else word for word in found]
        return [(figures[0], masked)] if len(figures) == 1 else []
    spelled = {at: _spelled()[word] for at, word in enumerate(found) if word in _spelled()}
    # The "a" of "il y a deux jours" is no count, but the "twenty" of "twenty one" is.
    return [
        (count, [*found[:at], "0", *found[at + 1 :]])
        for at, count in spelled.items()
        if all(other == 1 for place, other in spelled.items() if place != at)
    ]


@cache
def _spelled() -> dict[str, int]:
    counts = word_lists("values")["ages"]["counts"]
    return {text_key(word): int(count) for count in counts for word in counts[count]}


@cache
def _units() -> dict[str, str]:
    more = word_lists("values")["ages"]["more"]
    return {text_key(each): unit for unit in more for each in more[unit]} | dict(locales()["ages"])


@cache
def _wordings() -> Phrases:
    return Phrases(_units())


@cache
def _named_days() -> Meanings:
    named = locales()["named_days"] | word_lists("values")["ages"]["named"]
    return Meanings({str(n): [word for word in named if named[word] == n] for n in named.values()})


@cache
def _labels() -> Meanings:
    return Meanings({"label": word_lists("values")["ages"]["labels"]})


@cache
def _open_words() -> Meanings:
    return Meanings({"open": word_lists("values")["ages"]["open"]})


def _month(word: str, *, is_croatian: bool = False) -> int | None:
    tables = ("croatian_months", "months") if is_croatian else ("months", "croatian_months")
    return next((locales()[table][word] for table in tables if word in locales()[table]), None)


def _checked(year: int, month: int, day: int) -> str | None:
    try:
        return date(year - _BUDDHIST_ERA * (2500 < year < 2600), month, day).isoformat()
    except ValueError:
        return None


def parse_since(since: str | date) -> datetime:
    """A date or time, which is in UTC unless it names a zone."""
    try:
        time = datetime.fromisoformat(str(since).strip().upper())
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        message = f"since takes a date or time such as 2026-03-04 or 2026-03-04T22:00Z, not {since}"
        raise InputError(message) from None
