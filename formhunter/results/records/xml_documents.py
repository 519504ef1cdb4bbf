"""An answer in XML, in the shape of a JSON document.

Feeds (RSS, Atom, OPDS), SRU, OAI-PMH and collections of library records give `items`, with
`totalResults` and `next`. Any other XML keeps its own names.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode, urlsplit

from lxml import etree
from lxml.html.defs import tags as html_tags
from w3lib.url import add_or_replace_parameter

from formhunter.common.errors import LimitError
from formhunter.common.urls import resolve
from formhunter.page import xml_root
from formhunter.results.records.bibliographic import (
    Element,
    Entry,
    entry_of,
    identifiers,
    name_of,
    standard_record,
    text_in,
    year_in,
)
from formhunter.results.records.json_fields import text_lines
from formhunter.results.records.tree import MAX_NODES

_MAX_PROLOG = 5000
_MAX_DEPTH = 12
_ROOT = re.compile(
    r"(?>\s*(?:<\?.*?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>))*+\s*<([\w.:-]+)([^<>]*)",
    re.DOTALL | re.IGNORECASE,
)
_HTML = re.compile(r"<(?:html|body|div|tr|li|a href)[\s>=]", re.IGNORECASE)
_CDATA = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)", re.DOTALL)
_LABELLED = re.compile(r"([^\W\d][\w /-]{1,24}?) ?(?:: |：)(.{1,200})")
_FEEDS = ("rss", "feed", "RDF")
_HTML_TAGS = html_tags | {"main", "dialog", "template", "picture", "slot"}  # newer than lxml's
_NO_HTML_ROOTS = ("source", "data", "output", "search", "object")
_PROTOCOLS = ("searchRetrieveResponse", "OAI-PMH")
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"


def is_xml(text: str) -> bool:
    """Whether a text is XML, and neither HTML nor a piece of it."""
    if not (root := _ROOT.match(text, 0, _MAX_PROLOG)):
        return False
    name = root[1].rpartition(":")[2]
    if name in _FEEDS or name in _PROTOCOLS:
        return True
    is_declared = text.startswith("<?xml") or "xmlns" in root[2]
    is_foreign = name.lower() not in _HTML_TAGS and (is_declared or "-" not in name)
    is_foreign = is_foreign or (text.startswith("<?xml") and name.lower() in _NO_HTML_ROOTS)
    return is_foreign and not _HTML.search(_CDATA.sub("", text))


def xml_document(text: str, url: str) -> dict[str, Any] | None:
    """The document that XML from `url` stands for, or None if it cannot be read."""
    if (root := xml_root(text)) is None:
        return None
    if sum(1 for _ in root.iter()) > MAX_NODES:
        raise LimitError(f"the feed is past the limit of {MAX_NODES:,} elements")
    name = name_of(root)
    if name in _PROTOCOLS:
        document = _protocol(root, url)
    elif name in _FEEDS and (name != "RDF" or root.find("{*}channel") is not None):
        document = _feed(root, url)
    elif items := [*filter(None, map(standard_record, _library_records(root)))]:
        document = {"totalResults": _stated(root, "totalResults"), "items": items}
    else:
        document = {name: _plain(root)}
    # What breaks off before its first record does not say that there is none.
    ending = rf"</(?:[\w.-]+:)?{re.escape(name)}\s*>|\A[^>]*(?:\?>[^>]*)?/>\s*\Z"
    is_whole = re.search(ending, text[-300:])
    return document if is_whole or document.get("items") else None


def _library_records(root: Element) -> list[Element]:
    if name_of(root) == "RDF":
        return list(root.iterchildren(etree.Element))
    parents = (field.getparent() for field in root.iter("{*}datafield"))
    records = dict.fromkeys(parent for parent in parents if parent is not None)
    return [*records, *root.iter("{*}mods", "{*}dc")]


def _stated(root: Element, name: str) -> str:
    return (root.findtext(f".//{{*}}{name}") or "").strip()


def _protocol(root: Element, url: str) -> dict[str, Any]:
    """An answer of SRU or OAI-PMH."""
    items = []
    for holder in root.iterfind("{*}*/{*}record/{*}*"):
        if name_of(holder) in ("recordData", "metadata"):
            # SRU may pack a record as a string.
            record = holder[0] if len(holder) else xml_root(holder.text or "")
            if record is not None and name_of(record) != "diagnostic":
                items.append(standard_record(record) or _plain(record))
    faults = [*root.iterfind("{*}diagnostics"), *root.iterfind("{*}error")]
    if faults and not items and faults[0].get("code") != "noRecordsMatch":
        return {"error": text_in(faults[0]) or "error"}
    total, following = _stated(root, "numberOfRecords"), None
    position = _stated(root, "nextRecordPosition")
    if (token := root.find("{*}*/{*}resumptionToken")) is not None:
        total = token.get("completeListSize", "")
        if text_in(token):
            following = f"?{urlencode({'verb': 'ListRecords', 'resumptionToken': text_in(token)})}"
    elif urlsplit(url).query and _is_within(position, total):
        following = add_or_replace_parameter(url, "startRecord", position)
    return {"totalResults": total, "next": following, "items": items}


def _is_within(position: str, total: str) -> bool:
    are_numbers = all(each.isdecimal() and len(each) < 15 for each in (position, total))
    return are_numbers and 1 < int(position) <= int(total)


def _feed(root: Element, url: str) -> dict[str, Any]:
    links = (*root.iterfind("{*}link"), *root.iterfind("{*}channel/{*}link"))
    following = (_address(e, e.get("href", ""), url) for e in links if e.get("rel") == "next")
    return {
        "totalResults": _stated(root, "totalResults"),
        "next": next(following, None),
        "items": [_entry(entry, url) for entry in _entries(root)],
    }


def _entries(parent: Element) -> Iterator[Element]:
    """The outermost entries. One inside another, such as OData's related ones, is no hit."""
    for child in parent.iterchildren(etree.Element):
        yield from [child] if name_of(child) in ("item", "entry") else _entries(child)


