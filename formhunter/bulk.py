"""Refusing, before it is parsed, a page whose tree would cost too much to build."""

import re

from formhunter.errors import LimitError

MAX_TAGS = 300_000
MAX_ATTRIBUTES = 1_000
"""libxml2 takes time by the square of one tag's attributes."""

_HARMLESS_SIZE = 100_000
_SPACE = " \t\n\f\r"
_NAME = f"<[a-z][^{_SPACE}/>]*+"
_ATTRIBUTE = (
    f"(?>[{_SPACE}/]*+[^{_SPACE}/>][^{_SPACE}/>=]*+"
    f"""(?:[{_SPACE}]*+=[{_SPACE}]*+(?:"[^"]*+"?|'[^']*+'?|[^{_SPACE}>]*+))?)"""
)
_COMMENT = "<!--(?:-?>|(?:(?>[^-]++|-(?!-!?>)))*+)"
_RAW_TEXT = "|".join(
    rf"<{tag}(?=[{_SPACE}>]){_ATTRIBUTE}{{0,50}}+[{_SPACE}]*+>(?:(?>[^<]++|<(?!/{tag})))*+"
    for tag in ("script", "style", "textarea", "title")
)
# Matches as far as the first crowded tag.
_ORDINARY = re.compile(
    rf"(?:(?>[^<]++|</[a-z0-9]++>|{_COMMENT}|{_RAW_TEXT}"
    rf"|{_NAME}{_ATTRIBUTE}{{0,{MAX_ATTRIBUTES}}}+[{_SPACE}/]*+(?:>|\Z)|<(?![a-z])))*+",
    re.A | re.I | re.S,
)


def check_bulk(text: str) -> None:
    if len(text) <= _HARMLESS_SIZE:
        return
    if len(text) > MAX_TAGS and text.count("<") > MAX_TAGS:
        raise LimitError(f"the page is past the limit of {MAX_TAGS:,} tags")
    if not _ORDINARY.fullmatch(text):
        raise LimitError(f"the page is past the limit of {MAX_ATTRIBUTES:,} attributes in a tag")
