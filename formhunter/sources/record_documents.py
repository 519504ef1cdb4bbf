"""Reading a record whose address answers with JSON, as those of an API do."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from formhunter.common.text import text_key
from formhunter.page import Page
from formhunter.results.attributes import Column, read_columns
from formhunter.results.attributes.naming import named_columns
from formhunter.results.model import Record
from formhunter.results.records.documents import bare_json, shown_json
from formhunter.results.records.json_fields import json_fields
from formhunter.sources.completing import is_cut
from formhunter.topics import Topic

_ENVELOPES = 3


def document_of(page: Page) -> Any:
    """The JSON or XML that the page is, or that an API's browser shows. None for other pages."""
    return bare_json(page) or shown_json(page)


def read_record_document(
    document: Any,
    page: Page,
    listed: Record,
    columns: Sequence[Column],
    topic: Topic | None,
    time: datetime | None = None,
) -> Record | None:
    """The object with the listed title, read by the listing's columns and the topic's names."""
    for fields in map(json_fields, _lone_objects(document, _ENVELOPES)):
        # A dotted key belongs to an inner object, which is tried in its turn.
        texts = (str(value) for key, value in fields.items() if "." not in key)
        if title := next((text for text in texts if _is_title(text, listed)), None):
            named = named_columns([("heading", key) for key in fields], topic) if topic else ()
            keyed = [column for column in columns if column.source in ("heading", "joined")]
            return read_columns([*keyed, *named], page, Record(title, page.url, fields), (), time)
    return None


def _is_title(text: str, listed: Record) -> bool:
    return text_key(text) == text_key(listed.title) or is_cut(listed.title, text)


def _lone_objects(value: Any, depth: int) -> Iterator[dict[str, Any]]:
    """The document and the objects that it wraps, outermost first. A list of several has none."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, dict):
        yield value
        for inner in value.values() if depth else ():
            yield from _lone_objects(inner, depth - 1)
