"""Choosing the columns of a source, by their names and by their values."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from formhunter.common.text import name_words
from formhunter.common.times import shows_day_first
from formhunter.common.values import ISBN
from formhunter.common.word_lists import entry_set, phrases
from formhunter.results.attributes.candidates import PATTERNS, Sample
from formhunter.results.attributes.cells import Cells, Place
from formhunter.results.attributes.choosing import MOST_PER_NAME, Weights, choose, fitted_weights
from formhunter.results.attributes.columns import JOINER, NAMED_SOURCES, Column, Pattern, Source
from formhunter.results.attributes.naming import main_fields, named_columns, namer_for
from formhunter.results.attributes.reading import fields_from
from formhunter.topics import Topic, TopicField
from formhunter.topics.model import ValueType

_ANY_GOODS = Topic("", fields=(TopicField("price", "price"), TopicField("isbn", "isbn")))
_TELLING = {"person": 3, "organisation": 2, "place": 2, "year": 1}
Samples = Mapping[Place, list[list[str]]]
"""For each place, its texts in each record that has it."""
# The types that their shape alone tells: where to look, for what, and in what share of the records.
_SHAPES: dict[ValueType, tuple[Source, Pattern, float]] = {
    "isbn": ("text", "isbn", 0.01),
    "price": ("text", "money", 0.3),
    "salary": ("any_piece", "pay", 0.1),
    "date": ("piece", "lone_date", 0.4),
}


def columns_for(
    records: Sequence[Cells],
    topic: Topic | None,
    proven: Sequence[Column] = (),
    weights: Weights | None = None,
    *,
    only_plain: bool = False,
) -> tuple[Column, ...]:
    """The columns that read these records. Those `proven` are kept, and have no rivals.

    Names and years are chosen by `weights`, or else by the fitted ones. Other attributes are chosen
    by their names, and failing that by their shapes. `only_plain` leaves out the names and years
    that only their position, and so only the topic, would tell.
    """
    topic = topic or _ANY_GOODS
    samples: dict[Place, list[list[str]]] = {}
    for cells in records:
        for place, texts in cells.items():
            samples.setdefault(place, []).append(texts)
    settled = {each.name for each in proven}
    taken = {(each.source, each.key) for each in proven if each.pattern == "whole"}
    fields = [each for each in main_fields(topic) if each.name not in settled]
    weighed = [each for each in fields if each.type in PATTERNS]
    settled |= {each.name for each in weighed}
    named = [
        _with_date_order(each, samples)
        for each in named_columns([place for place in samples if place not in taken], topic)
        if each.name not in settled
    ]
    named = [c for c in named if _fits(c, samples, records) and not _dates_else(c, records)]
    named.sort(key=lambda each: _rank(each, samples, records))
    columns = [*(_with_date_order(c, samples) for c in proven), *_those_that_add(named, records)]
    for field in (each for each in fields if each.type in _SHAPES):
        own = [each for each in columns if each.name.startswith(field.name)]
        if all(map(_is_list_price, own)):
            shaped = _shaped_columns(field, _unexplained(samples, records, columns), len(records))
            shaped = (each for each in shaped if not _dates_else(each, records))
            found = _those_that_add((_with_date_order(each, samples) for each in shaped), records)
            columns = [*(c for c in columns if c not in own), *found, *own]
    if weighed:
        sample = Sample(records, topic)
        candidates = (each for field in weighed for each in sample.candidates(field))
        free = (c for c in candidates if (c.column.source, c.column.key) not in taken)
        free = (each for each in free if each.is_plain or not only_plain)
        columns = [*choose(free, weights or fitted_weights()), *columns]
    for field in (each for each in weighed if each.type == "place"):
        columns = _with_whole_place(field, columns, samples, topic)
    # A labelled column that is empty on these pages may be filled on later ones.
    namer, found_names = namer_for(topic), {each.name for each in columns}
    empty = {
        each.name: each
        for each in named_columns([place for place in samples if place[0] == "heading"], topic)
        if each.name not in found_names
        and (each.source, each.key) not in taken
        and namer.hints((each.source, each.key)).get(each.name) == "label"
    }
    return (*columns, *empty.values())


def plain_columns(records: Sequence[Cells], topics: Sequence[Topic]) -> tuple[Column, ...]:
    """For records of no known topic, the prices, and the names and years that they plainly show.

    These are named as in the topic that explains the most of them.
    """
    goods = {f.type: f for topic in (_ANY_GOODS, *topics) for f in topic.fields}
    sold = tuple(goods[each.type] for each in _ANY_GOODS.fields)
    parts = (
        replace(topic, fields=(*(f for f in topic.fields if f.type in PATTERNS), *sold))
        for topic in topics
    )
    return max(
        (columns_for(records, part, only_plain=True) for part in parts),
        key=lambda columns: sum(_TELLING.get(kind, 0) for kind in {c.type for c in columns}),
        default=None,
    ) or columns_for(records, None)


def _with_whole_place(
    field: TopicField, columns: list[Column], samples: Samples, topic: Topic
) -> list[Column]:
    """The columns, with one that makes the place of its parts if no other gives all of it."""
    order = [each.name for each in topic.fields if each.type == "place" and each is not field]
    firsts = {each.name: each for each in reversed(columns)}
    parts = [firsts[name] for name in order if name in firsts]
    own = [each for each in columns if each.name == field.name]
    part_texts = [text for each in parts for (text, *_) in samples.get((each.source, each.key), ())]
    # The place inside an employer's object is its seat, if the record has a town of its own.
    holders = (topic.field_for(each.key.rpartition(".")[0]) for each in own[:1])
    is_seat = any(each and each.type == "organisation" for each in holders)
    if own and not (is_seat and parts and "." not in parts[0].key):
        texts = [text for each in samples[own[0].source, own[0].key] for text in each[:1]]
        if not set(part_texts).issuperset(texts):
            return columns
    if not parts or parts[0].name != order[0]:
        return columns
    whole = parts[0].model_copy(update={"name": field.name})
    # A page that labels the town apart shows it as the place; data has no such layout.
    is_data = whole.source == "linked_data" or not any(text for (text,) in samples["text", ""])
    if is_data and len(parts) > 1:
        key = JOINER.join(each.key for each in parts if each.source == whole.source)
        whole = Column(name=field.name, type="place", source="joined", key=key)
    return [*(each for each in columns if each not in own), whole, *own]


def _with_date_order(column: Column, samples: Samples) -> Column:
    """The column with its order of day and month: 26/02/2004 tells how to read 03/04/2004."""
    if column.type == "date":
        texts = samples.get((column.source, column.key), ())
        orders = {shows_day_first(text) for each in texts for text in each} - {None}
        if len(orders) == 1:
            pattern = "day_first" if orders.pop() else "month_first"
            return column.model_copy(update={"pattern": pattern})
    return column


def _dates_else(column: Column, records: Sequence[Cells]) -> bool:
    """Whether a date's name, heading or first words say that it is of a closing or the like."""
    if column.type != "date":
        return False
    is_other, place = phrases("attributes", "others", "date").find, (column.source, column.key)
    if column.source in NAMED_SOURCES and is_other(" ".join(name_words(column.key))):
        return True
    votes = []
    for cells in (cells for cells in records if cells.get(place)):
        text = cells[place][0]
        labels = [re.split(r"\d", text)[0]]
        if column.source not in NAMED_SOURCES:
            names = (k for (s, k), shown in cells.items() if s in NAMED_SOURCES and text in shown)
            labels += (" ".join(name_words(name)) for name in names)
        votes.append(any(map(is_other, labels)))
    return 2 * sum(votes) > len(votes)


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
    # "More in this series" links to a series too.
    is_link = column.key.startswith(("href=", "icon=", "title=", "aria-label="))
    is_wording = is_link and all(
        phrases("attributes", "labels", "not_a_name").find(each[0]) for each in texts
    )
    return not is_wording and fmean(len(each[0]) for each in texts) < 100


