"""Where a link stands on its page: in a menu, in one of several rows, or on a record's page."""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from lxml.etree import XPath
from lxml.html import HtmlElement
from propcache import cached_property

from formhunter.page import Page
from formhunter.page.links import MAX_LINKS, caption_of
from formhunter.prequery.vocabulary import entries_in

_NUMBER = re.compile(r"\d+")
_PIECE = re.compile(r"[^/?&=;.]+")
_ID = re.compile(r"(?<![^/?&=;.])[^/?&=;.\d]*+\d[^/?&=;.]*")
_LABEL = re.compile(r"(\w[^\n:：·|,;]{0,24}+)[:：]")
# One pattern each, since `re` finds a fixed start many times faster than a choice of them.
_RECORD_TYPES = [
    re.compile(start + rb"(?:book|product|jobposting)\b")
    for start in (rb"schema\.org/", rb'"@type"\s*:\s*"', rb"""og:type["']\s+content=["']""")
]
_SHOWN_TEXT = XPath(
    "/html/body/descendant::text()[not(parent::script or parent::style or parent::label)]",
    smart_strings=False,
)
_MENU_TAGS = frozenset({"nav", "header", "footer", "menu"})
_MENU_NAME = re.compile(
    r"(?<![a-z])(?:main|top|sub|side)?(?:nav|navbar|navigation|menu|banner|contentinfo)(?![a-z])"
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_SHORTEST_ID = 3
_ROW_LEVELS = 6
_ROW_LINKS = 30
_RECORD_LABELS = 2
_LABELS_READ = 60
_TEXT_READ = 20_000


class _Link(NamedTuple):
    reference: str
    template: str
    caption: str
    """Without its figures, as in "12 likes"."""


class LinkPlaces:
    """The links of one page, compared with each other. Nothing is read until it is asked for."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self._repeats: dict[str, bool] = {}
        self._titles: dict[str, bool] = {}

    def is_repeated(self, element: HtmlElement) -> bool:
        """Whether each row of a list has such a link, under a caption that names no record."""
        link = self._links.get(element)
        if link is None or self._is_title(link.reference):
            return False
        if self._is_named(link):
            return self._is_repeated_template(link.template) or self._extends_title(element)
        twins = self._references_by_caption[link.caption]
        is_one_of_many = len(self._by_template[link.template]) > 1
        return is_one_of_many or _differ_in_one_place(link.reference, twins)

    def has_title_link(self, element: HtmlElement) -> bool:
        """Whether another link of its row names the row's record."""
        link = self._links[element]
        # A row may have no element of its own, as in a list of terms and their definitions.
        ids = ids_in(link.reference)
        others = [*self._row(element), *(self._by_id[ids[0]] if len(ids) == 1 else ())]
        return any(o.template != link.template and self._is_named(o) for o in others)

    def is_in_menu(self, element: HtmlElement) -> bool:
        """Whether it is part of the site's navigation."""
        for outer in islice(element.iterancestors(), 2 * _ROW_LEVELS):
            if outer.tag in ("article", "main", "body") or outer in self._around_main_heading:
                return outer.tag == "header" and next(outer.iterancestors("article"), None) is None
            names = f"{outer.get('role')} {outer.get('id')} {outer.get('class')}".lower()
            if outer.tag in _MENU_TAGS or _MENU_NAME.search(names):
                return next(outer.iterancestors("article"), None) is None
        return False

    def has_named_siblings(self, element: HtmlElement) -> bool:
        """Whether it is one of several pages that differ in one number, each with its own name."""
        link = self._links.get(element)
        if link is None or len(ids_in(link.reference)) != 1:
            return False
        return self._named_by_template[link.template] > 1

    @cached_property
    def is_record_page(self) -> bool:
        """Whether the page describes one book, job or product."""
        address = self.page.url.split("/", 3)[-1]
        if not address or (address.startswith(("index.", "default.")) and "?" not in address):
            return False  # a home page may feature one
        source = self.page.text.encode(errors="replace").lower()
        if sum(len(each.findall(source)) for each in _RECORD_TYPES) in (1, 2):
            return True
        # A list has each label once a row.
        counts = Counter(
            entry
            for label in self.labels
            for entry, tags in entries_in(label).items()
            if tags & {"criteria", "identifiers"}
        )
        return sum(count <= 2 for count in counts.values()) >= _RECORD_LABELS

    @cached_property
    def labels(self) -> list[str]:
        """What the page puts before its values: "Author:", a row's heading, a term."""
        root = self.page.root
        lines = "\n".join(_SHOWN_TEXT(root))[:_TEXT_READ].split("\n")
        with_colons = "\n".join([line for line in lines if ":" in line or "：" in line])
        labels = _LABEL.findall(with_colons)[:_LABELS_READ]
        cells = islice(filter(_is_label_cell, root.iter("dt", "th")), _LABELS_READ)
        return [*labels, *(cell.text_content()[:40] for cell in cells)]

    @cached_property
    def _around_main_heading(self) -> set[HtmlElement]:
        """The elements that wrap the page, whatever their names say of a menu."""
        heading = self.page.root.find(".//h1")
        return set() if heading is None else set(heading.iterancestors())

    @cached_property
    def _links(self) -> dict[HtmlElement, _Link]:
        links = {}
        for element in islice(self.page.root.iter("a", "area"), MAX_LINKS):
            if reference := element.get("href", "").partition("#")[0].strip():
                caption = _NUMBER.sub("", caption_of(element)).strip().casefold()
                links[element] = _Link(reference, template_of(reference), caption)
        return links

    @cached_property
    def _references_by_caption(self) -> dict[str, set[str]]:
        references = defaultdict(set)
        for link in self._links.values():
            references[link.caption].add(link.reference)
        return references

    @cached_property
    def _by_template(self) -> dict[str, dict[str, HtmlElement]]:
        elements: dict[str, dict[str, HtmlElement]] = defaultdict(dict)
        for element, link in self._links.items():
            if link.caption or link.reference not in elements[link.template]:
                elements[link.template][link.reference] = element
        return elements

    @cached_property
    def _by_id(self) -> dict[str, list[_Link]]:
        links: dict[str, list[_Link]] = defaultdict(list)
        for link in self._links.values():
            for each in ids_in(link.reference):
                if len(each) >= _SHORTEST_ID and len(links[each]) < _ROW_LINKS:
                    links[each].append(link)
        return links

    @cached_property
    def _named_by_template(self) -> Counter[str]:
        named = {link for link in self._links.values() if self._is_named(link)}
        return Counter(link.template for link in named)

    @cached_property
    def _by_reference(self) -> dict[str, list[HtmlElement]]:
        elements = defaultdict(list)
        for element, link in self._links.items():
            elements[link.reference].append(element)
        return elements

    def _is_title(self, reference: str) -> bool:
        """Whether an address has a link in a heading, or both a cover and a name."""
        if reference not in self._titles:
            links = {each: self._links[each] for each in self._by_reference[reference]}
            self._titles[reference] = len({*map(self._is_named, links.values())}) > 1 or any(
                _has_letters(link) and _is_heading(each) for each, link in links.items()
            )
        return self._titles[reference]

    def _is_named(self, link: _Link) -> bool:
        """Whether its caption is its own. Two vacancies may share a title, but most do not."""
        twins = len(self._references_by_caption[link.caption])
        is_own = twins == 1 or 2 * twins < len(self._by_template[link.template])
        return is_own and _has_letters(link)

    def _is_repeated_template(self, template: str) -> bool:
        """Whether such links repeat by row under captions that vary: "Saved", "Reserve Emma"."""
        if template not in self._repeats:
            elements = list(islice(self._by_template[template].values(), _ROW_LINKS))
            repeats = sum(map(self._only_adds_to_title, elements)) if len(elements) > 1 else 0
            self._repeats[template] = 2 * repeats > len(elements)
        return self._repeats[template]

    def _only_adds_to_title(self, element: HtmlElement) -> bool:
        link = self._links[element]
        ids = set(ids_in(link.reference))
        for other in self._row(element):
            if other.template == link.template or not self._is_named(other):
                continue
            if not self._is_named(link) or other.caption in link.caption != other.caption:
                return True
            if ids and ids <= set(ids_in(other.reference)) and self._is_title(other.reference):
                return True
        return False

    def _extends_title(self, element: HtmlElement) -> bool:
        """Whether it is like `/book/12/report` beside `/book/12`, even in a list of one."""
        folder, _, name = self._links[element].reference.partition("?")[0].rpartition("/")
        if not name.replace("-", "").isalpha() or not folder.rpartition("/")[2].isdigit():
            return False
        is_beside = any(other.reference.rstrip("/") == folder for other in self._row(element))
        return is_beside and not self.is_in_menu(element)

    def _row(self, element: HtmlElement) -> list[_Link]:
        """The links of the largest element around this one that holds no other row's like it."""
        link, row = self._links[element], []
        first_id = ids_in(link.reference)[:1]
        for outer in islice(element.iterancestors(), _ROW_LEVELS):
            elements = islice(outer.iter("a"), _ROW_LINKS)
            inner = [self._links[each] for each in elements if each in self._links]
            # The five stars of one row differ only in a later number.
            is_shared = any(
                other.reference != link.reference
                and other[1:] == link[1:]
                and (not first_id or ids_in(other.reference)[:1] != first_id)
                for other in inner
            )
            if is_shared or len(inner) >= _ROW_LINKS or outer.tag == "body":
                break
            row = inner
            if outer.tag in ("tr", "li", "article"):
                break
        return row


def ids_in(address: str) -> list[str]:
    """The segments and values of an address that have a figure."""
    return _ID.findall(address)


@lru_cache(maxsize=8192)  # menus repeat from page to page
def template_of(address: str) -> str:
    """An address without its IDs."""
    return _ID.sub("#", address)


def _is_label_cell(cell: HtmlElement) -> bool:
    row = cell.getparent()
    return cell.tag == "dt" or (row is not None and row.tag == "tr" and row.find("td") is not None)


def _has_letters(link: _Link) -> bool:
    return any(map(str.isalpha, link.caption))


def _is_heading(element: HtmlElement) -> bool:
    """Whether a link is all that a heading says, and not an icon beside it."""
    heading = next(chain(element.iterancestors(*_HEADINGS), element.iter(*_HEADINGS)), None)
    return heading is not None and (
        2 * len(element.text_content().strip()) > len(heading.text_content().strip())
    )


def _differ_in_one_place(reference: str, others: set[str]) -> bool:
    """Whether another address differs in just one of several pieces.

    `/hold/emma` and `/hold/dune` do, but `/stock` and `/events` do not.
    """
    own = _PIECE.findall(reference)
    for other in islice(others, _ROW_LINKS):
        pieces = _PIECE.findall(other)
        if 1 < len(pieces) == len(own) and sum(map(str.__ne__, own, pieces)) == 1:
            return True
    return False
