"""A job's database, which one process holds at a time."""

import json
import sqlite3
from collections.abc import Mapping
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from formhunter.common.errors import InputError

JOB_VERSION = 1
FINISHED = "The job in %s is already finished. To crawl again, delete it or name another JOBDIR."

_APPLICATION = 0x666F726D
_SCHEMA = """
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS items (line TEXT);
CREATE TABLE IF NOT EXISTS entries (entry TEXT);
CREATE TABLE IF NOT EXISTS retries (site TEXT PRIMARY KEY, lines TEXT);
CREATE TABLE IF NOT EXISTS doubts (line TEXT PRIMARY KEY);
"""


def create_tables(db: sqlite3.Connection, schema: str) -> None:
    """Unlike `executescript`, this does not commit."""
    for statement in schema.split(";"):
        db.execute(statement)


class Job:
    """The state of a crawl that can be resumed, in the SQLite file of its folder.

    Nothing lasts until `db.commit()`, so a kill leaves the job as it was at the last one.
    """

    def __init__(self, folder: Path | None) -> None:
        """Without a folder, it is kept in a temporary file and ends with the process."""
        self.folder = folder or Path(gettempdir())
        self.is_resumed = False
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self.db = sqlite3.connect(folder / "job.db" if folder else "", timeout=0)
        except FileExistsError:
            raise self.error("it is not a folder") from None
        except OSError as error:
            raise self.error(error.strerror) from error
        except sqlite3.Error as error:
            raise self.error(error) from error
        try:
            self._claim()
        except InputError:
            self.close()
            raise

    def bind(self, identity: Mapping[str, Any]) -> None:
        """Say what the job is. One that began as something else is refused."""
        begun = self.get("identity")
        self.is_resumed = begun is not None
        for name, value in identity.items() if begun else ():
            if begun.get(name) != value:
                before, now = (_setting(name, each) for each in (begun.get(name), value))
                raise self.error(f"it began with {before}, not {now}; name another JOBDIR")
        self.set("identity", identity)

    def get(self, name: str, default: Any = None) -> Any:
        row = self.db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def set(self, name: str, value: object) -> None:
        self.db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def error(self, cause: object) -> InputError:
        return InputError(f"cannot use the job folder {self.folder}: {cause}")

    def close(self) -> None:
        self.db.close()

    def _claim(self) -> None:
        try:
            # The system lifts this lock when the process ends, however it ends.
            self.db.execute("PRAGMA locking_mode = EXCLUSIVE")
            self.db.execute("BEGIN EXCLUSIVE")
            self._check_format()
            create_tables(self.db, _SCHEMA)
            self.db.commit()
            self.db.execute("PRAGMA journal_mode = WAL")
            self.db.execute("PRAGMA synchronous = NORMAL")
        except sqlite3.Error as error:
            is_taken = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            raise self.error("another crawl is using it" if is_taken else error) from error

    def _check_format(self) -> None:
        if not self.db.execute("SELECT 1 FROM sqlite_master").fetchone():
            self.db.execute(f"PRAGMA application_id = {_APPLICATION}")
            self.db.execute(f"PRAGMA user_version = {JOB_VERSION}")
        elif self.db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
            raise self.error("its job.db is another program's. It is unchanged")
        elif self.db.execute("PRAGMA user_version").fetchone()[0] > JOB_VERSION:
            raise self.error("a newer FormHunter wrote it; upgrade FormHunter. It is unchanged")


def _setting(name: str, value: object) -> str:
    return f"no {name}" if value is None else f"{name}={value}"
