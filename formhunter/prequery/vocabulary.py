"""What the word lists and the generated lexicon say about a name, label or caption."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from formhunter.common.resources import data_path
from formhunter.common.text import Phrases, fold, is_unspaced, name_words, text_key
from formhunter.common.word_lists import entry_set, word_lists

Tags = frozenset[str]
"""The lists that a text has words of: `search`, or `commands` with `commands:delete`."""
READING: Tags = frozenset({"search", "filters", "show"})
NO_TAGS: Tags = frozenset()

LONGEST_TEXT = 600
_SHORT_COMMAND = 2
_SHORT_WORD = 4
_SHORTEST_MODIFIER = 3
_LONGEST_ENDING = 3
_LONGEST_COMPOUND = 40
_SEARCH_LISTS = (
    "filters", "show", "keywords", "criteria", "identifiers", "collections", "any", "neutral", "go",
    "harmless", "first_verbs", "last_verbs", "results", "more", "negation", "figures", "bounds",
    "refresh", "scope",
)  # fmt: skip
_ACTION_LISTS = ("plain", "saved_name", "future", "service", "visitor", "done")
_SAFETY_TABLES = ("commands", "subjects", "private", "fields", "promises")
_COMPOUND_HEADS = frozenset(
    {"search", "collections", "criteria", "keywords", "results", "subjects"}
)
_INFLECTED = _COMPOUND_HEADS | {"filters", "show"}


class _TagIndex(NamedTuple):
    tags: Mapping[str, Tags]
    """By entry."""
    phrases: Phrases
    """The entries that are not one whole word."""
    ambiguous: frozenset[str]
    """Everyday words of some language, which count only in a short text or as its first word."""


@lru_cache(maxsize=16384)
def split(text: str) -> tuple[str, ...]:
    """The words of a name or label, as far as `LONGEST_TEXT`."""
    return tuple(name_words(text[:LONGEST_TEXT]))


@lru_cache(maxsize=16384)
def entries_in(text: str) -> Mapping[str, Tags]:
    """The listed words and phrases that `text` has, each with its tags."""
    found, known = split(text), _vocabulary()
    entries = {phrase: known.tags[phrase] for phrase in known.phrases.find_in_words(found)}
    for word in found:
        if tags := known.tags.get(word) or _tags_of_relative(word):
            entries[word] = tags | entries.get(word, NO_TAGS)
    for word in found:
        for fragment, tags in _fragments_in(word):
            entries[fragment] = tags | entries.get(fragment, NO_TAGS)
    if len(found) > _SHORT_COMMAND or any("search" in tags for tags in entries.values()):
        return {
            entry: tags
            for entry, tags in entries.items()
            if entry not in known.ambiguous or (entry == found[0] and "commands" in tags)
        }
    return entries


@lru_cache(maxsize=16384)
def tags_of(text: str) -> Tags:
    """The tags of all the listed words and phrases that `text` has."""
    return NO_TAGS.union(*entries_in(text).values())


def entry_in(text: str, tag: str) -> str | None:
    """The longest word or phrase of `text` that has `tag`."""
    return max((e for e, tags in entries_in(text).items() if tag in tags), key=len, default=None)


def tags_of_entry(entry: str) -> Tags:
    """The tags of just this word or phrase, and of none that it contains."""
    return _vocabulary().tags.get(entry, NO_TAGS)


def kind_in(tags: Tags, table: str) -> str | None:
    """The first list of one of safety.toml's tables that `tags` has."""
    if table not in tags:
        return None
    return next(str(kind) for kind in word_lists("safety")[table] if f"{table}:{kind}" in tags)


def is_exactly(text: str, action_list: str) -> bool:
    """Whether all of `text` is an entry of one of safety.toml's `actions` lists."""
    return "".join(split(text)) in _entries("safety", "actions", action_list)


def is_caption(text: str, search_list: str) -> bool:
    """Whether all of `text` is an entry of one of search.toml's lists."""
    return "".join(split(text)) in _entries("search", search_list)


def is_keyword_name(name: str) -> bool:
    """Whether it is a usual name of a keyword box, such as `q`."""
    return "".join(split(name)) in _entries("keyword_fields", "names")


def without_examples(label: str) -> str:
    """A label up to its first "e.g." or the like."""
    match = _example_marker().search(label)
    return label[: match.start()] if match else label


