"""Whether two sources name one place."""

import re
from functools import cache
from typing import NamedTuple

from formhunter.resources import word_lists
from formhunter.text import words

_SEPARATOR = re.compile(r"[,，()]| [-–] ")


class Place(NamedTuple):
    name: str
    within: frozenset[str]


def place_of(text: str) -> Place | None:
    parts = _parts(text)
    if not parts:
        return None
    modes = _parts(word_lists("merging")["ways_of_working"])
    name, *wider = [part for part in parts if part not in modes] or parts
    return Place(name, frozenset(a for part in wider for a in _countries().get(part, (part,))))


def places_agree(one: Place | None, other: Place | None) -> bool:
    if one is None or other is None:
        return True
    less, more = sorted((one.within, other.within), key=len)
    # A region is often added to tell a town from a better-known namesake.
    return one.name == other.name and less <= more and bool(less or more <= _countries().keys())


def _parts(text: str) -> list[str]:
    return [part for each in _SEPARATOR.split(text) if (part := "".join(words(each)))]


@cache
def _countries() -> dict[str, tuple[str, ...]]:
    """By any of its names: a country's first name, and that of the state it is part of."""
    lists = word_lists("merging")
    known: dict[str, tuple[str, ...]] = {}
    for names in map(_parts, lists["countries"]):
        known.update(dict.fromkeys(names, (names[0],)))
    for whole, *members in map(_parts, lists["unions"]):
        known.update({member: (member, whole) for member in members})
    return known
