"""The safety gate: reasons to leave a form alone, whatever a classifier makes of it."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote_plus

from formhunter.prequery.fields import Field
from formhunter.prequery.parts import Part
from formhunter.prequery.signs import action_of, is_clear_search
from formhunter.prequery.vocabulary import Tags, is_exactly, joined_command, kind_in, split, tags_of

_READING_METHODS = frozenset({"", "get", "post", "head"})
_METHOD_OVERRIDES = frozenset({"method", "httpmethod", "xhttpmethodoverride", "methodoverride"})
_LONGEST_COMMAND = 3
_SHORT_TEXT = 250
_RECORD_ADDRESS = re.compile(r"/\d+/?(?:[?#]|$)")
_KIND_OF_PRIVATE = {"password": "login", "user": "login", "email": "newsletter", "phone": "contact"}


class Veto(NamedTuple):
    check: str
    kind: str


def find_veto(part: Part, signs: frozenset[str]) -> Veto | None:
    """The first objection to submitting `part`, which has these signs of a search."""
    for check, objections in _CHECKS.items():
        for kind in objections(part, signs):
            if kind:
                return Veto(check, kind)
    return None


def _password(part: Part, signs: frozenset[str]) -> Iterator[str | None]:
    passwords = sum(field.private == "password" for field in part.fields)
    if passwords:
        asked = part.button.command if part.button else None
        if asked in ("login", "registration", "password_reset"):
            yield asked
        boxes = sum(field.takes_text or bool(field.private) for field in part.fields)
        yield "registration" if boxes > _LONGEST_COMMAND or passwords > 1 else "login"


def _file(part: Part, signs: frozenset[str]) -> Iterator[str | None]:
    if any(field.control.type == "file" for field in part.fields):
        yield "upload"


def _button(part: Part, signs: frozenset[str]) -> Iterator[str | None]:
    if (button := part.button) is None:
        # Enter sends the request that the scripted buttons were meant to send.
        captions = [other for other in part.other_buttons if not is_exactly(other.label, "resets")]
        if not any(other.says_search and not other.command for other in captions):
            yield from (other.command for other in captions if "box_label" not in signs)
        return
    yield button.command
    if is_exactly(button.label, "plain") and not signs & {"box", "action", "heading", "text"}:
        yield kind_in(_wording(part), "promises") or _message_kind(part)
    for other in part.other_buttons:
        if other.control.is_submit and _sends_the_same(button, other):
            yield None if is_exactly(other.label, "resets") else other.command


def _sends_the_same(button: Field, other: Field) -> bool:
    if button.control.name or other.control.name:
        return False
    keys = ("formaction", "formmethod", "onclick")
    return all(button.control.attributes.get(k) == other.control.attributes.get(k) for k in keys)


def _action(part: Part, signs: frozenset[str]) -> Iterator[str | None]:
    method, action = action_of(part)
    scheme = action.partition(":")[0].lower()
    if scheme not in ("http", "https"):
        yield {"javascript": None, "mailto": "contact"}.get(scheme, "other")
        return
    address, _, query = action.partition("#")[0].partition("?")
    segments = [unquote_plus(piece) for piece in address.split("/")[3:] if piece]
    is_same_page = address == part.form.page_url.partition("?")[0]
    asks_again = method == "GET" and is_same_page and is_clear_search(signs)
    for segment in segments:
        stem = segment.partition(";")[0].rpartition(".")[0] or segment
        is_slug = len(split(stem)) > _LONGEST_COMMAND and ("-" in stem or " " in stem)
        kind = None if is_slug else kind_in(tags_of(stem), "commands") or joined_command(stem)
        # Asking again for the login page that we are on changes nothing.
        yield None if asks_again and kind in ("login", "registration") else kind
    last = segments[-1].partition(".")[0] if segments else ""
    if is_exactly(last, "writes") and not asks_again:
        yield kind_in(tags_of(last), "subjects") or "edit"
    if not is_clear_search(signs) and "search" not in tags_of(last):
        yield kind_in(tags_of(last), "subjects")
    for pair in query.split("&") if query else ():
        name, _, value = unquote_plus(pair).partition("=")
        yield _parameter_kind(name, value, signs)


def _hidden(part: Part, signs: frozenset[str]) -> Iterator[str | None]:
    for control in part.form.controls:
        if control.disabled:
            continue
        if control.type == "hidden" or control.checked:
            yield _parameter_kind(control.name, control.value, signs)
        elif control.type == "select" and is_exactly(control.name, "keys"):
            # Filling may choose any option.
            for option in control.options:
                yield kind_in(tags_of(option.value) | tags_of(option.label), "commands")
    for key in ("data-method", "data-turbo-method"):
        if part.form.attributes.get(key, "").lower() not in _READING_METHODS:
            yield "edit"
    if any(f"hx-{verb}" in part.form.attributes for verb in ("put", "patch", "delete")):
        yield "edit"


def _parameter_kind(name: str, value: str, signs: frozenset[str]) -> str | None:
    name_words = split(name)
    if not name_words:
        return None
    if is_exactly(name, "keys") or name_words[-1] in ("action", "method", "cmd", "command"):
        tags = tags_of(value)
        if kind := kind_in(tags, "commands") or joined_command(value):
            return None if is_exactly(value, "plain") and is_clear_search(signs) else kind
        if "search" in tags:
            return None
        if is_exactly(value, "writes"):
            return kind_in(tags, "subjects") or "edit"
        is_method = "".join(name_words) in _METHOD_OVERRIDES and value.lower() in _READING_METHODS
        return None if is_method or is_clear_search(signs) else kind_in(tags, "subjects")
    if value.lower() in ("1", "true", "yes", "on", "y") and len(name_words) <= 2:
        # A flag such as `delete=1` or `save_search=true`.
        return kind_in(tags_of(name_words[0]), "commands")
    return None


def _fields(part: Part, signs: frozenset[str]) -> Iterator[str | None]:
    others = [field for field in part.fields if field.is_fillable and field.takes_text]
    # A staff directory or a parts catalogue may have such a field among its criteria.
    is_advanced = (
        bool(others)
        and bool(signs & {"button", "filter_button"})
        and (action_of(part)[0] == "GET" or "action" in signs)
    )
    for field in part.fields:
        may_stay_empty = is_advanced and not field.control.is_required
        if kind := field.telling_kind:
            is_criterion = may_stay_empty and kind == "basket" and len(others) > 1
            yield None if is_criterion else kind
        elif field.private and not may_stay_empty:
            yield _private_kind(part, field.private)
        elif field.control.type == "textarea" and not is_clear_search(signs):
            yield _message_kind(part)
        elif field.control.checked and field.control.type == "checkbox":
            kind = kind_in(field.shown, "promises") or kind_in(field.shown, "commands")
            yield kind if kind == "newsletter" else None


def _private_kind(part: Part, private: str) -> str:
    if any(field.control.type == "textarea" for field in part.fields):
        return _message_kind(part)
    tags = _wording(part)
    kind = kind_in(tags, "promises") or kind_in(tags, "commands") or kind_in(tags, "subjects")
    return kind if kind and kind not in ("edit", "contact") else _KIND_OF_PRIVATE[private]


def _message_kind(part: Part) -> str:
    return "comment" if "subjects:comment" in _wording(part) else "contact"


def _wording(part: Part) -> Tags:
    return tags_of(part.heading) | tags_of(part.text[:_SHORT_TEXT])


def _record(part: Part, signs: frozenset[str]) -> Iterator[str | None]:
    """An edit form holds a record's values; a search holds them too, but says that it searches."""
    if signs & {"button", "button_name", "filter_button", "box", "action", "field_name"}:
        return
    filled = sum(bool(field.control.value) for field in part.fields if field.takes_text)
    names_record = _RECORD_ADDRESS.search(action_of(part)[1]) or any(
        control.type == "hidden" and control.name.lower() in ("id", "pk")
        for control in part.form.controls
    )
    if filled and (names_record or (filled > 1 and not signs & {"heading", "form_name", "text"})):
        yield "edit"


