"""Which of a page's own requests may leave: those that read, and those that carry our query."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from formhunter.net.failures import FetchError
from formhunter.prequery import link_acts
from formhunter.prequery.vocabulary import split, tags_of
from formhunter.resources import word_lists

MAX_BODY_BYTES = 1024 * 1024

_Pairs = list[tuple[str, str]]

_READING = ("GET", "HEAD")
_SEEKING = frozenset({"search", "filters", "keywords"})
_MUTATION = re.compile(r"(?:^|[}\n])[ \t\r,\ufeff]{0,200}mutation\b[\s\w,]{0,200}[({@#]")
_PART = re.compile(r'; name="([^"]{0,200})"[^\r]{0,300}\r\n(?:[^\r]{1,300}\r\n){0,5}\r\n([^\r]*)')
_KEY = re.compile(r'"(\w{1,40})(?:"\s*:|=)')
_OPTION_ID = re.compile(r"\d{1,6}")
_FIRST_WORD = re.compile(r"[A-Za-z][a-z]*")
_OVERRIDES = frozenset({"_method", "x-http-method-override", "x-http-method", "x-method-override"})
_OPERATIONS = frozenset({"operationname", "operation", "method", "action", "op", "cmd", "command"})
_PASSWORD = re.compile(r"passw(?:or)?d|^pwd$", re.IGNORECASE)
_PAGING = re.compile(r"page|offset|cursor|start|after|from|skip|next|scroll|continu", re.IGNORECASE)


class Gate:
    def __init__(self) -> None:
        self._words: tuple[str, ...] = ()
        self._follow_up = False
        self._queried: set[str] = set()
        self._is_asked_by_get = False

    @property
    def is_querying(self) -> bool:
        return bool(self._words) or self._follow_up

    @contextmanager
    def querying(self, words: Iterable[str], *, follow_up: bool) -> Iterator[None]:
        before = self._words, self._follow_up
        self._words, self._follow_up = tuple(filter(None, map(_plain, words))), follow_up
        try:
            yield
        finally:
            self._words, self._follow_up = before

    def check(self, method: str, url: str, headers: Mapping[str, str], body: bytes) -> None:
        """Raises FetchError unless the request may be sent."""
        if method not in (*_READING, "POST"):
            raise _unsafe(f"{method} changes something")
        if len(body) > MAX_BODY_BYTES:
            raise _unsafe("its body is too large for a query")
        parts = urlsplit(url)
        pairs = _form_pairs(parts.query) + _body_pairs(headers.get("content-type", ""), body)
        if link_acts(url) or _asks_for_change([*pairs, *headers.items()]):
            raise _unsafe("it names a change")
        if method in _READING:
            self._is_asked_by_get |= any(self._carries_words(value) for _, value in pairs)
            return
        if not self.is_querying:
            raise _unsafe("it is a POST, and no query is under way")
        segments = [unquote(segment) for segment in parts.path.split("/") if segment]
        if self._posts_change(segments, pairs):
            raise _unsafe("it names a change")
        endpoint = f"{parts.scheme}://{parts.netloc}{parts.path}"
        if any(map(self._carries_words, [*segments, *(value for _, value in pairs)])):
            keys = [name for name, _ in pairs] + _KEY.findall(body[:4000].decode("latin-1"))
            is_choice = any(
                value in self._words and _OPTION_ID.fullmatch(value) for _, value in pairs
            )
            if not is_choice and not _names_a_search(
                segments, pairs, [] if self._is_asked_by_get else keys
            ):
                raise _unsafe("it is a POST that nothing marks as a search")
            self._queried.add(endpoint)
        elif not (
            self._follow_up
            and endpoint in self._queried
            and any(_PAGING.search(name) for name, _ in pairs)
        ):
            raise _unsafe("it is a POST that does not carry the query")

    def _posts_change(self, segments: list[str], pairs: _Pairs) -> bool:
        """A POST is held to more than a link: a bare verb, such as `save`, is enough."""
        names = segments[-1:] + [value for name, value in pairs if name.lower() in _OPERATIONS]
        given = [(name, value) for name, value in pairs if value]
        return (
            any(_is_command(name) for name in names if _plain(name) not in self._words)
            or any(_PASSWORD.search(name) for name, _ in given)
            or link_acts(f"/?{urlencode(given, errors='replace')}")
        )

    def _carries_words(self, value: str) -> bool:
        value = _plain(value)
        # A short word or a number turns up inside any text by chance.
        return value in self._words or any(
            len(word) > 2 and not word.isdigit() and _has_word(value, word) for word in self._words
        )


def _names_a_search(segments: list[str], pairs: _Pairs, keys: list[str]) -> bool:
    """Adding to a list, or logging a query, carries the typed words too.

    After a GET has carried them, no `keys` are given: only its address can vouch for the POST.
    """
    lists = word_lists("scripted")
    last = set(split(segments[-1])) if segments else set()
    if not last.isdisjoint(lists["stores"]):
        return False
    operations = [value for name, value in pairs if name.lower() in _OPERATIONS]
    if any(tags_of(name) & _SEEKING for name in (*segments, *operations)):
        return True
    return any(
        tags_of(key) & _SEEKING or not set(split(key)).isdisjoint(lists["query_keys"])
        for key in keys
    )


def _unsafe(detail: str) -> FetchError:
    return FetchError("unsafe_request", detail)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _has_word(value: str, word: str) -> bool:
    # Some clients nest a query string, still encoded, inside JSON.
    text = unquote(value).replace("+", " ").casefold()
    return re.search(rf"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])", f"{value} {text}") is not None


def _asks_for_change(pairs: _Pairs) -> bool:
    return any(
        (name.lower() in _OVERRIDES and value.upper() not in (*_READING, "POST", ""))
        or (name == "operationName" and value.lower().endswith("mutation"))
        or _MUTATION.search(value)
        for name, value in pairs
    )


def _is_command(name: str) -> bool:
    """Whether `saveSearch`, `cart.add` or the like begins with a verb of change."""
    last = name.rpartition(".")[2]
    verbs = {found[0].lower() for piece in (name, last) if (found := _FIRST_WORD.search(piece))}
    # Searches are submitted too.
    return link_acts(f"/{name[:200]}") or any(
        link_acts(f"/?action={verb}") for verb in verbs - {"submit"}
    )


def _form_pairs(text: str) -> _Pairs:
    return parse_qsl(text, keep_blank_values=True)


def _body_pairs(content_type: str, body: bytes) -> _Pairs:
    text = body.decode("utf-8", "replace")
    if "multipart/" in content_type:
        return _unnested(_PART.findall(text))
    if "urlencoded" in content_type and not text.lstrip().startswith(("{", "[")):
        return _unnested(_form_pairs(text))
    lines = text.splitlines() if "ndjson" in content_type else [text]
    return _unnested([("", line) for line in lines if line])


def _unnested(pairs: _Pairs) -> _Pairs:
    """The pairs, with each value that is JSON replaced by its leaves."""
    leaves: _Pairs = []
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
    return leaves


def _json(text: str) -> object:
    try:
        return json.loads(text) if text.lstrip().startswith(("{", "[")) else None
    except ValueError:
        return None
    except RecursionError:
        raise _unsafe("its body is nested too deeply to be read") from None
