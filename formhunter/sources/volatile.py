"""The values of a record that change by themselves, and so are no news of it."""

import re
from functools import lru_cache

from formhunter.common.text import name_words, words
from formhunter.common.times import ageless
from formhunter.common.word_lists import entry_set, phrases
from formhunter.results.model import Record, Value
from formhunter.sources.redaction import is_link_of

_LONGEST_COUNT = 40
_FIGURE = re.compile(r"\d")


def steady_fields(record: Record) -> dict[str, Value]:
    """Its fields less ages, counts of visitors, its link, and what only describes the search."""
    fields, link = ageless(record.fields), record.url or ""
    return {name: v for name, v in fields.items() if not _is_volatile(name, str(v), link)}


def _is_volatile(name: str, text: str, link: str) -> bool:
    if _describes_search(name) or is_link_of(text, link):
        return True
    if len(text) > _LONGEST_COUNT or not _FIGURE.search(text):
        return False
    said = [word for word in words(text) if not word[0].isdigit()]
    return _counts_visitors(name) or (len(said) <= 2 and _counts_visitors(" ".join(said)))


@lru_cache(maxsize=1000)
def _describes_search(name: str) -> bool:
    said = name_words(name)
    return bool(said) and entry_set("harvest", "incidental", "fields").issuperset(said)


@lru_cache(maxsize=1000)
def _counts_visitors(text: str) -> bool:
    return bool(phrases("harvest", "counters", "words").find(" ".join(name_words(text))))
