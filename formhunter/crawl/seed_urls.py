"""From one address, as people type it, to the URL of a seed."""

import re
from urllib.parse import quote, urlsplit

import idna

from formhunter.common.urls import DEFAULT_PORTS, parse_address, registrable_domain

NOT_AN_ADDRESS = "not a web address"
EMAIL = "an e-mail address"
CREDENTIALS = "has a user name or password"
_HOST = re.compile(r"(?:[a-z0-9_][a-z0-9_-]{0,62}\.)*[a-z_][a-z0-9_-]{0,62}")
_LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".test", ".example")
_SECRET = re.compile(r"(?<=://).*@|(?<=:)(?!//).*@")


class NotASeedError(Exception):
    """A text names no site that can be crawled. The message says why."""


def seed_url(text: str) -> str:
    """The full URL for an address as people type it. Raises NotASeedError if it is none."""
    given = re.match(r"(?i)([a-z][a-z0-9+.-]*)://|(mailto|tel|javascript|data|file):", text)
    scheme = (given[1] or given[2]).lower() if given else ""
    if scheme and scheme not in DEFAULT_PORTS:
        raise NotASeedError(EMAIL if scheme == "mailto" else "only http and https are crawled")
    try:
        parts = urlsplit(text if scheme or text.startswith("//") else f"//{text}")
    except ValueError:
        raise NotASeedError("not a valid address") from None
    if "@" in parts.netloc:
        raise NotASeedError(CREDENTIALS if scheme or ":" in parts.netloc else EMAIL)
    host = _ascii_host(parts.hostname or "")
    if not host or not text.isprintable():
        raise NotASeedError("not a valid address" if scheme else NOT_AN_ADDRESS)
    local = bool(parse_address(host)) or f".{host}".endswith(".localhost")
    known = scheme or local or host.endswith(_LOCAL_SUFFIXES) or registrable_domain(host)
    if not (known or re.search(r":\d{2,}$", parts.netloc)):
        raise NotASeedError(NOT_AN_ADDRESS)
    try:
        port = parts.port
    except ValueError:
        port = 0
    if port == 0:
        raise NotASeedError("the port must be a number from 1 to 65535")
    used = scheme or ("http" if port == 80 or (local and port != 443) else "https")
    netloc = f"[{host}]" if ":" in host else host
    netloc += "" if port in (None, DEFAULT_PORTS[used]) else f":{port}"
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return f"{used}://{netloc}" + quote(target, safe="%/?:@!$&'()*+,;=[]")


def safe_to_show(text: str) -> str:
    """`text` made short and printable, and without a password."""
    shown = text.strip()
    if "@" in shown[500:]:
        shown = shown[:500] + "@"
    shown = _SECRET.sub("***@", shown[:501])
    shown = re.sub(r"(://[^/:@\[]*:)(?!\d+(?:/|$))[^/]+", r"\1***", shown)  # half a password
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shown)
    return shown if len(shown) <= 120 else f"{shown[:119]}…"


def _ascii_host(host: str) -> str | None:
    if not host.isascii():
        try:
            host = idna.encode(host, uts46=True).decode()
        except UnicodeError:
            return None
    host = host.removesuffix(".")
    if len(host) <= 253 and _HOST.fullmatch(host):
        return host
    address = parse_address(host)
    return str(address) if address else None
