"""The gate's rules for a link: structure first, which holds in any language, and words second.

The crawl follows links to find search forms. A link that is about one record leads to none.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from lxml.html import HtmlElement
from propcache import cached_property

from formhunter.common.word_lists import entry_set
from formhunter.page import Page
from formhunter.page.links import caption_of, link_targets
from formhunter.prequery.gate.forms import asks_to_confirm
from formhunter.prequery.gate.places import LinkPlaces, ids_in, template_of
from formhunter.prequery.gate.requests import RequestEvidence, check_request, is_act, squeeze
from formhunter.prequery.gate.rules import Cause, Objection, Rule, first_objection
from formhunter.prequery.intent import Intent, intent_of, is_harmless
from formhunter.prequery.vocabulary import entry_in, is_caption, split, tags_of

_FORGERY_TOKEN = re.compile(r"csrf|xsrf|nonce|sesskey|authenticity|^_?token$|form_?key", re.I)
_LAST_ID = re.compile(r"[/=](\d{2,})(?:[-_/][^/?&=\d]*)?(?:\.\w+)?/?(?:&[^\d]*)?$")
_NUMBERS = re.compile(r"(?<![^/=])\d+(?![^-_/&?.])")
_COMMAND_WORDS = 7
_TITLE_WORDS = 3
_NOUNS_THAT_ACT = frozenset({"subjects:basket", "subjects:poll", "subjects:edit"})


@dataclass(frozen=True)
class LinkEvidence:
    """A link as the gate sees it: its address and, where known, its caption and place."""

    url: str
    caption: str = ""
    element: HtmlElement | None = None
    places: LinkPlaces | None = None
    """The links of the page that `element` is on."""

    @classmethod
    def on_page(cls, url: str, element: HtmlElement, places: LinkPlaces) -> Self:
        """The link that `element` is, on the page of `places`."""
        return cls(url, caption_of(element), element, places)

    @cached_property
    def request(self) -> RequestEvidence:
        return RequestEvidence.of_address(self.url)

    @cached_property
    def names_something(self) -> bool:
        """Whether its address could tell the server which record to act on."""
        *folders, _ = segments = self.request.segments or [""]
        is_under_verb = bool(folders) and squeeze(folders[-1]) == squeeze(self.caption)
        return bool(self.request.pairs) or is_under_verb or any(map(str.isdigit, "".join(segments)))

    @cached_property
    def only_reads(self) -> bool:
        """Whether its caption is known to only read: "Search this collection", "Details"."""
        said = tags_of(self.caption)
        intent = intent_of(self.caption)
        if intent in (Intent.SEARCH, Intent.CHANGE):
            return intent is Intent.SEARCH and "subjects" not in said
        return bool(said & {"show", "more", "collections"}) and is_harmless(self.caption)

    @property
    def is_navigation(self) -> bool:
        """Whether it is in a menu, or one of several like pages with names of their own."""
        if self.places is None or self.element is None:
            return False
        return self.places.is_in_menu(self.element) or self.places.has_named_siblings(self.element)


def check_link(link: LinkEvidence) -> Objection | None:
    """The first objection to following a link."""
    return check_request(link.request) or first_objection(LINK_RULES, link)


def link_acts(url: str, text: str = "") -> bool:
    """Whether following a link would log out, delete, buy, vote or the like, by its words alone."""
    return check_link(LinkEvidence(url, text)) is not None


def is_refused_on(page: Page, url: str) -> bool:
    """Whether the gate objects to an address, or to any link that `page` has to it."""
    places = LinkPlaces(page)
    elements = (element for target, element in link_targets(page) if target == url)
    links = (LinkEvidence.on_page(url, element, places) for element in elements)
    return link_acts(url) or any(map(check_link, links))


def _scripted(link: LinkEvidence) -> Iterator[Cause]:
    """Objects to a link that is marked for a script to send as a POST, or to ask about first."""
    attributes = {} if link.element is None else dict(link.element.items())
    if asks_to_confirm(attributes):
        yield Cause("it asks its visitor to confirm")
    for name, value in attributes.items():
        is_posted = name.endswith("-method") and value.lower() != "get"
        if is_posted or name in ("hx-post", "hx-put", "hx-patch", "hx-delete"):
            yield Cause(f'its attribute "{name}"')


def _caption(link: LinkEvidence) -> Iterator[Cause]:
    """Objects to a caption that is a command, such as "Log out"."""
    # A link to a search or an article may be captioned with the very word that it looks up.
    if is_act(link.caption) and squeeze(link.caption) not in map(
        squeeze, re.split("[/=&?]", link.url)
    ):
        yield Cause(f'its caption "{link.caption}"')


def _in_each_row(link: LinkEvidence) -> Iterator[Cause]:
    """Objects to a link that each record of a list has, besides its title."""
    places, element = link.places, link.element
    if places is None or element is None or not places.is_repeated(element) or link.only_reads:
        return
    if places.has_title_link(element) or not _may_stand_for_title(link, element):
        yield Cause(f'each record has a link "{link.caption}"')


def _may_stand_for_title(link: LinkEvidence, element: HtmlElement) -> bool:
    """Whether a row's only link may just open it, as a card's "Enter" or a pager's "3" does."""
    named = tags_of(" ".join(link.request.segments[-2:]))
    if intent_of(link.caption) is Intent.CHANGE or "commands" in named:
        return False
    ids = ids_in(link.url.split("/", 3)[-1])
    if not ids:
        return "subjects" not in named
    if len(ids) == 1 and ids[0] in split(link.caption):
        return True
    # "Apply" and "OK" are harmless under a search's filters, but not beside a record.
    if tags_of(link.caption) == {"neutral"}:
        return False
    return is_harmless(link.caption) if link.caption else element.find(".//img") is not None


