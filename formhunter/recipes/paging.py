"""The way to an answer's next page, besides the links that say so."""

from collections.abc import Iterable, Iterator
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from formhunter.page import Page
from formhunter.recipes.calls import Place
from formhunter.recipes.parts import PageParameter
from formhunter.recipes.reading import document_of
from formhunter.recipes.xpaths import is_page_path, page_paths, select
from formhunter.resources import word_lists
from formhunter.results.records.json_records import json_fields, plain_key
from formhunter.text import squash
from formhunter.urls import resolve


def selected_link(page: Page, path: str) -> str | None:
    for link in select(page.root, path):
        href = link.get("href", "").strip()
        if href[:1] not in ("", "#") and (url := resolve(page.base_url, href, page.encoding)):
            return url
    return None


def link_paths(page: Page, url: str) -> Iterator[str]:
    """Paths to the link to `url`, by what it says: its place in the pager changes with the page."""
    for link in page.root.iter("a", "link"):
        if resolve(page.base_url, link.get("href", ""), page.encoding) != url:
            continue
        said = {"@rel": link.get("rel", ""), "normalize-space(text())": squash(link.text or "")}
        said |= {f"@{name}": link.get(name, "") for name in ("aria-label", "title")}
        paths = [
            f"//{link.tag!s}[{test}='{text}']"
            for test, text in said.items()
            if not any(map(str.isdigit, text))
        ]
        paths += (path for path in islice(page_paths([link]), 2) if "next" in path.lower())
        yield from (p for p in paths if is_page_path(p) and selected_link(page, p) == url)


def link_parameter(next_url: str, size: int) -> PageParameter | None:
    """The parameter that the link from a first page of `size` records advances."""
    return _best(_numbered(parse_qsl(urlsplit(next_url).query)), size)


def page_parameter(page: Page, sent: Iterable[tuple[str, str]], size: int) -> PageParameter | None:
    """The parameter that a first page of `size` records names in its controls or its JSON."""
    return _best([*_numbered(_controls(page)), *_numbered(sent)], size)


def named_parameter(name: object, value: object, size: int) -> PageParameter | None:
    return _best(_numbered([(str(name), str(value))]), size)


def stated_at(page: Page, place: Place) -> object:
    value = document_of(page)
    for key in place:
        try:
            value = value[key]
        except (LookupError, TypeError):
            return None
    return value


def offers(page: Page, name: str, value: str) -> bool:
    return (name, value) in _controls(page)


def _controls(page: Page) -> Iterator[tuple[str, str]]:
    if isinstance(document := document_of(page), dict):
        for key, value in json_fields(document).items():
            yield key.rpartition(".")[2], str(value)
        return
    for control in page.root.iter("input", "button", "option"):
        owner = control.getparent() if control.tag == "option" else control
        if owner is not None and (name := owner.get("name")) and control.get("disabled") is None:
            yield name, control.get("value", "")


def _numbered(pairs: Iterable[tuple[str, str]]) -> list[tuple[str, int]]:
    return [(name, int(value)) for name, value in pairs if value.isdecimal() and len(value) < 9]


def _best(pairs: list[tuple[str, int]], size: int) -> PageParameter | None:
    names = word_lists("paging")["parameters"]
    for name, value in sorted(pairs, key=lambda pair: pair[1]):
        if plain_key(name) in names["page"] and value <= 2:
            return PageParameter(name=name, first=min(value, 1))
        if plain_key(name) in names["offset"] and value in (0, 1, size, size + 1):
            first = value if value < 2 else value - size
            return PageParameter(name=name, counts="records", first=first)
    return None
