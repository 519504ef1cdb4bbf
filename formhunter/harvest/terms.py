"""The words of the records seen so far, ranked by the new records that each should bring."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import filterfalse
from operator import contains

from formhunter.common.text import fold, is_unspaced, words
from formhunter.common.times import ageless
from formhunter.results.model import Record
from formhunter.sources.numbers import NumberSet
from formhunter.sources.spilling import SpillingList

TITLE = "title"
FIELD = "field "
SHORT_WORD = 3
"""Full-text indexes often leave out words of up to so many letters."""
_SHORT_TRIES = 3
_FRAGMENT = "fragment"
_PREFIX = "prefix"
_MAX_FAMILIES = 20
_MAX_WORDS = 60
_SAMPLE = 60
_REGROWTH = 1.2
_KINSHIP = 0.7
"""At 1, the records that show a term in one context would count as one."""

_Found = tuple[str, str, str]
"""A term's family, text and context."""


@dataclass(slots=True)
class _Term:
    holders: list[int] = field(default_factory=list)
    contexts: list[int] = field(default_factory=list)
    """For each holder, a number for the words on either side."""
    ranked_at: int = 0
    unindexed: int = 0
    """For a title's word, how many of the records outside the index show it."""

    @property
    def size(self) -> int:
        return len(self.holders) + self.unindexed


