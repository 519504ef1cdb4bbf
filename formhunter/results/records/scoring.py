"""Scoring a region: how much it looks like results, and its titles like titles.

A score is a product of features. `weights` names each feature and holds its weight.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice, pairwise
from math import prod
from typing import TypeVar

from propcache import cached_property

from formhunter.common.text import fold, is_unspaced, mentions, words
from formhunter.page.visible import HEADINGS
from formhunter.results.comparison import Comparison
from formhunter.results.records.links import leads_elsewhere, names_title
from formhunter.results.records.regions import Region, is_section, row_end
from formhunter.results.records.tables import column_headings
from formhunter.results.records.tree import VisibleNode, VisibleTree, heading_rank, wording_hints
from formhunter.results.records.weights import WEIGHTS, factor

_T = TypeVar("_T")
_SAMPLE = 11
"""Odd, so that a sample seldom falls in step with stripes or columns."""
_FULL_RECORD = 250
_NAMED = 2
"""The rank of a node whose name says "title". Headings rank higher."""
_FACET = re.compile(
    r"[^\n]{1,60}?\s*[(\[]\s*(?!(?:19|20)\d\d\b)\d[\d,.]*\s*[)\]]|\D{1,40}\s\d{1,3}"
)
_ADDRESS = re.compile(r"https?://|www\.|[a-z\d.-]+\.[a-z]{2,7}(?:/|$| ›)")
_LABEL = re.compile(r".*[:：]$")
_AUTHORS = re.compile(r"[A-Z][\w'-]+,? (?:[A-Z]\.? ?){1,3}(?:[,;]|\.?$)")
_MAX_ACTION = 30
_MAX_CAPTION = 100
_MAX_FACET = 70
_FACET_COUNT = re.compile(r"[(\[]?(?!(?:19|20)\d\d\b)\d{1,3}(?:[,. ]?\d{3})*[)\]]?")


@dataclass(frozen=True)
class ScoringContext:
    """A page, and what else is known when its regions are scored."""

    tree: VisibleTree
    query: str
    comparison: Comparison = field(default_factory=Comparison)
    declared_titles: frozenset[str] = frozenset()
    """The folded names in the page's schema.org list."""
    _rows: dict[tuple[VisibleNode, VisibleNode], "_Row"] = field(default_factory=dict, init=False)

    @cached_property
    def has_query(self) -> bool:
        return bool(words(self.query))

    def mentions_query(self, text: str) -> bool:
        return mentions(text, self.query)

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

    def is_template(self, row: "_Row") -> bool:
        """Whether a row is the site's own wording rather than an answer to this query."""
        return self.comparison.all_show(row.lines) or (
            not row.matches and self.comparison.twin_shows(row.lines, self._lines)
        )

    def row(self, parts: list[VisibleNode]) -> "_Row":
        if (row := self._rows.get(ends := (parts[0], parts[-1]))) is None:
            row = self._rows[ends] = _Row(self.tree, parts, self.query)
        return row

    @cached_property
    def _lines(self) -> frozenset[str]:
        return frozenset(map(str.strip, self.tree.text.split("\n")))


class _Row:
    """What a row shows, whichever part is its title. Many regions differ only in their titles."""

    def __init__(self, tree: VisibleTree, parts: list[VisibleNode], query: str) -> None:
        self._tree, self.parts, self.start = tree, parts, parts[0].start
        self.size = row_end(parts) - self.start
        self.text = tree.text[self.start : self.start + min(self.size, 1500)].strip()
        self.lines = tuple(map(str.strip, self.text.split("\n")[:8]))
        self.matches = mentions(self.text, query)
        nodes = tree.nodes_of(parts)
        self.links = [node for node in nodes if node.link is node]
        self.first_links = [node for node in self.links if node.index < parts[0].index + 60]
        self.pictures = [node for node in nodes if node.tag == "img"]
        self.is_facet = _is_facet(tree, parts, self.text)
        self.is_menu = _is_menu(self)

    @cached_property
    def shape(self) -> set[tuple[str, int]]:
        return shape_of(self._tree, self.parts)

    @cached_property
    def ranked(self) -> list[tuple[VisibleNode, int]]:
        """The nodes that are marked like titles, each with its rank."""
        nodes = self._tree.nodes_of(self.parts, 60)
        marked = (node for node in nodes if node.hints or node.tag in HEADINGS)
        return [(node, rank) for node in marked if (rank := _own_rank(node))]


@dataclass(frozen=True, slots=True)
class Assessment:
    """A region with its score, and the features that the choice looks at again."""

    region: Region
    score: float
    likeness: float
    matching: float
    """The share of its records that show a word of the query."""
    template: float
    """The share of its records that are there whatever the query."""


