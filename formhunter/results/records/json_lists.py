"""Which list of a JSON document holds the records, and which of their keys the title and link."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from math import log2, prod
from statistics import fmean
from typing import Any

from formhunter.common.json_values import JsonPath, Members, object_members, walk_json
from formhunter.common.text import is_unspaced, mentions
from formhunter.common.urls import resolve
from formhunter.common.word_lists import word_lists
from formhunter.results.model import Record
from formhunter.results.records.json_fields import (
    Fields,
    json_fields,
    key_words,
    known,
    named_values,
    plain_key,
)
from formhunter.results.records.tree import heading_rank

_MAX_DEPTH = 40
_MAX_WALK = 30_000
_MAX_LISTS = 200
_MAX_ENVELOPES = 30
_SAMPLE = 20
_SCORED = 6
_NAMED = 2
"""From this `title_rank` on, a key names a title."""
_NO_TITLE = re.compile(
    r"true|false|null|(?:https?:|urn:|/).*|[\da-fA-F-]{24,}|\d{4}-\d\d-\d\d[T\d:.+Z -]*|\$\w{1,4}"
)
_IDENTIFIER = re.compile(r"[\w.:]*[\d_][\w.:-]*|[a-z\d]+(?:-[a-z\d]+)+", re.ASCII)
_ADDRESS = re.compile(r"(?:https?://|\.{0,2}/)\S+")
_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|svg|avif|ico|css|js)(?:$|\?)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Candidate:
    """A list that may hold the records."""

    path: JsonPath
    items: list[dict[str, Any]]
    title_key: str | None = None
    """None if the list is empty."""
    score: float = 0
    matching: float = 0
    """The share of its records that show a word of the query."""
    is_furniture: bool = False
    """Its key or its shape is that of a menu, a facet or a list of suggestions."""


def candidates(document: Any, query: str = "") -> list[Candidate]:
    """The document's lists of records and its empty lists, the likeliest first."""
    found = (_assess(path, items, query) for path, items in islice(lists_in(document), _MAX_LISTS))
    return sorted(filter(None, found), key=lambda each: -each.score)


def lists_in(document: Any) -> Iterator[tuple[JsonPath, list[dict[str, Any]]]]:
    """The lists of objects, and the empty lists, that are no part of a record."""
    values = outer_values(document)
    parents = dict(values)
    for path, value in values:
        if isinstance(value, list):
            items = objects_of(value, parents.get(path[:-1]))
            if not value or (items and not _is_envelope(items[0], is_sure=True)):
                yield path, items


def outer_values(document: Any) -> list[tuple[JsonPath, Any]]:
    """The document's values, the outermost first, without entering records."""
    return list(islice(walk_json(document, _outer_members, _MAX_DEPTH), _MAX_WALK))


def objects_of(items: Any, parent: Any) -> list[dict[str, Any]]:
    """The records of a list as objects. Rows that are lists take the names of their columns."""
    if not isinstance(items, list):
        return [items] if isinstance(items, dict) else []  # XML and its like drop a list of one
    headings = (v for k, v in object_members(parent) if plain_key(k) in known("lists", "columns"))
    columns = next((each for each in headings if isinstance(each, list) and each is not items), [])
    names = [_column_name(column) for column in columns]
    rows = (_named_row(item, names) if isinstance(item, list) else item for item in items)
    return [row for row in rows if isinstance(row, dict) and row]


def is_results_key(key: str | int) -> bool:
    """Whether a list under this key is likely to be the hits: `docs`, `jobPostings`."""
    names = (plain_key(key), *key_words(key)[-1:])
    results = word_lists("records")["json"]["results"]
    return any(name in results or name in known("lists", "results") for name in names)


def is_furniture_key(key: str | int) -> bool:
    """Whether the key is that of menus, facets, suggestions or the like."""
    name = "" if "/" in str(key) else str(key).partition("(")[0]  # not a route or an argument
    return not known("lists", "furniture").isdisjoint(key_words(name))


