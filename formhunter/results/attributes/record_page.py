"""Reading a record's own page into the columns that were learned from result pages."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from formhunter.common.text import name_words
from formhunter.page import Page
from formhunter.results.attributes.cells import Cells
from formhunter.results.attributes.columns import DATE_ORDERS, Column
from formhunter.results.attributes.naming import named_columns
from formhunter.results.attributes.reading import read_cells
from formhunter.results.model import Record
from formhunter.results.stated_values import stated_values
from formhunter.topics import Topic


def read_own_page(
    columns: Sequence[Column],
    headings: Sequence[str],
    page: Page,
    record: Record,
    topics: Sequence[Topic],
    time: datetime | None = None,
) -> Record:
    """`record` with what the page declares or labels. `topics` know the columns' other names."""
    stated = stated_values(page, record.title)
    pairs = {each.name: each.text for each in stated if each.kind == "label"}
    cells: Cells = {("linked_data", e.name): [e.text] for e in stated if e.kind == "structured"}
    cells |= {("heading", label): [value] for label, value in pairs.items()}
    found = [
        Column(name=column.name, type=column.type, source=source, key=key)
        for source, key in cells
        for column in columns
        if name_words(key) == name_words(column.name)
    ]
    found += [
        column.model_copy(update={"source": source, "key": key})
        for source, key in cells
        for column in columns
        if column.source in ("heading", "linked_data") and name_words(key) == name_words(column.key)
    ]
    # One date cannot show that the source still keeps its stored order of day and month.
    found = [
        each.model_copy(update={"pattern": "whole"}) if each.pattern in DATE_ORDERS else each
        for each in found
    ]
    wanted = {(column.name, column.type) for column in columns}
    for topic in topics:
        found += (c for c in named_columns(list(cells), topic) if (c.name, c.type) in wanted)
    typed = {column.key for column in found}
    plain = {
        heading: value
        for label, value in pairs.items()
        for heading in headings
        if label not in typed and name_words(label) == name_words(heading)
    }
    return read_cells(found, page, replace(record, fields={**plain, **record.fields}), cells, time)
