"""From the text of an answer to its JSON document, in one shape whatever the wrapping."""

import json
import re
from typing import Any

from formhunter.errors import LimitError
from formhunter.resources import word_lists
from formhunter.results.records.json_records import plain_key
from formhunter.results.records.vocabulary import heading_rank

# A JSONP callback, or a prefix that keeps the answer from being run as a script.
_WRAPPING = re.compile(
    r"(?:/\*\*/\s*)?(?:typeof [\w$.]+ ?===? ?.function. ?&& ?)?[\w$.]{1,100}\s?\(\s*(?=[\[{])"
    r"|\)\]\}',?\s*|(?:for ?\(;;\)|while ?\(1\));\s*"
)
_STRING = re.compile(r'"[^"\\]*+(?:(?>\\.[^"\\]*+))*+"?', re.DOTALL)
_MARKUP = re.compile(r"<(?:a|li|tr|div|p|article|h\d)[\s>]", re.IGNORECASE)
_MAX_DEPTH = 4
MAX_VALUES = 200_000


def parse_json(text: str) -> Any:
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
    return _with_lists(document, "", 0)


def _count_values(text: str) -> int:
    return sum(map(_STRING.sub("", text).count, ",[{"))


def is_results_key(key: str | int) -> bool:
    return plain_key(key) in word_lists("records")["json"]["results"]


def markup_in(document: Any, depth: int = 0) -> str:
    """The longest piece of HTML that a document carries for a script to insert."""
    if isinstance(document, str):
        return document if _MARKUP.search(document) else ""
    if depth == _MAX_DEPTH or not isinstance(document, dict | list):
        return ""
    values = document.values() if isinstance(document, dict) else document
    pieces = [markup_in(value, depth + 1) for value in values]
    return "".join(pieces) if isinstance(document, list) else max(pieces, key=len, default="")


def _with_lists(value: Any, key: str, depth: int) -> Any:
    """Turn records that are keyed by their ids into a list."""
    if not isinstance(value, dict) or depth == _MAX_DEPTH:
        return value
    if not value and is_results_key(key):
        return []
    members = {name: inner for name, inner in value.items() if isinstance(inner, dict)}
    is_most = len(members) >= max(len(value) - 1, 1)
    if is_most and all(_is_keyed_record(name, inner, key) for name, inner in members.items()):
        return [{"id": name, **inner} for name, inner in members.items()]
    return {name: _with_lists(inner, name, depth + 1) for name, inner in value.items()}


def _is_keyed_record(name: str, record: dict[str, Any], parent: str) -> bool:
    if any(is_results_key(key) and isinstance(record[key], list) for key in record):
        return False
    is_titled = any(heading_rank(key) and isinstance(record[key], str) for key in record)
    return name.isdecimal() or (
        is_titled and (is_results_key(parent) or any(map(str.isdigit, name)))
    )
