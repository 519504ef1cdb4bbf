"""A list of ISBNs or titles to look up, from a program or from a file as people save it."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from formhunter.common.errors import InputError, LimitError
from formhunter.common.tables import (
    DELIMITERS,
    NumberedLine,
    code_of,
    csv_rows,
    header_candidates,
    split_cells,
)
from formhunter.common.text import legible, words
from formhunter.common.values import YEAR, is_placeholder
from formhunter.search.questions import isbn_forms
from formhunter.topics import Topic

MAX_BYTES = 10_000_000
MAX_ROWS = 100_000
COLUMNS = ("isbn", "title", "author", "year")

_LINES_ABOVE_HEADER = 20
_SAMPLE = 200
_LONGEST_HEADING = 60
_MANY = 5
_SHORTEST_ISBN = 9
_ISBN_HEADING = re.compile(r"(?:isbn|ean)s?(?:_1[03])?(?:_(?:no|nr|number|code))?")
_WRAPPED = re.compile(
    r"""[="' ]*(?:isbn(?:[- ]?1[03]\b)?\W*)?(\d[^"(]*?)(?:[.,]0{1,2})?(?: ?\([^()]*\))?"?""", re.I
)
_DIGITS = re.compile(r"(?:\d[-\u2010-\u2015\u2212 ,.]?){6,16}[\dxX]")
_SCIENTIFIC = re.compile(r"(\d)(?:[.,](\d+))?E\+?(\d\d?)", re.I)
_ROUNDED = re.compile(r"97[89]\d{3}0{7}")
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_NUMBERING = re.compile(r"\s*\(?\d{1,6}[.)]\s+")
_SIGNED = re.compile(r"(.+) (?:by|[-\u2013\u2014/]) (\D+)", re.I)
_RUINED = "a spreadsheet has ruined this ISBN by rounding it: enter it again in a column of text"

Row = str | int | Mapping[str, str | int | None]
"""An ISBN or a title, or values under the names of `COLUMNS`."""


@dataclass(frozen=True, slots=True)
class ListRow:
    """One thing to look up: by its ISBN if it has one, or else by its title."""

    number: int
    input: str
    isbn: str = ""
    title: str = ""
    author: str = ""
    year: str = ""
    fault: str = ""
    """Why it cannot be looked up."""


class _Layout(NamedTuple):
    """How a file's lines are read."""

    start: int
    """The position of the first row among the lines that are not blank."""
    delimiter: str = ""
    """Empty if each line is one value."""
    columns: Sequence[str] = ()
    header: Sequence[str] = ()


def given_rows(rows: Iterable[Row]) -> Iterator[ListRow]:
    """The rows that a program gives, numbered from 1."""
    for number, row in enumerate(rows, 1):
        if isinstance(row, str | int):
            yield _plain_row(number, str(row))
        elif isinstance(row, Mapping):
            cells = {_column(str(k), None): str(v) for k, v in row.items() if v is not None}
            yield _row(number, cells)
        else:
            raise InputError(f"row {number} must be a text or a mapping of {', '.join(COLUMNS)}")


def read_list(path: Path, topic: Topic | None) -> tuple[list[ListRow], list[str]]:
    """A file's rows, numbered by their lines, and notes on how it was read.

    Raises InputError, or LimitError if it is too big.
    """
    numbered = enumerate(re.split(r"\r\n?|\n", _text(path)), 1)
    lines = [(number, line) for number, line in numbered if line.strip(f'{DELIMITERS}" \xa0')]
    if len(lines) > MAX_ROWS:
        raise LimitError(f"{path} has more than {MAX_ROWS:,} rows; split it")
    layout = _under_header(lines, topic) or _without_header(lines)
    rows = list(_rows(lines, layout, path))
    if not rows:
        raise InputError(f"{path} has no ISBN or title")
    above = lines[: layout.start - bool(layout.header)]
    notes = [f"line {number} is taken for a heading, and left out" for number, _ in above]
    if not layout.header and "title" in layout.columns:
        notes.append("there is no header, so the first column of text is taken for the titles")
    return rows, notes


