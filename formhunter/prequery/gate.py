"""The safety gate: reasons to leave a form alone, whatever a classifier makes of it."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from formhunter.prequery.fields import Field
from formhunter.prequery.orders import check_action, check_hidden
from formhunter.prequery.parts import Part
from formhunter.prequery.proof import check_caption, check_evidence, check_orders
from formhunter.prequery.signs import action_of, is_clear_search
from formhunter.prequery.vocabulary import is_exactly, kind_in
from formhunter.prequery.wording import check_purpose, check_words, wording

_SEARCH_WORDED = frozenset(
    {"box_label", "box_type", "action", "form_name", "heading", "text", "many_criteria"}
)
_LOGIN_BOXES = 3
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
        yield "registration" if boxes > _LOGIN_BOXES or passwords > 1 else "login"


def _file(part: Part, signs: frozenset[str]) -> Iterator[str | None]:
    if any(field.control.type == "file" for field in part.fields):
        yield "upload"


def _button(part: Part, signs: frozenset[str]) -> Iterator[str | None]:
    if (button := part.button) is None:
        # Enter sends the request that the scripted buttons were meant to send.
        captions = [other for other in part.other_buttons if not is_exactly(other.label, "resets")]
        is_harmless = "box_label" in signs and action_of(part)[0] == "GET"
        if not any(other.says_search and not other.command for other in captions):
            yield from (other.command for other in captions if not is_harmless)
        return
    yield button.command
    is_get = action_of(part)[0] == "GET"
    if (
        is_exactly(button.label, "plain")
        and not signs & _SEARCH_WORDED
        and not (is_get and "box" in signs)
    ):
        yield kind_in(wording(part), "promises") or _message_kind(part)
    for other in part.other_buttons:
        if other.control.is_submit and not is_exactly(other.label, "resets"):
            # A "look up" beside "save" only helps to fill in a record.
            is_helper = not is_get and not signs & {"box", "action", "heading"}
            yield other.command if is_helper or _sends_the_same(button, other) else None
    if any(map(_asks_to_confirm, (part.form.attributes, button.control.attributes))):
        yield "edit"


def _asks_to_confirm(attributes: Mapping[str, str]) -> bool:
    script = attributes.get("onsubmit", "") + attributes.get("onclick", "")
    return "confirm(" in script or any(key.endswith("-confirm") for key in attributes)


def _sends_the_same(button: Field, other: Field) -> bool:
    if button.control.name or other.control.name:
        return False
    keys = ("formaction", "formmethod", "onclick")
    return all(button.control.attributes.get(k) == other.control.attributes.get(k) for k in keys)


def _fields(part: Part, signs: frozenset[str]) -> Iterator[str | None]:
    others = [field for field in part.fields if field.is_fillable and field.takes_text]
    # A staff directory or a parts catalogue may have such a field among its criteria.
    is_advanced = (
        len(others) > 1
        and bool(signs & {"button", "filter_button"})
        and (action_of(part)[0] == "GET" or "action" in signs)
    )
    for field in part.fields:
        may_stay_empty = (
            is_advanced and not field.control.is_required and "owner" not in field.shown
        )
        if kind := field.telling_kind:
            yield None if may_stay_empty and kind == "basket" else kind
        elif field.private and not may_stay_empty:
            yield _private_kind(part, field.private)
        elif field.control.type == "textarea" and not is_clear_search(signs):
            yield _message_kind(part)
        elif any(is_exactly(option.label, "schedules") for option in field.control.options[:4]):
            yield None if signs & {"button", "filter_button"} else "newsletter"
        elif field.control.checked:
            kind = kind_in(field.shown, "promises") or kind_in(field.shown, "commands")
            yield kind if kind in ("newsletter", "delete") else None


def _private_kind(part: Part, private: str) -> str:
    if any(field.control.type == "textarea" for field in part.fields):
        return _message_kind(part)
    tags = wording(part)
    kind = kind_in(tags, "promises") or kind_in(tags, "commands") or kind_in(tags, "subjects")
    return kind if kind and kind not in ("edit", "contact") else _KIND_OF_PRIVATE[private]


def _message_kind(part: Part) -> str:
    return "comment" if "subjects:comment" in wording(part) else "contact"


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


_CHECKS = {
    "password": _password,
    "file": _file,
    "button": _button,
    "action": check_action,
    "hidden": check_hidden,
    "fields": _fields,
    "record": _record,
    "words": check_words,
    "unknown_button": check_caption,
    "unknown_purpose": check_purpose,
    "unknown_order": check_orders,
    "weak_evidence": check_evidence,
}
