"""Checks on FormHunter's settings, made before a crawl starts."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from w3lib.http import basic_auth_header

from formhunter import defaults
from formhunter.common.errors import InputError
from formhunter.common.urls import host_of, resolve
from formhunter.net.secrets import Secrets
from formhunter.net.site_file import read_sites
from formhunter.net.sites import Login, Origin, Sites
from formhunter.prequery import Classifier
from formhunter.prequery.models import load_models

_LOGIN = {
    "HTTPAUTH_USER": "http_user",
    "HTTPAUTH_PASS": "http_pass",
    "HTTPAUTH_DOMAIN": "http_auth_domain",
}
"""Scrapy's settings, and the spider attributes that outrank them."""
_CLASSIFIERS: WeakKeyDictionary[Crawler, Classifier] = WeakKeyDictionary()
_SITES: WeakKeyDictionary[Crawler, Sites] = WeakKeyDictionary()


def chosen_classifier(settings: BaseSettings, override: str | None = None) -> Classifier:
    name: str = override or settings.get("FORMHUNTER_PREQUERY", defaults.FORMHUNTER_PREQUERY)
    folder = settings.get("FORMHUNTER_MODELS")
    return Classifier(name.lower(), load_models(Path(folder).expanduser()) if folder else None)


def classifier_of(crawler: Crawler) -> Classifier:
    """The classifier that a crawler's settings name. Its models are read once."""
    if crawler not in _CLASSIFIERS:
        _CLASSIFIERS[crawler] = chosen_classifier(crawler.settings)
    return _CLASSIFIERS[crawler]


def chosen_sites(settings: BaseSettings) -> Sites:
    """The file that `FORMHUNTER_SITES` names: on the command line, in the environment, or else."""
    name = settings.get("FORMHUNTER_SITES")
    if (settings.getpriority("FORMHUNTER_SITES") or 0) < SETTINGS_PRIORITIES["cmdline"]:
        name = os.environ.get("FORMHUNTER_SITES", "").strip() or name
    if not name:
        return Sites()
    if not isinstance(name, str | os.PathLike):
        raise InputError("FORMHUNTER_SITES must be the path of a TOML file")
    return read_sites(Path(os.path.expanduser(name)))  # noqa: PTH111 (Path's may raise)


def sites_of(crawler: Crawler) -> Sites:
    """The settings that a crawler has for single sites. Their file is read once."""
    if crawler not in _SITES:
        _SITES[crawler] = replace(chosen_sites(crawler.settings), login=_login(crawler.settings))
    return _SITES[crawler]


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


def _login(settings: BaseSettings) -> Login | None:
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


def check_settings(settings: BaseSettings) -> None:
    for name, default in vars(defaults).items():
        if type(default) in (int, float) and name in settings:
            least = 1 if name == "FORMHUNTER_CONCURRENT_SITES" else 0
            counts = name.endswith(("_SITES", "_FORMS"))
            try:
                valid = (settings.getint(name) if counts else settings.getfloat(name)) >= least
            except ValueError:
                valid = False
            if not valid:
                raise InputError(f"{name} must be a number from {least} up, not {settings[name]}")
