"""How much a region looks like results, and a position in it like their titles.

Each signal is a factor on the amount of content, 1 when it says nothing.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from statistics import fmean
from typing import TypeVar

from formhunter.common.text import fold, is_unspaced, words
from formhunter.page.visible import HEADINGS
from formhunter.results.records.regions import Region, row_end
from formhunter.results.records.tables import column_headings
from formhunter.results.records.tree import Node, Tree, heading_rank, wording_hints

_T = TypeVar("_T")
_SAMPLE = 11
"""Odd, so that a sample seldom falls in step with stripes or columns."""
_FULL_RECORD = 250
_ECHO_LINES = 3
_FACET = re.compile(
    r"[^\n]{1,60}?\s*[(\[]\s*(?!(?:19|20)\d\d\b)\d[\d,.]*\s*[)\]]|\D{1,40}\s\d{1,3}"
)


@dataclass(frozen=True)
class Context:
    tree: Tree
    query: str
    other_answers: tuple[frozenset[str], ...]
    """The lines that each other answer of the form shows."""
    declared_titles: frozenset[str] = frozenset()
    """The folded names in the page's schema.org list."""

    @cached_property
    def terms(self) -> list[str]:
        """Stems of the query's words; pairs of characters in an unspaced script."""
        terms: list[str] = []
        for word in words(self.query)[:12]:
            if is_unspaced(word):
                terms += [a + b for a, b in pairwise(word[:12])] or [word]
            else:
                terms.append(word[: max(5, len(word) - 3)])
        return [term for term in terms if len(term) > 3 or not term.isascii()] or terms

    def mentions_query(self, text: str) -> bool:
        return bool(self.terms) and any(map(fold(text).__contains__, self.terms))

    def is_declared(self, region: Region) -> bool:
        """Whether its titles are those of the page's schema.org list."""
        if not self.declared_titles:
            return False
        titles = (fold(self.tree.text_of(title)) for title in _sample(region.titles))
        return _mean(title in self.declared_titles for title in titles) > 0.5

    def is_echo(self, region: Region) -> bool:
        """Whether the region speaks of the search, as in "Results for x" or "Create page 'x'"."""
        text = fold(self.tree.text[region.start : region.end]).strip()
        query = re.escape(fold(self.query))
        is_quoted = query and re.search(f"[\"'“„«「] ?{query} ?[\"'”“»」]", text)
        return bool(is_quoted) or "about_search" in wording_hints(text.partition("\n")[0])

    @cached_property
    def _twins(self) -> list[frozenset[str]]:
        """Other answers that show next to nothing but what this one does: both may be empty."""
        own = {line.strip() for line in self.tree.text.split("\n")}
        return [other for other in self.other_answers if len(other - own) <= _ECHO_LINES]

    def is_template(self, text: str) -> bool:
        """Whether a row is the site's own wording rather than an answer to this query."""
        lines = [line.strip() for line in text.split("\n")[:8]]
        if all(other.issuperset(lines) for other in self.other_answers):
            return True
        return any(twin.issuperset(lines) for twin in self._twins) and not self.mentions_query(text)


@dataclass(frozen=True, slots=True)
class Assessment:
    region: Region
    score: float
    likeness: float
    matching: float
    """The share of its records that show a word of the query."""
    template: float
    """The share of its records that are there whatever the query."""


def content(region: Region) -> float:
    """Grows with the number of records and, up to a point, with their length."""
    size = _mean(min(row_end(row) - row[0].start, _FULL_RECORD) for row in _sample(region.rows))
    count = len(region.rows)
    return float((min(count, 25 + count / 4) * size / 100) ** 0.8)


