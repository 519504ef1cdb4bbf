"""The structured data that a page declares."""

import json
import re
from contextlib import suppress
from typing import Any

from lxml.html import HtmlElement

_ESCAPE = re.compile(r'\\(["\\/bfnrtu])?')


def json_ld(root: HtmlElement) -> list[Any]:
    """The document of each JSON-LD script that can be read. `Page.structured_data` keeps them."""
    documents = []
    for script in root.iter("script"):
        if "ld+json" in script.get("type", "").lower():
            with suppress(ValueError, RecursionError):
                text = (script.text or "").lstrip("\ufeff")
                # Pages often put a text between quotes without escaping it.
                text = _ESCAPE.sub(lambda found: found[0] if found[1] else "\\\\", text)
                documents.append(json.loads(text, strict=False, parse_constant=lambda _: None))
    return documents
