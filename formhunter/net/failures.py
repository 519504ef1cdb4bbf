"""Why a request got no usable answer, as a stable code and a phrase for people."""

from OpenSSL import SSL
from scrapy import exceptions
from service_identity import VerificationError
from twisted.python.failure import Failure

from formhunter.common.errors import LimitError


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


def _tls_error(error: Exception) -> BaseException | None:
    failures: list[Failure] = getattr(error.__cause__, "reasons", [])
    causes = [error, error.__cause__, *(failure.value for failure in failures)]
    return next((c for c in causes if isinstance(c, SSL.Error | VerificationError)), None)