def _words(part: Part, signs: frozenset[str]) -> Iterator[str | None]:
    boxes = [field for field in part.fields if field.takes_text]
    for field in boxes:
        label = field.shown
        kind = kind_in(label, "promises")
        is_help = kind == "password_reset" and field.is_query_box and "search" in label
        yield None if is_help else kind
        if len(boxes) == 1 and not label & {"search", "keywords"} and "button" not in signs:
            yield None if "," in field.label else kind_in(label, "commands")
    heading, text = tags_of(part.heading), tags_of(part.text[:_SHORT_TEXT])
    box_says_so = bool(signs & {"box_label", "box_type"})
    if not box_says_so or "promises:delete" in heading:
        yield kind_in(heading, "promises")
    presses_search = "button" in signs and bool(signs & {"box", "many_criteria"})
    is_explained = presses_search or (box_says_so and len(boxes) == 1 and "action" in signs)
    if not is_explained or ("promises:delete" in text and len(boxes) == 1):
        yield kind_in(text, "promises")
    if not is_clear_search(signs):
        if not heading & {"search", "filters"} and "action" not in signs:
            kind = kind_in(heading, "commands") or kind_in(heading, "subjects")
            # A bare search box often follows a link to the login or the basket.
            is_neighbour = "box" in signs and part.heading not in part.text
            yield None if is_neighbour and kind in ("login", "registration", "basket") else kind
        if len(boxes) == 1 and not signs & {"box", "identifier", "button_name"}:
            yield kind_in(boxes[0].tags, "subjects") if "criteria" not in boxes[0].tags else None


_CHECKS = {
    "password": _password,
    "file": _file,
    "button": _button,
    "action": _action,
    "hidden": _hidden,
    "fields": _fields,
    "record": _record,
    "words": _words,
}
