"""Columns that the site names: by a heading, a key, structured data or its markup."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from formhunter.results.attributes.cells import Place
from formhunter.results.attributes.columns import Column, Pattern
from formhunter.results.attributes.vocabulary import phrases, word_set
from formhunter.text import name_words
from formhunter.topics import Topic, TopicField

_SHAPE_OF: dict[str, Pattern] = {"person": "person", "place": "locality", "year": "lone_year"}


def main_fields(topic: Topic) -> list[TopicField]:
    """Of each type, the field that a value belongs to when only its type is known."""
    ranked = sorted(topic.fields, key=lambda each: (not each.is_common, each.priority))
    return list({f.type: f for f in reversed(ranked) if not f.is_title}.values())


def named_columns(places: Sequence[Place], topic: Topic) -> Iterator[Column]:
    namer = _namer(topic)
    for source, key in places:
        if source in ("heading", "linked_data", "mark") and (column := namer.column((source, key))):
            yield column


class _Namer:
    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        self._main = main_fields(topic)
        self._field_for = lru_cache(maxsize=4096)(topic.field_for)
        self.column = lru_cache(maxsize=4096)(self._column)

    def _column(self, place: Place) -> Column | None:
        source, key = place
        field = self._by_mark(key) if source == "mark" else self._by_heading(key)
        if field is None or field.is_title:
            return self._mentioned(key) if source == "heading" and not field else None
        if field.type == "salary":
            for side, suffix in (("lower", "min"), ("upper", "max")):
                if word_set("markup", side).intersection(name_words(key)):
                    name = f"{field.name}_{suffix}"
                    return Column(name=name, type="number", source=source, key=key)
        return Column(name=field.name, type=field.type, source=source, key=key)

    def _mentioned(self, key: str) -> Column | None:
        """A heading such as "Main author, editor, etc." counts if its values have the shape."""
        field = self._topic.field_for(key, loosely=True)
        if not field or word_set("markup", "unrelated").intersection(name_words(key)):
            return None
        pattern = _SHAPE_OF.get(field.type)
        return pattern and Column(name=field.name, type=field.type, key=key, pattern=pattern)

    def _by_heading(self, key: str) -> TopicField | None:
        parts = name_words(key)
        if field := self._field_for(key):
            return field
        if word_set("markup", "unrelated").intersection(parts) or "type" in parts[-1:]:
            return None
        outer, _, inner = key.rpartition(".")
        field = self._field_for(outer.partition(".")[0])
        if field and field.type == "salary":
            is_bound = name_words(inner)[:1] in (["min"], ["max"], ["from"], ["to"])
            return field if is_bound else None
        if field and field.type == "place" and self._by_last_word(name_words(inner)) is field:
            return field
        field = self._by_last_word(parts) if len(parts) < 4 else None
        is_other = phrases("labels", "other_amount").find(key)
        is_loose = field and (field.type not in ("price", "isbn", "salary")) and len(parts) > 1
        return None if is_other or (is_loose and not outer) else field

    def _by_mark(self, key: str) -> TopicField | None:
        kind, _, name = key.partition("=")
        parts = name_words(name)
        unrelated = word_set("markup", "unrelated").intersection(parts) - {"search"}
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
        fillers = word_set("markup", "fillers")
        telling = [part for part in parts if part not in fillers and not part.isdigit()]
        if not telling or len(telling[-1]) < 3:
            return self._field_for(" ".join(telling[-2:])) if len(telling) > 1 else None
        field = self._field_for(" ".join(telling[-2:])) or self._field_for(telling[-1])
        return field or next(
            (f for f in self._main if telling[-1] in word_set("marks", f.type)), None
        )


_namer = lru_cache(maxsize=16)(_Namer)
