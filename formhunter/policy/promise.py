"""How likely a link is to lead to a search form."""

import re
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote_plus, urlsplit

from formhunter.policy.links import Link
from formhunter.resources import word_lists
from formhunter.text import Phrases, name_words, words
from formhunter.topics import Topic

PROMISING = 4.0
"""From this score, a link is worth a request even when the site already has a source."""

_LABEL_WORDS = 5
_NUMBERED_SEGMENT = re.compile(r"[^/]*\d[^/]*")
_PARAMETER = re.compile(r"([^&;=]+)=?([^&;]*)")


@dataclass(frozen=True, slots=True)
class Rating:
    score: float
    topical: bool
    shape: str
    """Shared by the pages of one template: one of them shows what forms all have."""


@cache
def _phrases(name: str) -> Phrases:
    return Phrases(word_lists("navigation")[name])


@cache
def _file_extensions() -> frozenset[str]:
    return frozenset(word_lists("navigation")["extensions"])


@cache
def _topic_phrases(topic: Topic) -> Phrases:
    return Phrases((topic.name, *topic.core_terms))


def rate(link: Link, topic: Topic | None) -> Rating | None:
    """None for a link to a file."""
    parts = urlsplit(link.url)
    if parts.path.rpartition(".")[2].lower() in _file_extensions():
        return None
    parameters = [(name, value) for name, value in _PARAMETER.findall(parts.query) if value]
    last_segment = parts.path.rstrip("/").rpartition("/")[2]
    # A long label or slug is a title, whose words say nothing about the kind of page.
    label, slug = _brief(words(link.text)), _brief(name_words(unquote_plus(last_segment)))
    if len(parameters) <= 2:
        slug += [w for _, value in parameters for w in _brief(name_words(unquote_plus(value)))]

    score = _search_score(label, slug, is_query=bool(parameters)) + 3.0 * link.is_frame
    both = [*label, "", *slug]
    score += 1.5 * bool(_phrases("collection").find_in_words(both))
    topical = bool(topic and _topic_phrases(topic).find_in_words(both))
    score += 2.0 * topical
    score -= 3.0 * bool(_phrases("aside").find_in_words(both)) + link.nofollow
    names = sorted({name for name, _ in parameters})
    if names and _phrases("view_parameters").find(unquote_plus(" ".join(names))):
        score -= 2.0
    return Rating(score, topical, _shape(parts.netloc, parts.path, names))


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
