"""Telling which of a record's links leads to the record."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from urllib.parse import unquote_plus

from lxml.html import HtmlElement

from formhunter.common.text import text_key
from formhunter.common.urls import resolve
from formhunter.common.word_lists import entry_set
from formhunter.page.visible import text_of
from formhunter.results.model import Row
from formhunter.results.records.tables import cells_of
from formhunter.results.records.tree import heading_rank, markup_hints, wording_hints

_MAX_ADDRESS = 500
_MAX_LINKS = 30
_ORIGIN = re.compile(r"^(?:https?:)?//[^/]*")
_CARD_ADDRESSES = ("href", "data-href", "data-url", "data-link")


def record_url(
    title: HtmlElement, row: Row, base_url: str, headings: Sequence[str], encoding: str
) -> str | None:
    """The address of the record that `row` shows: its title's link, or else the likeliest other."""
    for address in _addresses(title, row, headings):
        href = address.strip()
        if href and href != "#" and (url := resolve(base_url, href, encoding)):
            return url
    return None


def leads_elsewhere(link: HtmlElement, text: str) -> bool:
    """Whether a link that shows `text` leads to a company or the like, or searches for its text."""
    path, _, query = _ORIGIN.sub("", link.get("href", "")[:_MAX_ADDRESS]).partition("?")
    # Only the folder that the name is in counts: /company/acme/jobs/7 is a job.
    folders = path.lower().strip("/").split("/")[-2:]
    if folders[0] in entry_set("records", "addresses", "elsewhere"):
        return True
    pairs = (pair.partition("=") for pair in query.split("&"))
    return len(query) > len(text) > 3 and any(
        len(value) >= len(text)
        and unquote_plus(value).strip('"') == text
        and not heading_rank(name)
        for name, _, value in pairs
    )


def names_title(link: HtmlElement, title: str) -> bool:
    """Whether the link has the title in its text, its label or its address."""
    key = text_key(title)
    address = unquote_plus(link.get("href", "")[:_MAX_ADDRESS])
    said = (link.get("aria-label", ""), link.get("title", ""), address, text_of(link))
    has_title = any(f" {key} " in f" {text_key(text[:_MAX_ADDRESS])} " for text in said if text)
    return bool(key) and has_title and not leads_elsewhere(link, title)


def _addresses(title: HtmlElement, row: Row, headings: Sequence[str]) -> Iterator[str]:
    around = (*title.iter("a"), *islice(title.iterancestors("a"), 1))
    own = [link.get("href", "") for link in around]
    yield from own
    # A script makes a link of a card or row that carries an address.
    cards = (row[0].get(name, "") for name in _CARD_ADDRESSES)
    yield from (address for address in cards if "/" in address or "?" in address)
    if not any(own):
        links = list(islice(_other_links(row, headings), _MAX_LINKS))
        text = text_of(title)
        links.sort(key=lambda link: _doubt(link, text))
        yield from (link.get("href", "") for link in links)


def _doubt(link: HtmlElement, title: str) -> tuple[bool, bool]:
    """A key that puts first the links that name the title, and then such as "Details"."""
    text = text_of(link)
    is_value = any(map(str.isalpha, text)) and "opening" not in wording_hints(text)
    return not names_title(link, title), is_value


def _other_links(row: Row, headings: Sequence[str]) -> Iterator[HtmlElement]:
    """Links that may lead to the record, unlike those on its author or another of its values."""
    if headings:
        for heading, cell in zip(headings, cells_of(row[0]), strict=False):
            text = text_of(cell)
            is_key = cell.getprevious() is None and any(map(str.isdigit, text))
            if is_key or not heading or not text or text.casefold() in heading.casefold():
                yield from cell.iter("a")
        return
    for link in chain.from_iterable(part.iter("a") for part in row):
        named = (link, *islice(link.iterancestors(), 1))
        hints = markup_hints(" ".join(node.get("class", "") for node in named))
        if "other_target" not in hints and not leads_elsewhere(link, text_of(link)):
            yield link
