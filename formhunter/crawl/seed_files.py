"""Reading lists of sites as people keep them: typed, or saved from a spreadsheet."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import blake2b
from itertools import chain, islice, takewhile
from pathlib import Path

from formhunter.common.errors import InputError
from formhunter.common.tables import (
    DELIMITERS,
    MAX_LINE_LENGTH,
    Header,
    NumberedLine,
    csv_rows,
    header_candidates,
    split_cells,
)
from formhunter.common.text import name_words
from formhunter.common.urls import host_of
from formhunter.crawl.seed_urls import (
    CREDENTIALS,
    EMAIL,
    NOT_AN_ADDRESS,
    NotASeedError,
    safe_to_show,
    seed_url,
)

_SAMPLE_LINES = 50  # a file's layout is judged from its start
_COMMENT = re.compile(r"(?:^|\s)(?:#|//\s).*")
_URL_HEADINGS = re.compile(
    r"(url|uri|(web)?site|domain|(home|web)page|link|host(name)?|seed|web(address)?|www)s?"
)

_ALIASES = ("demo", "public")
_WRAPPING = " \t\"'“”‘’<>\u00a0\u3000\u200b\ufeff"


@dataclass(frozen=True)
class Seed:
    """An address to start a visit at. Unless `scheme_given`, its scheme is a guess."""

    url: str
    scheme_given: bool


@dataclass(frozen=True)
class Alias:
    """The name of a bundled list of seeds."""

    name: str


@dataclass(frozen=True)
class BadLine:
    """A line that names no site, and why.

    `text` is safe to show: short, printable and without a password.
    """

    origin: str
    number: int
    text: str
    why: str

    def __str__(self) -> str:
        return f"{self.origin}:{self.number}: {self.text}: {self.why}"


SeedEntry = Seed | Alias | BadLine


def seed_file_lines(path: str | os.PathLike[str]) -> Iterator[str]:
    """A seed file's lines, read as they are needed. Raises InputError if it is not text."""
    not_text = InputError(f"The seed file {path} is not UTF-8 text. Save it as UTF-8 text or CSV.")
    try:
        with Path(os.path.expanduser(path)).open(encoding="utf-8-sig") as file:  # noqa: PTH111
            while line := file.readline(MAX_LINE_LENGTH + 1):
                if "\0" in line:
                    raise not_text
                if len(line) > MAX_LINE_LENGTH:
                    raise InputError(f"{path} has a line of over {MAX_LINE_LENGTH:,} characters.")
                yield line.rstrip("\n")
    except UnicodeDecodeError:
        raise not_text from None
    except OSError as error:
        raise InputError(f"Cannot read the seed file {path}: {error.strerror}.") from None


def read_seeds(lines: Iterable[str], origin: str) -> Iterator[SeedEntry]:
    """Each seed of a list or table once. Raises InputError if the layout is ambiguous."""
    pieces = (piece for line in lines for piece in re.split(r"\r\n?|\n", line.rstrip("\r\n")))
    numbered = ((n, line.lstrip("\ufeff")) for n, line in enumerate(pieces, 1))
    return _distinct(_file_entries((row for row in numbered if _has_content(row[1])), origin))


def seeds_from_argument(text: str) -> Iterator[SeedEntry]:
    """The seeds in comma-separated text. A bad item's `number` is its place in the list."""
    return _distinct(
        entry
        for number, item in enumerate(_split_items(text), 1)
        for entry in _alias_in(item) or _cell_entries(item, "seeds", number)
    )


def names_a_file(text: str) -> bool:
    """Whether a `seeds` argument is a path, judged by its spelling alone."""
    text = text.strip(_WRAPPING)
    if re.match(r"[.~\\]|/(?!/)|[A-Za-z]:[\\/]", text):
        return True
    if not text or re.match(r"[^/\\]*[:@]", text):
        return False
    return all(isinstance(entry, BadLine) for entry in seeds_from_argument(text))