def with_author_apart(row: ListRow) -> ListRow | None:
    """The row, if its title may end in an author: "Emma by Jane Austen"."""
    found = None if row.isbn or row.author or row.fault else _SIGNED.fullmatch(row.title)
    return replace(row, title=found[1].rstrip(","), author=found[2]) if found else None


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > MAX_BYTES:
        raise LimitError(f"{path} is larger than {MAX_BYTES // 10**6} MB; split it")
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    with suppress(UnicodeError):
        if "\0" not in (text := data.decode("utf-16" if is_wide else "utf-8")):
            return text.replace("\ufeff", "").removesuffix("\x1a")  # joined files have several
    raise InputError(f"{path} is not text in UTF-8 or UTF-16; save it as CSV in UTF-8")


def _column(heading: str, topic: Topic | None) -> str:
    """Which of `COLUMNS` a heading names, in any of the topic's languages. Empty for none."""
    code = code_of(heading) if len(heading) <= _LONGEST_HEADING else ""
    if _ISBN_HEADING.fullmatch(code):
        return "isbn"
    if code.removesuffix("s") in COLUMNS:
        return code.removesuffix("s")
    if not (code and topic and (field := topic.field_for(heading))):
        return ""
    kinds = {"isbn": "isbn", "person": "author", "year": "year"}
    return "title" if field.is_title else kinds.get(field.type, "")


def _under_header(lines: Sequence[NumberedLine], topic: Topic | None) -> _Layout | None:
    """The layout that the fullest header gives, if a line is one."""
    layouts = []
    for header in header_candidates(
        lines[:_LINES_ABOVE_HEADER], lambda cell: _column(cell, topic) in ("isbn", "title")
    ):
        start, cells = header.position + 1, header.cells
        columns = [_column(cell, topic) for cell in cells]
        is_own = any(code_of(cell).removesuffix("s") in COLUMNS for cell in cells)
        # A lone word such as "Name" or "Book" further down is a title, and so is "Bell, Book".
        if len(cells) == 1:
            is_header = header.position <= (2 if is_own else 0)
        else:
            below = [split_cells(line, header.delimiter) for _, line in lines[start:][:_SAMPLE]]
            is_table = _are_most(len(row) > 1 for row in below) and header.position <= 2
            is_header = is_own or len({*columns} - {""}) > 1 or is_table
        if is_header and not any(map(_is_number, cells)):
            layouts.append(_Layout(start, header.delimiter * (len(cells) > 1), columns, cells))
    # A title line may be padded with delimiters, and may itself say "Books".
    return max(
        layouts,
        key=lambda each: (len({*each.columns} - {""}), sum(map(bool, each.header))),
        default=None,
    )


def _without_header(lines: Sequence[NumberedLine]) -> _Layout:
    """A table whose columns are known by their values, or else a plain list."""
    texts = [line for _, line in lines[:_SAMPLE]]
    for delimiter in () if _are_most(map(_is_number, texts)) else DELIMITERS:
        rows = [split_cells(text, delimiter) for text in texts]
        width = max(Counter(map(len, rows)).most_common(1), default=(0, 0))[0]
        full = [row for row in rows if len(row) == width]
        if width < 2 or not _are_most(len(row) == width for row in rows):
            continue
        kinds = [_kind(cells) for cells in zip(*full, strict=True)]
        # In a title, a space follows a comma.
        is_tight = _are_most(f"{delimiter} " not in text for text in texts)
        if "isbn" in kinds or delimiter == "\t" or (is_tight and len(full) > 1):
            wanted = "isbn" if "isbn" in kinds else "title"
            columns = [
                kind if kind == wanted else ""
                for kind in kinds[: [*kinds, wanted].index(wanted) + 1]
            ]
            is_titled = sum(map(bool, rows[0])) == 1 < sum(map(bool, rows[-1]))
            return _Layout(int(is_titled and not any(map(_is_number, rows[0]))), delimiter, columns)
    return _Layout(int(_has_heading(lines)))


def _has_heading(lines: Sequence[NumberedLine]) -> bool:
    """Whether the first line of a plain list stands apart from the rest. In doubt it is a row."""
    if len(lines) < 2 or _is_number(first := lines[0][1].strip()):
        return False
    is_set_off = lines[1][0] > lines[0][0] + 1 and lines[-1][0] - lines[1][0] == len(lines) - 2 > 0
    is_over_numbers = len(lines) > _MANY and all(_is_number(line) for _, line in lines[1:])
    is_named = first.startswith(("# ", "sep=")) or first.endswith(":") or "isbn" in first.lower()
    return is_set_off or is_over_numbers or is_named


