"""Where an attribute stands in a source's records, as plain data that is safe to store."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from formhunter.topics.model import ValueType

Source = Literal[
    "heading", "linked_data", "mark", "line", "piece", "any_piece", "title", "text", "joined"
]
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
    "credit",
    "people",
    "short_name",
    "town",
    "known_place",
    "name_before_place",
    "place_after_name",
    "published_year",
    "dated_citation",
    "first_names",
    "name_before_year",
    "publisher",
    "bare_place",
    "known_places",
]
NAMED_SOURCES: tuple[Source, ...] = ("heading", "linked_data", "mark")
"""The sources whose keys are names that the site gave, the most trusted first."""
JOINER = " + "
"""Stands between the keys of a `joined` column, whose value is made of theirs."""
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
