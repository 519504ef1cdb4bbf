"""The bundled data, which may be inside a zip: Scrapyd runs projects from eggs."""

from importlib.resources import files
from importlib.resources.abc import Traversable


def data_path(*parts: str) -> Traversable:
    """A file or folder in `spiders_data`."""
    path = files("spiders_data")
    for part in parts:
        path = path / part
    return path
