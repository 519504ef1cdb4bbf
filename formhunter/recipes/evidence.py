"""Evidence for the names of a source's columns: its form, its record pages and other sources."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from propcache import cached_property

from formhunter.common.text import is_unspaced, text_key, words
from formhunter.filling import Query
from formhunter.filling.controls import fits, label_and_count, real_options
from formhunter.page import Page
from formhunter.recipes.model import RecipeField
from formhunter.results.attributes import Column, Known, learn_columns, sample_of
from formhunter.results.attributes.cells import Cells, Place
from formhunter.results.attributes.names import is_name
from formhunter.results.attributes.naming import named_columns
from formhunter.results.attributes.reading import fields_from, read_cells
from formhunter.results.model import Probe, Record, Value
from formhunter.results.stated_values import stated_values
from formhunter.results.topic import record_pages_by_record
from formhunter.topics import Topic, TopicField

_ECHO = 0.8
_RIVALS = 2
_NAME_TYPES = ("person", "organisation", "place")
_NAMING_SOURCES = ("heading", "linked_data", "mark")


@dataclass(frozen=True, slots=True, eq=False)
class _Listed:
    """A record of a probe's list."""

    query: Query
    record: Record
    texts: Mapping[Place, str]
    """Of its cells and of the pieces of its lines."""
    read: Mapping[str, Value]
    """Its attributes, as they are read without evidence."""

    @property
    def key(self) -> str:
        return self.record.url or self.record.title


_Fact = tuple[_Listed, TopicField, Value]


@dataclass(frozen=True, slots=True)
class Question:
    """A value of an unnamed column, typed into a field. If the answer echoes it, they are one."""

    field: TopicField
    place: Place
    query: Query
    controls: tuple[Query, ...]
    """The record's title, and its other names, in the same field.

    If one finds anything, the field searches more than one column and so names none.
    """

    def is_echoed_by(self, probe: Probe) -> bool:
        return _echoes(probe.result_page.records, self.query.words)


