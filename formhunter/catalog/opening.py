"""The catalogue that the settings name."""

from scrapy.settings import BaseSettings

from formhunter import defaults
from formhunter.catalog.database import CatalogError
from formhunter.catalog.store import Catalog
from formhunter.text import fold
from formhunter.topics import load_topic


def open_catalog(settings: BaseSettings, *, create: bool = False) -> Catalog:
    location = settings.get("FORMHUNTER_CATALOG", defaults.FORMHUNTER_CATALOG)
    if not location:
        raise CatalogError("FORMHUNTER_CATALOG is empty: give a path or a database URL")
    return Catalog(str(location), create=create)


def topic_name(catalog: Catalog, name_or_path: str) -> str:
    """A topic that the catalogue has needs no topic file. An unknown one is an InputError."""
    stored = (name for name in catalog.topics() if fold(name) == fold(name_or_path.strip()))
    return next(stored, None) or load_topic(name_or_path).name
