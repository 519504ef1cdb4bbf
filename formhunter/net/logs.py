"""Keeping session IDs and tokens out of what Scrapy logs about FormHunter's requests."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from scrapy import Request

from formhunter.common.redaction import public_url
from formhunter.net.secrets import Secrets
from formhunter.net.session import SESSION

_LOGGERS = (
    "scrapy.core.engine",
    "scrapy.downloadermiddlewares.redirect",
    "scrapy.downloadermiddlewares.retry",
)
_DOWNLOAD_LOGGERS = ("scrapy.core.downloader.handlers.http11", "scrapy.utils._download_handlers")


def redact_scrapy_logs() -> None:
    """Have Scrapy show our requests by their public addresses. Other spiders' stay as they are."""
    for name in _LOGGERS:
        logging.getLogger(name).addFilter(_redact)


@contextmanager
def hiding_in_logs(secrets: Secrets) -> Iterator[None]:
    """Hide secrets in what Scrapy logs of a download, whose address may hold them."""

    def hide(record: logging.LogRecord) -> bool:
        record.msg, record.args = secrets.hide_text(record.getMessage()), None
        return True

    loggers = [logging.getLogger(name) for name in _DOWNLOAD_LOGGERS]
    for logger in loggers:
        logger.addFilter(hide)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(hide)


def _redact(record: logging.LogRecord) -> bool:
    values = record.args
    if isinstance(values, Mapping) and any(map(_is_ours, values.values())):
        record.args = {name: _shown(name, value) for name, value in values.items()}
    return True


def _is_ours(value: object) -> bool:
    return isinstance(value, Request) and SESSION in value.meta


def _shown(name: str, value: object) -> object:
    is_address = isinstance(value, Request) or (name == "referer" and isinstance(value, str))
    return _Public(value) if is_address else value


class _Public:
    """A request or an address in a log record. Most records are never written, so it is lazy."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __str__(self) -> str:
        if isinstance(value := self._value, Request):
            return f"<{value.method} {public_url(value.url)}>"
        return public_url(str(value))

    __repr__ = __str__
