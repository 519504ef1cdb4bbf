"""A learned topic as a file for people to read and edit. No comment holds a site's text."""

from collections.abc import Iterable, Mapping
from typing import Any

import tomlkit
from tomlkit.items import Array, Table

from formhunter.topics.file_format import FORMAT
from formhunter.topics.learning.lesson import Lesson
from formhunter.topics.model import TopicField

_LINE = 80


def topic_text(lesson: Lesson) -> str:
    topic, language = lesson.topic, lesson.language
    file = tomlkit.document()
    file.add(tomlkit.comment("Written by `formhunter learn`. Edit it freely: see docs/topics.md."))
    file.update(format=FORMAT, name=topic.name)
    file.add(
        tomlkit.comment("Its name, and types that its records declare in schema.org or addresses.")
    )
    file.add("schema_types", _array(topic.schema_types))
    if topic.overlaps:
        file.add(tomlkit.comment("Other kinds of record whose words do not count against it."))
        file.add("overlaps", _array(topic.overlaps))
    vocabulary = {
        "core": _table(
            "Terms that seldom describe anything else. Remove any that other sites would use.",
            {language: topic.core_terms},
        ),
        "related": _table("Terms that other topics share.", {language: topic.related_terms}),
    }
    concepts = {
        concept.name: _table("Narrower terms.", {"terms": concept.terms})
        for concept in topic.concepts
    }
    forms = {"keyword_fields": topic.keyword_fields, "non_query_words": topic.non_query_words}
    file.update(
        vocabulary=vocabulary,
        query_words=_table("What to type in a keyword box, best first.", topic.query_words),
        forms=_table("Names of keyword boxes, and words of controls to leave alone.", forms),
        fields={each.name: _field(each) for each in topic.fields},
    )
    if concepts:
        file.update(concepts=concepts)
    return tomlkit.dumps(file)


def _field(field: TopicField) -> Table:
    within = tomlkit.inline_table()
    within.update(field.within)
    entries = {
        "title": field.is_title,
        "common": field.is_common,
        "identifies": field.identifies,
        "type": field.type,
        "priority": field.priority,
        "synonyms": field.synonyms,
        "values": field.values,
        "parent": field.parent,
        "within": within,
    }
    note = "Most of the forms ask for it." if field.is_common else "The results show it."
    return _table(note, {key: value for key, value in entries.items() if value})


def _table(note: str, entries: Mapping[str, Any]) -> Table:
    table = tomlkit.table()
    table.add(tomlkit.comment(note))
    for key, value in entries.items():
        table.add(key, _array(value) if isinstance(value, tuple) else value)
    return table


def _array(entries: Iterable[str]) -> Array:
    lines: list[list[str]] = [[]]
    for entry in entries:
        if sum(len(each) + 4 for each in (*lines[-1], entry)) > _LINE:
            lines.append([])
        lines[-1].append(entry)
    array = tomlkit.array()
    if len(lines) == 1:
        array.extend(lines[0])
        return array
    for line in lines:
        array.add_line(*line)
    array.add_line(indent="")
    return array
