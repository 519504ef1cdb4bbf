"""How much a region looks like results, and its title position like titles.

Each signal is a factor on the amount of content, 1 when it says nothing.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from statistics import fmean
from typing import TypeVar

from formhunter.results.records.outline import Node, Outline
from formhunter.results.records.regions import Region, row_end
from formhunter.results.records.tables import column_headings
from formhunter.results.records.visible import HEADINGS
from formhunter.results.records.vocabulary import heading_rank
from formhunter.text import fold, is_unspaced, words

_T = TypeVar("_T")
_SAMPLE = 12
_FULL_RECORD = 250
_MAX_NODES = 120
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|\S+\.[a-z]{2,4}/\S*")
_FACET = re.compile(r"[^\n]{1,60}?\s*[(\[]\s*\d[\d,.]*\s*[)\]]|\D{1,40}\s\d{1,3}")


@dataclass(frozen=True, slots=True)
class Context:
    outline: Outline
    terms: tuple[str, ...]
    """The stems of the query."""
    other_answers: tuple[frozenset[str], ...]
    """The lines that each other answer of the form shows."""


@dataclass(frozen=True, slots=True)
class Assessment:
    region: Region
    score: float
    matching: float
    """The share of its records that show a word of the query."""
    template: float
    """The share of its records that all other answers show too."""


def query_terms(query: str | None) -> tuple[str, ...]:
    terms: list[str] = []
    for word in words(query or "")[:12]:
        if is_unspaced(word):
            terms += [a + b for a, b in pairwise(word[:12])] or [word]
        else:
            terms.append(word[: max(5, len(word) - 3)])
    return tuple([term for term in terms if len(term) > 3 or not term.isascii()] or terms)


def content(region: Region) -> float:
    """Grows with the number of records and, up to a point, with their length."""
    sizes = [min(row_end(row) - row[0].start, _FULL_RECORD) for row in _sample(region.rows)]
    count = len(region.rows)
    return float(min(count, 25 + count / 10) ** 0.8 * (sum(sizes) / len(sizes) / 100) ** 0.8)


def placement(region: Region) -> float:
    """What the markup round the records calls them. The nearer a name, the more it counts."""
    row = region.rows[len(region.rows) // 2][0]
    page_size = max(node.end for node in row.lineage())
    factor, is_named = 1.0, False
    for node in islice(row.lineage(), 12):
        # The classes of a wrapper round most of the page describe the layout: "has-sidebar".
        is_wrapper = node.end - node.start > 0.7 * page_size and node.depth < row.depth - 1
        if node.tag == "body" or (is_wrapper and "landmark" not in node.hints):
            break
        if "furniture" in node.hints or "promotion" in node.hints:
            return factor * (0.5 if is_named and "landmark" not in node.hints else 0.2)
        if "results" in node.hints and not is_named:
            factor, is_named = 1.6, True
    return factor


def assess(region: Region, context: Context) -> Assessment:
    outline = context.outline
    rows, titles = _sample(region.rows), _sample(region.titles)
    texts = [outline.text[r[0].start : min(row_end(r), r[0].start + 1500)].strip() for r in rows]
    matching = _share(texts, lambda text: _mentions(text, context.terms))
    template = _share(texts, lambda text: _is_template(text, context.other_answers))
    score = content(region) * placement(region) * _likeness(outline, rows)
    score *= _title_wording([outline.text_of(title) for title in titles], context.terms)
    score *= fmean(_title_markup(outline, t, row) for t, row in zip(titles, rows, strict=True))
    score *= _column_factor(region)
    score *= 1 + 2 * matching
    score *= 1 - 0.95 * template**2
    score *= 1 - 0.8 * _share(texts, lambda text: bool(_FACET.fullmatch(text)))
    score *= 1 - 0.7 * _share(rows, lambda row: _is_menu(outline, row))
    return Assessment(region, score, matching, template)


def _sample(items: list[_T]) -> list[_T]:
    if len(items) <= _SAMPLE:
        return items
    return [items[i * len(items) // _SAMPLE] for i in range(_SAMPLE)]


def _share(items: Sequence[_T], test: Callable[[_T], bool]) -> float:
    return sum(map(test, items)) / len(items)


def _mentions(text: str, terms: tuple[str, ...]) -> bool:
    return bool(terms) and any(map(fold(text).__contains__, terms))


def _is_template(text: str, other_answers: tuple[frozenset[str], ...]) -> bool:
    if not other_answers:
        return False
    lines = [line.strip() for line in text.split("\n")[:8]]
    return all(other.issuperset(lines) for other in other_answers)


def _nodes(outline: Outline, row: list[Node]) -> list[Node]:
    return outline.nodes[row[0].index : min(row[-1].stop, row[0].index + _MAX_NODES)]


def _likeness(outline: Outline, rows: list[list[Node]]) -> float:
    """Records are built alike; the sections of a page are not."""
    if len(rows) == 1:
        return 1.0
    shapes = [{(n.tag, n.depth - row[0].depth) for n in _nodes(outline, row)} for row in rows]
    alike = fmean(len(a & b) / len(a | b) for a, b in pairwise(shapes))
    sizes = sorted(row_end(row) - row[0].start + 20 for row in rows)
    return float(alike**1.5 * min(1, 5 * sizes[(len(sizes) - 1) // 2] / sizes[-1]) ** 0.5)


def _is_menu(outline: Outline, row: list[Node]) -> bool:
    """Whether the row is nothing but short links."""
    nodes = _nodes(outline, row)
    links = [node.end - node.start for node in nodes if node.link is node]
    if not links or max(links) > 40 or any(node.tag == "img" for node in nodes):
        return False
    return sum(links) + 3 * len(links) > 0.85 * (min(row_end(row), nodes[-1].end) - row[0].start)


def _title_wording(titles: list[str], terms: tuple[str, ...]) -> float:
    letters = fmean(_letters(title) for title in titles)
    factor = min(1, letters / 20) ** 0.7 * min(1, 110 / (letters + 1))
    if len(titles) > 1:
        distinct = len({"".join(filter(str.isalpha, title[:80])) for title in titles})
        factor *= 0.1 + 0.9 * min(1, 1.4 * (distinct - 1) / (len(titles) - 1))
    factor *= 1 - 0.7 * _share(titles, lambda title: bool(_ADDRESS.match(title)))
    factor *= 1 - 0.5 * _share(titles, lambda title: "\n" in title)
    factor *= 1 - 0.8 * _share(titles, lambda title: title.endswith((":", "：")))
    return float(factor * (1 + 0.5 * _share(titles, lambda title: _mentions(title, terms))))


def _letters(title: str) -> int:
    return sum(map(str.isalpha, title)) * (2 if is_unspaced(title) else 1)


def _title_markup(outline: Outline, title: Node, row: list[Node]) -> float:
    inside = outline.nodes[title.index + 1 : min(title.stop, title.index + 6)]
    size = title.end - title.start
    # The element with those that wrap it, and those that it wraps, closely.
    layers = [n for n in islice(title.lineage(), 4) if n.end - n.start <= 1.5 * size + 5]
    layers += [n for n in inside if n.end - n.start >= size - 2]
    link = title.link or next((n for n in layers if n.link is n), None)
    factor = 1.0 if title.link else 0.9 if link else 0.4
    if any(node.tag in HEADINGS for node in layers):
        factor *= 1.6
    elif any(node.tag in ("b", "strong", "dt") for node in layers):
        factor *= 1.25
    if any("detail" in node.hints for node in layers):
        factor *= 0.6
    elif any("title" in node.hints for node in layers):
        factor *= 1.5
    if link and _is_also_pictured(outline, link, row):
        factor *= 1.3
    return factor * (1 - 0.5 * min(1, (title.start - row[0].start) / 150))


def _is_also_pictured(outline: Outline, link: Node, row: list[Node]) -> bool:
    target = link.element.get("href")
    return any(
        node.tag == "img" and node.link and node.link.element.get("href") == target
        for node in _nodes(outline, row)
    )


def _column_factor(region: Region) -> float:
    middle = len(region.titles) // 2
    cell = region.titles[middle].cell
    if not cell or not cell.parent or cell.parent not in region.rows[middle]:
        return 1.0
    headings = column_headings(cell.parent.element)
    if cell.position >= len(headings):
        return 1.0
    return (1.2, 2.0, 2.5, 4.0, 5.0)[heading_rank(headings[cell.position])]
