"""Links that change something when they are followed."""

import re
from functools import cache, lru_cache
from typing import NamedTuple
from urllib.parse import unquote_plus

from formhunter.prequery.vocabulary import is_exactly
from formhunter.resources import word_lists
from formhunter.text import fold, words

_LONGEST_PHRASE = 48
_PUNCTUATION = re.compile(r"[\W_]+")
_SCRIPT_SUFFIX = re.compile(r"\.(?:php\d?|aspx?|ashx|jspa?|do|action|cgi|pl|cfm|html?|json)$", re.I)
_ROUTE_SEPARATOR = re.compile(r"[/.:]")
_OFF = frozenset({"", "0", "false", "no"})


class _Grammar(NamedTuple):
    act: re.Pattern[str]
    verbs: frozenset[str]
    commands: frozenset[str]
    objects: frozenset[str]
    lookups: frozenset[str]


def link_acts(url: str, text: str = "") -> bool:
    """Whether following a link would log out, delete, buy, vote, unsubscribe or the like."""
    address, _, query = url.partition("#")[0].partition("?")
    path = address.partition("//")[2].partition("/")[2] if "://" in address else address
    if _path_acts(path) or (query and any(map(_parameter_acts, query.split("&")))):
        return True
    if len(text) > 4 * _LONGEST_PHRASE or _role(text) != "act":
        return False
    # A link to a search or an article may be captioned with the very word that it looks up.
    return _squeeze(text) not in map(_squeeze, re.split("[/=&?]", url))


@lru_cache(maxsize=4096)
def _path_acts(path: str) -> bool:
    previous, seen_object = "", False
    for segment in path.split("/"):
        role = _role(segment)
        if previous == "lookup":
            # What follows is a title or query, unless it names a wiki's special page.
            role = _role(segment.rpartition(":")[2]) if ":" in segment else ""
            role = role or ("number" if segment.isdigit() else "")
        if (
            role == "act"
            or (role == "verb" and (seen_object or previous == "number"))
            or (role == "object" and previous == "verb")
        ):
            return True
        previous, seen_object = role, role == "object"
    return False


@lru_cache(maxsize=8192)
def _parameter_acts(pair: str) -> bool:
    key, equals, value = unquote_plus(pair[:200]).partition("=")
    if _role(key) == "act" or (_squeeze(key) in ("add", "del") and value.isdigit()):
        return not equals or value.lower() not in _OFF
    if is_exactly(key, "keys"):
        last = _squeeze(_ROUTE_SEPARATOR.split(value)[-1])
        return last in _grammar().commands or _path_acts(_ROUTE_SEPARATOR.sub("/", value))
    if ":" in value and _squeeze(key) == "title":
        return _role(value.rpartition(":")[2]) == "act" and " " not in value
    return _squeeze(key) in ("page", "mainpage", "view", "controller", "r") and _path_acts(value)


@lru_cache(maxsize=16384)
def _role(piece: str) -> str:
    if piece.isdigit():
        return "number"
    word, grammar = _squeeze(piece), _grammar()
    if len(word) > _LONGEST_PHRASE:
        return ""
    if grammar.act.fullmatch(word):
        return "act"
    if word in grammar.verbs:
        return "verb"
    return "object" if word in grammar.objects else "lookup" if word in grammar.lookups else ""


def _squeeze(piece: str) -> str:
    bare = _SCRIPT_SUFFIX.sub("", unquote_plus(piece.partition(";")[0]))
    return _PUNCTUATION.sub("", fold(bare))


@cache
def _grammar() -> _Grammar:
    lists = {
        name: frozenset("".join(words(entry)) for entry in entries)
        for name, entries in word_lists("links").items()
    }
    act, verb, thing, filler = (
        f"(?:{'|'.join(sorted(lists[name]))})" for name in ("acts", "verbs", "objects", "fillers")
    )
    things = f"(?:{filler}{{0,3}}{thing}){{1,2}}"
    pattern = f"(?:do|ajax|{thing})?{act}(?:{things})?|(?:do|ajax)?{verb}{things}|{thing}{verb}"
    return _Grammar(
        re.compile(pattern),
        lists["verbs"],
        lists["verbs"] | lists["commands"],
        lists["objects"],
        lists["lookups"],
    )
