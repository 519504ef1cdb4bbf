"""How likely a link is to lead to a search form."""

import re
from dataclasses import dataclass
from functools import cache
from urllib.parse import SplitResult, unquote_plus, urlsplit

from formhunter.policy.links import Link
from formhunter.resources import word_lists
from formhunter.text import Phrases, name_words, words
from formhunter.topics import Topic
from formhunter.topics.relevance import CORE_WEIGHT, thesaurus_of

PROMISING = 4.0
"""From this score, a link is worth a request even when the site already has a source."""

_LABEL_WORDS = 5
_NUMBERED_SEGMENT = re.compile(r"[^/]*\d[^/]*")
_DATE_PATH = re.compile(r"/(?:19|20)\d\d(?:[/-]\d\d?){1,2}/?$")
_FRONT_PATH = re.compile(r"^/$|/(?:index|default)\.\w+$|\.(?:php|cgi|aspx?|jsp|pl)$")
_PARAMETER = re.compile(r"([^&;=]+)=?([^&;]*)")


@dataclass(frozen=True, slots=True)
class Rating:
    score: float
    shape: str
    """Shared by the pages of one template: one of them shows what forms all have."""
    topical: bool = False
    is_view: bool = False
    """Another order, part, date or version of a page."""
    lists_sites: bool = False


@cache
def _phrases(name: str) -> Phrases:
    return Phrases(word_lists("navigation")[name])


@cache
def _file_extensions() -> frozenset[str]:
    return frozenset(word_lists("navigation")["extensions"])


def rate(link: Link, topic: Topic | None, page_url: str = "") -> Rating | None:
    """None for a link to a file."""
    parts = urlsplit(link.url)
    if parts.path.rpartition(".")[2].lower() in _file_extensions():
        return None
    parameters = _parameters(parts.query)
    last_segment = parts.path.rstrip("/").rpartition("/")[2]
    # A long label or slug is a title, whose words say nothing about the kind of page.
    label, slug = _brief(words(link.text)), _brief(name_words(unquote_plus(last_segment)))
    if len(parameters) <= 2:
        slug += [w for _, value in parameters for w in _brief(name_words(unquote_plus(value)))]

    score = _search_score(label, slug, is_query=bool(parameters)) + 3.0 * link.is_frame
    both = [*label, "", *slug]
    score += 1.5 * bool(_phrases("collection").find_in_words(both))
    is_view = _is_view(parts, parameters, page_url)
    nearness = thesaurus_of(topic).nearness(both) if topic else 0.0
    score += 2.0 * nearness
    if is_view and not _phrases("search").find_in_words(label):
        score = min(score - 2.0, PROMISING / 2)
    score -= 3.0 * bool(_phrases("aside").find_in_words(both)) + link.nofollow
    names = sorted({name for name, _ in parameters})
    return Rating(
        score,
        _shape(parts.netloc, parts.path, names),
        topical=nearness >= CORE_WEIGHT and not is_view,
        is_view=is_view,
        lists_sites=not is_view and bool(_phrases("other_sites").find_in_words(both)),
    )


def _parameters(query: str) -> list[tuple[str, str]]:
    return [(name, value) for name, value in _PARAMETER.findall(query) if value]


def _is_view(parts: SplitResult, parameters: list[tuple[str, str]], page_url: str) -> bool:
    if not parameters:
        return _DATE_PATH.search(parts.path) is not None
    for name, value in parameters:
        found = name_words(unquote_plus(name))
        if found[-1:] == ["id"]:
            continue  # `page_id` names a page
        if _phrases("view_parameters").find_in_words(found):
            return True
        # `?page=2` is a view, and `?page=catalogue` a page.
        if value.lstrip("-")[:1].isdigit() and _phrases("counters").find_in_words(found):
            return True
    page = urlsplit(page_url)
    own = set(_parameters(page.query))
    # A facet adds to the address of its page; so does any link of a site that is one script.
    return page.path == parts.path and own < set(parameters) and not _FRONT_PATH.search(page.path)


def _brief(found: list[str]) -> list[str]:
    return found if len(found) <= _LABEL_WORDS else []


def _search_score(label: list[str], slug: list[str], *, is_query: bool) -> float:
    search = _phrases("search")
    if search.find_in_words(label):
        return 8.0
    if search.find_in_words(slug):
        # `/search?tag=poetry` under another label is a canned query, not a new form.
        return 2.0 if is_query and label else 6.0
    return 0.0


def _shape(netloc: str, path: str, parameter_names: list[str]) -> str:
    path = _NUMBERED_SEGMENT.sub("#", path)
    folder = path.rstrip("/").rpartition("/")[0]
    if parameter_names:
        return f"{netloc}{path}?"
    return f"{netloc}{folder}/*" if folder else netloc + path
