"""The structured data that a page declares."""

import json
from contextlib import suppress
from typing import Any

from lxml.html import HtmlElement


def json_ld(root: HtmlElement) -> list[Any]:
    """The document of each JSON-LD script that can be read."""
    documents = []
    for script in root.iter("script"):
        if "ld+json" in script.get("type", "").lower():
            with suppress(ValueError, RecursionError):
                documents.append(json.loads(script.text or "", strict=False))
    return documents
