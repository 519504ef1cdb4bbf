"""Finding and reading topic packs: a folder with a topic.toml and its seed lists."""

import os
import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationError
from w3lib.encoding import read_bom

from formhunter.common.errors import InputError
from formhunter.common.resources import data_path
from formhunter.common.text import fold, squash
from formhunter.common.word_lists import word_lists
from formhunter.topics.model import Concept, Topic, TopicField, ValueType

FORMAT = 1
TOPIC_FILE = "topic.toml"
OWN_TOPICS = Path("topics")
"""Where the user's packs are known by name, under the current folder."""


@cache
def bundled_topics() -> tuple[Topic, ...]:
    return tuple(_read_topic(each / TOPIC_FILE, each) for each in _packs_in(data_path("topics")))


def known_topics(besides: Path | None = None) -> tuple[Topic, ...]:
    """The user's topics and the bundled ones that they do not replace, less the pack `besides`."""
    own: dict[str, Topic] = {}
    for folder in _packs_in(OWN_TOPICS.absolute()):
        if besides is not None and Path(str(folder)).resolve() == besides.resolve():
            continue
        topic = _read_topic(folder / TOPIC_FILE, folder)
        if (twin := own.setdefault(fold(topic.name), topic)) is not topic:
            raise InputError(f"{folder / TOPIC_FILE}: name: {twin.folder} is {twin.name} too")
    return *(each for each in bundled_topics() if fold(each.name) not in own), *own.values()


def load_topic(name_or_path: str) -> Topic:
    """A known topic by its name in any case, or the topic in a file or folder."""
    wanted, known = name_or_path.strip(), known_topics()
    for topic in known:
        if fold(topic.name) == fold(wanted):
            return topic
    # Unlike Path's, these functions take any string without raising.
    path = Path(os.path.expanduser(wanted))  # noqa: PTH111
    if wanted and os.path.isdir(path):  # noqa: PTH112
        return _read_topic(path / TOPIC_FILE, path.absolute())
    if os.path.isfile(path):  # noqa: PTH113
        return _read_topic(path, path.absolute().parent)
    names = ", ".join(topic.name for topic in known)
    raise InputError(f"No topic or topic file {wanted!r}. The known topics are {names}.")


def seeds_text(topic: Topic, which: Literal["seeds", "public"]) -> str | None:
    """The seed list beside the topic's file, if there is one."""
    if topic.folder is None:
        return None
    file = topic.folder / f"{which}.txt"
    return _read_text(file) if file.is_file() else None


def topic_from(tables: Mapping[str, Any], folder: Traversable | None = None) -> Topic:
    """The topic that a topic file's tables describe.

    Raises `InputError`, whose message starts with the key at fault.
    """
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
        site_terms=_flat(file.vocabulary.sites),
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


def _packs_in(parent: Traversable) -> list[Traversable]:
    try:
        folders = sorted(parent.iterdir(), key=lambda each: each.name) if parent.is_dir() else []
        return [each for each in folders if each.is_dir() and (each / TOPIC_FILE).is_file()]
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}") from None


def _read_topic(file: Traversable, folder: Traversable) -> Topic:
    text = _read_text(file)
    try:
        return topic_from(tomllib.loads(text), folder)
    except (ValueError, RecursionError) as error:
        raise InputError(
            squash(f"{file} is not valid TOML: {error}{_key_at(error, text)}")
        ) from None
    except InputError as error:
        raise InputError(squash(f"{file}: {error}")) from None


def _key_at(error: Exception, text: str) -> str:
    """The key on the line of a TOML error, since the parser gives only the line's number."""
    place = re.search(r"\(at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    key = re.match(r"\s*([\w.-]{1,60})\s*[=:]", line)
    return f", at the key {key[1]}" if key else ""


def _read_text(file: Traversable) -> str:
    try:
        data = file.read_bytes()
        encoding, mark = read_bom(data)
        text = data.removeprefix(mark or b"").decode(encoding or "utf-8")
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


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
    sites: _Thesaurus = {}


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
    prose: bool = False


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
        is_prose=entry.prose,
    )


def _flat(thesaurus: Mapping[str, list[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(term for terms in thesaurus.values() for term in terms))
