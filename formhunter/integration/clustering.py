"""Groups of like sources, each named by its terms and placed in the topic hierarchy."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from formhunter.integration.interfaces import Interface
from formhunter.integration.mentions import asked
from formhunter.integration.naming import listed, singular
from formhunter.integration.similarity import Bag, groups, leading_terms, vectors
from formhunter.resources import word_lists
from formhunter.text import Phrases, fold, is_unspaced, name_words
from formhunter.topics import Topic

_TERMS = 8
_NAMING_TERMS = 3
_MOST_VALUES = 30
_MOST_REPEATS = 3
_VALUE_WEIGHT = 0.1
"""Of a word in an option or a title, against one in the name of a field."""


@dataclass(frozen=True, slots=True)
class Cluster:
    name: str
    terms: tuple[str, ...]
    place: tuple[str, ...]
    """The concepts above it, broadest first. Empty on no known topic."""
    topic: str | None
    members: tuple[Interface, ...]


def cluster(interfaces: Iterable[Interface], topics: Iterable[Topic]) -> list[Cluster]:
    """By topic, the largest first. Sources on different topics never share a group."""
    packs = {fold(topic.name): topic for topic in topics}
    by_topic: defaultdict[str, list[Interface]] = defaultdict(list)
    for each in sorted(interfaces, key=lambda each: each.id):
        by_topic[fold(each.topic or "")].append(each)
    found = []
    for key in sorted(by_topic, key=lambda key: (not key, key)):
        sources, pack = by_topic[key], packs.get(key)
        topic = pack.name if pack else sources[0].topic
        points = vectors([_bag_of(each) for each in sources])
        for places in groups(points):
            terms = tuple(leading_terms((points[at] for at in places), _TERMS))
            members = tuple(sources[at] for at in places)
            name = ", ".join(terms[:_NAMING_TERMS]) or members[0].site
            place = _place(terms, pack) if pack else (topic,) if topic else ()
            found.append(Cluster(name, terms, place, topic, members))
    return found


def term_counts(names: Iterable[str], values: Iterable[str] = ()) -> dict[str, float]:
    """The terms of labels or identifiers, and at less weight those of their values."""
    counts = Counter(term for text in values for term in _terms(text))
    weights = {term: min(count, _MOST_REPEATS) * _VALUE_WEIGHT for term, count in counts.items()}
    return weights | {term: 1.0 for text in names for term in _terms(text)}


def _bag_of(interface: Interface) -> Bag:
    recipe = interface.recipe
    fields = asked(recipe, None)
    options = [option for each in fields for option in each.options[:_MOST_VALUES]]
    items = [key for sample in recipe.samples for key in sample.filled]
    items += [column.name for column in recipe.columns]
    # Every source shows the words that it was asked for.
    queried = {term for sample in recipe.samples for term in _terms(sample.words)}
    titles = dict.fromkeys(title for each in recipe.samples for title in each.titles[:_MOST_VALUES])
    shown = [term for title in titles for term in _terms(title) if term not in queried]
    form = term_counts([each.name for each in fields], options)
    return Bag(form, term_counts([interface.topic or "", *items], shown))


@lru_cache(maxsize=20_000)
def _terms(text: str) -> tuple[str, ...]:
    found: list[str] = []
    for word in name_words(text[:200]):
        if is_unspaced(word):
            found += [word[at : at + 2] for at in range(len(word) - 1)]
        elif len(word) > 2 and not word.isdigit() and word not in _idle_words():
            found.append(singular(word))
    return tuple(term for term in found if term not in _idle_words())


@cache
def _idle_words() -> frozenset[str]:
    grammar = fold(" ".join(word_lists("stop_words")["common"].values())).split()
    lists = ("fillers", "bounds", "form_words", "record_extras")
    return frozenset(grammar).union(*map(listed, lists))


def _place(terms: Sequence[str], topic: Topic) -> tuple[str, ...]:
    """Under the narrowest concept that covers every concept that the terms name."""
    parents = {concept.name: concept.parent for concept in topic.concepts}
    paths = []
    telling: set[str] = set()
    for concept in topic.concepts:
        phrases = Phrases(concept.terms)
        if named := {term for term in terms if phrases.find(term) or phrases.find(f"{term}s")}:
            telling |= named
            path = [concept.name]
            while parent := parents[path[0]]:
                path.insert(0, parent)
            paths.append(path)
    shared: list[str] = []
    # One word of a concept may be a chance.
    for depth in range(max(map(len, paths)) if len(telling) > 1 else 0):
        names = {path[depth] for path in paths if depth < len(path)}
        if len(names) > 1:
            break
        shared += names
    return (*topic.parents, topic.name, *shared)