def placement(region: Region) -> float:
    """What the markup round the records calls them. The nearer a name, the more it counts."""
    row = region.rows[len(region.rows) // 2][0]
    lineage = list(row.lineage())
    page_size = lineage[-1].end
    factor, is_named = 1.0, False
    for node in lineage[:12]:
        # The classes of a wrapper round most of the page describe the layout: "has-sidebar".
        is_wrapper = node.end - node.start > 0.7 * page_size and node.depth < row.depth - 1
        if node.tag == "body" or (is_wrapper and "landmark" not in node.hints):
            break
        if "furniture" in node.hints or "promotion" in node.hints:
            return factor * (0.5 if is_named and "landmark" not in node.hints else 0.2)
        if "results" in node.hints and not is_named:
            factor, is_named = 1.6, True
    return factor


def assess(region: Region, size: float, context: Context) -> Assessment:
    """`size` is the region's `content` times its `placement`."""
    tree = context.tree
    rows, titles = _sample(region.rows), _sample(region.titles)
    texts = [tree.text[r[0].start : min(row_end(r), r[0].start + 1500)].strip() for r in rows]
    wording = [tree.text_of(title) for title in titles]
    matching = _mean(map(context.mentions_query, texts))
    template = _mean(map(context.is_template, texts)) if context.other_answers else 0.0
    likeness = _likeness(tree, rows)
    score = size * likeness * (2 if context.is_declared(region) else 1)
    score *= wording_factor(wording) * column_factor(region)
    score *= _mean(markup_factor(tree, t, row) for t, row in zip(titles, rows, strict=True))
    score *= (1 + 2 * matching) * (1 + 0.5 * _mean(map(context.mentions_query, wording)))
    if context.other_answers:
        # A long list may share some records with another answer; a short one should not.
        score *= 2 - (1.95 - matching * (template == 1)) * template ** (2 if len(rows) > 3 else 0.5)
    score *= 1 - 0.8 * _mean(bool(_FACET.fullmatch(text)) for text in texts)
    score *= 1 - 0.7 * (1 - matching) * _mean(_is_menu(tree, row) for row in rows)
    return Assessment(region, score, likeness, matching, template)


def shape_of(tree: Tree, row: list[Node]) -> set[tuple[str, int]]:
    return {(node.tag, node.depth - row[0].depth) for node in tree.nodes_of(row)}


def _sample(items: list[_T]) -> list[_T]:
    if len(items) <= _SAMPLE:
        return items
    return [items[i * len(items) // _SAMPLE] for i in range(_SAMPLE)]


def _mean(values: Iterable[float]) -> float:
    listed = list(values)
    return sum(listed) / len(listed)


def _likeness(tree: Tree, rows: list[list[Node]]) -> float:
    """Records are built alike; the sections of a page are not."""
    if len(rows) == 1:
        return 1.0
    alike = _mean(len(a & b) / len(a | b) for a, b in pairwise(shape_of(tree, r) for r in rows))
    sizes = sorted(row_end(row) - row[0].start + 20 for row in rows)
    return float(alike**1.5 * min(1, 5 * sizes[(len(sizes) - 1) // 2] / sizes[-1]) ** 0.5)


def _is_menu(tree: Tree, row: list[Node]) -> bool:
    """Whether the row is nothing but short links."""
    nodes = tree.nodes_of(row)
    links = [node.end - node.start for node in nodes if node.link is node]
    is_table_row = row[0].tag == "tr" and len(row[0].children) > 2
    if not links or max(links) > 40 or is_table_row or any(node.tag == "img" for node in nodes):
        return False
    return sum(links) + 3 * len(links) > 0.85 * (row_end(row) - row[0].start)


# What a title is not, and what is left of the score if all are like it.
_OTHER_WORDING = [
    (re.compile(pattern), left)
    for pattern, left in [
        (r"https?://|www\.|[a-z\d.-]+\.[a-z]{2,7}(?:/|$| ›)", 0.3),  # an address
        (r".*[:：]$", 0.2),  # a label
        (r"[A-Z][\w'-]+,? (?:[A-Z]\.? ?){1,3}(?:[,;]|\.?$)", 0.1),  # authors: "Kang GH, Lee S"
        (r".*\n", 0.6),  # several lines
    ]
]
_MAX_ACTION = 30
_BY_HEADING_RANK = (1.2, 2.0, 2.5, 4.0, 5.0)


def wording_factor(titles: list[str]) -> float:
    letters = ["".join(filter(str.isalpha, title)) for title in titles]
    length = fmean(len(text) * (2 if is_unspaced(text) else 1) for text in letters)
    factor: float = min(1, length / 20) ** 0.7 * min(1, 110 / (length + 1))
    if len(titles) > 1:
        # One wording is a button's, unless it is numbered, as the volumes of a series are.
        least = 0.45 if len(set(titles)) == len(titles) else 0.1
        factor *= least + (1 - least) * min(1, 1.4 * (len(set(letters)) - 1) / (len(titles) - 1))
    if all(len(title) < _MAX_ACTION and "action" in wording_hints(title) for title in titles):
        factor *= 0.2
    for pattern, left in _OTHER_WORDING:
        factor *= 1 - (1 - left) * sum(bool(pattern.match(title)) for title in titles) / len(titles)
    return factor


def markup_factor(tree: Tree, title: Node, row: list[Node]) -> float:
    inside = tree.nodes_of([title], 12)[1:]
    size = title.end - title.start
    # The element with those that wrap it, and those that it wraps, closely.
    layers = [
        node
        for node in islice(title.lineage(), 4)
        if node.end - node.start <= 1.5 * size + 5 or (node.tag in HEADINGS and title.link is title)
    ]
    layers += [node for node in inside if node.end - node.start >= size - 2]
    link = title.link or next((node for node in layers if node.link is node), None)
    factor = 1.0 if title.link else 0.9 if link else 0.4
    if any(node.tag in HEADINGS for node in layers):
        factor *= 1.6
    elif any(node.tag in ("b", "strong", "dt") for node in layers):
        factor *= 1.25
    if any("detail" in node.hints for node in layers[:2]):
        factor *= 0.6
    elif any("title" in node.hints for node in layers):
        factor *= 1.5
    if _holds_more_than_title(inside, size):
        factor *= 0.5
    if link and _is_also_pictured(tree, link, row):
        factor *= 1.3
    return factor * (1 - 0.5 * min(1, (title.start - row[0].start) / 150))


def column_factor(region: Region) -> float:
    middle = len(region.titles) // 2
    cell = region.titles[middle].cell
    if not cell or not cell.parent or cell.parent not in region.rows[middle]:
        return 1.0
    headings = column_headings(cell.parent.element)
    if cell.position >= len(headings):
        return 1.0
    return _BY_HEADING_RANK[heading_rank(headings[cell.position])]


def _holds_more_than_title(inside: list[Node], size: int) -> bool:
    parts = [node for node in inside if 2 < node.end - node.start < size - 2]
    is_named = any(node.tag in HEADINGS or node.hints & {"title", "detail"} for node in parts)
    return is_named or sum(node.link is node for node in parts) > 1


def _is_also_pictured(tree: Tree, link: Node, row: list[Node]) -> bool:
    target = link.element.get("href")
    return any(
        node.tag == "img" and node.link and node.link.element.get("href") == target
        for node in tree.nodes_of(row)
    )
