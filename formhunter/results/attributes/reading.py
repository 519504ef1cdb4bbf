"""Reading a record by columns that are already chosen. Nothing here knows a topic."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from stdnum import isbn

from formhunter.common.text import fold, words
from formhunter.common.word_lists import entry_set
from formhunter.results.attributes import amounts, dates, names
from formhunter.results.attributes.cells import Cells
from formhunter.results.attributes.columns import Column, Pattern
from formhunter.results.model import Record, Value


def read_cells(columns: Sequence[Column], record: Record, cells: Cells) -> Record:
    fields: dict[str, Value] = {}
    read: list[Column] = []
    for column in columns:
        if column.name not in fields and (found := _read(column, cells)):
            fields |= found
            read.append(column)
    used = {column.key for column in read if column.source == "heading"}
    places = [str(fields[column.name]) for column in read if column.type == "place"]
    for column in read:
        if column.type == "organisation":
            name = fields[column.name] = _without_place(str(fields[column.name]), places)
            # "London : Penguin, 1998" only looks like a label and its value.
            used |= {k for k, v in record.fields.items() if str(v).startswith(f"{name}, ")}
    typed = {fold(name) for name in (*fields, *(column.name for column in columns))}
    for heading, value in record.fields.items():
        if heading not in used and value != record.title:
            # An attribute's name always holds its type, so other text under it is set apart.
            fields[f"{heading}_text" if fold(heading) in typed else heading] = value
    return replace(record, fields=fields)


def _read(column: Column, cells: Cells) -> dict[str, Value]:
    found = fields_from(column, cells.get((column.source, column.key), ()))
    if (
        found
        and column.type == "price"
        and (codes := cells.get((column.source, f"{column.key}Currency")))
    ):
        found["currency"] = codes[0]
    return found


def _without_place(name: str, places: Sequence[str]) -> str:
    """The "Acme" of "Acme - Leeds", but all of "University of Leeds"."""
    for place in places:
        head = name.removesuffix(place)
        if head != name and (not head.endswith(" ") or head.endswith(("- ", "– ", "— ", ", "))):
            return head.rstrip(" -–—,") or name
    return name


_LONGEST_NAME = 250
_ISBN = re.compile(r"(?<![\d-])(?:97[89][- ]?)?(?:\d[- ]?){9}[\dXx](?![\d-])")
_LABEL = re.compile(r"^[^\W\d][^:：,;]{0,24}(?:: |：) ?")
_NEXT_VALUE = re.compile(r"\|| [·•] | [^\W\d]{3,20}(?:: |：)")
_RESPONSIBILITY = re.compile(r"(?:^| )/ \[?(.{2,120}?)\]?(?: ?; |\.? [-–—] |(?<=\w{3})\. |\.?$)")
_MAIN_ENTRY = re.compile(r"^([^\d:,/]{2,30}, [^\d:,/]{2,30}?) ?: ")
_IMPRINT = re.compile(
    rf"\w[.\]]* ?[:：] ?([^\W\d][^:：;/]{{1,60}}?)[,，] ?[\[c©]{{0,2}}({dates.YEAR})"
)
_CITED_YEAR = re.compile(rf"(?:[,.;] |[-–] |[(\[])[c©]?({dates.YEAR})(?:[)\]]|\.?$|\. )")


def _group(pattern: re.Pattern[str], group: int = 1) -> Callable[[str], str | None]:
    """The last match, as a citation ends with its imprint."""
    return lambda text: found[-1][group] if (found := list(pattern.finditer(text))) else None


def _responsibility(text: str) -> str | None:
    """The names after a citation's slash. Several slashes only separate values."""
    match = _RESPONSIBILITY.search(text) if text.count(" / ") < 2 else None
    return match[1] if match and names.is_person(match[1]) else None


def _lone_year(text: str) -> str | None:
    """A text that is about its year, as "Published 1996" is and a sentence is not."""
    if len(set(re.findall(dates.YEAR, text))) != 1:
        return None
    is_code = re.search(r"[A-Za-z]{2}\d|\d[A-Za-z]{3}|\.[A-Z]\d", text)
    # "2004 ratings", and the open life of "Lee, Ann, 1945-".
    is_other = re.search(
        r"\d{4} ?(?!年)[a-z\u4e00-\u9fff]{2}|\d{4}(?:\+|-(?!\d))|\b(?:b|d|born|geb)\.? \d", text
    )
    return text if not (is_code or is_other) and len(words(text)) <= 8 else None


