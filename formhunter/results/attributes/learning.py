"""Choosing the columns of a source, by their names and by their values. All guessing is here."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from statistics import fmean

from formhunter.common.text import name_words
from formhunter.common.values import shows_day_first
from formhunter.common.word_lists import entry_set, phrases
from formhunter.results.attributes import names
from formhunter.results.attributes.cells import Cells, Place
from formhunter.results.attributes.columns import Column, Pattern, Source
from formhunter.results.attributes.reading import fields_from
from formhunter.topics import Topic, TopicField
from formhunter.topics.model import ValueType

_ANY_GOODS = Topic("", fields=(TopicField("price", "price"), TopicField("isbn", "isbn")))
_MOST_PER_NAME = 3
_SOURCES = ("heading", "linked_data", "mark")
Samples = Mapping[Place, list[list[str]]]
"""For each place, its texts in each record that has it."""
_SHAPE_OF: dict[str, Pattern] = {"person": "person", "place": "locality", "year": "lone_year"}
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


def columns_for(
    records: Sequence[Cells], topic: Topic | None, proven: Sequence[Column] = ()
) -> tuple[Column, ...]:
    """The columns that read these records: those `proven`, then by names, then by shapes."""
    topic = topic or _ANY_GOODS
    samples: dict[Place, list[list[str]]] = {}
    for cells in records:
        for place, texts in cells.items():
            samples.setdefault(place, []).append(texts)
    named = [_with_date_order(each, samples) for each in named_columns(list(samples), topic)]
    named = [each for each in named if _fits(each, samples, records)]
    named.sort(key=lambda each: _rank(each, samples, len(records)))
    settled = {each.name for each in proven} | {(each.source, each.key) for each in proven}
    named = [c for c in named if c.name not in settled and (c.source, c.key) not in settled]
    columns = [*proven, *_those_that_add(named, records)]
    unexplained = _unexplained(samples, records, columns)
    fields = {each.type: each for each in _main_fields(topic)}
    # The types that are surest by their shape take their places first.
    for kind in ("isbn", "price", "salary", "date", "year", "place", "person", "organisation"):
        if not (field := fields.get(kind)):
            continue
        own = [each for each in columns if each.name.startswith(field.name)]
        if own and not all(map(_is_list_price, own)):
            continue
        shaped = _shaped_columns(field, unexplained, len(records))
        found = _those_that_add((_with_date_order(each, samples) for each in shaped), records)
        if not found and kind == "organisation" and any(c.type == "place" for c in columns):
            found = list(filter(None, [_column_beside(field, unexplained, len(records))]))
        columns = [*(c for c in columns if c not in own), *found, *own]
        unexplained = _unexplained(unexplained, records, found)
    return tuple(columns)


def _with_date_order(column: Column, samples: Samples) -> Column:
    """The column with its order of day and month: 26/02/2004 tells how to read 03/04/2004."""
    if column.type == "date":
        texts = samples[column.source, column.key]
        orders = {shows_day_first(text) for each in texts for text in each} - {None}
        if len(orders) == 1:
            pattern = "day_first" if orders.pop() else "month_first"
            return column.model_copy(update={"pattern": pattern})
    return column


def _fits(column: Column, samples: Samples, records: Sequence[Cells]) -> bool:
    if column.source == "heading" and (column.pattern == "whole" or column.type == "date"):
        return True
    texts = samples[place := (column.source, column.key)]
    if 2 * sum(bool(fields_from(column, each)) for each in texts) < len(texts):
        return False
    if column.source == "linked_data" or column.type in ("price", "isbn"):
        return True
    titles = [cells["title", ""][0] for cells in records if place in cells]
    if 2 * sum(title in each[0] for title, each in zip(titles, texts, strict=True)) > len(texts):
        return False
    # "More by this author" links to an author too.
    is_link = column.key.startswith(("href=", "icon=", "title=", "aria-label="))
    is_wording = is_link and all(
        phrases("attributes", "labels", "not_a_name").find(each[0]) for each in texts
    )
    return not is_wording and fmean(len(each[0]) for each in texts) < 100


def _is_list_price(column: Column) -> bool:
    return column.type == "price" and bool(
        phrases("attributes", "labels", "former_price").find(column.key)
    )


def _rank(column: Column, samples: Samples, count: int) -> tuple[float, ...]:
    """The order in which columns of one name are tried, the lowest first."""
    texts = samples[column.source, column.key]
    length = fmean(len(each[0]) for each in texts)
    return (
        _is_list_price(column),
        _SOURCES.index(column.source),
        column.type == "price"
        and not phrases("attributes", "labels", "current_price").find(column.key),
        column.key.startswith(("href=", "icon=", "attribute=")),
        2 * len(texts) < count,
        # A wrapper says more than the value, but a price's inner parts say less.
        0 if column.source == "heading" else -length if column.type == "price" else length,
    )


def _those_that_add(columns: Iterable[Column], records: Sequence[Cells]) -> list[Column]:
    """The columns that give a value to a record that the ones before them leave without."""
    kept: list[Column] = []
    missing: dict[str, Sequence[Cells]] = {}
    for column in columns:
        before = missing.get(column.name, records)
        place = column.source, column.key
        after = [cells for cells in before if not fields_from(column, cells.get(place, ()))]
        is_first_heading = column.source == "heading" and column.name not in missing
        if len(after) < len(before) or is_first_heading:
            if sum(each.name == column.name for each in kept) < _MOST_PER_NAME:
                kept.append(column)
            missing[column.name] = after
        if not after and column.source not in _SOURCES:
            break
    return kept


def _unexplained(samples: Samples, records: Sequence[Cells], columns: Sequence[Column]) -> Samples:
    """The samples, less the pieces that show what `columns` read."""
    places = [(each.source, each.key) for each in columns if each.source in (*_SOURCES, "piece")]
    taken = {text for cells in records for place in places for text in cells.get(place, ())}
    # Words under a heading are what it says, but a figure's shape may say more.
    taken |= {
        text
        for place, texts in samples.items()
        if place[0] == "heading"
        for (text,) in texts
        if not any(map(str.isdigit, text))
    }
    return {
        place: texts
        for place, texts in samples.items()
        if place[0] != "piece" or 2 * sum(each[0] in taken for each in texts) <= len(texts)
    }


def _main_fields(topic: Topic) -> list[TopicField]:
    """Of each type, the field that a value belongs to when only its type is known."""
    ranked = sorted(topic.fields, key=lambda each: (not each.is_common, each.priority))
    return list({f.type: f for f in reversed(ranked) if not f.is_title}.values())


def named_columns(places: Sequence[Place], topic: Topic) -> Iterator[Column]:
    """A column for each place whose heading, key or markup names a field of the topic."""
    namer = _Namer(topic)
    for source, key in places:
        if source in ("heading", "linked_data", "mark") and (column := namer.column((source, key))):
            yield column


class _Namer:
    """Tells which field of a topic a heading, a key or a name in the markup stands for."""

    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        self._main = _main_fields(topic)
        self._field_for = lru_cache(maxsize=4096)(topic.field_for)

    def column(self, place: Place) -> Column | None:
        source, key = place
        field = self._by_mark(key) if source == "mark" else self._by_heading(key)
        if field is None or field.is_title:
            return self._mentioned(key) if source == "heading" and not field else None
        if field.type == "salary":
            for side, suffix in (("lower", "min"), ("upper", "max")):
                if entry_set("attributes", "markup", side).intersection(name_words(key)):
                    name = f"{field.name}_{suffix}"
                    return Column(name=name, type="number", source=source, key=key)
        return Column(name=field.name, type=field.type, source=source, key=key)

    def _mentioned(self, key: str) -> Column | None:
        """A heading such as "Main author, editor, etc." counts if its values have the shape."""
        field = self._topic.field_for(key, loosely=True)
        if not field or entry_set("attributes", "markup", "unrelated").intersection(
            name_words(key)
        ):
            return None
        pattern = _SHAPE_OF.get(field.type)
        return pattern and Column(name=field.name, type=field.type, key=key, pattern=pattern)

    def _by_heading(self, key: str) -> TopicField | None:
        parts = name_words(key)
        if field := self._field_for(key):
            return field
        if (
            entry_set("attributes", "markup", "unrelated").intersection(parts)
            or "type" in parts[-1:]
        ):
            return None
        outer, _, inner = key.rpartition(".")
        field = self._field_for(outer.partition(".")[0])
        if field and field.type == "salary":
            is_bound = name_words(inner)[:1] in (["min"], ["max"], ["from"], ["to"])
            return field if is_bound else None
        if field and field.type == "place" and self._by_last_word(name_words(inner)) is field:
            return field
        field = self._by_last_word(parts) if len(parts) < 4 else None
        is_other = phrases("attributes", "labels", "other_amount").find(key)
        is_loose = field and (field.type not in ("price", "isbn", "salary")) and len(parts) > 1
        return None if is_other or (is_loose and not outer) else field

    def _by_mark(self, key: str) -> TopicField | None:
        kind, _, name = key.partition("=")
        parts = name_words(name)
        unrelated = entry_set("attributes", "markup", "unrelated").intersection(parts) - {"search"}
        if unrelated or len(parts) > 8 or not (field := self._by_last_word(parts)):
            return None
        if kind in ("href", "icon") and field.type not in ("person", "organisation", "place"):
            return None
        if field.type != "text" and field in self._main:
            return field
        # Words such as "type", "tag" and "state" mean much else in markup.
        is_sure = self._field_for(name) is field and (len(parts) > 1 or len(name) > 5)
        return field if is_sure and self._field_for(parts[-1]) is field else None

    def _by_last_word(self, parts: list[str]) -> TopicField | None:
        """A name's last word says what it is: a `companyLocation` is a location."""
        fillers = entry_set("attributes", "markup", "fillers")
        telling = [part for part in parts if part not in fillers and not part.isdigit()]
        if not telling or len(telling[-1]) < 3:
            return self._field_for(" ".join(telling[-2:])) if len(telling) > 1 else None
        field = self._field_for(" ".join(telling[-2:])) or self._field_for(telling[-1])
        return field or next(
            (f for f in self._main if telling[-1] in entry_set("attributes", "marks", f.type)), None
        )


def _shaped_columns(field: TopicField, samples: Samples, count: int) -> Iterator[Column]:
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


def _column_beside(field: TopicField, samples: Samples, count: int) -> Column | None:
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
    """Whether the texts differ more than a site's own wording, formats or states do."""
    return len({each[0] for each in texts}) > max(1, len(texts) / 4)
