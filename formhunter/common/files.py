"""Replacing a file in one step, and one process at a time."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO
from uuid import uuid4


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A new file, which takes the place and the permissions of `path` once it is whole."""
    path = path.resolve()
    draft = path.with_name(f".{path.name[:40]}.{uuid4().hex[:8]}.new")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other process holds the folder's lock."""
    with ExitStack() as stack:
        if sys.platform == "win32":  # it locks no folder, and removes this file on release
            from filelock import FileLock

            stack.enter_context(FileLock(folder / ".formhunter.lock"))
        else:
            import fcntl

            with suppress(OSError):  # network file systems may lock no folder
                handle = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, handle)
                fcntl.flock(handle, fcntl.LOCK_EX)
        yield
