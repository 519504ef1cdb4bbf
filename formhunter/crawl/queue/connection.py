"""Reaching Redis. No message made here holds a password, or any part of a malformed URL."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from scrapy.settings import BaseSettings

from formhunter.common.errors import InputError

URL_VARIABLE = "FORMHUNTER_QUEUE"

_TIMEOUT = 10
_MALFORMED = (
    "the queue's URL is malformed: write redis://[:PASSWORD@]HOST[:PORT][/NUMBER], "
    "with signs in the password percent-encoded"
)


class QueueError(InputError):
    """The queue cannot be reached or used."""


def queue_url(given: str | None, settings: BaseSettings) -> str | None:
    default: str = settings.get(URL_VARIABLE) or os.environ.get(URL_VARIABLE, "")
    return (default if given is None else given).strip() or None


def required_url(given: str | None, settings: BaseSettings) -> str:
    if url := queue_url(given, settings):
        return url
    raise QueueError(f"name the queue with --queue redis://... or the variable {URL_VARIABLE}")


class Connection:
    """A Redis client whose failures are QueueErrors."""

    def __init__(self, url: str) -> None:
        self.name = _shown(url)
        try:
            import redis
            from redis.backoff import NoBackoff
            from redis.retry import Retry
        except ImportError:
            raise QueueError('a queue needs the extra: pip install ".[redis]"') from None
        self._failures = (redis.RedisError, OSError)
        try:
            self._client = redis.Redis.from_url(
                url,
                decode_responses=True,
                protocol=2,
                socket_timeout=_TIMEOUT,
                socket_connect_timeout=_TIMEOUT,
                # A command whose answer was lost may have run, so its caller must decide.
                retry=Retry(NoBackoff(), 0),
            )
            with self.client() as client:
                client.ping()
        except (TypeError, ValueError):
            raise QueueError(_MALFORMED) from None

    @contextmanager
    def client(self) -> Iterator[Any]:
        try:
            yield self._client
        except self._failures as error:
            raise self.error(str(error).partition("\n")[0]) from None

    def error(self, cause: str) -> QueueError:
        return QueueError(f"cannot use the queue {self.name}: {cause}")

    def close(self) -> None:
        self._client.close()


def _shown(url: str) -> str:
    try:
        parts = urlsplit(url)
        parts.port  # noqa: B018 (it raises if the port is no number)
    except ValueError:
        raise QueueError(_MALFORMED) from None
    if parts.scheme == "unix":
        is_sound = "@" not in parts.path
    else:
        has_database = re.fullmatch(r"/?|/\d+/?", parts.path)
        is_sound = parts.scheme in ("redis", "rediss") and bool(parts.hostname and has_database)
    # An @ out here ends a password that has an unescaped ? or #.
    if not is_sound or parts.fragment or "@" in parts.query:
        raise QueueError(_MALFORMED)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
