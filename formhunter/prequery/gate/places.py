"""Where a link stands on its page: in a menu, in one of several rows, or on a record's page."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from lxml.html import HtmlElement

from formhunter.links import MAX_LINKS, caption_of
from formhunter.page import Page
from formhunter.prequery.vocabulary import entries_in

_NUMBER = re.compile(r"\d+")
_ID = re.compile(r"[^/?&=;.]*\d[^/?&=;.]*")
_VALUE = re.compile(r"=[^&;]*")
_LABEL = re.compile(r"(\w[^\n:：·|,;]{0,24})[:：]")
_RECORD_TYPE = re.compile(
    r"""(?:schema\.org/|"@type"\s*:\s*"|og:type["']\s+content=["'])(?:book|product|jobposting)\b""",
    re.IGNORECASE,
)
_MENU_TAGS = frozenset({"nav", "header", "footer", "menu"})
_MENU_NAME = re.compile(r"nav|menu|banner|contentinfo|breadcrumb", re.IGNORECASE)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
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

    def is_in_each_row(self, element: HtmlElement) -> bool:
        """Whether such a link comes with each record of a list, and is not its title link."""
        link = self._links.get(element)
        if link is None or self._has_own_name(link.reference):
            return False
        if self._is_named(link):
            return self._is_repeated_template(link.template)
        twins = self._references_by_caption[link.caption]
        is_one_of_many = len(self._by_template[link.template]) > 1
        return is_one_of_many or _differ_in_one_place(link.reference, twins)

    def is_in_menu(self, element: HtmlElement) -> bool:
        """Whether it is part of the site's navigation, or names one of several like pages."""
        for outer in islice(element.iterancestors(), 2 * _ROW_LEVELS):
            if outer.tag in ("article", "main", "body"):
                break
            if outer.tag in _MENU_TAGS and outer.getparent().tag != "article":  # type: ignore[union-attr]
                return True
            if _MENU_NAME.search(f"{outer.get('role')} {outer.get('id')} {outer.get('class')}"):
                return True
        return False

    def has_named_siblings(self, element: HtmlElement) -> bool:
        """Whether it is one of several pages that differ in one number, each with its own name."""
        link = self._links.get(element)
        if link is None or len(_ID.findall(link.reference)) != 1:
            return False
        siblings = {self._links[each] for each in self._by_template[link.template].values()}
        return sum(map(self._is_named, siblings)) > 1

    @cached_property
    def is_record_page(self) -> bool:
        """Whether the page describes one book, job or product."""
        if self.page.url.count("/") == 3 and self.page.url.endswith("/"):
            return False  # a home page may feature one
        if len(_RECORD_TYPE.findall(self.page.text)) in (1, 2):
            return True
        # A list has each label once a row.
        counts = Counter(
            entry
            for label in self.labels
            for entry, tags in entries_in(label).items()
            if tags & {"criteria", "identifiers", "figures"}
        )
        return sum(count <= 2 for count in counts.values()) >= _RECORD_LABELS

    @cached_property
    def labels(self) -> list[str]:
        """What the page puts before its values: "Author:", a row's heading, a term."""
        root = self.page.root
        shown = root.xpath("//body//text()[not(parent::script or parent::style or parent::label)]")
        labels = _LABEL.findall("\n".join(shown)[:_TEXT_READ])[:_LABELS_READ]
        cells = islice(root.xpath("//dt | //tr[td]/th"), _LABELS_READ)
        return [*labels, *(cell.text_content()[:40] for cell in cells)]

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
    def _title_references(self) -> set[str]:
        """The addresses that have a link in a heading, or both a cover and a name."""
        covers, names, titles = set(), set(), set()
        for element, link in self._links.items():
            if _has_letters(link) and _is_heading(element):
                titles.add(link.reference)
            elif self._is_named(link):
                names.add(link.reference)
            else:
                covers.add(link.reference)
        return titles | (covers & names)

    def _has_own_name(self, reference: str) -> bool:
        return reference in self._title_references

    def _is_named(self, link: _Link) -> bool:
        """Whether its caption is its own. Two vacancies may share a title, but most do not."""
        twins = len(self._references_by_caption[link.caption])
        is_own = twins == 1 or 2 * twins < len(self._by_template[link.template])
        return is_own and _has_letters(link)

    def _is_repeated_template(self, template: str) -> bool:
        """True where a caption varies with its row: "Saved", or "Reserve The Hobbit"."""
        if template not in self._repeats:
            elements = list(islice(self._by_template[template].values(), _ROW_LINKS))
            repeats = sum(map(self._only_adds_to_title, elements))
            self._repeats[template] = len(elements) > 1 and 2 * repeats > len(elements)
        return self._repeats[template]

    def _only_adds_to_title(self, element: HtmlElement) -> bool:
        link = self._links[element]
        ids = set(_ID.findall(link.reference))
        for other in self._row(element):
            if other.template == link.template or not self._is_named(other):
                continue
            if not self._is_named(link) or other.caption in link.caption != other.caption:
                return True
            if (
                ids
                and ids <= set(_ID.findall(other.reference))
                and self._has_own_name(other.reference)
            ):
                return True
        return False

    def _row(self, element: HtmlElement) -> list[_Link]:
        """The links of the largest element around this one that holds no other like it."""
        link, row = self._links[element], []
        for outer in islice(element.iterancestors(), _ROW_LEVELS):
            inner = [
                self._links[a] for a in islice(outer.iter("a"), _ROW_LINKS) if a in self._links
            ]
            is_shared = any(
                other.reference != link.reference and other[1:] == link[1:] for other in inner
            )
            if is_shared or len(inner) >= _ROW_LINKS or outer.tag == "body":
                break
            row = inner
            if outer.tag in ("tr", "li", "article"):
                break
        return row


def template_of(address: str) -> str:
    """An address without its IDs and its parameters' values."""
    path, mark, query = address.partition("?")
    named = _VALUE.sub(lambda value: "=" if _ID.search(value[0]) else value[0], query)
    return f"{_ID.sub('#', path)}{mark}{named}"


def _has_letters(link: _Link) -> bool:
    return any(map(str.isalpha, link.caption))


def _is_heading(element: HtmlElement) -> bool:
    """Whether a link is all that a heading says, and not an icon beside it."""
    heading = next(chain(element.iterancestors(*_HEADINGS), element.iter(*_HEADINGS)), None)
    return heading is not None and 2 * len(element.text_content().strip()) > len(
        heading.text_content().strip()
    )


def _differ_in_one_place(reference: str, others: set[str]) -> bool:
    """True of `/hold/emma` and `/hold/dune`, but not of `/stock` and `/events`."""
    own = re.split("[/?&=]", reference)
    for other in islice(others, _ROW_LINKS):
        pieces = re.split("[/?&=]", other)
        if len(pieces) == len(own):
            same = [mine for mine, theirs in zip(own, pieces, strict=True) if mine == theirs]
            if len(same) == len(own) - 1 and any(same):
                return True
    return False
