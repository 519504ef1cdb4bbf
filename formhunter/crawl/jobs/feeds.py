"""Feeds that a crash cannot tear. Items reach them only through the job's journal."""

import hashlib
import json
import os
import shutil
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from io import BufferedWriter, FileIO
from pathlib import Path
from typing import Any

from itemadapter import ItemAdapter
from scrapy.signalmanager import SignalManager
from scrapy.utils.serialize import ScrapyJSONEncoder

from formhunter.common.files import replacing
from formhunter.crawl.csv_feeds import CsvTable, RowTest, add_rows
from formhunter.crawl.jobs.store import Job
from formhunter.items import FormItem, RecordItem

item_settled = object()
"""A signal with an `item` for the feeds: just scraped, or released by the journal."""

_CLASSES = {FormItem: {"id", "verdict", "recipe"}, RecordItem: {"title", "fields", "source"}}
"""Each with keys by which its lines are known, whatever a pipeline has added."""
_NAMING_KEYS = ("id", "site", "page_url", "action", "method", "verdict", "reason")
_held: ContextVar[list[str]] = ContextVar("held")


class ItemJournal:
    """Holds the items of a piece of work as JSON lines, so that work which is cut off gives none.

    A job commits them to its database. A queue's worker settles them if the site is still its own.
    """

    def __init__(self, job: Job | None, signals: SignalManager) -> None:
        self._job = job
        self._signals = signals

    def begin(self) -> None:
        """Start a piece of work in this task."""
        _held.set([])

    @property
    def held(self) -> list[str]:
        return _held.get()

    def hold(self, item: Any) -> None:
        """Outside a piece of work, the item is settled at once."""
        if (lines := _held.get(None)) is None:
            self._signals.send_catch_log(item_settled, item=item)
        else:
            lines.append(json.dumps(ItemAdapter(item).asdict(), cls=ScrapyJSONEncoder))

    def commit(self) -> None:
        """Store this task's items, in one transaction with the job's other changes."""
        self._db.executemany("INSERT INTO items VALUES (?)", zip(self.held))
        self._db.commit()
        self.settle(self.held)

    def size(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM items").fetchone()[0])

    def replay(self) -> None:
        self.settle(line for (line,) in self._db.execute("SELECT line FROM items ORDER BY rowid"))

    def settle(self, lines: Iterable[str]) -> None:
        for line in lines:
            item = values = json.loads(line)
            for kind, keys in _CLASSES.items():  # feeds may choose items by class
                if keys <= values.keys():
                    item = object.__new__(kind)
                    item.__dict__ = values
            self._signals.send_catch_log(item_settled, item=item)

    @property
    def _db(self) -> sqlite3.Connection:
        assert self._job
        return self._job.db


class LineFile(FileIO):
    """A file in which each `write` is one line, stored whole or not at all."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, "a")
        self._lead = b"\n" if _lacks_line_end(path) else b""

    def write(self, line: Any) -> int:
        data, written = self._lead + line, 0
        try:
            while written < len(data):
                written += super().write(data[written:])
        except OSError:
            with suppress(OSError):  # a pipe cannot take anything back
                if written:
                    self.truncate(self.tell() - written)
            raise
        self._lead = b""
        return len(line)


class ResumedLineFile(LineFile):
    """Skips the lines that the file has had since `start`. Others' lines stay where they are."""

    def __init__(self, path: Path, start: int) -> None:
        self._present = sqlite3.connect("")  # on disk, as a feed may be large
        self._present.execute("CREATE TABLE lines (digest BLOB PRIMARY KEY, copies INTEGER)")
        with path.open("r+b") as file:
            file.seek(start)
            for line in file:
                if _is_torn(line):
                    file.truncate(file.tell() - len(line))
                    break
                self._present.execute(
                    "INSERT INTO lines VALUES (?, 1)"
                    " ON CONFLICT (digest) DO UPDATE SET copies = copies + 1",
                    (_digest(line),),
                )
        super().__init__(path)

    def write(self, line: Any) -> int:
        match = "UPDATE lines SET copies = copies - 1 WHERE digest = ? AND copies > 0"
        if self._present.execute(match, (_digest(line),)).rowcount:
            super().write(b"")  # the line may lack its end
            return len(line)
        return super().write(line)

    def close(self) -> None:
        self._present.close()
        super().close()


class JobFeed:
    """A job's share of one file."""

    def __init__(self, job: Job, path: Path, *, overwrite: bool) -> None:
        self._job, self._path = job, path.resolve()
        self._key = f"feed {self._path}"
        name = hashlib.sha256(os.fsencode(self._path)).hexdigest()[:16]
        self._draft = job.folder / f"{name}.draft"
        self._copy = job.folder / f"{name}.written"
        """The document as it was last added to the file."""
        self._start: int | None = job.get(self._key)
        self._is_new = self._start is None
        path.open("wb" if overwrite and self._is_new else "ab").close()

    @staticmethod
    def is_begun(job: Job, path: Path) -> bool:
        """Whether an earlier run of the job has opened the file."""
        return job.get(f"feed {path.resolve()}") is not None

    def open_lines(self, fields: Any = None) -> LineFile:
        """`fields` are those of the feed's options."""
        size = self._path.stat().st_size
        if self._start is None:
            self._start_at(size)
            return LineFile(self._path)
        if size < self._start:  # the file has been replaced
            self._start_at(0)
        if is_doubt := self._test_of_doubts(fields):
            self._cut(_spans(self._path, self._start, is_doubt))
        return ResumedLineFile(self._path, self._start)

    def open_document(self) -> BufferedWriter:
        """Other formats cannot be continued, so each run drafts the whole of its document."""
        if self._is_new:
            self._copy.unlink(missing_ok=True)
            self._start_at(self._path.stat().st_size)
        return self._draft.open("wb")

    def publish_document(self) -> None:
        self._withdraw()
        self._start_at(self._path.stat().st_size)
        self._draft.replace(self._copy)
        with self._copy.open("rb") as document, self._path.open("ab") as file:
            shutil.copyfileobj(document, file)

    def publish_rows(self, options: Mapping[str, Any]) -> None:
        """Add the draft's rows to a CSV file, but for the first ones, which earlier runs added.

        They are counted and not sought, since a spreadsheet may have rewritten them.
        """
        key, added, size = f"rows {self._path}", 0, 0
        is_doubt = self._test_of_doubts(options["fields"])

        def note(value: object) -> None:
            self._job.set(key, value)
            self._job.db.commit()

        def present(table: CsvTable) -> int:
            nonlocal added, size
            noted = self._job.get(key)
            if noted is None:  # a job of an earlier version kept the document instead
                noted = table.count(self._copy) if self._copy.exists() else 0
            if isinstance(noted, list):  # a run ended while it was replacing the file
                before, after, draft, rows = noted
                noted = after if table.rows >= rows and not Path(draft).exists() else before
            added, size = int(noted), table.rows
            note(added)
            return added

        def drafted(draft: Path, rows: int) -> None:
            nonlocal added
            note([added, rows, str(draft), size + rows - added])
            added = rows

        add_rows(self._path, options, self._draft, present, drafted, is_doubt)
        note(added)
        self._draft.unlink()

    def _test_of_doubts(self, fields: Any) -> RowTest | None:
        """Knows the rows of forms that were ever in doubt. Each run writes those anew."""
        names = fields if isinstance(fields, Mapping) else {k: k for k in fields or _NAMING_KEYS}
        keys = [key for key in _NAMING_KEYS if key in names]
        forms = (json.loads(line) for (line,) in self._job.db.execute("SELECT line FROM doubts"))
        marks = {tuple(str(form.get(key)) for key in keys) for form in forms}
        if not (keys and marks):
            return None
        return lambda row: tuple(str(row.get(names[key])) for key in keys) in marks

    def _withdraw(self) -> None:
        """Cut out as much of an earlier run's document as reached the file."""
        if self._start is None or not self._copy.exists():
            return
        with self._copy.open("rb") as document, self._path.open("rb") as file:
            end = file.seek(self._start)
            for line in document:
                if not line.startswith(found := file.read(len(line))):
                    break
                end += len(found)
        self._cut([(self._start, end)] if self._start < end else [])
        self._copy.unlink()

    def _cut(self, spans: list[tuple[int, int]]) -> None:
        """Take ranges of bytes out of the file, in one step."""
        if len(spans) == 1 and spans[0][1] == self._path.stat().st_size:
            os.truncate(self._path, spans[0][0])
        elif spans:
            with replacing(self._path) as new, self._path.open("rb") as old:
                for start, end in spans:
                    while part := old.read(min(start - old.tell(), 1 << 20)):
                        new.write(part)
                    old.seek(end)
                shutil.copyfileobj(old, new)

    def _start_at(self, offset: int) -> None:
        self._start = offset
        self._job.set(self._key, offset)
        self._job.db.commit()


def _spans(path: Path, start: int, is_wanted: RowTest) -> list[tuple[int, int]]:
    """Where the wanted lines of a JSON-lines file begin and end, from `start` on."""
    spans = []
    with path.open("rb") as file:
        file.seek(start)
        for line in file:
            with suppress(ValueError):
                if isinstance(row := json.loads(line), dict) and is_wanted(row):
                    spans.append((file.tell() - len(line), file.tell()))
    return spans


def _lacks_line_end(path: Path) -> bool:
    if not (path.is_file() and path.stat().st_size):
        return False
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() != b"\n"


def _is_torn(line: bytes) -> bool:
    if line.endswith(b"\n") or not line.startswith(b"{"):
        return False
    try:
        json.loads(line)
    except ValueError:
        return True
    return False


def _digest(line: bytes) -> bytes:
    return hashlib.blake2b(line.rstrip(), digest_size=16).digest()
