"""Scoring the topic that records are about."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from itertools import chain

from formhunter.common.text import Phrases, is_unspaced, name_words, words
from formhunter.common.values import ISBN
from formhunter.common.word_lists import entries, word_lists
from formhunter.topics.model import Topic

_ENOUGH = 1.0
"""The score that proves a topic."""

_MOST_TEXTS = 200
_MOST_CHARACTERS = 50_000
_PASSAGE_WORDS = 20


@dataclass(frozen=True, slots=True)
class TopicMatch:
    """The topic that records prove, if any, and how well each topic fits them."""

    name: str | None
    scores: Mapping[str, float]
    """By topic, less what speaks for another kind of record. 1 is enough."""
    terms: tuple[str, ...] = ()
    """The words that told most for `name`."""
    other_kinds: Mapping[str, float] = field(default_factory=dict)
    """The scores of the kinds of record that are no topic."""


@dataclass(frozen=True, slots=True)
class _Profile:
    core: Phrases
    headings: Phrases
    schema_types: frozenset[str]
    lesser: tuple[tuple[float, Phrases], ...] = ()
    """Its related terms and its concepts, each with what it weighs in records."""


@dataclass(frozen=True, slots=True)
class _Source:
    headings: list[list[str]]
    records: list[list[str]]
    pages: list[list[list[str]]]
    """The passages of each page."""
    schema_types: frozenset[str]


def topic_of(
    topics: Iterable[Topic],
    *,
    headings: Sequence[str],
    record_texts: Sequence[str],
    context_texts: Sequence[str] = (),
    schema_types: Sequence[str] = (),
    queries: Sequence[str] = (),
    marks: Sequence[str] = (),
    support: Mapping[str, float] | None = None,
) -> TopicMatch:
    """The topic that fits best, if one fits well enough.

    `headings` are the records' column or key names and the form's labels, and `context_texts` the
    text of the result pages and of record pages. The words of `queries` are not counted in texts:
    any source shows what it was asked for. `marks` are names in the records' markup, and `support`
    is what other evidence adds to each topic's score.
    """
    asked = {word for query in queries for word in words(query)}
    records = list(dict.fromkeys(record_texts))[:_MOST_TEXTS]
    pages = list(dict.fromkeys(context_texts))[:_MOST_TEXTS]
    headings = list(dict.fromkeys(headings))[:_MOST_TEXTS]
    source = _Source(
        headings=[without_verbs(name_words(each)) for each in (*headings, *marks[:_MOST_TEXTS])],
        records=[_words_besides(text, asked) for text in records],
        pages=[_passages(_words_besides(text, asked)) for text in pages],
        schema_types=_type_names(schema_types),
    )
    others = {kind: _weigh(_other_profile(kind), source)[0] for kind in word_lists("other_topics")}
    scores: dict[str, float] = {}
    terms: dict[str, Counter[str]] = {}
    for topic in topics:
        score, terms[topic.name] = _weigh(_profile(topic), source)
        score += _field_evidence(topic, headings) + _isbn_evidence(topic, records, pages)
        score += (support or {}).get(topic.name, 0)
        rival = max(rivals_of(topic, others).values(), default=0)
        if rival < _ENOUGH / 2 and _has_title_and_maker(topic, headings):
            score += _ENOUGH / 2
        # Any site has a few stray words of other kinds.
        scores[topic.name] = round(max(0, score - max(0, rival - _ENOUGH / 2)), 2)
    best = max(scores, key=scores.__getitem__, default=None)
    if best is None or scores[best] < _ENOUGH:
        return TopicMatch(None, scores, other_kinds=others)
    return TopicMatch(best, scores, tuple(term for term, _ in terms[best].most_common(8)), others)


def rivals_of(topic: Topic, other_kinds: Mapping[str, float]) -> dict[str, float]:
    """The scores of those other kinds of record that speak against `topic`."""
    return {kind: score for kind, score in other_kinds.items() if not _covers(topic, kind)}


def without_verbs(found: Iterable[str]) -> list[str]:
    """The words, without those that only look like a kind of record, as in "book a tour"."""
    joined = f" {' '.join(found)} "
    for phrase in entries("topic_signs", "verbs"):
        joined = joined.replace(f" {phrase} ", " ")
    return joined.split()


def core_terms(topic: Topic) -> Phrases:
    """The words for the topic's records."""
    return _profile(topic).core


def kind_entries(kind: str, key: str) -> list[str]:
    """One word list of a kind of record that is no topic, such as `products`."""
    return list(word_lists("other_topics")[kind].get(key, ()))


