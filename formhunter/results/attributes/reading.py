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
    used = set()
    for column in columns:
        if column.name in fields:
            continue
        found = fields_from(column, cells.get((column.source, column.key), ()))
        if found and column.type == "price" and column.source == "linked_data":
            codes = cells.get((column.source, f"{column.key}Currency"))
            found |= {"currency": codes[0]} if codes else {}
        fields |= found
        if found and column.source == "heading":
            used.add(column.key)
        elif found and column.pattern == "imprint":
            # "London : Penguin, 1998" only looks like a label and its value.
            publisher = str(found[column.name])
            used |= {k for k, v in record.fields.items() if str(v).startswith(publisher)}
    typed = {fold(name) for name in (*fields, *(column.name for column in columns))}
    for heading, value in record.fields.items():
        if heading not in used and value != record.title:
            # An attribute's name always holds its type, so other text under it is set apart.
            fields[f"{heading}_text" if fold(heading) in typed else heading] = value
    return replace(record, fields=fields)
