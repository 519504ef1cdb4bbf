"""Resolving addresses, and telling which site they belong to."""

import ipaddress
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urljoin, urlsplit

if TYPE_CHECKING:
    from tldextract import TLDExtract

DEFAULT_PORTS = {"http": 80, "https": 443}


def resolve(base: str, reference: str) -> str | None:
    """The absolute http(s) URL that `reference` names, or None if it names none."""
    try:
        url = urljoin(base, reference.strip())
        parts = urlsplit(url)
        usable = parts.scheme in DEFAULT_PORTS and parts.hostname and parts.port != 0
    except ValueError:
        return None
    return url if usable else None


def host_of(url: str) -> str:
    return (urlsplit(url).hostname or "").rstrip(".")


def site_of(url: str) -> str:
    """The registrable domain; for an address or a local name, the host and port."""
    parts = urlsplit(url)
    host = (parts.hostname or "").rstrip(".")
    if domain := registrable_domain(host):
        return domain
    name = f"[{host}]" if ":" in host else host
    return name if parts.port in (None, DEFAULT_PORTS.get(parts.scheme)) else f"{name}:{parts.port}"


@lru_cache(maxsize=4096)
def registrable_domain(host: str) -> str | None:
    if parse_address(host):
        return None
    return _suffix_list()(host).top_domain_under_public_suffix or None


def parse_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


@cache
def _suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract  # slow to import

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
