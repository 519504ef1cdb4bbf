"""The price or the salary of a record, as its fields."""

import re
from collections.abc import Sequence

from formhunter.common.money import currency
from formhunter.common.pay import pay_period, period_in, span_name
from formhunter.common.text import name_words
from formhunter.common.values import PRICE, SALARY
from formhunter.common.word_lists import entries, entry_set, phrases
from formhunter.common.wording import locales
from formhunter.page import Page
from formhunter.results.attributes.cells import Cells
from formhunter.results.attributes.columns import Column
from formhunter.results.model import Value

BARE_GROUP = re.compile(r"\d{1,3}\.\d{3}")
"""With no currency, its last digits may be thousands or thousandths."""

_UNIT_PRICE = re.compile(r"[$£]\d\.\d\d[1-9](?![.,]?\d)")
_LABEL_REACH = 20
_PER = re.compile(r" ?(?:/ ?|(?:per|pro|par|por|an?) )[^\W\d]+")


def current_price(text: str) -> str | None:
    """The first sum that is no saving or charge. A list price, or nought, is the last resort."""
    former, plain, end = None, None, 0
    for match in PRICE.find(text):
        label = text[max(end, match.start() - _LABEL_REACH) : match.start()].rpartition("\n")[2]
        end = match.end()
        after = re.match(r" ?[^\W\d]+(?=\n|$|\))", text[end : end + _LABEL_REACH])
        if _says("other_amount", f"{label} {after[0]}" if after else label):
            continue
        if _says("former_price", label) or not re.search("[1-9]", match[0]):
            former = former or match[0]
        elif _says("current_price", label):
            return match[0]
        elif plain is None or _is_reduction(plain, match):
            plain = match
    return plain[0] if plain else former


def _says(kind: str, label: str) -> bool:
    return bool(label and phrases("attributes", "labels", kind).find(label))


def with_decimals(text: str, page: Page) -> str:
    """The text with a unit price such as "$3.459" written so that it cannot pass for thousands.

    A shop's template may call its page English, but pesos such as "$9.990" end in a nought.
    """
    if not _UNIT_PRICE.search(text):
        return text
    language = page.root.get("lang", "").lower()
    known = entries("values", "money", "point_languages")
    has_point = language in known or language.partition("-")[0] in known
    return _UNIT_PRICE.sub(r"\g<0>0", text) if has_point else text


def price(name: str, text: str) -> dict[str, Value]:
    """The current price and its currency."""
    shown = text if re.fullmatch(r"[\d.,'’ ]+(?::?[-–—])?", text) else current_price(text)
    if not shown or (amount := PRICE.parse(shown)) is None:
        return {}
    return _known({name: amount, "currency": currency(shown)})


def salary(name: str, text: str, label: str = "") -> dict[str, Value]:
    """The salary as shown, with its currency, bounds and period. Its label may name the period."""
    if re.fullmatch(r"0+(?:[.,]0+)?|-1", text):  # how data says that it has none
        return {}
    if BARE_GROUP.fullmatch(text):
        return {name: text}
    least, most = SALARY.parse(text) or (None, None)
    period = pay_period(text) or (period_in(label) if least or most else None)
    ends = {f"{name}_min": least, f"{name}_max": most}
    return _known({name: text, "currency": currency(text), **ends, f"{name}_period": period})


def with_units(
    fields: dict[str, Value], columns: Sequence[Column], cells: Cells
) -> dict[str, Value]:
    """The fields, with a salary's period and currency if those stand apart from it.

    Data often has 0 or -1 for an end that is not stated, so such an end is left out.
    """
    salary = next((c for c in columns if c.type == "salary" or c.name != span_name(c.name)), None)
    if not salary:
        return fields
    stem = span_name(salary.name)
    ends, name = (f"{stem}_min", f"{stem}_max"), f"{stem}_period"
    fields = {k: v for k, v in fields.items() if k not in ends or isinstance(v, str) or v > 0}
    if not any(span_name(key) == stem for key in fields):
        return fields
    if name not in fields and (shown := str(fields.get(salary.name, ""))):
        rest = _PER.match("".join(cells.get(("text", ""), ())).partition(shown)[2])
        fields |= _known({name: rest and pay_period(shown + rest[0])})
    pay, units = (entry_set("values", "pay", each) for each in ("keys", "period_keys"))
    codes = locales()["codes"]
    for key, value in list(fields.items()):
        said, code = set(name_words(key)), str(value).upper()
        is_unit = key == name or (said & pay and said & units) or said in ({"period"}, {"interval"})
        if is_unit and (period := period_in(str(value))):
            fields[name] = period if key == name else fields.get(name, period)
        elif key == name:
            fields[f"{name}_text"] = fields.pop(name)
        elif "currency" in said and code in codes and fields.get("currency") not in codes:
            fields["currency"] = code
    return fields


def _known(fields: dict[str, Value | None]) -> dict[str, Value]:
    return {name: value for name, value in fields.items() if value is not None}


def _is_reduction(first: re.Match[str], second: re.Match[str]) -> bool:
    """Whether a lower price stands right after one that a style sheet or an arrow strikes out."""
    if first.string[first.end() : second.start()].strip(" ") not in ("", "→", "->", "⇒"):
        return False
    old, new = (PRICE.parse(each[0]) or 0 for each in (first, second))
    # A second copy may show its cents apart.
    return new < old and new != int(old) and currency(first[0]) == currency(second[0])
