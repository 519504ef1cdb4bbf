"""Finding the records of a response, whether it shows them or declares them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from formhunter.common.text import fold
from formhunter.common.urls import resolve
from formhunter.common.word_lists import word_lists
from formhunter.page import Page
from formhunter.page.scripts import written_page
from formhunter.results.comparison import Comparison
from formhunter.results.model import ResultPage
from formhunter.results.records.bylines import are_signed, without_byline
from formhunter.results.records.choice import choose_region
from formhunter.results.records.documents import bare_json, markup_in, read_json, shown_json
from formhunter.results.records.embedded import embedded_records
from formhunter.results.records.json_fields import plain_key
from formhunter.results.records.json_lists import title_rank
from formhunter.results.records.paging import next_page
from formhunter.results.records.reading import are_ranked, read_record, without_rank
from formhunter.results.records.regions import elements_of
from formhunter.results.records.schema_org import declared_list
from formhunter.results.records.scoring import ScoringContext
from formhunter.results.records.tables import cells_of, column_headings
from formhunter.results.records.tree import tree_of

_DATA_NUMBER = re.compile(r"""\sdata-([\w-]{1,40})=["']?(\d{1,12})\b""")
_SURE = 0.5


def find_records(page: Page, query: str | None = None, others: Sequence[Page] = ()) -> ResultPage:
    """The results in `page`. `others` are the same form's responses to different queries."""
    return find_compared(page, query or "", comparison_with(page, others))


def comparison_with(page: Page, others: Sequence[Page]) -> Comparison:
    """The others, to compare with `page`. If that is JSON, it is their markup that counts."""

    def shown() -> list[Page]:
        is_json = others and bare_json(page) is not None
        return [markup_page(each) if is_json else each for each in others if each is not page]

    return Comparison(shown)


def find_compared(page: Page, query: str, comparison: Comparison) -> ResultPage:
    """What `find_records` gives. The `comparison` notes what that rests on."""
    if (document := bare_json(page)) is not None:
        result_page = read_json(document, page.url, query=query)
        if (fragment := _fragment(page, document, result_page)) is None:
            return result_page
        inner = _find_in_page(fragment, query, comparison)
        return with_envelope(inner, result_page, fragment)
    if (document := shown_json(page)) is not None:
        result_page = read_json(document, page.base_url)
        if result_page.records or result_page.says_empty:
            return result_page
    return _find_in_page(written_page(page), query, comparison)


def find_columns(page: Page) -> tuple[str, ...]:
    """The headings or JSON keys of the page's records, if they are a table or data."""
    written = written_page(page)
    rows = written.root.xpath("//tr | //*[@role = 'row']")
    has_data = bare_json(page) or shown_json(page) or declared_list(written)
    if not (has_data or any(map(column_headings, rows)) or embedded_records(written, "")):
        return ()  # finding the records takes ten times as long
    found = find_records(page)
    has_keys = found.source == "json" and found.records
    return tuple(found.headings or (found.records[0].fields if has_keys else ()))


def with_envelope(inner: ResultPage, envelope: ResultPage, fragment: Page) -> ResultPage:
    """The result page of the markup that JSON carries, with what that JSON states."""
    if inner.total is None and inner.records:
        keys = word_lists("hit_count")["json"]["total"]
        stated = {plain_key(key): int(n) for key, n in _DATA_NUMBER.findall(fragment.text[:5000])}
        totals = (stated[key] for key in keys if key in stated and key.startswith("total"))
        inner = replace(inner, total=next((n for n in totals if n >= len(inner.records)), None))
    counted = inner if envelope.total is None or (inner.total and not envelope.total) else envelope
    return replace(
        inner,
        total=counted.total,
        total_kind=counted.total_kind,
        next_url=envelope.next_url or inner.next_url,
    )


def markup_page(page: Page) -> Page:
    """The page that holds a result page's rows: this one, or HTML that it carries or writes."""
    if (document := bare_json(page)) is None:
        return written_page(page)
    return _fragment(page, document, read_json(document, page.url)) or page


