"""Columns that nothing names, known by what one place holds in most of the records."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice

from formhunter.results.attributes import names
from formhunter.results.attributes.cells import Place
from formhunter.results.attributes.columns import Column, Pattern, Source
from formhunter.results.attributes.values import fields_from
from formhunter.topics import TopicField
from formhunter.topics.model import ValueType

Samples = Mapping[Place, list[list[str]]]
"""For each place, its texts in each record that has it."""

_EASILY_MATCHED = (
    "person",
    "inverted_name",
    "locality",
    "lone_year",
    "responsibility",
    "main_entry",
)
# By type, best first: where to look, for what, and in what share of the records.
_PATTERNS: dict[ValueType, list[tuple[Source, Pattern, float]]] = {
    "person": [
        ("line", "byline", 0.4),
        ("piece", "byline", 0.4),
        ("title", "main_entry", 0.4),
        ("title", "responsibility", 0.25),
        ("line", "responsibility", 0.4),
        ("piece", "person", 0.55),
        ("piece", "inverted_name", 0.25),
    ],
    "organisation": [
        ("line", "imprint", 0.4),
        ("title", "imprint", 0.4),
        ("piece", "workplace", 0.5),
    ],
    "year": [
        ("piece", "lone_year", 0.5),
        ("any_piece", "lone_year", 0.3),
        ("line", "imprint_year", 0.4),
        ("title", "imprint_year", 0.5),
    ],
    "date": [("piece", "lone_date", 0.4)],
    "price": [("text", "money", 0.3)],
    "salary": [("any_piece", "pay", 0.1)],
    "isbn": [("text", "isbn", 0.01)],
    "place": [("piece", "locality", 0.35)],
}


def shaped_columns(field: TopicField, samples: Samples, count: int) -> Iterator[Column]:
    """Columns for `field` in `count` records, best first."""
    for source, pattern, share in _PATTERNS.get(field.type, ()):
        needed = max(share * count, 2 if pattern in _EASILY_MATCHED else 1)
        columns = (
            Column(name=field.name, type=field.type, source=kind, key=key, pattern=pattern)
            for (kind, key), texts in samples.items()
            if kind == source and len(texts) >= needed
        )
        fitting = (c for c in columns if _enough_fit(c, samples[c.source, c.key], needed))
        if pattern in ("person", "inverted_name"):
            # Only the first place: later ones, such as a publisher's, look like people too.
            yield from islice((c for c in fitting if _varies(samples[c.source, c.key])), 1)
        elif pattern == "locality":
            yield from _best_locality(list(fitting), samples)
        else:
            yield from fitting
    if field.type == "organisation":
        for place in _name_places(samples, count):
            if _share(samples[place], names.is_organisation) >= 0.25:
                yield _name_column(field, place)


def column_beside(field: TopicField, samples: Samples, count: int) -> Column | None:
    """The one place that holds a name and is not yet explained."""
    places = list(_name_places(samples, count))
    return _name_column(field, places[0]) if len(places) == 1 else None


def _best_locality(columns: list[Column], samples: Samples) -> Iterator[Column]:
    if columns:
        best = max(columns, key=lambda c: _share(samples[c.source, c.key], names.is_place))
        # Among known places, any name is a town that no list has.
        is_open = _share(samples[best.source, best.key], names.may_be_place) >= 0.9
        yield best.model_copy(update={"pattern": "any_locality"}) if is_open else best


def _enough_fit(column: Column, texts: list[list[str]], needed: float) -> bool:
    fitting, spare = 0, len(texts) - needed
    for seen, each in enumerate(texts, 1):
        fitting += bool(fields_from(column, each))
        if fitting >= needed or seen - fitting > spare:
            break
    return fitting >= needed


def _name_column(field: TopicField, place: Place) -> Column:
    return Column(name=field.name, type=field.type, source="piece", key=place[1], pattern="name")


def _name_places(samples: Samples, count: int) -> Iterator[Place]:
    for place, texts in samples.items():
        is_usual = place[0] == "piece" and len(texts) >= max(2, 0.7 * count)
        if is_usual and _varies(texts) and _share(texts, names.is_name) >= 0.7:
            yield place


def _share(texts: list[list[str]], test: Callable[[str], bool]) -> float:
    return sum(test(each[0]) for each in texts) / len(texts)


def _varies(texts: list[list[str]]) -> bool:
    """Unlike the site's own wording, and its few formats or states."""
    return len({each[0] for each in texts}) > max(1, len(texts) / 4)
