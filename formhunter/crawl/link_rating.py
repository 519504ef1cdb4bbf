"""How likely a link is to lead to a search form."""

import re
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote_plus

from formhunter.common.text import Phrases, name_words, words
from formhunter.common.urls import host_of, site_of
from formhunter.common.word_lists import entries, phrases, word_lists
from formhunter.page.links import Link
from formhunter.topics import Topic
from formhunter.topics.packs import bundled_topics
from formhunter.topics.relevance import CORE_WEIGHT, thesaurus_of

PROMISING = 4.0
"""From this score, a link is worth a request even when the site already has a source."""

_LABEL_WORDS = 5
_SECTION_WORDS = 4
_LABEL_LISTS = ("search", "collection", "aside", "other_sites")
_NO_LISTS: frozenset[str] = frozenset()
_NUMBERED_SEGMENT = re.compile(r"/[^/\d]*+\d[^/]*")
_DATE_PATH = re.compile(r"/(?:19|20)\d\d(?:[/-]\d\d?){1,2}/?$")
_FRONT_PATH = re.compile(r"^/$|/(?:index|default)\.\w+$|\.(?:php|cgi|aspx?|jsp|pl)$")
_NETLOC_PATH_QUERY = re.compile(r"(?:[^/?#]*//)?([^/?#]*)([^?#]*)\??([^#]*)")
_PARAMETER = re.compile(r"([^&;=]+)=?([^&;]*)")


class Rating(NamedTuple):
    """What the text and address of a link say about the page behind it."""

    score: float
    shape: str
    """Shared by the pages of one template: one of them shows what forms all have."""
    topical: bool = False
    is_view: bool = False
    """Another order, part, date or version of a page."""
    lists_sites: bool = False
    is_entrance: bool = False
    """It leads to where a site keeps its records, as "Jobs" and "Catalogue" do."""


class _Wording(NamedTuple):
    """What the words of a label, or of an address, say."""

    size: int
    lists: frozenset[str]
    """Those of `_LABEL_LISTS` that have an entry among them."""
    nearness: float
    names_section: bool
    """They are what sites call the section for the topic's records."""


def rate(link: Link, topic: Topic | None, page_url: str = "") -> Rating | None:
    """The rating of a link on the page at `page_url`, or None for a link to a file.

    With no topic, the words of every bundled topic count.
    """
    netloc, path, query = _parts(link.url)
    reader = _reader_for(topic)
    if path.rpartition(".")[2].lower() in reader.extensions:
        return None
    parameters = _parameters(query) if query else []
    values = [value for _, value in parameters] if 0 < len(parameters) <= 2 else []
    bare_path = path.rstrip("/")
    is_elsewhere = not bare_path and netloc != _parts(page_url)[0]
    subdomain = host_of(link.url).removesuffix(site_of(link.url)) if is_elsewhere else ""
    label = reader.label(link.text)
    slug = reader.slug(subdomain, bare_path.rpartition("/")[2], *values)
    shape = _shape(netloc, path, is_query=bool(parameters))
    is_view = _is_view(path, parameters, page_url)

    said = label.lists | slug.lists
    names_section = label.names_section or slug.names_section
    nearness = CORE_WEIGHT if names_section else max(label.nearness, slug.nearness)
    score = _search_score(label, is_query=bool(parameters)) if "search" in said else 0.0
    score += 3.0 * link.is_frame + 1.5 * ("collection" in said)
    score += 2.0 * nearness + 1.5 * (names_section and "collection" not in said)
    is_entrance = (
        link.is_frame
        or names_section
        or ("collection" in said and label.size <= _SECTION_WORDS)
        or (nearness >= CORE_WEIGHT and label.size == 1)
    )
    if is_view and "search" not in label.lists:
        score = min(score - 2.0, PROMISING / 2)
    score -= 3.0 * ("aside" in said) + link.nofollow
    if is_view:
        return Rating(score, shape, is_view=True)
    is_entrance = is_entrance and "aside" not in said
    return Rating(score, shape, nearness >= CORE_WEIGHT, False, "other_sites" in said, is_entrance)


