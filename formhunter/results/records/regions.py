"""Every way to read a part of the page as a list: a title position that repeats."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import groupby, islice, pairwise

from formhunter.results.records.rows import Region, rows_of
from formhunter.results.records.tree import Node, Tree
from formhunter.results.records.visible import HEADINGS

TITLE_TAGS = HEADINGS | {"a", "b", "strong", "dt", "td", "th"}
_TEXT_TAGS = frozenset({"div", "p", "span", "li", "i", "em", "cite", "font"})
MAX_TITLE = 500


def repeated_regions(tree: Tree) -> Iterator[Region]:
    seen: set[tuple[Node, ...]] = set()
    for group in _title_positions(tree):
        forks = [_fork(a, b) for a, b in pairwise(group)]
        for heads in (*_lists(group, forks), *_grids(tree, group, forks)):
            if (key := tuple(heads.values())) not in seen:
                seen.add(key)
                yield Region(list(key), rows_of(list(heads)))
    for heads in _staircases(tree):
        yield Region(list(heads.values()), rows_of(list(heads)))


def may_be_title(node: Node) -> bool:
    if not 1 < node.end - node.start <= MAX_TITLE or node.parent is None:
        return False
    if node.tag in TITLE_TAGS or "title" in node.hints:
        return True
    opens_parent = node.start - node.parent.start <= 1
    if node.tag not in _TEXT_TAGS or not (node.element.text or "").strip():
        return False
    return opens_parent or node.tag in ("li", "p")


def _title_positions(tree: Tree) -> Iterator[list[Node]]:
    """Nodes in the same position, by several notions of sameness."""
    groups: dict[Hashable, list[Node]] = defaultdict(list)
    for node in tree.nodes:
        if (parent := node.parent) and may_be_title(node):
            groups[node.path].append(node)
            groups[node.path, node.style, parent.style].append(node)
            if node.cell:
                groups["column", node.path, node.cell.position].append(node)
            if node.link is node:
                groups["target", node.path, _link_shape(node)].append(node)
            if node.tag in HEADINGS or "title" in node.hints:
                groups["any depth", node.tag, node.style, parent.tag, parent.style].append(node)
    distinct = {tuple(group): group for group in groups.values() if len(group) > 1}
    return iter(distinct.values())


def _link_shape(link: Node) -> Hashable:
    path, _, query = link.element.get("href", "").partition("?")
    folder = path.split("/", 2)[1] if path.startswith("/") and path.count("/") > 1 else ""
    return folder, path.count("/"), query.partition("=")[0][:20]


def _fork(left: Node, right: Node) -> tuple[Node, Node]:
    """The ancestors of two nodes that are siblings; the same one twice if they are nested."""
    while left.parent and right.parent and left.parent is not right.parent:
        if left.depth >= right.depth:
            left = left.parent
        else:
            right = right.parent
    return left, right


def _lists(group: list[Node], forks: list[tuple[Node, Node]]) -> Iterator[dict[Node, Node]]:
    """For each container, the children that hold a title, and the first title of each."""
    containers: dict[Node | None, dict[Node, Node]] = defaultdict(dict)
    for at, (left, right) in enumerate(forks):
        if left is not right:
            heads = containers[left.parent]
            if left not in heads:
                first = at
                while first and group[first - 1].index >= left.index:
                    first -= 1
                heads[left] = group[first]
            heads[right] = group[at + 1]
    return iter(containers.values())


def _grids(
    tree: Tree, group: list[Node], forks: list[tuple[Node, Node]]
) -> Iterator[dict[Node, Node]]:
    """Like records that are dealt out over several containers."""
    kinds: dict[tuple[str, str, int], dict[Node, Node]] = defaultdict(dict)
    for at, title in enumerate(group):
        sides = [fork[0] for fork in forks[at : at + 1]] + ([forks[at - 1][1]] if at else [])
        cell = max(sides, key=lambda node: node.depth)
        if cell.end - cell.start > title.end - title.start + 3 or _has_image(tree, cell):
            kinds[cell.tag, cell.style, cell.path].setdefault(cell, title)
    for (*_, path), heads in kinds.items():
        if len({cell.parent for cell in heads}) > 1:
            yield _with_strays(heads, group, path)
    if len(kinds) > 1 and len({node.path for node in group}) > 1:
        yield dict(sorted((pair for heads in kinds.values() for pair in heads.items()), key=_order))


def _staircases(tree: Tree) -> Iterator[dict[Node, Node]]:
    """Records that each leave a tag open, so that every one lies inside the one before."""
    groups: dict[Hashable, list[Node]] = defaultdict(list)
    for node in tree.nodes:
        if node.link is node and node.parent and may_be_title(node):
            groups[node.style, node.parent.tag, _link_shape(node)].append(node)
    for group in groups.values():
        for step, steps in groupby(pairwise(group), key=lambda pair: pair[1].depth - pair[0].depth):
            if step > 0 and len(pairs := list(steps)) >= min(3, len(group) - 1):
                titles = [pairs[0][0], *(title for _, title in pairs)]
                height = titles[0].depth - _fork(*pairs[0])[0].depth
                heads = [next(islice(title.lineage(), height, None)) for title in titles]
                if all(one.stop <= other.index for one, other in pairwise(heads)):
                    yield dict(zip(heads, titles, strict=True))


def _with_strays(heads: dict[Node, Node], group: list[Node], path: int) -> dict[Node, Node]:
    """Add the record that is alone in a grid's last line, and so forks higher up."""
    last = next(reversed(heads))
    at = bisect_left(group, last.stop, key=lambda node: node.index)
    for title in group[at : at + 1]:
        for node in title.lineage():
            if node.path == path and node.style == last.style:
                return {**heads, node: title}
    return heads


def _order(pair: tuple[Node, Node]) -> int:
    return pair[0].index


def _has_image(tree: Tree, node: Node) -> bool:
    return any(inner.tag == "img" for inner in tree.nodes_of([node], 20))
