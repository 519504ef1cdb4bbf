"""How near a text is to a topic, by its concept hierarchy and thesaurus (Yang, Ma and Qian)."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import exp, sqrt

from formhunter.common.text import Phrases, text_key
from formhunter.topics.model import Topic

CORE_WEIGHT = 1.0

_STEP = 0.7  # what is left of a concept's weight with each step from the core
_SHARED_WEIGHT = 0.4
_PASSAGE_WORDS = 15
_TEXT_WORDS = 150  # a longer text must name the topic more often


class Thesaurus:
    """Turns words into the concepts that they stand for."""

    def __init__(self, topic: Topic) -> None:
        groups = [(topic.name, CORE_WEIGHT, (topic.name, *topic.core_terms))]
        groups += [(each.name, _STEP**each.depth, each.terms) for each in topic.concepts]
        groups += [(term, _SHARED_WEIGHT, (term,)) for term in topic.related_terms]
        for steps, parent in enumerate(reversed(topic.parents), 1):
            groups.append((parent, _SHARED_WEIGHT * _STEP**steps, (parent,)))
        self.terms = [term for _, _, terms in groups for term in terms]
        self._phrases = Phrases(self.terms)
        # A term in several groups means the one nearest the core.
        self._meanings = {
            text_key(term): (name, weight)
            for name, weight, terms in sorted(groups, key=lambda group: group[1])
            for term in terms
        }

    def concepts(self, found: Sequence[str]) -> set[tuple[str, float]]:
        """The concepts among the words, each with its weight."""
        return {self._meanings[term] for term in self._phrases.find_in_words(found)}

    def nearness(self, found: Sequence[str]) -> float:
        """For a label or an address: the weight of its best concept."""
        return max((weight for _, weight in self.concepts(found)), default=0.0)

    def relevance(self, found: Sequence[str]) -> float:
        """For running text, 0 to 1. Many concepts count for more than one that is repeated."""
        counts: Counter[tuple[str, float]] = Counter()
        for start in range(0, len(found), _PASSAGE_WORDS):
            counts.update(self.concepts(found[start : start + _PASSAGE_WORDS + 1]))
        total = sum(weight * sqrt(count) for (_, weight), count in counts.items())
        return 1 - exp(-total / 2 / sqrt(max(len(found) / _TEXT_WORDS, 1)))


@cache
def thesaurus_of(topic: Topic) -> Thesaurus:
    return Thesaurus(topic)
