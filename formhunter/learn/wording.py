"""Which words and values are worth keeping."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from formhunter.common.redaction import CONCEALED, looks_random
from formhunter.common.resources import word_lists
from formhunter.common.text import is_unspaced, words

_LONGEST_VALUE = 60
_NO_PLURAL = ("ss", "us", "is", "news", "series", "species")
_PRIVATE = re.compile(rf"\w@\w|://|{CONCEALED}", re.IGNORECASE)


@cache
def listed(file: str, *keys: str) -> frozenset[str]:
    """The words of a list, or of all the lists in a table."""
    entry = word_lists(file)
    for key in keys:
        entry = entry[key]
    return frozenset(words(str(list(entry.values()) if isinstance(entry, dict) else entry)))


def singular(word: str) -> str:
    if len(word) < 4 or not word.isascii() or word.endswith(_NO_PLURAL):
        return word
    if word.endswith(("elves", "alves")):
        return word[:-3] + "f"
    if word.endswith("ies") and not word.endswith(("vies", "kies")):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "ches", "shes", "xes")) else word.removesuffix("s")


def plural(word: str) -> str:
    if not word.isascii():
        return word
    if word.endswith(("elf", "alf")):
        return word[:-1] + "ves"
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")


def forms_of(term: str) -> list[str]:
    return list(dict.fromkeys((term, singular(term), plural(singular(term)))))


def is_ordinary(word: str) -> bool:
    """Whether it is grammar, a word of any site, or an attribute of many kinds of record."""
    lists = (
        listed("stop_words", "common"),
        listed("stop_words", "interface"),
        listed("labels", "fillers"),
        listed("learning", "generic"),
        listed("learning", "ordinary"),
    )
    is_short = len(word) < (2 if is_unspaced(word) else 3)
    spellings = forms_of(word)
    return is_short or word.isdigit() or any(not each.isdisjoint(spellings) for each in lists)


def is_storable(text: str) -> bool:
    """Short plain text, and no address or token."""
    is_plain = 0 < len(text) <= _LONGEST_VALUE and text.isprintable() and bool(words(text))
    return is_plain and not _PRIVATE.search(text) and not any(map(looks_random, text.split()))


def by_support(groups: Iterable[Iterable[str]]) -> Counter[str]:
    """How many groups hold each entry. Among equals, those that a group names early go first."""
    lists = [list(dict.fromkeys(group)) for group in groups]
    ranked = sorted(
        ((place, entry) for each in lists for place, entry in enumerate(each)),
        key=lambda pair: pair[0],
    )
    return Counter(dict(Counter(entry for _, entry in ranked).most_common()))
