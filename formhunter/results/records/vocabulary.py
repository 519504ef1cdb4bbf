"""What the names in a page's markup and headings hint at."""

from functools import cache, lru_cache

from formhunter.resources import word_lists
from formhunter.text import Phrases, name_words

_MAX_NAME = 200


def markup_hints(names: str) -> frozenset[str]:
    """The lists of `records.toml`'s `markup` that these class names or ids are on."""
    return _hints("markup", names[:_MAX_NAME])


def wording_hints(text: str) -> frozenset[str]:
    """The lists of `records.toml`'s `wording` that have an entry in this text."""
    return _hints("wording", text[:_MAX_NAME])


def heading_rank(heading: str) -> int:
    """How surely a column or key of this name holds titles: 0 for not at all, up to 4."""
    hints = _hints("headings", heading[:_MAX_NAME])
    if not hints:
        return 0
    return (3 if "title" in hints else 1) + (len(name_words(heading)) == 1)


@lru_cache(maxsize=8192)
def _hints(table: str, names: str) -> frozenset[str]:
    found = name_words(names)
    if table == "markup":  # single words, of which a site has far fewer than it has names
        return frozenset().union(*map(_word_hints, found))
    return frozenset(hint for hint, phrases in _lists(table) if phrases.find_in_words(found))


@lru_cache(maxsize=8192)
def _word_hints(word: str) -> frozenset[str]:
    return frozenset(hint for hint, phrases in _lists("markup") if phrases.find_in_words([word]))


@cache
def _lists(table: str) -> list[tuple[str, Phrases]]:
    return [(hint, Phrases(entries)) for hint, entries in word_lists("records")[table].items()]