def _is_price_of(kind: str, column: Column) -> bool:
    name = " ".join(name_words(column.key))
    return column.type == "price" and bool(phrases("attributes", "labels", kind).find(name))


def _is_list_price(column: Column) -> bool:
    """Whether the column's name says that another price may be the one to pay."""
    return _is_price_of("former_price", column) or _is_price_of("other_offer", column)


def _follows_list_label(column: Column, records: Sequence[Cells]) -> bool:
    """Whether words such as "List:" stand before the sum in the markup."""
    for cells in records if column.type == "price" and column.source == "mark" else ():
        for text in cells.get((column.source, column.key), ())[:1]:
            before, found, _ = cells["text", ""][0].partition(text)
            label = re.split(r"[\d\n]", before)[-1]
            if found and phrases("attributes", "labels", "former_price").find(label):
                return True
    return False


def _rank(column: Column, samples: Samples, records: Sequence[Cells]) -> tuple[float, ...]:
    """The order in which columns of one name are tried, the lowest first."""
    texts = samples[column.source, column.key]
    length = fmean(len(each[0]) for each in texts)
    return (
        # Data gives nought for a price that does not apply.
        column.type == "price" and not any(re.search("[1-9]", each[0]) for each in texts),
        _is_list_price(column),
        # Beside a list price, a shop's price is the one to pay even if it is called "retail".
        _is_list_price(column) and "list" in name_words(column.key),
        NAMED_SOURCES.index(column.source),
        _follows_list_label(column, records),
        column.type == "price"
        and not entry_set("attributes", "markup", "upper").isdisjoint(name_words(column.key)),
        column.type == "price" and not _is_price_of("current_price", column),
        column.key.startswith(("href=", "icon=", "attribute=")),
        2 * len(texts) < len(records),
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
            if sum(each.name == column.name for each in kept) < MOST_PER_NAME:
                kept.append(column)
            missing[column.name] = after
        if not after and column.source not in NAMED_SOURCES:
            break
    return kept


def _unexplained(samples: Samples, records: Sequence[Cells], columns: Sequence[Column]) -> Samples:
    """The samples, less the pieces that show what `columns` read."""
    places = [(c.source, c.key) for c in columns if c.source in (*NAMED_SOURCES, "piece")]
    taken = {text for cells in records for place in places for text in cells.get(place, ())}
    return {
        place: texts
        for place, texts in samples.items()
        if place[0] != "piece"
        or 2 * sum(each[0].rpartition(": ")[2] in taken for each in texts) <= len(texts)
    }


def _shaped_columns(field: TopicField, samples: Samples, count: int) -> Iterator[Column]:
    """The columns in which enough of `count` records have the shape of the field's type."""
    source, pattern, share = _SHAPES[field.type]
    needed = max(share * count, 1)
    if field.type == "price" and not any(text for (text,) in samples.get(("text", ""), ())):
        source = "any_piece"  # data has no text
    for (kind, key), texts in samples.items():
        if kind == source and len(texts) >= needed:
            column = Column(name=field.name, type=field.type, source=kind, key=key, pattern=pattern)
            if sum(bool(fields_from(column, each)) for each in texts) >= needed:
                yield column
        elif field.type == "isbn" and kind in ("heading", "piece"):
            # Ten bare digits pass the check by chance one time in eleven, but a column does not.
            found = {ISBN.parse(each[0]) if len(each[0]) < 14 else None for each in texts}
            if len(found - {None}) >= max(3, 0.8 * len(texts)):
                yield Column(name=field.name, type="isbn", source=kind, key=key)
