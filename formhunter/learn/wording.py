"""Which words and values are worth keeping in a topic, and how many sites support each."""

import re
from collections import Counter
from collections.abc import Iterable

from formhunter.common.redaction import CONCEALED, looks_random
from formhunter.common.text import is_unspaced, plural, singular, words
from formhunter.common.word_lists import word_set

_LONGEST_VALUE = 60
_PRIVATE = re.compile(rf"\w@\w|://|{CONCEALED}", re.IGNORECASE)


def inflections(term: str) -> list[str]:
    """A term, its singular and its plural, each once."""
    return list(dict.fromkeys((term, singular(term), plural(singular(term)))))


def is_ordinary(word: str) -> bool:
    """Whether it is grammar, a word of any site, or an attribute of many kinds of record."""
    lists = (
        word_set("stop_words", "common"),
        word_set("stop_words", "interface"),
        word_set("labels", "fillers"),
        word_set("learning", "generic"),
        word_set("learning", "ordinary"),
    )
    is_short = len(word) < (2 if is_unspaced(word) else 3)
    spellings = inflections(word)
    return is_short or word.isdigit() or any(not each.isdisjoint(spellings) for each in lists)


def is_storable(text: str) -> bool:
    """Whether a text may go in a topic file: it is short and plain, and no address or token."""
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
