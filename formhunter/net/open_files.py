"""The process's limit on open files, of which each site that is being asked needs a few."""

import errno
import os
import sys
from contextlib import ExitStack, suppress

_WANTED = 8192
_ON_WINDOWS = 512
"""The sockets that its `select` can watch."""
_LEAST_RESERVE, _RESERVE = 24, 128
"""For the catalogue, the event loop, feeds, logs and the modules that are imported late."""
PER_SOURCE = 3
"""A connection to each of two hosts, and one that is being closed."""


def sources_at_once(wanted: int = 0, files_each: int = PER_SOURCE) -> int:
    """How many sites or sources may be at work, and no more than `wanted` if that is given.

    The soft limit is raised first, where allowed.
    """
    files = _raised_limit(max(_WANTED, wanted * files_each + _RESERVE))
    reserve = min(max(files // 4, _LEAST_RESERVE), _RESERVE)
    return min(max((files - reserve) // files_each, 1), wanted or sys.maxsize)


def _raised_limit(wanted: int) -> int:
    if sys.platform == "win32":
        return _ON_WINDOWS
    import resource

    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    soft, hard = (sys.maxsize if n == resource.RLIM_INFINITY else n for n in limits)
    # macOS has a ceiling below its hard limit.
    for files in (min(wanted, hard), min(_WANTED, hard)):
        if soft < files:
            with suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (files, limits[1]))
                soft = files
    return soft


def is_short_of_files() -> bool:
    """Whether this process can open fewer files than a look-up or a handshake may need."""
    with ExitStack() as opened:
        try:
            for _ in range(PER_SOURCE):
                opened.callback(os.close, os.open(os.devnull, os.O_RDONLY))
        except OSError as error:
            return error.errno in (errno.EMFILE, errno.ENFILE)
    return False
