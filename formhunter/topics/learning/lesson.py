"""Learning a topic from example sites."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median

from formhunter.errors import InputError
from formhunter.filling.vocabulary import language_of
from formhunter.resources import word_lists
from formhunter.text import Phrases, fold, words
from formhunter.topics.learning.attributes import attributes_in
from formhunter.topics.learning.controls import keyword_fields, non_query_words
from formhunter.topics.learning.examples import Example, Source
from formhunter.topics.learning.fields import learn_fields, title_words
from formhunter.topics.learning.vocabulary import learn_vocabulary
from formhunter.topics.learning.wording import forms_of, listed
from formhunter.topics.learning.wordnet import WordNet
from formhunter.topics.matching import TopicMatch, kind_entries, topic_of
from formhunter.topics.model import Topic

_MOST_QUERY_WORDS = 12
_SOME, _CLEAR = 0.5, 1.0
# Any shop declares these, whatever it sells.
_GENERAL_TYPES = frozenset({"Product", "Offer", "AggregateOffer"})


@dataclass(frozen=True, slots=True)
class Lesson:
    topic: Topic
    language: str
    sites: tuple[str, ...]
    """Those that it was learned from."""
    unrecognised: tuple[str, ...]
    """Those of them whose records the new topic does not win."""


def learn_topic(
    name: str,
    examples: Sequence[Example],
    *,
    theta: float,
    known: Sequence[Topic],
    wordnet: WordNet,
) -> Lesson:
    """Raises InputError if no site has a source."""
    others = [topic for topic in known if fold(topic.name) != fold(name)]
    visited = sorted(examples, key=lambda example: example.site)
    usable = _without_strays([each for each in visited if each.sources], name)
    if not usable:
        raise InputError(
            f"nothing to learn {name} from: no site has a search form that answered with records"
        )
    names = forms_of(" ".join(words(name)))
    scores = _kind_scores(usable)
    own_kinds = [kind for kind, score in scores.items() if _is_the_topic(kind, score, names)]
    overlaps = [kind for kind, score in scores.items() if score >= _CLEAR and kind not in own_kinds]
    attributes = attributes_in(usable, names, wordnet)
    fields = learn_fields(usable, attributes, theta, names, wordnet)
    vocabulary = learn_vocabulary(names, usable, attributes, own_kinds, overlaps, others, wordnet)
    labels = [key for each in attributes for key in each.keys]
    topical = words(" ".join((*vocabulary.core, *vocabulary.related, *labels)))
    by_language = _by_language(usable)
    topic = Topic(
        name=name,
        core_terms=vocabulary.core,
        related_terms=vocabulary.related,
        concepts=vocabulary.concepts,
        fields=tuple(fields),
        query_words={
            code: tuple(title_words(sites)[:_MOST_QUERY_WORDS])
            for code, sites in by_language.items()
        },
        schema_types=_schema_types(name, usable, own_kinds, others),
        overlaps=tuple(overlaps),
        keyword_fields=tuple(keyword_fields(visited)),
        non_query_words=tuple(non_query_words(visited, topical)),
    )
    return Lesson(
        topic=topic,
        language=max(by_language, key=lambda code: len(by_language[code])),
        sites=tuple(example.site for example in usable),
        unrecognised=tuple(
            example.site
            for example in usable
            if all(_match(each, [topic, *others]).name != name for each in example.sources)
        ),
    )


def _without_strays(examples: Sequence[Example], name: str) -> list[Example]:
    """Leave out sources on another known topic, unless most sites are: the new one may be in it."""
    counts = Counter(topic for each in examples for topic in {s.topic for s in each.sources})
    named = {topic for topic in counts if fold(topic or "") == fold(name)}
    usual = {topic for topic, sites in counts.items() if 2 * sites > len(examples)}
    wanted = {None, *(named or usual)}
    kept = (
        replace(each, sources=tuple(source for source in each.sources if source.topic in wanted))
        for each in examples
    )
    return [each for each in kept if each.sources]


def _match(source: Source, topics: Sequence[Topic]) -> TopicMatch:
    tables = (*(row.cells for row in source.rows), *source.sheets)
    return topic_of(
        topics,
        headings=[*(each.label for each in source.questions), *(k for t in tables for k in t)],
        record_texts=[row.text for row in source.rows],
        context_texts=source.texts,
        schema_types=source.schema_types,
    )


def _kind_scores(examples: Sequence[Example]) -> dict[str, float]:
    sites = [[_match(source, ()).other_kinds for source in each.sources] for each in examples]
    return {
        kind: median(max(scores[kind] for scores in site) for site in sites)
        for kind in word_lists("other_topics")
    }


def _is_the_topic(kind: str, score: float, names: Sequence[str]) -> bool:
    """By its own name, or by another of its words if the records agree."""
    called, text = kind_entries(kind, "names"), " ".join(names)
    is_near = Phrases((*called, *kind_entries(kind, "terms"))).find(text)
    return called[0] in names or (bool(is_near) and score >= _SOME)


def _schema_types(
    name: str, examples: Sequence[Example], own_kinds: Sequence[str], others: Sequence[Topic]
) -> tuple[str, ...]:
    declared = Counter(
        each
        for example in examples
        for each in sorted({each for source in example.sources for each in source.schema_types})
        if fold(each) in listed("verdicts", "records", "schema_types")
    )
    taken = _GENERAL_TYPES.union(*(topic.schema_types for topic in others))
    shared = [each for each, sites in declared.items() if 2 * sites >= len(examples)]
    inherited = (each for kind in own_kinds for each in kind_entries(kind, "schema_types"))
    # Addresses such as /wine/7 declare a type too.
    own = min(forms_of(name), key=len)
    return tuple(dict.fromkeys((own, *(each for each in shared if each not in taken), *inherited)))


def _by_language(examples: Sequence[Example]) -> Mapping[str, list[Example]]:
    groups = defaultdict(list)
    for example in examples:
        groups[language_of(" ".join(example.sources[0].texts))].append(example)
    return groups
