"""Finding the records of a response, whether it shows them or declares them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

from lxml.html import HtmlElement

from formhunter.common.errors import LimitError
from formhunter.common.json_values import Members, members_of, walk_json
from formhunter.common.text import fold
from formhunter.page import Page
from formhunter.page.visible import text_of
from formhunter.results.model import ResultPage
from formhunter.results.records.choice import choose_region
from formhunter.results.records.documents import (
    MAX_VALUES,
    bare_json,
    markup_in,
    read_json,
    shown_json,
    with_lists,
)
from formhunter.results.records.paging import next_page
from formhunter.results.records.reading import are_ranked, read_record, without_rank
from formhunter.results.records.regions import elements_of
from formhunter.results.records.scoring import ScoringContext
from formhunter.results.records.tables import cells_of, column_headings
from formhunter.results.records.tree import heading_rank, tree_of

_LIST_TYPES = ("ItemList", "OfferCatalog")
_MAX_TEXT = 2000
_LINES: WeakKeyDictionary[Page, frozenset[str]] = WeakKeyDictionary()


def find_records(page: Page, query: str | None = None, others: Sequence[Page] = ()) -> ResultPage:
    """The results in `page`. `others` are the same form's responses to different queries."""
    if (document := bare_json(page)) is not None:
        result_page = read_json(document, page.url)
        if (fragment := _fragment(page, document, result_page)) is None:
            return result_page
        inner = _find_in_page(fragment, query or "", [markup_page(other) for other in others])
        return with_envelope(inner, result_page)
    if (document := shown_json(page)) is not None:
        result_page = read_json(document, page.base_url)
        if result_page.records or result_page.says_empty:
            return result_page
    return _find_in_page(page, query or "", others)


def with_envelope(inner: ResultPage, envelope: ResultPage) -> ResultPage:
    """The result page of the markup that JSON carries, with what that JSON states."""
    counted = inner if envelope.total is None or (inner.total and not envelope.total) else envelope
    return replace(
        inner,
        total=counted.total,
        total_kind=counted.total_kind,
        next_url=envelope.next_url or inner.next_url,
    )


def markup_page(page: Page) -> Page:
    """The page that a result page's rows are in: this one, or the HTML that its JSON carries."""
    if (document := bare_json(page)) is None:
        return page
    return _fragment(page, document, read_json(document, page.url)) or page


def shown_lines(page: Page) -> frozenset[str]:
    """The lines of the page's visible text.

    They outlast the page's tree, as each response of a form is compared with all the others.
    """
    if (lines := _LINES.get(page)) is None:
        lines = _LINES[page] = frozenset(page.visible_text.splitlines())
    return lines


def declared_list(page: Page) -> dict[str, Any] | None:
    """The page's longest schema.org list, as a document with `items` and `numberOfItems`."""
    if not any(name in page.text for name in _LIST_TYPES):
        return None
    lists = [*_json_ld_lists(page), *_microdata_lists(page)]
    return max(lists, key=lambda each: len(each["items"]), default=None)


def _fragment(page: Page, document: Any, result_page: ResultPage) -> Page | None:
    is_data = result_page.records and not any(markup_in(each.title) for each in result_page.records)
    if (is_data and heading_rank(result_page.title_key or "")) or not (
        markup := markup_in(document)
    ):
        return None
    if is_data and 2 * len(markup) < len(page.text):
        return None
    is_rows = markup.lstrip()[:3].lower() == "<tr"
    return Page(page.url, f"<table>{markup}</table>" if is_rows else markup)


def _find_in_page(page: Page, query: str, others: Sequence[Page]) -> ResultPage:
    document = declared_list(page)
    declared = (
        ResultPage() if document is None else read_json(document, page.base_url, page.encoding)
    )
    titles = frozenset(fold(record.title) for record in declared.records)
    other_answers = tuple(shown_lines(other) for other in others if other is not page)
    context = ScoringContext(tree_of(page.root), query, other_answers, titles)
    result_page = _find_in_html(page, context)
    if result_page.says_empty or not titles:
        return result_page
    # The list's size is the hit count only if it is more than the page's share.
    is_whole = not result_page.next_url or (declared.total or 0) > len(declared.records)
    total = result_page.total or (declared.total if is_whole else None)
    if any(fold(record.title) in titles for record in result_page.records):
        return replace(result_page, total=total)
    # A script may draw what the page only declares. It may declare its bestsellers too.
    if _answers(declared, context) and not _answers(result_page, context):
        return replace(declared, total=total, next_url=result_page.next_url)
    return result_page


