"""The price or the salary that a question wants, and the units that records are compared in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import NamedTuple, Self

from formhunter.common.money import may_be_one_currency
from formhunter.common.pay import Pay, conversion, span_name
from formhunter.common.text import fold
from formhunter.results.model import Value
from formhunter.search.model import Range

_ALIKE = 4
"""Salaries within this factor of each other are taken to be for one period."""
_UNRELATED = 50
"""An amount that is further than this from every known salary is for another period."""


class _UsualPay(NamedTuple):
    """The kind of salary that a question without a period means."""

    amount: float
    period: str | None


@dataclass(frozen=True, slots=True)
class MoneyRange(Range):
    """The price or the salary that is wanted, with the units that the person gave."""

    currency: str | None = None
    period: str | None = None
    usual: _UsualPay | None = None

    def among(self, known: Sequence[Pay]) -> Self:
        """The range, taken to mean salaries like the known ones that are nearest to it."""
        pays = [
            pay
            for pay in known
            if _amount(pay) > 0
            and (not self.currency or may_be_one_currency(pay.currency or "", self.currency))
        ]
        if self.period or not pays:
            return self
        amounts = list(map(_amount, pays))
        ends = [float(end) for end in (self.least, self.most) if end and float(end) > 0]
        gap, nearest, end = min(
            (_apart(each, end), each, end) for each in amounts for end in ends or [median(amounts)]
        )
        if gap > _UNRELATED:
            return replace(self, usual=_UsualPay(end, _fitting_period(pays, end)))
        alike = [pay for pay in pays if _apart(_amount(pay), nearest) <= _ALIKE]
        amount = median(map(_amount, alike))
        periods = Counter(pay.period for pay in alike if pay.period)
        period = periods.most_common(1)[0][0] if periods else _fitting_period(pays, amount)
        return replace(self, usual=_UsualPay(amount, period))

    def factor_for(self, fields: Mapping[str, Value], key: str) -> float | None:
        """What turns a record's sum into these units, or None if the two cannot be compared."""
        shown = Pay.of(fields, key)
        if self.currency and fold(shown.currency or "") != fold(self.currency):
            return None
        if self.period:
            return conversion(shown.period, self.period) if shown.period else None
        if (usual := self.usual or self.among([shown]).usual) is None or _amount(shown) <= 0:
            return 1
        if shown.period:
            return conversion(shown.period, usual.period or _fitting_period([shown], usual.amount))
        return 1 if _apart(_amount(shown), usual.amount) <= _ALIKE else None

    def is_in_units_of(self, records: Sequence[Mapping[str, Value]], key: str | None) -> bool:
        """Whether a source that gave these records may be sent the bounds as they stand."""
        stem = span_name(key or "")
        names = {stem, f"{stem}_min", f"{stem}_max"}
        factors = {self.factor_for(each, stem) for each in records if names & each.keys()}
        return factors == {1} or not (factors or self.currency or self.period)


def _amount(pay: Pay) -> float:
    return pay.least or pay.most or 0


def _apart(one: float, other: float) -> float:
    return max(one / other, other / one)


def _fitting_period(pays: Sequence[Pay], amount: float) -> str | None:
    """The period for which these salaries come nearest to `amount`, if any of them shows one."""
    yearly = [_amount(pay) * conversion(pay.period, "year") for pay in pays if pay.period]
    if not yearly:
        return None
    periods = ("year", "month", "hour", *sorted({pay.period for pay in pays if pay.period}))
    return min(periods, key=lambda each: _apart(median(yearly) * conversion("year", each), amount))
