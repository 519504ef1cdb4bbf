"""Groups of like sources, by the weighted cosine of Yang, Ma and Qian, each named by its terms."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from heapq import nlargest
from math import hypot, log, sqrt

from formhunter.catalog.model import SearchableSource
from formhunter.common.text import Phrases, fold, is_unspaced, name_words, singular
from formhunter.common.word_lists import word_set
from formhunter.search.offers import form_offers
from formhunter.topics import Topic

_TERMS = 8
_NAMING_TERMS = 3
_MOST_VALUES = 30
_MOST_REPEATS = 3
_VALUE_WEIGHT = 0.1
"""The weight of a word in an option or a title. One in the name of a field has 1."""

FORM_WEIGHT = 0.4
_FUNCTIONAL_WEIGHT = 0.6
THRESHOLD = 0.15
"""The least mean similarity between the members of two groups that are joined."""
# A group is compared with few others, found through its terms, which keeps the time linear.
_LEADING_TERMS = 30
_GROUPS_A_TERM = 20
_CANDIDATES = 8
_ROUNDS = 3

Vector = dict[tuple[bool, str], float]
"""Weights, keyed by whether the term is functional and by the term."""


@dataclass(frozen=True, slots=True)
class Cluster:
    """A group of like sources, named by the terms that they share."""

    name: str
    terms: tuple[str, ...]
    place: tuple[str, ...]
    """The concepts above it, broadest first. Empty on no known topic."""
    topic: str | None
    members: tuple[SearchableSource, ...]
    fields: tuple[str, ...]
    """The leading terms that name a field or a column. They make its name."""


@dataclass(frozen=True, slots=True)
class Bag:
    """A source's weighted terms: those of its form, and those of its topic and records."""

    form: Mapping[str, float]
    functional: Mapping[str, float]

    @property
    def names(self) -> set[str]:
        """The terms that come from names, not from values."""
        return {t for part in (self.form, self.functional) for t, n in part.items() if n >= 1}


@dataclass(slots=True)
class _PointGroup:
    members: list[int]
    total: Vector


def cluster(sources: Iterable[SearchableSource], topics: Iterable[Topic]) -> list[Cluster]:
    """The groups of like sources, by topic and then the largest first.

    Sources on different topics never share a group.
    """
    packs = {fold(topic.name): topic for topic in topics}
    by_topic: defaultdict[str, list[SearchableSource]] = defaultdict(list)
    for each in sorted(sources, key=lambda each: each.id):
        by_topic[fold(each.topic or "")].append(each)
    found = []
    for key in sorted(by_topic, key=lambda key: (not key, key)):
        on_topic, pack = by_topic[key], packs.get(key)
        topic = pack.name if pack else on_topic[0].topic
        bags = [_bag_of(each) for each in on_topic]
        points = vectors(bags)
        for places in groups(points):
            ranked = _ranked_terms(points[at] for at in places)
            # A word of a title or an option tells groups apart, but says little to a reader.
            names = {term for at in places for term in bags[at].names} - {*_terms(topic or "")}
            terms = tuple(ranked[:_TERMS])
            fields = tuple(term for term in ranked if term in names)[:_NAMING_TERMS]
            members = tuple(on_topic[at] for at in places)
            name = ", ".join(fields) or members[0].site
            place = _place(terms, pack) if pack else (topic,) if topic else ()
            found.append(Cluster(name, terms, place, topic, members, fields))
    return found


def term_counts(names: Iterable[str], values: Iterable[str] = ()) -> dict[str, float]:
    """The weight of each term of `names`, and a lower one for each term of their `values`."""
    counts = Counter(term for text in values for term in _terms(text))
    weights = {term: min(count, _MOST_REPEATS) * _VALUE_WEIGHT for term, count in counts.items()}
    return weights | {term: 1.0 for text in names for term in _terms(text)}


def vectors(bags: Sequence[Bag]) -> list[Vector]:
    """A vector for each bag, scaled so that the dot product of two is their weighted cosine."""
    forms = _scaled([bag.form for bag in bags], FORM_WEIGHT, is_functional=False)
    items = _scaled([bag.functional for bag in bags], _FUNCTIONAL_WEIGHT, is_functional=True)
    return [form | item for form, item in zip(forms, items, strict=True)]


