"""Numbers and sums of money, as the world's pages write them."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from formhunter.common.text import any_of, fold
from formhunter.common.word_lists import entries, word_lists
from formhunter.common.wording import locales

NUMBER_PATTERN = (
    r"(?<![\d,])(?:(?<!\.)|(?<=[^\W\d]{2}\.))"  # the stop of "Rs.500" is no decimal point
    r"(?:\d\d?(?:,\d\d){1,3},\d{3}(?!\d)"  # in lakhs: 1,20,000
    r"|\d{1,3}(?:[ ,.'’٬\xa0\u202f]\d{3}){1,4}(?!\d)|\d{1,12})(?:[.,٫]\d{1,2}|\.\d{4,17})?(?!\d)"
)
_NUMBER = re.compile(NUMBER_PATTERN)
_PLAIN = re.compile(r"[0-9]+(?:\.[0-9]{1,2})?")
_DECIMALS = re.compile(r"[.,٫](\d{1,2}|\d{4,})$")
_LETTER = "A-Za-zÀ-ÖØ-ɏḀ-ỿА-я"
_SIGN_LENGTH = 8
_INNER_SIGN = "(?:zł|Kč|kr|lei|[₺₽₴])"
# Cents that stand in an element of their own: 8€50, "14 . 99", and a line that is just "$14 99".
_APART = re.compile(rf"(?<=\d)(?: ?[€$£] ?| ?{_INNER_SIGN}| [.,] ?|[.,] | |·)(\d\d)(?![\d.,])")
_SHELF_MARK = re.compile(r"\d{3}\.\d+ \D+")
_LIKE_A_SUM = re.compile(r"\d[ ,.'’]\d\d|\d[kK]")


def number(text: str) -> int | float | None:
    """The number in `text`, if it has just one."""
    found = _NUMBER.findall(text)
    if len(found) != 1:
        return None
    whole, *decimals = _DECIMALS.split(found[0])
    value = float(re.sub(r"\D", "", whole) + "." + "".join(decimals))
    return tidy(-value if text.startswith(f"-{found[0]}") else value)


def tidy(value: float) -> int | float:
    """`value`, as an integer if it is whole."""
    return int(value) if value == int(value) else value


@lru_cache(maxsize=64)  # asked twice of each price
def currency(text: str) -> str | None:
    """The code of the first currency in `text`, or its sign if several currencies share that."""
    signs = [
        found[0]
        for found in sign_pattern().finditer(text)
        if found[0] not in entries("values", "money", "wordlike") or _is_beside_figure(found)
    ]
    codes = [_codes().get(sign, sign) for sign in signs]
    # "$50,000 CAD" says which dollar.
    named = (code for code in codes if code in locales()["codes"])
    return next((c for c in named if may_be_one_currency(codes[0], c)), codes[0]) if codes else None


def may_be_one_currency(one: str, other: str) -> bool:
    """Whether two codes or signs are the same, or one is a sign that the other's currency has."""
    meanings = word_lists("values")["money"]["meanings"]
    return fold(one) == fold(other) or any(
        b in meanings.get(fold(a), ()) for a, b in ((one, other), (other, one))
    )


def find_sums(text: str) -> Iterator[re.Match[str]]:
    """The amounts in `text` that have a currency beside them."""
    for found in _sum().finditer(text):
        sign = sign_pattern().search(found[0])
        is_wordlike = sign and sign[0] in entries("values", "money", "wordlike")
        if not is_wordlike or (_LIKE_A_SUM.search(found[0]) and not _SHELF_MARK.match(found[0])):
            yield found


def amount(text: str) -> float | None:
    """The amount of the first sum of money, or of a bare number."""
    found = next(find_sums(text), None)
    shown = _APART.sub(r".\1", found[0]) if found else text
    figures = list(figure_pattern().finditer(shown))
    if len(figures) != 1:
        return None
    value = value_of(figures[0], currency(text))
    return -value if shown.startswith(f"-{figures[0][0]}") else value


def value_of(figure: re.Match[str], code: str | None = None) -> float:
    """What a match of `figure_pattern` comes to, in the currency with this code."""
    if _PLAIN.fullmatch(figure[0]):
        return float(figure[0])
    parts = [(each["digits"], multiple_of(each)) for each in _part().finditer(figure[0])]
    # The "T" of "70 TEUR" is a multiple only by what follows the figure.
    digits, multiple = parts[0] = figure["digits"], multiple_of(figure)
    if re.fullmatch(r"0[.,]\d{3}", digits):
        return round(float(digits.replace(",", ".")) * multiple, 3)
    if re.fullmatch(r"\d{1,3}\.\d{3}", digits) and (
        code in locales()["three_decimals"] or multiple in (10**5, 10**6, 10**7)
    ):
        return round(float(digits) * multiple, 3)
    if len(parts) > 1 and multiple < parts[1][1]:  # the 만 of 3천5백만 is for both parts
        parts[0] = digits, multiple * 10_000
    return round(sum(float(number(digits) or 0) * multiple for digits, multiple in parts), 4)


