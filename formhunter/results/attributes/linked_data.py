"""The JSON-LD objects of a page, by the record that they describe."""

import json
from typing import Any
from weakref import WeakKeyDictionary

from formhunter.page import Page
from formhunter.results.model import Record
from formhunter.results.records.json_records import json_fields
from formhunter.text import fold, squash
from formhunter.urls import resolve

_Index = dict[str, dict[str, Any] | None]
_INDEXES: WeakKeyDictionary[Page, _Index] = WeakKeyDictionary()


def linked_fields(page: Page, record: Record) -> dict[str, str]:
    if (index := _INDEXES.get(page)) is None:
        index = _INDEXES[page] = _index(page)
    if not index or not (thing := index.get(record.url or "") or index.get(fold(record.title))):
        return {}
    firsts = {k: v[0] for k, v in thing.items() if isinstance(v, list) and v and _is_nameless(v[0])}
    return {key: str(value) for key, value in json_fields(thing | firsts).items()}


def _is_nameless(value: object) -> bool:
    return isinstance(value, dict) and "name" not in value


def _index(page: Page) -> _Index:
    """By address and by title; None where two objects share one."""
    pending: list[Any] = []
    if "ld+json" in page.text:
        for script in page.root.iterfind(".//script[@type='application/ld+json']"):
            try:
                pending.append(json.loads(script.text or "", strict=False))
            except (ValueError, RecursionError):
                continue
    index: _Index = {}
    while pending:
        thing = pending.pop()
        if isinstance(thing, list):
            pending += thing
        elif isinstance(thing, dict):
            inner = [
                thing[k] for k in ("@graph", "itemListElement", "item", "mainEntity") if k in thing
            ]
            pending += inner
            for key in () if inner else _keys(thing, page):
                index[key] = thing if index.get(key, thing) == thing else None
    return index


def _keys(thing: dict[str, Any], page: Page) -> set[str]:
    url, title = thing.get("url") or thing.get("@id"), thing.get("title") or thing.get("name")
    keys = (
        isinstance(url, str) and resolve(page.base_url, url),
        isinstance(title, str) and fold(squash(title)),
    )
    return {key for key in keys if key}
