"""Telling per-session values from the rest, so that none is stored or shown."""

import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote_plus, unquote, unquote_plus

# These are identifiers that programs use, not words of a language.
_SECRET_PART = re.compile(
    "csrf|xsrf|token|nonce|sess(?:ion)?_?(?:id|key|conf)|phpsess|viewstate|eventvalidation|antiforgery"
    "|form_?(?:key|hash|build_?id)|requestdigest|previouspage|authenticity|signature|^passw(?:or)?d$"
    "|(?:api|access|auth|secret|security|post|transient)_?key|(?:osc|zen|xtc|mod)s?id$"
)
_SECRET_NAMES = frozenset(
    {"sid", "ssid", "sess", "session", "cfid", "jwt", "auth", "sig", "secret", "ticket", "pauth"}
)
_HEX = re.compile("[0-9a-f]{20,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_OPAQUE = re.compile(r"[\w+/=.:|~!$-]{16,}", re.A)
_RUN = re.compile("[a-z]+|[A-Z][a-z]+|[A-Z]+|[0-9]+")
_URL = re.compile(r"([^:/?#]+://)?(?(1)(?:[^/?#]*@)?([^/?#]*))([^?#]*)(?:\?([^#]*))?", re.S)
_COOKIELESS_SEGMENT = re.compile(r"/\((?:(?:[A-Z]\([^()/]*\))+|[a-z0-9]{24})\)(?=/|$)", re.I)
_PATH_PARAMETER = re.compile(r"(?:[;/]|%3[bB])([\w$.-]{1,40})(?:=|%3[dD])([^;/]*)")
_PARAMETER = re.compile("(^|[&;])([^&;=]*)(?:=([^&;]*))?")
_MIXED = re.compile("(?=[A-Za-z]*[0-9])[A-Za-z0-9]+")
MAX_NESTING = 3
CONCEALED = "REDACTED"


def public_url(url: str) -> str:
    """The address without userinfo, session IDs, tokens and fragment."""
    return _public_url(url, MAX_NESTING)


def public_action(url: str) -> str:
    """As `public_url`, and without any random value: in an action, that is a token."""
    address, _, query = public_url(url).partition("?")
    query = _PARAMETER.sub(lambda it: "" if looks_random(it[3] or "") else it[0], query)
    return f"{address}?{query.lstrip('&;')}".removesuffix("?")


def conceal(value: Any, secrets: Iterable[str]) -> Any:
    """A copy of JSON-like data with the secrets blanked. Words and short values are no secrets."""
    opaque = [each for each in secrets if _is_opaque(each)]
    spellings = {spell(each) for each in opaque for spell in (str, quote_plus, unquote_plus)}
    return _conceal(value, sorted(spellings, key=len, reverse=True)) if opaque else value


def _is_opaque(text: str) -> bool:
    is_mixed = len(text) >= 8 and _MIXED.fullmatch(text) and not text.isdigit()
    return bool(is_mixed) or looks_random(unquote(text))


def _conceal(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, Mapping):
        return {key: _conceal(each, secrets) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_conceal(each, secrets) for each in value]
    if isinstance(value, str):
        for secret in secrets:
            value = value.replace(secret, CONCEALED)
    return value


def looks_random(text: str) -> bool:
    if len(text) < 16:
        return False
    if _HEX.fullmatch(text):
        return True
    if not _OPAQUE.fullmatch(text):
        return False
    # Names and paths are made of words; random text changes its kind of character all the time.
    runs = _RUN.findall(text[:200])
    size = sum(map(len, runs))
    in_words = sum(len(run) for run in runs if len(run) > 3 and run[1:].islower())
    unbroken = max(map(len, re.split("[_$.:/-]", text[:200])))
    return unbroken >= 12 and len(runs) >= 5 and size < 3.6 * len(runs) and in_words < 0.6 * size


def _public_url(url: str, nesting: int) -> str:
    found = _URL.match(url)
    assert found is not None
    scheme, host, path, query = found.groups("")
    if "(" in path:
        path = _COOKIELESS_SEGMENT.sub("", path)
    if "=" in path or "%" in path:
        path = _PATH_PARAMETER.sub(lambda it: "" if is_secret_name(it[1]) else it[0], path)
    if query:
        query = _PARAMETER.sub(
            lambda it: "" if _is_secret(it[2], it[3] or "", nesting) else it[0], query
        ).lstrip("&;")
    return f"{scheme}{host}{path}{'?' if query else ''}{query}"


def _is_secret(name: str, value: str, nesting: int) -> bool:
    name, value = unquote_plus(name), unquote_plus(value).replace(" ", "+")
    if name.lower() in ("sid", "ssid", "session"):
        return len(value) > 6  # a short one numbers a section, a shop or a sitting
    if is_secret_name(name) or (value in ("", "1") and looks_random(name)):
        return True
    if name.lower() in ("s", "state", "key", "hash", "code") and looks_random(value):
        return True
    return holds_secret_address(value, nesting)


def holds_secret_address(value: str, nesting: int) -> bool:
    """Whether the value is an address, such as one to return to, with a secret of its own."""
    if not nesting or (not value.startswith(("/", "http", "./", "?")) and "?" not in value):
        return False
    address = value.partition("#")[0].rstrip("?")
    return _public_url(address, nesting - 1) != address.replace("?&", "?")


def is_secret_name(name: str) -> bool:
    name = name.lower().replace("-", "_")
    return name.replace("_", "") in _SECRET_NAMES or _SECRET_PART.search(name) is not None
