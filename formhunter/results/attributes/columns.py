"""Where an attribute stands in a source's records, as plain data that is safe to store."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from formhunter.topics.model import ValueType

Source = Literal["heading", "linked_data", "mark", "line", "piece", "any_piece", "title", "text"]
Pattern = Literal[
    "whole",
    "byline",
    "responsibility",
    "main_entry",
    "imprint",
    "workplace",
    "imprint_year",
    "lone_year",
    "lone_date",
    "day_first",
    "month_first",
    "money",
    "pay",
    "locality",
    "any_locality",
    "name",
    "person",
    "inverted_name",
    "isbn",
]
DATE_ORDERS: tuple[Pattern, ...] = ("day_first", "month_first")


class Column(BaseModel):
    """Where one attribute stands and how it is read.

    Of several columns with one name, the first that gives a value counts.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    name: str
    type: ValueType = "text"
    source: Source = "heading"
    key: str = ""
    """Only ever looked up, never run as a selector or an expression."""
    pattern: Pattern = "whole"
