"""The way to a next page, as a recipe stores it."""

from typing import Literal

from formhunter.recipes.calls import Place
from formhunter.recipes.parts import Count, PagePath, Part

PAGE = "#page"
"""The name of the slot for a page, an offset or a cursor. No field is named so."""
Way = Literal["link", "script", "form", "parameter", "cursor", "browser"]


class PageParameter(Part):
    """A parameter that numbers the pages, or counts the records before a page."""

    name: str
    counts: Literal["pages", "records"] = "pages"
    first: Count = 1
    """Its value on the first page."""
    at: Place | None = None
    """Its place in an endpoint's request that has no slot for it."""


class Paging(Part):
    """The way to the next result page."""

    by: Way | None = None
    """None if no query has had a second page."""
    next: PagePath | None = None
    parameter: PageParameter | None = None
    cursor: Place | None = None
    more: Place | None = None
    """Where a JSON answer gives the next page's cursor, and says whether there is one."""
    cursor_at: Place | None = None
    """The cursor's place in a request that has no slot for it."""
    size: Count | None = None
    """The records of a page that had a next one."""
    depth: Count = 0
    """The most records that one query has listed. The source cuts no list shorter than that."""