def _kind(cells: Sequence[str]) -> str:
    """What a column without a heading holds: "isbn", "title" for any text, or neither."""
    filled = list(filter(None, cells))
    if _are_most(map(_is_number, filled)):
        return "isbn" if any(_isbn(cell)[0] or "E" in cell for cell in filled) else ""
    return "title" if _are_most(any(map(str.isalpha, cell)) for cell in filled) else ""


def _are_most(answers: Iterable[bool]) -> bool:
    counts = Counter(answers)
    return counts[True] > counts[False]


def _rows(lines: Sequence[NumberedLine], layout: _Layout, path: Path) -> Iterator[ListRow]:
    below = iter(lines[layout.start :])
    if not layout.delimiter:
        is_numbered = _are_most(bool(_NUMBERING.match(line)) for _, line in lines[layout.start :])
        for number, typed in below:
            line = (
                typed[found.end() :]
                if is_numbered and (found := _NUMBERING.match(typed))
                else typed
            )
            # A spreadsheet quotes a cell that has a comma, even if it is the only column.
            is_quoted = _QUOTED.fullmatch(text := line.strip())
            text = text[1:-1].replace('""', '"') if is_quoted else text
            if layout.columns == ["isbn"]:
                yield _row(number, {"isbn": text})
            else:
                yield _plain_row(number, text)
        return
    for number, cells in csv_rows(below, layout.delimiter, str(path)):
        if [cell.strip() for cell in cells] == layout.header:  # joined files repeat it
            continue
        named = [(name, cell) for name, cell in zip(layout.columns, cells, strict=False) if name]
        # Of several columns for one thing, such as ISBN and ISBN13, the first sound one counts.
        named.sort(
            key=lambda pair: (not words(pair[1]), pair[0] == "isbn" and not _isbn(pair[1])[0])
        )
        row = _row(number, dict(reversed(named)))
        if layout.header and any(map(str.strip, cells[len(layout.header) :])):
            fault = "it has more cells than the header: quote any that has the separator"
            row = ListRow(number, layout.delimiter.join(cells), fault=fault)
        yield row


def _plain_row(number: int, text: str) -> ListRow:
    return _row(number, {"isbn" if _is_number(text) else "title": text})


def _row(number: int, cells: Mapping[str, str]) -> ListRow:
    typed, title, author, year = (legible(cells.get(name, "")) for name in COLUMNS)
    if not words(typed) or is_placeholder(typed, "isbn"):
        typed = ""
    isbn, fault = _isbn(typed) if typed else ("", "" if words(title) else "it has no ISBN or title")
    author = "" if is_placeholder(author, "author") else author
    return ListRow(number, typed or title, isbn, title, author, str(YEAR.parse(year) or ""), fault)


def _unwrapped(text: str) -> str:
    """A number without what people and spreadsheets put around it. Empty if the text is none."""
    found = _WRAPPED.fullmatch(legible(text)) if len(text) <= _LONGEST_HEADING else None
    return found[1].strip() if found else ""


def _is_number(text: str) -> bool:
    """Whether a text is meant as an ISBN. Shorter numbers, such as "1914-1918", are titles."""
    bare = _unwrapped(text)
    if _SCIENTIFIC.fullmatch(bare):
        return True
    is_long = sum(map(str.isalnum, bare)) >= _SHORTEST_ISBN
    return bool(_DIGITS.fullmatch(bare)) and (is_long or bare.isdecimal())


def _isbn(text: str) -> tuple[str, str]:
    """The ISBN in a cell, or else why it has none."""
    bare = _unwrapped(text)
    if found := _SCIENTIFIC.fullmatch(bare):
        bare = found[1] + (found[2] or "")
        if len(bare) != int(found[3]) + 1:
            return "", _RUINED
    digits = "".join(filter(str.isalnum, bare)) if _DIGITS.fullmatch(bare) else ""
    if _ROUNDED.fullmatch(digits):
        return "", _RUINED
    # A spreadsheet drops leading zeros. The check digit then shows whether that is all it did.
    if digits and (forms := isbn_forms(digits.zfill(10))):
        return forms[0], ""
    return "", "it is not an ISBN: its length or its check digit is wrong"
