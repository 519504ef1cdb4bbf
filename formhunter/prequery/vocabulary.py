"""What the word lists say about a name, label or caption."""

import re
from functools import cache, lru_cache
from itertools import product

from formhunter.resources import word_lists
from formhunter.text import Phrases, fold, name_words, words

Tags = frozenset[str]
"""The lists that a text has words of: `search`, or `commands` with `commands:delete`."""

LONGEST_TEXT = 600
_SHORT_COMMAND = 2
_SEARCH_LISTS = ("filters", "show", "keywords", "criteria", "identifiers", "collections", "any")
_SAFETY_TABLES = ("commands", "subjects", "private", "fields", "promises")


@lru_cache(maxsize=16384)
def split(text: str) -> tuple[str, ...]:
    return tuple(name_words(text[:LONGEST_TEXT]))


@lru_cache(maxsize=16384)
def tags_of(text: str) -> Tags:
    found = split(text)
    if not found:
        return frozenset()
    phrases, tags_by_phrase = _lexicon()
    matches = phrases.find_in_words(found)
    if len(found) > _SHORT_COMMAND or any("search" in tags_by_phrase[match] for match in matches):
        ambiguous = _entries("safety", "actions", "ambiguous")
        matches = [match for match in matches if match not in ambiguous]
    tags = {tag for phrase in matches for tag in tags_by_phrase[phrase]}
    for match in _fragments().finditer(" ".join(found)):
        if match.lastgroup == "search":
            tags.add("search")
        elif match.lastgroup:
            tags.update(("private", f"private:{match.lastgroup}"))
    return frozenset(tags)


def kind_in(tags: Tags, table: str) -> str | None:
    """The first list of one of safety.toml's tables that `tags` has."""
    if table not in tags:
        return None
    return next(str(kind) for kind in word_lists("safety")[table] if f"{table}:{kind}" in tags)


@lru_cache(maxsize=16384)
def is_exactly(text: str, action_list: str) -> bool:
    """Whether all of `text` is an entry of one of safety.toml's `actions` lists."""
    return "".join(split(text)) in _entries("safety", "actions", action_list)


@lru_cache(maxsize=4096)
def joined_command(name: str) -> str | None:
    """The kind of a command that is run together with its object, as in `deleteall`."""
    match = _joined_commands().fullmatch("".join(split(name)))
    return match and kind_in(tags_of(match[1] or match[2]), "commands")


def is_caption(text: str, search_list: str) -> bool:
    """Whether all of `text` is an entry of one of search.toml's lists."""
    return "".join(split(text)) in _entries("search", search_list)


@lru_cache(maxsize=4096)
def is_keyword_name(name: str) -> bool:
    return "".join(split(name)) in _entries("keyword_fields", "names")


@lru_cache(maxsize=4096)
def without_examples(label: str) -> str:
    match = _example_marker().search(label)
    return label[: match.start()] if match else label


@cache
def _entries(file: str, *keys: str) -> frozenset[str]:
    table = word_lists(file)
    for key in keys:
        table = table[key]
    return frozenset("".join(words(entry)) for entry in table)


@cache
def _lexicon() -> tuple[Phrases, dict[str, set[str]]]:
    """All lists as one, so that a text is read once."""
    search, safety = word_lists("search"), word_lists("safety")
    lists: list[tuple[list[str], set[str]]] = [(search["verbs"], {"search"})]
    lists += [(search[name], {name}) for name in _SEARCH_LISTS]
    lists.append((safety["actions"]["saved_name"], {"saved_name"}))
    owned = map(" ".join, product(safety["personal"]["owners"], safety["personal"]["things"]))
    lists.append((list(owned), {"personal"}))
    lists.append((safety["personal"]["owners"], {"owner"}))
    tables = {name: safety[name] for name in _SAFETY_TABLES} | {"display": search["display"]}
    for name, table in tables.items():
        lists += [(entries, {name, f"{name}:{kind}"}) for kind, entries in table.items()]
    tags_by_phrase: dict[str, set[str]] = {}
    for entries, tags in lists:
        for entry in entries:
            tags_by_phrase.setdefault(" ".join(words(entry)), set()).update(tags)
    return Phrases(entry for entries, _ in lists for entry in entries), tags_by_phrase


@cache
def _fragments() -> re.Pattern[str]:
    def either(entries: list[str]) -> str:
        return "|".join(re.escape(fold(entry)) for entry in entries)

    search = word_lists("search")
    groups = {"search": search["fragments"], **word_lists("safety")["private_fragments"]}
    named = [f"(?P<{name}>{either(entries)})" for name, entries in groups.items()]
    return re.compile("|".join([either(search["false_fragments"]), *named]))


@cache
def _joined_commands() -> re.Pattern[str]:
    links = word_lists("links")
    verbs = [*links["acts"], *links["verbs"], *links["commands"]]
    verb = "|".join(word for word in verbs if " " not in word)
    thing = "|".join([*links["objects"], *links["fillers"], "search"])
    return re.compile(f"({verb})(?:{thing}){{1,3}}s?|(?:{thing})({verb})")


@cache
def _example_marker() -> re.Pattern[str]:
    markers = "|".join(map(re.escape, word_lists("search")["examples"]))
    return re.compile(f"(?<![a-z])(?:{markers})", re.IGNORECASE)