class Terms:
    """Terms come in families: the words of each field, parts of words, and wildcard prefixes.

    Terms are chosen from the records that are indexed. Who shows one is told of all records.
    """

    def __init__(self) -> None:
        self.page_size = 1
        self.cap: int | None = None
        """How many hits of one query the source lets us reach."""
        self._families: dict[str, dict[str, _Term]] = {}
        self._waiting: dict[int, Record] = {}
        """The records of which only the titles' words are indexed so far."""
        self._queues: dict[str, list[tuple[float, str]]] = defaultdict(list)
        self._grown: set[tuple[str, str]] = set()
        self._asked: set[str] = set()
        self._contexts: dict[str, int] = {}
        self._captures: dict[int, int] = {}
        self._texts: dict[int, str] = {}
        self._unindexed = SpillingList[tuple[int, str]]()
        """The numbers and texts of the other records."""
        self._scans: dict[tuple[Callable[[str, str], bool], str], NumberSet] = {}
        self._rankings: dict[int, list[str]] = {}
        """The titles' words as `held_by_about` has ranked them since the latest record."""
        self._shortest_found = SHORT_WORD + 1
        self._short_misses: list[int] = []

    def __len__(self) -> int:
        return len(self._texts) + len(self._unindexed)

    def add(self, record: Record, *, is_indexed: bool) -> None:
        number = len(self)
        self._rankings.clear()
        shown = fold(" ".join([record.title, *map(str, record.fields.values())]))
        if is_indexed:
            self._captures[number], self._texts[number] = 1, shown
            if is_unspaced(record.title[:1]):  # its single characters are then asked first
                self._families.setdefault(_FRAGMENT, defaultdict(_Term))
            self._index(number, _terms_of(TITLE, record.title, record.title))
            self._waiting[number] = record
            return
        self._unindexed.append((number, shown))
        self._scans.clear()
        titles = self._families.get(TITLE, {})
        for text in titles.keys() & _words_and_pairs(record.title):
            titles[text].unindexed += 1

    def _index(self, number: int, found: Iterable[_Found]) -> None:
        for family, text, context in found:
            if family not in self._families:
                if len(self._families) >= _MAX_FAMILIES:
                    continue
                # Of families that promise as much, the earlier is asked first.
                for each in (family, *(_PREFIX, _FRAGMENT) * (family == TITLE)):
                    self._families.setdefault(each, defaultdict(_Term))
            term = self._families[family][text]
            if term.holders[-1:] != [number]:
                term.holders.append(number)
                term.contexts.append(self._contexts.setdefault(context, len(self._contexts)))
                if len(term.holders) >= _REGROWTH * term.ranked_at and text not in self._asked:
                    self._grown.add((family, text))

    def _index_rest(self) -> None:
        """Index fields and parts of words. A source that lists everything is asked for neither."""
        for number, record in self._waiting.items():
            self._index(number, _other_terms(record))
        self._waiting.clear()

    def recapture(self, number: int) -> None:
        if number in self._captures:
            self._captures[number] += 1

    def strike(self, text: str) -> None:
        self._asked.add(text)

    def holders(self, text: str, asked_as: str) -> NumberSet:
        """The records that show the text as a word or, if it is asked as one, a fragment."""
        if asked_as == _FRAGMENT or text.endswith("*"):
            self._index_rest()
        indexed = NumberSet(
            number
            for family, terms in self._families.items()
            if text in terms and (family != _FRAGMENT or asked_as == _FRAGMENT)
            for number in terms[text].holders
        )
        if not words(text):
            return indexed
        indexed.update(
            number
            for number, record in self._waiting.items()
            if text in self._texts[number] or text in fold(record.text)
            if any(t == text and family != _FRAGMENT for family, t, _ in _other_terms(record))
        )
        if asked_as == _FRAGMENT or is_unspaced(text):
            return indexed | self._scan(contains, text)
        if text.endswith("*"):
            return indexed | self._scan(_has_prefix, text[:-1])
        return indexed | self._scan(_has_word, text)

    def showing(self, text: str) -> NumberSet:
        """The records that show the text anywhere. All show one that has no letter or figure."""
        wanted = " ".join(words(text))
        indexed = NumberSet(number for number, shown in self._texts.items() if wanted in shown)
        return indexed | self._scan(contains, wanted)

    def _scan(self, has: Callable[[str, str], bool], text: str) -> NumberSet:
        """The records outside the index that have the text."""
        if (has, text) not in self._scans:
            found = (number for number, shown in self._unindexed if has(shown, text))
            self._scans[has, text] = NumberSet(found)
        return self._scans[has, text]

    def note_answer(self, word: str, *, has_hits: bool) -> None:
        """Learn the least length of the words that the source finds."""
        if has_hits and word.isalnum():
            self._shortest_found = min(self._shortest_found, len(word))
        elif not has_hits:
            self._short_misses.append(len(word))

    def widest(self, covered: NumberSet, most: int, shortest: int) -> str | None:
        """The unasked title word that adds most to `covered`, of those in 2 to `most` records."""
        left = self._texts.keys() - covered
        gains = {
            text: len(left.intersection(term.holders)) * term.size / len(term.holders)
            for text, term in self._families.get(TITLE, {}).items()
            if 1 < term.size <= most and text not in self._asked
            if len(text) >= shortest or is_unspaced(text)
        }
        return max(filter(gains.get, gains), key=gains.__getitem__, default=None)

    def widest_letter(self, covered: NumberSet, most: int) -> str | None:
        """The unasked letter that adds most to `covered`, of those in up to `most` records."""
        shown = Counter(letter for text in self._texts.values() for letter in set(text))
        left = (text for number, text in self._texts.items() if number not in covered)
        gains = Counter(letter for text in left for letter in set(text) if letter.isalpha())
        room = most * len(self._texts) / max(1, len(self))
        fit = (each for each in sorted(gains.keys() - self._asked) if 1 < shown[each] <= room)
        return max(fit, key=gains.__getitem__, default=None)

    def held_by_about(self, records: int) -> list[str]:
        """The titles' unasked words, those first that about so many records show."""
        room = max(1, records)

        def rank(text: str) -> tuple[bool, bool, int]:
            holders = titles[text].size
            is_short = len(text) <= SHORT_WORD and not is_unspaced(text)
            return is_short, holders > 2 * room, abs(room - holders) * (3 if holders > room else 1)

        titles = self._families.get(TITLE, {})
        if room not in self._rankings:
            self._rankings[room] = sorted(sorted(titles), key=rank)
        return list(filterfalse(self._asked.__contains__, self._rankings[room]))

    def best(self) -> dict[str, str]:
        """Each family's most promising term."""
        self._index_rest()
        for family, text in self._grown:
            term = self._families[family][text]
            term.ranked_at = len(term.holders)
            heapq.heappush(self._queues[family], (-self._promise(term), text))
        self._grown.clear()
        return {family: top for family in self._families if (top := self._top(family))}

    def _top(self, family: str) -> str | None:
        """Promise mostly falls between rankings, so only the head needs a second look."""
        queue = self._queues[family]
        while queue:
            rank, text = queue[0]
            if text in self._asked or (family != _PREFIX and self._is_too_short(text)):
                heapq.heappop(queue)
            elif (now := -self._promise(self._families[family][text])) > rank:
                heapq.heapreplace(queue, (now, text))
            else:
                return text
        return None

    def _is_too_short(self, text: str) -> bool:
        if len(text) >= self._shortest_found or is_unspaced(text):
            return False
        misses = sum(len(text) <= each < self._shortest_found for each in self._short_misses)
        return misses >= _SHORT_TRIES

    def _promise(self, term: _Term) -> float:
        """New records a request, up to a common factor.

        After Good and Turing, records seldom caught stand for those never caught. A term that
        always has the same neighbours, as a surname does, came in with them and counts less.
        """
        stride = math.ceil(len(term.holders) / _SAMPLE)
        sample = list(zip(term.holders[::stride], term.contexts[::stride], strict=True))
        sizes = Counter(context for _, context in sample)
        unseen = stride * sum(
            1 / (self._captures[number] * sizes[context] ** _KINSHIP) for number, context in sample
        )
        hits = len(term.holders) + unseen / 2
        reachable = min(1.0, self.cap / hits) if self.cap else 1.0
        return float(unseen * reachable / math.ceil(hits / self.page_size))


