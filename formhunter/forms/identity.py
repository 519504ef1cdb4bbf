"""Recognising one form across the pages of a site, and from run to run."""

import hashlib
import re
from urllib.parse import parse_qsl, urlsplit

from formhunter.forms.model import Control, Form
from formhunter.forms.privacy import is_token, looks_random, public_url
from formhunter.forms.values import BUTTON_TYPES
from formhunter.text import name_words

# Parameters that choose a program or a collection. Others may just tell where the visitor was.
_ROUTING = frozenset(
    [
        "action",
        "act",
        "do",
        "op",
        "cmd",
        "task",
        "func",
        "function",
        "mode",
        "module",
        "mod",
        "controller",
        "route",
        "option",
        "view",
        "handler",
        "scope",
        "db",
        "database",
        "collection",
        "catalog",
        "catalogue",
        "index",
        "type",
        "posttype",
        "searchtype",
        "target",
        "cx",
        "sitesearch",
        "domains",
        "formid",
        "formname",
    ]
)
# In an address, these choose the program too; as hidden fields they mostly name the current page.
_ADDRESS_ROUTING = _ROUTING | {"page", "p", "r", "c", "m", "a"}
_NUMBER = re.compile(r"\d+")
_RECORD_SEGMENT = re.compile(r"\d+(?:\.\w+)?|\d+[-_].*|.*[-_]\d+(?:\.\w+)?")


def form_id(site: str, form: Form) -> str:
    shown = [control for control in form.controls if control.type != "hidden"]
    fields = {_field(control) for control in shown if control.type not in BUTTON_TYPES}
    routes = {
        (control.name, _unnumbered(control.value))
        for control in form.controls
        if control.type == "hidden" and _routes(control.name, _ROUTING) and not is_token(control)
    }
    target = _target(form)
    if target and form.method == "GET":
        target = target[:2]  # a browser replaces the action's query
    # With no address or no fields to go by, only the button tells two forms apart.
    button = form.default_button
    caption = _unnumbered(button.label) if button and not (target and fields) else ""
    override = button.attributes.get("formaction", "") if button else ""
    key = (site, form.method, target, sorted(fields), sorted(routes), caption, _path(override))
    return hashlib.sha256(ascii(key).encode()).hexdigest()[:12]


def _target(form: Form) -> tuple[object, ...]:
    """Empty for a form that is sent to whatever page it is on."""
    action, page = urlsplit(public_url(form.action)), urlsplit(public_url(form.page_url))
    if (action.netloc, action.path) == (page.netloc, page.path):
        return ()
    query = {
        (name, _unnumbered(value))
        for name, value in parse_qsl(action.query)
        if _routes(name, _ADDRESS_ROUTING) and not value.isdigit()
    }
    return action.netloc.removeprefix("www."), _path(action.path), sorted(query)


def _field(control: Control) -> tuple[str, str]:
    return control.type, "*" if looks_random(control.name) else _unnumbered(control.name)


def _routes(name: str, names: frozenset[str]) -> bool:
    return "".join(name_words(name)) in names


def _path(address: str) -> str:
    segments = public_url(address).partition("?")[0].rstrip("/").split("/")
    return "/".join(
        "*" if _RECORD_SEGMENT.fullmatch(part[:200]) or looks_random(part) else part
        for part in segments
    )


def _unnumbered(text: str) -> str:
    return _NUMBER.sub("0", text)
