"""The records, total and next page of a response in JSON or XML."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from typing import Any

from formhunter.common.errors import LimitError
from formhunter.common.json_values import (
    MAX_VALUES,
    Allowance,
    JsonPath,
    count_values,
    object_members,
)
from formhunter.common.text import mentions, name_words, squash
from formhunter.common.urls import resolve
from formhunter.common.word_lists import word_lists
from formhunter.page import Page
from formhunter.results.model import ResultPage, TotalKind
from formhunter.results.records.bibliographic import from_marc_json
from formhunter.results.records.hit_count import read_statements
from formhunter.results.records.json_fields import json_fields, key_words, known, plain_key
from formhunter.results.records.json_lists import (
    Candidate,
    candidates,
    is_furniture_key,
    is_results_key,
    json_records,
    outer_values,
    title_key_of,
    title_rank,
)
from formhunter.results.records.references import resolved
from formhunter.results.records.tree import heading_rank
from formhunter.results.records.xml_documents import is_xml, xml_document

Values = Sequence[tuple[JsonPath, Any]]

_MAX_PREAMBLE = 1000
_MAX_BLOCKS = 3
_DOCUMENT_START = re.compile(r"^[ \t]*[\[{]", re.MULTILINE)
# A JSONP callback, or a prefix that keeps the answer from being run as a script.
_WRAPPING = re.compile(
    r"(?:/\*\*/\s*)?(?:typeof [\w$.]+ ?===? ?.function. ?&& ?)?[\w$.]{1,100}\s?\(\s*(?=[\[{])"
    r"|\)\]\}',?\s*|(?:for ?\(;;\)|while ?\(1\));\s*"
)
_MARKUP = re.compile(r"<(?:a|li|tr|div|p|article|h\d)[\s>]", re.IGNORECASE)
_LINE_END = re.compile(r"\}\r?\n\{")  # between the records of JSON Lines
_MAX_UNWRAPPING = 8
_BINARY = re.compile(
    r"%PDF-|PK\x03\x04|(?:[^\x00-\x08\ufffd]{0,20}+[\x00-\x08]){4}|\x1f.\x08|.PNG\r"
)
_CONTENT_RANGE = re.compile(r"(?!bytes)(?:[a-z]+[ =])?(?:\d+-\d+|\*)/(\d+)", re.IGNORECASE)


def bare_json(page: Page) -> Any:
    """The document that the page is, or None. JSONP and XML count too."""
    text = page.text.lstrip("\ufeff \t\r\n")
    return xml_document(text, page.url) if is_xml(text) else _parse_json(text)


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
            text.lstrip().startswith("HTTP") or read_json(document, page.url).total is not None
        )
        if is_response or 2 * len(squash(text)) > len(page.visible_text):
            return document
    return None


def read_json(document: Any, base_url: str, encoding: str = "utf-8", query: str = "") -> ResultPage:
    """The records of a document. `encoding` is that of the page that holds it, if one does."""
    found = candidates(document, query)
    values = outer_values(document)
    empty = [each for each in found if not each.items and not each.is_furniture]
    if best := next((each for each in found if each.items), None):
        result_page = read_list(document, best, base_url, encoding)
        if not _stands_in(best, result_page, empty, values):
            return result_page
    elif lone := next(_lone_records(values, query), None):
        return read_list(document, lone, base_url, encoding)
    named = [each for each in empty if _is_named(each)]
    result_page = read_list(
        document, (named or empty or [Candidate((), [])])[0], base_url, encoding
    )
    is_blank = any(path and is_results_key(path[-1]) and value == "" for path, value in values)
    is_empty = (empty or is_blank) and not (result_page.total or _has_failed(document))
    if _is_refused(document):
        return ResultPage(source="json")
    return replace(result_page, says_empty=bool(named or is_empty or result_page.total == 0))


def read_list(
    document: Any, chosen: Candidate, base_url: str, encoding: str, *, is_state: bool = False
) -> ResultPage:
    """The records of one list, with what the document states about it.

    A script's state holds much else, so with `is_state` only what is near the list counts.
    """
    rows = [json_fields(item) for item in chosen.items]
    records = json_records(rows, chosen.title_key, base_url, encoding) if chosen.title_key else ()
    values = _values_about(outer_values(document), chosen.path, is_state=is_state)
    next_url = _next_url(values, base_url)
    total, total_kind = _total([*values, *_repeated_totals(rows)], len(records), bool(next_url))
    return ResultPage(
        records,
        source="json",
        json_path=chosen.path,
        title_key=chosen.title_key,
        total=total,
        total_kind=total_kind,
        first_row=_first_row(values) if records else None,
        next_url=next_url,
        says_empty=not rows,
        confidence=0.95 if records else 0.0,
    )


def is_unreadable(page: Page, result_page: ResultPage) -> bool:
    """Whether a response is empty, damaged or of no known shape, and so shows nothing."""
    if result_page.says_empty or result_page.total == 0:
        return False
    text = page.text.lstrip("\ufeff \t\r\n")
    if not text or _BINARY.match(text):
        return True
    if result_page.records:
        return False
    if (document := bare_json(page)) is None:
        is_data = is_xml(text) or re.match(r'\{\s*"|\[\s*[{"]', text)
        return bool(is_data) or "<" not in text
    notices = "\n".join(notice.partition(": ")[2] for notice in json_notices(document))
    return bool(document) and not (markup_in(document) or read_statements(notices).denials)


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
        for path, value in outer_values(document)
        if path and isinstance(value, str | bool) and len(str(value)) < _MAX_PREAMBLE
    ]


def markup_in(document: Any, depth: int = 0) -> str:
    """The HTML that a document carries for a script to insert: the results, or else the longest."""
    if isinstance(document, str):
        return document if _MARKUP.search(document) else ""
    if depth == _MAX_UNWRAPPING or not isinstance(document, dict | list):
        return ""
    if isinstance(document, list):
        return "".join(markup_in(value, depth + 1) for value in document)
    pieces = (
        (not is_furniture_key(key), is_results_key(key), len(markup), markup)
        for key, value in document.items()
        if (markup := markup_in(value, depth + 1))
    )
    is_content, _, _, markup = max(pieces, default=(False, False, 0, ""))
    is_blank = any(is_results_key(key) and value == "" for key, value in document.items())
    return "" if is_blank and not is_content else markup


def with_lists(value: Any, key: str = "", depth: int = 0) -> Any:
    """The value, with records that are keyed by their IDs turned into a list."""
    if isinstance(value, str) and value.startswith(('[{"', '{"')) and depth < 3:
        return _parse_json(value) or value  # a document that was encoded twice
    if not isinstance(value, dict) or depth == _MAX_UNWRAPPING:
        return value
    if not value and is_results_key(key):
        return []
    members = {name: inner for name, inner in value.items() if isinstance(inner, dict)}
    is_most = len(members) >= max(len(value) - 1, 1)
    is_list = is_results_key(key) and (len(members) > 1 or not key_words(key)[1:])
    if is_most and all(_is_keyed_record(name, inner, is_list) for name, inner in members.items()):
        return [{"id": name, **inner} for name, inner in members.items()]
    return {name: with_lists(inner, name, depth + 1) for name, inner in value.items()}


def _is_named(candidate: Candidate) -> bool:
    return not candidate.path or is_results_key(candidate.path[-1])


def _stands_in(
    best: Candidate, read: ResultPage, empty: Sequence[Candidate], values: Values
) -> bool:
    """Whether the likeliest list is only what an answer without hits has besides."""
    if not _is_named(best) or any(map(is_furniture_key, best.path)):
        is_denied = any(map(_is_named, empty)) or _total(values, 0, False)[0] == 0
        # A lone object that has the query's words may be the echo of the request.
        is_matching = best.matching >= 0.5 and len(best.items) > 1
        is_shown = not best.is_furniture and (read.total or is_matching)
        return is_denied and not is_shown
    return False


def _lone_records(values: Values, query: str) -> Iterator[Candidate]:
    """The objects that are a record by themselves, as in the answer to a look-up by ISBN."""
    for path, value in values[:100] if query else ():
        if isinstance(value, dict) and not any(map(is_furniture_key, path)):
            row = json_fields(value)
            key = title_key_of([row]) or ""
            is_titled = "." not in key and title_rank(key) > 4 and len(row) > 2
            is_other = (
                _has_failed(value)
                or "status" in row
                or any(
                    isinstance(inner, list) and is_results_key(name)
                    for name, inner in value.items()
                )
            )
            is_hit = is_titled and mentions(" ".join(map(str, row.values())), query)
            if is_hit and not is_other and _total(values, 0, False)[0] in (None, 1):
                yield Candidate(path, [value], key)


def _has_failed(document: Any) -> bool:
    return isinstance(document, dict) and any(
        (value and plain_key(key) in known("lists", "errors")) or (key == "success" and not value)
        for key, value in document.items()
    )


def _is_refused(document: Any) -> bool:
    """Whether the document repeats an HTTP status of failure. 404 may mean "nothing found"."""
    members = object_members(document)
    codes = (value for key, value in members if plain_key(key) in ("code", "status", "statuscode"))
    return any(type(code) is int and 400 <= code < 600 and code != 404 for code in codes)


def _values_about(values: Values, path: JsonPath, *, is_state: bool) -> Values:
    """The values that may speak of the list at `path`: not those of another list or a facet."""
    others = {
        at[:-1]
        for at, value in values
        if path and isinstance(value, list) and at and is_results_key(at[-1])
        if at[:-1] != path[: len(at) - 1]
    }
    kept = []
    for at, value in values:
        shared = next((n for n, (a, b) in enumerate(zip(at, path, strict=False)) if a != b), None)
        if shared is None:
            if len(at) <= len(path) or not path:
                kept.append((at, value))
            continue
        is_far = is_state and (shared < len(path) - 2 or len(at) > shared + 3)
        is_apart = any(map(is_furniture_key, at[shared:-1])) or isinstance(at[shared], int)
        if not (is_far or is_apart or any(at[:n] in others for n in range(shared + 1, len(at)))):
            kept.append((at, value))
    return kept


def _repeated_totals(rows: Sequence[Mapping[str, object]]) -> Values:
    """The total that each row carries, as a window function of SQL gives it."""
    keys = ("totalcount", "totalresults", "totalrecords", "totalrows")
    return [
        ((key,), value)
        for key, value in (rows[0].items() if len(rows) > 1 else ())
        if plain_key(key) in keys and all(row.get(key) == value for row in rows)
    ]


def _total_rank(key: str | int) -> float | None:
    """How likely a key is to hold the total, from 0 for the likeliest; None if it cannot."""
    usual: list[str] = word_lists("hit_count")["json"]["total"]
    if plain_key(key) in usual:
        return usual.index(plain_key(key))
    said = set(key_words(key))
    rest = {word.removesuffix("s") for word in said - known("totals", "counting")}
    if len(rest) == len(said) or said <= {"number", "num", "nb", "nombre"}:
        return None
    if not all(word in known("totals", "subjects") or is_results_key(f"{word}s") for word in rest):
        return None
    return usual.index("total") + 0.5 if "total" in said else len(usual)


def _total(values: Values, shown: int, has_next: bool) -> tuple[int | None, TotalKind]:
    stated: list[tuple[bool, float, int, int, TotalKind]] = []
    for path, value in values:
        if not path or (rank := _total_rank(path[-1])) is None or "_shards" in path:
            continue
        key = plain_key(path[-1])
        number = value.get("value") if isinstance(value, dict) else value
        kind: TotalKind = "about" if "estimat" in key or "approx" in key else "exact"
        if isinstance(number, str) and len(number) < 25:
            for count in read_statements(f"{number} results").counts[:1]:
                number, kind = count.value, kind if count.kind == "exact" else count.kind
        if type(number) is int and number >= shown:
            # A count that is the page's own size may be meant as just that.
            is_own = number == shown > 0 and not re.search("total|filter|found|match|nbhits", key)
            if not (is_own and has_next):
                stated.append((is_own, rank, len(stated), number, kind))
    if not stated:
        return None, "exact"
    *_, total, kind = min(stated)
    flagged = (_flagged_kind(path, value) for path, value in values if path)
    return total, next(filter(None, flagged), kind)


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


def _first_row(members: Values) -> int | None:
    numbers = {plain_key(path[-1]): value for path, value in members if path and type(value) is int}
    if "from" in numbers and "to" in numbers:
        return numbers["from"] or None
    # Elsewhere than beside `numFound`, a start may count from 0 or from 1.
    keys = [*word_lists("hit_count")["json"]["offset"], *["start"] * ("numfound" in numbers)]
    return next((numbers[key] + 1 for key in keys if key in numbers), None)


def _next_url(members: Values, base_url: str) -> str | None:
    keys = word_lists("paging")["json_keys"]
    for path, value in members:
        target = value.get("href") if isinstance(value, dict) else value
        is_address = isinstance(target, str) and target.startswith(("http:", "https:", "/", "?"))
        if is_address and path and plain_key(str(path[-1]).removeprefix("hydra:")) in keys:
            return resolve(base_url, str(target))
    return None


def _parse_json(text: str) -> Any:
    """The object or array that `text` is, or None."""
    text = text.strip("\ufeff \t\r\n")
    if wrapping := _WRAPPING.match(text):
        text = text[wrapping.end() :].rstrip("); \r\n")
    if not text.startswith(("{", "[")):
        return None
    if len(text) > MAX_VALUES and count_values(text) > MAX_VALUES:
        raise LimitError(f"the answer is past the limit of {MAX_VALUES:,} JSON values")
    hook = from_marc_json if '"subfields"' in text else None
    try:
        document = json.loads(text, strict=False, parse_constant=lambda _: None, object_hook=hook)
    except (ValueError, RecursionError):
        return (
            _parse_json(f"[{listed}]") if (listed := _LINE_END.sub("},{", text)) != text else None
        )
    document = resolved(document, allowance := Allowance(text))
    if allowance.is_spent:
        raise LimitError("the answer's references spell out a document that is too large")
    return _opensearch_list(document) or with_lists(document)


def _opensearch_list(document: Any) -> list[dict[str, Any]] | None:
    """The records in OpenSearch's short form: the query, then titles, descriptions and links."""
    match document:
        case [str(), list(titles), list(texts), list(urls)] if len(titles) == len(urls):
            rows = zip_longest(titles, texts, urls)
            return [{"title": title, "description": text, "url": url} for title, text, url in rows]
    return None


def _is_keyed_record(name: str, record: dict[str, Any], is_in_results: bool) -> bool:
    if any(is_results_key(key) and isinstance(record[key], list) for key in record):
        return False
    is_titled = any(heading_rank(key) and isinstance(record[key], str) for key in record)
    is_id = name.isdecimal() or record.get("id") == name
    return is_id or (is_titled and (is_in_results or any(map(str.isdigit, name))))
