"""Links to a next page, and the numbers in them, which show whether a page is left out."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from math import ceil
from urllib.parse import parse_qsl, urlsplit

from lxml.etree import tostring

from formhunter.common.text import squash
from formhunter.common.urls import resolve
from formhunter.common.word_lists import phrases
from formhunter.page import Page
from formhunter.page.links import caption_of
from formhunter.recipes.paging.parameters import counts_of
from formhunter.recipes.paging.steps import LOST, Position, Step
from formhunter.recipes.xpaths import is_page_path, page_paths, select
from formhunter.results.model import Answer
from formhunter.results.records.paging import says_next

_NUMBER = re.compile(r"(?<![%\d])(?<!%\d)\d{1,8}(?!\d)|(?<=%\d\d)\d{1,8}(?!\d)")
_NAME_BEFORE = re.compile(r"([A-Za-z_]{1,30})(?:\]|%5D)?(?:[=/:,-]|%3D)?$")
_LABEL = re.compile(r"\W{0,2}(\d{1,5})\W{0,2}")
_HEADER_LINK = re.compile(r'<([^<>]*)>[^<]*?\brel="?(?:[\w-]+ )*next\b', re.IGNORECASE)
_LOCATION = re.compile(r"""location(?:\.href)?\s*=\s*['"]([^'"]+)['"]\s*(?:;|$)""")
_CURSOR = re.compile(r"(?=.+[\dA-Z])\S{6,}")
_MAX_ADDRESS = 4000
_MAX_JUMP = 1000


@dataclass(frozen=True, slots=True)
class Numbering:
    """The addresses of a query's pages: one text, but for a number that grows evenly."""

    before: str
    after: str
    second: int
    """The number of the second page."""
    stride: int

    def number_past(self, pages: int) -> int:
        return self.second + self.stride * (pages - 1)

    def address_past(self, pages: int) -> str:
        return f"{self.before}{self.number_past(pages)}{self.after}"

    def number_in(self, address: str) -> int | None:
        """The number in an address of this kind."""
        number = address.removeprefix(self.before).removesuffix(self.after)
        is_alike = f"{self.before}{number}{self.after}" == address
        return int(number) if is_alike and _NUMBER.fullmatch(number) else None

    def is_past(self, address: str, pages: int) -> bool:
        """Whether the address is that of a page beyond the one that follows so many."""
        excess = (self.number_in(address) or 0) - self.number_past(pages)
        return excess > 0 and excess % self.stride == 0


def named_numbering(second: str, size: int) -> Numbering | None:
    """The numbering that a name such as `page` shows in the address of a second page."""
    for before, number, after, counts in _named_numbers(second):
        if counts == "pages" and number in (1, 2):
            return Numbering(before, after, number, 1)
        if counts and number in (size, size + 1):
            return Numbering(before, after, number, size)
    return None


def seen_numbering(second: str, third: str) -> Numbering | None:
    """The numbering, whatever its name, that the addresses of a second and a third page show."""
    if difference := _difference(second, third):
        before, number, later, after = difference
        if later > number and 2 * number - later in (0, 1):
            return Numbering(before, after, number, later - number)
    return None


def labelled_numbering(page: Page) -> Numbering | None:
    """The numbering that two links with the labels of neighbouring pages show."""
    return _numbering_of(_labelled_links(page))


def _numbering_of(labelled: Iterable[tuple[int, str]]) -> Numbering | None:
    for (label, url), (next_label, next_url) in pairwise(islice(labelled, 200)):
        if next_label == label + 1 and (difference := _difference(url, next_url)):
            before, number, later, after = difference
            stride = later - number
            if stride > 0 and (first := number - stride * (label - 1)) in (0, 1):
                return Numbering(before, after, first + stride, stride)
    return None


def step_without_gap(url: str, at: Position, known: Numbering | None) -> Step:
    """The step to `url`, or to the very next page if `url` leads beyond that."""
    labelled = list(_labelled_links(at.answer.page))
    for label, other in labelled:
        if label == at.pages + 1 and (found := _difference(other, url)) and found[1] < found[2]:
            return Step(other)
    for numbering in (known, _numbering_of(labelled)):
        if numbering and numbering.number_in(url) is not None:
            is_past = numbering.is_past(url, at.pages)
            return Step(numbering.address_past(at.pages) if is_past else url)
    return _first_step(url, at) if at.pages == 1 else Step(url)


