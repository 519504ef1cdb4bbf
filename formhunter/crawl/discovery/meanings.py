"""What English words are about, and how many senses they have.

`tools/build_meanings.py` generates the table. Words on one subject share most of their bits.
"""

from base64 import b64decode
from collections.abc import Iterable
from functools import cache
from math import sqrt
from typing import NamedTuple

from formhunter.common.resources import data_path
from formhunter.common.text import singular

BITS = 192


class Meaning(NamedTuple):
    """A word's numbers of senses, and its subject."""

    nouns: int
    verbs: int
    bits: int


class Subject:
    """What some words have in common."""

    def __init__(self, meanings: Iterable[Meaning]) -> None:
        self._bits = {each.bits for each in meanings}
        self._length = sqrt(sum(map(self._overlap, self._bits))) or 1.0

    def likeness(self, meaning: Meaning) -> float:
        """A cosine: about 0 for a word on another subject, and from 0.3 for one on this."""
        return self._overlap(meaning.bits) / self._length

    def _overlap(self, bits: int) -> float:
        return len(self._bits) - 2 * sum((bits ^ each).bit_count() for each in self._bits) / BITS


def meaning_of(word: str) -> Meaning | None:
    """None for a word that is rare or not English. `word` is in lower case."""
    if not (entry := _table().get(word) or _table().get(singular(word))):
        return None
    nouns, verbs, bits = entry.split()
    return Meaning(int(nouns), int(verbs), int.from_bytes(b64decode(bits)))


@cache
def _table() -> dict[str, str]:
    lines = data_path("words", "meanings.txt").read_text(encoding="ascii").splitlines()
    return dict(line.split(" ", 1) for line in lines)
