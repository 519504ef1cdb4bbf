from tests.catalog.conftest import catalog, location

__all__ = ["catalog", "location"]