def _first_step(url: str, at: Position) -> Step:
    """The step from a first page, where only a parameter's name shows that `url` jumps."""
    size, total = at.records, at.result_page.total or 0
    if named_numbering(url, size) or _is_captioned_next(url, at.answer.page):
        return Step(url)
    for before, number, after, counts in _named_numbers(url):
        if counts == "records" and 2 * size <= number <= total and number % size < 2:
            return Step(f"{before}{size + number % size}{after}")
        # Some sources call an offset "page".
        is_offset = number in (size, size + 1) and number != ceil(total / size)
        if counts == "pages" and 2 < number < _MAX_JUMP and not is_offset:
            own = Numbering(before, after, 0, 1).number_in(at.answer.page.url)
            if own is not None:
                return Step(f"{before}{own + 1}{after}")
            # Pages may count from 0, and then only a total would show that one was left out.
            return Step(f"{before}2{after}") if total else LOST
    return Step(url)


def _is_captioned_next(url: str, page: Page) -> bool:
    """Whether a link to `url` says "next" in words. An address that no link has counts as one."""
    targets = ((a, a.get("href", "")) for a in page.root.iter("a"))
    found = [a for a, href in targets if resolve(page.base_url, href, page.encoding) == url]
    return not found or any(says_next(caption_of(a)) or a.get("rel") == "next" for a in found)


def address_of(step: Step) -> str:
    """The text of a step that may hold a page's number: its body if it has one."""
    return (step.post.body or b"").decode("latin-1") if step.post else step.url or ""


def with_address(step: Step, address: str) -> Step:
    if step.post:
        return replace(step, post=replace(step.post, body=address.encode("latin-1")))
    return replace(step, url=address)


def header_link(answer: Answer) -> str | None:
    """The next page that the `Link` header names."""
    found = _HEADER_LINK.search(answer.headers.get("link", "")[:_MAX_ADDRESS])
    return resolve(answer.page.url, found[1]) if found else None


def scripted_link(at: Position) -> str | None:
    """The address that a "next" button's script opens, or the next option of a select of pages."""
    page = at.answer.page
    for element in page.root.iter("a", "button", "input", "select"):
        address = None
        if element.tag == "select" and "location" in element.get("onchange", ""):
            options = list(islice(element.iter("option"), at.pages + 1))
            labels = [re.findall(r"\d+", option.text or "")[:1] for option in options]
            if labels == [[str(number + 1)] for number in range(at.pages + 1)]:
                address = options[-1].get("value", "")
        elif found := _LOCATION.search(element.get("onclick", "")[:_MAX_ADDRESS]):
            is_next = says_next(element.get("value") or caption_of(element))
            address = found[1] if is_next and element.get("disabled") is None else None
        if address and ("?" in address or "/" in address):
            return resolve(page.base_url, address, page.encoding)
    return None


def continuing_link(at: Position, fields: Container[str]) -> str | None:
    """The link below the list that repeats its query with a cursor, whatever its caption says."""
    page, found = at.answer.page, set()
    here = urlsplit(page.url)
    sent = dict(parse_qsl(here.query))
    for link in at.result_page.rows[-1][-1].xpath("following::a[position() <= 10]"):
        url = resolve(page.base_url, link.get("href", ""), page.encoding) or ""
        given = dict(parse_qsl(urlsplit(url).query))
        changed = [name for name in sent | given if sent.get(name) != given.get(name)]
        if urlsplit(url).path != here.path or len(changed) != 1 or changed[0] in fields:
            continue
        is_back = phrases("paging", "previous").find(caption_of(link))
        if _CURSOR.fullmatch(given.get(changed[0], "")) and not is_back:
            found.add(url)
    return found.pop() if len(found) == 1 else None


def linked_addresses(page: Page) -> Iterator[str]:
    for link in page.root.iter("a"):
        if url := resolve(page.base_url, link.get("href", ""), page.encoding):
            yield url


def _labelled_links(page: Page) -> Iterator[tuple[int, str]]:
    for link in page.root.iter("a"):
        label = _LABEL.fullmatch(
            tostring(link, method="text", encoding=str, with_tail=False).strip()
        )
        if label and (url := resolve(page.base_url, link.get("href", ""), page.encoding)):
            yield int(label[1]), url


def _numbers(address: str) -> Iterator[tuple[str, int, str]]:
    """Each number past the host's name, with the text before and after it."""
    start = address.find("/", 8) if address.startswith("http") else 0
    for found in _NUMBER.finditer(address, start) if len(address) < _MAX_ADDRESS else ():
        yield address[: found.start()], int(found[0]), address[found.end() :]


def _named_numbers(address: str) -> Iterator[tuple[str, int, str, str | None]]:
    for before, number, after in _numbers(address):
        if not after[:1].isalnum() and (name := _NAME_BEFORE.search(before[-40:])):
            yield before, number, after, counts_of(name[1])


def _difference(one: str, other: str) -> tuple[str, int, int, str] | None:
    """The text around the only number in which two addresses differ, and both its values."""
    for before, number, after in _numbers(one) if one != other else ():
        if (changed := Numbering(before, after, 0, 1).number_in(other)) is not None:
            return before, number, changed, after
    return None


def selected_link(page: Page, path: str) -> str | None:
    """The address of the first link that `path` selects and that leads to another page."""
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
