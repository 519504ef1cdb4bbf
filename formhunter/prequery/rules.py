"""The five pre-query rules of Jou, Chang, Cheng and Shih."""

import re
from collections.abc import Sequence
from functools import cache

from formhunter.common.text import fold
from formhunter.common.word_lists import word_lists
from formhunter.forms.model import Control

_SHORTEST_PART = 3


def apply_rules(controls: Sequence[Control]) -> dict[str, bool]:
    """For each rule, in the paper's order, whether it rejects these visible controls."""
    types = {control.type for control in controls}
    return {
        "password": "password" in types,
        "file": "file" in types,
        "textarea": "textarea" in types,
        "no_text_box": not any(control.is_text_box for control in controls),
        "non_query_word": any(
            matches_non_query_word(text)
            for control in controls
            for text in (control.attributes.get("id"), control.name, control.value, control.label)
            if text
        ),
    }


def matches_non_query_word(text: str) -> bool:
    """Whether `text` contains a non-query word, or is part of one."""
    text = fold(text.strip())
    long_words, parts = _non_query_words()
    return text in parts or long_words.search(text) is not None


@cache
def _non_query_words() -> tuple[re.Pattern[str], frozenset[str]]:
    """The words that a text may contain, and the texts that a word contains or equals."""
    entries = [fold(word) for word in word_lists("non_query")["words"]]
    parts = {
        word[start:end]
        for word in entries
        for start in range(len(word))
        for end in range(start + _SHORTEST_PART, len(word) + 1)
    }
    long_words = (re.escape(word) for word in entries if len(word) >= _SHORTEST_PART)
    return re.compile("|".join(long_words)), frozenset({*parts, *entries})
