"""The gate's rules for a script's request: it may read, or carry the query that was typed."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from urllib.parse import unquote

from propcache import cached_property

from formhunter.common.text import squash
from formhunter.common.word_lists import word_lists
from formhunter.prequery.gate.requests import RequestEvidence, check_request, is_order_key
from formhunter.prequery.gate.rules import Cause, Objection, Rule, first_objection
from formhunter.prequery.vocabulary import split, tags_of

_SEEKING = frozenset({"search", "filters", "keywords"})
_OPTION_ID = re.compile(r"\d{1,6}")
_PASSWORD = re.compile(r"passw(?:or)?d|^pwd$", re.IGNORECASE)
_PAGING = re.compile(r"page|offset|cursor|start|after|from|skip|next|scroll|continu", re.IGNORECASE)


@dataclass(frozen=True)
class ScriptEvidence:
    """A request of a page's script, with what has been done in that page."""

    request: RequestEvidence
    typed: tuple[str, ...] = ()
    """The query's words and chosen values, in `plain` form."""
    asks_for_more: bool = False
    queried: Set[str] = frozenset()
    """The addresses that a query has been posted to."""
    was_asked_by_get: bool = False

    @property
    def is_post(self) -> bool:
        return self.request.method == "POST"

    @property
    def endpoint(self) -> str:
        return self.request.url.partition("?")[0]

    @cached_property
    def carries_query(self) -> bool:
        """Whether the request holds what was typed or chosen."""
        values = (value for _, value in self.request.pairs)
        return any(map(self._has_typed_words, (*self.request.segments * self.is_post, *values)))

    def _has_typed_words(self, value: str) -> bool:
        value = plain(value)
        # Some clients nest a query string, still encoded, inside JSON.
        text = f"{value} {unquote(value).replace('+', ' ').casefold()}"
        # A short word or a number turns up inside any text by chance.
        return value in self.typed or any(
            re.search(rf"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])", text)
            for word in self.typed
            if len(word) > 2 and not word.isdigit()
        )


def check_script(script: ScriptEvidence) -> Objection | None:
    """The first objection to letting a script's request leave."""
    request = script.request
    if script.carries_query:
        # A typed word is no command, wherever the script puts it.
        *folders, last = request.url.partition("?")[0].split("/")
        url = "/".join(folders) if plain(unquote(last)) in script.typed else request.url
        pairs = tuple(pair for pair in request.pairs if plain(pair[1]) not in script.typed)
        request = replace(request, url=url, pairs=pairs, is_submission=True)
    return check_request(request) or first_objection(SCRIPT_RULES, script)


def plain(text: str) -> str:
    """`text` in folded case and with single spaces, as typed words are compared."""
    return squash(text.casefold())


def _unasked(script: ScriptEvidence) -> Iterator[Cause]:
    """Objects to a POST while no query is under way."""
    if script.is_post and not script.typed and not script.asks_for_more:
        yield Cause("it is a POST, and no query is under way")


def _credentials(script: ScriptEvidence) -> Iterator[Cause]:
    """Objects to a POST that holds a password."""
    if script.is_post and any(
        value and _PASSWORD.search(name) for name, value in script.request.pairs
    ):
        yield Cause("it is a POST that holds a password")


def _other_post(script: ScriptEvidence) -> Iterator[Cause]:
    """Objects to a POST that neither carries the query nor asks for its next page."""
    if not script.is_post or script.carries_query:
        return
    is_paging = any(_PAGING.search(name) for name, _ in script.request.pairs)
    if not (script.asks_for_more and script.endpoint in script.queried and is_paging):
        yield Cause("it is a POST that does not carry the query")


def _unmarked_post(script: ScriptEvidence) -> Iterator[Cause]:
    """Objects to a POST that carries the query, if nothing marks it as a search.

    Adding to a list, or logging a query, carries the typed words too.
    """
    if not script.is_post or not script.carries_query:
        return
    request, lists = script.request, word_lists("scripted")
    if any(value in script.typed and _OPTION_ID.fullmatch(value) for _, value in request.pairs):
        return  # a choice, which loads the next select's options
    last = " ".join(request.segments[-1:])
    is_store = not set(split(last)).isdisjoint(lists["stores"]) or "subjects:newsletter" in tags_of(
        last
    )
    orders = [value for name, value in request.pairs if is_order_key(name)]
    is_named = any(tags_of(name) & _SEEKING for name in (*request.segments, *orders))
    # After a GET has carried the words, only its address can vouch for a POST.
    keys = () if script.was_asked_by_get else request.keys
    has_query_key = any(
        tags_of(key) & _SEEKING or not set(split(key)).isdisjoint(lists["query_keys"])
        for key in keys
    )
    if is_store or not (is_named or has_query_key):
        yield Cause("it is a POST that nothing marks as a search")


SCRIPT_RULES: tuple[Rule[ScriptEvidence], ...] = (
    Rule("unasked_post", _unasked, "POST /api/visit"),
    Rule("credentials", _credentials, "POST /search?q=rivers&password=x"),
    Rule("other_post", _other_post, "POST /search?q=lakes"),
    Rule("unmarked_post", _unmarked_post, "POST /api/shelf?title=rivers"),
)
