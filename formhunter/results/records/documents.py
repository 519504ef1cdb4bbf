"""The records of a response in JSON, RSS or Atom."""

import html
import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from itertools import islice
from statistics import fmean
from typing import Any

from lxml import etree

from formhunter.common.errors import LimitError
from formhunter.common.json_values import JsonPath, Members, object_members, walk_json
from formhunter.common.text import name_words, squash
from formhunter.common.urls import resolve
from formhunter.common.word_lists import word_lists
from formhunter.page import Page, xml_root
from formhunter.results.model import Record, ResultPage, TotalKind, Value
from formhunter.results.records.hit_count import read_statements
from formhunter.results.records.tree import MAX_NODES, heading_rank

_MAX_DEPTH = 6
_MAX_PREAMBLE = 1000
_MAX_BLOCKS = 3
_DOCUMENT_START = re.compile(r"^[ \t]*[\[{]", re.MULTILINE)
# A JSONP callback, or a prefix that keeps the answer from being run as a script.
_WRAPPING = re.compile(
    r"(?:/\*\*/\s*)?(?:typeof [\w$.]+ ?===? ?.function. ?&& ?)?[\w$.]{1,100}\s?\(\s*(?=[\[{])"
    r"|\)\]\}',?\s*|(?:for ?\(;;\)|while ?\(1\));\s*"
)
_STRING = re.compile(r'"[^"\\]*+(?:(?>\\.[^"\\]*+))*+"?', re.DOTALL)
_MARKUP = re.compile(r"<(?:a|li|tr|div|p|article|h\d)[\s>]", re.IGNORECASE)
_MAX_UNWRAPPING = 4
MAX_VALUES = 200_000
_HIGHLIGHT = re.compile(r"</?(?:b|em|mark|strong|span|i|p)\b[^<>]{0,100}>")
_FEED = re.compile(r"(?:<\?[^>]*>\s*|<!--[^>]*>\s*){0,5}<(?:rss|feed|rdf:RDF)[\s>]")
_CONTENT_RANGE = re.compile(r"(?!bytes)(?:[a-z]+[ =])?(?:\d+-\d+|\*)/(\d+)", re.IGNORECASE)
_MAX_PROLOG = 2000


def bare_json(page: Page) -> Any:
    """The document that the page is, or None. JSONP and feeds count too."""
    text = page.text.lstrip("\ufeff \t\r\n")
    return _feed_document(text) if text.startswith("<") else _parse_json(text)


def shown_json(page: Page) -> Any:
    """The document in a `pre` that is the page's answer rather than a code sample, or None."""
    for block in islice(page.root.iter("pre"), _MAX_BLOCKS):
        if next(block.iterancestors("li", "article"), None) is not None:
            continue
        text = block.text_content()
        start = _DOCUMENT_START.search(text, 0, _MAX_PREAMBLE)
        if not start or (document := _parse_json(text[start.start() :])) is None:
            continue
        is_response = (
            text.lstrip().startswith("HTTP") or _total(_outer_values(document), 0)[0] is not None
        )
        if is_response or 2 * len(squash(text)) > len(page.visible_text):
            return document
    return None


def read_json(document: Any, base_url: str, encoding: str = "utf-8") -> ResultPage:
    """The records of a document. `encoding` is that of the page that holds it, if one does."""
    members = _outer_values(document)
    lists = [(path, items) for path, items in members if _may_be_results(path, items)]
    path, items = max(lists, key=lambda pair: _rank(*pair), default=((), []))
    rows = [json_fields(item) for item in items if isinstance(item, dict)]
    title_key = _title_key_of(rows)
    records = tuple(
        json_record(row, title_key, base_url, encoding)
        for row in rows
        if title_key and title_key in row
    )
    total, total_kind = _total(members, len(records))
    return ResultPage(
        records,
        source="json",
        json_path=path,
        title_key=title_key,
        total=total,
        total_kind=total_kind,
        first_row=_first_row(members) if records else None,
        next_url=_next_url(members, base_url),
        says_empty=not records and (total == 0 or (bool(lists) and not items)),
        confidence=0.95 if records else 0.0,
    )


def with_header_total(result_page: ResultPage, headers: Mapping[str, str]) -> ResultPage:
    """The result page with the total that the response's headers state, if they do."""
    names = word_lists("hit_count")["json"]["headers"]
    stated = next((headers[name].strip() for name in names if name in headers), "")
    if span := _CONTENT_RANGE.fullmatch(headers.get("content-range", "")):
        stated = span[1]
    is_count = stated.isdecimal() and len(stated) < 15 and int(stated) >= len(result_page.records)
    # A body's own count may be that of its page.
    if not is_count or (result_page.total or 0) > len(result_page.records):
        return result_page
    return replace(result_page, total=int(stated), total_kind="exact")


