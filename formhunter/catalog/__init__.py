"""The stored forms, sources and recipes."""

from formhunter.catalog.database import CatalogError
from formhunter.catalog.model import Corrections, Source, StoredForm, VerdictEntry
from formhunter.catalog.store import Catalog

__all__ = ["Catalog", "CatalogError", "Corrections", "Source", "StoredForm", "VerdictEntry"]
