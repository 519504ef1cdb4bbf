"""Grouping bags of terms by the weighted cosine of Yang, Ma and Qian."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from math import hypot, log, sqrt

FORM_WEIGHT = 0.4
FUNCTIONAL_WEIGHT = 0.6
THRESHOLD = 0.15
"""The least mean similarity between the members of two groups that are joined."""

# A group is compared with few others, found through its terms, which keeps the time linear.
_LEADING_TERMS = 30
_GROUPS_A_TERM = 20
_CANDIDATES = 8
_ROUNDS = 3

Vector = dict[tuple[bool, str], float]
"""By whether the term is functional, and the term."""


@dataclass(frozen=True, slots=True)
class Bag:
    """How much each term counts."""

    form: Mapping[str, float]
    functional: Mapping[str, float]


@dataclass(slots=True)
class _Group:
    members: list[int]
    total: Vector


def vectors(bags: Sequence[Bag]) -> list[Vector]:
    """Scaled so that the dot product of two is their weighted cosine."""
    forms = _scaled([bag.form for bag in bags], FORM_WEIGHT, is_functional=False)
    items = _scaled([bag.functional for bag in bags], FUNCTIONAL_WEIGHT, is_functional=True)
    return [form | item for form, item in zip(forms, items, strict=True)]


def dot(one: Vector, other: Vector) -> float:
    short, long = sorted((one, other), key=len)
    return sum(weight * long[term] for term, weight in short.items() if term in long)


def groups(points: Sequence[Vector], threshold: float = THRESHOLD) -> list[list[int]]:
    """Places in `points`, by average linkage. The largest group is first."""
    found = [_Group([at], dict(point)) for at, point in enumerate(points)]
    # Close pairs are joined first, so that the order of the points matters little.
    for step in range(_ROUNDS, 0, -1):
        found = _joined(found, threshold * step)
    return sorted((sorted(group.members) for group in found), key=lambda each: (-len(each), each))


def leading_terms(points: Iterable[Vector], count: int) -> list[str]:
    """Those that weigh most, and that most points have."""
    having: Counter[str] = Counter()
    weights: defaultdict[str, float] = defaultdict(float)
    for point in points:
        having.update({term for _, term in point})
        for (_, term), weight in point.items():
            weights[term] += weight
    return sorted(weights, key=lambda term: (-having[term] * weights[term], term))[:count]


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


def _joined(waiting: Sequence[_Group], threshold: float) -> list[_Group]:
    kept: list[_Group] = []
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


def _linkage(one: _Group, other: _Group) -> float:
    return dot(one.total, other.total) / (len(one.members) * len(other.members))