def _answers(result_page: ResultPage, context: ScoringContext) -> bool:
    return any(not context.has_query or context.mentions_query(r.text) for r in result_page.records)


def _find_in_html(page: Page, context: ScoringContext) -> ResultPage:
    choice = choose_region(context)
    if (region := choice.region) is None:
        return ResultPage(total=choice.total, says_empty=choice.says_empty)
    rows = elements_of(region)
    titles = tuple(node.element for node in region.titles)
    typical = rows[len(rows) // 2][0]
    headings = column_headings(typical)
    records = tuple(
        read_record(row, title, page.base_url, headings, page.encoding)
        for row, title in zip(rows, titles, strict=True)
    )
    is_ranked = are_ranked(records)
    return ResultPage(
        records=tuple(map(without_rank, records)) if is_ranked else records,
        is_ranked=is_ranked,
        rows=rows,
        title_elements=titles,
        is_table=bool(headings) or len(cells_of(typical)) > 2,
        headings=headings,
        total=choice.total,
        total_kind=choice.total_kind,
        first_row=choice.first_row,
        next_url=next_page(page, context.tree, region),
        confidence=choice.confidence,
    )


def _json_ld_lists(page: Page) -> Iterator[dict[str, Any]]:
    if next(islice(walk_json(page.structured_data), MAX_VALUES, None), None):
        raise LimitError(f"the answer is past the limit of {MAX_VALUES:,} JSON values")
    for _, value in walk_json(list(map(with_lists, page.structured_data)), _members_unless_list):
        if _is_json_ld_list(value):
            members = value.get("itemListElement")
            members = members if isinstance(members, list) else [members]
            items = [_json_ld_item(each) for each in members if isinstance(each, dict)]
            yield {"items": items, "numberOfItems": value.get("numberOfItems")}


def _is_json_ld_list(value: Any) -> bool:
    return isinstance(value, dict) and _is_list_type(str(value.get("@type")))


def _members_unless_list(value: Any) -> Members:
    return () if _is_json_ld_list(value) else members_of(value)


def _json_ld_item(member: dict[str, Any]) -> dict[str, Any]:
    inner = member.get("item")
    item = {**member, **(inner if isinstance(inner, dict) else {"url": inner} if inner else {})}
    item.setdefault("url", item.get("@id"))
    return {
        key: value.get("name", value) if isinstance(value, dict) else value
        for key, value in item.items()
        if key not in ("item", "position") and not key.startswith("@")
    }


def _microdata_lists(page: Page) -> Iterator[dict[str, Any]]:
    for scope in page.root.iterfind(".//*[@itemtype]"):
        if _is_list_type(scope.get("itemtype", "")):
            members = scope.iterfind(".//*[@itemprop='itemListElement']")
            count = scope.find(".//*[@itemprop='numberOfItems']")
            yield {
                "items": list(map(_microdata_item, members)),
                "numberOfItems": None if count is None else _value(count),
            }
            return


def _microdata_item(member: HtmlElement) -> dict[str, str]:
    item: dict[str, str] = {}
    for element in member.iterfind(".//*[@itemprop]"):
        name = element.get("itemprop", "")
        scope = next((e for e in element.iterancestors() if "itemscope" in e.attrib), member)
        if name == "name" and scope is not member and scope.get("itemprop") != "item":
            name = scope.get("itemprop", name)  # the name of its author, say
        if "itemscope" not in element.attrib and name != "position":
            item.setdefault("url" if name == "item" else name, _value(element))
    return item


def _value(element: HtmlElement) -> str:
    address = element.get("href") if element.get("itemprop") in ("url", "item") else None
    return element.get("content") or address or text_of(element)[:_MAX_TEXT]


def _is_list_type(declared: str) -> bool:
    return any(name in declared for name in _LIST_TYPES)
