"""The gate's checks on what a request tells the server to do: its address and fixed values."""

from collections.abc import Iterator
from urllib.parse import unquote_plus

from formhunter.prequery.parts import Part
from formhunter.prequery.signs import action_of, is_clear_search
from formhunter.prequery.vocabulary import (
    is_exactly,
    is_keyword_name,
    joined_command,
    kind_in,
    split,
    tags_of,
)

_READING_METHODS = frozenset({"", "get", "post", "head"})
_ORDER_ENDINGS = frozenset({"action", "method", "cmd", "command"})
_LONGEST_COMMAND = 3
_LONGEST_WORD = 16


def check_action(part: Part, signs: frozenset[str]) -> Iterator[str | None]:
    method, action = action_of(part)
    scheme = action.partition(":")[0].lower()
    if scheme not in ("http", "https"):
        yield {"javascript": None, "mailto": "contact"}.get(scheme, "other")
        return
    address, _, query = action.partition("#")[0].partition("?")
    segments = [unquote_plus(piece) for piece in address.split("/")[3:] if piece]
    last = segments[-1].partition(".")[0] if segments else ""
    ends_in_search = "search" in tags_of(last) and is_clear_search(signs)
    is_same_page = address == part.form.page_url.partition("?")[0]
    asks_again = method == "GET" and is_same_page and is_clear_search(signs)
    for segment in segments:
        if segment != segments[-1] and is_exactly(segment, "ambiguous"):
            continue
        stem = segment.partition(";")[0].rpartition(".")[0] or segment
        is_slug = len(split(stem)) > _LONGEST_COMMAND and ("-" in stem or " " in stem)
        kind = None if is_slug else kind_in(tags_of(stem), "commands") or joined_command(stem)
        # Asking again for the login page that we are on changes nothing.
        is_own_page = asks_again and kind in ("login", "registration")
        is_site_area = ends_in_search and segment != segments[-1] and kind in ("basket", "poll")
        yield None if is_own_page or is_site_area else kind
    if is_exactly(last, "writes") and not asks_again:
        yield kind_in(tags_of(last), "subjects") or "edit"
    # A whole page that is for an account or a purchase is not posted: other pages have its box.
    is_diverted = method != part.form.method
    if (part.is_section or is_diverted or not is_clear_search(signs)) and "search" not in tags_of(
        last
    ):
        yield kind_in(tags_of(last), "subjects")
    for pair in query.split("&") if query else ():
        name, _, value = unquote_plus(pair).partition("=")
        yield _parameter_kind(name, value, signs)


def check_hidden(part: Part, signs: frozenset[str]) -> Iterator[str | None]:
    for control in part.form.controls:
        if control.disabled:
            continue
        if control.type == "hidden" or control.checked:
            yield _parameter_kind(control.name, control.value, signs)
        elif control.type == "select" and _is_order_key(control.name):
            # Filling may choose any option.
            for option in control.options:
                yield kind_in(tags_of(option.value) | tags_of(option.label), "commands")
    for key in ("data-method", "data-turbo-method"):
        if part.form.attributes.get(key, "").lower() not in _READING_METHODS:
            yield "edit"
    if any(f"hx-{verb}" in part.form.attributes for verb in ("put", "patch", "delete")):
        yield "edit"


def _is_order_key(name: str) -> bool:
    return is_exactly(name, "keys") or not _ORDER_ENDINGS.isdisjoint(split(name)[-1:])


def _parameter_kind(name: str, value: str, signs: frozenset[str]) -> str | None:
    name_words = split(name)
    if not name_words:
        return None
    if _is_order_key(name):
        return _order_kind(value, signs)
    is_set = value.lower() in ("1", "true", "yes", "on", "y")
    if is_set and len(name_words) <= 2 and not is_exactly(name, "plain"):
        return kind_in(tags_of(name_words[0]), "commands")  # as in `save_search=1`
    if value.lower() not in ("", "0", "false", "no") and _lone_command(name) == "delete":
        return "delete"
    kind = None if is_keyword_name(name) else _lone_command(value)
    return kind if kind in ("delete", "newsletter") else None


def _order_kind(value: str, signs: frozenset[str]) -> str | None:
    """What the value of a parameter such as `action` or `_method` asks the server to change."""
    tags = tags_of(value)
    if kind := kind_in(tags, "commands") or joined_command(value):
        return None if is_exactly(value, "plain") and is_clear_search(signs) else kind
    if is_exactly(value, "writes") or is_exactly(value, "verbs"):
        return kind_in(tags, "subjects") or "edit"
    if "search" in tags or value.lower() in _READING_METHODS or is_clear_search(signs):
        return None
    return kind_in(tags, "subjects")


def _lone_command(word: str) -> str | None:
    if len(word) > _LONGEST_WORD or not word.isalpha():
        return None
    if is_exactly(word, "resets") or is_exactly(word, "ambiguous"):
        return None
    return kind_in(tags_of(word), "commands")
