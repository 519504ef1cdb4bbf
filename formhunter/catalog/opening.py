"""Opening the catalogue that the settings name, and finding its topics."""

import os
from contextlib import suppress

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from formhunter import defaults
from formhunter.catalog.database import CatalogError
from formhunter.catalog.store import Catalog
from formhunter.common.errors import InputError
from formhunter.common.text import fold
from formhunter.topics import Topic, known_topics, load_topic


def open_catalog(settings: BaseSettings, *, create: bool = False) -> Catalog:
    """The catalogue that `FORMHUNTER_CATALOG` names."""
    location = catalog_location(settings)
    return Catalog(location, create=create, with_practice=_wants_practice(settings))


def catalog_location(settings: BaseSettings) -> str:
    """The path or URL in `FORMHUNTER_CATALOG`.

    The command line comes first, then the environment, then the other settings.
    """
    location = settings.get("FORMHUNTER_CATALOG", defaults.FORMHUNTER_CATALOG)
    # Scrapyd logs and lists a job's settings, so a password is better kept in the environment.
    if (settings.getpriority("FORMHUNTER_CATALOG") or 0) < SETTINGS_PRIORITIES["cmdline"]:
        location = os.environ.get("FORMHUNTER_CATALOG", "").strip() or location
    if not location:
        raise CatalogError("FORMHUNTER_CATALOG is empty: give a path or a database URL")
    return str(location)


def topic_name(catalog: Catalog, name_or_path: str) -> str:
    """A topic's name as the catalogue, or else its topic file, spells it. Raises InputError."""
    stored = (name for name in catalog.topics() if fold(name) == fold(name_or_path.strip()))
    return next(stored, None) or load_topic(name_or_path).name


def topic_pack(name: str | None) -> Topic | None:
    """The known topic of that name, or the one in that file. None for any other name."""
    wanted = (name or "").strip()
    known = next((topic for topic in known_topics() if fold(topic.name) == fold(wanted)), None)
    if known is None:
        with suppress(InputError):
            return load_topic(wanted)
    return known


def _wants_practice(settings: BaseSettings) -> bool:
    try:
        return settings.getbool("FORMHUNTER_PRACTICE", defaults.FORMHUNTER_PRACTICE)
    except ValueError:
        raise InputError("FORMHUNTER_PRACTICE must be true or false") from None
