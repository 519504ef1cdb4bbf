"""`formhunter records`: the records that syncs have stored."""

import argparse
import json
import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from formhunter import command
from formhunter.common.errors import InputError
from formhunter.common.files import replacing
from formhunter.common.terminal import print_json, print_line, print_table, printable

if TYPE_CHECKING:
    from formhunter.catalog.ages import SourceAge
    from formhunter.topics import Topic

_SHOWN = 20
_FIELDS_WIDTH = 80

_Line = dict[str, Any]
_Writer = Callable[[Iterable[_Line], IO[bytes]], None]


class Command(command.Command):
    """Prints or writes the stored records, and says how old and how whole they are."""

    usage = "[options]"
    summary = "Write the stored records as JSON lines, CSV or Parquet"
    example = "records --topic Book --merged -O books.parquet"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--topic", help="only the sources on this topic")
        add("--source", metavar="ID", help="only this source")
        add("--since", metavar="DATE", help="only what is new or changed since then (UTC)")
        add("--merged", action="store_true", help="one line for each thing, across sources")
        add("--gone", action="store_true", help="also the records that are gone, with gone_at")
        add("--json", action="store_true", help="print JSON lines, also on a terminal")
        add("-O", "--output", metavar="FILE", help="replace a .jsonl, .csv or .parquet file")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from formhunter.catalog.opening import open_catalog
        from formhunter.dataset.model import line_keys, line_of
        from formhunter.dataset.reading import ages_of, by_topic, chosen_sources, stored_records

        if args:
            raise InputError(f"records takes no {args[0]}; use --topic, --source or -O FILE")
        if opts.json and opts.output is not None:
            raise InputError("--json prints, and -O writes a file: give only one")
        with open_catalog(self.settings) as catalog:
            sources = chosen_sources(catalog, opts.topic, opts.source)
            records = stored_records(
                catalog, opts.topic, opts.source, opts.since, merged=opts.merged, gone=opts.gone
            )
            ages = ages_of(catalog, sources)
            keys = line_keys(merged=opts.merged, gone=opts.gone)
            lines = (line_of(record, keys) for record in records)
            try:
                if opts.output is None:
                    _print(lines, as_json=opts.json or not sys.stdout.isatty())
                else:
                    topics = [pack for pack, _ in by_topic(sources, opts.topic) if pack]
                    path = Path(opts.output).expanduser()
                    _write(lines, path, _writer(path, keys, topics))
            except BrokenPipeError:
                raise
            except OSError as error:
                cause = error.strerror or error
                raise InputError(f"cannot write {opts.output or 'the records'}: {cause}") from error
            except sqlite3.Error as error:
                raise InputError(f"cannot merge in the temporary folder: {error}") from error
            if not sources:
                _note(f"No sources{f' on {opts.topic}' if opts.topic else ''} in {catalog.name}")
            _report(ages, ages_of(catalog, sources))


def _writer(path: Path, keys: Sequence[str], topics: "Sequence[Topic]") -> _Writer:
    suffix = path.suffix.lower()
    if suffix in (".jsonl", ".jl", ".jsonlines", ".ndjson"):
        return _write_json_lines
    if suffix == ".csv":
        from formhunter.exporters import write_csv

        return partial(write_csv, keys=[key for key in keys if key != "fields"])
    if suffix != ".parquet":
        raise InputError(f"cannot tell the format of {path}: end it in .jsonl, .csv or .parquet")
    if not find_spec("pyarrow"):
        raise InputError('Parquet needs the extra: pip install ".[parquet]"')
    from formhunter.dataset.parquet import write_parquet

    return partial(write_parquet, keys=keys, topics=topics)


def _write_json_lines(lines: Iterable[_Line], file: IO[bytes]) -> None:
    for line in lines:
        file.write(json.dumps(line, ensure_ascii=False).encode(errors="backslashreplace") + b"\n")


def _write(lines: Iterable[_Line], path: Path, writer: _Writer) -> None:
    count = 0

    def counted() -> Iterator[_Line]:
        nonlocal count
        for line in lines:
            count += 1
            yield line

    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        writer(counted(), file)
    _note(f"Wrote {count:,} record{'s' * (count != 1)} to {path}")


def _print(lines: Iterator[_Line], *, as_json: bool) -> None:
    if as_json:
        for line in lines:
            print_json(line)
        return
    rows = [
        (
            line["title"],
            ", ".join(f"{name}: {v}" for name, v in line["fields"].items())[:_FIELDS_WIDTH],
            ", ".join(each["id"] for each in line.get("sources", ())) or line["source"],
            f"gone {line['gone_at'][:10]}" if line.get("gone_at") else line["last_changed"][:10],
        )
        for line in islice(lines, _SHOWN + 1)
    ]
    if not rows:
        print_line("No records")
        return
    print_table(("title", "fields", "source", "changed"), rows[:_SHOWN])
    if len(rows) > _SHOWN:
        print_line(f"These are the first {_SHOWN}. For all, use --json or -O FILE.")


def _report(ages: "Sequence[SourceAge]", afterwards: "Sequence[SourceAge]") -> None:
    sys.stdout.flush()
    for age in ages:
        _note(age.describe())
    if lacking := sum(not age.is_whole for age in ages):
        _note(f"Records or values may be missing from {lacking} of {len(ages)} sources.")
    if ages != afterwards:
        _note("A sync ran meanwhile, so only some of its changes may be included.")


def _note(text: str) -> None:
    print(printable(text), file=sys.stderr)
