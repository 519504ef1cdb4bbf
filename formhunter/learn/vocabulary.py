"""The words that the example sites share, and that other sites and topics do not use."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from formhunter.common.text import Phrases, fold, singular, text_key, words
from formhunter.common.word_lists import word_lists
from formhunter.filling import site_words
from formhunter.learn.attributes import LearnedAttribute, type_of
from formhunter.learn.examples import ExampleSite
from formhunter.learn.wording import by_support, inflections, is_ordinary, is_storable
from formhunter.learn.wordnet import WordNet
from formhunter.topics.matching import kind_entries
from formhunter.topics.model import Concept, Topic

_MOST_TERMS = 60
_MOST_CONCEPTS = 20
_MOST_LINES = 1_000
_FEW_SITES = 3


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """A topic's terms: those that seldom describe anything else, the others, and its concepts."""

    core: tuple[str, ...]
    related: tuple[str, ...]
    concepts: tuple[Concept, ...]


def learn_vocabulary(
    names: Sequence[str],
    examples: Sequence[ExampleSite],
    attributes: Sequence[LearnedAttribute],
    own_kinds: Sequence[str],
    overlaps: Sequence[str],
    others: Sequence[Topic],
    wordnet: WordNet,
) -> Vocabulary:
    """The terms that mark the examples' topic.

    `own_kinds` are the bundled kinds of record that are the topic itself; `overlaps` contain it.
    """
    foreign = Phrases(_foreign_terms((*own_kinds, *overlaps), others))
    several = max(min(2, len(examples)), len(examples) // 3)

    def is_notable(term: str) -> bool:
        return is_storable(term) and not all(map(is_ordinary, words(term)))

    def is_telling(term: str) -> bool:
        is_foreign = any(foreign.find(spelling) for spelling in inflections(term))
        return is_notable(term) and not is_foreign and not wordnet.is_frequent(term)

    types = {each: type_of(each, wordnet) for each in attributes}
    proper = {
        word
        for each, kind in types.items()
        if kind in {"person", "place", "organisation"}
        for value in each.values
        for word in words(value)
    }
    in_records = by_support(map(_recurring_words, examples))
    in_pages = by_support(map(_page_words, examples))
    # Sites of different makes share few labels, so among a few sites one is enough.
    least = 1 if len(examples) <= _FEW_SITES else 2
    labels = [key for each in attributes if len(each.sites()) >= least for key in each.keys]
    defined = [word for word in (*in_records, *in_pages) if wordnet.is_about(singular(word), names)]
    defined = [word for word in defined if fold(word) not in proper]
    synonyms = wordnet.synonyms(singular(names[0]), ())
    telling = filter(is_telling, (*synonyms, *labels, *defined))
    core = [
        *names,
        *(
            each
            for term in list(dict.fromkeys(telling))[:_MOST_TERMS]
            for each in inflections(term)
        ),
    ]
    for kind in own_kinds:
        core += (term for key in ("names", "terms", "headings") for term in kind_entries(kind, key))

    choices = {
        each.name: [fold(value) for value in each.values]
        for each, kind in types.items()
        if kind == "text" and _is_category(each)
    }
    kinds = wordnet.narrower(singular(names[0]), {*map(singular, in_records), *in_pages})
    concepts = _concepts(
        {
            name: [term for term in terms if is_telling(term) and term not in core]
            for name, terms in (*choices.items(), *kinds.items())
        }
    )
    placed = {*core, *proper, *(term for concept in concepts for term in concept.terms)}
    shared = [word for word, sites in in_records.items() if sites >= several]
    shared += [word for word, sites in in_pages.items() if sites >= max(2, several)]
    related = [
        term
        for term in dict.fromkeys((*labels, *shared))
        if is_notable(term) and fold(term) not in placed and not wordnet.is_place(term)
        if term in labels or is_telling(term)
    ]
    return Vocabulary(tuple(dict.fromkeys(core)), tuple(related[:_MOST_TERMS]), concepts)


def _foreign_terms(own_kinds: Sequence[str], others: Sequence[Topic]) -> Iterable[str]:
    for topic in others:
        yield from (topic.name, *topic.core_terms, *topic.related_terms)
        yield from (label for each in topic.fields for label in (each.name, *each.synonyms))
    for kind in word_lists("other_topics"):
        if kind not in own_kinds:
            yield from (*kind_entries(kind, "terms"), *kind_entries(kind, "headings"))


def _is_category(attribute: LearnedAttribute) -> bool:
    shown = [value for each in attribute.uses for value in each.values]
    return bool(attribute.options) or 0 < 3 * len(set(shown)) <= len(shown)


def _concepts(terms: Mapping[str, Sequence[str]]) -> tuple[Concept, ...]:
    """The concepts with most terms. A term loses its punctuation, which could make it a pattern."""
    richest = sorted(terms.items(), key=lambda pair: -len(pair[1]))[:_MOST_CONCEPTS]
    return tuple(
        Concept(name, tuple(dict.fromkeys(text_key(term) for term in found[:_MOST_TERMS])))
        for name, found in richest
        if len(found) > 1
    )


def _recurring_words(example: ExampleSite) -> list[str]:
    texts = dict.fromkeys(record.text for source in example.sources for record in source.records)
    counts = Counter(word for text in texts for word in site_words([text]))
    return [word for word, count in counts.most_common() if count >= max(2, len(texts) / 20)]


def _page_words(example: ExampleSite) -> list[str]:
    texts = (text for source in example.sources for text in source.texts)
    lines = list(dict.fromkeys(line for text in texts for line in text.splitlines()))
    counts = Counter(word for line in lines[:_MOST_LINES] for word in site_words([line]))
    return [word for word, _ in counts.most_common()]
