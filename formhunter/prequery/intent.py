"""What a caption or a heading asks for.

No list has every command in every language. So a text asks for a search only if no unknown word
stands where a verb could: "Search recalls" and "Stellen finden" do, "Memorizza ricerca" does not.
"""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from formhunter.common.text import is_unspaced
from formhunter.prequery.vocabulary import (
    NO_TAGS,
    READING,
    Tags,
    entries_in,
    is_caption,
    split,
    tags_of,
    tags_of_entry,
)

SOUGHT: Tags = frozenset({"keywords", "criteria", "collections", "identifiers", "results"})
"""The words for what is searched, and by what."""
_SENDING: Tags = frozenset({"plain", "neutral", "go"})
_HARMLESS: Tags = READING | SOUGHT | {"neutral", "go", "harmless", "any", "more"}
_CHANGE_SIGNS = frozenset("+＋➕✚♥♡❤★☆⭐🛒🔔🔖👍👎🗑💾✉⚑")
_SEARCH_SIGNS = frozenset("🔍🔎⌕")
_PARTICLE = 2
_LONGEST_ENDING = 3
_ASIDE = re.compile(r"(?<=.)[(（][^()（）]*[)）]$")
_HIRAGANA = re.compile("[\u3040-\u309f]+")
_KOREAN_ENDING = re.compile("하기|하세요|해보기|해보세요|으로|에서")


class Intent(StrEnum):
    """What a caption or a heading asks for."""

    SEARCH = "search"
    """To search or filter: "Find books"."""
    SHOW = "show"
    """To see something: "Show vacancies"."""
    PLAIN = "plain"
    """No more than to send the form: "OK", an arrow, or no text."""
    MENTION = "mention"
    """Something unknown that has to do with a search: "Pin this search"."""
    CHANGE = "change"
    UNKNOWN = "unknown"


class _Piece(NamedTuple):
    """A listed phrase of a text, or one word between such phrases."""

    text: str
    tags: Tags

    @property
    def is_harmless(self) -> bool:
        if self.tags & (_HARMLESS | {"commands", "subjects"}):
            return bool(self.tags & _HARMLESS)
        if not is_unspaced(self.text):
            return len(self.text) <= _PARTICLE
        stem, endings = _KOREAN_ENDING.subn("", _HIRAGANA.sub("", self.text))
        return len(stem) < (1 if endings else _PARTICLE)  # one syllable before an ending is a verb


@lru_cache(maxsize=8192)
def intent_of(text: str, *, is_heading: bool = False) -> Intent:
    """What a caption or a heading asks for.

    A heading names a thing, so any word may stand before its "search": "Tender search".
    """
    pieces = list(_pieces(_ASIDE.sub("", text) if is_heading else text))
    if not pieces:
        if not _CHANGE_SIGNS.isdisjoint(text):
            return Intent.CHANGE
        return Intent.PLAIN if _SEARCH_SIGNS.isdisjoint(text) else Intent.SEARCH
    tags = NO_TAGS.union(*(piece.tags for piece in pieces))
    if tags & {"commands", "promises", "personal"}:
        return Intent.CHANGE
    if {"refresh", "results"} <= tags and all(t.is_harmless or "refresh" in t.tags for t in pieces):
        return Intent.SHOW
    if "subjects" not in tags and _only_sends(pieces, tags):
        return Intent.PLAIN
    if tags & READING and "plain" not in tags and _only_reads(pieces, is_heading):
        return Intent.SEARCH if tags & {"search", "filters"} else Intent.SHOW
    if len(pieces) == 2 and "subjects:contact" in tags and tags & _SENDING:
        return Intent.UNKNOWN  # "Anfrage senden" is also how browsers translate "Submit query"
    if any(_names_a_change(piece, is_heading) for piece in pieces):
        return Intent.CHANGE
    return Intent.MENTION if "search" in tags_of(text) else Intent.UNKNOWN


def is_harmless(text: str) -> bool:
    """Whether each word is known, and none asks for a change: "All our books"."""
    return all(piece.is_harmless for piece in _pieces(text))


