"""Which field of a topic a heading, a key or a name in the markup stands for."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal

from formhunter.common.text import name_words
from formhunter.common.word_lists import entry_set, phrases
from formhunter.results.attributes.cells import Place
from formhunter.results.attributes.columns import NAMED_SOURCES, Column, Pattern
from formhunter.results.attributes.reference import english_label
from formhunter.topics import Topic, TopicField

Hint = Literal["label", "named", "ending", "mentioned", "other", "unrelated", "none"]
"""What a name says of a field: that it is the field's own label, a sure name for it, ends in one or
only holds one, that it names something else, that it is about the value (its ID), or nothing."""

_SHAPE_OF: dict[str, Pattern] = {"person": "person", "place": "locality", "year": "lone_year"}
_MOST_WORDS = 8


def main_fields(topic: Topic) -> list[TopicField]:
    """Of each type, the field that a value belongs to when only its type is known."""
    ranked = sorted(topic.fields, key=lambda each: (not each.is_common, each.priority))
    return list({f.type: f for f in reversed(ranked) if not (f.is_title or f.is_prose)}.values())


def named_columns(places: Sequence[Place], topic: Topic) -> Iterator[Column]:
    """A column for each place whose heading, key or markup names a field of the topic."""
    namer = namer_for(topic)
    return filter(None, (namer.column(place) for place in places if place[0] in NAMED_SOURCES))


@lru_cache(maxsize=16)
def namer_for(topic: Topic) -> "Namer":
    return Namer(topic)


def _markup(name: str) -> frozenset[str]:
    return entry_set("attributes", "markup", name)


class Namer:
    """Reads names for one topic, and remembers them, since all of a source's pages share them."""

    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        self._main = main_fields(topic)
        self._field_for = lru_cache(maxsize=4096)(self._labelled)
        self.column = lru_cache(maxsize=4096)(self._column)
        self.hints = lru_cache(maxsize=4096)(self._hints)

    def _labelled(self, label: str) -> TopicField | None:
        return self._topic.field_for(label) or self._topic.field_for(english_label(label) or "")

    def _column(self, place: Place) -> Column | None:
        source, key = place
        field = self._by_mark(key) if source == "mark" else self._by_heading(key)
        if field is None or field.is_title:
            return self._mentioned(key) if source == "heading" and not field else None
        if field.type == "salary":
            for side, suffix in (("lower", "min"), ("upper", "max")):
                if _markup(side).intersection(name_words(key)):
                    name = f"{field.name}_{suffix}"
                    return Column(name=name, type="number", source=source, key=key)
        return Column(name=field.name, type=field.type, source=source, key=key)

    def _hints(self, place: Place) -> dict[str, Hint]:
        """What the place's name says of the main field of each type, by the field's name."""
        source, key = place
        kind, _, name = key.partition("=") if source == "mark" else ("label", "", key)
        parts = name_words(name)[-_MOST_WORDS:]
        column = self.column(place)
        mentions = {field.name for part in parts if (field := self._by_word(part))}
        if kind == "label" and (loose := self._topic.field_for(name, loosely=True)):
            mentions.add(loose.name)
        hints: dict[str, Hint] = {}
        for field in self._main:
            is_own = column is not None and column.name == field.name
            if is_own and kind == "label" and self._field_for(name) is field:
                hints[field.name] = "label"
            elif phrases("attributes", "others", field.type).find(" ".join(parts)):
                hints[field.name] = "other"
            elif column and is_own and column.pattern == "whole":
                hints[field.name] = "named"
            elif field.name in mentions:
                # A name is respelt for sorting, but a year stays as it is.
                said = [part for part in parts if (part, field.type) != ("sort", "year")]
                is_about = (_markup("unrelated") - {"search"}).intersection(said)
                is_last = self._by_last_word(said) is field
                hints[field.name] = (
                    "unrelated" if is_about else "ending" if is_last else "mentioned"
                )
            elif column and (column.type, field.type) == ("organisation", "year"):
                continue  # an imprint holds both
            elif column and (column.type != field.type or kind == "label"):
                hints[field.name] = "other"
        return hints

    def _mentioned(self, key: str) -> Column | None:
        """A heading such as "Main author, editor, etc." counts if its values have the shape."""
        field = self._topic.field_for(key, loosely=True)
        if not field or _markup("unrelated").intersection(name_words(key)):
            return None
        pattern = _SHAPE_OF.get(field.type)
        return pattern and Column(name=field.name, type=field.type, key=key, pattern=pattern)

    def _by_heading(self, key: str) -> TopicField | None:
        if field := self._field_for(key):
            return field
        # The outer keys of a long path only say where the record's data is kept.
        path, key = " ".join(name_words(key)), ".".join(key.split(".")[-2:])
        parts = name_words(key)
        said = parts[:-2] if parts[-2:] in (["with", "tax"], ["with", "vat"]) else parts
        if _markup("unrelated").intersection(said) or "type" in parts[-1:]:
            return None
        outer, _, inner = key.rpartition(".")
        field = self._field_for(outer)
        if field and field.type == "salary":
            is_bound = name_words(inner)[:1] in (["min"], ["max"], ["from"], ["to"])
            return field if is_bound else None
        if phrases("attributes", "labels", "other_amount").find(path):
            return None
        if field := self._price(parts) or (self._field_for(inner) if outer else None):
            is_inner_name = field.is_title or field.type == "text"
            if not is_inner_name:
                return field
        field = self._by_last_word(parts) if len(parts) < 4 else None
        is_loose = field and (field.type not in ("price", "isbn", "salary")) and len(parts) > 1
        is_minor = field and field.type == "price" and _markup("minor_units").intersection(parts)
        return None if is_minor or (is_loose and not outer) else field

    def _price(self, parts: list[str]) -> TopicField | None:
        """The field of a key such as `priceSales` or `prices.current.value`."""
        for at, part in reversed(list(enumerate(parts))):
            if (field := self._by_word(part)) and field.type == "price" and part != "amount":
                allowed = _markup("fillers") | _markup("after_price")
                is_plain = allowed.issuperset(parts[at + 1 :])
                return field if is_plain and _markup("minor_units").isdisjoint(parts) else None
        return None

    def _by_mark(self, key: str) -> TopicField | None:
        kind, _, name = key.partition("=")
        if kind == "label":
            return self._field_for(name)
        parts = name_words(name)
        unrelated = _markup("unrelated").intersection(parts) - {"search"}
        if unrelated or len(parts) > _MOST_WORDS or not (field := self._by_last_word(parts)):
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
        telling = [part for part in parts if part not in _markup("fillers") and not part.isdigit()]
        if not telling or len(telling[-1]) < 3:
            return self._field_for(" ".join(telling[-2:])) if len(telling) > 1 else None
        return self._field_for(" ".join(telling[-2:])) or self._by_word(telling[-1])

    def _by_word(self, word: str) -> TopicField | None:
        return self._field_for(word) or next(
            (f for f in self._main if word in entry_set("attributes", "marks", f.type)), None
        )
