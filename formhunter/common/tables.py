"""Tables of labels as people keep them: CSV from a spreadsheet, or JSON lines."""

import csv
import io
import json
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from formhunter.common.errors import InputError
from formhunter.common.text import words

Row = dict[str, str]
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "1_0"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "0_0"), False
)
_LINES_ABOVE_HEADER = 20


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8; save it as UTF-8") from error


def code_of(text: str) -> str:
    """`Deep web` as `deep_web`."""
    return "_".join(words(text.replace("_", " ")))


def yes_or_no(text: str) -> bool | None:
    return None if text.strip().startswith("-") else _ANSWERS.get(code_of(text))


def json_lines(path: Path, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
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
) -> list[tuple[int, Row]]:
    """Each row's line number and filled cells. `columns` gives each column's possible headings."""
    text = read_text(path)
    is_json = any(line.lstrip("[ \t").startswith("{") for line in text.lstrip().split("\n", 2)[:2])
    rows = []
    for number, cells in json_lines(path, text) if is_json else _csv(path, text, columns[required]):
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


def _csv(path: Path, text: str, headings: Collection[str]) -> Iterator[tuple[int, Row]]:
    lines = io.StringIO(text).readlines()
    try:
        for start, line in enumerate(lines[:_LINES_ABOVE_HEADER]):
            for separator in ",;\t|":
                header = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                codes = [code for code in map(code_of, header) if code]
                if len(codes) < 2 or not set(codes) & set(headings):
                    continue
                if any(codes.count(heading) > 1 for heading in headings):
                    raise InputError(f"{path}, line {start + 1}: two columns have one heading")
                reader = csv.reader(
                    lines[start + 1 :], delimiter=separator, skipinitialspace=True, strict=True
                )
                for cells in reader:
                    if cells != header:
                        yield start + 1 + reader.line_num, dict(zip(header, cells, strict=False))
                return
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV: {error}") from error
    raise InputError(f"{path} needs a header row with a column named {' or '.join(headings)}")
