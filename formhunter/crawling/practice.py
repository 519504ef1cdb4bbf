"""Practice sites run only while they are used, so a replay starts the one that it asks."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from formhunter.net.addresses import is_loopback
from formhunter.urls import host_of, origin_of

_users: Counter[str] = Counter()
_running: dict[str, ExitStack] = {}


@contextmanager
def practice_site_at(url: str) -> Iterator[None]:
    """Keep up the practice site that `url` is on, if any. All who ask for it share one server."""
    if not is_loopback(host_of(url)):
        yield
        return
    from formhunter.demo import practice_sites, practice_urls

    names = [name for name, origin in practice_urls().items() if origin == origin_of(url)]
    origin = origin_of(url)
    if not _users[origin]:
        stack = ExitStack()
        stack.enter_context(practice_sites(names))
        _running[origin] = stack
    _users[origin] += 1
    try:
        yield
    finally:
        _users[origin] -= 1
        if not _users[origin]:
            del _users[origin]
            _running.pop(origin).close()
