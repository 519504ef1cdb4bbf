"""The gate's rules for any request: what its method, address and fixed values tell the server."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple, Self
from urllib.parse import parse_qsl, unquote_plus

from propcache import cached_property

from formhunter.common.errors import LimitError
from formhunter.common.text import fold, words
from formhunter.common.word_lists import word_lists
from formhunter.prequery.gate.rules import Cause, Objection, Rule, first_objection
from formhunter.prequery.intent import is_harmless
from formhunter.prequery.vocabulary import (
    entry_in,
    is_exactly,
    is_keyword_name,
    kind_in,
    split,
    tags_of,
    tags_of_entry,
)

Pairs = tuple[tuple[str, str], ...]

_SAFE_METHODS = frozenset({"", "GET", "HEAD", "POST"})
_OVERRIDES = frozenset({"_method", "x-http-method-override", "x-http-method", "x-method-override"})
_GRAPHQL_CHANGE = re.compile(
    r"(?:^|[}\n])[ \t\r,\ufeff]{0,200}(mutation|subscription)\b[\s\w,]{0,200}[({@#]"
)
_PART = re.compile(r'; name="([^"]{0,200})"[^\r]{0,300}\r\n(?:[^\r]{1,300}\r\n){0,5}\r\n([^\r]*)')
_KEY = re.compile(r'"(\w{1,40})(?:"\s*:|=)')
_ROUTE_SEPARATOR = re.compile(r"[/.:]")
_ORDER_ENDINGS = frozenset({"action", "method", "cmd", "command"})
_PAGE_KEYS = frozenset({"page", "mainpage", "view", "controller", "r"})
_OFF = frozenset({"", "0", "false", "no"})
_ON = frozenset({"1", "true", "yes", "on", "y"})
_LONGEST_COMMAND = 3
_LONGEST_VALUE = 200
# A page for these only shows a form, and a site's search box stands on that page too.
_AREAS = frozenset({"login", "registration"})
_LONGEST_PHRASE = 48
_SHORTEST_WORD = _LONGEST_ENDING = 3
_LONG_VERB = 6
_PUNCTUATION = re.compile(r"[\W_]+")
_SCRIPT_SUFFIX = re.compile(r"\.(?:php\d?|aspx?|ashx|jspa?|do|action|cgi|pl|cfm|html?|json)$", re.I)


@dataclass(frozen=True)
class RequestEvidence:
    """A request as the gate sees it."""

    method: str
    url: str
    pairs: Pairs = ()
    """The names and values that the site put in the query and the body."""
    headers: Pairs = ()
    keys: tuple[str, ...] = ()
    """The names of `pairs`, and of the JSON objects around them."""
    is_submission: bool = False
    """It carries what a visitor entered, so a bare verb such as `save` is enough to stop it."""
    says_search: bool = False
    """The form that it comes from is plainly a search, which outweighs a noun such as `cart`."""

    @classmethod
    def of_address(cls, url: str) -> Self:
        """The GET request for a URL."""
        query = url.partition("#")[0].partition("?")[2]
        return cls("GET", url, _form_pairs(query) if query else ())

    @classmethod
    def sent(cls, method: str, url: str, headers: Mapping[str, str], body: bytes) -> Self:
        """The request with this method, address, headers and body.

        Raises LimitError for a body that is nested too deeply to be read.
        """
        content_type = headers.get("content-type", "")
        pairs = _unnested([*cls.of_address(url).pairs, *_body_pairs(content_type, body)])
        keys = (*(name for name, _ in pairs), *_KEY.findall(body[:4000].decode("latin-1")))
        return cls(method, url, pairs, tuple(headers.items()), keys, method == "POST")

    @property
    def path(self) -> str:
        address = self.url.partition("#")[0].partition("?")[0]
        return address.partition("//")[2].partition("/")[2] if "://" in address else address

    @cached_property
    def segments(self) -> list[str]:
        """The segments of its path, without escapes, parameters or file types."""
        return [_bare_segment(segment) for segment in self.path.split("/") if segment]


class _Grammar(NamedTuple):
    act: re.Pattern[str]
    acts: frozenset[str]
    verbs: frozenset[str]
    commands: frozenset[str]
    objects: frozenset[str]
    lookups: frozenset[str]


def check_request(request: RequestEvidence) -> Objection | None:
    """The first objection to sending a request."""
    return first_objection(REQUEST_RULES, request)


def is_order_key(name: str) -> bool:
    """Whether a parameter's value tells the server what to do, as that of `action` does."""
    return is_exactly(name, "keys") or not _ORDER_ENDINGS.isdisjoint(split(name)[-1:])


