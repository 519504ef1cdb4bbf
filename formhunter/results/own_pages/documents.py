"""Reading a record whose own page is a JSON document."""

from datetime import datetime
from typing import Any

from formhunter.common.json_values import object_members, walk_json
from formhunter.page import Page
from formhunter.results.attributes.cells import cells_of
from formhunter.results.attributes.learning import columns_for
from formhunter.results.attributes.reading import read_cells
from formhunter.results.model import Record
from formhunter.results.own_pages.identity import contradicts
from formhunter.results.own_pages.labels import prose_field
from formhunter.results.own_pages.structured import description_key, description_of
from formhunter.results.own_pages.titles import is_title_of
from formhunter.results.records.documents import bare_json, shown_json
from formhunter.results.records.json_fields import json_fields
from formhunter.results.records.json_lists import title_rank
from formhunter.results.records.tree import is_title_label
from formhunter.topics import Topic

_MOST_WRAPPERS = 2
_SURE = 3.5


def document_of(page: Page) -> Any:
    """The JSON document that a page is, or shows as an API's browsable page does, or None."""
    if page.text.lstrip("\ufeff \t\r\n").startswith(("{", "[")):
        return bare_json(page)
    return shown_json(page) if "<pre" in page.text else None


def read_document(
    page: Page, document: Any, listed: Record | None, topic: Topic, time: datetime | None
) -> Record | None:
    """The outermost object with a title, if that is the listing's. A list holds no such object."""
    for _, item in walk_json(document, object_members, _MOST_WRAPPERS):
        if not isinstance(item, dict):
            continue
        keys = [key for key, value in item.items() if isinstance(value, str) and value.strip()]
        key = max(keys, key=title_rank, default="")
        if listed and key and not is_title_of(listed.title, item[key]):
            # Beside a sure title, a subject or a series may have another record's.
            rivals = (k for k in keys if title_rank(key) < _SURE or is_title_label(k))
            key = next((each for each in rivals if item[each] == listed.title), key)
        if not key or (title_rank(key) < 2 and not (listed and listed.title == item[key])):
            continue
        fields = json_fields(
            {k: v for k, v in item.items() if k not in (description_key(item), "url")}
        )
        title = str(fields.pop(key, ""))
        if not fields or not title or (listed and not is_title_of(listed.title, title)):
            return None
        record = Record(title, page.url, fields)
        cells = cells_of(page, record, ())
        read = dict(read_cells(columns_for([cells], topic), page, record, cells, time).fields)
        if text := description_of(item):
            read[prose_field(topic).name] = text
        record, shown = Record(title, page.url, read), " ".join(map(str, fields.values()))
        return None if listed and contradicts(listed, record, shown, topic) else record
    return None
