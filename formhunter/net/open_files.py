"""The process's limit on open files, of which each source that is being asked needs a few."""

import errno
import os
import sys
from contextlib import suppress

_WANTED = 8192
_RESERVE = 24
"""For the catalogue, the event loop, logs and the modules that are imported late."""
_PER_SOURCE = 3
"""A connection to each of two hosts, and one that is being closed."""


def sources_at_once() -> int:
    """How many sources may have connections. The soft limit is raised first, where allowed."""
    soft = _WANTED
    if sys.platform != "win32":
        import resource

        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        soft, hard = (sys.maxsize if n == resource.RLIM_INFINITY else n for n in limits)
        if soft < (wanted := min(_WANTED, hard)):
            with suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, limits[1]))
                soft = wanted
    return max((soft - _RESERVE) // _PER_SOURCE, 1)


def is_out_of_files(failure: str) -> bool:
    """Whether a failure came of this process's lack of files, by its words or by a try."""
    if os.strerror(errno.EMFILE) in failure:
        return True
    try:
        os.close(os.open(os.devnull, os.O_RDONLY))
    except OSError as error:
        return error.errno in (errno.EMFILE, errno.ENFILE)
    return False
