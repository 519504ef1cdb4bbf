"""Where the links of a list of results lead."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from urllib.parse import parse_qsl, unquote, urlsplit

from formhunter.results.model import Record
from formhunter.urls import host_of, registrable_domain, resolve, site_of

_EMBEDDED_URL = re.compile(r"https?://[^\s&*]+", re.IGNORECASE)
_SHOWN_ADDRESS = re.compile(
    r"(?:^|\s)(?:https?://|(?=www\.)|(?=\S+\s?[/›]))((?:[a-z0-9-]{1,63}\.){1,6}[a-z]{2,20})\b"
    r"(?![.@]\w)"
)
_MAX_TEXT = 2000


def destination_site(record: Record, page_url: str) -> str:
    """The site that a record leads to, seen through any redirect that counts the click."""
    home = site_of(page_url)
    url = record.url or page_url
    embedded = _EMBEDDED_URL.findall(unquote(unquote(url[len("http") :])))
    targets = [site_of(target) for text in embedded if (target := resolve(page_url, text))]
    if target_site := next((site for site in targets if site != home), None):
        return target_site
    return shown_site(record) or site_of(url)


def shown_site(record: Record) -> str | None:
    """The site whose address a record spells out, as search engines do under each hit."""
    text = record.text[:_MAX_TEXT]
    for match in _SHOWN_ADDRESS.finditer(text):
        url = f"http://{match[1]}/"
        explicit = "://" in match[0] or match[1].startswith("www.")
        if explicit or registrable_domain(match[1]):
            return site_of(url)
    return None


def largest_link_group(urls: Iterable[str]) -> list[str]:
    """The most links that share a domain, path depth, extension and parameter names."""
    groups: dict[object, list[str]] = defaultdict(list)
    for url in dict.fromkeys(url.partition("#")[0] for url in urls):
        parts = urlsplit(url)
        path = PurePosixPath(parts.path)
        names = frozenset(name for name, _ in parse_qsl(parts.query, keep_blank_values=True))
        extension = path.suffix if path.suffix[1:].isalpha() else ""
        groups[host_of(url), len(path.parts), extension, names].append(url)
    return max(groups.values(), key=len, default=[])


def local_part(url: str) -> str:
    parts = urlsplit(url)
    return unquote(f"{parts.path}?{parts.query}" if parts.query else parts.path)