@lru_cache(maxsize=16384)
def _fragments_in(word: str) -> tuple[tuple[str, Tags], ...]:
    """The parts of a word that tell even when run together with others, with their tags."""
    return tuple(
        (match[0], frozenset({kind} if kind == "search" else {"private", f"private:{kind}"}))
        for match in _fragments().finditer(word)
        if (kind := match.lastgroup)
    )


@lru_cache(maxsize=16384)
def _tags_of_relative(word: str) -> Tags:
    """The tags of the word that this one inflects ("sökningen"), or ends with ("kirjahaku")."""
    if len(word) > _LONGEST_COMPOUND or is_unspaced(word) or word.endswith(_false_fragments()):
        return NO_TAGS
    known, short_heads = _vocabulary().tags, _entries("search", "short_heads")
    cuts = range(_SHORTEST_MODIFIER, len(word) - 2)
    stems = [word[:-cut] for cut in range(1, _LONGEST_ENDING + 1)]
    heads = [head for cut in cuts if (head := word[cut:]) in known]
    for parts, inherited in ((stems, _INFLECTED), (heads, _COMPOUND_HEADS)):
        for part in parts:
            if part in known and (len(part) > _SHORT_WORD + 1 or part in short_heads):
                kept = frozenset(tag for tag in known[part] if tag.partition(":")[0] in inherited)
                if kept:
                    return kept
    # "jobfilter" narrows a list, but "savefilter" and "stocklimit" do not.
    for verb in heads:
        things = tags_of_entry(word.removesuffix(verb))
        if "collections" in things and known[verb] >= {"filters", "first_verbs"}:
            return frozenset({"filters"})
    return NO_TAGS


@cache
def _entries(file: str, *keys: str) -> frozenset[str]:
    return frozenset(entry.replace(" ", "") for entry in entry_set(file, *keys))


def _written_lists() -> Iterator[tuple[str, list[str]]]:
    search, safety = word_lists("search"), word_lists("safety")
    yield "search", search["verbs"]
    yield from ((name, search[name]) for name in _SEARCH_LISTS)
    yield from ((name, safety["actions"][name]) for name in _ACTION_LISTS)
    owners, things = safety["personal"]["owners"], safety["personal"]["things"]
    yield "owner", owners
    yield "personal", [" ".join(pair) for pair in product(owners, things)]
    tables = {name: safety[name] for name in _SAFETY_TABLES} | {"display": search["display"]}
    for name, table in tables.items():
        yield from ((f"{name}:{kind}", entries) for kind, entries in table.items())


@cache
def _vocabulary() -> _TagIndex:
    """The written lists, and the lexicon wherever it does not contradict them."""
    tags: dict[str, Tags] = {}
    phrases = []
    for name, entries in _written_lists():
        for entry in entries:
            key = text_key(entry)
            tags[key] = tags.get(key, NO_TAGS) | {name, name.partition(":")[0]}
            if " " in key or entry.endswith("*") or is_unspaced(key):
                phrases.append(entry)
    warns = {entry: not own.isdisjoint(_SAFETY_TABLES) for entry, own in tags.items()}
    ambiguous = set(_entries("safety", "actions", "ambiguous"))
    lexicon = json.loads(data_path("words", "lexicon.json").read_bytes())
    for name, listed in lexicon.items():
        table = name.partition(":")[0]
        own = frozenset({name, table})
        for word in listed.split(","):
            if word in warns and warns[word] != (table in _SAFETY_TABLES) and name != "refresh":
                continue
            tags[word] = tags[word] | own if word in tags else own
            if " " in word or (not word.isascii() and is_unspaced(word)):
                phrases.append(word)
            elif len(word) <= _SHORT_WORD and table in _SAFETY_TABLES and word not in warns:
                ambiguous.add(word)
    return _TagIndex(tags, Phrases(phrases), frozenset(ambiguous))


@cache
def _false_fragments() -> tuple[str, ...]:
    return tuple(map(fold, word_lists("search")["false_fragments"]))


@cache
def _fragments() -> re.Pattern[str]:
    def either(entries: list[str]) -> str:
        return "|".join(re.escape(fold(entry)) for entry in entries)

    search = word_lists("search")
    groups = {"search": search["fragments"], **word_lists("safety")["private_fragments"]}
    named = [f"(?P<{name}>{either(entries)})" for name, entries in groups.items()]
    return re.compile("|".join([either(search["false_fragments"]), *named]))


@cache
def _example_marker() -> re.Pattern[str]:
    markers = "|".join(map(re.escape, word_lists("search")["examples"]))
    return re.compile(f"(?<![a-z])(?:{markers})", re.IGNORECASE)
