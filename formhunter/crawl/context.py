"""What a visit is given by its crawl."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from formhunter.catalog import Catalog
from formhunter.crawl.form_context import FormContext
from formhunter.items import FormItem
from formhunter.topics import Topic


@dataclass(frozen=True, slots=True)
class CrawlContext:
    """The options that all visits of a crawl follow, and where their forms go."""

    topic: Topic | None
    max_depth: int
    max_pages: int
    max_forms: int
    stop_at: Literal["source", "form", "never"]
    may_probe: bool
    allows_browser: bool
    emit_form: Callable[[FormItem, FormContext], Awaitable[None]]
    """Passes a form through the pipelines. When it returns, the item has its verdict."""
    catalog: Catalog | None
    """Only to be read, for the IDs and corrections that forms have."""
