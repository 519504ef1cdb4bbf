"""A record's fields as people write them."""

from collections.abc import Mapping

from formhunter.common.money import currency
from formhunter.common.pay import Pay, pay_period
from formhunter.common.times import age_beside
from formhunter.results.model import Value
from formhunter.search.model import Hit


def readable(fields: Mapping[str, Value], order: Mapping[str, int]) -> dict[str, str]:
    """A record's fields in the schema's order, with each sum of money or span in one piece."""
    shown = {name: str(value) for name, value in fields.items()}
    if not isinstance(fields.get("price", ""), str):
        shown["price"] = _sum(float(fields["price"]), shown.pop("currency", ""))
    spans = (name[:-4] for name in fields if name.endswith("_min") and f"{name[:-4]}_max" in fields)
    for stem in dict.fromkeys(["salary", *spans]):
        if (stem == "salary" or stem not in fields) and (span := _span(fields, stem)):
            shown[stem] = span
            for name in (f"{stem}_min", f"{stem}_max", f"{stem}_period", "currency"):
                shown.pop(name, None)
    for name in fields:
        if age_beside(fields, name):
            shown[name] = f"about {fields[name]} ({shown.pop(f'{name}_text')})"
    return dict(sorted(shown.items(), key=lambda item: order.get(item[0], len(order))))


def shown_hit(hit: Hit, order: Mapping[str, int]) -> tuple[dict[str, str], list[dict[str, str]]]:
    """A hit's values, and those that stand beside each of its sources.

    Of a merged hit, these are its price, and whatever a source has otherwise than the hit.
    """
    common = readable(hit.fields, order)
    links = {each.url for each in hit.sources}
    common = {name: value for name, value in common.items() if value not in links}
    if len(hit.sources) == 1:
        return common, [{}]
    owns = [readable(each.fields, order) for each in hit.sources]
    for name in ("price", "salary"):
        values = {own[name] for own in owns if name in own}
        if len(values) > (name == "salary"):
            common.pop(name, None)
    return common, [
        {k: v for k, v in own.items() if v not in {common.get(k), *links}} for own in owns
    ]


def _span(fields: Mapping[str, Value], name: str) -> str:
    """A salary or other span as the site wrote it, or else its bounds, with the known units."""
    least, most, code, period = Pay.of(fields, name)
    if text := str(fields.get(name, "")):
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
