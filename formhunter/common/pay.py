"""What a salary's text says: its least, its most, and the period that they are for."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import NamedTuple, Self

from formhunter.common.money import (
    currency,
    figure_pattern,
    find_sums,
    may_be_one_currency,
    multiple_of,
    number,
    sign_pattern,
    tidy,
    value_of,
)
from formhunter.common.text import any_of
from formhunter.common.word_lists import entries, word_lists
from formhunter.common.wording import Meanings

Bounds = tuple[float | None, float | None]
Figures = list[re.Match[str]]

PERIODS_A_YEAR = {"hour": 2080, "day": 260, "week": 52, "month": 12, "year": 1}
"""In full-time work: 40 hours in 5 days a week."""

_LONGEST = 70
_WIDEST_RANGE = 30
"""The most that a range's ends differ by, as a factor. "Grade 7 - £30,000" is no range."""
_ROUNDING = 0.1
"""How far two sites may differ once their periods are converted, as their weeks may."""
_LEAST_YEARLY, _MOST_YEARLY = 1000, 3_000_000
_STRONG_CURRENCIES = ("USD", "EUR", "GBP", "CHF", "CAD", "AUD")
"""Those for which `_MOST_YEARLY` holds. A bare "$" may be a peso."""
_DASH = re.compile("[-‐‑–—−－~〜～]")
_SPLIT_CENTS = re.compile(r"(?<![\d.,])(\d{1,4})€(\d\d)(?![\d€]|[.,]\d)")


def span_name(key: str) -> str:
    """The name of the span that a key is an end of: `salary` for `salary_min`. Else the key."""
    return key.removesuffix("_min").removesuffix("_max")


class Pay(NamedTuple):
    """A salary that has been read. What is not shown is None."""

    least: float | None
    most: float | None
    currency: str | None
    period: str | None

    @classmethod
    def of(cls, fields: Mapping[str, object], name: str) -> Self:
        """The salary that a record's fields hold under `name`, or one of whose ends that is."""
        name = span_name(name)
        least, most = (fields.get(f"{name}_{end}") for end in ("min", "max"))
        code = fields.get("currency")
        # Records that were stored before periods were read still have their text.
        period = fields.get(f"{name}_period") or pay_period(str(fields.get(name, "")))
        return cls(
            least if isinstance(least, int | float) else None,
            most if isinstance(most, int | float) else None,
            str(code) if code else None,
            str(period) if period in PERIODS_A_YEAR else None,
        )

    def contradicts(self, other: "Pay") -> bool:
        """Whether the two cannot be one salary."""
        one, another = self.currency, other.currency
        if one and another and not may_be_one_currency(one, another):
            return True
        factor = conversion(self.period, other.period)
        slack = 0 if factor == 1 else _ROUNDING
        least, most = (None if end is None else end * factor for end in (self.least, self.most))
        # Like ends must be equal, and "from 40,000" is not "up to 30,000".
        in_order = [(least, other.least), (other.least, least), (least, other.most)]
        in_order += [(most, other.most), (other.most, most), (other.least, most)]
        return any(low and high and low - high > slack * low for low, high in in_order)


def conversion(shown: str | None, wanted: str | None) -> float:
    """The factor from pay for one period to pay for another. It is 1 if either is unknown."""
    return PERIODS_A_YEAR[shown] / PERIODS_A_YEAR[wanted] if shown and wanted else 1


def find_salaries(text: str) -> Iterator[re.Match[str]]:
    """The sums of money in a short text that names a period of pay, or shows little else."""
    if len(text) > _LONGEST:
        return
    if first := next(find_sums(text), None):
        if len(text) < 25 + len(first[0]) or period_in(text):
            yield from find_sums(text)
    elif (figures := _salary_figures(text)) and figures[-1]["multiple"] and pay_period(text):
        yield from figures  # "3-5 LPA", "1.5-2万/月"


def bounds(text: str) -> Bounds | None:
    """The least and the most pay, if the text plainly has one sum or one range."""
    text = _SPLIT_CENTS.sub(r"\1.\2€", text)
    if "%" in text or not (figures := _salary_figures(text)):
        return None
    least, most = _ends(figures)
    before, after = _around(figures)
    # An unknown ending may be a multiple.
    is_unread = text[figures[-1].end() :][:1].isalpha() and after[:1].isalpha()
    if (
        not least
        or _bonus().match(after)
        or (is_unread and after[:1].isascii() and not period_in(after))
    ):
        return None
    if len(figures) > 1:
        return least, most
    is_labelled = before.rstrip().endswith((":", "：")) and any(find_sums(text))
    before = re.split("[:：,]", before.rstrip(" :："))[-1]
    end = _meanings("before").first(before) or _meanings("after").first(_own_words(after))
    if end == "most" or re.search(r"[<≤〜～] ?$", before):
        return None, most
    is_open = re.match(r"\+| ?[+〜～~] ?(?:$|[(（/])|[^+\d]{0,12}\S\+$| ?[〜～]", after)
    if end == "least" or is_open or re.search(r"[>≥] ?$", before):
        return least, None
    # "Grade 7", or a word for "from" that is in no list.
    rest = _words("neutral").rest(_meanings("periods").rest(before))
    return (
        (least, most) if is_labelled or not re.search("[^\\W\\d给給收収薪俸额額급]", rest) else None
    )


