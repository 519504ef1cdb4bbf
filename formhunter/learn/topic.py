"""Learning a topic from example sites, and writing it as a file that people can edit."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Any

import tomlkit
from tomlkit.items import Array, Table

from formhunter.common.errors import InputError
from formhunter.common.text import Phrases, fold, text_key, words
from formhunter.common.word_lists import word_lists, word_set
from formhunter.filling.site_words import language_of
from formhunter.learn.attributes import attributes_in
from formhunter.learn.examples import ExampleSite, ExampleSource
from formhunter.learn.fields import keyword_fields, learn_fields, non_query_words, title_words
from formhunter.learn.vocabulary import learn_vocabulary
from formhunter.learn.wording import inflections
from formhunter.learn.wordnet import WordNet
from formhunter.topics.matching import TopicMatch, kind_entries, topic_of
from formhunter.topics.model import Topic, TopicField
from formhunter.topics.packs import FORMAT

_MOST_QUERY_WORDS = 12
_SOME, _CLEAR = 0.5, 1.0
# Any shop declares these, whatever it sells.
_GENERAL_TYPES = frozenset({"Product", "Offer", "AggregateOffer"})

_LINE = 80


@dataclass(frozen=True, slots=True)
class LearnedTopic:
    """A new topic, with its main language and the sites that it came from."""

    topic: Topic
    language: str
    sites: tuple[str, ...]
    """Those that it was learned from."""
    unrecognised: tuple[str, ...]
    """Those of them whose records the new topic does not win."""


def learn_topic(
    name: str,
    examples: Sequence[ExampleSite],
    *,
    theta: float,
    known: Sequence[Topic],
    wordnet: WordNet,
) -> LearnedTopic:
    """The topic that the examples share. Raises InputError if no site has a source."""
    others = [topic for topic in known if fold(topic.name) != fold(name)]
    visited = sorted(examples, key=lambda example: example.site)
    usable = _without_strays([each for each in visited if each.sources], name)
    if not usable:
        raise InputError(
            f"nothing to learn {name} from: no site has a search form that answered with records"
        )
    names = inflections(text_key(name))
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
    return LearnedTopic(
        topic=topic,
        language=max(by_language, key=lambda code: len(by_language[code])),
        sites=tuple(example.site for example in usable),
        unrecognised=tuple(
            example.site
            for example in usable
            if all(_match(each, [topic, *others]).name != name for each in example.sources)
        ),
    )


def topic_text(learned: LearnedTopic) -> str:
    """The topic as a commented `topic.toml`."""
    topic, language = learned.topic, learned.language
    file = tomlkit.document()
    file.add(tomlkit.comment("Written by `formhunter learn`. Edit it freely: see docs/topics.md."))
    file.update(format=FORMAT, name=topic.name)
    file.add(
        tomlkit.comment("Its name, and types that its records declare in schema.org or addresses.")
    )
    file.add("schema_types", _array(topic.schema_types))
    if topic.overlaps:
        file.add(tomlkit.comment("Other kinds of record whose words do not count against it."))
        file.add("overlaps", _array(topic.overlaps))
    vocabulary = {
        "core": _table(
            "Terms that seldom describe anything else. Remove any that other sites would use.",
            {language: topic.core_terms},
        ),
        "related": _table("Terms that other topics share.", {language: topic.related_terms}),
    }
    concepts = {
        concept.name: _table("Narrower terms.", {"terms": concept.terms})
        for concept in topic.concepts
    }
    forms = {"keyword_fields": topic.keyword_fields, "non_query_words": topic.non_query_words}
    file.update(
        vocabulary=vocabulary,
        query_words=_table("What to type in a keyword box, best first.", topic.query_words),
        forms=_table("Names of keyword boxes, and words of controls to leave alone.", forms),
        fields={each.name: _field(each) for each in topic.fields},
    )
    if concepts:
        file.update(concepts=concepts)
    return tomlkit.dumps(file)


def _without_strays(examples: Sequence[ExampleSite], name: str) -> list[ExampleSite]:
    """The examples without their sources on another known topic.

    A topic that most sites are on is kept, since the new one may be a part of it.
    """
    counts = Counter(topic for each in examples for topic in {s.topic for s in each.sources})
    named = {topic for topic in counts if fold(topic or "") == fold(name)}
    usual = {topic for topic, sites in counts.items() if 2 * sites > len(examples)}
    wanted = {None, *(named or usual)}
    kept = (
        replace(each, sources=tuple(source for source in each.sources if source.topic in wanted))
        for each in examples
    )
    return [each for each in kept if each.sources]


def _match(source: ExampleSource, topics: Sequence[Topic]) -> TopicMatch:
    tables = (*(row.cells for row in source.records), *source.record_pages)
    return topic_of(
        topics,
        headings=[*(each.label for each in source.fields), *(k for t in tables for k in t)],
        record_texts=[row.text for row in source.records],
        context_texts=source.texts,
        schema_types=source.schema_types,
    )


def _kind_scores(examples: Sequence[ExampleSite]) -> dict[str, float]:
    sites = [[_match(source, ()).other_kinds for source in each.sources] for each in examples]
    return {
        kind: median(max(scores[kind] for scores in site) for site in sites)
        for kind in word_lists("other_topics")
    }


def _is_the_topic(kind: str, score: float, names: Sequence[str]) -> bool:
    """Whether a bundled kind of record is the new topic itself.

    The topic must have the kind's name, or another of its words and records that agree.
    """
    called, text = kind_entries(kind, "names"), " ".join(names)
    is_near = Phrases((*called, *kind_entries(kind, "terms"))).find(text)
    return called[0] in names or (bool(is_near) and score >= _SOME)


def _schema_types(
    name: str, examples: Sequence[ExampleSite], own_kinds: Sequence[str], others: Sequence[Topic]
) -> tuple[str, ...]:
    declared = Counter(
        each
        for example in examples
        for each in sorted({each for source in example.sources for each in source.schema_types})
        if fold(each) in word_set("verdicts", "records", "schema_types")
    )
    taken = _GENERAL_TYPES.union(*(topic.schema_types for topic in others))
    shared = [each for each, sites in declared.items() if 2 * sites >= len(examples)]
    inherited = (each for kind in own_kinds for each in kind_entries(kind, "schema_types"))
    # Addresses such as /wine/7 declare a type too.
    own = min(inflections(name), key=len)
    return tuple(dict.fromkeys((own, *(each for each in shared if each not in taken), *inherited)))


def _by_language(examples: Sequence[ExampleSite]) -> Mapping[str, list[ExampleSite]]:
    groups = defaultdict(list)
    for example in examples:
        groups[language_of(" ".join(example.sources[0].texts))].append(example)
    return groups


def _field(field: TopicField) -> Table:
    within = tomlkit.inline_table()
    within.update(field.within)
    entries = {
        "title": field.is_title,
        "common": field.is_common,
        "prose": field.is_prose,
        "identifies": field.identifies,
        "type": field.type,
        "priority": field.priority,
        "synonyms": field.synonyms,
        "values": field.values,
        "parent": field.parent,
        "within": within,
    }
    note = "Most of the forms ask for it." if field.is_common else "The results show it."
    return _table(note, {key: value for key, value in entries.items() if value})


def _table(note: str, entries: Mapping[str, Any]) -> Table:
    table = tomlkit.table()
    table.add(tomlkit.comment(note))
    for key, value in entries.items():
        table.add(key, _array(value) if isinstance(value, tuple) else value)
    return table


def _array(entries: Iterable[str]) -> Array:
    lines: list[list[str]] = [[]]
    for entry in entries:
        if sum(len(each) + 4 for each in (*lines[-1], entry)) > _LINE:
            lines.append([])
        lines[-1].append(entry)
    array = tomlkit.array()
    if len(lines) == 1:
        array.extend(lines[0])
        return array
    for line in lines:
        array.add_line(*line)
    array.add_line(indent="")
    return array
