"""Naming a column by values that are known from elsewhere, such as a query or a record page."""

from collections.abc import Iterator, Mapping, Sequence

from formhunter.common.text import words
from formhunter.results.attributes.candidates import PATTERNS
from formhunter.results.attributes.cells import Cells, Place
from formhunter.results.attributes.columns import NAMED_SOURCES, Column, Source
from formhunter.results.attributes.reading import fields_from
from formhunter.results.model import Value
from formhunter.topics import Topic, TopicField

Known = Mapping[str, Mapping[str, Value]]
"""By a record's link or title, the values of its attributes by their names."""

_LEAST_RECORDS = 2
_LEAST_SHARE = 0.75
_SOURCES: tuple[Source, ...] = ("heading", "linked_data", "mark", "piece", "line", "title")


def agreeing_columns(
    records: Sequence[tuple[Cells, Mapping[str, Value]]], topic: Topic
) -> Iterator[Column]:
    """For each field, the column that best repeats the records' known values, if one does."""
    for field in topic.fields:
        known = [(cells, values[field.name]) for cells, values in records if field.name in values]
        if field.is_title or len(known) < _LEAST_RECORDS:
            continue
        places = dict.fromkeys(place for cells, _ in known for place in cells)
        scores = {column: _agreement(column, known) for column in _columns(field, list(places))}
        best = max(scores, key=scores.__getitem__, default=None)
        if best and scores[best][0] >= max(_LEAST_RECORDS, _LEAST_SHARE * len(known)):
            yield best


def _columns(field: TopicField, places: Sequence[Place]) -> Iterator[Column]:
    for wanted in _SOURCES:
        patterns = PATTERNS.get(field.type, {}).get(wanted, ())
        if wanted in NAMED_SOURCES:
            patterns = ("whole", *patterns)
        elif wanted == "piece":
            # Another value may shift into a piece's place, and only a pattern keeps it out.
            patterns = (*patterns, "whole")
        for key in (key for source, key in places if source == wanted):
            for pattern in patterns:
                yield Column(
                    name=field.name, type=field.type, source=wanted, key=key, pattern=pattern
                )


def _agreement(column: Column, known: Sequence[tuple[Cells, Value]]) -> tuple[int, float]:
    """How many of the known values the column repeats, and how closely."""
    likenesses = [
        _likeness(
            fields_from(column, cells.get((column.source, column.key), ())).get(column.name), value
        )
        for cells, value in known
    ]
    return sum(each > 0 for each in likenesses), sum(likenesses)


def _likeness(read: Value | None, known: Value) -> float:
    """From 0 to 1. "Austen, Jane" repeats "Jane Austen" and "austen"; a sentence does not."""
    if not isinstance(read, str):
        return float(read is not None and str(known) in (str(read), f"{read:g}", f"{read:.2f}"))
    mine, theirs = set(words(read)), set(words(str(known)))
    if not mine or not theirs or not (mine <= theirs or theirs <= mine):
        return 0
    share = len(mine & theirs) / len(mine | theirs)
    return share if share >= 0.2 else 0
