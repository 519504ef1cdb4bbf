"""Reading a response by a recipe's selectors."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice, takewhile
from typing import Any, NamedTuple

from lxml.html import HtmlElement

from formhunter.common.text import words
from formhunter.page import Page
from formhunter.page.between import lines_between
from formhunter.page.visible import is_hidden, text_of
from formhunter.recipes.model import HtmlLayout, JsonLayout, Layout, StaleRecipeError
from formhunter.recipes.xpaths import select
from formhunter.results.model import Record, ResultPage, Row
from formhunter.results.records import column_headings, read_record
from formhunter.results.records.bylines import without_byline
from formhunter.results.records.documents import bare_json, read_json, read_list, shown_json
from formhunter.results.records.embedded import embedded_list
from formhunter.results.records.finder import markup_page, stated_next, with_envelope
from formhunter.results.records.hit_count import STRONG, Count, Statements, read_statements
from formhunter.results.records.json_fields import nested_fields
from formhunter.results.records.json_lists import Candidate, json_records, objects_of
from formhunter.results.records.paging import is_pager_row, may_offer_page, next_page, offered_page
from formhunter.results.records.reading import are_ranked, without_rank
from formhunter.results.records.regions import Region
from formhunter.results.records.schema_org import declared_list
from formhunter.results.records.tree import MAX_DEPTH, MAX_NODES, tree_of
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
    onward: str | None = None,
) -> ResultPage:
    """All the rows that the first layout to fit finds.

    `total` is the path to the hit count, and `onward` that to the link to the next page.
    """
    counting = _Counting(total, query, other_counts)
    html = [layout for layout in layouts if isinstance(layout, HtmlLayout)]
    for layout in layouts:
        if isinstance(layout, JsonLayout) and (found := _read_data(page, layout, counting)):
            return found
    markup = markup_page(page) if html else page
    result_page = _read_markup(markup, html, counting, onward)
    if markup is page or (document := bare_json(page)) is None:
        return result_page
    return with_envelope(result_page, read_json(document, page.url), markup)


def records_by_layout(page: Page, layout: Layout) -> tuple[Record, ...]:
    """Only the records of `read_by_layouts`, for a third of its work."""
    if isinstance(layout, JsonLayout):
        return read_by_layouts(page, [layout]).records
    markup = markup_page(page)
    return _listed(markup, layout, found).records if (found := _titled(markup, layout)) else ()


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
    if layout.kind == "json":
        document = document_of(page)
        return (
            None
            if document is None
            else _read_json_layout(document, layout, page.base_url, "utf-8")
        )
    if layout.kind == "script":
        result_page = embedded_list(page, layout.path, layout.title_key)
    elif (document := declared_list(page)) is not None:
        result_page = _read_json_layout(document, layout, page.base_url, page.encoding)
    else:
        return None
    if result_page is None or not (result_page.records or layout.kind == "script"):
        return None
    shown = _read_markup(page, (), counting)
    is_shown = shown.total and (layout.kind == "item_list" or result_page.total is None)
    counted = shown if is_shown else result_page
    return replace(
        _linked(result_page, layout) if layout.kind == "script" else result_page,
        total=counted.total,
        total_kind=counted.total_kind,
        next_url=result_page.next_url or stated_next(page),
        frame=shown.frame,
    )


def _read_markup(
    page: Page, layouts: Sequence[HtmlLayout], counting: _Counting, onward: str | None = None
) -> ResultPage:
    if len(page.text) > 3 * MAX_NODES and page.text.count("<") > MAX_NODES:
        tree_of(page.root)  # it raises past its limit
    for layout in layouts:
        if found := _titled(page, layout):
            return _read_rows(page, layout, found, counting, onward)
    return _counted(ResultPage(), page, tree_of(page.root).text, counting)


def _is_shown(element: HtmlElement, depths: dict[HtmlElement, int]) -> bool:
    """Whether the page's tree has the element. `depths` holds those that it is known to have."""
    unknown = []
    for each in chain([element], element.iterancestors()):
        if each in depths:
            break
        if is_hidden(each):
            return False
        unknown.append(each)
    depth = depths.get(each, 0)
    depths.update((known, at) for at, known in enumerate(reversed(unknown), depth + 1))
    return depths[element] <= MAX_DEPTH


