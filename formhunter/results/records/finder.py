"""From an answer to its listing."""

from collections.abc import Sequence

from formhunter.page import Page
from formhunter.results.records.choice import choose_region
from formhunter.results.records.json_answers import bare_json, json_listing, shown_json
from formhunter.results.records.listing import Listing
from formhunter.results.records.outline import Outline
from formhunter.results.records.paging import next_page
from formhunter.results.records.reading import read_record
from formhunter.results.records.scoring import Context
from formhunter.results.records.tables import cells_of, column_headings
from formhunter.results.records.visible import lines_of


def find_records(page: Page, query: str | None = None, others: Sequence[Page] = ()) -> Listing:
    """The results in `page`. `others` are the same form's answers to different queries."""
    if (document := bare_json(page)) is not None:
        return json_listing(document, page.url)
    if (document := shown_json(page)) is not None:
        listing = json_listing(document, page.base_url)
        if listing.records or listing.says_empty:
            return listing
    other_answers = tuple(frozenset(lines_of([o.root])) for o in others if o is not page)
    return _html_listing(page, Context(Outline(page.root), query or "", other_answers))


def _html_listing(page: Page, context: Context) -> Listing:
    choice = choose_region(context)
    if (region := choice.region) is None:
        return Listing(total=choice.total, says_empty=choice.says_empty)
    rows = tuple(tuple(node.element for node in row) for row in region.rows)
    titles = tuple(node.element for node in region.titles)
    typical = rows[len(rows) // 2][0]
    headings = column_headings(typical)
    return Listing(
        records=tuple(
            read_record(row, title, page.base_url, headings)
            for row, title in zip(rows, titles, strict=True)
        ),
        rows=rows,
        title_elements=titles,
        is_table=bool(headings) or len(cells_of(typical)) > 2,
        headings=headings,
        total=choice.total,
        next_url=next_page(page, context.outline, region),
        confidence=choice.confidence,
    )
