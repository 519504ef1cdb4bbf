#!/usr/bin/env python3
"""Build spiders_data/words/locales.json from the Unicode CLDR, as Babel ships it.

    python tools/build_locales.py

Loading so many of Babel's locales would add a second to every command.
"""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import TypeVar

from babel import Locale
from babel.core import get_cldr_version, get_global
from babel.numbers import get_currency_precision

from formhunter.common.text import fold, is_unspaced, text_key

_T = TypeVar("_T")
OUTPUT = Path(__file__).parent.parent / "spiders_data" / "words" / "locales.json"
LANGUAGES = """
    ar bg bn ca cs da de de_AT el en en_AU en_GB en_IN es es_MX et fa fi fr fr_CA he hi hr hu id it
    ja ko lt lv ms nb nl pl pt pt_PT ro ru sk sl sr sr_Latn sv th tr uk vi zh zh_Hant
"""
LOCALES = [Locale.parse(name) for name in LANGUAGES.split()]
DAYS = {"second": 1 / 86400, "minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7}
DAYS |= {"month": 30, "year": 365}


def unambiguous(pairs: Iterable[tuple[str, _T]]) -> dict[str, _T]:
    """The words that mean the same in every language that has them."""
    meanings = defaultdict(set)
    for word, meaning in pairs:
        meanings[word].add(meaning)
    return {word: found.pop() for word, found in sorted(meanings.items()) if len(found) == 1}


def months(locales: Iterable[Locale]) -> Iterator[tuple[str, int]]:
    forms = product(locales, ("format", "stand-alone"), ("wide", "abbreviated"))
    for locale, context, width in forms:
        for month, name in locale.months[context][width].items():
            if re.fullmatch(r"[^\s\d.’]{3,}", word := fold(name).rstrip(".")):
                yield word, month


def ages() -> Iterator[tuple[str, str]]:
    """Each wording of "3 days ago", with 0 for the number, and its unit."""
    for locale, unit, width in product(LOCALES, DAYS, ("", "-short", "-narrow")):
        wordings = locale._data["date_fields"].get(unit + width, {}).get("past", {})
        for wording in wordings.values():
            # Sites write "3m" for months as well as minutes.
            if "{0}" in wording and not re.search(r"[-−]|\} ?m\b", wording):
                yield text_key(wording), unit


def named_days() -> Iterator[tuple[str, int]]:
    """Today, yesterday, the day before, last week and last month, each with its age in days."""
    for locale, unit in product(LOCALES, ("day", "week", "month")):
        for offset, name in locale._data["date_fields"][unit]["relative"].items():
            if unit == "day" or offset == -1:
                yield text_key(name), -offset * int(DAYS[unit])


def multiples() -> Iterator[tuple[str, int]]:
    """The words for thousands, millions and the like. Single letters mean too much else."""
    for locale, width in product(LOCALES, ("long", "short")):
        for patterns in locale.compact_decimal_formats[width].values():
            for size, pattern in patterns.items():
                found = re.fullmatch(r"(0+)\s?([^\s0]+)", pattern.pattern.replace("'", ""))
                word = found[2].rstrip(".").lower() if found else ""
                if found and (len(word) > 2 or is_unspaced(word)):
                    yield word, int(size) // 10 ** (len(found[1]) - 1)


def signs(codes: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The symbols that have a currency sign in them, such as ₺ and MX$."""
    for locale, code in product(LOCALES, codes):
        symbol = locale.currency_symbols.get(code, "")
        if any(unicodedata.category(each) == "Sc" for each in symbol) and symbol.isprintable():
            yield symbol, code


def main() -> None:
    uses = (use for each in get_global("territory_currencies").values() for use in each)
    codes = sorted({code for code, _, end, is_tender in uses if is_tender and not end})
    data = {
        "source": f"Unicode CLDR {get_cldr_version()}, © Unicode, Inc., Unicode License v3",
        # "Listopad" is November, but October in Croatian.
        "months": unambiguous(months(each for each in LOCALES if each.language != "hr")),
        "croatian_months": unambiguous(months([Locale("hr")])),
        "ages": unambiguous(ages()),
        "days_in": DAYS,
        "named_days": {word: age for word, age in unambiguous(named_days()).items() if age >= 0},
        "multiples": {word: n for word, n in unambiguous(multiples()).items() if n <= 10**8},
        "codes": codes,
        "three_decimals": [code for code in codes if get_currency_precision(code) == 3],
        "signs": unambiguous(signs(codes)),
    }
    lines = (f'"{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in data.items())
    OUTPUT.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
