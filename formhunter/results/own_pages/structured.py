"""What a page declares of its record: in JSON-LD, microdata, RDFa, meta tags and scripts."""

import html
import re
from collections.abc import Container, Iterator, Mapping
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from formhunter.common.json_values import (
    MAX_VALUES,
    Members,
    as_list,
    first_of,
    members_of,
    walk_json,
)
from formhunter.common.text import legible, text_key
from formhunter.common.values import ISBN
from formhunter.common.word_lists import entries
from formhunter.page import Page
from formhunter.page.scripts import script_data
from formhunter.page.visible import lines_of
from formhunter.results.records.json_fields import json_fields, text_lines
from formhunter.results.records.json_lists import is_furniture_key, title_rank
from formhunter.topics import Topic

Thing = dict[str, Any]

_MOST_THINGS = 60
_MOST_PROPERTIES = 400
_HOLDERS = ("@graph", "mainEntity", "about")
_PAGE_TYPE = re.compile("Page|WebSite|Article|BlogPosting|List|Review|Organization|Person")
_OF_OTHERS = re.compile(
    "review|rating|related|similar|comment|^(?:offers|workExample|hasVariant|exampleOfWork|isPartOf"
    "|brand|image|translator|illustrator|potentialAction|mainEntityOfPage|applicantLocation.*)$",
    re.IGNORECASE,
)
# A bare "author" or "date" is that of the page, and not of its record.
_RECORD_META = re.compile(r"(?:og:)?(?:citation_|dc\.|dcterms\.|books?:|product:)(.+)", re.I)
_DESCRIPTION = re.compile("(?:job_?)?description(?:_?html)?", re.IGNORECASE)
_TERM = re.compile(r"^https?://schema\.org/")
_OFFERED = re.compile(r"(?:offers|potentialAction\.expectsAcceptanceOf)\.price")
_PROPERTY = "@itemprop or @property"


def declared_things(page: Page, topic: Topic, unread: Container[HtmlElement] = ()) -> list[Thing]:
    """The things that the page declares, other than itself, its site and members of lists."""
    found = [thing for thing in (*_json_ld(page), *_microdata(page, unread)) if name_of(thing)]
    types = {*topic.schema_types, *entries("verdicts", "records", "schema_types")}
    return [
        thing
        for thing in found
        if not types.isdisjoint(re.findall(r"\w+", kind := str(thing.get("@type"))))
        or not _PAGE_TYPE.search(kind)
    ]


def name_of(thing: Thing) -> str:
    name = first_of(thing.get("title") or thing.get("name"))
    return legible(html.unescape(name)) if isinstance(name, str) else ""


def description_key(thing: Thing) -> str:
    return next((key for key in thing if _DESCRIPTION.fullmatch(key)), "")


def description_of(thing: Thing) -> str:
    """A thing's description, with a line for each of its paragraphs."""
    text = first_of(thing.get(description_key(thing)))
    if not isinstance(text, str):
        return ""
    markup = html.unescape(text) if "&lt;" in text else text
    if re.search("</[a-z]|<br", markup):
        return "\n".join(map(legible, lines_of([Page("", markup).root])))
    return "\n".join(legible(line) for part in markup.split("\n") for line in text_lines(part))


def values_of(thing: Thing, isbn: str | None = None) -> dict[str, str]:
    """A thing's values by their keys, with those of its only edition, or of the one of `isbn`."""
    editions = [
        each
        for key in ("workExample", "hasVariant")
        for each in as_list(thing.get(key))
        if isinstance(each, dict)
    ]
    if len(editions) > 1:
        editions = [e for e in editions if isbn and ISBN.parse(str(e.get("isbn"))) == isbn]
    thing = thing | (editions[0] if editions else {})
    # A list of places or offers has no names to join, so its first stands for it.
    firsts = {
        key: value[0]
        for key, value in thing.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
        if "name" not in value[0] and key != "jobLocation"
    }
    fields = json_fields(thing | firsts)
    values = {
        key: _TERM.sub("", legible(str(value)))
        for key, value in fields.items()
        if not any(map(_OF_OTHERS.search, key.split(".")))
    }
    # An offer may stand under the action that takes it up, or write its price with a comma.
    for key in (key for key in fields if _OFFERED.fullmatch(key)):
        values.setdefault("price", f"{fields[key]} {fields.get(f'{key}Currency', '')}".strip())
    return values