def _on_record_page(link: LinkEvidence) -> Iterator[Cause]:
    """Objects to a link on a record's page that may act on the record."""
    places, element = link.places, link.element
    if places is None or element is None or element.tag != "a":
        return
    page_url = places.page.url
    is_about_it = _names_the_same(link.url, page_url)
    may_act = is_about_it or link.names_something or intent_of(link.caption) is Intent.CHANGE
    if not may_act or link.only_reads:
        return
    if (
        template_of(link.url) == template_of(page_url)
        and len(ids_in(link.url.split("/", 3)[-1])) == 1
    ):
        return  # another page of this kind
    if is_about_it:
        said = tags_of(link.caption)
        shows = "collections" in said or intent_of(link.caption) is Intent.SHOW
        is_part_of_site = link.is_navigation or (shows and "visitor" not in said)
        is_refused = not is_part_of_site or places.is_record_page
    else:
        is_refused = not link.is_navigation and places.is_record_page
    if is_refused:
        yield Cause(f'"{link.caption}" stands on a record\'s page')


def _names_the_same(url: str, page_url: str) -> bool:
    """Whether an address carries the ID that ends the page's own."""
    own = _LAST_ID.search(page_url.split("/", 3)[-1])
    return own is not None and own[1] in _NUMBERS.findall(url.split("/", 3)[-1])


def _token(link: LinkEvidence) -> Iterator[Cause]:
    """Objects to a link with a token against forgery, since a site guards only what acts."""
    tokens = [name for name, value in link.request.pairs if value and _FORGERY_TOKEN.search(name)]
    if tokens and link.element is not None and not link.only_reads and not link.is_navigation:
        yield Cause(f'it carries the token "{tokens[0][:60]}"')


def _upkeep(link: LinkEvidence) -> Iterator[Cause]:
    """Objects to an address that makes the server redo its own work, such as `/tags/refresh`."""
    last = "".join(link.request.segments[-1:])
    if not link.request.pairs and squeeze(last) in entry_set("links", "upkeep"):
        yield Cause(f'its address ends in "{last}"')


def _command(link: LinkEvidence) -> Iterator[Cause]:
    """Objects to a command in the caption or address of a link that names a record."""
    if not link.names_something or not (word := _addressed_command(link) or _said_command(link)):
        return
    # "Join us" opens a form, or the way to an employer's vacancies.
    opens_a_form = bool(tags_of(word) & {"commands:login", "commands:registration"})
    if not opens_a_form and not link.only_reads and not link.is_navigation:
        yield Cause(f'"{word}", with an address that names a record')


def _addressed_command(link: LinkEvidence) -> str | None:
    """The command in an address's last segment.

    Before an ID, a word is a kind of thing; after one, or before a query, it is what is done.
    """
    *folders, last = link.request.segments or [""]
    is_after_id = bool(folders) and any(map(str.isdigit, folders[-1]))
    if (is_after_id or link.request.pairs) and len(split(last)) < _TITLE_WORDS:
        return entry_in(last, "commands") or entry_in(last, "subjects:poll")
    return None


def _said_command(link: LinkEvidence) -> str | None:
    """The verb that opens or closes a short caption, unless the address shows it to be a title."""
    said = split(link.caption)
    if not said:
        return link.caption if intent_of(link.caption) is Intent.CHANGE else None
    slug = split("".join(link.request.segments[-1:]))
    is_title = (
        min(len(said), len(slug)) >= _TITLE_WORDS and said[:_TITLE_WORDS] == slug[:_TITLE_WORDS]
    )
    is_query = any(value == link.caption for _, value in link.request.pairs)
    clears_filters = {"filters", "commands:delete"} <= tags_of(link.caption)
    if is_title or is_query or clears_filters or len(said) > _COMMAND_WORDS:
        return None
    for tag in ("commands", "promises"):
        word = entry_in(" ".join(said[:_TITLE_WORDS]), tag)
        if word and " ".join(said).startswith(word):
            return word
        if not is_caption(said[0], "articles") and (word := entry_in(said[-1], tag)):
            return word
    is_verb = (
        len(said) == 1 and bool(tags_of(said[0]) & _NOUNS_THAT_ACT) and not is_harmless(said[0])
    )
    is_echoed = any("subjects" in tags_of(segment) for segment in link.request.segments)
    return said[0] if is_verb and is_echoed else None


_ROWS = "".join(
    f'<p><a href="/book/{number}">{title}</a> <a href="/x/{number}">Zzz</a></p>'
    for number, title in ((1, "Emma"), (2, "Dune"))
)

LINK_RULES: tuple[Rule[LinkEvidence], ...] = (
    Rule("scripted_link", _scripted, '<a href="/notes/4" data-method="delete">x</a>'),
    Rule("caption", _caption, '<a href="/go">Log out</a>'),
    Rule("upkeep", _upkeep, '<a href="/tags/refresh">Zzz</a>'),
    Rule("in_each_row", _in_each_row, _ROWS),
    Rule("on_record_page", _on_record_page, 'Author: Eco, Year: 1980 <a href="/x?n=7">Zzz</a>'),
    Rule("token", _token, '<a href="/x?_wpnonce=8f3a">Zzz</a>'),
    Rule("command", _command, '<a href="/x?n=7">Guardar oferta</a>'),
)