def _labelled_isbn(text: str) -> str | None:
    """Ten digits pass the check by chance one time in eleven, so they need their label."""
    match = re.search(r"(?i:isbn)(?:-?1[03]\b)?\W{0,3}[\dXx -]{10,17}|\b97[89][\d-]{10,14}", text)
    return re.sub(r"^\D+(?:1[03]\b)?", "", match[0]) if match else None


_PATTERNS: dict[Pattern, Callable[[str], str | None]] = {
    "whole": str,
    "byline": names.byline,
    "responsibility": _responsibility,
    "main_entry": _group(_MAIN_ENTRY),
    "imprint": _group(_IMPRINT),
    "workplace": _group(re.compile(r"^(?:at|bei|chez|@) ([A-Z].{1,60}?)(?: in | \(|$)")),
    "imprint_year": _group(_CITED_YEAR),
    "lone_year": _lone_year,
    "lone_date": lambda text: text if len(words(text)) <= 8 else None,
    "day_first": lambda text: dates.iso_date(text, day_first=True),
    "month_first": lambda text: dates.iso_date(text, day_first=False),
    "money": amounts.current_price,
    "pay": lambda text: text if amounts.is_pay(text) else None,
    "locality": lambda text: text if names.is_place(text) else None,
    "any_locality": lambda text: text if names.may_be_place(text) else None,
    "name": lambda text: text if names.is_name(text) else None,
    "person": lambda text: text if names.is_person(text) else None,
    "inverted_name": lambda text: text if names.is_inverted_name(text) else None,
    "isbn": _labelled_isbn,
}


def fields_from(column: Column, texts: Sequence[str]) -> dict[str, Value]:
    """The column's field with those that go beside it, or none if `texts` do not fit its type."""
    found = (_typed(column, part) for part in map(_PATTERNS[column.pattern], texts) if part)
    if column.type != "person":
        return next(filter(None, found), {})
    people = dict.fromkeys(str(each[column.name]) for each in found if each)
    return {column.name: "; ".join(people)} if people else {}


def _typed(column: Column, text: str) -> dict[str, Value]:
    value: Value | None
    if column.type in ("number", "price") and re.fullmatch(r"\d{1,3}\.\d{3}", text):
        return {}  # thousands or thousandths
    match column.type:
        case "price":
            return amounts.price(column.name, text)
        case "salary":
            shown = _name(column, text)
            return amounts.salary(column.name, shown) if shown else {}
        case "year":
            value = dates.year(text)
        case "date":
            value = dates.iso_date(text)
        case "number":
            value = amounts.number(text)
        case "isbn":
            valid = filter(isbn.is_valid, _ISBN.findall(text))
            value = next((isbn.compact(isbn.to_isbn13(isbn.compact(v))) for v in valid), None)
        case "text" if column.source == "heading":
            value = text
        case "person":
            value = names.bare_person(_name(column, text) or "") or None
        case _:
            value = _name(column, text)
    return {} if value is None else {column.name: value}


def _name(column: Column, text: str) -> str | None:
    if column.source != "heading":
        text = _LABEL.sub("", text)
    text = text.strip(" ,;|·•–—-/")
    if column.type in ("person", "place", "organisation") and not _IMPRINT.search(text):
        text = _NEXT_VALUE.split(text, 1)[0].strip(" ,;–—-/")
    if column.type == "organisation":
        text = _group(_IMPRINT)(text) or re.sub(
            rf"^(?:at|bei|chez|@) |, c?{dates.YEAR}\.?$", "", text
        )
    elif column.type == "place":
        text = re.sub(r"^in | ?\+ ?\d+ \w+$", "", text)  # "+2 locations"
    found = words(text)
    is_absent = not found or " ".join(found) in entry_set("attributes", "labels", "absent")
    is_figure = column.type in ("person", "organisation") and all(map(str.isdigit, found))
    is_other = len(text) > _LONGEST_NAME or text.startswith(("http:", "https:"))
    return None if is_absent or is_figure or is_other or text.endswith((":", "：")) else text
