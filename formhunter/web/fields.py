"""A record's fields as people write them."""

from collections.abc import Mapping

from formhunter.common.money import currency
from formhunter.common.pay import Pay, pay_period
from formhunter.common.times import age_beside
from formhunter.results.model import Value


def readable(fields: Mapping[str, Value], order: Mapping[str, int]) -> list[tuple[str, str]]:
    """A record's fields in the schema's order, with each sum of money in one piece."""
    shown = {name: str(value) for name, value in fields.items()}
    if not isinstance(fields.get("price", ""), str):
        shown["price"] = _sum(float(fields["price"]), shown.pop("currency", ""))
    if salary := _salary(fields):
        shown["salary"] = salary
        for name in ("salary_min", "salary_max", "salary_period", "currency"):
            shown.pop(name, None)
    for name in fields:
        if age_beside(fields, name):
            shown[name] = f"about {fields[name]} ({shown.pop(f'{name}_text')})"
    return sorted(shown.items(), key=lambda item: order.get(item[0], len(order)))


def _salary(fields: Mapping[str, Value]) -> str:
    """The salary as the site wrote it, or else its bounds, with the units that are known."""
    least, most, code, period = Pay.of(fields, "salary")
    if text := str(fields.get("salary", "")):
        text += f" {code}" if code and not currency(text) else ""
    else:
        ends = dict.fromkeys(_sum(end, code or "") for end in (least, most) if end is not None)
        if not ends:
            return ""
        text = "up to " * (least is None) + "from " * (most is None) + " – ".join(ends)
    return f"{text} per {period}" if period and not pay_period(text) else text


def _sum(amount: float, code: str) -> str:
    gap = " " if code[-1:].isalpha() else ""
    return code + gap + f"{amount:,.2f}".removesuffix(".00")
