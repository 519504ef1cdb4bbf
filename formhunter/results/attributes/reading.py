"""Reading a record by columns that are already chosen. Nothing here knows a topic."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache

from formhunter.common.text import fold, words
from formhunter.common.values import ISBN, SALARY, VALUE_TYPES, YEAR_PATTERN, is_placeholder
from formhunter.common.word_lists import entry_set
from formhunter.page import Page
from formhunter.results.attributes import amounts, dates, names, patterns
from formhunter.results.attributes.cells import Cells
from formhunter.results.attributes.columns import JOINER, Column, Pattern
from formhunter.results.model import Record, Value
from formhunter.results.records.tree import is_title_label

_LONGEST_NAME = 250
_PICTOGRAMS = range(0x1F300, 0x1FB00)
_LABEL = re.compile(r"^[^\W\d][^:：,;]{0,24}(?:: |：) ?")
_NEXT_VALUE = re.compile(r"\|| [·•] | [^\W\d]{3,20}(?:: |：)")
_MAIN_ENTRY = re.compile(r"^([^\d:,/]{2,30}, [^\d:,/]{2,30}?) ?: ")
_IMPRINT = re.compile(
    rf"\w[.\]]* ?[:：] ?([^\W\d][^:：;/]{{1,60}}?)[,，] ?[\[c©]{{0,2}}({YEAR_PATTERN})"
)


def read_cells(
    columns: Sequence[Column],
    page: Page,
    record: Record,
    cells: Cells,
    time: datetime | None = None,
) -> Record:
    """`record` with the attributes that `columns` read from its cells. Ages count from `time`."""
    fields: dict[str, Value] = {}
    read: list[Column] = []
    for column in columns:
        if column.name not in fields and (found := _read(column, cells, page)):
            fields |= found
            read.append(column)
    places = [str(fields[column.name]) for column in read if column.type == "place"]
    used = {column.key for column in read if column.source == "heading"}
    if record.fields:
        used |= {c.key.removeprefix("label=") for c in read if c.source == "mark"} & {
            heading for heading, value in record.fields.items() if value in fields.values()
        }
    for column in read:
        if column.type == "organisation":
            name = fields[column.name] = _without_place(str(fields[column.name]), places)
            # "London : Penguin, 1998" only looks like a label and its value.
            used |= {k for k, v in record.fields.items() if str(v).startswith(f"{name}, ")}
    unused = (k for k, value in record.fields.items() if k not in used and value != record.title)
    if rest := [k for k in unused if not _is_filler(k, record, fields, cells)]:
        typed = {fold(name) for name in (*fields, *(column.name for column in columns))}
        for heading in rest:
            value = record.fields[heading]
            is_repeat = str(value) == str(fields.get(fold(heading), ""))
            if not is_repeat and not is_placeholder(value, heading):
                # An attribute's name always holds its type, so other text under it is set apart.
                fields[f"{heading}_text" if fold(heading) in typed else heading] = value
    fields = amounts.with_units(dates.with_ages(fields, columns, cells, time), columns, cells)
    return Record(record.title, record.url, fields, record.text, record.copy)


def _is_filler(heading: str, record: Record, read: dict[str, Value], cells: Cells) -> bool:
    """Whether a cell is only an icon, or stacks further lines under the title or an attribute."""
    text, title = str(record.fields[heading]), record.title
    if all(each in _PICTOGRAMS for each in map(ord, text)):
        return True
    if is_title_label(heading) and text.startswith(f"{title} "):
        return True
    lines = [t[0] for (source, key), t in cells.items() if source == "line" and "title" not in key]
    heads = [title, *(line for line in lines if line in map(str, read.values()))]
    return any(text.startswith(f"{head} {line}") for head in heads for line in lines)


def _read(column: Column, cells: Cells, page: Page) -> dict[str, Value]:
    if column.source == "joined":
        return fields_from(column, [_joined(column.key.split(JOINER), cells)])
    if not (texts := cells.get((column.source, column.key))):
        return {}
    if column.type == "price":
        texts = [amounts.with_decimals(text, page) for text in texts]
    found = fields_from(column, texts)
    if (
        found
        and column.type == "price"
        and (codes := cells.get((column.source, f"{column.key}Currency")))
    ):
        found["currency"] = codes[0]
    if found and column.type == "person":
        people = names.authors(str(found[column.name]), cells)
        found = {column.name: people} if people else {}
    return found


def _joined(keys: Sequence[str], cells: Cells) -> str:
    """The "Leeds, England" of a town's key and a country's."""
    texts = (cells.get(("heading", key)) or cells.get(("linked_data", key), ()) for key in keys)
    return ", ".join(dict.fromkeys(t for each in texts for t in each if not is_placeholder(t)))


def _without_place(name: str, places: Sequence[str]) -> str:
    """The "Acme" of "Acme - Leeds", but all of "University of Leeds"."""
    for place in places:
        head = name.removesuffix(place)
        if head != name and (not head.endswith(" ") or head.endswith(("- ", "– ", "— ", ", "))):
            return head.rstrip(" -–—,") or name
    return name


_PATTERNS: dict[Pattern, Callable[[str], str | None]] = {
    "whole": str,
    "byline": names.byline,
    "responsibility": patterns.responsibility,
    "main_entry": patterns.last_group(_MAIN_ENTRY),
    "imprint": patterns.last_group(_IMPRINT),
    "workplace": patterns.last_group(
        re.compile(r"^(?:at|bei|chez|@) ([A-Z].{1,60}?)(?: in | \(|$)")
    ),
    "imprint_year": dates.cited_year,
    "lone_year": dates.lone_year,
    "lone_date": dates.lone_date,
    "day_first": dates.day_first,
    "month_first": dates.month_first,
    "money": amounts.current_price,
    "pay": lambda text: text if SALARY.occurs_in(text) else None,
    "locality": lambda text: text if names.is_place(text) else None,
    "any_locality": lambda text: text if names.may_be_place(text) else None,
    "name": lambda text: text if names.is_name(text) else None,
    "person": lambda text: text if names.is_person(text) else None,
    "inverted_name": lambda text: text if names.is_inverted_name(text) else None,
    "isbn": lambda text: next((found[0] for found in ISBN.find(text)), None),
    "credit": patterns.credit,
    "people": patterns.people,
    "short_name": patterns.short_name,
    "town": patterns.town,
    "known_place": patterns.known_place,
    "name_before_place": patterns.name_before_place,
    "place_after_name": patterns.place_after_name,
    "published_year": patterns.published_year,
    "dated_citation": patterns.dated_citation,
    "first_names": patterns.first_names,
    "name_before_year": patterns.name_before_year,
    "publisher": patterns.publisher,
    "bare_place": patterns.bare_place,
    "known_places": patterns.known_places,
}


def fields_from(column: Column, texts: Sequence[str]) -> dict[str, Value]:
    """The column's field with those that go beside it, or none if `texts` do not fit its type."""
    people = []
    for text in texts:
        if found := (_kept_fields if len(text) <= _LONGEST_NAME else _fields)(column, text):
            if column.type != "person":
                return dict(found)
            people.append(str(found[column.name]))
    return {column.name: "; ".join(dict.fromkeys(people))} if people else {}