def meta_tags(page: Page) -> dict[str, list[str]]:
    """The contents of the page's meta tags, by their names in lower case."""
    found: dict[str, list[str]] = {}
    for element in islice(page.root.iter("meta"), _MOST_PROPERTIES):
        name = (element.get("property") or element.get("name") or "").lower()
        if name and (content := legible(element.get("content", ""))):
            found.setdefault(name, []).append(content)
    return found


def meta_values(tags: Mapping[str, list[str]]) -> dict[str, str]:
    """The values of those meta tags that speak of the record, under plain names."""
    values = {
        found[1].removesuffix(":amount"): "; ".join(dict.fromkeys(contents))
        for name, contents in tags.items()
        if (found := _RECORD_META.fullmatch(name.replace("og:price", "product:price")))
    }
    if "price" in values:
        values["price"] = f"{values['price']} {values.pop('price:currency', '')}".strip()
    return values


def scripted_thing(page: Page, title: str) -> Thing | None:
    """The fullest object in the page's scripts that has this title."""
    wanted = text_key(title)
    found = (
        value
        for _, value in islice(walk_json(script_data(page), _unless_furniture), MAX_VALUES)
        if isinstance(value, dict) and len(value) > 2
        if any(
            isinstance(text, str) and len(text) < 2 * len(title) and text_key(text) == wanted
            for key, text in value.items()
            if title_rank(key) >= 2
        )
    )
    return max(found, key=len, default=None)


def _unless_furniture(value: Any) -> Members:
    return [
        (key, inner)
        for key, inner in members_of(value)
        if isinstance(inner, dict | list)
        and not (isinstance(key, str) and (_OF_OTHERS.search(key) or is_furniture_key(key)))
    ]


def _held(value: Any) -> Members:
    if isinstance(value, dict):
        return [(key, value[key]) for key in _HOLDERS if key in value]
    return members_of(value)


def _json_ld(page: Page) -> Iterator[Thing]:
    values = (value for _, value in walk_json(page.structured_data, _held))
    things = list(islice((each for each in values if isinstance(each, dict)), _MOST_THINGS))
    by_id = {str(each["@id"]): each for each in things if "@id" in each}

    def described(value: Any) -> Any:
        is_reference = isinstance(value, dict) and value.keys() <= {"@id", "@type"}
        return by_id.get(str(value.get("@id")), value) if is_reference else value

    for thing in things:
        yield {
            key: list(map(described, v[:_MOST_THINGS])) if isinstance(v, list) else described(v)
            for key, v in thing.items()
        }


def _microdata(page: Page, unread: Container[HtmlElement]) -> Iterator[Thing]:
    """Microdata and RDFa, which differ only in the names of their attributes."""
    if "itemscope" not in page.text and "typeof" not in page.text:
        return
    things: dict[HtmlElement, Thing] = {}
    elements = page.root.xpath(f"//*[@itemscope or @typeof or {_PROPERTY}]")
    allowance = 2 * len(page.text)  # nested properties repeat their text
    for element in (each for each in elements[: 2 * _MOST_PROPERTIES] if each not in unread):
        names = (element.get("itemprop") or element.get("property") or "").split()[:3]
        scope = next((each for each in element.iterancestors() if _is_scope(each)), None)
        value: Thing | str
        if _is_scope(element):
            kind = element.get("itemtype") or element.get("typeof") or ""
            value = things[element] = {"@type": kind.rpartition("/")[2]}
            if not names or "mainEntity" in names or scope is None:
                yield value
            if not element.xpath(f"boolean(.//*[{_PROPERTY}])"):
                value = _stated(element)
        else:
            value = _stated(element)
        if (allowance := allowance - len(value)) < 0:
            return
        if scope in things and value:
            for name in (re.split("[:/]", each)[-1] for each in names):
                known = things[scope].setdefault(name, value)
                if known != value and name in ("author", "creator", "offers", "jobLocation"):
                    things[scope][name] = [*as_list(known), value]


def _is_scope(element: HtmlElement) -> bool:
    return "itemscope" in element.attrib or "typeof" in element.attrib


def _stated(element: HtmlElement) -> str:
    stated = element.get("content") or element.get("datetime")
    return stated or "\n".join(lines_of([element])) or (element.text or "").strip()