def _distinct(entries: Iterable[SeedEntry]) -> Iterator[SeedEntry]:
    # Digests packed into buckets take a fraction of the memory of a set.
    buckets: defaultdict[bytes, bytearray] = defaultdict(bytearray)
    for entry in entries:
        if not isinstance(entry, BadLine):
            path, _, query = (entry.url if isinstance(entry, Seed) else entry.name).partition("?")
            key = f"{path.rstrip('/')}?{query}"
            digest = blake2b(key.encode(), digest_size=10).digest()
            if digest[2:] in (bucket := buckets[digest[:2]]):
                continue
            bucket += digest[2:]
        yield entry


def _has_content(line: str) -> bool:
    """Whether a line is neither blank nor a comment. `#,Name,URL` is a header, not a comment."""
    return bool(line.strip(" \t,;|`\u00a0")) and not re.match(
        r"\s*(#(?![,;\t]\w)|// )[^\"]*$", line
    )


def _file_entries(lines: Iterator[NumberedLine], origin: str) -> Iterator[SeedEntry]:
    sample = list(islice(lines, _SAMPLE_LINES))
    if sample and re.fullmatch(r"(?i)\"?sep=.\"?[,;\t]*", sample[0][1]):
        del sample[0]
    column = None
    if header := _find_header(sample):
        delimiter, names = header.delimiter, header.cells
        sample = sample[header.position + 1 :]
        if len(names) > 1:
            column = _url_column(
                names, [split_cells(line, delimiter) for _, line in sample], origin
            )
    if column is not None:
        rows = _rows(chain(sample, lines), delimiter, origin)
        yield from _column_entries(rows, column, len(names), origin)
    elif separator := _headerless_delimiter(sample, origin):
        for number, cells in _rows(chain(sample, lines), separator, origin):
            yield from _row_entries(cells, origin, number)
    else:
        for number, line in chain(sample, lines):
            yield from _row_entries(_split_items(_COMMENT.sub("", line)), origin, number)


def _find_header(sample: list[NumberedLine]) -> Header | None:
    """The likeliest header above the first address: the widest, then the best named."""
    above = takewhile(
        lambda line: not (_alias_in(line[1]) or any(map(_seed_in, _split_items(line[1])))), sample
    )
    return max(
        header_candidates(above, _header_rank),
        key=lambda each: (sum(map(bool, each.cells)), each.rank, -each.position, each.delimiter),
        default=None,
    )


def _header_rank(name: str) -> int:
    """How well a cell heads addresses: 2 for `URL`, 1 for `Catalogue URL`, otherwise 0."""
    found = name_words(name)
    if re.search(r"[:@#]|\w\.\w", name) or len(found) > 4:
        return 0
    if _URL_HEADINGS.fullmatch("".join(found)):
        return 2
    return int(any(map(_URL_HEADINGS.fullmatch, found)))


def _url_column(names: list[str], rows: list[list[str]], origin: str) -> int | None:
    """The column with the seeds, if any. Raises InputError if two hold different sites."""

    def hosts(column: int) -> dict[int, str]:
        seeds = ((i, _seed_in(row[column])) for i, row in enumerate(rows) if column < len(row))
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


def _headerless_delimiter(sample: list[NumberedLine], origin: str) -> str | None:
    """The delimiter of a table that has no header, or None for a plain list."""
    lines = [_COMMENT.sub("", line) for _, line in sample if line.lstrip()[:1] != "#"]
    for delimiter in DELIMITERS:
        rows = [split_cells(line, delimiter) for line in lines]
        widths = {len(row) for row in rows if any(map(_seed_in, row))}
        if len(widths) != 1 or widths == {1}:
            continue
        if parted := [items for line in lines if len(items := _split_items(line)) > 1]:
            only_addresses = all(map(_seed_in, chain.from_iterable(parted)))
            return None if only_addresses or len(lines) == 1 else delimiter
        if len(lines) > 1 and not any("?" in row[0] for row in rows):
            raise InputError(
                f"{origin}: cannot tell whether {delimiter!r} parts columns or belongs to the "
                "addresses. Add a header with a 'url' column, or put the addresses in quotes."
            )
    return None


def _rows(
    lines: Iterator[NumberedLine], delimiter: str, origin: str
) -> Iterator[tuple[int, list[str]]]:
    for number, cells in csv_rows(lines, delimiter, origin, has_comments=True):
        yield number, [_COMMENT.sub("", cell) for cell in cells]