def _words_and_pairs(title: str) -> list[str]:
    """The title's words, and each two neighbouring characters of an unspaced script."""
    found = words(title)
    runs = filter(is_unspaced, found) if not title.isascii() else ()
    return found + [run[at : at + 2] for run in runs for at in range(len(run) - 1)]


def _has_word(shown: str, word: str) -> bool:
    return word in shown and word in words(shown)


def _has_prefix(shown: str, prefix: str) -> bool:
    return prefix in shown and any(word.startswith(prefix) for word in words(shown))


def _terms_of(family: str, text: str, title: str) -> Iterator[_Found]:
    """The words of a text, and each two neighbouring characters of an unspaced script."""
    found = words(text)[:_MAX_WORDS]
    for place, word in enumerate(found):
        if is_unspaced(word):
            start = word[:_MAX_WORDS]
            for at in range(max(1, len(start) - 1)):
                yield family, start[at : at + 2], start[max(0, at - 1) : at + 3]
        elif not word.isdecimal():
            yield family, word, " ".join(found[max(0, place - 1) : place + 2])
        elif len(word) <= 4:
            yield family, word, title


def _other_terms(record: Record) -> Iterator[_Found]:
    """The terms of a record's fields or else of its text, and the parts of words."""
    texts = {FIELD + name: str(value) for name, value in ageless(record.fields).items()}
    for family, text in {TITLE: record.title, **(texts or {"text": record.text})}.items():
        if family != TITLE:
            yield from _terms_of(family, text, record.title)
        for word in words(text)[:_MAX_WORDS]:
            start = word[:_MAX_WORDS]
            if is_unspaced(word):
                for at, character in enumerate(start):
                    yield _FRAGMENT, character, start[max(0, at - 1) : at + 2]
            elif family == TITLE and not word.isdecimal():
                yield _PREFIX, f"{word[:2]}*", word
                for at in range(len(start) - 2):
                    yield _FRAGMENT, word[at : at + 3], word
