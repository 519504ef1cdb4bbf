"""What a response holds by a recipe: a list, one record's own page, or nothing."""

from formhunter.page import Page
from formhunter.recipes import freshness
from formhunter.recipes.model import HtmlLayout, Recipe
from formhunter.recipes.reading import Sheet, read_sheet
from formhunter.recipes.requests import path_of
from formhunter.results.attributes import read_columns
from formhunter.results.attributes.record_page import read_own_page
from formhunter.results.model import Answer, Record
from formhunter.results.records import Listing
from formhunter.topics import bundled_topics


def read_answer_by(recipe: Recipe, answer: Answer, *, may_be_own_page: bool = True) -> Sheet:
    """A response as the recipe reads it. Only a query's first one can be a record page."""
    page, query = answer.page, answer.query or ""
    if answer.status >= 300:
        return read_sheet(page, (), recipe.total, query)
    # A record's page may list related records in the markup of results.
    is_at_record = may_be_own_page and _was_sent_to_record(recipe, answer)
    sheet = read_sheet(page, () if is_at_record else recipe.layouts, recipe.total, query)
    if sheet.listing.records or sheet.listing.source == "json" or not may_be_own_page:
        return sheet
    if freshness.has_empty_notice(recipe, sheet):
        return sheet
    if record := freshness.own_page_record(recipe, answer, sheet):
        headings = [
            h for each in recipe.layouts if isinstance(each, HtmlLayout) for h in each.headings
        ]
        record = read_own_page(recipe.columns, headings, page, record, bundled_topics())
        return Sheet(Listing((record,), total=1), sheet.frame, is_own_page=True)
    return sheet


def annotated(recipe: Recipe, page: Page, listing: Listing) -> tuple[Record, ...]:
    """The listing's records, with the attributes that the recipe's columns read."""
    if not (listing.rows or listing.source == "json"):
        return listing.records
    rows = listing.rows or [()] * len(listing.records)
    return tuple(
        read_columns(recipe.columns, page, record, row)
        for record, row in zip(listing.records, rows, strict=True)
    )


def _was_sent_to_record(recipe: Recipe, answer: Answer) -> bool:
    url = answer.page.url
    return path_of(url) != path_of(answer.request_url or url) and freshness.is_record_address(
        recipe, url
    )
