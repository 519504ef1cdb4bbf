"""The settings of single sites, and what they add to a request as it leaves."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import quote, urlsplit

from scrapy import Request

from formhunter.common.urls import DEFAULT_PORTS, host_of
from formhunter.net.secrets import Secrets

_quote = partial(quote, safe="")


class Origin(NamedTuple):
    """A scheme, host and port, spelled in one way."""

    scheme: str
    host: str
    port: int | None

    @classmethod
    def of(cls, url: str) -> Self:
        parts = urlsplit(url)
        port = DEFAULT_PORTS.get(parts.scheme) if parts.port is None else parts.port
        return cls(parts.scheme, host_of(url), port)


@dataclass(frozen=True, slots=True, repr=False)
class Proxy:
    """An HTTP proxy. Its address has no user name or password."""

    url: str
    authorization: str | None = None


@dataclass(frozen=True, slots=True, repr=False)
class SiteSettings:
    """What `FORMHUNTER_SITES` gives to one origin."""

    headers: Mapping[str, str] = field(default_factory=dict)
    cookies: Mapping[str, str] = field(default_factory=dict)
    secrets: Secrets = field(default_factory=Secrets)
    delay: float | None = None
    proxy: Proxy | None = None
    ca_file: Path | None = None
    ignore_robots: bool = False

    def signed_out(self) -> Self:
        return replace(self, headers={}, cookies={}, secrets=Secrets())

    def outgoing(self, request: Request) -> Request:
        """The request as it is sent. It is a copy, so a redirect or a retry inherits nothing."""
        restore = self.secrets.restore
        sent = request.replace(
            url=restore(request.url.encode(), _quote).decode(),
            body=restore(request.body, partial(_escape_in_body, request)),
            headers={name: list(map(restore, values)) for name, values in request.headers.items()},
        )
        sent.headers.update(self.headers)
        if self.cookies:
            # A cookie that the site has renewed replaces the one in the file.
            held = [pair for pair in (sent.headers.get("Cookie") or b"").split(b"; ") if pair]
            names = {pair.partition(b"=")[0] for pair in held}
            given = (f"{name}={value}".encode() for name, value in self.cookies.items())
            fresh = [pair for pair in given if pair.partition(b"=")[0] not in names]
            sent.headers["Cookie"] = b"; ".join(held + fresh)
        if self.proxy:
            sent.meta["proxy"] = self.proxy.url
            sent.headers.pop("Proxy-Authorization", None)  # that of the environment's proxy
            if self.proxy.authorization:
                sent.headers["Proxy-Authorization"] = self.proxy.authorization
        return sent


NO_SETTINGS = SiteSettings()


@dataclass(frozen=True, slots=True)
class Sites:
    """The settings of all the origins that have any."""

    by_origin: Mapping[Origin, SiteSettings] = field(default_factory=dict)

    def at(self, url: str) -> SiteSettings:
        return self.by_origin.get(Origin.of(url), NO_SETTINGS) if self.by_origin else NO_SETTINGS


def _escape_in_body(request: Request, value: str) -> str:
    kind = (request.headers.get("Content-Type") or b"").lower()
    if b"json" in kind:
        return json.dumps(value)[1:-1]
    return _quote(value) if b"urlencoded" in kind else value
