"""What the word lists say about a name, label or caption."""

import re
from functools import cache, lru_cache
from itertools import chain, groupby, product
from operator import itemgetter

from formhunter.resources import word_lists
from formhunter.text import Phrases, fold, name_words, words

Tags = frozenset[str]
"""The lists that a text has words of: `search`, or `commands` with `commands:delete`."""
READING: Tags = frozenset({"search", "filters", "show"})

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
    openers, stems, clue = _clues()
    joined = " ".join(found)
    if joined.isascii() and openers.isdisjoint(found) and not stems.search(f" {joined}"):
        matches = []
    else:
        matches = phrases.find_in_words(found)
    tags: set[str] = set()
    for phrase in matches:
        tags |= tags_by_phrase[phrase]
    if len(found) > _SHORT_COMMAND or "search" in tags:
        ambiguous = _entries("safety", "actions", "ambiguous")
        if not ambiguous.isdisjoint(matches):
            tags = {tag for m in matches if m not in ambiguous for tag in tags_by_phrase[m]}
    if clue.search(joined):
        for match in _fragments().finditer(joined):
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


def _lists() -> list[tuple[list[str], set[str]]]:
    search, safety = word_lists("search"), word_lists("safety")
    lists: list[tuple[list[str], set[str]]] = [(search["verbs"], {"search"})]
    lists += [(search[name], {name}) for name in _SEARCH_LISTS]
    lists.append((safety["actions"]["saved_name"], {"saved_name"}))
    lists.append((safety["actions"]["future"], {"future"}))
    owned = map(" ".join, product(safety["personal"]["owners"], safety["personal"]["things"]))
    lists.append((list(owned), {"personal"}))
    lists.append((safety["personal"]["owners"], {"owner"}))
    tables = {name: safety[name] for name in _SAFETY_TABLES} | {"display": search["display"]}
    for name, table in tables.items():
        lists += [(entries, {name, f"{name}:{kind}"}) for kind, entries in table.items()]
    return lists


@cache
def _lexicon() -> tuple[Phrases, dict[str, set[str]]]:
    """All lists as one, so that a text is read once."""
    lists = _lists()
    tags_by_phrase: dict[str, set[str]] = {}
    for entries, tags in lists:
        for entry in entries:
            tags_by_phrase.setdefault(" ".join(words(entry)), set()).update(tags)
    return Phrases(entry for entries, _ in lists for entry in entries), tags_by_phrase


@cache
def _clues() -> tuple[frozenset[str], re.Pattern[str], re.Pattern[str]]:
    """Quick tests that spare most texts the full reading: first words, stems and fragments."""
    openers = frozenset(phrase.partition(" ")[0] for phrase in _lexicon()[1])
    entries = (entry for listed, _ in _lists() for entry in listed if entry.endswith("*"))
    stems = sorted({stem for entry in entries if (stem := words(entry)[0]).isascii()})
    by_initial = (
        f"{initial}(?:{'|'.join(stem[1:] for stem in group)})"
        for initial, group in groupby(stems, itemgetter(0))
    )
    private = word_lists("safety")["private_fragments"].values()
    fragments = chain(word_lists("search")["fragments"], *private)
    return (
        openers,
        re.compile(f" (?:{'|'.join(by_initial)})"),
        re.compile("|".join(re.escape(fold(fragment)) for fragment in fragments)),
    )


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
