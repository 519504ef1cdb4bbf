"""The bundled data, which may be inside a zip: Scrapyd runs projects from eggs."""

import tomllib
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from formhunter.common.text import Phrases


def data_path(*parts: str) -> Traversable:
    path = files("spiders_data")
    for part in parts:
        path = path / part
    return path


@cache
def word_lists(name: str) -> dict[str, Any]:
    """The tables of `spiders_data/words/<name>.toml`. Shared, so not to be changed."""
    return tomllib.loads(data_path("words", f"{name}.toml").read_text(encoding="utf-8"))


@cache
def phrases(name: str, *keys: str) -> Phrases:
    """The list that `keys` lead to in a word file, ready for matching."""
    found: Any = word_lists(name)
    for key in keys:
        found = found[key]
    return Phrases(found)
