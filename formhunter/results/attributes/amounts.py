"""Prices and salaries."""

import re
from functools import cache

from formhunter.common.text import any_of
from formhunter.common.word_lists import entries, phrases, word_lists
from formhunter.results.model import Value

_NUMBER = (
    r"(?<![\d.,])(?:\d{1,3}(?:[ ,.'’]\d{3}){1,4}(?!\d)|\d{1,12})(?:[.,]\d{1,2}|\.\d{4,17})?(?!\d)"
)
_RANGE_SIGN = re.compile(r"[-–—~〜～]|\b(?:to|bis|à|a|tot|до)\b")
_LABEL_REACH = 20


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


def number(text: str) -> int | float | None:
    """The number in `text`, if it has just one."""
    from price_parser.parser import parse_number

    found = re.findall(_NUMBER, text)
    if len(found) != 1 or (amount := parse_number(re.sub("['’]", "", found[0]))) is None:
        return None
    value = -amount if text.startswith(f"-{found[0]}") else amount
    return int(value) if value == int(value) else float(value)


def currency(text: str) -> dict[str, Value]:
    sign = _sign().search(text)
    codes = word_lists("attributes")["currencies"]
    return {"currency": codes.get(sign[0], sign[0])} if sign else {}


def current_price(text: str) -> str | None:
    """The first sum that is no saving or charge. A list price, or nought, is the last resort."""
    former, plain, end = None, None, 0
    for match in _money().finditer(text):
        label = text[max(end, match.start() - _LABEL_REACH) : match.start()].rpartition("\n")[2]
        end = match.end()
        after = re.match(r" ?[^\W\d]+(?=\n|$|\))", text[end : end + _LABEL_REACH])
        if phrases("attributes", "labels", "other_amount").find(
            f"{label} {after[0] if after else ''}"
        ):
            continue
        if phrases("attributes", "labels", "former_price").find(label) or not re.search(
            "[1-9]", match[0]
        ):
            former = former or match[0]
        elif phrases("attributes", "labels", "current_price").find(label):
            return match[0]
        elif plain is None or _is_reduction(plain, match):
            plain = match
    return plain[0] if plain else former


def _is_reduction(first: re.Match[str], second: re.Match[str]) -> bool:
    """Side by side, as a price that only a style sheet strikes out is with the new one."""
    if first.string[first.end() : second.start()] not in ("", " "):
        return False
    old, new = (number(each[0]) or 0 for each in (first, second))
    # A second copy may show its cents apart.
    return new < old and new != int(old) and currency(first[0]) == currency(second[0])


def price(name: str, text: str) -> dict[str, Value]:
    shown = text if re.fullmatch(r"[\d.,'’ ]+", text) else current_price(text)
    if not shown or (amount := number(shown)) is None:
        return {}
    return {name: float(amount), **currency(shown)}


def is_pay(text: str) -> bool:
    if len(text) > 70 or not (sums := _money().findall(text)):
        return False
    is_short = len(text) < 25 + len(sums[0])
    return bool(phrases("attributes", "labels", "pay_period").find(text)) or is_short


def salary(name: str, text: str) -> dict[str, Value]:
    """The salary as shown, with bounds if it is plainly one sum or one range."""
    fields: dict[str, Value] = {name: text, **currency(text)}
    figures = list(_figure().finditer(text))
    if not 0 < len(figures) < 3 or "%" in text:
        return fields
    first, last = figures[0], figures[-1]
    multiples = word_lists("attributes")["money"]["multiples"]
    low, high = (number(each[1]) or 0 for each in (first, last))
    # In "40-50k" the one multiple is for both.
    low *= multiples.get(first[2] or (last[2] if low <= high else None), 1)
    high *= multiples.get(last[2], 1)
    bounds = {f"{name}_min": round(low, 2), f"{name}_max": round(high, 2)}
    if first is not last:
        is_range = _RANGE_SIGN.search(text[first.end() : last.start()]) and 0 < low <= high
        return fields | bounds if is_range else fields
    before, after = text[: first.start()], text[first.end() :]
    if phrases("attributes", "markup", "upper").find(before):
        del bounds[f"{name}_min"]
    elif phrases("attributes", "markup", "lower").find(before) or after.startswith(("+", "以上")):
        del bounds[f"{name}_max"]
    elif any(map(str.isalpha, _sign().sub("", before))):
        return fields  # "Grade 7"
    return fields | bounds if low else fields
