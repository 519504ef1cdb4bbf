"""Adding rows to a CSV feed, so that it stays one table, however a spreadsheet has saved it."""

import codecs
import csv
import io
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

from formhunter.common.errors import InputError
from formhunter.common.files import locked, replacing
from formhunter.common.tables import DELIMITERS

RowTest = Callable[[Mapping[str, Any]], bool]
"""Picks rows, given their cells by heading."""

_KINDS = {
    "changes": {"change", "key", "old"},
    "rechecks": {"id", "outcome", "action"},
    "forms": {"id", "verdict", "action"},
    "records": {"title", "url", "source"},
}
"""What a feed may hold, each with the headings that show it. The first that fits is right."""
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_COMPRESSED = (b"\x1f\x8b", b"PK\x03\x04", b"\xfd7zX")
_DIALECT = ("dialect", "delimiter", "quotechar", "escapechar", "doublequote", "quoting")
_LINES_ABOVE_HEADER = 20
_LONGEST_CELL = 16_000_000
_FORMULA_AFTER_COMMA = re.compile(r'(?<=,)(?=[ "]{0,9}=|"?[-+@]\S)')


class TableError(InputError):
    """A file cannot be continued as one table."""

    def __init__(self, path: Path, cause: str | None) -> None:
        super().__init__(f"cannot add to the feed {path}: {cause}")
        self.cause = cause


class CsvTable:
    """The table that a feed's file holds. Raises TableError if rows cannot be added to it.

    `options` are the feed's. `kind` is what the crawl gives, such as "forms", if that is known.
    Rows that are `is_renewed` are not counted, and those of a document replace those of the table.
    """

    def __init__(
        self,
        path: Path,
        options: Mapping[str, Any],
        kind: str | None = None,
        is_renewed: RowTest | None = None,
    ) -> None:
        self._path, self._kind, self._renewal_test = path, kind, is_renewed
        chosen, given = options["fields"] or (), options["item_export_kwargs"]
        self._names = list(chosen.values() if isinstance(chosen, Mapping) else chosen)
        self._chosen = _folded(self._names)
        self._has_header = given.get("include_headers_line", True)
        self._dialect: dict[str, Any] = {name: given[name] for name in _DIALECT if name in given}
        self._reading: dict[str, Any] = {**self._dialect, "quoting": csv.QUOTE_MINIMAL}
        self._own_encoding = options["encoding"] or "utf-8"
        self._own_delimiter = csv.reader((), **self._dialect).dialect.delimiter
        self._delimiter, self._line_end = self._own_delimiter, "\r\n"
        self._header: list[str] = []
        self._header_line = 0
        self.rows: int = 0
        """How many rows it has below its header."""
        self.is_empty = True
        try:
            self._read()
        except FileNotFoundError:
            pass
        except OSError as error:
            raise self._error(error.strerror) from error
        except UnicodeError:
            cause = f"it is not {self._encoding.upper()} text; save it as such"
            raise self._error(cause) from None

    def count(self, document: Path) -> int:
        """How many rows a document of this feed's exporter has."""
        with self._document(document) as (headings, rows):
            return sum(not self._is_renewed(headings, row) for row in rows)

    def write(self, file: IO[bytes], document: Path, skip: int = 0) -> None:
        """Write the table, then a document's rows but the first `skip`. New columns go last."""
        if self.is_empty:
            with document.open("rb") as whole:
                shutil.copyfileobj(whole, file)
            return
        stream = codecs.getwriter(self._encoding)(file, "backslashreplace")
        with self._document(document) as (headings, rows), self._lines() as lines:
            header, places = _placed(self._header, headings)
            stream.write("".join(islice(lines, self._header_line)))
            for number, (cells, text) in enumerate(self._rows(lines)):
                if self._has_header and not number:
                    mark = "\ufeff" * text.startswith("\ufeff")
                    text = mark + self._line(header) if header != self._header else text
                elif self._is_renewed(self._header, cells):
                    continue
                elif cells:
                    text = text.rstrip("\r\n") + self._delimiter * (len(header) - len(cells))
                stream.write(text.rstrip("\r\n") + self._line_end)
            for row in rows:
                if not self._is_renewed(headings, row) and (skip := skip - 1) >= 0:
                    continue
                cells = [""] * len(header) if self._has_header else row
                for place, cell in zip(places, row, strict=False):
                    cells[place] = cell
                stream.write(self._line(map(self._safe, cells)))

    def _read(self) -> None:
        with self._path.open("rb") as file:
            start = file.read(4)
        if start.startswith(_COMPRESSED):
            raise self._error("it is compressed, or a workbook")
        own = codecs.lookup(self._own_encoding).name.removesuffix("-sig")
        self._encoding = next((_MARKS[mark] for mark in _MARKS if start.startswith(mark)), own)
        with self._lines() as lines:
            self.is_empty = not any(line.lstrip("\ufeff").strip() for line in lines)
        if self.is_empty:
            return
        with self._lines() as lines:
            if self._has_header:
                self._find_header(list(islice(lines, _LINES_ABOVE_HEADER)))
            elif not self._chosen:
                raise self._error("without a header, the feed's `fields` must fix its columns")
        width = len(self._header or self._chosen)
        with self._lines() as lines:
            rows = self._rows(islice(lines, self._header_line, None))
            for number, (cells, _) in enumerate(rows, self._header_line + 1):
                if any(cells[width:]):
                    raise self._error(f"row {number} has more cells than there are columns")
                if not self._has_header and 0 < len(cells) < width:
                    raise self._error(f"row {number} has fewer cells than there are columns")
                if self._has_header and cells != self._header and self._is_header(cells):
                    raise self._error(f"row {number} heads a second table")
                if any(cells) and cells != self._header:
                    self.rows += not self._is_renewed(self._header, cells)

    def _is_renewed(self, header: Sequence[str], cells: Sequence[str]) -> bool:
        test = self._renewal_test
        return bool(test and test(dict(zip(header or self._names, cells, strict=False))))

    def _find_header(self, lines: Sequence[str]) -> None:
        for number, line in enumerate(lines):
            for delimiter in self._own_delimiter + DELIMITERS:
                self._delimiter = delimiter
                cells: list[str] = next(self._reader([line], strict=False), [])
                if not self._is_header(cells):
                    continue
                if self._kind and not self._chosen and (kind := _kind_of(cells)) != self._kind:
                    raise self._error(f"it holds {kind}, not {self._kind}")
                self._header, self._header_line = cells, number
                self._line_end = line[len(line.rstrip("\r\n")) :] or "\r\n"
                return
        wanted = ", ".join(sorted(self._chosen or _KINDS.get(self._kind or "", set())))
        raise self._error(f"it has no header with {wanted or 'the columns of a feed'}")

    def _is_header(self, cells: Sequence[str]) -> bool:
        if self._chosen:
            return 2 * len(self._chosen & _folded(cells)) > min(len(self._chosen), len(cells))
        return _kind_of(cells) is not None

    def _rows(self, lines: Iterable[str]) -> Iterator[tuple[list[str], str]]:
        """Each row's cells, and its text as the file has it."""
        taken: list[str] = []

        def taking() -> Iterator[str]:
            for line in lines:
                taken.append(line)
                yield line

        reader = self._reader(taking(), strict=True)
        try:
            for cells in reader:
                yield cells, "".join(taken)
                taken.clear()
        except csv.Error:
            number = self._header_line + reader.line_num - len(taken) + 1
            raise self._error(f"the quotation marks of line {number} do not pair up") from None

    def _reader(self, lines: Iterable[str], *, strict: bool) -> Any:
        dialect: dict[str, Any] = {**self._reading, "delimiter": self._delimiter}
        return csv.reader((line.removeprefix("\ufeff") for line in lines), strict=strict, **dialect)

    def _line(self, cells: Iterable[str]) -> str:
        line = io.StringIO()
        dialect: dict[str, Any] = {**self._dialect, "delimiter": self._delimiter}
        csv.writer(line, **dialect).writerow(cells)
        return line.getvalue().rstrip("\r\n") + self._line_end

    def _safe(self, cell: str) -> str:
        """A comma is no longer quoted under another delimiter, yet may start a cell."""
        return cell if self._delimiter == "," else _FORMULA_AFTER_COMMA.sub("'", cell)

    @contextmanager
    def _lines(self) -> Iterator[Iterator[str]]:
        with _long_cells(), self._path.open(encoding=self._encoding, newline="") as file:
            yield file

    @contextmanager
    def _document(self, path: Path) -> Iterator[tuple[list[str], Iterator[list[str]]]]:
        with _long_cells(), path.open(encoding=self._own_encoding, newline="") as file:
            rows = csv.reader(file, **self._reading)
            yield next(rows, []) if self._has_header else [], rows

    def _error(self, cause: str | None) -> TableError:
        return TableError(self._path, cause)


