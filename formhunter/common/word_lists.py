"""The word lists in `spiders_data/words`, which hold what is known of languages.

A list is a TOML array. It is named by its file and the keys that lead to it: `("walls", "bot",
"titles")`. Keys that lead to a table name all the lists in it.
"""

import tomllib
from functools import cache
from typing import Any

from formhunter.common.resources import data_path
from formhunter.common.text import Phrases, text_key, words


@cache
def word_lists(file: str) -> dict[str, Any]:
    """The tables of one file. They are shared, so must not be changed."""
    return tomllib.loads(data_path("words", f"{file}.toml").read_text(encoding="utf-8"))


@cache
def entries(file: str, *keys: str) -> tuple[str, ...]:
    """The entries of a list, as they are written."""
    found: Any = word_lists(file)
    for key in keys:
        found = found[key]
    if isinstance(found, dict):
        return tuple(entry for key in found for entry in entries(file, *keys, key))
    return tuple(found)


@cache
def entry_set(file: str, *keys: str) -> frozenset[str]:
    """The `text_key` of each entry of a list."""
    return frozenset(map(text_key, entries(file, *keys)))


@cache
def word_set(file: str, *keys: str) -> frozenset[str]:
    """The folded words that occur in a list."""
    return frozenset(words(" ".join(entries(file, *keys))))


@cache
def phrases(file: str, *keys: str) -> Phrases:
    """A list, ready to be looked for in a text."""
    return Phrases(entries(file, *keys))
