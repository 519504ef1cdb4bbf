"""Searches that a site declares instead of showing: OpenSearch, and schema.org's SearchAction."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote, urlsplit

from lxml import etree
from uritemplate import URITemplate

from formhunter.common.json_values import walk_json
from formhunter.common.urls import resolve
from formhunter.common.word_lists import entry_set
from formhunter.forms.model import WORDS, Control, Form
from formhunter.page import Page, xml_root

_MAX_FOUND = 10
_MAX_TEMPLATE = 2000
_SLOT = re.compile(r"\{([^{}?]*)(\??)\}")
_ESCAPED_SLOT = re.compile(r"%7B(\w+)%7D", re.IGNORECASE)
_SETTING = re.compile(r"""\b(\w+)\s*=\s*["']?([^\s"']+)""")
_INPUT = "-input"
_ANSWER_TYPES = ("html", "atom+xml", "rss+xml", "/json")
"""Best first. Suggestions (`x-suggestions+json`) are none of these."""


class _Input(NamedTuple):
    """A variable that a SearchAction declares for its template."""

    name: str
    default: str = ""


_Inputs = dict[str, _Input]
"""By the property that each stands for, such as `query`."""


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
    for target, inputs in islice([*_linked_data(page), *_microdata(page)], _MAX_FOUND):
        if address := _expanded(target, inputs):
            forms += _forms(resolve(page.base_url, address), page.url, "utf-8")
    return forms


def _expanded(target: str, inputs: _Inputs) -> str:
    """An RFC 6570 template with `WORDS` for the query. Empty if no variable takes the query."""
    if len(target) > _MAX_TEMPLATE:
        return ""
    # Publishing software may escape the braces, as it does in any other address.
    text = _ESCAPED_SLOT.sub(r"{\1}", target.strip())
    try:
        template = URITemplate(text.replace("?}", "}"))
        names = sorted(template.variable_names)
        keywords = [name for name in names if name.lower() in entry_set("keyword_fields", "names")]
        stated = inputs.get("query", _Input("query")).name
        likely = (each for each in ([stated], names, keywords) if len(each) == 1)
        name = next((each[0] for each in likely if each[0] in names), None)
        if name is None:
            return ""
        defaults = {each.name: each.default for each in inputs.values() if each.default}
        return template.expand({**defaults, name: WORDS})
    except (ValueError, IndexError):
        return ""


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


def _linked_data(page: Page) -> Iterator[tuple[str, _Inputs]]:
    nodes = [value for _, value in walk_json(page.structured_data) if isinstance(value, dict)]
    by_id = {str(node["@id"]): node for node in nodes if "@id" in node and len(node) > 1}

    def values_of(value: object) -> list[Any]:
        listed = value if isinstance(value, list) else [value]
        return [by_id.get(str(v.get("@id")), v) if isinstance(v, dict) else v for v in listed]

    actions = (node for node in nodes if "SearchAction" in str(node.get("@type")))
    for action in islice(actions, _MAX_FOUND):
        inputs = {
            key.removesuffix(_INPUT): _read_input(key, each)
            for key, value in action.items()
            if key.endswith(_INPUT)
            for each in values_of(value)[:1]
        }
        for target in values_of(action.get("target")):
            entry = target if isinstance(target, dict) else {"urlTemplate": target}
            if "GET" in str(entry.get("httpMethod", "GET")).upper():
                templates = values_of(entry.get("urlTemplate", entry.get("url", entry.get("@id"))))
                yield from ((each, inputs) for each in templates if isinstance(each, str))


def _microdata(page: Page) -> Iterator[tuple[str, _Inputs]]:
    actions = (e for e in page.root.iter("*") if e.get("itemtype", "").endswith("/SearchAction"))
    for action in islice(actions, _MAX_FOUND):
        stated = {
            each.get("itemprop"): each.get("content") or each.get("href") or each.get("name", "")
            for each in action.iter("*")
        }
        said = stated.get("valueName") or stated.get("query-input", "")
        query = _read_input("query", said) if "=" in said else _Input(said)
        if "GET" in stated.get("httpMethod", "GET").upper():
            yield stated.get("urlTemplate") or stated.get("target", ""), {"query": query}


def _read_input(key: str, specification: object) -> _Input:
    """A PropertyValueSpecification, as an object or in short: "required name=q"."""
    if isinstance(specification, dict):
        name, default = specification.get("valueName"), specification.get("defaultValue", "")
    else:
        said = dict(_SETTING.findall(str(specification)[:_MAX_TEMPLATE]))
        name, default = said.get("name"), said.get("value", "")
    return _Input(str(name or key.removesuffix(_INPUT)), "" if default is None else str(default))


def _forms(template: str | None, page_url: str, encoding: str) -> list[Form]:
    parts = urlsplit(template or "")._replace(fragment="")
    if WORDS not in parts.path + parts.query or len(parts.geturl()) > _MAX_TEMPLATE:
        return []
    return [template_form(parts.geturl(), page_url, encoding)]


def template_form(template: str, page_url: str, encoding: str = "utf-8") -> Form:
    """The template as a form with one box, so that it is judged and probed like any other."""
    parts = urlsplit(template)
    name = next((name for name, value in parse_qsl(parts.query) if WORDS in value), "q")
    controls = (
        Control("search", name, label="Search", attributes={"type": "search", "name": name}),
        Control("submit", label="Search", tag="button"),
    )
    action = parts._replace(query="", path=parts.path.replace(WORDS, "")).geturl()
    attributes = {"role": "search", "action": action}
    return Form(
        0,
        page_url,
        action,
        "GET",
        controls,
        encoding=encoding,
        attributes=attributes,
        text="Search",
        template=template,
    )
