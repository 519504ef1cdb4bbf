"""The seeds of a file or an argument, each once."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from pathlib import Path

from formhunter.errors import InputError
from formhunter.seeds.addresses import WRAPPING, alias_in, cell_entries, split_items
from formhunter.seeds.layout import MAX_LINE_LENGTH, file_entries, has_content
from formhunter.seeds.model import BadLine, Entry, Seed


def seed_file_lines(path: str | os.PathLike[str]) -> Iterator[str]:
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


def read_seeds(lines: Iterable[str], origin: str) -> Iterator[Entry]:
    """Each seed of a list or table once. Raises InputError if the layout is ambiguous."""
    pieces = (piece for line in lines for piece in re.split(r"\r\n?|\n", line.rstrip("\r\n")))
    numbered = ((n, line.lstrip("\ufeff")) for n, line in enumerate(pieces, 1))
    return _distinct(file_entries((row for row in numbered if has_content(row[1])), origin))


def seeds_from_argument(text: str, origin: str = "seeds") -> Iterator[Entry]:
    """The seeds in comma-separated text. A bad item's `number` is its place in the list."""
    return _distinct(
        entry
        for number, item in enumerate(split_items(text), 1)
        for entry in alias_in(item) or cell_entries(item, origin, number)
    )


def names_a_file(text: str) -> bool:
    """Whether a `seeds` argument is a path, judged by its spelling alone."""
    text = text.strip(WRAPPING)
    if re.match(r"[.~\\]|/(?!/)|[A-Za-z]:[\\/]", text):
        return True
    if not text or re.match(r"[^/\\]*[:@]", text):
        return False
    return all(isinstance(entry, BadLine) for entry in seeds_from_argument(text))


def _distinct(entries: Iterable[Entry]) -> Iterator[Entry]:
    # Digests packed into buckets take a fraction of the memory of a set.
    buckets: defaultdict[bytes, bytearray] = defaultdict(bytearray)
    for entry in entries:
        if not isinstance(entry, BadLine):
            path, _, query = (entry.url if isinstance(entry, Seed) else entry.name).partition("?")
            key = f"{path.rstrip('/')}?{query}".lower()
            digest = blake2b(key.encode(), digest_size=10).digest()
            if digest[2:] in (bucket := buckets[digest[:2]]):
                continue
            bucket += digest[2:]
        yield entry
