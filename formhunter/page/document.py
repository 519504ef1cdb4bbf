"""A downloaded document, decoded and parsed once for every stage that reads it."""

import itertools
import json
import re
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Self

import lxml.html
from propcache import cached_property
from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

from formhunter.common.errors import LimitError
from formhunter.common.urls import resolve
from formhunter.page.visible import shown_text

MAX_DEPTH = 2_048  # libxml2's
MAX_TAGS = 300_000
MAX_ATTRIBUTES = 1_000
"""In one tag. libxml2's time grows with the square of their number."""

# lxml.html would choose each element's class in Python, whenever a reader meets it.
_ONE_CLASS = lxml.etree.ElementDefaultClassLookup(element=lxml.html.HtmlElement)
_JSON_ESCAPE = re.compile(r'\\(["\\/bfnrtu])?')
_HARMLESS_SIZE = 100_000
_CHARACTERS_A_TAG = 50
_SERIALS = itertools.count()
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
# With attributes as they are mostly written, which is quicker to match.
_COMMON_TAG = (
    "(?-i:</[a-z0-9]++>"
    '|<(?:a|div|li|span|td|img|p|tr|br|ul|option)(?: [a-z-]++="[^"]*+"){0,9}+ ?/?>)'
)
# Matches as far as the first crowded tag.
_ORDINARY = re.compile(
    rf"(?:(?>{_COMMON_TAG}[^<]*+|[^<]++|{_COMMENT}|{_RAW_TEXT}"
    rf"|{_NAME}{_ATTRIBUTE}{{0,{MAX_ATTRIBUTES}}}+[{_SPACE}/]*+(?:>|\Z)|<(?![a-z])))*+",
    re.A | re.I | re.S,
)


@dataclass(frozen=True)
class Page:
    """A decoded document. Its tree, text and structured data are made when first asked for."""

    url: str
    text: str
    encoding: str = "utf-8"

    @classmethod
    def from_bytes(cls, url: str, body: bytes, content_type: str | None = None) -> Self:
        """The page in a response's body, decoded as a browser would."""
        encoding, text = html_to_unicode(content_type, body, url=url)
        if body.isascii() and encoding == "utf-8" and _is_undeclared_html(body, content_type):
            encoding = "cp1252"  # the text is the same, but browsers submit its forms in this
        return cls(url, text, encoding)

    def without(self, *tags: str) -> Self:
        """A copy that lacks the elements with these tags."""
        root = deepcopy(self.root)
        lxml.etree.strip_elements(root, *tags, with_tail=False)
        return replace(self, text=lxml.html.tostring(root, encoding="unicode"))

    @cached_property
    def serial(self) -> int:
        """A number that is higher for each page that is asked for it."""
        return next(_SERIALS)

    @cached_property
    def weight(self) -> int:
        """A measure of the work to read it: its tags and objects, or its length in their terms."""
        text = self.text
        return max(text.count("<") + text.count('":'), len(text) // _CHARACTERS_A_TAG)

    @cached_property
    def root(self) -> lxml.html.HtmlElement:
        """The tree. Readers share it, so none may change it.

        Raises LimitError where libxml2 would be slow, or silently drop the rest of the page.
        """
        _check_page_size(self.text)
        parser = lxml.html.HTMLParser(
            encoding="utf-8",
            remove_comments=True,
            remove_pis=True,
            huge_tree=True,
            collect_ids=False,
        )
        parser.set_element_class_lookup(_ONE_CLASS)
        root = lxml.etree.fromstring(self.text.encode("utf-8", "replace"), parser)
        if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
            raise LimitError(f"the page is past the limit of {MAX_DEPTH:,} levels of nesting")
        if root is None:
            return lxml.html.Element("html")
        # Browsers show what follows </html>; libxml2 leaves it outside the root.
        if strays := list(root.itersiblings()):
            body = root.find("body")
            (root if body is None else body).extend(strays)
            lxml.etree.strip_tags(root, "html")
        return root

    @cached_property
    def visible_text(self) -> str:
        """What the page shows, one line for each block."""
        return shown_text(self.root)

    @cached_property
    def structured_data(self) -> list[Any]:
        """Its JSON-LD documents. Readers share them, so none may change them."""
        documents = []
        for script in self.root.iter("script"):
            if "ld+json" in script.get("type", "").lower():
                with suppress(ValueError, RecursionError):
                    text = (script.text or "").lstrip("\ufeff")
                    # Pages often put a text between quotes without escaping it.
                    text = _JSON_ESCAPE.sub(lambda found: found[0] if found[1] else "\\\\", text)
                    documents.append(json.loads(text, strict=False, parse_constant=lambda _: None))
        return documents

    def drop_tree(self) -> None:
        """Free the tree, which is ten times the size of the text. It is parsed again on demand."""
        for view in ("root", "visible_text", "structured_data"):
            vars(self).pop(view, None)

    @cached_property
    def base_url(self) -> str:
        """The address that the page's links are relative to."""
        for base in self.root.iter("base"):
            href = base.get("href")
            if href is not None and next(base.iterancestors("template", "svg"), None) is None:
                return resolve(self.url, href, self.encoding) or self.url
        return self.url


def xml_root(text: str) -> lxml.etree._Element | None:
    """As much as can be read of damaged XML. No entity is expanded, and nothing is fetched."""
    parser = lxml.etree.XMLParser(
        encoding="utf-8", recover=True, resolve_entities=False, remove_comments=True
    )
    try:
        root = lxml.etree.fromstring(text.strip().encode("utf-8", "replace"), parser)
        if root is not None and parser.error_log:
            # Recovery can leave bytes that are not text, which would raise wherever they are read.
            lxml.etree.tostring(root, encoding="utf-8").decode()
    except (lxml.etree.LxmlError, UnicodeError):
        return None
    return root


def _is_undeclared_html(body: bytes, content_type: str | None) -> bool:
    is_html = content_type is None or content_type.lower().startswith("text/html")
    return is_html and not (
        http_content_type_encoding(content_type) or html_body_declared_encoding(body)
    )


def _check_page_size(text: str) -> None:
    if len(text) <= _HARMLESS_SIZE:
        return
    if len(text) > MAX_TAGS and text.count("<") > MAX_TAGS:
        raise LimitError(f"the page is past the limit of {MAX_TAGS:,} tags")
    if not _ORDINARY.fullmatch(text):
        raise LimitError(f"the page is past the limit of {MAX_ATTRIBUTES:,} attributes in a tag")
