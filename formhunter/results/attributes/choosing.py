"""Choosing among candidate columns, by the weights that `tools/fit_columns.py` fits."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from formhunter.common.resources import data_path
from formhunter.results.attributes import names
from formhunter.results.attributes.candidates import Candidate
from formhunter.results.attributes.columns import NAMED_SOURCES, Column
from formhunter.results.attributes.patterns import known_places

Weights = Mapping[str, Mapping[str, float]]
"""By type, each feature's weight. Their sum for a candidate is the log odds that it is right."""

MOST_PER_NAME = 3
_LEAST_ODDS = 0.2
_SURE_ODDS = 1.0
_LEAST_ODDS_TO_FILL = 1.0
"""A record that the best column leaves empty often has no such value, so more is asked."""
_RARE = 0.25
"""A label in no more than this share of the records may be only a part of their free text."""


@cache
def fitted_weights() -> Weights:
    weights: Weights = json.loads(data_path("models", "columns.json").read_bytes())
    return weights


def choose(candidates: Iterable[Candidate], weights: Weights) -> list[Column]:
    """The likely columns, in the order to try them. No text is given to two fields."""
    scored = [(_odds(each, weights), each) for each in candidates]
    # A source's own label goes before any guess, unless another of its names fits far better.
    sure = {each.column.name for odds, each in scored if odds > _SURE_ODDS and _is_named(each)}
    full = {c.column.name for odds, c in scored if odds > _SURE_ODDS and _coverage(c) > 1 - _RARE}
    labelled = {
        each.column
        for odds, each in scored
        if _is_labelled(each)
        and (odds > _LEAST_ODDS or each.column.name not in sure)
        and (_coverage(each) > _RARE or each.column.name not in full)
    }
    scored = [(odds, c) for odds, c in scored if odds > _LEAST_ODDS or c.column in labelled]
    scored.sort(
        key=lambda each: (
            each[1].column not in labelled,
            _coverage(each[1]) <= _RARE,
            -each[0],
            _gaps(each[1]),
        )
    )
    chosen: list[Candidate] = []
    for odds, candidate in scored:
        own = [each for each in chosen if each.column.name == candidate.column.name]
        is_labelled = candidate.column in labelled
        if not is_labelled and any(_repeats(candidate, c) for c in chosen if c not in own):
            continue
        if not own:
            rivals = [each for _, each in scored if each.column.name == candidate.column.name]
            chosen.append(
                candidate if is_labelled else _fullest(_steadiest(candidate, rivals), rivals)
            )
        elif len(own) < MOST_PER_NAME and (is_labelled or odds > _LEAST_ODDS_TO_FILL):
            taken = (a == b for c in chosen if c not in own for a, b in _pairs(candidate, c))
            if _fills(candidate, own) and (is_labelled or not any(taken)):
                chosen.append(candidate)
    return [each.column for each in chosen]


def _odds(candidate: Candidate, weights: Weights) -> float:
    own = weights[candidate.column.type]
    return sum(own.get(name, 0) * value for name, value in candidate.features.items())


def _is_labelled(candidate: Candidate) -> bool:
    return "name=label" in candidate.features and "pattern=whole" in candidate.features


def _is_named(candidate: Candidate) -> bool:
    return candidate.column.source in NAMED_SOURCES and "name=none" not in candidate.features


def _coverage(candidate: Candidate) -> float:
    return candidate.features["coverage"]


def _gaps(candidate: Candidate) -> int:
    return candidate.values.count(None)


def _pairs(one: Candidate, other: Candidate) -> list[tuple[str, str]]:
    return [(a, b) for a, b in zip(one.values, other.values, strict=True) if a and b]


def _repeats(one: Candidate, other: Candidate) -> bool:
    pairs = _pairs(one, other)
    return 2 * sum(a == b for a, b in pairs) > len(pairs)


def _fills(candidate: Candidate, chosen: Sequence[Candidate]) -> bool:
    """Whether it fills a gap of the chosen, and mostly agrees with them elsewhere."""
    pairs = _pairs(candidate, chosen[0])
    agrees = 2 * sum(a in b or b in a for a, b in pairs) >= len(pairs)
    return (agrees or _is_labelled(candidate)) and any(
        value and not any(each.values[at] for each in chosen)
        for at, value in enumerate(candidate.values)
    )


def _steadiest(best: Candidate, rivals: Sequence[Candidate]) -> Candidate:
    """Of the candidates that read what the best does, the likeliest to read later records too.

    A name holds when a value shifts. A fixed position holds for a town that no list has.
    "Published 1998" holds in a line of any length.
    """
    alike = [each for each in rivals if each.values == best.values]
    fixed = (c for c in alike if c.column.pattern == "town" and "shifting" not in c.features)
    worded = (c for c in alike if c.column.pattern == "published_year")
    return next(filter(_is_named, alike), None) or next(fixed, None) or next(worded, best)


def _fullest(best: Candidate, rivals: Sequence[Candidate]) -> Candidate:
    """The candidate that lists the best one's people or places and more, or else the best."""
    if best.column.type not in ("person", "place"):
        return best
    for other in rivals:
        pairs = _pairs(best, other)
        rests = [b.removeprefix(a).strip(" ,;&/") for a, b in pairs if a != b]
        if rests and _gaps(other) <= _gaps(best) and all(b.startswith(a) for a, b in pairs):
            is_place = best.column.type == "place"
            if all(
                known_places(r) if is_place else names.is_person(r.split(",")[0]) for r in rests
            ):
                return other
    return best
