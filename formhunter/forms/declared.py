"""Searches that a site declares instead of showing: OpenSearch, and schema.org's SearchAction."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

from lxml import etree

from formhunter.common.json_values import walk_json
from formhunter.common.urls import resolve
from formhunter.forms.model import WORDS, Control, Form
from formhunter.page import Page, xml_root

_MAX_FOUND = 10
_MAX_TEMPLATE = 2000
_SLOT = re.compile(r"\{([^{}?]*)(\??)\}")
_INPUT_NAME = re.compile(r"\bname=(\S+)")
_ANSWER_TYPES = ("html", "atom+xml", "rss+xml", "/json")
"""Best first. Suggestions (`x-suggestions+json`) are none of these."""


@dataclass(frozen=True, slots=True)
class Description:
    """What an OpenSearch description declares."""

    forms: tuple[Form, ...] = ()
    """One search, in each of the formats that it answers in."""
    is_open: bool = True
    """Its SyndicationRight lets a client show the results to people."""


def description_links(page: Page) -> list[str]:
    """The addresses of the OpenSearch descriptions that the page links to."""
    if "opensearchdescription" not in page.text:
        return []
    links = (
        resolve(page.base_url, link.get("href", ""), page.encoding)
        for link in page.root.iter("link")
        if "search" in link.get("rel", "").lower().split() and "opensearch" in link.get("type", "")
    )
    return list(islice(filter(None, links), _MAX_FOUND))


def read_description(document: Page, page_url: str) -> Description:
    """The search that an OpenSearch `document` declares. `page_url` is the page linking to it."""
    root = xml_root(document.text)
    if root is None:
        return Description()
    encodings = [(each.text or "").strip() for each in root.iterfind("{*}InputEncoding")]
    known = list(filter(None, map(_codec, encodings)))
    encoding = "utf-8" if "utf-8" in known or not known else known[0]
    forms = []
    urls = list(islice(root.iterfind("{*}Url"), _MAX_FOUND))
    for url in (u for kind in _ANSWER_TYPES for u in urls if kind in u.get("type", "").lower()):
        is_for_results = "results" in (url.get("rel") or "results").split()
        if is_for_results and url.get("method", "get").lower() == "get":
            address = resolve(document.url, _filled(url, encoding))
            forms += _forms(address, page_url, encoding)
    right = (root.findtext("{*}SyndicationRight") or "").strip().lower()
    return Description(tuple(forms), is_open=right in ("", "open", "limited"))


def search_actions(page: Page) -> list[Form]:
    """A form for each SearchAction in the page's JSON-LD or microdata."""
    if "SearchAction" not in page.text:
        return []
    forms = []
    for target, wanted in islice([*_linked_data(page), *_microdata(page)], _MAX_FOUND):
        slots = {name for name, _ in _SLOT.findall(target[:_MAX_TEMPLATE])}
        name = next(iter(slots)) if len(slots) == 1 else wanted
        address = target.replace(f"{{{name}}}", WORDS)
        forms += _forms(resolve(page.base_url, _SLOT.sub("", address)), page.url, "utf-8")
    return forms


def _filled(url: etree._Element, encoding: str) -> str:
    """The template for a first page. One that needs what we cannot give comes out empty."""
    template = url.get("template", "").strip()
    for parameter in url.iterchildren("{*}Param", "{*}Parameter"):
        if len(template) > _MAX_TEMPLATE:
            return ""
        pair = (quote(parameter.get(key, ""), "{}?:") for key in ("name", "value"))
        template += ("&" if "?" in _SLOT.sub("", template) else "?") + "=".join(pair)
    required = {
        "searchTerms": WORDS,
        "startPage": url.get("pageOffset", "1"),
        "startIndex": url.get("indexOffset", "1"),
        "inputEncoding": encoding.upper(),
        "outputEncoding": "UTF-8",
    }
    values = {"count": "20", "language": "*", **required}
    if any(name not in values and not mark for name, mark in _SLOT.findall(template)):
        return ""
    return _SLOT.sub(lambda slot: (required if slot[2] else values).get(slot[1], ""), template)


def _codec(name: str) -> str | None:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        return None
    return codecs.lookup(name).name


def _linked_data(page: Page) -> Iterator[tuple[str, str]]:
    for _, value in walk_json(page.structured_data):
        if isinstance(value, dict) and "SearchAction" in str(value.get("@type")):
            yield from _targets(value)


def _targets(action: dict[str, Any]) -> Iterator[tuple[str, str]]:
    wanted, targets = action.get("query-input"), action.get("target")
    name = str(wanted.get("valueName")) if isinstance(wanted, dict) else _input_name(str(wanted))
    for target in targets if isinstance(targets, list) else [targets]:
        entry = target if isinstance(target, dict) else {"urlTemplate": target}
        is_get = str(entry.get("httpMethod", "GET")).upper() == "GET"
        if is_get and isinstance(template := entry.get("urlTemplate"), str):
            yield template, name


def _microdata(page: Page) -> Iterator[tuple[str, str]]:
    actions = (e for e in page.root.iter("*") if e.get("itemtype", "").endswith("/SearchAction"))
    for action in islice(actions, _MAX_FOUND):
        stated = {each.get("itemprop"): each for each in action.iter("*")}
        target, box = stated.get("urlTemplate", stated.get("target")), stated.get("query-input")
        if target is not None:
            name = "" if box is None else box.get("name") or _input_name(box.get("content", ""))
            yield target.get("content") or target.get("href") or "", name


def _input_name(specification: str) -> str:
    return found[1] if (found := _INPUT_NAME.search(specification)) else ""


def _forms(template: str | None, page_url: str, encoding: str) -> list[Form]:
    """The template as a form with one box, so that it is judged and probed like any other."""
    parts = urlsplit(template or "")._replace(fragment="")
    if WORDS not in parts.path + parts.query or len(parts.geturl()) > _MAX_TEMPLATE:
        return []
    name = next((name for name, value in parse_qsl(parts.query) if WORDS in value), "q")
    controls = (
        Control("search", name, label="Search", attributes={"type": "search", "name": name}),
        Control("submit", label="Search", tag="button"),
    )
    action = parts._replace(query="", path=parts.path.replace(WORDS, "")).geturl()
    attributes = {"role": "search", "action": action}
    return [
        Form(
            0,
            page_url,
            action,
            "GET",
            controls,
            encoding=encoding,
            attributes=attributes,
            text="Search",
            template=parts.geturl(),
        )
    ]