def is_act(text: str) -> bool:
    """Whether all of `text` is a command that needs no object, or one with its object."""
    return len(text) <= 4 * _LONGEST_PHRASE and _role(text) == "act"


def squeeze(piece: str) -> str:
    """A piece of an address or a caption, folded and without punctuation."""
    return _PUNCTUATION.sub("", fold(_bare_segment(piece)))


def _method(request: RequestEvidence) -> Iterator[Cause]:
    """Objects to a method other than GET, HEAD or POST, also in an override."""
    overrides = [v for name, v in (*request.pairs, *request.headers) if name.lower() in _OVERRIDES]
    for method in map(str.upper, (request.method, *overrides)):
        if method not in _SAFE_METHODS:
            yield Cause(f"the method {method[:10]}")


def _mutation(request: RequestEvidence) -> Iterator[Cause]:
    """Objects to a GraphQL mutation or subscription."""
    for name, value in request.pairs:
        if found := _GRAPHQL_CHANGE.search(value):
            yield Cause(f"a GraphQL {found[1]}")
        elif name == "operationName" and value.lower().endswith("mutation"):
            yield Cause("a GraphQL mutation")


def _address(request: RequestEvidence) -> Iterator[Cause]:
    """Objects to a command in the path."""
    word = _command_in_path(request.path)
    is_list = request.says_search and bool(word and is_harmless(word))  # as in `/reserve/list`
    if word and not is_list and not _is_outweighed(word, request):
        yield Cause(f'"{word}" in its address')
    if not request.is_submission:
        return
    *folders, last = request.segments or [""]
    for folder in folders:
        # Above a search, a folder such as `/vote` or `/candidati` is a part of the site.
        is_telling = (
            _is_verb(folder) if request.says_search else not is_exactly(folder, "ambiguous")
        )
        if is_telling and (word := _command(folder, request)):
            yield Cause(f'"{word}" in its address')
    is_new_thing = last == "new" and bool(folders) and "search" not in tags_of(folders[-1])
    if word := _command(last, request) or _weak_command(last, request):
        yield Cause(f'"{word}" in its address')
    elif is_new_thing:
        yield Cause(f'"{last}" in its address')


def _order(request: RequestEvidence) -> Iterator[Cause]:
    """Objects to a command as the value of a parameter such as `action`."""
    for name, value in request.pairs:
        if len(value) > _LONGEST_VALUE or not is_order_key(name):
            continue
        route = _ROUTE_SEPARATOR.sub("/", value)
        last = route.rpartition("/")[2]
        word = _command_in_path(route) or (last if _is_verb(last) else None)
        if not request.says_search:
            word = word or _joined_command(last)
        if request.is_submission:
            word = word or _command(value, request) or _weak_command(value, request)
            word = None if word and "plain" in tags_of(word) else word  # a search is submitted too
        if word and not _is_outweighed(word, request):
            yield Cause(f'"{word}" as the value of "{name[:60]}"')


def _joined_command(value: str) -> str | None:
    """`value`, if it is a verb that acts run together with a word: `archivefilter`, `set_foo`."""
    said, grammar = split(value), _grammar()
    word = "".join(said)
    for cut in range(_SHORTEST_WORD, min(len(word), _LONGEST_PHRASE) - _SHORTEST_WORD + 1):
        start, end = word[:cut], word[cut:]
        if start in grammar.acts or start in grammar.commands:
            # A short verb opens many a noun, such as "address", and an ending makes one of any.
            is_known = end in grammar.objects or bool(tags_of_entry(end))
            is_clear = len(end) > _LONGEST_ENDING and (is_known or len(start) >= _LONG_VERB)
            is_word = start == said[0] or is_clear
            if is_word and (start in grammar.acts or "search" not in tags_of(end)):
                return value
        if end in grammar.acts and len(end) >= _LONG_VERB:
            return value
    return None


def _switch(request: RequestEvidence) -> Iterator[Cause]:
    """Objects to a parameter that switches a command on, or that names a page that acts."""
    for name, value in request.pairs:
        key, is_on = squeeze(name[:_LONGEST_VALUE]), value.lower() not in _OFF
        is_bare = not value and not request.is_submission
        if ((is_on or is_bare) and is_act(name)) or (key in ("add", "del") and value.isdigit()):
            yield Cause(f'the parameter "{name[:60]}"')
        elif word := _page_command(key, value):
            if not _is_outweighed(word, request):
                yield Cause(f'"{word}" as the value of "{name[:60]}"')
        elif request.is_submission and name and _is_switched_on(name, value, request):
            yield Cause(f'the parameter "{name[:60]}"')


