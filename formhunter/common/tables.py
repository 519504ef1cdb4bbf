"""Reading tables as people save them: CSV from a spreadsheet, or JSON lines.

A spreadsheet's CSV may have any of several delimiters, and titles above its header. `read_rows`
reads a whole table of labels. `header_candidates` and `csv_rows` also serve files too big for that.
"""

import csv
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from formhunter.common.errors import InputError
from formhunter.common.text import words

DELIMITERS = "\t;,|"
MAX_LINE_LENGTH = 100_000

Cells = dict[str, str]
"""One row's cells, by column."""
NumberedLine = tuple[int, str]

_ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "1_0"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "0_0"), False
)
_LINES_ABOVE_HEADER = 20


class Header(NamedTuple):
    """A line of a table, read as its header."""

    position: int
    """Among the lines that were searched, from 0."""
    delimiter: str
    cells: list[str]
    rank: int
    """How well its best cell fits the heading that is sought."""


def read_text(path: Path) -> str:
    """The text of a UTF-8 file. Raises InputError if it cannot be read as one."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8; save it as UTF-8") from error


def code_of(text: str) -> str:
    """A heading or a label as a code: `deep_web` for "Deep web"."""
    return "_".join(words(text.replace("_", " ")))


def yes_or_no(text: str) -> bool | None:
    """What a cell such as "Yes", "n" or "1.0" answers, or None if it is neither."""
    return None if text.strip().startswith("-") else _ANSWERS.get(code_of(text))


def json_lines(path: Path, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of a JSON lines file, with its line number."""
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            raise InputError(f"{path}, line {number}: expected one JSON object a line")
        yield number, value


def read_rows(
    path: Path, columns: Mapping[str, Collection[str]], required: str
) -> list[tuple[int, Cells]]:
    """Each row's line number and filled cells. `columns` gives each column's possible headings."""
    text = read_text(path)
    is_json = any(line.lstrip("[ \t").startswith("{") for line in text.lstrip().split("\n", 2)[:2])
    rows = []
    found_rows = (
        json_lines(path, text) if is_json else _rows_by_heading(path, text, columns[required])
    )
    for number, cells in found_rows:
        filled = {
            code_of(key): str(cell).strip() for key, cell in cells.items() if cell is not None
        }
        row = {
            column: found
            for column, headings in columns.items()
            if (found := next(filter(None, map(filled.get, headings)), None))
        }
        if row:
            rows.append((number, row))
    if not any(required in row for _, row in rows):
        raise InputError(f"{path} has nothing under {' or '.join(columns[required])}")
    return rows


def header_candidates(
    lines: Iterable[NumberedLine], rank_of: Callable[[str], int]
) -> Iterator[Header]:
    """Each way to read one of `lines` as a header. `rank_of` gives 0 for a heading not sought."""
    for position, (_, line) in enumerate(lines):
        for delimiter in DELIMITERS:
            cells = split_cells(line, delimiter)
            if rank := max(map(rank_of, cells), default=0):
                yield Header(position, delimiter, cells, rank)


def split_cells(line: str, delimiter: str) -> list[str]:
    """The stripped cells of one line, even if its quotation marks do not pair up."""
    reader = csv.reader([line[:MAX_LINE_LENGTH]], delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(reader, [])]


def csv_rows(
    lines: Iterator[NumberedLine], delimiter: str, origin: str, *, has_comments: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the number of its first line. It reads as it goes.

    Raises InputError, naming `origin`, if a quoted cell runs on and is never closed.
    """
    for number, line in lines:
        if has_comments and line.lstrip().startswith("#"):
            continue
        source = chain([line], (f" {more}" for _, more in lines))  # a quoted cell may span lines
        reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
        except csv.Error:
            if reader.line_num > 1:
                raise InputError(f"{origin}:{number}: a quotation mark is not closed.") from None
            cells = split_cells(line, delimiter)
        if any(cell.strip() for cell in cells):
            yield number, cells


def _rows_by_heading(
    path: Path, text: str, headings: Collection[str]
) -> Iterator[tuple[int, Cells]]:
    """The rows below the first line that has several cells, one of them among `headings`."""
    lines = list(enumerate(text.split("\n"), 1))
    found = header_candidates(lines[:_LINES_ABOVE_HEADER], lambda cell: code_of(cell) in headings)
    header = next((each for each in found if sum(map(bool, map(code_of, each.cells))) > 1), None)
    if header is None:
        raise InputError(f"{path} needs a header row with a column named {' or '.join(headings)}")
    codes = [code_of(cell) for cell in header.cells]
    if any(codes.count(heading) > 1 for heading in headings):
        raise InputError(f"{path}, line {header.position + 1}: two columns have one heading")
    for number, cells in csv_rows(iter(lines[header.position + 1 :]), header.delimiter, str(path)):
        if [cell.strip() for cell in cells] != header.cells:  # joined files repeat it
            yield number, dict(zip(header.cells, cells, strict=False))