@lru_cache(maxsize=1024)
def pay_period(text: str) -> str | None:
    """The period that the salary in `text` is said to be for."""
    if not (figures := _salary_figures(_SPLIT_CENTS.sub(r"\1.\2€", text))):
        return None
    before, after = _around(figures)
    between = figures[0].string[figures[0].end() : figures[-1].start()]
    # In "40 hours a week, £12 an hour" the first period is not the pay's.
    label = "" if re.search(r"\d", before) else before
    places = (figures[-1]["multiple"] or "", _own_words(after), between, label)
    order = (label, *places) if not label.isascii() else places
    found = (_meanings("periods").first(re.sub("[/／]", " per ", each)) for each in order)
    period = next(filter(None, found), "")
    return period if period in PERIODS_A_YEAR and _may_be_for(period, figures) else None


def period_in(text: str) -> str | None:
    """The period that a heading or a unit names, such as "Hourly rate" or "YEAR"."""
    period = _meanings("periods").first(re.sub("[/／]", " per ", text))
    return period if period in PERIODS_A_YEAR else None


def _may_be_for(period: str, figures: Figures) -> bool:
    """Whether pay can be for a period. That of "£30,000, day shift" or "€14 Mo-Fr" cannot."""
    yearly = _ends(figures)[1] * PERIODS_A_YEAR[period]
    is_bounded = currency(figures[0].string) in _STRONG_CURRENCIES and period not in (
        "month",
        "year",
    )
    return yearly >= _LEAST_YEARLY and not (is_bounded and yearly > _MOST_YEARLY)


def _salary_figures(text: str) -> Figures:
    """The one figure, or the two of a range, that are the pay. Empty if that is in doubt."""
    groups: list[Figures] = []
    for figure in figure_pattern().finditer(text[: 4 * _LONGEST]):
        if groups and len(groups[-1]) == 1 and _is_range(groups[-1][0], figure):
            groups[-1].append(figure)
        else:
            groups.append([figure])
    sums = [found.span() for found in find_sums(text)]
    paid = [
        group
        for group in groups
        if any(each["multiple"] or any(a <= each.start() < b for a, b in sums) for each in group)
    ]
    if not paid:
        paid = [group for group in groups if not _duration().match(text, group[-1].end())]
    if len(paid) != 1:
        return []
    # Half a range that could not be read is not the pay.
    first, last = paid[0][0], paid[0][-1]
    others = (each for group in groups if group is not paid[0] for each in group)
    is_cut = any(
        _joins(text[each.end() : first.start()] or text[last.end() : each.start()])
        and not _duration().match(text, each.end())
        for each in others
    )
    return [] if is_cut else paid[0]


def _joins(between: str) -> bool:
    """Whether the text between two figures is that of a range."""
    rest = _meanings("periods").rest(sign_pattern().sub(" ", between).replace("/", " per "))
    is_joined = _DASH.search(between) or _words("range").first(rest)
    return bool(is_joined) and "+" not in between and len(_words("range").rest(rest)) < 8


def _is_range(first: re.Match[str], last: re.Match[str]) -> bool:
    if not _joins(first.string[first.end() : last.start()]):
        return False
    least, most = _ends([first, last])
    return least <= most <= least * _WIDEST_RANGE


def _ends(figures: Figures) -> tuple[float, float]:
    first, last = figures[0], figures[-1]
    code = currency(first.string)
    least, most = value_of(first, code), value_of(last, code)
    # In "40-50k" the one multiple is for both.
    if not first["multiple"] and least <= (number(last["digits"]) or 0):
        least *= multiple_of(last)
    return tidy(round(least, 3)), tidy(round(most, 3))


def _around(figures: Figures) -> tuple[str, str]:
    """The text before and after the pay, without the currency."""
    text, sign = figures[0].string, sign_pattern()
    before, after = text[: figures[0].start()], text[figures[-1].end() :]
    # In "70 TEUR" only the figure before it shows that a code starts there.
    if (found := sign.search(text, figures[-1].end())) and re.fullmatch(
        r"(?:[.,][-–]+)? ?", text[figures[-1].end() : found.start()]
    ):
        after = text[found.end() :].removeprefix(".")
    return sign.sub("", before), sign.sub(" ", after)


def _own_words(after: str) -> str:
    """The start of what follows a sum, as far as it is about that sum."""
    return _extras().split(after.removeprefix("+"), 1)[0]


@cache
def _extras() -> re.Pattern[str]:
    words = any_of(*entries("values", "pay", "extras"))
    return re.compile(rf"[\d+|;]|(?<!\bet )(?<!\bou )(?<!\bo )(?<![a-z]){words}(?![a-z])", re.I)


@cache
def _bonus() -> re.Pattern[str]:
    return re.compile(rf" ?{any_of(*entries('values', 'pay', 'bonuses'))}\b", re.I)


@cache
def _duration() -> re.Pattern[str]:
    return re.compile(rf" ?{any_of(*entries('values', 'pay', 'durations'))}\b", re.I)


@cache
def _meanings(table: str) -> Meanings:
    return Meanings(word_lists("values")["pay"][table])


@cache
def _words(name: str) -> Meanings:
    return Meanings({name: entries("values", "pay", name)})
