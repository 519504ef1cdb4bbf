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
    """What `FORMHUNTER_SITES` and `HTTPAUTH_*` give to one origin."""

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


@dataclass(frozen=True, slots=True, repr=False)
class Login:
    """Scrapy's basic authentication, for a domain and the hosts under it."""

    domain: str
    port: int | None
    authorization: str
    secrets: Secrets
    _signed_in: dict[Origin | None, SiteSettings] = field(default_factory=dict)
    """By the origin of a site's table, so that its stand-ins stay the same."""

    def covers(self, origin: Origin, home: Origin | None, *, is_home_named: bool) -> bool:
        """Whether an origin gets it, in a session that began at `home`."""
        if not f".{origin.host}".endswith(f".{self.domain}"):
            return False
        if home and (home.scheme, origin.scheme) == ("https", "http"):
            return False
        if self.port is not None:
            return origin.port == self.port
        # Another port may be another owner's service.
        return (is_home_named and origin == home) or origin.port == DEFAULT_PORTS.get(origin.scheme)

    def added_to(self, site: SiteSettings, origin: Origin) -> SiteSettings:
        key = None if site is NO_SETTINGS else origin
        if key not in self._signed_in:
            headers = {"authorization": self.authorization, **site.headers}
            self._signed_in[key] = replace(
                site, headers=headers, secrets=site.secrets | self.secrets
            )
        return self._signed_in[key]


@dataclass(frozen=True, slots=True)
class Sites:
    """The settings of all the origins that have any."""

    by_origin: Mapping[Origin, SiteSettings] = field(default_factory=dict)
    login: Login | None = None
    home: Origin | None = None
    """Where the session that holds this copy began."""
    is_home_named: bool = True
    """False if a redirect or a link led there, and not the user."""

    def begun_at(self, url: str) -> Self:
        return self if self.home else replace(self, home=Origin.of(url))

    def at(self, url: str) -> SiteSettings:
        if not (self.by_origin or self.login):
            return NO_SETTINGS
        origin = Origin.of(url)
        site = self.by_origin.get(origin, NO_SETTINGS)
        if self.login and self.login.covers(origin, self.home, is_home_named=self.is_home_named):
            return self.login.added_to(site, origin)
        return site


def _escape_in_body(request: Request, value: str) -> str:
    kind = (request.headers.get("Content-Type") or b"").lower()
    if b"json" in kind:
        return json.dumps(value)[1:-1]
    return _quote(value) if b"urlencoded" in kind else value
