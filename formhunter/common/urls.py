"""Resolving addresses, and telling which site they belong to."""

import ipaddress
import re
from collections.abc import Mapping
from functools import cache, lru_cache
from string import punctuation
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote_plus, urlsplit

from ada_url import join_url

if TYPE_CHECKING:
    from tldextract import TLDExtract


_AUTHORITY = re.compile("https?://[^/?#]*")
# Where a link starts from, and then a path and a query in which a browser would change nothing.
_SEGMENT = r"(?!\.|%2[eE])[\w.~%+,;=&:@!$()*-]*+"
_PLAIN_LINK = re.compile(
    r"(https?://[\w.:-]{1,260}+/|/(?!/)|(?:\.\.?/){1,9}+|(?=[^/?:]++(?!:)))"
    rf"({_SEGMENT}(?:/{_SEGMENT})*+(?:\?[\w.~%+,;=&:@!$()*/?-]*+)?)",
    re.A,
)
DEFAULT_PORTS = {"http": 80, "https": 443}

_PASSWORD = re.compile(r"(?<=://)\S*(?=@)|(?<=password=)[^&\s]+", re.IGNORECASE)
_MAX_PIECES = 30

Slot = tuple[str, str]
"""Where a piece of a link is: "/", "?" or "#", and its name or else its place."""


def resolve(base: str, reference: str, encoding: str = "utf-8") -> str | None:
    """The http(s) URL that a browser makes of `reference`, or None if it names none.

    Browsers send a link's query in the `encoding` of its page.
    """
    if plain := _PLAIN_LINK.fullmatch(reference):
        folder = _folder_at(base, plain[1] or "./")
        return folder and folder + plain[2]
    if reference.startswith(("javascript:", "mailto:")):
        return None
    if not reference.isascii() and not encoding.lower().startswith("utf"):
        address, sign, fragment = reference.partition("#")
        path, mark, query = address.partition("?")
        query = quote(query, punctuation, encoding, "xmlcharrefreplace")
        reference = path + mark + query + sign + fragment
    return _join(base, reference)


def _join(base: str, reference: str) -> str | None:
    try:
        url: str = join_url(base, reference)
    except ValueError:
        return None
    return url if url.startswith(("http://", "https://")) else None


_folder_at = lru_cache(maxsize=1024)(_join)  # a page's links start from a few


@lru_cache(maxsize=1024)  # each guard of a request asks
def host_of(url: str) -> str:
    """A URL's host in lower case, without a final dot."""
    return (urlsplit(url).hostname or "").rstrip(".")


@lru_cache(maxsize=1024)
def origin_of(url: str) -> str:
    """A URL's scheme, host and port, without a user name or password."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"


@lru_cache(maxsize=1024)  # a record's link is asked for by each stage of a harvest
def link_pieces(url: str) -> Mapping[Slot, str]:
    """A link's host, its folders, and its parameters wherever they are."""
    link = urlsplit(url)
    pieces = {("/", "host"): link.netloc}
    for mark, text in (("/", link.path), ("?", link.query), ("#", link.fragment)):
        parts = (
            re.split("[&;]" if mark == "?" else "[/;?&]", text, maxsplit=_MAX_PIECES)
            if text
            else ()
        )
        for place, part in enumerate(parts):
            name, _, value = part.partition("=")
            is_named = value.strip("=") or (part == f"{name}=" and mark == "?")
            slot = mark, name if is_named and (mark, name) not in pieces else str(place)
            if piece := unquote_plus(value if is_named else part, errors="backslashreplace"):
                pieces[slot] = piece
    return pieces


def without_password(url: str) -> str:
    """A connection URL as it may be shown."""
    return _PASSWORD.sub("***", url)


def site_of(url: str) -> str:
    """A URL's site: its registrable domain, or the host and port of an address or a local name."""
    authority = _AUTHORITY.match(url)
    return _site_at(authority[0] if authority else url)


@lru_cache(maxsize=4096)  # asked of every link, which would take 6% of a crawl
def _site_at(url: str) -> str:
    parts = urlsplit(url)
    host = (parts.hostname or "").rstrip(".")
    if domain := registrable_domain(host):
        return domain
    name = f"[{host}]" if ":" in host else host
    return name if parts.port in (None, DEFAULT_PORTS.get(parts.scheme)) else f"{name}:{parts.port}"


@lru_cache(maxsize=4096)
def registrable_domain(host: str) -> str | None:
    """The domain that `host` is under, or `host` if it is a public suffix, such as gov.uk.

    None for an address or a local name.
    """
    if parse_address(host):
        return None
    if is_public_suffix(host):
        return host
    return suffix_list()(host).top_domain_under_public_suffix or None


def is_public_suffix(host: str) -> bool:
    """Whether `host` is a public name under which others register theirs."""
    # Resolvers look for a single label, such as "dev", on the local network.
    return "." in host and host != "home.arpa" and suffix_list()(host).suffix == host


@lru_cache(maxsize=4096)
def parse_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """The IP address that `host` is, or None if it is a name."""
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


@cache
def suffix_list() -> "TLDExtract":
    """The public suffix list that ships with tldextract. It is never downloaded."""
    from tldextract import TLDExtract  # slow to import

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