def _column_entries(
    rows: Iterable[tuple[int, list[str]]], column: int, width: int, origin: str
) -> Iterator[SeedEntry]:
    for number, cells in rows:
        cell = cells[column] if column < len(cells) else ""
        if not (items := _split_items(cell)):
            yield BadLine(origin, number, "(empty)", "no address in the URL column")
        elif "?" in cell and any(cells[width:]):
            yield _bad_line(origin, number, cell, "more cells than the header: quote the address")
        else:
            yield from (entry for item in items for entry in _cell_entries(item, origin, number))


def _row_entries(cells: list[str], origin: str, number: int) -> list[SeedEntry]:
    """The addresses among `cells`. Names and e-mail addresses beside them are no fault."""
    cells = [cell for cell in cells if cell.strip(_WRAPPING)]
    if len(cells) == 1 and (alias := _alias_in(cells[0])):
        return alias
    found = [entry for cell in cells for entry in _cell_entries(cell, origin, number)]
    meant = [e for e in found if not (isinstance(e, BadLine) and e.why in (NOT_AN_ADDRESS, EMAIL))]
    return meant or found[:1]


def _split_items(text: str) -> list[str]:
    """The items of a list. A separator within a URL's path, query or password does not count."""
    parts = re.split(r"([,;|\t，、\n])", text)
    items = [parts[0]]
    for separator, part in zip(parts[1::2], parts[2::2], strict=True):
        if separator in ",;|" and _continues(items[-1], part):
            items[-1] += separator + part
        else:
            items.append(part)
    return [item for item in items if item.strip(_WRAPPING)]


def _continues(start: str, rest: str) -> bool:
    """Whether the separator between `start` and `rest` belongs to one URL."""
    if not rest[:1].strip(_WRAPPING) or start[-1:] in _WRAPPING or re.match(r"(?i)https?://", rest):
        return False
    _, scheme, address = start.rpartition("://")
    if "?" in address and ("/" in address or "=" in address):
        return True
    if "/" not in address:
        return bool(scheme and re.fullmatch(r"[^:@\[]*:(?!\d+$)[^@]*", address))
    return not (address.endswith("/") or "@" in rest or _alias_in(rest) or _seed_in(rest))


def _alias_in(text: str) -> list[SeedEntry]:
    name = text.strip(_WRAPPING).lower()
    return [Alias(name)] if name in _ALIASES else []


def _seed_in(cell: str) -> Seed | None:
    return next((e for e in _cell_entries(cell, "", 0) if isinstance(e, Seed)), None)


def _cell_entries(cell: str, origin: str, number: int) -> list[SeedEntry]:
    """The entries of a cell: one address, several with spaces between, or full URLs among words."""
    tokens = [token for word in cell.split() if (token := word.strip(_WRAPPING))]
    if tokens[:1] in (["-"], ["*"], ["•"]):
        del tokens[0]
    parsed = [(token, _parse(token)) for token in tokens]
    if re.search(r"://[^/:\[]*:(?!\d+(?:\s|$))[^/]*@", cell[:500]):  # it may hold spaces
        return [_bad_line(origin, number, cell, CREDENTIALS)]
    if len(tokens) > 1 and any(result == NOT_AN_ADDRESS for _, result in parsed):
        if "://" not in cell:
            return [_bad_line(origin, number, cell, NOT_AN_ADDRESS)]
        if any(re.search(r"://[^/]*/.*[^/]$", token[:500]) for token in tokens[:-1]):
            return [
                _bad_line(origin, number, cell, "has a space: write %20, or # before a comment")
            ]
        parsed = [(token, result) for token, result in parsed if "://" in token]
    return [
        r if isinstance(r, Seed) else _bad_line(origin, number, token, r) for token, r in parsed
    ]


def _parse(text: str) -> Seed | str:
    """The seed that `text` names, or why it names none."""
    try:
        return Seed(seed_url(text), text.lower().startswith(("http://", "https://")))
    except NotASeedError as error:
        return str(error)


def _bad_line(origin: str, number: int, text: str, why: str) -> BadLine:
    return BadLine(origin, number, safe_to_show(text), why)
