"""A downloaded document, decoded and parsed once for every stage that reads it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import lxml.html
from w3lib.encoding import html_to_unicode

from formhunter.urls import resolve


@dataclass(frozen=True)
class Page:
    url: str
    text: str
    encoding: str = "utf-8"

    @classmethod
    def from_bytes(cls, url: str, body: bytes, content_type: str | None = None) -> Self:
        encoding, text = html_to_unicode(content_type, body)
        return cls(url, text, encoding)

    @cached_property
    def root(self) -> lxml.html.HtmlElement:
        """The tree. Readers share it, so none may change it."""
        parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
        root = lxml.etree.fromstring(self.text.encode("utf-8", "replace"), parser)
        return lxml.html.Element("html") if root is None else root

    @cached_property
    def base_url(self) -> str:
        base = self.root.find(".//base[@href]")
        return (base is not None and resolve(self.url, base.get("href", ""))) or self.url