def _address(element: Element, reference: str, url: str) -> str:
    """`reference`, resolved against each `xml:base` above it."""
    for each in reversed([element, *element.iterancestors()]):
        if base := each.get(_XML_BASE):
            url = resolve(url, base) or url
    return (reference and resolve(url, reference)) or ""


def _entry(item: Element, url: str) -> Entry:
    entry = entry_of(pair for child in item.iterchildren(etree.Element) for pair in _pairs(child))
    if link := next(filter(None, _links(item, url)), None):
        entry["link"] = [link]
    if "author" in entry and "creator" in entry:  # RSS's own is an e-mail address
        entry["author"] = entry.pop("creator")
    for name in ("title", "isbn", "year"):
        del entry.get(name, [])[1:]
    for name in ("description", "summary", "content"):
        lines = text_lines("<br>".join(entry.get(name, ())))
        for labelled in filter(None, map(_LABELLED.fullmatch, lines if lines[1:] else ())):
            if labelled[1].lower() not in entry:
                entry.setdefault(labelled[1], [labelled[2]])
    for holder in item.iterfind("{*}content"):
        entry = (standard_record(holder) or {}) | entry
    return entry


def _pairs(child: Element) -> Iterator[tuple[str, str]]:
    name = name_of(child)
    if name == "link":
        for price in child.iterfind("{*}price"):
            yield "price", f"{text_in(price)} {price.get('currencycode', '')}"
    elif (properties := child.find("{*}properties")) is not None:  # OData
        yield from ((name_of(e), text_in(e)) for e in properties.iterchildren(etree.Element))
    elif child.get("type") == "xhtml":
        yield name, re.sub(r"(</?)\w+:", r"\1", "".join(map(_markup, child))) or text_in(child)
    else:
        text = child.findtext("{*}name") or text_in(child)
        yield name, child.get("href") or child.get("term") or text
        if name in ("identifier", "id"):
            yield from identifiers(child)
        elif name in ("issued", "publicationDate"):
            yield "year", year_in(text)


def _markup(element: Element) -> str:
    return etree.tostring(element, encoding="unicode")


def _links(item: Element, url: str) -> Iterator[str]:
    """An entry's addresses, the likeliest to be its page first."""
    links = sorted(item.iterfind("{*}link"), key=lambda e: "html" not in e.get("type", "html"))
    for link in links:
        if link.get("rel", "alternate") == "alternate":
            yield _address(link, link.get("href") or text_in(link), url)
    for name in item.iterchildren("{*}guid", "{*}id"):
        if name.get("isPermaLink") != "false" and text_in(name).startswith(("http", "/")):
            yield _address(name, text_in(name), url)
    yield from (str(value) for key, value in item.items() if str(key).endswith("}about"))
    for link in links:
        if link.get("rel", "").startswith(("subsection", "http://opds-spec.org/acquisition")):
            yield _address(link, link.get("href", ""), url)


def _plain(element: Element, depth: int = 0) -> Any:
    """An element as an object of its attributes and children, or as its text."""
    children = list(element.iterchildren(etree.Element))
    found: dict[str, Any] = {str(k).rpartition("}")[2]: v for k, v in element.items()}
    if len(children) and len(found) == 1 and "name" in found and name_of(element) == "arr":
        return list(map(text_in, children))
    if not children or depth == _MAX_DEPTH or (element.text or "").strip():
        text = text_in(element)
        if not found or "name" in found or not text:
            return {**found, "value": text} if found and text else found or text
        return {**found, "value": text} if depth < 2 else text
    names = [_key(child) for child in children]
    counts = Counter(names)
    for name, child in zip(names, children, strict=True):
        value = _plain(child, depth + 1)
        if name != name_of(child) and isinstance(value, dict):
            value.pop("name", None)
            value = value["value"] if value.keys() == {"value"} else value
        # The only kind of child is a list even if there is one of it.
        if counts[name] > 1 or (len(counts) == 1 and isinstance(value, dict)):
            if not isinstance(found.get(name), list):
                found[name] = []
            found[name].append(value)
        else:
            found[name] = value
    return found


def _key(element: Element) -> str:
    """The tag, or the name where the tag only gives a type: `<str name="title">`."""
    is_typed = name_of(element) in ("field", "str", "int", "long", "date", "arr", "lst", "result")
    return (is_typed and element.get("name")) or name_of(element)
