"""The keys of a topic file, and how they become a `Topic`."""

import re
from collections.abc import Mapping
from importlib.resources.abc import Traversable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationError

from formhunter.errors import InputError
from formhunter.resources import word_lists
from formhunter.text import fold, squash
from formhunter.topics.model import Concept, Topic, TopicField, ValueType

FORMAT = 1


def _as_list(value: object) -> object:
    if isinstance(value, str):
        return [squash(entry) for entry in re.split("[,，、\n]", value) if entry.strip()]
    if isinstance(value, list):
        return [str(entry) if type(entry) is int else entry for entry in value]
    return value


def _by_language(value: object) -> object:
    return {"en": value} if isinstance(value, str | list) else value


_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Words = Annotated[list[_Text], BeforeValidator(_as_list)]
_Thesaurus = Annotated[dict[str, _Words], BeforeValidator(_by_language)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Vocabulary(_Table):
    core: _Thesaurus = {}
    related: _Thesaurus = {}


class _Concept(_Table):
    parent: _Text | None = None
    terms: _Thesaurus = {}


class _Field(_Table):
    type: ValueType = "text"
    synonyms: _Thesaurus = {}
    values: _Words = []
    priority: int = 100
    parent: _Text | None = None
    within: dict[str, _Text] = {}
    common: bool = False
    title: bool = False
    identifies: bool = False


class _Forms(_Table):
    keyword_fields: _Words = []
    non_query_words: _Words = []


class _File(_Table):
    format: int
    name: _Text
    parents: _Words = []
    schema_types: _Words = []
    overlaps: _Words = []
    forms: _Forms = _Forms()
    vocabulary: _Vocabulary = _Vocabulary()
    query_words: _Thesaurus = {}
    concepts: dict[str, _Concept] = {}
    fields: dict[str, _Field] = {}


def topic_from(tables: Mapping[str, Any], folder: Traversable | None = None) -> Topic:
    """Raises `InputError`, whose message starts with the key at fault."""
    file = _validated(tables)
    _depths("fields", file.fields)
    depths = _depths("concepts", file.concepts)
    titles = [name for name, each in file.fields.items() if each.title]
    if len(titles) > 1:
        raise InputError(f"fields.{titles[1]}.title: {titles[0]} is already the title")
    if len(set(map(fold, file.fields))) < len(file.fields):
        raise InputError("fields: two names differ only in letter case or accents")
    kinds = word_lists("other_topics")
    if unknown := [kind for kind in file.overlaps if kind not in kinds]:
        raise InputError(f"overlaps: there is no kind {unknown[0]!r}; use {', '.join(kinds)}")
    return Topic(
        name=file.name,
        parents=tuple(file.parents),
        core_terms=_flat(file.vocabulary.core),
        related_terms=_flat(file.vocabulary.related),
        concepts=tuple(
            Concept(name, _flat(each.terms), each.parent, depths[name])
            for name, each in file.concepts.items()
        ),
        fields=tuple(_field(name, each) for name, each in file.fields.items()),
        query_words={code.lower(): tuple(found) for code, found in file.query_words.items()},
        schema_types=tuple(file.schema_types),
        overlaps=tuple(file.overlaps),
        keyword_fields=tuple(file.forms.keyword_fields),
        non_query_words=tuple(file.forms.non_query_words),
        folder=folder,
    )


def _validated(tables: Mapping[str, Any]) -> _File:
    if tables.get("format", FORMAT) not in (FORMAT, str(FORMAT)):
        raise InputError(f"format: this release reads format {FORMAT}, not {tables['format']!r}")
    try:
        return _File.model_validate(tables)
    except ValidationError as error:
        fault = error.errors()[0]
        plain = {
            "extra_forbidden": "unknown key",
            "missing": "this key is required",
            "model_type": "should be a table",
        }
        key = ".".join(map(str, fault["loc"]))
        raise InputError(f"{key}: {plain.get(fault['type'], fault['msg'])}") from None


def _depths(table: str, entries: Mapping[str, _Concept | _Field]) -> dict[str, int]:
    depths: dict[str, int] = {}
    for name in entries:
        chain: dict[str, None] = {}
        step: str | None = name
        while step is not None and step not in depths:
            chain[step] = None
            parent = entries[step].parent
            if parent is not None and parent not in entries:
                raise InputError(f"{table}.{step}.parent: there is no {table}.{parent}")
            if parent in chain:
                raise InputError(f"{table}.{step}.parent: the parents form a circle")
            step = parent
        first = 1 if step is None else depths[step] + 1
        depths.update((link, depth) for depth, link in enumerate(reversed(chain), first))
    return depths


def _field(name: str, entry: _Field) -> TopicField:
    return TopicField(
        name=name,
        type=entry.type,
        synonyms=_flat(entry.synonyms),
        values=tuple(entry.values),
        priority=entry.priority,
        parent=entry.parent,
        within=entry.within,
        is_common=entry.common,
        is_title=entry.title,
        identifies=entry.identifies,
    )


def _flat(thesaurus: Mapping[str, list[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(term for terms in thesaurus.values() for term in terms))