def unknown_words(text: str) -> list[str]:
    """The words of `text` that are not known to be harmless."""
    return [t.text for t in _pieces(text) if not t.is_harmless and "plain" not in t.tags]


def _names_a_change(piece: _Piece, is_heading: bool) -> bool:
    """Whether it names a thing that forms change, such as a basket.

    In a heading, "book" and "new" are seldom verbs.
    """
    is_everyday = bool(piece.tags & SOUGHT) or "subjects:edit" in piece.tags
    return "subjects" in piece.tags and not (is_heading and is_everyday)


def _only_sends(pieces: Sequence[_Piece], tags: Tags) -> bool:
    """Whether it only sends the form, as "Submit" and "Send search" do, but not "Send results"."""
    if "plain" not in tags:
        is_known = bool(tags & _SENDING) or all(piece.tags for piece in pieces)
        return (
            is_known
            and not tags & READING
            and all(t.is_harmless or "owner" in t.tags for t in pieces)
        )
    return not tags & {"results", "collections"} and all(
        piece.is_harmless or "plain" in piece.tags for piece in pieces
    )


def _only_reads(pieces: Sequence[_Piece], is_heading: bool) -> bool:
    """Whether a word that reads stands where the text's verb does."""
    if any("service" in piece.tags for piece in pieces):
        return False
    for at, piece in enumerate(pieces):
        if not piece.tags & READING:
            continue
        before, after = pieces[:at], pieces[at + 1 :]
        is_first, is_last = (all(t.is_harmless for t in side) for side in (before, after))
        is_alone = is_heading or not _has_second_verb(after)
        if is_first and (is_last or (_may_lead(piece, after, is_heading) and is_alone)):
            return True
        if is_last and _may_close(piece, before, is_heading):
            return True
    return False


def _may_lead(piece: _Piece, after: Sequence[_Piece], is_heading: bool) -> bool:
    if "first_verbs" in piece.tags:
        return True
    return is_heading and not any(_names_a_change(each, is_heading) for each in after)


def _may_close(piece: _Piece, before: Sequence[_Piece], is_heading: bool) -> bool:
    if "last_verbs" in piece.tags:
        return not any(is_caption(each.text, "conjunctions") for each in before)
    # An article makes "search" the object of what comes before: "Déposer une recherche".
    is_named = not any(_names_a_change(t, is_heading) or "owner" in t.tags for t in before)
    return is_heading and is_named and not is_caption(before[-1].text, "determiners")


def _has_second_verb(after: Sequence[_Piece]) -> bool:
    is_joined = len(after) > 1 and is_caption(after[0].text, "conjunctions")
    return is_joined and not after[1].is_harmless


def _pieces(text: str) -> Iterator[_Piece]:
    """The text cut into its listed phrases and the words between them."""
    entries = entries_in(text)
    phrases = sorted((e for e in entries if " " in e or is_unspaced(e)), key=len, reverse=True)
    rest = " ".join(word for word in split(text) if not word.isdigit())
    while rest:
        word = rest.partition(" ")[0]
        if phrase := next((each for each in phrases if rest.startswith(each)), None):
            end = len(phrase) if is_unspaced(phrase) else f"{rest} ".index(" ", len(phrase))
            tags = entries[phrase]
            yield _Piece(phrase, tags if tags & _HARMLESS else tags | tags_of(phrase))
        elif is_unspaced(word):
            end = min((word.index(each) for each in phrases if each in word), default=len(word))
            yield _Piece(word[:end], NO_TAGS)
        else:
            end = len(word)
            yield _Piece(word, _tags_of_word(word) & tags_of(text))
        rest = rest[end:].lstrip()


def _tags_of_word(word: str) -> Tags:
    """A word's tags.

    A compound that only starts with "search" is some other thing: "Suchauftrag".
    """
    tags = tags_of(word)
    if "search" not in tags or tags_of_entry(word):
        return tags
    ends = (word.rfind(e) + len(e) for e, own in entries_in(word).items() if "search" in own)
    return tags if len(word) - max(ends) <= _LONGEST_ENDING else tags - READING - {"first_verbs"}
