"""The records that a response lists."""

from dataclasses import dataclass
from typing import Literal

from lxml.html import HtmlElement

from formhunter.results.model import Record

Row = tuple[HtmlElement, ...]
"""The sibling elements that show one record, each with the text that follows it."""


@dataclass(frozen=True, slots=True)
class Listing:
    """The records that one response lists, and where they stand in it."""

    records: tuple[Record, ...] = ()
    rows: tuple[Row, ...] = ()
    """One for each record; none for JSON."""
    title_elements: tuple[HtmlElement, ...] = ()
    """One for each row."""
    source: Literal["html", "json"] = "html"
    is_table: bool = False
    headings: tuple[str, ...] = ()
    """Of a table's columns, if it has any."""
    is_ranked: bool = False
    """The page numbers its titles. The records are without those numbers."""
    json_path: tuple[str | int, ...] = ()
    """From a JSON document to its list of records."""
    title_key: str | None = None
    """The field of a JSON record that holds its title."""
    total: int | None = None
    next_url: str | None = None
    says_empty: bool = False
    confidence: float = 0.0
    """From 0 to 1: how much the region looks like results."""
