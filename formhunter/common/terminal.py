"""Showing sites' text in a terminal, where it must stay text."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.table import Table


# Control characters start escape sequences; the rest reorder or break the line around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(value: object) -> str:
    """A value as text in which no character can control the terminal."""
    return _UNPRINTABLE.sub(" ", "" if value is None else str(value))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> "Table":
    """A table whose cells are shown as plain text, never as markup."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        result.add_column(Text(printable(heading)), overflow="fold", no_wrap=heading == "id")
    for row in rows:
        result.add_row(*(Text(printable(cell)) for cell in row))
    return result


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console

    Console(width=None if sys.stdout.isatty() else 200).print(table(headings, rows))


def print_line(text: object = "") -> None:
    print(printable(text))


def json_line(value: Any) -> bytes:
    """A value as one line of JSON in UTF-8, with what is not printable escaped."""
    line = json.dumps(value, ensure_ascii=False)
    escaped = _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", line)
    return f"{escaped}\n".encode()


def print_json(value: Any) -> None:
    """Print a value as one line of JSON in UTF-8, whatever the locale."""
    sys.stdout.flush()
    sys.stdout.buffer.write(json_line(value))