@lru_cache(maxsize=8192)
def title_rank(key: str) -> float:
    """How surely a field of this name holds the record's title: 0 for not at all, up to 5."""
    *outer, last = key.split(".")
    if plain_key(last) in known("titles", "doubtful"):
        rank = 2.0
    else:
        own = [word for word in key_words(last) if word not in known("titles", "neutral")]
        rank = (0, 1, 3, 3.5, 5)[heading_rank(" ".join(own) or last)]
        if rank < 3 and plain_key(last).endswith(("title", "titel")):
            rank = 3.5
        if outer and not rank:
            rank = 0.7 * title_rank(outer[-1])
    is_other = not known("titles", "others").isdisjoint(key_words(key))
    return rank * (0.25 if is_other else 1) * 0.9 ** len(outer)


def title_key_of(rows: Sequence[Fields]) -> str | None:
    """The key whose name and values are most like those of titles."""
    sample = rows[:_SAMPLE]
    counts = Counter(key for row in sample for key, value in row.items() if isinstance(value, str))

    def score(key: str) -> float:
        values = [str(row[key]) for row in sample if key in row]
        if 2 * sum(bool(_NO_TITLE.fullmatch(value)) for value in values) > len(values):
            return 0
        wordy = fmean(any(map(str.isalpha, v)) and not _IDENTIFIER.fullmatch(v) for v in values)
        length = fmean(len(value) * (2 if is_unspaced(value[:20]) else 1) for value in values)
        variety = len(set(values)) / len(values)
        named = title_rank(key) * (0.6 + 0.4 * variety) * min(1, 200 / length)
        shape = variety * min(length / 20, 1, 100 / length)
        least = 0.8 if title_rank(key) > 4 else 0.2
        return (named + shape) * max(wordy, least) * len(values) / len(sample)

    scores = {key: score(key) for key in counts if 2 * counts[key] > len(sample)}
    return max((key for key in scores if scores[key]), key=scores.__getitem__, default=None)


def json_records(
    rows: Sequence[Fields], title_key: str, base_url: str, encoding: str = "utf-8"
) -> tuple[Record, ...]:
    """The records that have these `json_fields`. A row without a title is none."""
    link_keys = _link_keys(rows[:_SAMPLE], title_key)
    records = []
    for row in rows:
        if title_key in row:
            targets = (str(row[key]).partition("; ")[0] for key in link_keys if key in row)
            url = next(filter(None, (resolve(base_url, each, encoding) for each in targets)), None)
            records.append(Record(str(row[title_key]), url, row, " ".join(map(str, row.values()))))
    return tuple(records)


def _link_keys(rows: Sequence[Fields], title_key: str) -> list[str]:
    """The keys that may hold a record's own address, the likeliest first."""
    usual = word_lists("records")["json"]["url"]
    ranks: dict[str, tuple[bool, int, int]] = {}
    for key in dict.fromkeys(key for row in rows for key in row):
        values = [value for row in rows if isinstance(value := row.get(key), str)]
        # A bare slug is only a part of an address.
        if not any(re.search("[/.?]", value) for value in values) or _FILE.search(values[0]):
            continue
        said = set(key_words(key))
        if plain_key(key) in usual or key == f"{title_key}.href":
            ranks[key] = (False, 0, usual.index(plain_key(key)) if plain_key(key) in usual else 0)
            continue
        is_own = 2 * len(set(values)) > len(values) and said.isdisjoint(known("titles", "others"))
        is_named = bool(said & known("links", "words")) or plain_key(key).endswith(("url", "link"))
        is_address = all(_ADDRESS.fullmatch(value.partition("; ")[0]) for value in values)
        is_id = plain_key(key) in ("id", "identifier", "key")
        if is_own and is_address and (is_named or is_id or len(values) > 1):
            is_lesser = not is_named or bool(said & known("links", "lesser"))
            ranks[key] = (is_lesser, 2 - is_named, key.count("."))
    return sorted(ranks, key=ranks.__getitem__)


