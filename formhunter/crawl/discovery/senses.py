"""Whether a short text uses a topic's words in the topic's sense.

"Book" is a term of the topic Book, and "Book a table" is not about books. So a word with several
senses is in doubt, more or less by the grammar around it, until other words agree with it. Words
that the topic lacks count too, if they are on its subject: "tomes", "bestsellers".
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from math import prod, sqrt
from typing import NamedTuple

from formhunter.common.text import Phrases, singular, text_key, words
from formhunter.common.word_lists import word_lists, word_set
from formhunter.crawl.discovery.meanings import Meaning, Subject, meaning_of
from formhunter.results.attributes.reference import has_given_name
from formhunter.topics.model import Topic
from formhunter.topics.relevance import CORE_WEIGHT, thesaurus_of

_CLAUSE_END = re.compile(r"[.,;:!?|/()\[\]\n·•–—]| - ")
_SITE_WEIGHT = 0.9
_SECTION_WEIGHT = 0.5
_KIN_WEIGHT = 0.7
"""Of a word that is no term, at most."""
_UNLIKE, _ALIKE = 0.15, 0.5
"""The likeness to the topic at which a word starts to count, and at which it counts in full."""
_NO_LEAN, _FULL_LEAN = 0.08, 0.3
_LEAST_DOUBT, _COMPOUND_DOUBT, _MUCH_DOUBT = 0.2, 0.4, 0.8
_EASED = 0.6
"""What is left of a doubt after each sign in the word's favour."""
_MOST_SUBJECT_WORDS = 100
_SHORTEST_PART, _LONGEST_COMPOUND = 4, 40


class _Sign(NamedTuple):
    """A word or phrase that speaks for the topic."""

    weight: float
    doubt: float = 0.0
    """The share of the weight that needs other words to agree."""

    @property
    def alone(self) -> float:
        return self.weight * (1 - self.doubt)


class Senses:
    """Reads the words of links and pages for one topic."""

    def __init__(self, topic: Topic) -> None:
        self._name = text_key(topic.name)
        self._thesaurus = thesaurus_of(topic)
        sections = word_lists("navigation")["sections"].get(topic.name, ())
        self._sites, self._sections = Phrases(topic.site_terms), Phrases(sections)
        own = (topic.name, *topic.core_terms, *topic.site_terms, *topic.related_terms)
        terms = (*own, *sections, *(term for concept in topic.concepts for term in concept.terms))
        self._phrases = Phrases(term for term in terms if " " in text_key(term))
        self._subject = _subject_of(topic.name, own)
        self._lean = lru_cache(maxsize=16384)(self._lean_of)
        self._sign = lru_cache(maxsize=16384)(self._sign_of)

    def nearness(self, texts: Mapping[str, str]) -> dict[str, float]:
        """How much each of the texts about one thing speaks for the topic, 0 to 1.

        A word counts once, in the first text that has it: repeating it does not settle its sense.
        """
        signs: dict[str, _Sign] = {}
        places: dict[str, str] = {}
        for place, text in texts.items():
            for key, sign in self._signs_in(text):
                places.setdefault(key, place)
                if key not in signs or sign.alone > signs[key].alone:
                    signs[key] = sign
        against = dict.fromkeys(texts, 1.0)
        for key, sign in signs.items():
            unsettled = prod(1 - other.alone for each, other in signs.items() if each != key)
            against[places[key]] *= 1 - sign.weight * (1 - sign.doubt * unsettled)
        return {place: 1 - chance for place, chance in against.items()}

    def gist(self, texts: Iterable[str]) -> float:
        """How far the words that are no terms lean to the topic, or away from it if below 0."""
        leans = map(self._lean, dict.fromkeys(words(" ".join(texts))))
        found = [each for each in leans if each is not None]
        return sum(found) / sqrt(len(found) or 1)

    def _lean_of(self, word: str) -> float | None:
        meaning = meaning_of(word)
        if meaning is None or self._weight(word) or word in word_set("stop_words", "common"):
            return None
        return min(self._subject.likeness(meaning), _FULL_LEAN) - _NO_LEAN

    def _signs_in(self, text: str) -> Iterator[tuple[str, _Sign]]:
        for clause in map(words, _CLAUSE_END.split(text)):
            for phrase in self._phrases.find_in_words(clause):
                yield phrase, _Sign(self._weight(phrase), _LEAST_DOUBT)
            for at, word in enumerate(clause):
                if found := self._sign(word):
                    key, (weight, doubt) = found
                    yield key, _Sign(weight, _doubt_in(clause, at, doubt))

    def _sign_of(self, word: str) -> tuple[str, _Sign] | None:
        """What a word says out of context, with the key that its other forms share."""
        meaning, weight = meaning_of(word), self._weight(word)
        if meaning is None:
            return (word, _Sign(weight)) if weight else self._compound_sign(word)
        kinship = min((self._subject.likeness(meaning) - _UNLIKE) / (_ALIKE - _UNLIKE), 1)
        doubt = 1 - 1 / sqrt(max(meaning.nouns + meaning.verbs, 1))
        if weight < CORE_WEIGHT or kinship < 0:
            # One sense is no proof for a lesser term ("dentist") or a foreign one ("bog").
            doubt = max(doubt, _MUCH_DOUBT - (_MUCH_DOUBT - _LEAST_DOUBT) * max(kinship, 0))
        if word not in word_set("stop_words", "common"):
            weight = max(weight, _KIN_WEIGHT * kinship)
        return (singular(word), _Sign(weight, doubt)) if weight > 0 else None

    def _compound_sign(self, word: str) -> tuple[str, _Sign] | None:
        """The sign of a term at either end of an unknown word: "citybooks", "Buchladen"."""
        if len(word) > _LONGEST_COMPOUND:
            return None
        parts = [word[cut:] for cut in range(2, len(word) - 2)]
        parts += [word[:cut] for cut in range(3, len(word) - _SHORTEST_PART + 1)]
        for part in sorted(parts, key=len, reverse=True):
            is_long = len(part) >= _SHORTEST_PART or part == self._name
            if is_long and self._weight(part) and (found := self._sign(part)):
                key, (weight, doubt) = found
                return key, _Sign(weight, max(doubt, _COMPOUND_DOUBT))
        return None

    def _weight(self, term: str) -> float:
        found = term.split()
        return max(
            self._thesaurus.nearness(found),
            _SITE_WEIGHT if self._sites.find_in_words(found) else 0,
            _SECTION_WEIGHT if self._sections.find_in_words(found) else 0,
        )