def _page_command(key: str, value: str) -> str | None:
    if len(value) > _LONGEST_VALUE:
        return None
    if key == "title" and ":" in value and " " not in value:  # a wiki's special page
        special = value.rpartition(":")[2]
        return special if is_act(special) else None
    return _command_in_path(value) if key in _PAGE_KEYS else None


def _is_switched_on(name: str, value: str, request: RequestEvidence) -> bool:
    """Whether a parameter turns a command on, as `save_search=1` and `a=delete` do."""
    said = split(name)
    if value.lower() in _ON and 0 < len(said) <= 2 and not is_exactly(said[0], "resets"):
        is_lone_name = len(said) == 1 and request.says_search and is_exactly(name, "usual_buttons")
        return not is_lone_name and bool(_command(said[0], request))
    if is_keyword_name(name) or not value.isalpha() or is_exactly(value, "resets"):
        return False
    return is_act(value) and bool(tags_of(value) & {"commands:delete", "commands:newsletter"})


def _command(text: str, request: RequestEvidence) -> str | None:
    if len(split(text)) > _LONGEST_COMMAND and ("-" in text or " " in text):
        return None  # a title
    if (
        request.says_search
        and tags_of(text) & {"commands:basket"}
        and "collections" in tags_of(text)
    ):
        return None  # a department, such as `buy-books`
    word = entry_in(text, "commands")
    return None if not word or _is_outweighed(word, request) else word


def _weak_command(text: str, request: RequestEvidence) -> str | None:
    is_noun = is_exactly(text, "written_nouns")
    return text if is_exactly(text, "writes") or (is_noun and not request.says_search) else None


def _is_outweighed(word: str, request: RequestEvidence) -> bool:
    """Whether a word only names a part of the site, from which a plain search is sent."""
    if not request.says_search:
        return False
    is_exit = is_act(word) and not is_exactly(word, "written_nouns")
    is_area = kind_in(tags_of(word), "commands") in _AREAS or is_exactly(word, "written_nouns")
    return is_area and not is_exit


def _form_pairs(text: str) -> Pairs:
    return tuple(parse_qsl(text, keep_blank_values=True))


def _body_pairs(content_type: str, body: bytes) -> Iterable[tuple[str, str]]:
    text = body.decode("utf-8", "replace")
    if "multipart/" in content_type:
        return _PART.findall(text)
    if "urlencoded" in content_type and not text.lstrip().startswith(("{", "[")):
        return _form_pairs(text)
    lines = text.splitlines() if "ndjson" in content_type else [text]
    return [("", line) for line in lines if line]


def _unnested(pairs: Iterable[tuple[str, str]]) -> Pairs:
    """The pairs, with each value that is JSON replaced by its leaves."""
    leaves = []
    waiting: list[tuple[str, object]] = list(pairs)
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, dict):
            waiting.extend(value.items())
        elif isinstance(value, list):
            waiting.extend((name, each) for each in value)
        elif isinstance(value, str) and (nested := _json(value)) is not None:
            waiting.append((name, nested))
        elif value is not None:
            leaves.append((name, str(value)))
    return tuple(leaves)


def _json(text: str) -> object:
    try:
        return json.loads(text) if text.lstrip().startswith(("{", "[")) else None
    except ValueError:
        return None
    except RecursionError:
        raise LimitError("its body is nested too deeply to be read") from None


def _command_in_path(path: str) -> str | None:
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
            return _bare_segment(segment)
        previous, follows_object = role, role == "object"
    return None


def _is_verb(text: str) -> bool:
    """Whether all of `text` is a verb that acts as the value of a parameter such as `action`."""
    return squeeze(text) in _grammar().commands


def _bare_segment(segment: str) -> str:
    """A path segment without its escapes, parameters and file type."""
    return _SCRIPT_SUFFIX.sub("", unquote_plus(segment.partition(";")[0]))


@lru_cache(maxsize=4096)
def _role(piece: str) -> str:
    """What a path segment is, if anything: `act`, `verb`, `object`, `lookup` or `number`."""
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
        lists["acts"],
        lists["verbs"],
        lists["verbs"] | lists["commands"],
        lists["objects"],
        lists["lookups"],
    )


REQUEST_RULES: tuple[Rule[RequestEvidence], ...] = (
    Rule("method", _method, "POST /search?_method=DELETE"),
    Rule("mutation", _mutation, "GET /graphql?query=mutation{keep}"),
    Rule("address", _address, "GET /cart/add/12"),
    Rule("order", _order, "POST /api?op=saveSearch"),
    Rule("switch", _switch, "GET /shop?add-to-cart=12"),
)