def _weigh(profile: _Profile, source: _Source) -> tuple[float, Counter[str]]:
    """The profile's score, and the terms that told for it."""
    seen = _counts(profile.headings, source.headings)
    in_records = list(map(profile.core.find_in_words, source.records))
    in_pages = [_counts(profile.core, page) for page in source.pages]
    score = 0.5 * min(3, len(seen)) + 1.4 * _recurrence(in_records)
    for weight, terms in profile.lesser:
        score += weight * _recurrence(list(map(terms.find_in_words, source.records)))
    pages = sorted(map(partial(_page_evidence, profile), in_pages, source.pages), reverse=True)
    # Record pages may tell what the result pages do not, but one page may be a chance.
    if telling := pages[: len(pages) // 3 + 1 + (len(pages) == 2)]:
        score += sum(telling) / len(telling)
    if profile.schema_types & source.schema_types:
        score += 1.5
    return score, sum(in_pages, seen + Counter(chain(*in_records)))


def _recurrence(found: Sequence[list[str]]) -> float:
    """The share of records with a term. One record is a chance, and so are a few of many."""
    holders = sum(map(bool, found))
    if holders < 2:
        return 0
    # One word in every record may be what was asked for, or a name. Several words are not.
    variety = 1 if len({term[:4] for each in found for term in each}) > 1 else 0.6
    return variety * max(0, holders / (len(found) + 1) - 0.1) / 0.9


def _page_evidence(profile: _Profile, core: Counter[str], passages: list[list[str]]) -> float:
    """The score for many of the topic's words all through a page, unlike a lone "Jobs" link."""
    if not core:
        return 0
    lesser = sum((_counts(terms, passages) for _, terms in profile.lesser), Counter[str]())
    repeats = min(3, core.total() - len(core))
    variety = min(1, (len(core) + repeats / 3 + min(len(lesser), 3 * len(core)) / 3) / 5)
    density = min(1, 6 * (core.total() + lesser.total() / 4) / (len(passages) + 5))
    return 1.3 * variety * density


def _field_evidence(topic: Topic, headings: Sequence[str]) -> float:
    """The score for headings that name the topic's fields.

    Many kinds of record have a title, a year and a price. Few share an identifier.
    """
    fields = set(filter(None, map(topic.field_for, headings)))
    identifier = 0.3 if any(each.type == "isbn" for each in fields) else 0
    return identifier + 0.15 * min(5, max(0, len(fields) - 1))


def _has_title_and_maker(topic: Topic, headings: Sequence[str]) -> bool:
    """Whether headings name the title and its maker, which tell more than other fields."""
    fields = set(filter(None, map(topic.field_for, headings)))
    has_maker = any(each.is_common and each.type == "person" for each in fields)
    return has_maker and topic.title_field in fields


def _isbn_evidence(topic: Topic, records: Sequence[str], pages: Sequence[str]) -> float:
    if not any(each.type == "isbn" for each in topic.fields):
        return 0
    in_records = set(filter(None, map(_first_isbn, records)))
    in_pages = set(filter(None, map(_first_isbn, pages)))
    return 2 * len(in_records) / (len(records) + 1) + 0.5 * min(2, len(in_pages))


def _first_isbn(text: str) -> str | None:
    return next((ISBN.parse(found[0]) for found in ISBN.find(text[:_MOST_CHARACTERS])), None)


def _counts(terms: Phrases, texts: Iterable[list[str]]) -> Counter[str]:
    return Counter(term for text in texts for term in terms.find_in_words(text))


def _words_besides(text: str, asked: set[str]) -> list[str]:
    text = text[:_MOST_CHARACTERS]
    for word in filter(is_unspaced, sorted(asked)):
        text = text.replace(word, " ")
    found = without_verbs(words(text))
    return [word for word in found if word not in asked and word[:-1] not in asked]


def _passages(found: list[str]) -> list[list[str]]:
    return [found[at : at + _PASSAGE_WORDS] for at in range(0, len(found), _PASSAGE_WORDS)]


def _type_names(types: Iterable[str]) -> frozenset[str]:
    return frozenset(re.split("[/:#]", name.strip().rstrip("/"))[-1].lower() for name in types)


@lru_cache(maxsize=32)
def _profile(topic: Topic) -> _Profile:
    core = Phrases((topic.name, *topic.core_terms))
    concepts = Phrases(term for concept in topic.concepts for term in concept.terms)
    lesser = (0.4, Phrases(topic.related_terms)), (0.6, concepts)
    return _Profile(core, core, _type_names(topic.schema_types), lesser)


@cache
def _other_profile(kind: str) -> _Profile:
    terms = kind_entries(kind, "terms")
    headings = Phrases((*terms, *kind_entries(kind, "headings")))
    types = _type_names(kind_entries(kind, "schema_types"))
    return _Profile(Phrases(terms), headings, types)


@lru_cache(maxsize=1024)
def _covers(topic: Topic, kind: str) -> bool:
    core = core_terms(topic)
    names = kind_entries(kind, "names")
    return kind in topic.overlaps or any(core.find(f"{name} {name}s") for name in names)
