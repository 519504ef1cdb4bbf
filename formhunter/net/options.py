"""Checks on FormHunter's settings, made before a crawl starts."""

from pathlib import Path
from weakref import WeakKeyDictionary

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from formhunter import defaults
from formhunter.common.errors import InputError
from formhunter.prequery import Classifier
from formhunter.prequery.models import load_models

_CLASSIFIERS: WeakKeyDictionary[Crawler, Classifier] = WeakKeyDictionary()


def chosen_classifier(settings: BaseSettings, override: str | None = None) -> Classifier:
    name: str = override or settings.get("FORMHUNTER_PREQUERY", defaults.FORMHUNTER_PREQUERY)
    folder = settings.get("FORMHUNTER_MODELS")
    return Classifier(name.lower(), load_models(Path(folder).expanduser()) if folder else None)


def classifier_of(crawler: Crawler) -> Classifier:
    """The classifier that a crawler's settings name. Its models are read once."""
    if crawler not in _CLASSIFIERS:
        _CLASSIFIERS[crawler] = chosen_classifier(crawler.settings)
    return _CLASSIFIERS[crawler]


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