def dot(one: Vector, other: Vector) -> float:
    short, long = sorted((one, other), key=len)
    return sum(weight * long[term] for term, weight in short.items() if term in long)


def groups(points: Sequence[Vector], threshold: float = THRESHOLD) -> list[list[int]]:
    """The points grouped by average linkage, as indexes into `points`, the largest group first."""
    found = [_PointGroup([at], dict(point)) for at, point in enumerate(points)]
    # Close pairs are joined first, so that the order of the points matters little.
    for step in range(_ROUNDS, 0, -1):
        found = _joined(found, threshold * step)
    return sorted((sorted(group.members) for group in found), key=lambda each: (-len(each), each))


def _bag_of(source: SearchableSource) -> Bag:
    recipe = source.recipe
    fields = form_offers(recipe, None)
    options = [option for each in fields for option in each.options[:_MOST_VALUES]]
    items = [key for sample in recipe.samples for key in sample.filled]
    items += [column.name for column in recipe.columns]
    # Every source shows the words that it was asked for.
    queried = {term for sample in recipe.samples for term in _terms(sample.words)}
    titles = dict.fromkeys(title for each in recipe.samples for title in each.titles[:_MOST_VALUES])
    shown = [term for title in titles for term in _terms(title) if term not in queried]
    form = term_counts([each.name for each in fields], options)
    return Bag(form, term_counts([source.topic or "", *items], shown))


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
    lists = ("fillers", "bounds", "form_words", "record_extras")
    return word_set("stop_words", "common").union(*(word_set("schema", name) for name in lists))


def _place(terms: Sequence[str], topic: Topic) -> tuple[str, ...]:
    """The path to the narrowest concept that covers every concept that the terms name."""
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


def _ranked_terms(points: Iterable[Vector]) -> list[str]:
    """The terms, led by those that weigh most and that most points have."""
    having: Counter[str] = Counter()
    weights: defaultdict[str, float] = defaultdict(float)
    for point in points:
        having.update({term for _, term in point})
        for (_, term), weight in point.items():
            weights[term] += weight
    return sorted(weights, key=lambda term: (-having[term] * weights[term], term))


def _scaled(
    bags: Sequence[Mapping[str, float]], share: float, *, is_functional: bool
) -> list[Vector]:
    having = Counter(term for bag in bags for term in bag)
    # Rare terms count for more, but one that no other bag has can only drown the rest.
    rarity = {term: sqrt(1 + log(len(bags) / n)) if n > 1 else 1 for term, n in having.items()}
    scaled = []
    for bag in bags:
        weights = {term: sqrt(count) * rarity[term] for term, count in bag.items() if count > 0}
        length = hypot(*weights.values()) / sqrt(share)
        scaled.append({(is_functional, term): each / length for term, each in weights.items()})
    return scaled


def _joined(waiting: Sequence[_PointGroup], threshold: float) -> list[_PointGroup]:
    """The groups after one pass, in which each may join the earlier one most like it."""
    kept: list[_PointGroup] = []
    index: defaultdict[tuple[bool, str], deque[int]] = defaultdict(
        lambda: deque(maxlen=_GROUPS_A_TERM)
    )
    for group in waiting:
        terms = nlargest(_LEADING_TERMS, group.total, key=group.total.__getitem__)
        near = Counter(at for term in terms for at in index[term]).most_common(_CANDIDATES)
        scores = {at: _linkage(group, kept[at]) for at, _ in near}
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or scores[best] < threshold:
            best = len(kept)
            kept.append(group)
        else:
            kept[best].members += group.members
            for term, weight in group.total.items():
                kept[best].total[term] = kept[best].total.get(term, 0) + weight
        for term in terms:
            if best not in index[term]:
                index[term].append(best)
    return kept


def _linkage(one: _PointGroup, other: _PointGroup) -> float:
    return dot(one.total, other.total) / (len(one.members) * len(other.members))
