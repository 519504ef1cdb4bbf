"""Running the practice sites on fixed ports, which several processes may want at once."""

import errno
import os
import socket
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPException, HTTPResponse

from formhunter import __version__
from formhunter.common.errors import InputError
from formhunter.common.urls import host_of, origin_of
from formhunter.demo.server import Server
from formhunter.demo.site import Site
from formhunter.demo.sites import SITES
from formhunter.net.addresses import is_loopback

HOST = "127.0.0.1"
_FIRST_PORT = 23710
_PORT_VARIABLE = "FORMHUNTER_DEMO_PORT"
_ATTEMPTS = 5
_PAUSE_SECONDS = 0.05
_ANSWER_SECONDS = 5

_users: Counter[str] = Counter()
_running: dict[str, ExitStack] = {}


class _SharedServer(Server):
    """A server that binds its port, or else waits to take it over from the twin that has it."""

    _twin: socket.socket | None = None

    def start(self) -> None:
        self._stopped = threading.Event()
        self._lock = threading.Lock()
        self._claim()
        if self._twin:
            threading.Thread(target=self._stand_by, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        with self._lock:
            if self._twin:
                with suppress(OSError):
                    self._twin.shutdown(socket.SHUT_RDWR)
            super().stop()

    def _stand_by(self) -> None:
        while twin := self._twin:
            with twin, suppress(OSError):
                twin.recv(1)
            with self._lock:
                self._twin = None
                if not self._stopped.is_set():
                    self._claim()

    def _claim(self) -> None:
        for _ in range(_ATTEMPTS):  # a twin may be just starting or stopping
            try:
                super().start()
                return
            except OSError as error:
                cause = error
            if cause.errno != errno.EADDRINUSE:
                break
            try:
                self._twin = self._connect_to_twin()
            except ConnectionError:
                self._stopped.wait(_PAUSE_SECONDS)
                continue
            except (OSError, HTTPException):
                break
            if self._twin:
                return
            break
        taken = cause.errno == errno.EADDRINUSE
        why = "another program is using it" if taken else cause.strerror
        raise InputError(
            f"Cannot start a practice site on {self.host}:{self.port}: {why}. "
            f"Set {_PORT_VARIABLE} to the first of {len(SITES)} free ports."
        )

    def _connect_to_twin(self) -> socket.socket | None:
        expected = self.name.encode()
        with socket.create_connection((self.host, self.port), _ANSWER_SECONDS) as connection:
            connection.sendall(f"OPTIONS * HTTP/1.1\r\nHost: {self.host}\r\n\r\n".encode())
            with HTTPResponse(connection) as response:
                response.begin()
                if response.read(len(expected) + 1) != expected:
                    return None
            connection.settimeout(None)
            return connection.dup()


def is_practice_site(url: str, name: str | None) -> bool:
    """Whether a site is at a practice site's address, and calls itself as that does."""
    for key, origin in practice_urls().items() if host_of(url) == HOST else ():
        if origin == origin_of(url):
            site = SITES[key]()
            return isinstance(site, Site) and site.look.name in (name or "")
    return False


def practice_urls() -> Mapping[str, str]:
    """Each site's fixed origin, whether or not it is running."""
    return {name: f"http://{HOST}:{port}" for name, port in _ports().items()}


@contextmanager
def practice_sites(
    names: Iterable[str] | None = None, *, any_port: bool = False
) -> Iterator[Mapping[str, Server]]:
    """Serve the named sites, or all of them.

    A site that another process already serves is shared, and taken over when that process
    ends; until then its `Server` here sees no requests. `any_port` gives private copies.
    """
    wanted = list(dict.fromkeys(SITES if names is None else names))
    for name in wanted:
        if name not in SITES:
            raise InputError(f"No practice site is named {name!r}. There are: {', '.join(SITES)}.")
    ports = dict.fromkeys(wanted, 0) if any_port else _ports()
    with ExitStack() as stack:
        servers = {}
        for name in wanted:
            identity = f"FormHunter {__version__} practice site {name}"
            server = _SharedServer(SITES[name](), HOST, ports[name], name=identity)
            servers[name] = stack.enter_context(server)
        yield servers


@contextmanager
def practice_site_at(url: str) -> Iterator[None]:
    """Keep up the practice site that `url` is on, if any. All who ask for it share one server."""
    if not is_loopback(host_of(url)):
        yield
        return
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


def _ports() -> dict[str, int]:
    first = os.environ.get(_PORT_VARIABLE, "").strip() or str(_FIRST_PORT)
    highest = 65536 - len(SITES)
    if not (first.isdecimal() and len(first) <= 5 and 1024 <= int(first) <= highest):
        raise InputError(f"{_PORT_VARIABLE} must be a port from 1024 to {highest}, not {first!r}.")
    return {name: port for port, name in enumerate(SITES, int(first))}