def multiple_of(figure: re.Match[str]) -> int:
    """The 1000 of "40k"."""
    word = figure["multiple"] or ""
    letters = {"M": 10**6, "m": 10**6, "L": 10**5, "T": 1000, "w": 10_000, "W": 10_000}
    return letters.get(word.strip()) or _multiples().get(word.strip(" .").lower(), 1)


@cache
def sign_pattern() -> re.Pattern[str]:
    """A currency's sign, name or code."""
    shared = entries("values", "money", "shared_signs")
    signs = [*_codes(), *shared]
    symbols = [sign for sign in signs if not re.match(f"[{_LETTER}]", sign)]
    lettered = [sign for sign in signs if sign not in symbols]
    # The first letter rules out most places at once.
    starts = re.escape("".join(sorted({sign[0] for sign in signs})))
    return re.compile(
        rf"(?=[{starts}])(?:(?:(?<![{_LETTER}])|(?<=\d[kKT])|(?<=\d [kKT]))"
        rf"{any_of(*lettered)}|{any_of(*symbols)})"
        rf"(?:(?<![{_LETTER}])|(?![{_LETTER}]))"
    )


@cache
def figure_pattern() -> re.Pattern[str]:
    """A number with its multiple, as in "40k", "1.5 lakh" and "25万5000"."""
    return re.compile(
        rf"{_part().pattern}(?:(?<=[万萬만億亿억천])\d[\d,]{{0,5}}[千천백万萬만]{{0,2}})?"
    )


@cache
def _part() -> re.Pattern[str]:
    # A single letter counts only after a short number: "5000m" is a distance.
    letter = r"(?<!\d{3})(?:[MmwW]| ?L| M(?= ?[€$]))"
    word = rf"(?: ?(?i:{any_of(*_multiples())})|{letter})(?:(?<![{_LETTER}])|(?![{_LETTER}]))"
    joined = r" ?[kKT](?=EUR|CHF|USD|PLN)| ?T(?=€)"
    return re.compile(
        rf"(?P<digits>{NUMBER_PATTERN})(?P<multiple>{word}(?:(?<=[^\W\d]{{3}})\.)?|{joined})?"
    )


@cache
def _sum() -> re.Pattern[str]:
    sign = sign_pattern().pattern
    figure = re.sub(r"\?P<\w+>", "?:", figure_pattern().pattern)
    spaced = r"[€$£] ?\d{1,4}[.,]? \d\d|\d{1,3}(?: ?[€$£] ?\d\d|[.,]? \d\d ?[€$£])"
    line = rf"(?<![^\n])(?:{spaced})(?![^\n])"
    cents = r"(?:(?: [.,] ?|·)\d\d(?![\d.,]))?"
    before = rf"{sign}\.? ?{figure}{cents}(?: ?{any_of(*locales()['codes'])}\b(?! ?\d))?"
    between = (
        rf"(?<![\d.,])\d{{1,4}}(?: €|[€$£]| ?{_INNER_SIGN})\d\d(?![\d%€$£]|[.,]\d| [€$£](?!\d))"
    )
    after = (
        rf"{figure}{cents}(?:[.,][-–]{{1,2}})? ?{sign}(?!(?<= [$£])\d| ?\d+[.,]\d\d(?! ?{sign}))"
    )
    return re.compile(
        rf"(?=\D{{0,{_SIGN_LENGTH}}}\d)(?:{line}|{before}|(?=\d)(?:{between}|{after}))"
    )


@cache
def _codes() -> dict[str, str]:
    """The code for each sign that only one currency has."""
    listed = word_lists("values")["money"]["signs"]
    known = locales()["signs"] | {code: code for code in locales()["codes"]}
    known |= {sign: code for code, signs in listed.items() for sign in signs}
    return {s: c for s, c in known.items() if s not in entries("values", "money", "shared_signs")}


@cache
def _multiples() -> dict[str, int]:
    return {**locales()["multiples"], **word_lists("values")["money"]["multiples"]}


def _is_beside_figure(sign: re.Match[str]) -> bool:
    before = sign.string[max(sign.start() - _SIGN_LENGTH, 0) : sign.start()]
    after = sign.string[sign.end() : sign.end() + _SIGN_LENGTH]
    return before.rstrip(" kK")[-1:].isdigit() or after.lstrip(" .")[:1].isdigit()