def _assess(path: JsonPath, items: list[dict[str, Any]], query: str) -> Candidate | None:
    keys = [key for key in path if isinstance(key, str)]
    is_furniture = any(map(is_furniture_key, keys))
    if not items:
        return Candidate(path, items, is_furniture=is_furniture)
    rows = [json_fields(item) for item in items[:_SCORED]]
    if (title_key := title_key_of(rows)) is None:
        return None
    texts = (" ".join(map(str, row.values())) for row in rows)
    matching = fmean(mentions(text[:5000], query) for text in texts) if query else 0
    details = fmean(sum(map(_is_detail, row.items())) for row in rows)
    is_named = not keys or is_results_key(keys[-1])
    is_facet = details < 4 and all(_has_count(row) for row in rows)
    is_menu = details < 2 and fmean(len(str(row.get(title_key, ""))) for row in rows) < 20
    factors = (
        log2(2 + min(len(items), 25)),
        min(1 + details, 10) ** 0.5,
        1 + min(title_rank(title_key), 4) / 2,
        1 + 2 * matching,
        3 if is_named else 1,
        0.05 if is_furniture else 1,
        0.2 if is_facet else 1,
        0.5 if is_menu else 1,
        0.2 if all(_IDENTIFIER.fullmatch(str(row.get(title_key))) for row in rows) else 1,
    )
    is_furniture = is_furniture or is_facet or is_menu
    return Candidate(path, items, title_key, prod(factors), matching, is_furniture)


def _is_detail(field: tuple[str, object]) -> bool:
    """Whether a field says more than the entry of a menu does."""
    key, text = field[0], str(field[1])
    last = "".join(key_words(key)[-1:])
    return not (_NO_TITLE.fullmatch(text[:50]) and not text[:1].isdigit()) and not (
        last in known("links", "words") or last in known("fields", "trivial")
    )


def _has_count(row: Fields) -> bool:
    return any(
        type(value) is int and plain_key(key) in ("count", "doccount", "hits")
        for key, value in row.items()
    )


def _outer_members(value: Any) -> Members:
    if isinstance(value, list):
        inner = enumerate(value[:_MAX_ENVELOPES])
        return [
            (at, each)
            for at, each in inner
            if isinstance(each, list) or _is_section(each, len(value)) or _is_envelope(each)
        ]
    furniture = word_lists("records")["json"]["furniture"]
    members = []
    for key, inner in object_members(value):
        if plain_key(key) in ("links", "link") and isinstance(inner, dict | list):
            members.append((key, named_values(inner) if isinstance(inner, list) else inner))
        elif plain_key(key) not in furniture:
            members.append((key, inner))
    return members


def _is_section(value: Any, siblings: int) -> bool:
    """Whether a member of a short list is a headed group of hits, with their count."""
    members = dict(object_members(value)) if siblings < 4 else {}
    return any(re.search("count|total", plain_key(key)) for key in members) and any(
        is_results_key(key) and isinstance(inner, list) and len(inner) > siblings
        for key, inner in members.items()
    )


def _is_envelope(value: Any, *, is_sure: bool = False) -> bool:
    """Whether a member of a list may hold the records, as it has no title of its own."""
    if not isinstance(value, dict):
        return False
    lists = []
    for path, inner in islice(walk_json(value, object_members, 3), 1, 200):
        first = inner[0] if isinstance(inner, list) and inner else inner
        if isinstance(first, str) and title_rank(".".join(map(str, path))) >= _NAMED:
            if len(path) == 1 or not is_sure:
                return len(path) > 1 and title_rank(str(path[-1])) < 4
            return False
        if isinstance(inner, list) and (not inner or isinstance(first, dict)):
            if "title" in plain_key(path[-1]) or (len(path) == 1 and named_values(inner)):
                return False
            lists += [path[-1]] * (len(path) == 1)
    return not is_sure or any(map(is_results_key, lists))


def _column_name(column: Any) -> str:
    names = (column.get(key) for key in ("name", "field", "title", "label", "id"))
    return str(next(filter(None, names), "") if isinstance(column, dict) else column)


def _named_row(row: list[Any], names: list[str]) -> dict[str, Any] | None:
    if names:
        return dict(zip(names, row, strict=False))
    if len(row) > 1 and not any(isinstance(cell, dict | list) for cell in row):
        return {f"column {number}": cell for number, cell in enumerate(row, 1)}
    return named_values(row)
