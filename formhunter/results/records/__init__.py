"""Finding the records, the total and the next page in one response of a form."""

from formhunter.results.records.finder import find_columns, find_records, markup_page
from formhunter.results.records.reading import read_record
from formhunter.results.records.tables import column_headings

__all__ = ["column_headings", "find_columns", "find_records", "markup_page", "read_record"]