@cache
def senses_of(topic: Topic) -> Senses:
    return Senses(topic)


def words_but_verbs(text: str) -> list[str]:
    """The words of a text, without those that its grammar shows to be verbs."""
    clauses = map(words, _CLAUSE_END.split(text))
    return [word for each in clauses for at, word in enumerate(each) if not _is_verb(each, at)]


def _doubt_in(clause: list[str], at: int, doubt: float) -> float:
    """The doubt about a word in its place, from that about the word itself."""
    if _is_verb(clause, at):
        return 1.0
    if at and has_given_name(clause[at - 1]):  # it may be a surname
        return sqrt(doubt)
    if len(clause) == 1 and meaning_of(clause[0]):  # nothing beside it could change its sense
        doubt *= _EASED
    # A collection is named in the plural, and idioms and titles seldom are: "nose job".
    return doubt * _EASED if singular(clause[at]) != clause[at] else doubt


def _is_verb(clause: list[str], at: int) -> bool:
    """Whether an English word that can be a verb opens a command, as in "Book your seat"."""
    if at + 1 == len(clause) or clause[at + 1] not in word_set("topic_signs", "after_verbs"):
        return False
    if at and clause[at - 1] not in word_set("topic_signs", "before_verbs"):
        return False
    word = clause[at]
    meaning = meaning_of(word) if singular(word) == word else None
    return bool(meaning and (meaning.verbs or word.endswith("ing")))


def _subject_of(name: str, terms: Iterable[str]) -> Subject:
    """The subject of those terms that fit the name. Others only look like English words."""

    def meanings(found: Iterable[str]) -> list[Meaning]:
        return list(filter(None, map(meaning_of, found)))[:_MOST_SUBJECT_WORDS]

    known = meanings(map(text_key, terms))
    named = meanings(words(name)) or known[:1]
    subject = Subject(named)
    for _ in range(2):
        subject = Subject(named + [each for each in known if subject.likeness(each) > _UNLIKE])
    return subject
