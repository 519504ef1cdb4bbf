"""A JSON object as a record."""

import html
import re
from collections import Counter, deque
from collections.abc import Mapping
from statistics import fmean
from typing import Any

from formhunter.resources import word_lists
from formhunter.results.model import Record, Value
from formhunter.results.records.vocabulary import heading_rank
from formhunter.text import squash
from formhunter.urls import resolve

_HIGHLIGHT = re.compile(r"</?(?:b|em|mark|strong|span|i|p)\b[^<>]{0,100}>")


def json_fields(item: Mapping[str, Any]) -> dict[str, Value]:
    """An object's values under their keys; those of inner objects under dotted ones."""
    wrappers = word_lists("records")["json"]["wrappers"]
    fields: dict[str, Value] = {}
    pending = deque((key, value, 0) for key, value in item.items())
    while pending:
        key, value, depth = pending.popleft()
        if isinstance(value, dict) and depth < 3:
            prefix = "" if plain_key(key) in wrappers else f"{key}."
            pending += ((prefix + name, inner, depth + 1) for name, inner in value.items())
        elif isinstance(value, list):
            named = (v.get("name") if isinstance(v, dict) else v for v in value)
            if text := ", ".join(str(v) for v in map(_scalar, named) if v != ""):
                fields.setdefault(key, text)
        elif (scalar := _scalar(value)) != "":
            fields.setdefault(key, scalar)
    return fields


def json_record(fields: Mapping[str, Value], title_key: str, base_url: str) -> Record:
    by_name = {plain_key(key): value for key, value in fields.items()}
    targets = (by_name.get(name) for name in word_lists("records")["json"]["url"])
    urls = (resolve(base_url, target) for target in targets if isinstance(target, str))
    text = " ".join(map(str, fields.values()))
    return Record(str(fields[title_key]), next(filter(None, urls), None), fields, text)


def _scalar(value: object) -> Value:
    if isinstance(value, str):
        text = squash(html.unescape(_HIGHLIGHT.sub("", value)))
        return text.encode("utf-8", "replace").decode()  # JSON can spell lone surrogates
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, int | float) else ""


def plain_key(key: str | int) -> str:
    return re.sub(r"[\W_]", "", str(key).lower())


def title_key_of(rows: list[dict[str, Value]]) -> str | None:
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
