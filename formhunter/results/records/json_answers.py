"""Answers in JSON or as a feed, bare or shown in a page's `pre`."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

from formhunter.page import Page
from formhunter.resources import word_lists
from formhunter.results.records.feeds import feed_document
from formhunter.results.records.json_documents import is_results_key, parse_json
from formhunter.results.records.json_records import (
    json_fields,
    json_record,
    plain_key,
    title_key_of,
)
from formhunter.results.records.listing import Listing
from formhunter.results.records.visible import visible_text
from formhunter.results.records.vocabulary import heading_rank
from formhunter.text import squash
from formhunter.urls import resolve

JsonPath = tuple[str | int, ...]
_MAX_DEPTH = 6
_MAX_PREAMBLE = 1000
_MAX_BLOCKS = 3
_DOCUMENT_START = re.compile(r"^[ \t]*[\[{]", re.MULTILINE)


def bare_json(page: Page) -> Any:
    """The document that the page is, or None. JSONP and feeds count too."""
    text = page.text.lstrip("\ufeff \t\r\n")
    return feed_document(text) if text.startswith("<") else parse_json(text)


def shown_json(page: Page) -> Any:
    """The document in a `pre` that is the page's answer rather than a code sample, or None."""
    for block in islice(page.root.iter("pre"), _MAX_BLOCKS):
        if next(block.iterancestors("li", "article"), None) is not None:
            continue
        text = block.text_content()
        start = _DOCUMENT_START.search(text, 0, _MAX_PREAMBLE)
        if not start or (document := parse_json(text[start.start() :])) is None:
            continue
        is_response = (
            text.lstrip().startswith("HTTP") or _total(list(_members(document)), 0) is not None
        )
        if is_response or 2 * len(squash(text)) > len(visible_text(page)):
            return document
    return None


def json_listing(document: Any, base_url: str) -> Listing:
    members = list(_members(document))
    lists = [(path, items) for path, items in members if _may_be_results(path, items)]
    path, items = max(lists, key=lambda pair: _rank(*pair), default=((), []))
    rows = [json_fields(item) for item in items if isinstance(item, dict)]
    title_key = title_key_of(rows)
    records = tuple(
        json_record(row, title_key, base_url) for row in rows if title_key and title_key in row
    )
    total = _total(members, len(records))
    return Listing(
        records,
        source="json",
        json_path=path,
        title_key=title_key,
        total=total,
        next_url=_next_url(members, base_url),
        says_empty=not records and (total == 0 or (bool(lists) and not items)),
        confidence=0.95 if records else 0.0,
    )


def _members(document: Any) -> Iterator[tuple[JsonPath, Any]]:
    """The document's values, the outermost first, without entering lists of records."""
    furniture = word_lists("records")["json"]["furniture"]
    pending: deque[tuple[JsonPath, Any]] = deque([((), document)])
    while pending:
        path, value = pending.popleft()
        yield path, value
        if len(path) == _MAX_DEPTH:
            continue
        if isinstance(value, dict):
            value = _with_named_rows(value)
            pending += (
                ((*path, key), inner)
                for key, inner in value.items()
                if plain_key(key) not in furniture
                or (plain_key(key) == "links" and isinstance(inner, dict))
            )
        elif isinstance(value, list) and len(value) == 1 and _is_envelope(value[0]):
            pending.append(((*path, 0), value[0]))


def _with_named_rows(table: dict[str, Any]) -> dict[str, Any]:
    """Turn rows that are bare lists into objects, if their columns are named beside them."""
    columns = table.get("columns")
    if not isinstance(columns, list) or not all(isinstance(name, str) for name in columns):
        return table
    return {
        key: [
            dict(zip(columns, row, strict=False)) if isinstance(row, list) else row for row in value
        ]
        if isinstance(value, list) and is_results_key(key)
        else value
        for key, value in table.items()
    }


def _is_envelope(value: object) -> bool:
    return (
        isinstance(value, dict)
        and not any(map(heading_rank, value))
        and any(is_results_key(key) and isinstance(value[key], list | dict) for key in value)
    )


def _may_be_results(path: JsonPath, value: object) -> bool:
    if not isinstance(value, list):
        return False
    if not value:
        return not path or is_results_key(path[-1])
    return isinstance(value[0], dict) and not (len(value) == 1 and _is_envelope(value[0]))


def _rank(path: JsonPath, items: list[Any]) -> tuple[bool, int]:
    return not path or is_results_key(path[-1]), len(items) and len(items) * len(items[0])


def _total(members: list[tuple[JsonPath, Any]], shown: int) -> int | None:
    stated: dict[str, int] = {}
    for path, value in members:
        number = value.get("value") if isinstance(value, dict) else value
        if isinstance(number, str) and number.isdecimal() and len(number) < 15:
            number = int(number)
        if path and type(number) is int and number >= shown and "_shards" not in path:
            stated.setdefault(plain_key(path[-1]), number)
    keys = word_lists("hit_count")["json"]["total"]
    return next((stated[key] for key in keys if key in stated), None)


def _next_url(members: list[tuple[JsonPath, Any]], base_url: str) -> str | None:
    keys = word_lists("paging")["json_keys"]
    for path, value in members:
        target = value.get("href") if isinstance(value, dict) else value
        is_address = isinstance(target, str) and target.startswith(("http:", "https:", "/", "?"))
        if is_address and path and plain_key(path[-1]) in keys:
            return resolve(base_url, str(target))
    return None