def content(region: Region) -> float:
    """How much the region shows: the number of records and, up to a point, their length."""
    size = _mean([min(row_end(row) - row[0].start, _FULL_RECORD) for row in _sample(region.rows)])
    count = len(region.rows)
    return float((min(count, 25 + count / 4) * size / 100) ** WEIGHTS.content)


def placement(region: Region) -> float:
    """The factor for what the markup round the records calls them."""
    row = region.rows[len(region.rows) // 2][0]
    lineage = list(row.lineage())
    page_size = lineage[-1].end
    in_results, furniture = False, 0.0
    for node in lineage[:12]:
        is_landmark = "landmark" in node.hints
        # The classes of a wrapper round most of the page describe the layout: "has-sidebar".
        is_wrapper = node.end - node.start > 0.7 * page_size and node.depth < row.depth - 1
        if node.tag == "body" or (not is_landmark and (is_wrapper or _is_layout(node, row))):
            break
        if "furniture" in node.hints or "promotion" in node.hints:
            is_disputed = in_results and not is_landmark
            furniture = WEIGHTS.results_in_furniture if is_disputed else WEIGHTS.in_furniture
            break
        in_results = in_results or "results" in node.hints
    return factor(WEIGHTS.in_results, in_results) * factor(furniture)


def assess(region: Region, size: float, context: ScoringContext) -> Assessment:
    """The region's score. `size` is its `content` times its `placement`."""
    tree = context.tree
    rows, titles = list(map(context.row, _sample(region.rows))), _sample(region.titles)
    wording = list(map(tree.text_of, titles))
    records = list(zip(titles, wording, rows, strict=True))
    is_compared = context.comparison.has_others()
    matching = _mean([row.matches for row in rows])
    template = _mean(map(context.is_template, rows)) if is_compared else 0.0
    likeness = _likeness(rows)
    titled = _mean(map(context.mentions_query, wording))
    # Editions of a book, or vacancies for one trade, have one title and many addresses.
    targets = {title.link.element.get("href") for title in titles if title.link}
    is_marked = _rank(titles[len(titles) // 2]) >= _NAMED
    may_repeat = (
        (is_marked or len(set(wording)) > 1) and titled > 0.7 and len(targets) == len(titles)
    )
    is_inert = context.has_query and not matching and not any(row.first_links for row in rows)
    sections = sum(is_section(tree, title, row.parts) for title, _, row in records)
    questions = [text.endswith(("?", "？")) and not row.first_links for _, text, row in records]
    factors = (
        likeness,
        factor(WEIGHTS.declared, context.is_declared(region)),
        factor(WEIGHTS.record_matches, matching),
        factor(WEIGHTS.title_matches, titled),
        factor(WEIGHTS.facet, _mean([row.is_facet for row in rows])),
        factor(WEIGHTS.suggested, is_suggestion(tree, region.rows[0][0])),
        factor(WEIGHTS.section, 2 * sections >= len(rows)),
        factor(WEIGHTS.inert, is_inert),
        factor(WEIGHTS.question, _mean(questions)),
        factor(WEIGHTS.menu, (1 - matching) * _mean([row.is_menu for row in rows])),
        factor(WEIGHTS.compared, is_compared),
        _template_factor(template, matching, len(rows)),
        _wording_factor(wording, is_marked=is_marked, may_repeat=may_repeat),
        factor(WEIGHTS.outranked, _is_outranked(tree, records[:5])),
        _mean([_markup_factor(tree, *record) for record in records]),
        _column_factor(region),
    )
    return Assessment(region, size * prod(factors), likeness, matching, template)


def shape_of(tree: VisibleTree, row: list[VisibleNode]) -> set[tuple[str, int]]:
    """The tags of a row, each with its depth in the row."""
    depth = row[0].depth
    return {(node.tag, node.depth - depth) for node in tree.nodes_of(row)}


def _sample(items: list[_T]) -> list[_T]:
    if len(items) <= _SAMPLE:
        return items
    return [items[i * len(items) // _SAMPLE] for i in range(_SAMPLE)]


def _mean(values: Iterable[float]) -> float:
    listed = list(values)
    return sum(listed) / len(listed)


def _likeness(rows: list[_Row]) -> float:
    """How alike the rows are. Records are built alike; the sections of a page are not."""
    if len(rows) == 1:
        return 1.0
    shapes = pairwise([row.shape for row in rows])
    alike = _mean([1.0 if a == b else len(a & b) / len(a | b) for a, b in shapes])
    sizes = sorted([row.size + 20 for row in rows])
    even = min(1, 5 * sizes[(len(sizes) - 1) // 2] / sizes[-1])
    return float(alike**WEIGHTS.like_markup * even**WEIGHTS.like_size)


def _is_facet(tree: VisibleTree, row: list[VisibleNode], text: str) -> bool:
    """Whether the row is only a label, with a count or a box to tick."""
    if len(text) > _MAX_FACET:
        return False
    if _FACET.fullmatch(text):
        return True
    nodes = tree.nodes_of(row)
    if row[0].tag == "tr" or text.count("\n") > 1:
        return False
    if any(node.tag == "label" and node.size >= len(text) - 8 for node in nodes):
        return True
    counts = (node for node in nodes if node.link and _FACET_COUNT.fullmatch(tree.text_of(node)))
    return any(node.link and "?" in node.link.element.get("href", "") for node in counts)


def is_suggestion(tree: VisibleTree, first: VisibleNode) -> bool:
    """Whether the caption just before a record offers it in place of hits, or besides them."""
    end = first.start
    for line in reversed(tree.text[max(end - _MAX_CAPTION, 0) : end].split("\n")[-3:]):
        end -= len(line)
        if wording_hints(line) - {"things"} == {"suggestions"}:
            # Not an order to sort in ("Most popular"), nor a part of the record before.
            around = list(islice(tree.node_at(end).lineage(), 3))
            is_heading = any(node.tag in HEADINGS and node.tag != "h1" for node in around)
            is_caption = len(line.split()) > 2 and ":" not in line and not around[0].link
            is_in_record = any(
                node.path == first.path and node.size > 2 * len(line) for node in around[1:]
            )
            return (is_heading or is_caption) and not is_in_record
        if len(line) > _MAX_ACTION / 2:
            break
        end -= 1
    return False


def _is_layout(node: VisibleNode, row: VisibleNode) -> bool:
    """Whether the node lays a side column out beside the records, and may be named for that."""
    sides = [child for child in node.children[:6] if child.tag == "aside"]
    return bool(sides) and any(not side.index <= row.index < side.stop for side in sides)


def _is_menu(row: _Row) -> bool:
    """Whether the row is nothing but short links."""
    links = [node.end - node.start for node in row.links]
    is_table_row = row.parts[0].tag == "tr" and len(row.parts[0].children) > 2
    if not links or max(links) > 40 or is_table_row or row.pictures:
        return False
    return sum(links) + 3 * len(links) > 0.85 * row.size


def _template_factor(template: float, matching: float, count: int) -> float:
    # A long list may share some records with another response; a short one should not.
    shared = template ** (2 if count > 3 else 0.5)
    return factor(WEIGHTS.template + WEIGHTS.matching_template * matching * (template == 1), shared)


def _wording_factor(titles: list[str], *, is_marked: bool, may_repeat: bool) -> float:
    letters = ["".join(filter(str.isalpha, title)) for title in titles]
    length = _mean([len(text) * (2 if is_unspaced(text) else 1) for text in letters])
    variety = min(1, 1.4 * (len(set(letters)) - 1) / (len(titles) - 1)) if titles[1:] else 1
    variety = max(variety, may_repeat)
    is_numbered = len(set(titles)) == len(titles)
    is_action = all(len(each) < _MAX_ACTION and "action" in wording_hints(each) for each in titles)

    def share(pattern: re.Pattern[str]) -> float:
        return _mean(map(bool, map(pattern.match, titles)))

    factors: tuple[float, ...] = (
        min(1, length / (12 if is_marked else 20)) ** WEIGHTS.title_long_enough,
        min(1, 110 / (length + 1)) ** WEIGHTS.title_short_enough,
        factor(WEIGHTS.numbered_wording if is_numbered else WEIGHTS.same_wording, 1 - variety),
        factor(WEIGHTS.action, is_action),
        factor(WEIGHTS.address, share(_ADDRESS)),
        factor(WEIGHTS.label, share(_LABEL)),
        factor(WEIGHTS.authors, share(_AUTHORS)),
        factor(WEIGHTS.several_lines, _mean("\n" in title for title in titles)),
    )
    return prod(factors)


def _markup_factor(tree: VisibleTree, title: VisibleNode, text: str, row: _Row) -> float:
    inside = tree.nodes[title.index + 1 : min(title.stop, title.index + 12)]
    size, link = title.end - title.start, title.link
    # The element with those that wrap it, and those that it wraps, closely.
    layers = [
        node
        for node in islice(title.lineage(), 4)
        if node.end - node.start <= 1.5 * size + 5 or (node.tag in HEADINGS and link is title)
    ]
    layers += [node for node in inside if node.end - node.start >= size - 2]
    is_heading = is_bold = is_named = is_detail = False
    for at, node in enumerate(layers):
        link = link or (node if node.link is node else None)
        is_heading |= node.tag in HEADINGS
        is_bold |= node.tag in ("b", "strong", "dt") or "prominent" in node.hints
        is_named |= "title" in node.hints
        is_detail |= at < 2 and "detail" in node.hints
    # A button that shows a record's details stands for a link.
    is_linked = link or title.tag in ("button", "summary") or _is_named_by_link(title, text, row)
    is_elsewhere = link is not None and leads_elsewhere(link.element, text)
    factors = (
        factor(WEIGHTS.wraps_link if is_linked else WEIGHTS.no_link, not title.link),
        factor(WEIGHTS.link_elsewhere, is_elsewhere),
        factor(WEIGHTS.labelled, tree.is_labelled_title(title)),
        factor(WEIGHTS.heading, is_heading),
        factor(WEIGHTS.bold, is_bold and not is_heading),
        factor(WEIGHTS.named_detail, is_detail),
        factor(WEIGHTS.named_title, is_named and not is_detail),
        factor(WEIGHTS.holds_more, bool(inside) and _holds_more_than_title(inside, size)),
        factor(WEIGHTS.pictured, link is not None and _is_also_pictured(tree, link, row)),
        factor(WEIGHTS.late, min(1, (title.start - row.start) / 150)),
    )
    return prod(factors)


def _is_named_by_link(title: VisibleNode, text: str, row: _Row) -> bool:
    """Whether a link elsewhere in the record, such as one over the whole card, names the title."""
    if not (links := [node.element for node in row.first_links]):
        return False
    if _rank(title) > 0 or title.tag in ("b", "strong"):
        return any(names_title(link, text) for link in links)
    return any(text in (link.get("aria-label"), link.get("title")) for link in links)


def _own_rank(node: VisibleNode) -> int:
    if "detail" in node.hints and node.tag not in HEADINGS:
        return 0
    if node.tag in HEADINGS:
        return _NAMED + (0 if "detail" in node.hints else 7 - int(node.tag[1]))
    return _NAMED if "title" in node.hints else int("prominent" in node.hints)


def _rank(title: VisibleNode) -> int:
    """How much like a title the node is marked: by its looks, its name, or a heading's level."""
    around = (n for n in islice(title.lineage(), 4) if n.tag in HEADINGS or n.size < 2 * title.size)
    inner = (node for node in title.children if node.size >= title.size - 2)
    return max(map(_own_rank, (title, *around, *inner)))


def _is_outranked(tree: VisibleTree, records: list[tuple[VisibleNode, str, _Row]]) -> bool:
    """Whether the records have other parts that are marked more like titles, and worded as such."""
    rivals = []
    for title, wording, row in records:
        if not row.ranked or (title.link and _is_also_opened(tree, title.link, row)):
            return False
        rank = _rank(title)
        marked = (
            node
            for node, own_rank in row.ranked
            if own_rank > rank
            and (node.stop <= title.index or node.index >= title.stop)
            and not (rank >= _NAMED and node.index > title.index and title.link is title)
        )
        texts = (tree.text_of(node) for node in marked)
        rival = next((text for text in texts if _is_worded_as_title(text)), None)
        if rival is None or rival in wording:
            return False
        rivals.append(rival)
    return len(set(rivals)) > 0.7 * len(rivals)


def _is_worded_as_title(text: str) -> bool:
    is_words = sum(map(str.isalpha, text)) > max(2, 0.6 * len(text))
    return is_words and "\n" not in text and not _LABEL.match(text)


def _column_factor(region: Region) -> float:
    middle = len(region.titles) // 2
    row = region.rows[middle]
    cell = next((node for node in region.titles[middle].lineage() if node.parent in row), None)
    if not cell or not cell.parent:
        return 1.0
    headings = column_headings(cell.parent.element)
    if cell.position >= len(headings):
        return 1.0
    by_rank = (
        WEIGHTS.other_column,
        WEIGHTS.name_in_column,
        WEIGHTS.name_column,
        WEIGHTS.title_in_column,
        WEIGHTS.title_column,
    )
    return factor(by_rank[heading_rank(headings[cell.position])])


def _holds_more_than_title(inside: list[VisibleNode], size: int) -> bool:
    parts = [node for node in inside if 2 < node.end - node.start < size - 2]
    names = {"title", "detail", "prominent"}
    is_named = any(node.tag in HEADINGS or node.hints & names for node in parts)
    return is_named or sum(node.link is node for node in parts) > 1


def _is_also_opened(tree: VisibleTree, link: VisibleNode, row: _Row) -> bool:
    """Whether a later link such as "Details" has this one's address, which is then the record's."""
    if not row.links or row.links[-1] is link:
        return False
    target = link.element.get("href")
    return len(target or "") > 1 and any(
        node.index >= link.stop
        and node.end - node.start < _MAX_ACTION
        and node.element.get("href") == target
        and "opening" in wording_hints(tree.text_of(node))
        for node in row.links
    )


def _is_also_pictured(tree: VisibleTree, link: VisibleNode, row: _Row) -> bool:
    targets = [node.link.element.get("href") for node in row.pictures if node.link]
    return link.element.get("href") in targets or _is_also_opened(tree, link, row)
