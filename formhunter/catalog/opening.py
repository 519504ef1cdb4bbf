"""Opening the catalogue that the settings name, and finding its topics and searchable sources."""

import os
from collections.abc import Iterable
from contextlib import suppress

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from formhunter import defaults
from formhunter.catalog.database import CatalogError
from formhunter.catalog.model import SearchableSource, Source, readable_recipe
from formhunter.catalog.store import Catalog
from formhunter.common.errors import InputError
from formhunter.common.text import fold
from formhunter.topics import Topic, known_topics, load_topic


def open_catalog(settings: BaseSettings, *, create: bool = False) -> Catalog:
    """The catalogue that `FORMHUNTER_CATALOG` names.

    The command line comes first, then the environment, then the other settings.
    """
    location = settings.get("FORMHUNTER_CATALOG", defaults.FORMHUNTER_CATALOG)
    # Scrapyd logs and lists a job's settings, so a password is better kept in the environment.
    if (settings.getpriority("FORMHUNTER_CATALOG") or 0) < SETTINGS_PRIORITIES["cmdline"]:
        location = os.environ.get("FORMHUNTER_CATALOG", "").strip() or location
    if not location:
        raise CatalogError("FORMHUNTER_CATALOG is empty: give a path or a database URL")
    return Catalog(str(location), create=create)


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


def searchable_sources(sources: Iterable[Source]) -> list[SearchableSource]:
    """The sources that have a usable recipe, and neither are dead nor answer wrongly."""
    return [
        SearchableSource(source.id, source.site, source.topic, recipe)
        for source in sources
        if source.status != "dead"
        and not source.answers_wrongly
        and (recipe := readable_recipe(source.recipe))
    ]
