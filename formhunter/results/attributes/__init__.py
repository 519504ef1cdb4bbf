"""Naming and typing the values in records. Learning guesses; reading only replays."""

from collections.abc import Sequence
from itertools import chain, islice, repeat

from formhunter.page import Page
from formhunter.results.attributes.cells import Cells, cells_of
from formhunter.results.attributes.columns import Column
from formhunter.results.attributes.learning import columns_for
from formhunter.results.attributes.reading import read_cells
from formhunter.results.attributes.subject import likeliest_topic
from formhunter.results.model import Record
from formhunter.results.records.listing import Listing, Row
from formhunter.topics import Topic

__all__ = ["Column", "annotate", "annotate_as", "learn_columns", "read_columns"]

_SAMPLE = 16
"""Records of each listing to learn from."""


def learn_columns(
    listings: Sequence[tuple[Page, Listing]], topic: Topic | None
) -> tuple[Column, ...]:
    """The columns of one form's answers. With no topic, only prices and ISBNs are looked for."""
    cells = [each for page, listing in listings for each in _cells(page, listing, _SAMPLE)]
    return columns_for(cells, topic)


def read_columns(columns: Sequence[Column], page: Page, record: Record, row: Row) -> Record:
    """`record`, as `read_record` or `json_record` gave it, annotated. `row` is () for JSON."""
    return read_cells(columns, record, cells_of(page, record, row))


def annotate(page: Page, listing: Listing, topics: Sequence[Topic]) -> tuple[Record, ...]:
    """The records of one page alone, annotated for the likeliest of `topics`."""
    cells = _cells(page, listing)
    topic = likeliest_topic(page, listing.records[:_SAMPLE], cells[:_SAMPLE], topics)
    return _learn_and_read(listing, cells, topic)


def annotate_as(page: Page, listing: Listing, topic: Topic) -> tuple[Record, ...]:
    """The same, for a page whose topic is known."""
    return _learn_and_read(listing, _cells(page, listing), topic)


def _cells(page: Page, listing: Listing, limit: int | None = None) -> list[Cells]:
    pairs = zip(listing.records, chain(listing.rows, repeat(())), strict=False)
    return [cells_of(page, record, row) for record, row in islice(pairs, limit)]


def _learn_and_read(
    listing: Listing, cells: list[Cells], topic: Topic | None
) -> tuple[Record, ...]:
    columns = columns_for(cells[:_SAMPLE], topic)
    return tuple(read_cells(columns, *pair) for pair in zip(listing.records, cells, strict=True))
