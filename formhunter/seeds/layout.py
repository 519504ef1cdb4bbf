"""Whether a seed file is a list or a table, and which of its cells hold the addresses."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from formhunter.errors import InputError
from formhunter.seeds.addresses import (
    alias_in,
    bad_line,
    cell_entries,
    row_entries,
    seed_in,
    split_items,
)
from formhunter.seeds.model import BadLine, Entry
from formhunter.text import name_words
from formhunter.urls import host_of

MAX_LINE_LENGTH = 100_000
_SAMPLE_LINES = 50  # a file's layout is judged from its start
_DELIMITERS = "\t;,|"
_COMMENT = re.compile(r"(?:^|\s)(?:#|//\s).*")
_URL_HEADINGS = re.compile(
    r"(url|uri|(web)?site|domain|(home|web)page|link|host(name)?|seed|web(address)?|www)s?"
)

_Line = tuple[int, str]


def has_content(line: str) -> bool:
    """`#,Name,URL` is a header, not a comment."""
    return bool(line.strip(" \t,;|`\u00a0")) and not re.match(
        r"\s*(#(?![,;\t]\w)|// )[^\"]*$", line
    )


def file_entries(lines: Iterator[_Line], origin: str) -> Iterator[Entry]:
    sample = list(islice(lines, _SAMPLE_LINES))
    if sample and re.fullmatch(r"(?i)\"?sep=.\"?[,;\t]*", sample[0][1]):
        del sample[0]
    column = None
    if header := _find_header(sample):
        index, delimiter, names = header
        sample = sample[index + 1 :]
        if len(names) > 1:
            column = _url_column(names, [_cells(line, delimiter) for _, line in sample], origin)
    if column is not None:
        rows = _rows(chain(sample, lines), delimiter, origin)
        yield from _column_entries(rows, column, len(names), origin)
    elif separator := _headerless_delimiter(sample, origin):
        for number, cells in _rows(chain(sample, lines), separator, origin):
            yield from row_entries(cells, origin, number)
    else:
        for number, line in chain(sample, lines):
            yield from row_entries(split_items(_COMMENT.sub("", line)), origin, number)


def _find_header(sample: list[_Line]) -> tuple[int, str, list[str]] | None:
    """The likeliest header above the first address: its index, delimiter and cells."""
    found = []
    for index, (_, line) in enumerate(sample):
        if alias_in(line) or any(map(seed_in, split_items(line))):
            break
        for delimiter in _DELIMITERS:
            names = _cells(line, delimiter)
            if rank := max(map(_header_rank, names), default=0):
                found.append((sum(map(bool, names)), rank, -index, delimiter, names))
    if not found:
        return None
    *_, index, delimiter, names = max(found)
    return -index, delimiter, names


def _header_rank(name: str) -> int:
    """2 for `URL`, 1 for `Catalogue URL`, 0 for a cell that heads no addresses."""
    found = name_words(name)
    if re.search(r"[:@#]|\w\.\w", name) or len(found) > 4:
        return 0
    if _URL_HEADINGS.fullmatch("".join(found)):
        return 2
    return int(any(map(_URL_HEADINGS.fullmatch, found)))


def _url_column(names: list[str], rows: list[list[str]], origin: str) -> int | None:
    def hosts(column: int) -> dict[int, str]:
        seeds = ((i, seed_in(row[column])) for i, row in enumerate(rows) if column < len(row))
        return {i: host_of(seed.url).removeprefix("www.") for i, seed in seeds if seed}

    named = {i: hosts(i) for i, name in enumerate(names) if _header_rank(name)}
    filled = [i for i in named if named[i]]
    if not filled:
        return None
    best_rank = max(_header_rank(names[i]) for i in filled)
    rivals = [i for i in filled if _header_rank(names[i]) == best_rank]
    best = max(rivals, key=lambda i: (len(named[i]), "url" in name_words(names[i])))
    for rival in rivals:
        if not named[rival].items() <= named[best].items():
            raise InputError(
                f"{origin}: the columns {names[best]!r} and {names[rival]!r} hold different "
                "sites. Rename or remove the one that is not to be crawled."
            )
    return best


def _headerless_delimiter(sample: list[_Line], origin: str) -> str | None:
    lines = [_COMMENT.sub("", line) for _, line in sample if line.lstrip()[:1] != "#"]
    for delimiter in _DELIMITERS:
        rows = [_cells(line, delimiter) for line in lines]
        widths = {len(row) for row in rows if any(map(seed_in, row))}
        if len(widths) != 1 or widths == {1}:
            continue
        if parted := [items for line in lines if len(items := split_items(line)) > 1]:
            only_addresses = all(map(seed_in, chain.from_iterable(parted)))
            return None if only_addresses or len(lines) == 1 else delimiter
        if len(lines) > 1 and not any("?" in row[0] for row in rows):
            raise InputError(
                f"{origin}: cannot tell whether {delimiter!r} parts columns or belongs to the "
                "addresses. Add a header with a 'url' column, or put the addresses in quotes."
            )
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    reader = csv.reader([line[:MAX_LINE_LENGTH]], delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(reader, [])]


def _rows(lines: Iterator[_Line], delimiter: str, origin: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in lines:
        if line.lstrip().startswith("#"):
            continue
        source = chain([line], (f" {more}" for _, more in lines))  # a quoted cell may span lines
        reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
        except csv.Error:
            if reader.line_num > 1:
                raise InputError(f"{origin}:{number}: a quotation mark is not closed.") from None
            cells = _cells(line, delimiter)
        if any(cell.strip() for cell in cells):
            yield number, [_COMMENT.sub("", cell) for cell in cells]


def _column_entries(
    rows: Iterable[tuple[int, list[str]]], column: int, width: int, origin: str
) -> Iterator[Entry]:
    for number, cells in rows:
        cell = cells[column] if column < len(cells) else ""
        if not (items := split_items(cell)):
            yield BadLine(origin, number, "(empty)", "no address in the URL column")
        elif "?" in cell and any(cells[width:]):
            yield bad_line(origin, number, cell, "more cells than the header: quote the address")
        else:
            yield from (entry for item in items for entry in cell_entries(item, origin, number))