def json_notices(document: Any) -> list[str]:
    """What a document says beside its lists: a line for each text or flag, after its key."""
    return [
        f"{' '.join(name_words(str(path[-1])))}: {value}"
        for path, value in _outer_values(document)
        if path and isinstance(value, str | bool) and len(str(value)) < _MAX_PREAMBLE
    ]


def markup_in(document: Any, depth: int = 0) -> str:
    """The longest piece of HTML that a document carries for a script to insert."""
    if isinstance(document, str):
        return document if _MARKUP.search(document) else ""
    if depth == _MAX_UNWRAPPING or not isinstance(document, dict | list):
        return ""
    values = document.values() if isinstance(document, dict) else document
    pieces = [markup_in(value, depth + 1) for value in values]
    return "".join(pieces) if isinstance(document, list) else max(pieces, key=len, default="")


def with_lists(value: Any, key: str = "", depth: int = 0) -> Any:
    """The value, with records that are keyed by their IDs turned into a list."""
    if not isinstance(value, dict) or depth == _MAX_UNWRAPPING:
        return value
    if not value and _is_results_key(key):
        return []
    members = {name: inner for name, inner in value.items() if isinstance(inner, dict)}
    is_most = len(members) >= max(len(value) - 1, 1)
    if is_most and all(_is_keyed_record(name, inner, key) for name, inner in members.items()):
        return [{"id": name, **inner} for name, inner in members.items()]
    return {name: with_lists(inner, name, depth + 1) for name, inner in value.items()}


def json_fields(item: Mapping[str, Any]) -> dict[str, Value]:
    """An object's values under their keys; those of inner objects under dotted ones."""
    fields: dict[str, Value] = {}
    for path, value in walk_json(dict(item), object_members, _MAX_UNWRAPPING):
        if isinstance(value, dict):
            continue
        key = reduce(_dotted, map(str, path))
        if isinstance(value, list):
            named = (v.get("name") if isinstance(v, dict) else v for v in value)
            if text := ", ".join(str(v) for v in map(_scalar, named) if v != ""):
                fields.setdefault(key, text)
        elif (scalar := _scalar(value)) != "":
            fields.setdefault(key, scalar)
    return fields


def json_record(
    fields: Mapping[str, Value], title_key: str, base_url: str, encoding: str = "utf-8"
) -> Record:
    """The record that has these `json_fields`."""
    by_name = {plain_key(key): value for key, value in fields.items()}
    targets = (by_name.get(name) for name in word_lists("records")["json"]["url"])
    urls = (resolve(base_url, target, encoding) for target in targets if isinstance(target, str))
    text = " ".join(map(str, fields.values()))
    return Record(str(fields[title_key]), next(filter(None, urls), None), fields, text)


def plain_key(key: str | int) -> str:
    """A key in lower case and without separators, as the word lists have it."""
    return re.sub(r"[\W_]", "", str(key).lower())


def _outer_values(document: Any) -> list[tuple[JsonPath, Any]]:
    """The document's values, the outermost first, without entering lists of records."""
    return list(walk_json(document, _outer_members, _MAX_DEPTH))


def _outer_members(value: Any) -> Members:
    if isinstance(value, list) and len(value) == 1 and _is_envelope(value[0]):
        return enumerate(value)
    if not isinstance(value, dict):
        return ()
    furniture = word_lists("records")["json"]["furniture"]
    return (
        (key, inner)
        for key, inner in _with_named_rows(value).items()
        if plain_key(key) not in furniture
        or (plain_key(key) == "links" and isinstance(inner, dict))
    )


def _with_named_rows(table: dict[str, Any]) -> dict[str, Any]:
    """Turn rows that are bare lists into objects, if their columns are named beside them."""
    columns = table.get("columns")
    if not isinstance(columns, list) or not all(isinstance(name, str) for name in columns):
        return table
    return {
        key: [
            dict(zip(columns, row, strict=False)) if isinstance(row, list) else row for row in value
        ]
        if isinstance(value, list) and _is_results_key(key)
        else value
        for key, value in table.items()
    }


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


