"""The link to an answer's next page."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from urllib.parse import urldefrag

from formhunter.page import Page
from formhunter.resources import word_lists
from formhunter.results.records.outline import Node, Outline
from formhunter.results.records.regions import Region
from formhunter.text import Phrases, name_words, words
from formhunter.urls import resolve

_MAX_LABEL = 50
_NUMBER_BEFORE = re.compile(r"(?<![\d,.])(\d{1,5})\W{0,6}$")
_PAGE_LABEL = re.compile(r"\W{0,2}(\d{1,5})(?:\s?-\s?\d{1,5})?\W{0,2}")
_CURRENT = re.compile("current|active|selected", re.IGNORECASE)


def next_page(page: Page, outline: Outline, region: Region) -> str | None:
    """The best-attested link; of equals, the nearest to the end of the results."""
    here = urldefrag(page.url).url
    for *_, href in sorted(_candidates(outline, region)):
        url = resolve(page.base_url, href)
        if url and href.strip()[:1] not in ("", "#") and urldefrag(url).url != here:
            return url
    return None


def _candidates(outline: Outline, region: Region) -> Iterator[tuple[float, int, str]]:
    titles = {title.link for title in region.titles}
    first, last, end = region.rows[0][0].index, region.rows[-1][0].index, region.end
    previous = None
    for node in outline.nodes:
        if node.tag == "link" and _is_rel_next(node):
            yield -4, 0, node.element.get("href", "")
        elif node.link is node and node not in titles and not first <= node.index < last:
            weight = _weight(outline, node, previous)
            if weight and not _is_disabled(node):
                yield -weight, abs(node.start - end), node.element.get("href", "")
            previous = node


def _weight(outline: Outline, link: Node, previous: Node | None) -> float:
    text = outline.text_of(link, _MAX_LABEL + 1)
    if _is_rel_next(link):
        return 6
    parts = outline.nodes[link.index : min(link.stop, link.index + 4)]
    labels = [n.element.get(name) for n in parts for name in ("aria-label", "title", "alt")]
    if any(_says_next(label) for label in (text, *labels) if label):
        return 5
    if number := _PAGE_LABEL.fullmatch(text):
        return 3 * _follows_current_page(outline, link, int(number[1]), previous)
    if sum(map(str.isalpha, text)) > 2:
        return 0
    names = [
        n.element.get(a, "") for n in (*parts, link.parent or link) for a in ("class", "id", "src")
    ]
    if "next" in name_words(" ".join(name[-80:] for name in names)):
        return 2.5
    arrows = word_lists("paging")["arrows"]
    return 2 - arrows.index(text) / len(arrows) if text in arrows else 0


def _is_rel_next(node: Node) -> bool:
    return "next" in node.element.get("rel", "").lower().split()


def _says_next(label: str) -> bool:
    if len(label) > _MAX_LABEL:
        return False
    phrases, beside = _wording()
    found = [word for word in words(label) if not word.isdecimal()]
    if not (matches := phrases.find_in_words(found)):
        return False
    own = " ".join(matches).split()
    return all(word in beside or any(part in word for part in own) for word in found)


def _follows_current_page(outline: Outline, link: Node, number: int, previous: Node | None) -> bool:
    before = _NUMBER_BEFORE.search(outline.text[max(link.start - 14, 0) : link.start])
    if not before or int(before[1]) != number - 1 or number < 2:
        return False
    if previous is None or previous.end <= link.start - len(before[0]):
        return True
    return previous.element.get("href") in ("", "#") or any(
        node.element.get("aria-current") or _CURRENT.search(node.element.get("class", ""))
        for node in islice(previous.lineage(), 2)
        if node is not link.parent
    )


def _is_disabled(link: Node) -> bool:
    return any(
        "disabled" in node.element.get("class", "").lower()
        or node.element.get("aria-disabled") == "true"
        or "promotion" in node.hints
        for node in islice(link.lineage(), 2)
    )


@cache
def _wording() -> tuple[Phrases, frozenset[str]]:
    lists = word_lists("paging")
    return Phrases(lists["next"]), frozenset(words(" ".join(lists["beside"])))
