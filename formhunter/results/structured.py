"""The schema.org types that a page declares, in JSON-LD, microdata or RDFa."""

import re

from formhunter.page import Page
from formhunter.resources import word_lists

# A pattern rather than a parser: much JSON-LD is not valid JSON.
_DECLARED = re.compile(r'"@type"\s*:\s*(\[[^\[\]]{0,200}\]|"[^"]{0,100}")')
_TYPE_NAME = re.compile(r"\b[A-Z][A-Za-z]+\b")


def schema_types(page: Page) -> list[str]:
    """A name for each thing declared, so with repeats."""
    declared = [
        value
        for script in page.root.iterfind(".//script[@type='application/ld+json']")
        for value in _DECLARED.findall(script.text or "")
    ]
    declared += page.root.xpath("//@itemtype | //@typeof")
    return [name for value in declared for name in _TYPE_NAME.findall(value)]


def schema_leaning(page: Page, at_least: int = 1) -> int:
    """1 if the page declares things such as products, -1 if articles, 0 if neither."""
    types = schema_types(page)
    words = word_lists("verdicts")
    things = sum(name in words["records"]["schema_types"] for name in types)
    articles = sum(name in words["pages"]["schema_types"] for name in types)
    if articles >= at_least:  # a review declares its book as well
        return -1
    return 1 if things >= at_least else 0
