"""Connecting to whichever of a host's addresses answers first, as browsers do (RFC 8305).

Twisted's HostnameEndpoint reports only the last address's failure. On a machine without IPv6, that
hides a site's refusal behind "network is unreachable". It also waits after each refusal.
"""

import errno
from typing import Any

from twisted.internet.defer import Deferred
from twisted.internet.endpoints import TCP4ClientEndpoint, TCP6ClientEndpoint
from twisted.python.failure import Failure

from formhunter.net.addresses import Address

HEAD_START = 0.25
"""The seconds that an address has to itself, before the next is tried too."""

_RANKS = {
    **dict.fromkeys((errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM), -1),
    **dict.fromkeys((errno.EAFNOSUPPORT, errno.EADDRNOTAVAIL, errno.ENETUNREACH, errno.EINVAL), 1),
}
"""Which failure is reported: a shortage here first, and last that we cannot use the family."""


class RacingEndpoint:
    """A Twisted endpoint for several addresses. It moves the one that answers to the list's front.

    It has no time limit of its own: the download's cancels it.
    """

    def __init__(
        self, reactor: Any, addresses: list[Address], port: int, bind: tuple[str, int] | None
    ) -> None:
        self._reactor = reactor
        self._addresses = addresses
        self._port = port
        self._bind = bind

    def connect(self, factory: Any) -> Deferred[Any]:
        waiting, failures = list(self._addresses), list[Failure]()
        count = len(waiting)
        attempts: list[Deferred[Any]] = []
        winner: Deferred[Any] = Deferred()
        timers: list[Any] = []

        def try_next() -> None:
            if waiting:
                address = waiting.pop(0)
                if waiting:
                    timers.append(self._reactor.callLater(HEAD_START, try_next))
                attempts.append(attempt := self._endpoint(address).connect(factory))
                attempt.addCallbacks(succeed, fail, (address,))

        def succeed(protocol: object, address: Address) -> None:
            self._addresses.sort(key=lambda each: each != address)
            winner.callback(protocol)

        def fail(failure: Failure) -> None:
            failures.append(failure)
            if winner.called:
                return
            if len(failures) == count:
                winner.errback(min(failures, key=_rank))
            _cancel(timers)
            try_next()

        def stop(result: object) -> object:
            _cancel(timers)
            for attempt in attempts:
                attempt.cancel()
            return result

        winner.addBoth(stop)
        try_next()
        return winner

    def _endpoint(self, address: Address) -> Any:
        tcp: Any = TCP4ClientEndpoint if address.version == 4 else TCP6ClientEndpoint
        return tcp(self._reactor, str(address), self._port, timeout=None, bindAddress=self._bind)


def _cancel(timers: list[Any]) -> None:
    if timers and timers[-1].active():
        timers[-1].cancel()


def _rank(failure: Failure) -> int:
    return _RANKS.get(getattr(failure.value, "osError", 0), 0)
