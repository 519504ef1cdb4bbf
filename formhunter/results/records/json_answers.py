"""Answers in JSON, bare or shown in a page's `pre`."""

import html
import json
import re
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import Any

from formhunter.page import Page
from formhunter.resources import word_lists
from formhunter.results.model import Record, Value
from formhunter.results.records.listing import Listing
from formhunter.results.records.vocabulary import heading_rank
from formhunter.text import squash
from formhunter.urls import resolve

JsonPath = tuple[str | int, ...]
_MAX_DEPTH = 6
_MAX_PREAMBLE = 1000
_DOCUMENT_START = re.compile(r"^[ \t]*[\[{]", re.MULTILINE)
_HIGHLIGHT = re.compile(r"</?(?:b|em|mark|strong|span|i|p)\b[^<>]{0,100}>")


def bare_json(page: Page) -> Any:
    """The document that the page is, or None."""
    text = page.text.lstrip("\ufeff \t\r\n")
    return _parse(text) if text.startswith(("{", "[")) else None


def shown_json(page: Page) -> Any:
    """The document that makes up a `pre`, perhaps after HTTP headers, or None."""
    for block in page.root.iter("pre"):
        if next(block.iterancestors("pre", "li", "article", "td"), None) is None:
            text = block.text_content()
            start = _DOCUMENT_START.search(text, 0, _MAX_PREAMBLE)
            if start and (document := _parse(text[start.start() :])) is not None:
                return document
    return None


def json_listing(document: Any, base_url: str) -> Listing:
    members = list(_members(document))
    lists = [(path, items) for path, items in members if _may_be_results(path, items)]
    path, items = max(lists, key=lambda pair: _rank(*pair), default=((), []))
    rows = [json_fields(item) for item in items if isinstance(item, dict)]
    title_key = _title_key(rows)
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


def json_fields(item: Mapping[str, Any]) -> dict[str, Value]:
    """An object's values under their keys; those of inner objects under dotted ones."""
    wrappers = word_lists("records")["json"]["wrappers"]
    fields: dict[str, Value] = {}
    pending = deque((key, value, 0) for key, value in item.items())
    while pending:
        key, value, depth = pending.popleft()
        if isinstance(value, dict) and depth < 3:
            prefix = "" if _plain(key) in wrappers else f"{key}."
            pending += ((prefix + name, inner, depth + 1) for name, inner in value.items())
        elif isinstance(value, list):
            named = (v.get("name") if isinstance(v, dict) else v for v in value)
            if text := ", ".join(str(v) for v in map(_scalar, named) if v != ""):
                fields.setdefault(key, text)
        elif (scalar := _scalar(value)) != "":
            fields.setdefault(key, scalar)
    return fields


def json_record(fields: Mapping[str, Value], title_key: str, base_url: str) -> Record:
    by_name = {_plain(key): value for key, value in fields.items()}
    targets = (by_name.get(name) for name in word_lists("records")["json"]["url"])
    urls = (resolve(base_url, target) for target in targets if isinstance(target, str))
    text = " ".join(map(str, fields.values()))
    return Record(str(fields[title_key]), next(filter(None, urls), None), fields, text)


def _parse(text: str) -> Any:
    try:
        return json.loads(text, strict=False, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        return None


def _scalar(value: object) -> Value:
    if isinstance(value, str):
        text = squash(html.unescape(_HIGHLIGHT.sub("", value)))
        return text.encode("utf-8", "replace").decode()  # JSON can spell lone surrogates
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, int | float) else ""


def _plain(key: str | int) -> str:
    return re.sub(r"[\W_]", "", str(key).lower())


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
            pending += (
                ((*path, key), inner)
                for key, inner in value.items()
                if _plain(key) not in furniture
                or _plain(key) == "links"
                and isinstance(inner, dict)
            )
        elif isinstance(value, list) and len(value) == 1 and _is_envelope(value[0]):
            pending.append(((*path, 0), value[0]))


def _is_results_key(key: str | int) -> bool:
    return _plain(key) in word_lists("records")["json"]["results"]


def _is_envelope(value: object) -> bool:
    return (
        isinstance(value, dict)
        and not any(map(heading_rank, value))
        and any(_is_results_key(key) and isinstance(value[key], list | dict) for key in value)
    )


def _may_be_results(path: JsonPath, value: object) -> bool:
    if not isinstance(value, list):
        return False
    if not value:
        return not path or _is_results_key(path[-1])
    return isinstance(value[0], dict) and not (len(value) == 1 and _is_envelope(value[0]))


def _rank(path: JsonPath, items: list[Any]) -> tuple[bool, int]:
    return not path or _is_results_key(path[-1]), len(items) and len(items) * len(items[0])


def _title_key(rows: list[dict[str, Value]]) -> str | None:
    sample = rows[:20]
    counts = Counter(key for row in sample for key, value in row.items() if isinstance(value, str))

    def rank(key: str) -> tuple[bool, float, float]:
        values = [str(row[key]) for row in sample if key in row]
        wordy = fmean(not v.startswith(("http", "/")) and any(map(str.isalpha, v)) for v in values)
        named = max(heading_rank(key), heading_rank(key.partition(".")[0]) - 0.5)
        length = fmean(map(len, values))
        fit = len(set(values)) * min(length / 20, 1, 100 / length)
        return wordy > 0.5 or named == 4, named, fit

    return max((key for key in counts if 2 * counts[key] > len(sample)), key=rank, default=None)


def _total(members: list[tuple[JsonPath, Any]], shown: int) -> int | None:
    stated: dict[str, int] = {}
    for path, value in members:
        number = value.get("value") if isinstance(value, dict) else value
        if isinstance(number, str) and number.isdecimal() and len(number) < 15:
            number = int(number)
        if path and type(number) is int and number >= shown and "_shards" not in path:
            stated.setdefault(_plain(path[-1]), number)
    keys = word_lists("hit_count")["json"]["total"]
    return next((stated[key] for key in keys if key in stated), None)


def _next_url(members: list[tuple[JsonPath, Any]], base_url: str) -> str | None:
    keys = word_lists("paging")["json_keys"]
    for path, value in members:
        target = value.get("href") if isinstance(value, dict) else value
        is_address = isinstance(target, str) and target.startswith(("http:", "https:", "/", "?"))
        if is_address and path and _plain(path[-1]) in keys:
            return resolve(base_url, str(target))
    return None
