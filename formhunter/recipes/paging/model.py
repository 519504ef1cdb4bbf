"""The way to a next page, as a recipe stores it."""

from typing import Literal

from formhunter.recipes.calls import Place
from formhunter.recipes.parts import Count, PagePath, Part

PAGE = "#page"
"""The name of the slot for a page, an offset or a cursor. No field is named so."""


class PageParameter(Part):
    """A parameter that numbers the pages, or counts the records before a page."""

    name: str
    counts: Literal["pages", "records"] = "pages"
    first: Count = 1
    """Its value on the first page."""


class Paging(Part):
    """The way to the next result page."""

    by: Literal["link", "parameter", "cursor"] | None = None
    """None if no query has had a second page."""
    next: PagePath | None = None
    parameter: PageParameter | None = None
    cursor: Place | None = None
    more: Place | None = None
    """Where a JSON answer gives the next page's cursor, and says whether there is one."""
    size: Count | None = None
    """The records of a page that had a next one."""
    depth: Count = 0
    """The most records that one query has listed. The source cuts no list shorter than that."""
