"""What a record page states of its record: in structured data, under labels and in meta tags."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Literal, NamedTuple

from lxml.html import HtmlElement

from formhunter.common.json_values import walk_json
from formhunter.common.text import squash, text_key
from formhunter.page import Page
from formhunter.page.visible import text_of
from formhunter.results.outline import outline_of
from formhunter.results.records.json_fields import json_fields

_MOST_VALUES = 80
_LONGEST_LABEL = 40
_LONGEST_VALUE = 300
_LABEL_CLASS = re.compile(r"(?:label|key|term|caption)(?:\s|$)", re.IGNORECASE)
_NO_LABEL_TAGS = frozenset({"h1", "a", "option", "button", "title"})
# A bare "author" or "date" is that of the page, and not of its record.
_RECORD_META = re.compile(r"(?:og:)?(?:citation_|dc\.|dcterms\.|books?:|product:)(.+)", re.I)
_PAGE_TYPE = re.compile("Page|WebSite|Article|BlogPosting|Breadcrumb|ListItem|Review")


class StatedValue(NamedTuple):
    """A value, with the name that the page gives it."""

    kind: Literal["structured", "label", "meta"]
    name: str
    """A label, or a property with those that lead to it, such as `offers.price`."""
    text: str


def stated_values(page: Page, title: str) -> list[StatedValue]:
    """The values on the page of the record with this title, the surest first.

    Structured data counts only if it has that title: a page may describe related records too.
    """
    found = (_json_ld(page, title), _microdata(page, title), _labelled(page), _meta(page))
    short = ((each for each in part if 0 < len(each.text) <= _LONGEST_VALUE) for part in found)
    return list(dict.fromkeys(chain.from_iterable(islice(each, _MOST_VALUES) for each in short)))


def is_same_title(one: str, other: str) -> bool:
    """Whether two titles are one, though either may be cut short or go on with a subtitle."""
    shorter, longer = sorted((text_key(one), text_key(other)), key=len)
    return bool(shorter) and f"{longer} ".startswith(f"{shorter} ")


def _json_ld(page: Page, title: str) -> Iterator[StatedValue]:
    for _, thing in walk_json(page.structured_data):
        if not isinstance(thing, dict) or _PAGE_TYPE.search(str(thing.get("@type"))):
            continue
        if is_same_title(str(thing.get("title") or thing.get("name") or ""), title):
            # A list of places or offers has no names to join, so its first stands for it.
            firsts = {
                key: value[0]
                for key, value in thing.items()
                if isinstance(value, list) and value and isinstance(value[0], dict)
                if "name" not in value[0]
            }
            for name, value in json_fields(thing | firsts).items():
                yield StatedValue("structured", name, squash(str(value)))
            return


def _microdata(page: Page, title: str) -> Iterator[StatedValue]:
    """Microdata and RDFa, which differ only in the names of their attributes."""
    for scope in islice(page.root.xpath("//*[@itemscope or @typeof]"), _MOST_VALUES):
        if _PAGE_TYPE.search(scope.get("itemtype") or scope.get("typeof") or ""):
            continue
        values = list(islice(_properties(scope), _MOST_VALUES))
        if any(v.name in ("name", "title") and is_same_title(v.text, title) for v in values):
            yield from values
            return


def _properties(scope: HtmlElement) -> Iterator[StatedValue]:
    for element in scope.xpath(".//*[@itemprop or @property]"):
        if _is_scope(element) and element.xpath(".//*[@itemprop or @property]"):
            continue
        path = [element]
        for outer in element.iterancestors():
            if outer is scope:
                break
            path += [outer] if _is_scope(outer) else []
        names = [each.get("itemprop") or each.get("property") for each in reversed(path)]
        if all(names):
            name = ".".join(str(each).rpartition(":")[2] for each in names)
            text = element.get("content") or element.get("datetime") or text_of(element)
            yield StatedValue("structured", name.removesuffix(".name"), squash(text))


def _is_scope(element: HtmlElement) -> bool:
    return "itemscope" in element.attrib or "typeof" in element.attrib


def _labelled(page: Page) -> Iterator[StatedValue]:
    """The first value under each label. Later ones are those of related records."""
    seen: set[str] = set()
    for element in outline_of(page).elements:
        if element.tag in _NO_LABEL_TAGS or element.get("for"):
            continue
        own = squash(element.text or "").replace("：", ":")
        label, colon, value = (part.strip() for part in own.partition(":"))
        if not own and element.tag in ("dt", "th", "td") and _is_label(element):
            label = text_of(element).rstrip(":： ")
        if not (0 < len(label) <= _LONGEST_LABEL and label[0].isalpha()):
            continue
        if colon and (value or len(element)):
            value = text_of(element).replace("：", ":").partition(":")[2]
        elif colon or _is_label(element):
            value = _following(element)
        if (value := value.strip(":： ")) and label not in seen:
            seen.add(label)
            yield StatedValue("label", label, value)


def _is_label(element: HtmlElement) -> bool:
    """Whether the markup sets an element apart as the name of what follows it."""
    following = element.getnext()
    if element.tag in ("th", "td"):
        is_pair = element.getprevious() is None and following is not None
        return is_pair and following is not None and following.tag == "td"
    is_before_colon = (element.tail or "").lstrip().startswith((":", "："))
    return (
        element.tag == "dt"
        or is_before_colon
        or bool(_LABEL_CLASS.search(element.get("class", "")))
    )


def _following(label: HtmlElement) -> str:
    """The text after a label, or after the element that holds nothing but the label."""
    for element in (label, *islice(label.iterancestors(), 1)):
        if tail := squash(element.tail or "").strip(":： "):
            return tail
        if (following := element.getnext()) is not None:
            return text_of(following)
    return ""


def _meta(page: Page) -> Iterator[StatedValue]:
    for element in page.root.iter("meta"):
        if found := _RECORD_META.fullmatch(element.get("name") or element.get("property") or ""):
            name = found[1].removesuffix(":amount")
            yield StatedValue("meta", name, squash(element.get("content", "")))
