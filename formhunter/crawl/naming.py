"""What a source's own pages say of it: its site's name, its heading, and its size."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from formhunter.common.errors import LimitError
from formhunter.common.text import squash, words
from formhunter.common.urls import host_of
from formhunter.crawl.form_context import FormContext
from formhunter.page import Page
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.recipes.reading import read_by_layouts
from formhunter.recipes.requests import path_of

LONGEST_NAME = 80
_SEPARATOR = re.compile(r"(?:^| )(?:[-–—·•»>/]|::)(?: |$)|: |[|｜]")
_DECLARED = "//meta[@property='og:site_name' or @name='application-name']/@content"


def about_source(context: FormContext, recipe: Recipe | None) -> dict[str, Any]:
    """The `source` key of a source's evidence. It has only what the pages show."""
    probe_set = context.probe_set
    probes = probe_set.fruitful if probe_set else []
    pages = [context.visit.home, context.page, *(each.answer.page for each in probes)]
    pages += probe_set.record_pages if probe_set else ()
    about: dict[str, Any] = {}
    with suppress(LimitError, StaleRecipeError):
        about["name"] = name = site_name([page for page in pages if page])
        parts = _parts(_title(context.page))
        about["heading"] = ": ".join(p for p in parts if p != name and not p[0].isdigit()) or None
        if recipe and (size := _stated_size(context.page, recipe)):
            if name and about["heading"]:  # the page is the list itself, so it names the database
                about["name"] = f"{name}: {about['heading']}"[:LONGEST_NAME]
            about.update(size=size, sized_at=datetime.now(UTC).isoformat(timespec="seconds"))
    return {key: value for key, value in about.items() if value}


def site_name(pages: Sequence[Page]) -> str | None:
    """The name that a site declares, or else the part that most of its pages' titles share."""
    for page in pages:
        for declared in page.root.xpath(_DECLARED):
            if words(name := squash(str(declared)[:LONGEST_NAME])):
                return name
    titles = list(filter(None, dict.fromkeys(map(_title, pages))))
    counts = Counter(part for title in titles for part in dict.fromkeys(_parts(title)))
    if not counts:
        return None
    most = max(counts.values())
    usual = [part for part, count in counts.items() if count == most]
    host = "".join(words(host_of(pages[0].url)))
    if named := [part for part in usual if "".join(words(part)) in host]:
        return named[0]
    return usual[-1] if most > 1 else titles[0][:LONGEST_NAME]


def _title(page: Page) -> str:
    found = page.root.xpath("(//title[not(ancestor::svg)])[1]")
    return squash(found[0].text_content()[:1000]) if found else ""


def _parts(title: str) -> list[str]:
    return [part.strip()[:LONGEST_NAME] for part in _SEPARATOR.split(title) if words(part)]


def _stated_size(page: Page, recipe: Recipe) -> int | None:
    """The count on the form's page, if that is the list which the form narrows, asked nothing."""
    if recipe.is_list:
        listed = read_by_layouts(page, recipe.layouts, recipe.total, "", recipe.other_counts)
        return listed.total if listed.total_kind == "exact" else None
    if urlsplit(page.url).query or path_of(page.url) != path_of(recipe.request.action):
        return None
    listed = read_by_layouts(page, recipe.layouts, recipe.total, "", recipe.other_counts)
    # A list of the latest few has a count too, but no more than it shows.
    least = max(len(listed.records), *(sample.total or 0 for sample in recipe.samples))
    is_all = listed.records and listed.total_kind == "exact" and (listed.total or 0) > least
    return listed.total if is_all else None
