"""Picking out the year or the date of a record from its texts."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import cache

from formhunter.common.text import any_of, words
from formhunter.common.times import age, iso_date
from formhunter.common.values import DATE, YEAR, YEAR_PATTERN
from formhunter.common.word_lists import entries
from formhunter.results.attributes.cells import Cells
from formhunter.results.attributes.columns import Column
from formhunter.results.attributes.names import is_inverted_name
from formhunter.results.model import Value

_MAX_WORDS = 8
_CITED_YEAR = re.compile(rf"(?:[,.;] |[-–] |[(\[])[c©]?({YEAR_PATTERN})(?:[)\]]|\.?$|\. )")
_SPAN = re.compile(
    r"(?<=[^\W\d]|\.)(?:, ?| ?[(\[（]| )"
    r"(\d{4})(?! [-–] (?!\d{4})\w)\?? ?[-–] ?(\d{4}|(?!\d))[)\]）]?"
)
_AFTER_NAME = re.compile(r"(?:^|(?<=; ))([^\d;:]{5,60}), (1\d{3})(?=\.?$| ?[;,(]|\. )")
_SHORTEST_LIFE = 20
_LONGEST_IMPRINT = 200
_LAST_BIRTH = 1990
"""A later year after "Lee, Ann," is more likely that of her book."""


def without_other_years(text: str) -> str:
    """`text` without the years of a person's life, of a prize and the like."""
    if not YEAR.occurs_in(text):
        return text
    text = _SPAN.sub(lambda span: "" if _is_life(span) else span[0], _other_year().sub("", text))
    return _AFTER_NAME.sub(lambda found: found[1] if _is_birth(found) else found[0], text)


def _is_life(span: re.Match[str]) -> bool:
    """Whether a span of years is a life, and not the run of a serial after its publisher."""
    if re.search(
        r" : [^;/]*$", span.string[max(span.start() - _LONGEST_IMPRINT, 0) : span.start()]
    ):
        return False
    return not span[2] or int(span[2]) - int(span[1]) >= _SHORTEST_LIFE


def _is_birth(found: re.Match[str]) -> bool:
    name = found[1]
    is_one = name.count(",") == 1 and not re.search(r"\w{3}\. ", name)
    return is_one and int(found[2]) < _LAST_BIRTH and is_inverted_name(name)


@cache
def _other_year() -> re.Pattern[str]:
    before, after = (entries("values", "years", name) for name in ("other_before", "other_after"))
    # A capital letter with its point is an initial.
    short = any_of(*(word for word in before if len(word) < 3 and word.isascii()))
    long = any_of(*(word for word in before if len(word) > 2 or not word.isascii()))
    lead = rf"(?:(?<![\w.])(?:{short}\.|(?i:{long})\.?:?) ?|[*†°] ?)"
    return re.compile(rf"{lead}\d{{4}}(?!\d)|\d{{4}} ?{any_of(*after)}")


def cited_year(text: str) -> str | None:
    """The last year that stands as in a citation: "Faber, 1998" or "(1998)"."""
    found = _CITED_YEAR.findall(without_other_years(text))
    return found[-1] if found else None


def lone_year(text: str) -> str | None:
    """The text, if it is about its year, as "Published 1996" is and a sentence is not."""
    text = without_other_years(text)
    if len({found[0] for found in YEAR.find(text)}) != 1:
        return None
    is_code = re.search(r"[A-Za-z]{2}\d|\d[A-Za-z]{3}|\.[A-Z]\d", text)
    # "2004 ratings", and the open life of "Lee, Ann, 1945-".
    is_other = re.search(
        r"\d{4} ?(?!年)[a-z\u4e00-\u9fff]{2}|\d{4}(?:\+|-(?!\d))|\b(?:b|d|born|geb)\.? \d", text
    )
    return text if not (is_code or is_other) and len(words(text)) <= _MAX_WORDS else None


def lone_date(text: str) -> str | None:
    """The text, if it is short enough to be about its date or its age."""
    is_short = len(words(text)) <= _MAX_WORDS
    return text if is_short and (DATE.occurs_in(text) or age(text)) else None


def date_fields(column: Column, text: str) -> dict[str, Value]:
    """The date, or else an age as it is shown.

    An age in a named place does not count here, so that an exact date beside it is sought too.
    """
    if day := DATE.parse(text):
        return {column.name: day}
    is_named = column.source in ("heading", "linked_data", "mark")
    return {f"{column.name}_text": text} if not is_named and age(text) else {}


def with_ages(
    fields: dict[str, Value], columns: Sequence[Column], cells: Cells, time: datetime | None
) -> dict[str, Value]:
    """The fields, with a date counted back from `time` where the record shows only its age.

    The age stays beside it, under the date's name with `_text`. Without a time, it stays alone.
    """
    fields = dict(fields)
    columns = [column for column in columns if column.type == "date"]
    exact = {column.name for column in columns if column.name in fields}
    for column in columns:
        name = f"{column.name}_text"
        if column.name in exact:
            if age(str(fields.get(name, ""))):
                del fields[name]
        elif column.name not in fields:
            shown = cells.get((column.source, column.key), ())
            for text in (part for each in shown for part in re.split(" [·•|] ", each)):
                if found := age(text):
                    fields = {key: value for key, value in fields.items() if value != text}
                    if day := found.date_at(time):
                        fields[column.name] = day
                    fields[name] = text
                    break
    return fields


def day_first(text: str) -> str | None:
    return iso_date(text, day_first=True) or (text if age(text) else None)


def month_first(text: str) -> str | None:
    return iso_date(text, day_first=False) or (text if age(text) else None)
