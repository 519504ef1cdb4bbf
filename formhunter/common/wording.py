"""What numbers, sums and dates are read with: the CLDR's data, and tables of phrases."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from formhunter.common.resources import data_path
from formhunter.common.text import Phrases, is_unspaced, text_key, words


@cache
def locales() -> dict[str, Any]:
    """The tables that tools/build_locales.py makes. They are shared, so must not be changed."""
    tables: dict[str, Any] = json.loads(data_path("words", "locales.json").read_bytes())
    return tables


class Meanings:
    """Lists of phrases, each under its meaning. They match as `Phrases` do, but in order."""

    def __init__(self, lists: Mapping[str, Iterable[str]]) -> None:
        pairs = [(entry, meaning) for meaning, listed in lists.items() for entry in listed]
        pairs.sort(key=lambda pair: -len(pair[0]))
        self._meanings = [meaning for _, meaning in pairs]
        self._pattern = re.compile("|".join(f"({_phrase(entry)})" for entry, _ in pairs))
        self._any = Phrases(entry for entry, _ in pairs)
        """Most texts have no phrase, which this shows many times faster."""

    def first(self, text: str) -> str | None:
        """The meaning of the first phrase in `text`."""
        said = words(text)
        found = self._pattern.search(" ".join(said)) if self._any.find_in_words(said) else None
        return self._meanings[found.lastindex - 1] if found and found.lastindex else None

    def rest(self, text: str) -> str:
        """The words of `text` that are in no phrase."""
        return self._pattern.sub("", text_key(text)).strip()


def _phrase(entry: str) -> str:
    key = text_key(entry)
    if is_unspaced(key):
        return key
    return rf"(?<!\S){key}" + (r"\S*" if entry.endswith("*") else r"(?!\S)")
