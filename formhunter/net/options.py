"""Checks on FormHunter's settings, made before a crawl starts."""

import os
from dataclasses import replace
from pathlib import Path
from weakref import WeakKeyDictionary

from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from formhunter import defaults
from formhunter.common.errors import InputError
from formhunter.net.login import login_of
from formhunter.net.site_file import read_sites
from formhunter.net.sites import Sites
from formhunter.prequery import Classifier
from formhunter.prequery.models import load_models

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
        _SITES[crawler] = replace(chosen_sites(crawler.settings), login=login_of(crawler.settings))
    return _SITES[crawler]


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
