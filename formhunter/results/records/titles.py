"""How much a position in the records looks like their title. Each function gives a factor."""

import re
from itertools import islice
from statistics import fmean

from formhunter.results.records.rows import Region
from formhunter.results.records.tables import column_headings
from formhunter.results.records.tree import Node, Tree
from formhunter.results.records.visible import HEADINGS
from formhunter.results.records.vocabulary import heading_rank, wording_hints
from formhunter.text import is_unspaced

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
