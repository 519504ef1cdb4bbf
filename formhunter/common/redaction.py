"""Telling per-session values from the rest, so that none is stored or shown."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import quote_plus, unquote, unquote_plus

# These are identifiers that programs use, not words of a language.
_SECRET_PART = re.compile(
    "csrf|xsrf|token|(?<!an)nonce"  # "annonce" is French for an advert
    "|sess(?:ion)?_?(?:id|key|conf)|phpsess|viewstate|eventvalidation|antiforgery"
    "|form_?(?:key|hash|build_?id)|requestdigest|previouspage|authenticity|signature|^passw(?:or)?d$"
    "|(?:api|access|auth|secret|security|post|transient)_?key|(?:osc|zen|xtc|mod)s?id$"
)
_SECRET_NAMES = frozenset(
    {"sid", "ssid", "sess", "session", "cfid", "jwt", "auth", "sig", "secret", "ticket", "pauth"}
)
# These never name a record, even where a site makes a new value for each link.
_ALWAYS_SECRET = re.compile(
    "csrf|xsrf|(?<!an)nonce|authenticity|antiforgery|verificationtoken|jsessionid|phpsess|passw|jwt"
    "|(?:access|auth|id|refresh)[_-]?token|(?:api|secret)[_-]?key",
    re.I,
)
_CREDENTIAL = re.compile(
    "(?:api|bearer|session|user)[_-]?token|(?:access|private)[_-]?key|client[_-]?secret"
    "|session[_-]?(?:id|key)|^(?:authorization|cookies?)$",
    re.I,
)
_HEX = re.compile("[0-9a-f]{20,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_OPAQUE = re.compile(r"[\w+/=.:|~!$-]{16,}", re.A)
_RUN = re.compile("[a-z]+|[A-Z][a-z]+|[A-Z]+|[0-9]+")
_URL = re.compile(r"([^:/?#]+://)?(?(1)(?:[^/?#]*@)?([^/?#]*))([^?#]*)(?:\?([^#]*))?", re.S)
_COOKIELESS_SEGMENT = re.compile(r"/\((?:(?:[A-Z]\([^()/]*\))+|[a-z0-9]{24})\)(?=/|$)", re.I)
_PATH_PARAMETER = re.compile(r"(?:[;/]|%3[bB])([\w$.-]{1,40})(?:=|%3[dD])([^;/]*)")
_PARAMETER = re.compile("(^|[&;])([^&;=]*)(?:=([^&;]*))?")
# A fragment is a route if it has a "/", "!" or "?" before its first "=".
_ROUTE = re.compile(r"(?=[^=&]*[/!?])([^?&]*)(?:([?&])(.*))?", re.S)
_MIXED = re.compile("(?=[A-Za-z]*[0-9])[A-Za-z0-9]+")
MAX_NESTING = 3
CONCEALED = "REDACTED"

Keep = Callable[[str, str], bool]
"""Given the name and value of a parameter that looks secret, says whether it stays."""


def public_url(url: str) -> str:
    """The address without userinfo, session IDs, tokens and fragment."""
    return _public_url(url, MAX_NESTING)


def public_action(url: str) -> str:
    """As `public_url`, and without any random value: in an action, that is a token."""
    address, _, query = public_url(url).partition("?")
    query = _PARAMETER.sub(lambda it: "" if looks_random(it[3] or "") else it[0], query)
    return f"{address}?{query.lstrip('&;')}".removesuffix("?")


def public_link(url: str, keep: Keep | None = None) -> str:
    """As `public_url`, but with the fragment less its secrets: it may be what names a record."""
    address, mark, fragment = url.partition("#")
    if "=" in fragment:
        found = _ROUTE.fullmatch(fragment)
        route, sign, query = found.groups("") if found else ("", "", fragment)
        query = _public_query(query, MAX_NESTING, keep)
        fragment = f"{_public_path(route, keep)}{sign if query else ''}{query}"
        mark = mark if fragment else ""
    return f"{_public_url(address, MAX_NESTING, keep)}{mark}{fragment}"


def doubtful_parameters(url: str) -> list[tuple[str, str]]:
    """The parameters that look secret but may name a record, such as `ticket` or `signature`."""
    found: list[tuple[str, str]] = []

    def note(name: str, value: str) -> bool:
        if value and not _ALWAYS_SECRET.search(name):
            found.append((name, value))
        return True

    if "=" in url or "%" in url or "?" in url:
        public_link(url, note)
    return found


def conceal(value: Any, secrets: Iterable[str]) -> Any:
    """A copy of JSON-like data with the secrets blanked. Words and short values are no secrets."""
    opaque = [each for each in secrets if _is_opaque(each)]
    spellings = {spell(each) for each in opaque for spell in (str, quote_plus, unquote_plus)}
    return _conceal(value, sorted(spellings, key=len, reverse=True)) if opaque else value


def looks_random(text: str) -> bool:
    """Whether the text looks like a token or a hash, rather than words or a path."""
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


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    name = name.lower().replace("-", "_")
    return name.replace("_", "") in _SECRET_NAMES or _SECRET_PART.search(name) is not None


def names_credential(key: str) -> bool:
    """Whether a key of a document holds a secret even if each record has another value there."""
    return bool(_ALWAYS_SECRET.search(key) or _CREDENTIAL.search(key))


def holds_secret_address(value: str, nesting: int, keep: Keep | None = None) -> bool:
    """Whether the value is an address, such as one to return to, with a secret of its own."""
    if not nesting or (not value.startswith(("/", "http", "./", "?")) and "?" not in value):
        return False
    address = value.partition("#")[0].rstrip("?")
    return _public_url(address, nesting - 1, keep) != address.replace("?&", "?")


def _public_url(url: str, nesting: int, keep: Keep | None = None) -> str:
    found = _URL.match(url)
    assert found is not None
    scheme, host, path, query = found.groups("")
    query = query and _public_query(query, nesting, keep)
    return f"{scheme}{host}{_public_path(path, keep)}{'?' if query else ''}{query}"


def _public_path(path: str, keep: Keep | None) -> str:
    def redact(found: re.Match[str]) -> str:
        name, value = found.groups()
        return found[0] if not is_secret_name(name) or (keep and keep(name, value)) else ""

    if "(" in path:
        path = _COOKIELESS_SEGMENT.sub("", path)
    return _PATH_PARAMETER.sub(redact, path) if "=" in path or "%" in path else path


def _public_query(query: str, nesting: int, keep: Keep | None) -> str:
    def redact(found: re.Match[str]) -> str:
        _, name, value = found.groups("")
        if is_encoded:
            name, value = unquote_plus(name), unquote_plus(value).replace(" ", "+")
        if _looks_secret(name, value):
            return found[0] if keep and keep(name, value) else ""
        return "" if holds_secret_address(value, nesting, keep) else found[0]

    is_encoded = "%" in query or "+" in query or " " in query
    return _PARAMETER.sub(redact, query).lstrip("&;")


def _looks_secret(name: str, value: str) -> bool:
    if name.lower() in ("sid", "ssid", "session"):
        return len(value) > 6  # a short one numbers a section, a shop or a sitting
    if is_secret_name(name) or (value in ("", "1") and looks_random(name)):
        return True
    return name.lower() in ("s", "state", "key", "hash", "code") and looks_random(value)


def _is_opaque(text: str) -> bool:
    is_mixed = len(text) >= 8 and _MIXED.fullmatch(text) and not text.isdigit()
    return bool(is_mixed) or looks_random(unquote(text))


def _conceal(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, str):
        for secret in secrets:
            value = value.replace(secret, CONCEALED)
    elif isinstance(value, list | tuple):
        return [_conceal(each, secrets) for each in value]
    elif isinstance(value, Mapping):
        return {key: _conceal(each, secrets) for key, each in value.items()}
    return value