def stated_next(page: Page) -> str | None:
    """The next page that the markup names as such, whatever it lists."""
    links = page.root.xpath("(//link | //a)[@rel='next']/@href")
    return resolve(page.base_url, links[0], page.encoding) if links else None


def _fragment(page: Page, document: Any, result_page: ResultPage) -> Page | None:
    is_titled = result_page.records and title_rank(result_page.title_key or "") >= 1
    if is_titled or not (markup := markup_in(document)):
        return None
    is_cell = (result_page.title_key or "").startswith("column ")
    if result_page.records and (is_cell or 2 * len(markup) < len(page.text)):
        return None
    is_rows = markup.lstrip()[:3].lower() == "<tr"
    return Page(page.url, f"<table>{markup}</table>" if is_rows else markup)


def _find_in_page(page: Page, query: str, comparison: Comparison) -> ResultPage:
    context = ScoringContext(tree_of(page.root), query, comparison)
    shown = _find_shown_or_declared(page, context)
    is_answer = _matching(shown, context) >= 0.5 if context.has_query else bool(shown.total)
    if is_answer and len(shown.records) > 2 and shown.confidence >= _SURE:
        return shown
    if (kept := embedded_records(page, query)) is None:
        return shown
    titles = frozenset(fold(record.title) for record in kept.records)
    if _lists(shown, titles):
        return shown
    text = fold(page.visible_text)
    if 2 * sum(title in text for title in titles) > len(titles):
        guided = _find_in_html(page, replace(context, declared_titles=titles))
        if _lists(guided, titles) and _outdoes(kept, shown, context):
            return guided
    if not _outdoes(kept, shown, context):
        return shown
    counted = shown if kept.total is None and (shown.total or 0) >= len(kept.records) else kept
    return replace(
        kept,
        total=counted.total,
        total_kind=counted.total_kind,
        next_url=kept.next_url or stated_next(page) or shown.next_url,
    )


def _lists(shown: ResultPage, titles: frozenset[str]) -> bool:
    """Whether the shown records are most of those that have these titles."""
    texts = [fold(f"{record.title} {record.text}") for record in shown.records[:100]]
    listed = sum(any(title in text for text in texts) for title in titles)
    return 2 * min(listed, len(texts)) > min(len(titles), 100)


def _outdoes(kept: ResultPage, shown: ResultPage, context: ScoringContext) -> bool:
    """Whether the records in a script are likelier to be the hits than what the page shows."""
    matching = _matching(kept, context)
    if shown.says_empty:
        return matching >= 0.5
    if matching >= 0.5:
        return matching > _matching(shown, context) or len(kept.records) > len(shown.records)
    if not shown.records or (kept.total and kept.total == shown.total):
        return True
    is_bare = all(len(record.text) < len(record.title) + 20 for record in shown.records)
    is_weak = is_bare or shown.confidence < _SURE or bool(kept.total)
    return is_weak and not shown.total and _matching(shown, context) <= matching


def _matching(result_page: ResultPage, context: ScoringContext) -> float:
    records = result_page.records[:20] if context.has_query else ()
    return sum(context.mentions_query(record.text) for record in records) / max(len(records), 1)


def _find_shown_or_declared(page: Page, context: ScoringContext) -> ResultPage:
    document = declared_list(page)
    declared = (
        ResultPage() if document is None else read_json(document, page.base_url, page.encoding)
    )
    titles = frozenset(fold(record.title) for record in declared.records)
    context = replace(context, declared_titles=titles)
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
        return replace(declared, total=total, next_url=result_page.next_url or stated_next(page))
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
    if is_signed := are_signed(records):
        records = tuple(map(without_byline, records))
    is_ranked = are_ranked(records)
    return ResultPage(
        records=tuple(map(without_rank, records)) if is_ranked else records,
        is_ranked=is_ranked,
        is_signed=is_signed,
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