def _total(members: list[tuple[JsonPath, Any]], shown: int) -> tuple[int | None, TotalKind]:
    stated: dict[str, tuple[int, TotalKind]] = {}
    for path, value in members:
        key = plain_key(path[-1]) if path else ""
        if key not in word_lists("hit_count")["json"]["total"] or "_shards" in path:
            continue
        number = value.get("value") if isinstance(value, dict) else value
        kind: TotalKind = "about" if "estimat" in key or "approx" in key else "exact"
        if isinstance(number, str) and len(number) < 25:
            for count in read_statements(f"{number} results").counts[:1]:
                number, kind = count.value, kind if count.kind == "exact" else count.kind
        if type(number) is int and number >= shown:
            stated.setdefault(key, (number, kind))
    for key in word_lists("hit_count")["json"]["total"]:
        if key in stated:
            flagged = (_flagged_kind(path, value) for path, value in members if path)
            return stated[key][0], next(filter(None, flagged), stated[key][1])
    return None, "exact"


def _flagged_kind(path: JsonPath, value: object) -> TotalKind | None:
    """What a member such as `"relation": "gte"` or `"totalIsExact": false` makes of the total."""
    if isinstance(value, str):
        is_bound = plain_key(path[-1]).endswith("relation") and value.lower() in ("gte", "gt")
        return "at_least" if is_bound else None
    if not isinstance(value, bool):
        return None
    flags = word_lists("hit_count")["json"]["flags"]
    said = set(name_words(str(path[-1]))) - set(flags["subject"])
    if not said and len(path) > 1:
        said = set(name_words(str(path[-2])))
    if len(said) != 1:
        return None
    if not value:
        return "about" if said <= set(flags["exact"]) else None
    if said <= set(flags["at_least"]):
        return "at_least"
    return "about" if said <= set(flags["about"]) else None


def _first_row(members: list[tuple[JsonPath, Any]]) -> int | None:
    numbers = {plain_key(path[-1]): value for path, value in members if path and type(value) is int}
    if "from" in numbers and "to" in numbers:
        return numbers["from"] or None
    # Elsewhere than beside `numFound`, a start may count from 0 or from 1.
    keys = [*word_lists("hit_count")["json"]["offset"], *["start"] * ("numfound" in numbers)]
    return next((numbers[key] + 1 for key in keys if key in numbers), None)


def _next_url(members: list[tuple[JsonPath, Any]], base_url: str) -> str | None:
    keys = word_lists("paging")["json_keys"]
    for path, value in members:
        target = value.get("href") if isinstance(value, dict) else value
        is_address = isinstance(target, str) and target.startswith(("http:", "https:", "/", "?"))
        if is_address and path and plain_key(path[-1]) in keys:
            return resolve(base_url, str(target))
    return None


def _parse_json(text: str) -> Any:
    """The object or array that `text` is, or None."""
    text = text.strip("\ufeff \t\r\n")
    if wrapping := _WRAPPING.match(text):
        text = text[wrapping.end() :].rstrip("); \r\n")
    if not text.startswith(("{", "[")):
        return None
    if len(text) > MAX_VALUES and _count_values(text) > MAX_VALUES:
        raise LimitError(f"the answer is past the limit of {MAX_VALUES:,} JSON values")
    try:
        document = json.loads(text, strict=False, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        return None
    return with_lists(document)


def _count_values(text: str) -> int:
    return sum(map(_STRING.sub("", text).count, ",[{"))


def _is_results_key(key: str | int) -> bool:
    return plain_key(key) in word_lists("records")["json"]["results"]


def _is_keyed_record(name: str, record: dict[str, Any], parent: str) -> bool:
    if any(_is_results_key(key) and isinstance(record[key], list) for key in record):
        return False
    is_titled = any(heading_rank(key) and isinstance(record[key], str) for key in record)
    return name.isdecimal() or (
        is_titled and (_is_results_key(parent) or any(map(str.isdigit, name)))
    )


def _dotted(outer: str, inner: str) -> str:
    is_wrapper = plain_key(outer) in word_lists("records")["json"]["wrappers"]
    return inner if is_wrapper else f"{outer}.{inner}"


def _scalar(value: object) -> Value:
    if isinstance(value, str):
        text = squash(html.unescape(_HIGHLIGHT.sub("", value)))
        return text.encode("utf-8", "replace").decode()  # JSON can spell lone surrogates
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, int | float) else ""


def _title_key_of(rows: list[dict[str, Value]]) -> str | None:
    """The key whose values are most like titles."""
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


def _feed_document(text: str) -> dict[str, Any] | None:
    """An RSS or Atom feed in the shape of a JSON response, or None."""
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
