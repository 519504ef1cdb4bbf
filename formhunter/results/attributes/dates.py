"""Picking out the year or the date of a record from its texts."""

import re

from formhunter.common.text import words
from formhunter.common.values import YEAR, YEAR_PATTERN, iso_date

_MAX_WORDS = 8
_CITED_YEAR = re.compile(rf"(?:[,.;] |[-–] |[(\[])[c©]?({YEAR_PATTERN})(?:[)\]]|\.?$|\. )")


def cited_year(text: str) -> str | None:
    """The last year that stands as in a citation: "Faber, 1998" or "(1998)"."""
    found = _CITED_YEAR.findall(text)
    return found[-1] if found else None


def lone_year(text: str) -> str | None:
    """The text, if it is about its year, as "Published 1996" is and a sentence is not."""
    if len({found[0] for found in YEAR.find(text)}) != 1:
        return None
    is_code = re.search(r"[A-Za-z]{2}\d|\d[A-Za-z]{3}|\.[A-Z]\d", text)
    # "2004 ratings", and the open life of "Lee, Ann, 1945-".
    is_other = re.search(
        r"\d{4} ?(?!年)[a-z\u4e00-\u9fff]{2}|\d{4}(?:\+|-(?!\d))|\b(?:b|d|born|geb)\.? \d", text
    )
    return text if not (is_code or is_other) and len(words(text)) <= _MAX_WORDS else None


def lone_date(text: str) -> str | None:
    """The text, if it is short enough to be about its date."""
    return text if len(words(text)) <= _MAX_WORDS else None


def day_first(text: str) -> str | None:
    return iso_date(text, day_first=True)


def month_first(text: str) -> str | None:
    return iso_date(text, day_first=False)
