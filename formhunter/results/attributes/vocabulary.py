"""The word lists that tell a value's type."""

import re
from functools import cache

from formhunter.common.resources import word_lists
from formhunter.common.text import Phrases, fold


@cache
def entries(table: str, name: str) -> tuple[str, ...]:
    return tuple(word_lists("attributes")[table].get(name, "").split(", "))


@cache
def word_set(table: str, name: str) -> frozenset[str]:
    return frozenset(fold(entry) for entry in entries(table, name) if entry)


@cache
def phrases(table: str, name: str) -> Phrases:
    return Phrases(entries(table, name))


def any_of(*choices: str) -> str:
    """A regular expression for the longest of `choices`."""
    return "(?:" + "|".join(map(re.escape, sorted(choices, key=len, reverse=True))) + ")"
