"""The ways to read a part of the page as an answer's only record."""

from collections.abc import Iterator

from formhunter.results.records.regions import MAX_TITLE, TITLE_TAGS, may_be_title
from formhunter.results.records.rows import Region, followers, is_group_heading
from formhunter.results.records.tables import heading_row
from formhunter.results.records.tree import Node, Tree

_RECORD_TAGS = frozenset({"li", "tr", "article", "dt"})
_SOME_DETAILS = 20


def lone_regions(tree: Tree) -> Iterator[Region]:
    """Regions of one record, which no repetition can vouch for."""
    for node in tree.nodes:
        stands_out = node.link or node.tag in TITLE_TAGS
        if stands_out and may_be_title(node) and (head := _lone_head(node)):
            rest = followers(head, None) if head.tag in ("dt", "tr") else []
            yield Region([node], [[head, *rest]])


def _lone_head(title: Node) -> Node | None:
    """The title's nearest item-like ancestor, provided that it has no siblings of its kind."""
    head = None
    for node in title.lineage():
        parent = node.parent
        if parent is None or parent.tag == "html" or title.depth - node.depth > 6:
            break
        if node.tag in _RECORD_TAGS:
            return node if _is_alone(node, parent.children) else None
        if node is not title and node.tag in ("div", "p", "section"):
            if node.end - node.start > 2 * MAX_TITLE or (head and node.start < head.start):
                break
            if head is None or node.end > head.end:
                head = node
            if node.end - node.start > title.end - title.start + _SOME_DETAILS:
                break
    return head


def _is_alone(item: Node, siblings: list[Node]) -> bool:
    """Rows of a table may have a heading above them and a row of details below."""
    if len(siblings) > 4:
        return False
    others = [node for node in siblings if node.tag == item.tag and node is not item]
    if item.tag != "tr":
        return not others
    header = heading_row(item.element)
    rows = [row for row in others if row.element is not header and not is_group_heading(row)]
    return item.element is not header and all(
        row.position > item.position and row.element.find(".//a") is None for row in rows
    )
