"""Recognising one form across the pages of a site, and from run to run."""

import hashlib
import re
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import SplitResult, parse_qsl, urlsplit

from formhunter.common.redaction import (
    MAX_NESTING,
    holds_secret_address,
    is_secret_name,
    looks_random,
    public_url,
)
from formhunter.common.text import name_words, names
from formhunter.forms.model import Control, Form
from formhunter.forms.values import BUTTON_TYPES

_SHORT_LIVED = frozenset({"timestamp", "ts", "time", "rand", "random", "rnd", "hash", "creation"})
# Long values under such names pick what is searched, and are the same for every visitor.
_LASTING = names(
    "cx cat category catalog collection scope site portal tab page group list lang client "
    "folder type view index db database"
)
# Parameters that choose a program or a collection. Others may just tell where the visitor was.
_ROUTING = names(
    "action act do op cmd task func function mode module mod controller route option view "
    "handler scope db database collection catalog catalogue index type posttype searchtype "
    "target cx sitesearch domains formid formname"
)
# In an address, these choose the program too; as hidden fields they mostly name the current page.
_ADDRESS_ROUTING = _ROUTING | {"page", "p", "r", "c", "m", "a"}
_SEARCH_ADDRESS = re.compile(
    r"search|find|query|result|such|recherche|busca|cerca|zoek|szukaj|(?:catalog|opac)[\w.]*/? ",
    re.I,
)
_HOME = re.compile(r"(?:/[\w-]+)?/(?:index|default)\.\w+|/?", re.I)
_NUMBER = re.compile(r"\d+")
_RECORD_SEGMENT = re.compile(r"\d+(?:\.\w+)?|\d+[-_].*|.*[-_]\d+(?:\.\w+)?")


def is_token(control: Control) -> bool:
    """Whether this is a hidden control whose value, or even name, is made anew for a session."""
    if control.type != "hidden":
        return False
    name, value = control.name, control.value
    if is_secret_name(name) or _is_random_name(name) or holds_secret_address(value, MAX_NESTING):
        return True
    parts = name_words(name)
    if _SHORT_LIVED.intersection(parts) and len(value) >= 8 and any(map(str.isdigit, value)):
        return True
    return looks_random(value) and not _LASTING.intersection(parts)


def form_id(site: str, form: Form, variant: Sequence[tuple[str, str]] = ()) -> str:
    """The form's ID, the same on every page of the site and in every run.

    `variant` tells a form from its twin on the same page.
    """
    shown = [control for control in form.controls if control.type != "hidden"]
    fields = {_field(control) for control in shown if control.type not in BUTTON_TYPES}
    routes = {
        (control.name, _unnumbered(control.value))
        for control in form.controls
        if control.type == "hidden" and _routes(control.name, _ROUTING) and not is_token(control)
    }
    target = _target(form)
    # With no address or no fields to go by, only the button tells two forms apart.
    button = form.default_button
    caption = _unnumbered(button.label) if button and not (target and fields) else ""
    override = _path(button.attributes.get("formaction", "")) if button else ""
    key = (site, form.method, target, sorted(fields), sorted(routes), caption, override)
    # Lists that each search themselves often have like forms, but say "Search books" in the box.
    hints = [] if target else [_unnumbered(c.attributes.get("placeholder", "")) for c in shown]
    return hashlib.sha256(ascii((key, hints, list(variant))).encode()).hexdigest()[:12]


def is_self_addressed(form: Form) -> bool:
    """Whether the form is sent to its own page, so that its ID does not tell where that is."""
    return not _target(form) and place_of(form) == place_of(form, form.page_url)


def place_of(form: Form, url: str | None = None) -> str:
    """The part of the form's action, or of `url`, that picks the page which answers it."""
    parts = _public_parts(url or form.action)
    place = parts.netloc.removeprefix("www.") + parts.path.rstrip("/")
    return f"{place}?{parts.query}" if parts.query and form.method != "GET" else place


def id_at(identifier: str, place: str) -> str:
    """The ID of a self-addressed form that has proved to differ from its like on other pages."""
    return hashlib.sha256(ascii((identifier, place)).encode()).hexdigest()[:12]


def _is_random_name(name: str) -> bool:
    # The likes of ctl00$g_1f3a$To are generated, but once and for all.
    return "$" not in name and "/" not in name and looks_random(name)


def _target(form: Form) -> tuple[object, ...]:
    """Where the form is sent; empty if to whatever page it is on, or to the home page.

    A fixed action equals the page's address on that one page. So that the form keeps its ID there,
    the home page counts as "this page" everywhere, and a search page's address never does.
    """
    if form.attributes.get("action", form.action).strip()[:1] in ("", "#", "?"):
        return ()
    return _named_target(form.method, form.action, form.page_url)


@lru_cache(maxsize=64)  # asked several times of each form
def _named_target(method: str, url: str, page_url: str) -> tuple[object, ...]:
    action, page = _public_parts(url), _public_parts(page_url)
    # A browser replaces the query in the action of a GET form.
    pairs = parse_qsl(action.query) if method != "GET" else []
    query = {
        (name, _unnumbered(value))
        for name, value in pairs
        if _routes(name, _ADDRESS_ROUTING) and not value.isdigit()
    }
    if action.netloc == page.netloc and not _SEARCH_ADDRESS.search(f"{action.path} {query}"):
        is_here = action.path == page.path and (not query or action.query == page.query)
        if is_here or (not query and _HOME.fullmatch(action.path)):
            return ()
    return action.netloc.removeprefix("www."), _path(action.path), sorted(query)


@lru_cache(maxsize=64)
def _public_parts(url: str) -> SplitResult:
    return urlsplit(public_url(url))


def _field(control: Control) -> tuple[str, str]:
    return control.type, "*" if looks_random(control.name) else _unnumbered(control.name)


def _routes(name: str, routing: frozenset[str]) -> bool:
    return "".join(name_words(name)) in routing


def _path(address: str) -> str:
    segments = public_url(address).partition("?")[0].rstrip("/").split("/")
    return "/".join(
        "*" if _RECORD_SEGMENT.fullmatch(part[:200]) or looks_random(part) else part
        for part in segments
    )


def _unnumbered(text: str) -> str:
    return _NUMBER.sub("0", text)
