"""Naming and typing the values in records. Learning guesses; reading only follows the columns."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice, repeat, starmap

from formhunter.page import Page
from formhunter.results.attributes.cells import Cells, cells_of, marks_for
from formhunter.results.attributes.columns import Column
from formhunter.results.attributes.known import Known, agreeing_columns
from formhunter.results.attributes.learning import columns_for, plain_columns
from formhunter.results.attributes.reading import read_cells
from formhunter.results.attributes.topic import likeliest_topic
from formhunter.results.model import Record, ResultPage, Row
from formhunter.topics import Topic

__all__ = ["Column", "Known", "annotate", "annotate_as", "learn_columns", "read_columns"]

_SAMPLE = 12
"""Records of each result page to learn from."""


def learn_columns(
    listings: Sequence[tuple[Page, ResultPage]],
    topic: Topic | None,
    known: Known | None = None,
    samples: Sequence[list[Cells]] = (),
) -> tuple[Column, ...]:
    """The columns of one form's result pages. With no topic, only prices and ISBNs are sought.

    `known` gives, by a record's link or title, the values of its attributes that are known from
    elsewhere. A column that repeats them, in two records or more, takes their name over any guess.
    `samples` has the `sample_of` each listing, if the caller has them already.
    """
    cells = list(chain(*(samples or starmap(sample_of, listings))))
    if not known or not topic:
        return columns_for(cells, topic)
    checks = [
        (cells_of(page, record, row), values)
        for page, listing in listings
        for record, row in _with_rows(listing)
        if (values := known.get(record.url or "") or known.get(record.title))
    ]
    return columns_for(cells, topic, list(agreeing_columns(checks, topic)))


def read_columns(
    columns: Sequence[Column], page: Page, record: Record, row: Row, time: datetime | None = None
) -> Record:
    """`record`, as `read_record` or `json_record` gave it, annotated. `row` is () for JSON."""
    return read_rows(columns, page, [(record, row)], time)[0]


def read_rows(
    columns: Sequence[Column],
    page: Page,
    rows: Iterable[tuple[Record, Row]],
    time: datetime | None = None,
) -> tuple[Record, ...]:
    """What `read_columns` gives for each of a page's records."""
    marks = marks_for(columns)
    # Only the row shows which of a cell's prices is struck out.
    needs_row = any(each.source != "heading" or each.type == "price" for each in columns)
    return tuple(
        read_cells(
            columns, page, record, cells_of(page, record, row if needs_row else (), marks), time
        )
        for record, row in rows
    )


def annotate(
    page: Page, listing: ResultPage, topics: Sequence[Topic], time: datetime | None = None
) -> tuple[Record, ...]:
    """The records of one page alone, annotated for the likeliest of `topics`.

    If none is likely, they still get the attributes that they plainly show.
    `time` is when the page was made. Without it, "3 days ago" gives no date.
    """
    sample = sample_of(page, listing)
    topic = likeliest_topic(page, listing.records, sample, topics)
    columns = columns_for(sample, topic) if topic else plain_columns(sample, topics)
    return _read_all(page, listing, sample, columns, time)


def annotate_as(
    page: Page, listing: ResultPage, topic: Topic, time: datetime | None = None
) -> tuple[Record, ...]:
    """The records of one page alone, annotated for `topic`."""
    sample = sample_of(page, listing)
    return _read_all(page, listing, sample, columns_for(sample, topic), time)


def _with_rows(result_page: ResultPage) -> Iterator[tuple[Record, Row]]:
    return zip(result_page.records, chain(result_page.rows, repeat(())), strict=False)


def sample_of(page: Page, result_page: ResultPage) -> list[Cells]:
    """The cells of the first few records, from which columns are learned."""
    return [cells_of(page, *pair) for pair in islice(_with_rows(result_page), _SAMPLE)]


def _read_all(
    page: Page,
    result_page: ResultPage,
    sample: list[Cells],
    columns: Sequence[Column],
    time: datetime | None,
) -> tuple[Record, ...]:
    rest = islice(_with_rows(result_page), len(sample), None)
    return (
        *(
            read_cells(columns, page, *pair, time)
            for pair in zip(result_page.records, sample, strict=False)
        ),
        *read_rows(columns, page, rest, time),
    )
