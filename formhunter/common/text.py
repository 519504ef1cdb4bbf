"""Comparing words across scripts, letter case and naming conventions."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import filterfalse

from propcache import cached_property

# Scripts written without spaces between words: Thai, kana, Han, and Hangul with its suffixes.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
# Indic scripts write their vowels as combining marks, which are not word characters to `re`.
_INDIC = "\u0900-\u0963\u0971-\u0dff"
_WORD = re.compile(rf"[{_UNSPACED}]+|[{_INDIC}]+|[^\W\d_{_UNSPACED}{_INDIC}]+|\d+")
_ASCII_WORD = re.compile("[a-z]+|[0-9]+")
_CAMEL_HUMP = re.compile("[A-Z](?:(?<=[a-z].)|(?<=[A-Z].)(?=[a-z]))")
# Latin and Greek accents, Hebrew and Arabic vowel signs, and the soft hyphen.
_ACCENT, _VOWEL_SIGN = "\u0300-\u036f", "\u05b0-\u05bd\u05c1\u05c2\u064b-\u0652\u0640\u00ad"
_OPTIONAL_MARK = re.compile(  # `re` skips quickly to a leading set
    f"[{_ACCENT}{_VOWEL_SIGN}](?:(?<![{_ACCENT}])|(?<=[a-z\u03b1-\u03c9].)[{_ACCENT}]*)"
)
# Control characters, the soft hyphen, spaces of no width and marks of direction. Joiners stay.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060"
    "\u2066-\u2069\ufeff]"
)
# How catalogues bracket an article that does not sort. The last is MARC's pair read as cp1252.
_NON_SORTING = re.compile(r"^<<([^<>]{1,6})>>(?=.)|¬([^\W\d][^¬]{0,5})¬|˜([^˜œ]{1,6})œ")

_SHARED_START = 5

_NO_PLURAL = ("ss", "us", "is", "news", "series", "species")


class Phrases:
    """A word list. Entries match whole words, or anywhere in an unspaced script.

    An entry that ends in `*` matches any word that starts with it.
    """

    def __init__(self, entries: Iterable[str]) -> None:
        self._by_start: dict[str, list[str]] = {}
        self._unspaced: list[str] = []
        self._short_stems: list[str] = []
        for entry in dict.fromkeys(entries):
            if not (phrase := text_key(entry)):
                continue
            if is_unspaced(phrase):
                self._unspaced.append(phrase)
                continue
            needle = f" {phrase}" if entry.endswith("*") else f" {phrase} "
            start = needle[1:].partition(" ")[0][:3]
            if needle == f" {start}" and len(start) < 3:
                self._short_stems.append(needle)
            else:
                self._by_start.setdefault(start, []).append(needle)

    def find(self, text: str) -> list[str]:
        """The entries that occur in `text`, folded, each once."""
        return self.find_in_words(words(text))

    def find_in_words(self, found: Iterable[str]) -> list[str]:
        """The entries that occur in a text that `words` has already split."""
        found, by_start = list(found), self._by_start
        needles: list[str] = []
        starts = set()
        for word in found:
            if (start := word[:3]) in by_start and start not in starts:
                starts.add(start)
                needles += by_start[start]
        needles += self._short_stems
        padded = f" {' '.join(found)} "
        if self._unspaced and is_unspaced(padded):
            needles += self._unspaced
        if not needles:
            return []
        return list({needle.strip(): None for needle in needles if needle in padded})

    def may_start_in(self, word: str) -> bool:
        """Whether an entry could start in `word`. A text with no such word has no entry."""
        padded = f" {word} "
        for needle in (*self._by_start.get(word[:3], ()), *self._short_stems):
            if needle.startswith(padded) or padded.startswith(needle):
                return True
        if is_unspaced(word):
            return any(opening in word for opening in self._unspaced_openings)
        return word.endswith(self._spaced_openings)

    @cached_property
    def _unspaced_openings(self) -> set[str]:
        return {phrase.partition(" ")[0] for phrase in self._unspaced}

    @cached_property
    def _spaced_openings(self) -> tuple[str, ...]:
        return tuple(filterfalse(is_unspaced, self._unspaced_openings))


def squash(text: str) -> str:
    """`text` with each run of white space as one space, and none at its ends."""
    return " ".join(text.split())


def legible(text: str) -> str:
    """`text` squashed, without invisible characters and a catalogue's non-sorting marks."""
    if not text.isprintable():
        text = _INVISIBLE.sub("", text)
    if "¬" in text or "˜" in text or text.startswith("<<"):
        text = _NON_SORTING.sub(lambda mark: mark[mark.lastindex or 0], text)
    return squash(text)


def fold(text: str) -> str:
    """`text` without its differences of case, width and optional accents."""
    if text.isascii():
        return text.lower()
    bare = _OPTIONAL_MARK.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare)


def words(text: str) -> list[str]:
    """Folded words and numbers. A run of an unspaced script is one word."""
    return _ASCII_WORD.findall(text.lower()) if text.isascii() else _WORD.findall(fold(text))


def text_key(text: str) -> str:
    """A key that ignores case, accents, punctuation and spacing."""
    return " ".join(words(text))


def name_words(identifier: str) -> list[str]:
    """The words of a name such as `ctl00$txtBookTitle`."""
    return words(identifier if identifier.islower() else _CAMEL_HUMP.sub(_spaced, identifier))


def _spaced(hump: re.Match[str]) -> str:
    return f" {hump[0]}"


def is_unspaced(text: str) -> bool:
    """Whether `text` has a character of a script that is written without spaces."""
    return not text.isascii() and _UNSPACED_CHARACTER.search(text) is not None


def names(spaced: str) -> frozenset[str]:
    """The set of names in a string with spaces between them."""
    return frozenset(spaced.split())


def mentions(text: str, query: str) -> bool:
    """Whether `text` has a word of the query, give or take its ending."""
    return any(map(fold(text).__contains__, _telling_parts(query)))


@lru_cache(maxsize=256)
def _telling_parts(query: str) -> list[str]:
    terms, parts = words(query), []
    for term in [term for term in terms if len(term) > 2 or is_unspaced(term)] or terms:
        if is_unspaced(term):
            parts += [term[at : at + 2] for at in range(max(len(term) - 1, 1))]
        else:
            parts.append(term if term.isdigit() else term[:_SHARED_START])
    return parts


def any_of(*choices: str) -> str:
    """A regular expression for the longest of `choices`."""
    return "(?:" + "|".join(map(re.escape, sorted(choices, key=len, reverse=True))) + ")"


def singular(word: str) -> str:
    """The singular of an English noun in lower case, as far as spelling tells."""
    if len(word) < 4 or not word.isascii() or word.endswith(_NO_PLURAL):
        return word
    if word.endswith(("elves", "alves")):
        return word[:-3] + "f"
    if word.endswith("ies") and not word.endswith(("vies", "kies")):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "ches", "shes", "xes")) else word.removesuffix("s")


def stem(word: str) -> str:
    """A key that is the same for a noun and its plural, but not for "employer" and "employment"."""
    one = singular(fold(word))
    return re.sub("ie$", "y", one).removesuffix("e") if len(one) > 3 else one


def plural(word: str) -> str:
    """The plural of an English noun in lower case."""
    if not word.isascii():
        return word
    if word.endswith(("elf", "alf")):
        return word[:-1] + "ves"
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")
