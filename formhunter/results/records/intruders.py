"""Leaving out the rows of a region that are no records."""

import re
from collections import Counter
from functools import cache, lru_cache
from itertools import islice, pairwise
from statistics import median

from lxml.html import HtmlElement

from formhunter.common.text import any_of, fold, text_key
from formhunter.common.word_lists import entry_set, word_lists
from formhunter.results.model import Row
from formhunter.results.records.regions import Region, row_end
from formhunter.results.records.scoring import ScoringContext, is_suggestion, shape_of
from formhunter.results.records.tables import heading_row
from formhunter.results.records.tree import VisibleNode, VisibleTree, element_hints, heading_rank

_MAX_LABEL = 20
_PAID_LABELS = "advertisement", "promotion"
_HOST = re.compile(r"(?:https?:)?//([^/?#]+)")


def without_intruders(region: Region, context: ScoringContext) -> Region:
    """The region less a table's heading, advertisements, repeats, and toolbars at either end."""
    tree = context.tree
    header = heading_row(region.rows[len(region.rows) // 2][0].element)
    repeats = _repeats(region, tree)
    kept = [
        (title, row)
        for title, row in zip(region.titles, region.rows, strict=True)
        if row[0].element is not header and title not in repeats and tree.text_of(title)
    ]
    kept = _before_suggestions(kept[_has_heading_row(kept, tree) :], tree)
    organic = [(title, row) for title, row in kept if not _is_advertisement(row, tree)]
    organic = [(title, row) for title, row in organic if not _is_sign_up(row, tree)]
    if 3 * len(organic) >= len(kept):
        kept = organic
    if len(kept) > 4:
        outsiders = _outsiders(kept, context)
        kept = [(title, row) for title, row in kept if title not in outsiders]
    if len(kept) > 4:
        strays = _strays([row for _, row in kept], tree)
        kept = [(title, row) for title, row in kept if row[0] not in strays]
    return Region([title for title, _ in kept], [row for _, row in kept]) if kept else region


def _has_heading_row(
    records: list[tuple[VisibleNode, list[VisibleNode]]], tree: VisibleTree
) -> bool:
    """Whether the first row says "Title" or the like, and alone has no link."""
    if len(records) < 2 or heading_rank(tree.text_of(records[0][0])) not in (2, 4):
        return False
    first, *rest = (any(node.link for node in tree.nodes_of(row)) for _, row in records[:5])
    return not first and all(rest)


def _before_suggestions(
    records: list[tuple[VisibleNode, list[VisibleNode]]], tree: VisibleTree
) -> list[tuple[VisibleNode, list[VisibleNode]]]:
    """The records up to a shelf such as "Bestsellers", whose cards may be built like them."""
    for at, ((_, before), (_, row)) in enumerate(pairwise(records), 1):
        is_apart = row[0].start - before[-1].end > 3
        if is_apart and is_suggestion(tree, row[0]):
            return records[:at]
    return records


def _is_sign_up(row: list[VisibleNode], tree: VisibleTree) -> bool:
    """Whether the row is a form to fill in that leads nowhere, as one for job alerts is."""
    boxes = islice(row[0].element.iter("input"), 5)
    has_box = any(box.get("type", "text") in ("text", "email") for box in boxes)
    return has_box and row[0].tag != "tr" and not any(node.link for node in tree.nodes_of(row))


def _repeats(region: Region, tree: VisibleTree) -> set[VisibleNode]:
    """The titles of a second copy of the list, such as one for small screens."""
    first: dict[tuple[str, str | None], VisibleNode] = {}
    repeats = set()
    for title in region.titles:
        target = title.link.element.get("href", "") if title.link else ""
        if len(target) > 1 and first.setdefault((tree.text_of(title), target), title) is not title:
            repeats.add(title)
    return repeats


def _is_advertisement(row: list[VisibleNode], tree: VisibleTree) -> bool:
    lines = tree.text[row[0].start : row_end(row)].split("\n")
    is_labelled = any(
        len(line) < _MAX_LABEL and fold(line.strip()) in _advertisement_labels() for line in lines
    )
    if is_labelled or "promotion" in row[0].hints:
        return True
    links = [node.element for node in tree.nodes_of(row, 40) if node.link is node]
    # Not just any link: a true record may carry a paid one to a shop.
    return bool(links) and all(map(_is_paid, links))


def may_be_promoted(row: Row) -> bool:
    """Whether a row has any sign that `is_promoted` goes by. This needs no tree of its page."""
    texts = (text for part in row for text in (*part.itertext(), part.tail or ""))
    return (
        any(map(_begins_paid_label, filter(None, map(str.strip, texts))))
        or any("promotion" in element_hints(str(part.tag), dict(part.items())) for part in row)
        or any(_is_paid(link) for part in row for link in part.iter("a"))
    )


def _begins_paid_label(text: str) -> bool:
    return _may_begin_paid_label(text[:3]) and text_key(text) in _paid_label_starts()


@lru_cache(maxsize=4096)
def _may_begin_paid_label(start: str) -> bool:
    """Whether a text that starts so may be a label. Most show at once that they are none."""
    return not (start.isascii() and (key := text_key(start))) or key in _paid_label_starts()


@cache
def _paid_label_starts() -> frozenset[str]:
    keys = (key for name in _PAID_LABELS for key in entry_set("records", "labels", name))
    return frozenset(key[: end + 1] for key in keys for end in range(len(key)))


def is_promoted(row: list[VisibleNode], tree: VisibleTree) -> bool:
    """Whether a row is marked as paid for, by a badge anywhere in it or as an advertisement."""
    short = (node for node in tree.nodes_of(row) if 0 < node.end - node.start < _MAX_LABEL)
    labels = (node for node in short if is_paid_label(tree.text_of(node)))
    return _is_advertisement(row, tree) or not all(map(_is_in_toolbar, labels))


def _is_in_toolbar(node: VisibleNode) -> bool:
    """Whether the node is one of a record's like links to other services. It is then no badge."""
    if not (link := node.link) or not link.parent or not _HOST.match(link.element.get("href", "")):
        return False
    near = link.parent.children[:8]
    return len(near) > 2 and all(
        each.link is each and each.style == link.style and each.size < _MAX_LABEL for each in near
    )


def is_paid_label(text: str) -> bool:
    """Whether the text says only that something is paid for."""
    return _may_begin_paid_label(text[:3]) and any(
        text_key(text) in entry_set("records", "labels", name) for name in _PAID_LABELS
    )


def _is_paid(link: HtmlElement) -> bool:
    address = link.get("href", "").lower()
    return "sponsored" in link.get("rel", "") or bool(_paid_address().search(address))


@cache
def _paid_address() -> re.Pattern[str]:
    return re.compile(any_of(*word_lists("records")["labels"]["paid_links"]))


def _outsiders(
    records: list[tuple[VisibleNode, list[VisibleNode]]], context: ScoringContext
) -> set[VisibleNode]:
    """The few that leave the site and ignore the query, where the rest do neither."""
    targets = {title: title.link.element.get("href", "") for title, _ in records if title.link}
    hosts = {title: m[1] if (m := _HOST.match(href)) else "" for title, href in targets.items()}
    counts = Counter(hosts.values()).most_common(2)
    if len(counts) < 2 or counts[0][1] < 0.7 * len(records):
        return set()
    text = context.tree.text
    unrelated = {
        title
        for title, row in records
        if not context.mentions_query(text[row[0].start : row_end(row)])
    }
    away = {title for title in unrelated if hosts.get(title, "") not in ("", counts[0][0])}
    return away if away == unrelated else set()


def _strays(rows: list[list[VisibleNode]], tree: VisibleTree) -> set[VisibleNode]:
    """The first and last rows, if they lack what all the others have."""
    inner = rows[1:-1][:20]
    counts = Counter(part for row in inner for part in shape_of(tree, row))
    usual = {part for part, count in counts.items() if count == len(inner)}
    sizes = [row_end(row) - row[0].start for row in inner]
    strays = set()
    for row in (rows[0], rows[-1]):
        share = len(usual & shape_of(tree, row)) / max(len(usual), 1)
        size = row_end(row) - row[0].start
        is_small = size < 0.5 * min(sizes) and size < 0.3 * median(sizes)
        if usual and (share < 0.5 or (share < 1 and is_small)):
            strays.add(row[0])
    return strays


@cache
def _advertisement_labels() -> frozenset[str]:
    return frozenset(map(fold, word_lists("records")["labels"]["advertisement"]))
