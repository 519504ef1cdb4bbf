"""Reading Scrapy's `HTTPAUTH_*` settings, and keeping them out of its log."""

import re
from typing import Any

from scrapy import Spider
from scrapy.settings import BaseSettings
from w3lib.http import basic_auth_header

from formhunter.common.errors import InputError
from formhunter.common.urls import host_of, resolve
from formhunter.net.secrets import Secrets
from formhunter.net.sites import Login, Origin

_LOGIN = {
    "HTTPAUTH_USER": "http_user",
    "HTTPAUTH_PASS": "http_pass",
    "HTTPAUTH_DOMAIN": "http_auth_domain",
}
"""Scrapy's settings, and the spider attributes that outrank them."""


def adopt_login(spider: Spider, arguments: dict[str, Any]) -> None:
    """Move a spider's basic authentication from its attributes or `arguments` to its settings."""
    settings = spider.crawler.settings
    given = [arguments.pop(name, getattr(spider, name, None)) for name in _LOGIN.values()]
    user, password, domain = given if any(given[:2]) else map(settings.get, _LOGIN)
    if user or password:
        values = _Unlogged(user or ""), _Unlogged(password or ""), domain
        settings.setdict(dict(zip(_LOGIN, values, strict=True)), settings.maxpriority())


class _Unlogged(str):
    """A setting that stays out of Scrapy's log, which lists all that differ from the default."""

    def __repr__(self) -> str:
        return "'REDACTED'"


def login_of(settings: BaseSettings) -> Login | None:
    """The login that the settings give, if any. Raises InputError."""
    user, password, domain = (str(settings.get(name) or "") for name in _LOGIN)
    if not (user or password):
        return None
    url = resolve(f"http://{domain.strip().lstrip('.')}", "")
    if not url or domain == "None" or not re.fullmatch(r"[^/@?#*]+", domain):
        raise InputError(
            "HTTPAUTH_DOMAIN must name the one domain that gets the password, such as example.org"
            " or example.org:8443. FormHunter visits strangers' sites, so it cannot be None"
        )
    # Scrapy's encoding, unless it lacks a character.
    encoding = "latin-1" if max(user + password) <= "\xff" else "utf-8"
    header = basic_auth_header(user, password, encoding).decode()
    port = Origin.of(url).port if re.search(r":\d+\s*$", domain) else None
    # Some services take a key as the user name.
    return Login(host_of(url), port, header, Secrets([header.split()[1], password or user]))
