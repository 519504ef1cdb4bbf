"""The schema.org `ItemList` that a page declares, in JSON-LD or microdata."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from lxml.html import HtmlElement

from formhunter.page import Page
from formhunter.results.records.json_documents import parse_json
from formhunter.results.records.visible import text_of

_LIST_TYPES = ("ItemList", "OfferCatalog")
_MAX_TEXT = 2000


def declared_list(page: Page) -> dict[str, Any] | None:
    """The longest list, as a JSON answer with `items` and `numberOfItems`."""
    if not any(name in page.text for name in _LIST_TYPES):
        return None
    lists = [*_json_ld_lists(page), *_microdata_lists(page)]
    return max(lists, key=lambda each: len(each["items"]), default=None)


def _json_ld_lists(page: Page) -> Iterator[dict[str, Any]]:
    scripts = page.root.iterfind(".//script[@type='application/ld+json']")
    pending = deque(parse_json(script.text or "") for script in scripts)
    while pending:
        value = pending.popleft()
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict) and not _is_list_type(str(value.get("@type"))):
            pending += value.values()
        elif isinstance(value, dict):
            members = value.get("itemListElement")
            members = members if isinstance(members, list) else [members]
            items = [_json_ld_item(each) for each in members if isinstance(each, dict)]
            yield {"items": items, "numberOfItems": value.get("numberOfItems")}


def _json_ld_item(member: dict[str, Any]) -> dict[str, Any]:
    inner = member.get("item")
    item = {**member, **(inner if isinstance(inner, dict) else {"url": inner} if inner else {})}
    item.setdefault("url", item.get("@id"))
    return {
        key: value.get("name", value) if isinstance(value, dict) else value
        for key, value in item.items()
        if key not in ("item", "position") and not key.startswith("@")
    }


def _microdata_lists(page: Page) -> Iterator[dict[str, Any]]:
    for scope in page.root.iterfind(".//*[@itemtype]"):
        if _is_list_type(scope.get("itemtype", "")):
            members = scope.iterfind(".//*[@itemprop='itemListElement']")
            count = scope.find(".//*[@itemprop='numberOfItems']")
            yield {
                "items": list(map(_microdata_item, members)),
                "numberOfItems": None if count is None else _value(count),
            }
            return


def _microdata_item(member: HtmlElement) -> dict[str, str]:
    item: dict[str, str] = {}
    for element in member.iterfind(".//*[@itemprop]"):
        name = element.get("itemprop", "")
        scope = next((e for e in element.iterancestors() if "itemscope" in e.attrib), member)
        if name == "name" and scope is not member and scope.get("itemprop") != "item":
            name = scope.get("itemprop", name)  # the name of its author, say
        if "itemscope" not in element.attrib and name != "position":
            item.setdefault("url" if name == "item" else name, _value(element))
    return item


def _value(element: HtmlElement) -> str:
    address = element.get("href") if element.get("itemprop") in ("url", "item") else None
    return element.get("content") or address or text_of(element)[:_MAX_TEXT]


def _is_list_type(declared: str) -> bool:
    return any(name in declared for name in _LIST_TYPES)
