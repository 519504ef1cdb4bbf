"""Naming and typing the values in records. Learning guesses; reading only replays."""

from collections.abc import Sequence
from dataclasses import replace

from formhunter.page import Page
from formhunter.results.attributes.columns import Column
from formhunter.results.model import Record
from formhunter.results.records.listing import Listing, Row
from formhunter.topics import Topic

__all__ = ["Column", "annotate", "learn_columns", "read_columns"]


def learn_columns(
    listings: Sequence[tuple[Page, Listing]], topic: Topic | None
) -> tuple[Column, ...]:
    keys = dict.fromkeys(k for _, each in listings for r in each.records for k in r.fields)
    named = ((key, topic.field_for(key)) for key in keys if topic)
    return tuple(Column(name=f.name, type=f.type, key=k) for k, f in named if f and not f.is_title)


def read_columns(columns: Sequence[Column], page: Page, record: Record, row: Row) -> Record:
    """`record`, as `read_record` or `json_record` gave it, annotated. `row` is () for JSON."""
    names = {column.key: column.name for column in columns}
    return replace(record, fields={names.get(k, k): v for k, v in record.fields.items()})


def annotate(page: Page, listing: Listing, topics: Sequence[Topic]) -> tuple[Record, ...]:
    columns = max((learn_columns([(page, listing)], t) for t in topics), key=len, default=())
    return tuple(read_columns(columns, page, record, ()) for record in listing.records)
