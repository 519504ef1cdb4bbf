"""Telling whether the process that has claimed something in the catalogue is still running."""

import secrets
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import sqlalchemy as sa
from filelock import FileLock

from formhunter.catalog.database import CatalogError, Database


class RunLock:
    """A number that stands for this run. The system frees it however the process ends.

    So a run that was killed holds up no other, and no lease has to run out.
    """

    def __init__(self, database: Database) -> None:
        self.number = secrets.randbits(62)
        self._database = database
        self._held = ExitStack()

    def __enter__(self) -> Self:
        if self._database.path:
            path = self._file_of(self.number)
            try:
                self._held.enter_context(FileLock(path, thread_local=False))
            except OSError as error:
                raise CatalogError(
                    f"cannot write beside the catalogue: {error.strerror}"
                ) from error
            self._held.callback(_remove, path)
        else:
            connection = self._held.enter_context(self._database.reading())
            self._held.callback(connection.invalidate)  # the pool would keep the lock
            connection.execute(sa.select(sa.func.pg_advisory_lock(self.number)))
            connection.commit()
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def is_running(self, connection: sa.Connection, number: int) -> bool:
        """Whether the run with that number is alive."""
        if not self._database.path:
            return not connection.scalar(sa.select(sa.func.pg_try_advisory_xact_lock(number)))
        path = self._file_of(number)
        try:
            with FileLock(path, timeout=0):
                _remove(path)
        except OSError:  # it is held, or is another user's
            return True
        return False

    def _file_of(self, number: int) -> Path:
        assert self._database.path
        path = self._database.path.resolve()
        return path.with_name(f"{path.name}-sync-{number:x}")


def _remove(path: Path) -> None:
    with suppress(OSError):  # Windows removes it only on release
        path.unlink()
