"""RSS and Atom answers, as OpenSearch gives them, read into the shape of a JSON document."""

import re
from typing import Any

from lxml import etree

from formhunter.errors import LimitError
from formhunter.page import xml_root
from formhunter.results.records.tree import MAX_NODES

_FEED = re.compile(r"(?:<\?[^>]*>\s*|<!--[^>]*>\s*){0,5}<(?:rss|feed|rdf:RDF)[\s>]")
_MAX_PROLOG = 2000


def feed_document(text: str) -> dict[str, Any] | None:
    if not _FEED.match(text, 0, _MAX_PROLOG):
        return None
    root = xml_root(text)
    if root is None:
        return None
    if sum(1 for _ in root.iter()) > MAX_NODES:
        raise LimitError(f"the feed is past the limit of {MAX_NODES:,} elements")
    links = (link.get("href") for link in root.iter("{*}link") if link.get("rel") == "next")
    return {
        "totalResults": (root.findtext(".//{*}totalResults") or "").strip(),
        "next": next(links, None),
        "items": [_entry(entry) for entry in root.iter("{*}item", "{*}entry")],
    }


def _entry(entry: etree._Element) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for child in entry.iterchildren(etree.Element):
        name = re.split("[}:]", str(child.tag))[-1]
        if name == "link" and (child.get("rel", "alternate") != "alternate" or name in values):
            continue
        text = child.findtext("{*}name") or "".join(map(str, child.itertext()))
        values.setdefault(name, []).append(child.get("href") or child.get("term") or text)
    return values
