"""From a cell of text to the addresses in it."""

import re
from urllib.parse import quote, urlsplit

import idna

from formhunter.seeds.model import Alias, BadLine, Entry, Seed
from formhunter.urls import DEFAULT_PORTS, parse_address, registrable_domain

_ALIASES = ("demo", "public")
WRAPPING = " \t\"'“”‘’<>\u00a0\u3000\u200b\ufeff"
_NOT_AN_ADDRESS = "not a web address"
_EMAIL = "an e-mail address"
_CREDENTIALS = "has a user name or password"
_HOST = re.compile(r"(?:[a-z0-9_][a-z0-9_-]{0,62}\.)*[a-z_][a-z0-9_-]{0,62}")
_LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".test", ".example")
_SECRET = re.compile(r"(?<=://).*@|(?<=:)(?!//).*@")


def row_entries(cells: list[str], origin: str, number: int) -> list[Entry]:
    """The addresses among `cells`. Names and e-mail addresses beside them are no fault."""
    cells = [cell for cell in cells if cell.strip(WRAPPING)]
    if len(cells) == 1 and (alias := alias_in(cells[0])):
        return alias
    found = [entry for cell in cells for entry in cell_entries(cell, origin, number)]
    meant = [
        e for e in found if not (isinstance(e, BadLine) and e.why in (_NOT_AN_ADDRESS, _EMAIL))
    ]
    return meant or found[:1]


def split_items(text: str) -> list[str]:
    """Split at separators, except those that belong to a URL's path, query or password."""
    parts = re.split(r"([,;|\t，、\n])", text)
    items = [parts[0]]
    for separator, part in zip(parts[1::2], parts[2::2], strict=True):
        if separator in ",;|" and _continues(items[-1], part):
            items[-1] += separator + part
        else:
            items.append(part)
    return [item for item in items if item.strip(WRAPPING)]


def _continues(start: str, rest: str) -> bool:
    if not rest[:1].strip(WRAPPING) or start[-1:] in WRAPPING or re.match(r"(?i)https?://", rest):
        return False
    _, scheme, address = start.rpartition("://")
    if "?" in address and ("/" in address or "=" in address):
        return True
    if "/" not in address:
        return bool(scheme and re.fullmatch(r"[^:@\[]*:(?!\d+$)[^@]*", address))
    return not (address.endswith("/") or "@" in rest or alias_in(rest) or seed_in(rest))


def alias_in(text: str) -> list[Entry]:
    name = text.strip(WRAPPING).lower()
    return [Alias(name)] if name in _ALIASES else []


def seed_in(cell: str) -> Seed | None:
    return next((e for e in cell_entries(cell, "", 0) if isinstance(e, Seed)), None)


def cell_entries(cell: str, origin: str, number: int) -> list[Entry]:
    """One address, several with spaces between, or full URLs among words."""
    tokens = [token for word in cell.split() if (token := word.strip(WRAPPING))]
    if tokens[:1] in (["-"], ["*"], ["•"]):
        del tokens[0]
    parsed = [(token, _parse(token)) for token in tokens]
    if re.search(r"://[^/:\[]*:(?!\d+(?:\s|$))[^/]*@", cell[:500]):  # it may hold spaces
        return [bad_line(origin, number, cell, _CREDENTIALS)]
    if len(tokens) > 1 and any(result == _NOT_AN_ADDRESS for _, result in parsed):
        if "://" not in cell:
            return [bad_line(origin, number, cell, _NOT_AN_ADDRESS)]
        if any(re.search(r"://[^/]*/.*[^/]$", token[:500]) for token in tokens[:-1]):
            return [bad_line(origin, number, cell, "has a space: write %20, or # before a comment")]
        parsed = [(token, result) for token, result in parsed if "://" in token]
    return [r if isinstance(r, Seed) else bad_line(origin, number, token, r) for token, r in parsed]


def _parse(text: str) -> Seed | str:
    """The seed that `text` names, or why it names none."""
    given = re.match(r"(?i)([a-z][a-z0-9+.-]*)://|(mailto|tel|javascript|data|file):", text)
    scheme = (given[1] or given[2]).lower() if given else ""
    if scheme and scheme not in DEFAULT_PORTS:
        return _EMAIL if scheme == "mailto" else "only http and https are crawled"
    try:
        parts = urlsplit(text if scheme or text.startswith("//") else f"//{text}")
    except ValueError:
        return "not a valid address"
    if "@" in parts.netloc:
        return _CREDENTIALS if scheme or ":" in parts.netloc else _EMAIL
    host = _ascii_host(parts.hostname or "")
    if not host or not text.isprintable():
        return "not a valid address" if scheme else _NOT_AN_ADDRESS
    local = bool(parse_address(host)) or f".{host}".endswith(".localhost")
    known = scheme or local or host.endswith(_LOCAL_SUFFIXES) or registrable_domain(host)
    if not (known or re.search(r":\d{2,}$", parts.netloc)):
        return _NOT_AN_ADDRESS
    try:
        port = parts.port
    except ValueError:
        port = 0
    if port == 0:
        return "the port must be a number from 1 to 65535"
    used = scheme or ("http" if port == 80 or (local and port != 443) else "https")
    netloc = f"[{host}]" if ":" in host else host
    netloc += "" if port in (None, DEFAULT_PORTS[used]) else f":{port}"
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return Seed(f"{used}://{netloc}" + quote(target, safe="%/?:@!$&'()*+,;=[]"), bool(scheme))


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


def bad_line(origin: str, number: int, text: str, why: str) -> BadLine:
    shown = text.strip()
    if "@" in shown[500:]:
        shown = shown[:500] + "@"
    shown = _SECRET.sub("***@", shown[:501])
    shown = re.sub(r"(://[^/:@\[]*:)(?!\d+(?:/|$))[^/]+", r"\1***", shown)  # half a password
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shown)
    return BadLine(origin, number, shown if len(shown) <= 120 else f"{shown[:119]}…", why)