def add_rows(
    path: Path,
    options: Mapping[str, Any],
    document: Path,
    skip: Callable[[CsvTable], int] = lambda table: 0,
    when_drafted: Callable[[Path, int], None] = lambda draft, rows: None,
    is_renewed: RowTest | None = None,
) -> None:
    """Add a document's rows to a feed's table. The file changes in one step, or not at all.

    `skip` says how many of them the table already has. `when_drafted` is told of the file that
    is about to take its place, and of the document's number of rows.
    """
    with locked(path.resolve().parent):
        table = CsvTable(path, options, is_renewed=is_renewed)
        present, rows = 0 if table.is_empty else skip(table), table.count(document)
        if present >= rows and not (table.is_empty or is_renewed):
            return
        with replacing(path) as file:
            table.write(file, document, present)
            when_drafted(Path(file.name), rows)


def _placed(header: Sequence[str], headings: Sequence[str]) -> tuple[list[str], list[int]]:
    """The header with the headings that it lacks, and the place of each heading in it."""
    exact = {name: at for at, name in reversed(list(enumerate(header)))}
    wanted = set(headings)
    loose = {name.strip().casefold(): at for name, at in exact.items() if name not in wanted}
    widened, places = list(header), []
    for name in headings:
        place = exact.pop(name) if name in exact else loose.pop(name.casefold(), len(widened))
        if place == len(widened):
            widened.append(name)
        places.append(place)
    return widened, places


def _kind_of(header: Sequence[str]) -> str | None:
    names = _folded(header)
    return next((kind for kind, signs in _KINDS.items() if signs <= names), None)


def _folded(names: Collection[str]) -> set[str]:
    return {name.strip().casefold() for name in names}


@contextmanager
def _long_cells() -> Iterator[None]:
    usual = csv.field_size_limit(_LONGEST_CELL)
    try:
        yield
    finally:
        csv.field_size_limit(usual)
