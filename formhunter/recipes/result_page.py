"""What a response holds by a recipe: a list, one record's own page, or nothing."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from formhunter.page import Page
from formhunter.recipes import freshness
from formhunter.recipes.model import HtmlLayout, Layout, Recipe
from formhunter.recipes.reading import read_by_layouts
from formhunter.recipes.requests import path_of
from formhunter.results.attributes import read_rows
from formhunter.results.attributes.record_page import read_own_page
from formhunter.results.extra_rows import only_hits
from formhunter.results.model import Answer, Record, ResultPage
from formhunter.results.records.documents import with_header_total
from formhunter.topics import bundled_topics


def read_result_page(recipe: Recipe, answer: Answer, *, may_be_own_page: bool = True) -> ResultPage:
    """A response as the recipe reads it. Only a query's first one can be a record page."""
    page, query = answer.page, answer.query or ""
    if answer.status >= 300:
        return read_by_layouts(page, (), recipe.total, query, recipe.other_counts)
    # A record's page may list related records in the markup of results.
    is_at_record = may_be_own_page and _was_sent_to_record(recipe, answer)
    listed = read_listed(recipe, answer, () if is_at_record else recipe.layouts)
    result_page = hits_of(recipe, answer, listed)
    if result_page.records or result_page.source == "json" or not may_be_own_page:
        return result_page
    if freshness.has_empty_notice(recipe, result_page):
        return result_page
    if record := freshness.own_page_record(recipe, answer, result_page):
        headings = [
            h for each in recipe.layouts if isinstance(each, HtmlLayout) for h in each.headings
        ]
        record = read_own_page(
            recipe.columns, headings, page, record, bundled_topics(), answer.time
        )
        return ResultPage((record,), total=1, is_record_page=True, frame=result_page.frame)
    return result_page


def read_listed(recipe: Recipe, answer: Answer, layouts: Sequence[Layout]) -> ResultPage:
    """All the rows that these layouts find."""
    query = answer.query or ""
    return read_by_layouts(
        answer.page, layouts, recipe.total, query, recipe.other_counts, recipe.paging.next
    )


def hits_of(recipe: Recipe, answer: Answer, listed: ResultPage) -> ResultPage:
    """The listed rows, less the paid, pinned and suggested ones."""
    listed = with_header_total(listed, answer.headers)
    hits = only_hits(listed, answer.query or "", recipe.pinned, recipe.sold)
    is_too_small = hits.total and hits.total < 0.7 * len(hits.records)
    return replace(hits, total=None, first_row=None) if is_too_small else hits


def annotated(
    recipe: Recipe, page: Page, result_page: ResultPage, time: datetime | None = None
) -> tuple[Record, ...]:
    """The result page's records, with the attributes that the recipe's columns read."""
    if not (result_page.rows or result_page.source == "json"):
        return result_page.records
    rows = result_page.rows or [()] * len(result_page.records)
    return read_rows(recipe.columns, page, zip(result_page.records, rows, strict=True), time)


def _was_sent_to_record(recipe: Recipe, answer: Answer) -> bool:
    url = answer.page.url
    return path_of(url) != path_of(answer.request_url or url) and freshness.is_record_address(
        recipe, url
    )
