"""Reading a record by columns that are already chosen. Nothing here knows a topic."""

from collections.abc import Sequence
from dataclasses import replace

from formhunter.results.attributes.cells import Cells
from formhunter.results.attributes.columns import Column
from formhunter.results.attributes.values import fields_from
from formhunter.results.model import Record, Value
from formhunter.text import fold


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