class ColumnEvidence:
    """What can be known of the attributes in a source's lists, and what is worth a request."""

    def __init__(
        self,
        asked: Iterable[tuple[Query, Probe]],
        fields: Sequence[RecipeField],
        topic: Topic,
        proven: Known | None = None,
    ) -> None:
        """`asked` are the queries that found records, and `fields` those of the form."""
        self._lists = [(query, probe) for query, probe in asked if probe.result_page.is_list]
        self._fields = fields
        self.topic = topic
        self.proven = proven or {}

    def has_unnamed_column(self) -> bool:
        """Whether a column shows names that nothing reads, while a field for names is open."""
        return bool(self._open_fields and self._unnamed)

    def record_links(self) -> list[str]:
        """The links of records that differ in the first unnamed column."""
        place = self._unnamed[0]
        links = {e.texts[place]: e.record.url for e in reversed(self._listed) if place in e.texts}
        return list(dict.fromkeys(filter(None, links.values())))

    def with_known(self, record_pages: Sequence[Page], elsewhere: Known) -> "ColumnEvidence":
        """This evidence with the known values that the columns do not yet read rightly.

        `elsewhere` has the attributes of other sources' records, by the `text_key` of their titles.
        """
        facts = [
            *self._stated(record_pages),
            *self._echoed(),
            *self._offered(),
            *self._recalled(elsewhere),
        ]
        facts = [fact for fact in facts if self._is_usable(*fact)]
        # A guess that the evidence bears out stays, since its pattern also keeps wrong values out.
        doubt: Counter[str] = Counter()
        for listed, field, value in facts:
            doubt[field.name] += -1 if self._is_read(listed, field, value) else 1
        known: dict[str, dict[str, Value]] = {}
        for listed, field, value in facts:
            if doubt[field.name] > 0:
                known.setdefault(listed.key, {}).setdefault(field.name, value)
        return self._with(known)

    def questions(self) -> Iterator[Question]:
        """For each open field that the form can search, a question for each unnamed column."""
        for field in self._open_fields:
            for place in self._unnamed:
                asked = (self._question(field, place, each) for each in self._listed)
                if question := next(filter(None, asked), None):
                    yield question

    def proven_by(self, questions: Iterable[Question]) -> "ColumnEvidence":
        """This evidence with the values in the columns that these questions have named."""
        known = {key: dict(values) for key, values in self.proven.items()}
        for question in questions:
            for each in self._listed:
                if value := _value_at(question.place, each, question.field):
                    known.setdefault(each.key, {})[question.field.name] = value
        return self._with(known)

    def _with(self, proven: Known) -> "ColumnEvidence":
        if proven == self.proven:
            return self
        return ColumnEvidence(self._lists, self._fields, self.topic, proven)

    @cached_property
    def _samples(self) -> list[list[Cells]]:
        return [sample_of(probe.answer.page, probe.result_page) for _, probe in self._lists]

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        """The columns of all the lists, as the proven values name them."""
        listings = [(probe.answer.page, probe.result_page) for _, probe in self._lists]
        return learn_columns(listings, self.topic, self.proven, self._samples)

    @cached_property
    def _listed(self) -> list[_Listed]:
        listed = []
        for (query, probe), sample in zip(self._lists, self._samples, strict=True):
            for record, cells in zip(probe.result_page.records, sample, strict=False):
                texts = {
                    place: shown[0]
                    for place, shown in cells.items()
                    if place[0] in ("heading", "piece") and shown and shown[0] != record.title
                }
                read = read_cells(self.columns, probe.answer.page, record, cells).fields
                names = {column.name for column in self.columns} & set(read)
                listed.append(_Listed(query, record, texts, {name: read[name] for name in names}))
        return listed

    @cached_property
    def _settled(self) -> set[str]:
        """The names of the columns that are no guess."""
        return {
            column.name
            for column in self.columns
            if column.source in _NAMING_SOURCES
            or column.type in ("price", "salary", "isbn")
            or any(column.name in values for values in self.proven.values())
        }

    @cached_property
    def _open_fields(self) -> list[TopicField]:
        """Of each type of name with no settled column, the main field. Unread ones come first."""
        ranked = sorted(self.topic.fields, key=lambda each: (not each.is_common, each.priority))
        main = {each.type: each for each in reversed(ranked) if not each.is_title}
        taken = {each.type for each in ranked if each.name in self._settled}
        guessed = {column.name for column in self.columns}
        fields = [main[kind] for kind in _NAME_TYPES if kind in main and kind not in taken]
        return sorted(fields, key=lambda field: field.name in guessed)

    @cached_property
    def _unnamed(self) -> list[Place]:
        """The places that show various names in most records, and that no column reads."""
        unread: dict[Place, list[str]] = {}
        for each in self._listed:
            for place, text in each.texts.items():
                if is_name(text) and not any(_overlap(text, v) for v in each.read.values()):
                    unread.setdefault(place, []).append(text)
        # A table's cell is a piece of its row too.
        distinct = {tuple(texts): place for place, texts in reversed(unread.items())}
        return [
            place
            for texts, place in reversed(distinct.items())
            if 2 * len(texts) > len(self._listed) and len(set(texts)) > 2
        ]

    def _stated(self, record_pages: Sequence[Page]) -> Iterator[_Fact]:
        records = [each.record for each in self._listed]
        for record, page in record_pages_by_record(records, record_pages):
            listed = next(each for each in self._listed if each.record is record)
            for stated in stated_values(page, record.title):
                place: Place = (
                    "linked_data" if stated.kind == "structured" else "heading",
                    stated.name,
                )
                for column in named_columns([place], self.topic):
                    value = fields_from(column, [stated.text]).get(column.name)
                    if value and (field := self.topic.field_named(column.name)):
                        yield listed, field, value

    def _echoed(self) -> Iterator[_Fact]:
        """The words of each probe that asked one field, and whose records show them."""
        for query, probe in self._lists:
            field = self._asked_field(query)
            if field and _echoes(probe.result_page.records, query.words):
                yield from ((e, field, query.words) for e in self._listed if e.query is query)

    def _offered(self) -> Iterator[_Fact]:
        """The texts of a column that mostly shows the options of a field. They need no query."""
        for offering in self._fields:
            field = self.topic.field_named(offering.meaning.field)
            if not (field and offering.options and field.type in (*_NAME_TYPES, "text")):
                continue
            labels = {text_key(label_and_count(o)[0]) for o in real_options(offering.control)}
            found = [
                (each, field, part)
                for each in self._listed
                for text in dict.fromkeys(each.texts.values())
                if text_key(part := text) in labels
                or text_key(part := text.split(",")[0]) in labels
            ]
            if 2 * len({each for each, _, _ in found}) > len(self._listed):
                yield from found

    def _recalled(self, elsewhere: Known) -> Iterator[_Fact]:
        for each in self._listed:
            for name, value in elsewhere.get(text_key(each.record.title), {}).items():
                field = self.topic.field_named(name)
                if field and field.type in (*_NAME_TYPES, "year"):
                    yield each, field, value

    def _is_usable(self, listed: _Listed, field: TopicField, value: Value) -> bool:
        """Whether the record shows the value, and no settled column is at stake."""
        settled = (text for name, text in listed.read.items() if name in self._settled)
        if (
            field.is_title
            or field.name in self._settled
            or any(_overlap(value, v) for v in settled)
        ):
            return False
        # "Leeds, England" has a country in it, and is none.
        if field.type == "text" or any(each.parent == field.name for each in self.topic.fields):
            return text_key(str(value)) in map(text_key, listed.texts.values())
        return field.type not in _NAME_TYPES or _shows(listed.record, str(value))

    def _is_read(self, listed: _Listed, field: TopicField, value: Value) -> bool:
        """Whether a column already gives the value. Any field for a place will do for another."""
        places = [each.name for each in self.topic.fields if each.type == "place"]
        names = places if field.type == "place" else [field.name]
        return any(_overlap(value, listed.read[name]) for name in names if name in listed.read)

    def _asked_field(self, query: Query) -> TopicField | None:
        meaning = next((f.meaning for f in self._fields if f.name == query.field), None)
        return (
            self.topic.field_named(meaning.field) if meaning and meaning.kind == "field" else None
        )

    def _question(self, field: TopicField, place: Place, listed: _Listed) -> Question | None:
        text, title = str(_value_at(place, listed, field) or "").split(";")[0], listed.record.title
        others = [each.record for each in self._listed if each.query is listed.query]
        # A field that is ignored gives the same list again, which must not pass for an echo.
        if not text or _overlap(text, title) or _echoes(others, text):
            return None
        for each in self._fields:
            meaning, values = each.meaning, dict(listed.query.values)
            box = each if meaning.kind == "field" and meaning.field == field.name else None
            if field.name in meaning.choices:
                values[each.name] = meaning.choices[field.name]
                box = next((f for f in self._fields if f.name == meaning.partner), None)
            if box and box.is_text_box and fits(text, box.control):
                texts = (text, title, *self._rivals(field, text, listed)[:_RIVALS])
                query, *controls = (Query({**values, box.name: t}, t, box.name) for t in texts)
                return Question(field, place, query, tuple(controls))
        return None

    def _rivals(self, field: TopicField, text: str, listed: _Listed) -> list[str]:
        """The record's other names that might be the field's value, the present guess first."""
        unnamed = (_value_at(place, listed, field) for place in self._unnamed)
        names = (
            str(each).split(";")[0] for each in (listed.read.get(field.name), *unnamed) if each
        )
        return [name for name in dict.fromkeys(names) if not _overlap(name, text)]


def _value_at(place: Place, listed: _Listed, field: TopicField) -> Value | None:
    column = Column(name=field.name, type=field.type, source=place[0], key=place[1])
    texts = [listed.texts[place]] if place in listed.texts else []
    return fields_from(column, texts).get(field.name)


def _overlap(one: Value, other: Value) -> bool:
    """Whether all the words of one value are in the other."""
    first, second = set(words(str(one))), set(words(str(other)))
    return bool(first and second) and (first <= second or second <= first)


def _shows(record: Record, value: str) -> bool:
    """Whether the record has the value, or its first part: a list often leaves out the rest."""
    shown, wanted = text_key(record.text), words(value.split(";")[0].split(",")[0])
    return bool(wanted) and all(
        word in shown if is_unspaced(word) else f" {word} " in f" {shown} " for word in wanted
    )


def _echoes(records: Sequence[Record], value: str) -> bool:
    return bool(records) and sum(_shows(each, value) for each in records) >= _ECHO * len(records)
