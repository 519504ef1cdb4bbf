"""Why a request got no usable answer, as a stable code and a phrase for people."""

import errno
import os
import socket
from collections.abc import Iterator

from OpenSSL import SSL
from scrapy import exceptions
from service_identity import VerificationError
from twisted.internet.error import ConnectError
from twisted.python.failure import Failure

from formhunter.common.errors import LimitError
from formhunter.net.open_files import is_short_of_files


class FetchError(exceptions.IgnoreRequest):
    """A request got no usable response. `reason` is a stable code, and `detail` is for people."""

    def __init__(self, reason: str, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail
        self.retry_after = retry_after
        """The seconds for which the site asks to be left alone, if it says."""


class CrawlStoppedError(Exception):
    """The engine or the session is closing, so no more may be sent."""


class LocalFaultError(CrawlStoppedError):
    """This machine cannot go on with a site. It is no FetchError, so nothing blames the site."""

    reason = "local_fault"

    def __init__(self, cause: str) -> None:
        self.detail = f"the fault is this machine's: {cause}"
        super().__init__(self.detail)


_LOCAL_ERRORS = frozenset(
    {errno.EMFILE, errno.ENFILE, errno.EADDRINUSE, errno.EADDRNOTAVAIL, errno.ENOBUFS, errno.ENOMEM}
)
_NEED_FILES = ("unknown_host", "bad_certificate", "tls_failed")
"""A resolver or OpenSSL that cannot open a file says only that it found nothing."""

_CAUSES: tuple[tuple[type[BaseException], str, str], ...] = (
    (exceptions.DownloadTimeoutError, "timeout", "no full answer in time"),
    (exceptions.DownloadConnectionRefusedError, "connection_refused", "connection refused"),
    (exceptions.DownloadCancelledError, "too_large", "the answer is past the size limit"),
    (exceptions.ResponseDataLossError, "connection_lost", "the answer broke off"),
    (ValueError, "bad_url", "it leads to a malformed address"),
    (exceptions.DownloadFailedError, "connection_lost", "the connection was lost"),
)


def explain(error: Exception) -> FetchError:
    """The FetchError that stands for an exception of the downloader."""
    if isinstance(error, FetchError):
        return error
    if isinstance(error, LimitError):
        return FetchError("past_limit", str(error))
    if (tls_error := _tls_error(error)) is not None:
        if isinstance(tls_error, VerificationError) or "certificate" in str(tls_error).lower():
            return FetchError("bad_certificate", "its TLS certificate cannot be verified")
        return FetchError("tls_failed", "the TLS handshake failed")
    for kind, reason, detail in _CAUSES:
        if isinstance(error, kind):
            return FetchError(reason, detail)
    # Scrapy tells these two apart by their messages alone.
    if "max redirections" in str(error):
        return FetchError("redirect_loop", "too many redirects")
    if "DOWNLOAD_MAXSIZE" in str(error):
        return FetchError("too_large", "the answer unpacks past the size limit")
    return FetchError("network_error", f"{type(error).__name__}: {error}")


def local_fault(error: Exception) -> LocalFaultError | None:
    """The lack of files, ports, memory or threads that is behind an error, if one is."""
    for cause in _causes(error):
        if isinstance(cause, LocalFaultError):
            return cause
        number = cause.osError if isinstance(cause, ConnectError) else getattr(cause, "errno", None)
        if isinstance(cause, socket.gaierror):  # it has numbers of its own
            number = errno.ENOMEM if number == socket.EAI_MEMORY else None
        if isinstance(cause, MemoryError):
            number = errno.ENOMEM
        if number in _LOCAL_ERRORS:
            return LocalFaultError(os.strerror(number).lower())
        if isinstance(cause, RuntimeError) and "can't start new thread" in str(cause):
            return LocalFaultError("it can start no more threads")
    if explain(error).reason in _NEED_FILES and is_short_of_files():
        return LocalFaultError(os.strerror(errno.EMFILE).lower())
    return None


def _tls_error(error: Exception) -> BaseException | None:
    return next((c for c in _causes(error) if isinstance(c, SSL.Error | VerificationError)), None)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """An error and those behind it, which Twisted keeps as `reasons`."""
    while error is not None:
        yield error
        failures: list[Failure] = getattr(error, "reasons", [])
        yield from (failure.value for failure in failures if failure.value)
        error = error.__cause__