def _titled(page: Page, layout: HtmlLayout) -> dict[HtmlElement, HtmlElement]:
    """The shown records' elements, each with its title's."""
    depths: dict[HtmlElement, int] = {}
    found = {}
    outer = None
    for head in select(page.root, layout.record):
        if len(layout.headings) > 1 and _spans_table(head):
            continue
        # Looking into records inside records would take time by the square of their depth.
        is_inner = outer is not None and outer in islice(head.iterancestors(), 64)
        if not is_inner and _is_shown(head, depths):
            titles = (title for path in layout.titles for title in select(head, path))
            shown = (t for t in titles if _is_shown(t, depths) and text_of(t))
            if (title := next(shown, None)) is not None:
                found[outer := head] = title
    pagers = [head for head in (*list(found)[:2], *list(found)[-2:]) if is_pager_row(head)]
    return {head: title for head, title in found.items() if head not in pagers}


def _spans_table(row: HtmlElement) -> bool:
    """Whether a table's row is one wide cell, as a pager, a heading or a notice is."""
    return row.tag == "tr" and len(row) == 1 and row[0].get("colspan", "1") != "1"


def _read_rows(
    page: Page,
    layout: HtmlLayout,
    found: dict[HtmlElement, HtmlElement],
    counting: _Counting,
    onward: str | None,
) -> ResultPage:
    listed = _listed(page, layout, found)
    rows = listed.rows
    next_url = _linked_next(page, onward, rows) or _likely_next(page, found.values(), rows)
    lines = *lines_between(None, rows[0][0]), "", *lines_between(rows[-1][-1], None), ""
    return _counted(replace(listed, next_url=next_url), page, "\n".join(lines), counting)


def _listed(page: Page, layout: HtmlLayout, found: dict[HtmlElement, HtmlElement]) -> ResultPage:
    """The records, without what the page says round them."""
    heads = list(found)
    headings = column_headings(heads[len(heads) // 2]) if layout.headings else ()
    if _heading_words(headings[: len(layout.headings)]) != _heading_words(layout.headings):
        raise StaleRecipeError("layout_changed")
    rows = _rows(found, layout)
    records = tuple(
        read_record(row, title, page.base_url, headings, page.encoding)
        for row, title in zip(rows, found.values(), strict=True)
    )
    if layout.signed:
        records = tuple(map(without_byline, records))
    is_ranked = are_ranked(records) if layout.ranked is None else layout.ranked
    return ResultPage(
        tuple(map(without_rank, records)) if is_ranked else records,
        rows=rows,
        title_elements=tuple(found.values()),
        is_table=bool(headings),
        headings=headings,
        is_ranked=is_ranked,
        is_signed=layout.signed,
    )


def _linked_next(page: Page, path: str | None, rows: Sequence[Row]) -> str | None:
    """The next page, if the link that has led on before is there."""
    parts = {part for row in rows for part in row}
    for link in select(page.root, path)[:1] if path else ():
        if _is_shown(link, {}) and parts.isdisjoint(link.iterancestors()):
            return offered_page(page, link)
    return None


def _likely_next(page: Page, titles: Iterable[HtmlElement], rows: Sequence[Row]) -> str | None:
    if not may_offer_page(page, rows):
        return None
    tree = tree_of(page.root)
    nodes = {node.element: node for node in tree.nodes}
    shown = [[nodes[part] for part in row if part in nodes] for row in rows]
    return next_page(page, tree, Region([nodes[title] for title in titles], shown))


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
    if isinstance(items, dict) and not layout.unwrap:
        items = None
    objects = objects_of(items, parent)
    stated = read_list(
        document, Candidate(layout.path, objects, layout.title_key), base_url, encoding
    )
    if not layout.unwrap:
        rows = list(map(nested_fields, objects))
        stated = replace(stated, records=json_records(rows, layout.title_key, base_url, encoding))
    is_moved = items is None and read_json(document, base_url, encoding).records
    if is_moved or 2 * len(stated.records) < len(objects):
        raise StaleRecipeError("layout_changed")
    return replace(_linked(stated, layout), says_empty=items == [] or stated.total == 0)


def _linked(result_page: ResultPage, layout: JsonLayout) -> ResultPage:
    if not (link := layout.link):
        return result_page
    records = tuple(replace(each, url=link.fill(each.fields)) for each in result_page.records)
    if records and not any(record.url for record in records):
        raise StaleRecipeError("layout_changed")
    return replace(result_page, records=records)
