"""The commands that programs spell in an address: `/cart/add`, `deleteComment.php`."""

import re
from functools import cache, lru_cache
from typing import NamedTuple
from urllib.parse import unquote_plus

from formhunter.resources import word_lists
from formhunter.text import fold, words

_LONGEST_PHRASE = 48
_PUNCTUATION = re.compile(r"[\W_]+")
_SCRIPT_SUFFIX = re.compile(r"\.(?:php\d?|aspx?|ashx|jspa?|do|action|cgi|pl|cfm|html?|json)$", re.I)


class _Grammar(NamedTuple):
    act: re.Pattern[str]
    verbs: frozenset[str]
    commands: frozenset[str]
    objects: frozenset[str]
    lookups: frozenset[str]


@lru_cache(maxsize=4096)
def command_in_path(path: str) -> str | None:
    """The segment that acts. Whole segments are compared, so a title's words do not count."""
    previous, follows_object = "", False
    for segment in path.split("/"):
        role = _role(segment)
        if previous == "lookup":
            # What follows is a title or query, unless it names a wiki's special page.
            role = _role(segment.rpartition(":")[2]) if ":" in segment else ""
            role = role or ("number" if segment.isdigit() else "")
        if (
            role == "act"
            or (role == "verb" and (follows_object or previous == "number"))
            or (role == "object" and previous == "verb")
        ):
            return stem_of(segment)
        previous, follows_object = role, role == "object"
    return None


def is_act(text: str) -> bool:
    """Whether all of `text` is a command that needs no object, or one with its object."""
    return len(text) <= 4 * _LONGEST_PHRASE and _role(text) == "act"


def is_verb(text: str) -> bool:
    """Whether all of `text` is a verb that acts as the value of a parameter such as `action`."""
    return squeeze(text) in _grammar().commands


def stem_of(segment: str) -> str:
    """A path segment without its escapes, parameters and file type."""
    return _SCRIPT_SUFFIX.sub("", unquote_plus(segment.partition(";")[0]))


def squeeze(piece: str) -> str:
    return _PUNCTUATION.sub("", fold(stem_of(piece)))


@lru_cache(maxsize=16384)
def _role(piece: str) -> str:
    if piece.isdigit():
        return "number"
    word, grammar = squeeze(piece), _grammar()
    if len(word) > _LONGEST_PHRASE:
        return ""
    if grammar.act.fullmatch(word):
        return "act"
    if word in grammar.verbs:
        return "verb"
    return "object" if word in grammar.objects else "lookup" if word in grammar.lookups else ""


@cache
def _grammar() -> _Grammar:
    lists = {
        name: frozenset("".join(words(entry)) for entry in entries)
        for name, entries in word_lists("links").items()
    }
    act, verb, thing, filler = (
        f"(?:{'|'.join(sorted(lists[name]))})" for name in ("acts", "verbs", "objects", "fillers")
    )
    # "Search" is a thing that can be saved, but `/search/new` only opens a form.
    things = f"(?:{filler}{{0,3}}(?:{thing}|search)s?){{1,2}}"
    pattern = f"(?:do|ajax|{thing})?{act}(?:{things})?|(?:do|ajax)?{verb}{things}|{thing}{verb}"
    return _Grammar(
        re.compile(pattern),
        lists["verbs"],
        lists["verbs"] | lists["commands"],
        lists["objects"],
        lists["lookups"],
    )
