"""Keeping session IDs and tokens out of what Scrapy logs about FormHunter's requests."""

import logging
from collections.abc import Mapping

from scrapy import Request

from formhunter.common.redaction import public_url
from formhunter.net.session import SESSION

_LOGGERS = (
    "scrapy.core.engine",
    "scrapy.downloadermiddlewares.redirect",
    "scrapy.downloadermiddlewares.retry",
)


def redact_scrapy_logs() -> None:
    """Have Scrapy show our requests by their public addresses. Other spiders' stay as they are."""
    for name in _LOGGERS:
        logging.getLogger(name).addFilter(_redact)


def _redact(record: logging.LogRecord) -> bool:
    values = record.args
    if isinstance(values, Mapping) and any(map(_is_ours, values.values())):
        record.args = {name: _shown(name, value) for name, value in values.items()}
    return True


def _is_ours(value: object) -> bool:
    return isinstance(value, Request) and SESSION in value.meta


def _shown(name: str, value: object) -> object:
    if isinstance(value, Request):
        return f"<{value.method} {public_url(value.url)}>"
    return public_url(value) if name == "referer" and isinstance(value, str) else value
