"""Choosing the columns of a source. All the guessing is here."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from formhunter.results.attributes.cells import Cells, Place
from formhunter.results.attributes.columns import Column
from formhunter.results.attributes.dates import shows_day_first
from formhunter.results.attributes.named import main_fields, named_columns
from formhunter.results.attributes.shapes import Samples, column_beside, shaped_columns
from formhunter.results.attributes.values import fields_from
from formhunter.results.attributes.vocabulary import phrases
from formhunter.topics import Topic, TopicField

ANY_GOODS = Topic("", fields=(TopicField("price", "price"), TopicField("isbn", "isbn")))
_MOST_PER_NAME = 3
_SOURCES = ("heading", "linked_data", "mark")


def columns_for(records: Sequence[Cells], topic: Topic | None) -> tuple[Column, ...]:
    topic = topic or ANY_GOODS
    samples: dict[Place, list[list[str]]] = {}
    for cells in records:
        for place, texts in cells.items():
            samples.setdefault(place, []).append(texts)
    named = [_with_date_order(each, samples) for each in named_columns(list(samples), topic)]
    named = [each for each in named if _fits(each, samples, records)]
    named.sort(key=lambda each: _rank(each, samples, len(records)))
    columns = _those_that_add(named, records)
    unexplained = _unexplained(samples, records, columns)
    fields = {each.type: each for each in main_fields(topic)}
    # The types that are surest by their shape take their places first.
    for kind in ("isbn", "price", "salary", "date", "year", "place", "person", "organisation"):
        if not (field := fields.get(kind)):
            continue
        own = [each for each in columns if each.name.startswith(field.name)]
        if own and not all(map(_is_list_price, own)):
            continue
        shaped = shaped_columns(field, unexplained, len(records))
        found = _those_that_add((_with_date_order(each, samples) for each in shaped), records)
        if not found and kind == "organisation" and any(c.type == "place" for c in columns):
            found = list(filter(None, [column_beside(field, unexplained, len(records))]))
        columns = [*(c for c in columns if c not in own), *found, *own]
        unexplained = _unexplained(unexplained, records, found)
    return tuple(columns)


def _with_date_order(column: Column, samples: Samples) -> Column:
    """One 26/02/2004 tells how to read a column's 03/04/2004."""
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
    is_wording = is_link and all(phrases("labels", "not_a_name").find(each[0]) for each in texts)
    return not is_wording and fmean(len(each[0]) for each in texts) < 100


def _is_list_price(column: Column) -> bool:
    return column.type == "price" and bool(phrases("labels", "former_price").find(column.key))


def _rank(column: Column, samples: Samples, count: int) -> tuple[float, ...]:
    texts = samples[column.source, column.key]
    length = fmean(len(each[0]) for each in texts)
    return (
        _is_list_price(column),
        _SOURCES.index(column.source),
        column.type == "price" and not phrases("labels", "current_price").find(column.key),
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
    """Less the pieces that show what `columns` read."""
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
