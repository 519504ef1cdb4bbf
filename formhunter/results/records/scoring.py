"""How much a region looks like results.

Each signal is a factor on the amount of content, 1 when it says nothing.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

from formhunter.results.records.rows import Region, row_end
from formhunter.results.records.titles import column_factor, markup_factor, wording_factor
from formhunter.results.records.tree import Node, Tree
from formhunter.results.records.vocabulary import wording_hints
from formhunter.text import fold, is_unspaced, words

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