def _parts(url: str) -> tuple[str, ...]:
    found = _NETLOC_PATH_QUERY.match(url)
    assert found is not None
    return found.groups()


class _Reader:
    """Reads labels and addresses for one topic, or with none for every bundled one."""

    def __init__(self, topic: Topic | None) -> None:
        topics = [topic] if topic else bundled_topics()
        sections = word_lists("navigation")["sections"]
        lists = (entries("navigation", name) for name in (*_LABEL_LISTS, "sections"))
        self.extensions = frozenset(entries("navigation", "extensions"))
        self.label = lru_cache(maxsize=8192)(self._label)
        self.slug = lru_cache(maxsize=8192)(self._slug)
        self._thesauri = [thesaurus_of(each) for each in topics]
        self._sections = Phrases(name for each in topics for name in sections.get(each.name, ()))
        telling = Phrases(chain(*lists, *(each.terms for each in self._thesauri)))
        self._may_tell = lru_cache(maxsize=16384)(telling.may_start_in)

    def _label(self, text: str) -> _Wording:
        return self._wording(_brief(words(text)))

    def _slug(self, subdomain: str, *pieces: str) -> _Wording:
        found = [word for piece in pieces for word in _brief(name_words(unquote_plus(piece)))]
        return self._wording(found + name_words(subdomain) if subdomain else found)

    def _wording(self, found: list[str]) -> _Wording:
        if not any(map(self._may_tell, found)):
            return _Wording(len(found), _NO_LISTS, 0.0, False)
        nearness = max([each.nearness(found) for each in self._thesauri], default=0.0)
        lists = (name for name in _LABEL_LISTS if phrases("navigation", name).find_in_words(found))
        names_section = len(found) <= _SECTION_WORDS and bool(self._sections.find_in_words(found))
        return _Wording(len(found), frozenset(lists), nearness, names_section)


_reader_for = cache(_Reader)


def _parameters(query: str) -> list[tuple[str, str]]:
    return [(name, value) for name, value in _PARAMETER.findall(query) if value]


def _is_view(path: str, parameters: list[tuple[str, str]], page_url: str) -> bool:
    if not parameters:
        return _DATE_PATH.search(path) is not None
    if any(_picks_view(name, value.lstrip("-")[:1].isdigit()) for name, value in parameters):
        return True
    _, page_path, page_query = _parts(page_url)
    own = set(_parameters(page_query))
    # A facet adds to the address of its page; so does any link of a site that is one script.
    return page_path == path and own < set(parameters) and not _FRONT_PATH.search(path)


@lru_cache(maxsize=4096)
def _picks_view(parameter: str, is_number: bool) -> bool:
    found = name_words(unquote_plus(parameter))
    if found[-1:] == ["id"]:
        return False  # `page_id` names a page
    if phrases("navigation", "view_parameters").find_in_words(found):
        return True
    # `?page=2` is a view, and `?page=catalogue` a page.
    return is_number and bool(phrases("navigation", "counters").find_in_words(found))


def _brief(found: list[str]) -> list[str]:
    """A long label or slug is a title, whose words say nothing about the kind of page."""
    return found if len(found) <= _LABEL_WORDS else []


def _search_score(label: _Wording, *, is_query: bool) -> float:
    if "search" in label.lists:
        return 8.0
    # `/search?tag=poetry` under another label is a canned query, not a new form.
    return 2.0 if is_query and label.size else 6.0


def _shape(netloc: str, path: str, *, is_query: bool) -> str:
    path = _NUMBERED_SEGMENT.sub("/#", path)
    folder = path.rstrip("/").rpartition("/")[0]
    if is_query:
        return f"{netloc}{path}?"
    return f"{netloc}{folder}/*" if folder else netloc + path