def _fields(column: Column, text: str) -> Mapping[str, Value]:
    part = _PATTERNS[column.pattern](text)
    return _typed(column, part) if part else {}


_kept_fields = lru_cache(maxsize=4096)(_fields)  # years, places, firms and prices come again


def _typed(column: Column, text: str) -> dict[str, Value]:
    value: Value | None
    if is_placeholder(text, f"{column.name} {column.key}"):
        return {}
    if column.type in ("number", "price") and amounts.BARE_GROUP.fullmatch(text):
        return {}
    match column.type:
        case "price":
            return amounts.price(column.name, text)
        case "salary":
            shown = _name(column, text)
            return amounts.salary(column.name, shown, _label(column, text)) if shown else {}
        case "date":
            return dates.date_fields(column, text)
        case "year":
            value = VALUE_TYPES["year"].parse(dates.without_other_years(text))
        case kind if kind in VALUE_TYPES:
            value = VALUE_TYPES[kind].parse(text)
        case "text" if column.source == "heading":
            value = text
        case "person":
            value = names.bare_person(_name(column, names.listed(text, column.key)) or "") or None
        case _:
            value = _name(column, text)
    return {} if value is None else {column.name: value}


def _label(column: Column, text: str) -> str:
    """What names a value: its heading, or else the words before its colon."""
    label = _LABEL.match(text)
    return column.key if column.source == "heading" else label[0] if label else ""


def _name(column: Column, text: str) -> str | None:
    if column.source != "heading":
        text = _LABEL.sub("", text)
    text = text.strip(" ,;|·•–—-/")
    if column.type in ("person", "place", "organisation") and not _IMPRINT.search(text):
        text = _NEXT_VALUE.split(text, 1)[0].strip(" ,;–—-/")
    if column.type == "organisation":
        text = patterns.last_group(_IMPRINT)(text) or re.sub(
            rf"^(?:at|bei|by|chez|@) |, c?{YEAR_PATTERN}\.?$", "", text
        )
    elif column.type == "place":
        text = re.sub(r"^in | ?\+ ?\d+ \w+$", "", text)  # "+2 locations"
    found = words(text)
    is_absent = is_placeholder(text) or " ".join(found) in entry_set(
        "attributes", "labels", "absent"
    )
    is_figure = column.type in ("person", "organisation") and all(map(str.isdigit, found))
    is_other = len(text) > _LONGEST_NAME or text.startswith(("http:", "https:"))
    is_label = text.endswith((":", "："))
    return None if not found or is_absent or is_figure or is_other or is_label else text
