"""Reading a response by a recipe's selectors."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from typing import Any, NamedTuple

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
from formhunter.results.records.finder import declared_list, markup_page, with_envelope
from formhunter.results.records.hit_count import STRONG, Count, Statements, read_statements
from formhunter.results.records.paging import is_pager_row, next_page
from formhunter.results.records.reading import are_ranked, without_rank
from formhunter.results.records.regions import Region
from formhunter.results.records.tree import VisibleTree, tree_of
from formhunter.results.stand_ins import masked

MAX_COUNT_TEXT = 300


class _Counting(NamedTuple):
    """How to find the hit count."""

    path: str | None
    query: str
    others: Collection[str] = ()


def read_by_layouts(
    page: Page,
    layouts: Sequence[Layout],
    total: str | None = None,
    query: str = "",
    other_counts: Collection[str] = (),
) -> ResultPage:
    """All the rows that the first layout to fit finds. `total` is the path to the hit count."""
    counting = _Counting(total, query, other_counts)
    html = [layout for layout in layouts if isinstance(layout, HtmlLayout)]
    for layout in layouts:
        if isinstance(layout, JsonLayout) and (found := _read_data(page, layout, counting)):
            return found
    markup = markup_page(page) if html else page
    result_page = _read_markup(markup, html, counting)
    if markup is page:
        return result_page
    return with_envelope(result_page, read_json(bare_json(page), page.url))


def document_of(page: Page) -> Any:
    document = bare_json(page)
    return shown_json(page) if document is None else document


def stated_total(page: Page, path: str, query: str) -> int | None:
    count = _stated_count(page, _Counting(path, query))
    return count.value if count else None


def count_wording(text: str, count: Count, query: str) -> str:
    """The words of the line of `text` that states the count."""
    return masked(text[count.offset :].partition("\n")[0], query)


def _read_data(page: Page, layout: JsonLayout, counting: _Counting) -> ResultPage | None:
    document = document_of(page) if layout.kind == "json" else declared_list(page)
    if document is None:
        return None
    encoding = "utf-8" if layout.kind == "json" else page.encoding
    result_page = _read_json_layout(document, layout, page.base_url, encoding)
    if layout.kind == "json":
        return result_page
    if not result_page.records:
        return None
    shown = _read_markup(page, (), counting)
    counted = shown if shown.total else result_page
    return replace(
        result_page, total=counted.total, total_kind=counted.total_kind, frame=shown.frame
    )


def _read_markup(page: Page, layouts: Sequence[HtmlLayout], counting: _Counting) -> ResultPage:
    tree = tree_of(page.root)
    for layout in layouts:
        if found := _titled(page, tree, layout):
            return _read_rows(page, tree, layout, found, counting)
    return _counted(ResultPage(), page, tree.text, counting)


def _titled(page: Page, tree: VisibleTree, layout: HtmlLayout) -> dict[HtmlElement, HtmlElement]:
    """The shown records' elements, each with its title's."""
    shown = {node.element for node in tree.nodes if node.end > node.start}
    found = {}
    outer = None
    for head in select(page.root, layout.record):
        if len(layout.headings) > 1 and _spans_table(head):
            continue
        # Looking into records inside records would take time by the square of their depth.
        if head in shown and (outer is None or outer not in islice(head.iterancestors(), 64)):
            titles = (title for path in layout.titles for title in select(head, path))
            if (title := next((t for t in titles if t in shown), None)) is not None:
                found[outer := head] = title
    pagers = [head for head in (*list(found)[:2], *list(found)[-2:]) if is_pager_row(head)]
    return {head: title for head, title in found.items() if head not in pagers}


def _spans_table(row: HtmlElement) -> bool:
    """Whether a table's row is one wide cell, as a pager, a heading or a notice is."""
    return row.tag == "tr" and len(row) == 1 and row[0].get("colspan", "1") != "1"


def _read_rows(
    page: Page,
    tree: VisibleTree,
    layout: HtmlLayout,
    found: dict[HtmlElement, HtmlElement],
    counting: _Counting,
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
    return _counted(result_page, page, frame, counting)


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


def _counted(result_page: ResultPage, page: Page, frame: str, counting: _Counting) -> ResultPage:
    statements = read_statements(frame, counting.query)
    count = _stated_count(page, counting) or _best_count(frame, statements, counting, STRONG)
    says_empty = count.value == 0 if count else bool(statements.denials)
    result_page = replace(result_page, says_empty=says_empty, frame=frame)
    if result_page.records:
        count = statements.bounded(count)
    if count is None:
        return result_page
    return replace(
        result_page,
        total=count.value if count.kind == "exact" else max(count.value, len(result_page.records)),
        total_kind=count.kind,
        first_row=count.shown[0] if count.shown else None,
        last_row=count.shown[-1] if count.shown else None,
    )


def _stated_count(page: Page, counting: _Counting) -> Count | None:
    for element in select(page.root, counting.path)[:5] if counting.path else ():
        text = text_of(element)[:MAX_COUNT_TEXT]
        if count := _best_count(text, read_statements(text, counting.query), counting, 0):
            return count
    return None


def _best_count(
    text: str, statements: Statements, counting: _Counting, weight: float
) -> Count | None:
    """The surest count of hits that weighs more than `weight`."""
    counts = (
        count
        for count in statements.counts
        if count.weight > weight
        and (not count.value or count_wording(text, count, counting.query) not in counting.others)
    )
    return max(counts, key=lambda count: count.weight, default=None)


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
