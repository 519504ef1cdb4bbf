"""Reading a response by a recipe's selectors."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, takewhile
from typing import Any

from lxml.html import HtmlElement

from formhunter.common.text import words
from formhunter.page import Page
from formhunter.page.visible import text_of
from formhunter.recipes.model import HtmlLayout, JsonLayout, Layout, StaleRecipeError
from formhunter.recipes.xpaths import select
from formhunter.results.model import ResultPage, Row
from formhunter.results.records import column_headings, read_record
from formhunter.results.records.documents import (
    bare_json,
    json_fields,
    json_record,
    read_json,
    shown_json,
)
from formhunter.results.records.finder import declared_list, markup_page
from formhunter.results.records.hit_count import STRONG, read_statements
from formhunter.results.records.paging import next_page
from formhunter.results.records.reading import are_ranked, without_rank
from formhunter.results.records.regions import Region
from formhunter.results.records.tree import VisibleTree, tree_of

MAX_COUNT_TEXT = 300


def read_by_layouts(
    page: Page, layouts: Sequence[Layout], total: str | None = None, query: str = ""
) -> ResultPage:
    """The result page by the first layout that fits. `total` is the path to the hit count."""
    html = [layout for layout in layouts if isinstance(layout, HtmlLayout)]
    for layout in layouts:
        if isinstance(layout, JsonLayout) and (found := _read_data(page, layout, total, query)):
            return found
    markup = markup_page(page) if html else page
    result_page = _read_markup(markup, html, total, query)
    if markup is page:
        return result_page
    stated = read_json(bare_json(page), page.url)  # the JSON that carries the markup
    return replace(
        result_page,
        total=stated.total or result_page.total,
        next_url=stated.next_url or result_page.next_url,
    )


def document_of(page: Page) -> Any:
    document = bare_json(page)
    return shown_json(page) if document is None else document


def stated_total(page: Page, path: str, query: str) -> int | None:
    for element in select(page.root, path)[:5]:
        if counts := read_statements(text_of(element)[:MAX_COUNT_TEXT], query).counts:
            return max(counts, key=lambda count: count.weight).value
    return None


def _read_data(page: Page, layout: JsonLayout, total: str | None, query: str) -> ResultPage | None:
    document = document_of(page) if layout.kind == "json" else declared_list(page)
    if document is None:
        return None
    encoding = "utf-8" if layout.kind == "json" else page.encoding
    result_page = _read_json_layout(document, layout, page.base_url, encoding)
    if layout.kind == "json":
        return result_page
    if not result_page.records:
        return None
    shown = _read_markup(page, (), total, query)
    return replace(result_page, total=shown.total or result_page.total, frame=shown.frame)


def _read_markup(
    page: Page, layouts: Sequence[HtmlLayout], total: str | None, query: str
) -> ResultPage:
    tree = tree_of(page.root)
    for layout in layouts:
        if found := _titled(page, tree, layout):
            return _read_rows(page, tree, layout, found, total, query)
    return _counted(ResultPage(), page, tree.text, total, query)


def _titled(page: Page, tree: VisibleTree, layout: HtmlLayout) -> dict[HtmlElement, HtmlElement]:
    """The shown records' elements, each with its title's."""
    shown = {node.element for node in tree.nodes if node.end > node.start}
    found = {}
    outer = None
    for head in select(page.root, layout.record):
        # Looking into records inside records would take time by the square of their depth.
        if head in shown and (outer is None or outer not in islice(head.iterancestors(), 64)):
            titles = (title for path in layout.titles for title in select(head, path))
            if (title := next((t for t in titles if t in shown), None)) is not None:
                found[outer := head] = title
    return found


def _read_rows(
    page: Page,
    tree: VisibleTree,
    layout: HtmlLayout,
    found: dict[HtmlElement, HtmlElement],
    total: str | None,
    query: str,
) -> ResultPage:
    heads = list(found)
    headings = column_headings(heads[len(heads) // 2]) if layout.headings else ()
    if _heading_words(headings[: len(layout.headings)]) != _heading_words(layout.headings):
        raise StaleRecipeError("layout_changed")
    rows = _rows(found, layout)
    records = tuple(
        read_record(row, title, page.base_url, headings, page.encoding)
        for row, title in zip(rows, found.values(), strict=True)
    )
    is_ranked = are_ranked(records) if layout.ranked is None else layout.ranked
    nodes = {node.element: node for node in tree.nodes}
    region = Region(
        [nodes[title] for title in found.values()],
        [[nodes[part] for part in row if part in nodes] for row in rows],
    )
    result_page = ResultPage(
        tuple(map(without_rank, records)) if is_ranked else records,
        rows=rows,
        title_elements=tuple(found.values()),
        is_table=bool(headings),
        headings=headings,
        is_ranked=is_ranked,
        next_url=next_page(page, tree, region),
    )
    frame = f"{tree.text[: region.start]}\n{tree.text[region.rows[-1][-1].end :]}"
    return _counted(result_page, page, frame, total, query)


def _rows(found: dict[HtmlElement, HtmlElement], layout: HtmlLayout) -> tuple[Row, ...]:
    taken = set(found)

    def free(head: HtmlElement, most: int, *, preceding: bool) -> list[HtmlElement]:
        near = islice(head.itersiblings(preceding=preceding), most)
        return list(takewhile(lambda sibling: sibling not in taken, near))

    leads = [free(head, layout.before, preceding=True)[::-1] for head in found]
    taken.update(*leads)
    return tuple(
        (*lead, head, *free(head, layout.after, preceding=False))
        for lead, head in zip(leads, found, strict=True)
    )


def _counted(
    result_page: ResultPage, page: Page, frame: str, path: str | None, query: str
) -> ResultPage:
    statements = read_statements(frame, query)
    total = stated_total(page, path, query) if path else None
    if total is None:
        strong = (count for count in statements.counts if count.weight > STRONG)
        best = max(strong, key=lambda count: count.weight, default=None)
        total = best.value if best else None
    if total and total < 0.7 * len(result_page.records):
        total = None
    says_empty = total == 0 or (total is None and bool(statements.denials))
    return replace(result_page, total=total, says_empty=says_empty, frame=frame)


def _heading_words(headings: Sequence[str]) -> list[list[str]]:
    return [[word for word in words(heading) if not word.isdecimal()] for heading in headings]


def _read_json_layout(
    document: Any, layout: JsonLayout, base_url: str, encoding: str
) -> ResultPage:
    parent, items = None, document
    for key in layout.path:
        try:
            parent, items = items, items[key]
        except (LookupError, TypeError):
            items = None
    columns = parent.get("columns") if isinstance(parent, dict) else None
    names = list(map(str, columns)) if isinstance(columns, list) else []
    rows = [
        json_fields(item if isinstance(item, dict) else dict(zip(names, item, strict=False)))
        for item in (items if isinstance(items, list) else ())
        if isinstance(item, dict | list)
    ]
    records = tuple(
        json_record(row, layout.title_key, base_url, encoding)
        for row in rows
        if layout.title_key in row
    )
    if link := layout.link:
        records = tuple(replace(each, url=link.fill(each.fields)) for each in records)
        if records and not any(record.url for record in records):
            raise StaleRecipeError("layout_changed")
    stated = read_json(document, base_url, encoding)
    if 2 * len(records) < len(rows) or (items is None and stated.records):
        raise StaleRecipeError("layout_changed")
    return replace(stated, records=records, says_empty=items == [] or stated.total == 0)
