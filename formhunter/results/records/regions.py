"""Every way to read a part of a page as records, and where each record begins and ends."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cache
from heapq import nlargest
from itertools import groupby, islice, pairwise, takewhile

from lxml.html import HtmlElement

from formhunter.page.visible import BLOCKS, HEADINGS, is_hidden
from formhunter.results.model import Row
from formhunter.results.records.tables import heading_row, is_spanning
from formhunter.results.records.tree import VisibleNode, VisibleTree

_TITLE_TAGS = HEADINGS | {"a", "b", "strong", "dt", "dd", "td", "th"}
_TITLE_HINTS = frozenset({"title", "prominent"})
_TEXT_TAGS = frozenset({"div", "p", "span", "li", "i", "em", "cite", "font", "button"})
_MAX_TITLE = 500
_RECORD_TAGS = frozenset({"li", "tr", "article", "dt"})
_SOME_DETAILS = 20
_MAX_SIBLINGS = 40
_PANEL_TAGS = frozenset({"tr", "div", "dd", "dl", "li", "section", "table"})
_MAX_PANELS = 2
_MAX_KINDS = 8
_MENU_ENTRY = 40
_NEAR_COUNT = 1500


@dataclass(frozen=True, slots=True)
class Region:
    """A part of a page, read as records: a title and a row of sibling nodes for each."""

    titles: list[VisibleNode]
    rows: list[list[VisibleNode]]

    @property
    def start(self) -> int:
        return self.rows[0][0].start

    @property
    def end(self) -> int:
        return row_end(self.rows[-1])


def repeated_regions(tree: VisibleTree) -> Iterator[Region]:
    """The regions of two or more records whose titles stand in the same position."""
    seen: set[tuple[VisibleNode, ...]] = set()
    rows: dict[tuple[VisibleNode, ...], list[list[VisibleNode]]] = {}
    titles = list(filter(_may_be_title, tree.nodes))
    shapes = {node: _link_shape(node) for node in titles if node.link is node}
    for group in _title_positions(tree, titles, shapes):
        forks = [_fork(a, b) for a, b in pairwise(group)]
        for found in (*_lists(group, forks), *_grids(tree, group, forks)):
            heads = _without_spanning(found)
            key = tuple(heads.values())
            # The parts of one link are no list.
            if key not in seen and len({title.link or title for title in key}) > 1:
                seen.add(key)
                if (records := tuple(heads)) not in rows:
                    rows[records] = _rows_of(list(records))
                yield Region(list(key), rows[records])
    for heads in _staircases(shapes):
        yield Region(list(heads.values()), _rows_of(list(heads)))


def lone_regions(tree: VisibleTree) -> Iterator[Region]:
    """Regions of one record, which no repetition can vouch for."""
    is_alone = cache(_is_alone)
    for node in tree.nodes:
        stands_out = node.link or node.tag in _TITLE_TAGS or node.hints & _TITLE_HINTS
        if stands_out and _may_be_title(node) and (head := _lone_head(node, is_alone)):
            rest = _followers(head, None) if head.tag in ("dt", "tr") else []
            yield Region([node], [[head, *takewhile(_is_details, rest)]])


def regions_after(tree: VisibleTree, offset: int) -> Iterator[Region]:
    """Regions of one record, for a page that says at `offset` that it has just one.

    The record is the largest element round its title that is not too long for one.
    """
    for node in tree.nodes:
        if offset < node.start < offset + _NEAR_COUNT and _may_be_title(node):
            stands_out = node.link or node.tag in HEADINGS or node.hints & _TITLE_HINTS
            around = list(takewhile(lambda n: n.start > offset and _fits(n), node.lineage()))
            if any("furniture" in each.hints or _is_menu_entry(each, node) for each in around):
                continue
            if around and (stands_out or tree.is_labelled_title(node)):
                size = around[-1].size
                # A lone item of a list is the record, without the toolbars round the list.
                items = (n for n in reversed(around) if _is_item(n, node))
                head = next(items, None) or next(n for n in around if n.size >= size - 2)
                if head.tag != "tr" and heading_row(_row_of(node).element) is None:
                    yield Region([node], [[head]])


def is_section(tree: VisibleTree, title: VisibleNode, row: list[VisibleNode]) -> bool:
    """Whether a row is only a heading over a list of like links, such as a department's jobs."""
    if title.link or title.tag not in HEADINGS:
        return False
    links = [node for node in tree.nodes_of(row, 60) if node.link is node and node.size > 2]
    if len(links) < 2 or links[0].start < title.end:
        return False
    later = (link for link in links[1:] if link.path == links[0].path)
    second = next((link for link in later if _link_shape(link) == _link_shape(links[0])), None)
    if second is None:
        return False
    one, other = _fork(links[0], second)
    is_list = one.tag in BLOCKS and _same_kind(one, other)
    if not is_list or one.parent is None or one.start - title.end > 2 * _SOME_DETAILS:
        return False
    return row_end(row) - one.parent.end < _SOME_DETAILS


def elements_of(region: Region) -> tuple[Row, ...]:
    """Each record's elements, with the folded panels and COinS that follow the shown ones."""
    rows = [[node.element for node in row] for row in region.rows]
    taken = {element for row in rows for element in row}
    unshown = [[part for shown in row for part in _unshown(shown, row[0], taken)] for row in rows]
    if 2 * sum(map(bool, unshown)) <= len(rows):
        return tuple(map(tuple, rows))
    return tuple(
        tuple(part for shown in row for part in (shown, *_unshown(shown, row[0], taken)))
        for row in rows
    )


def _unshown(shown: HtmlElement, head: HtmlElement, taken: set[HtmlElement]) -> list[HtmlElement]:
    def is_more(element: HtmlElement) -> bool:
        if "Z3988" in element.get("class", ""):
            return element not in taken
        if element.tag not in _PANEL_TAGS or not is_hidden(element):
            return False
        # One that is built like the record is a further record, which a script may show.
        return is_spanning(element) or [e.tag for e in element] != [e.tag for e in head]

    return list(takewhile(is_more, islice(shown.itersiblings(), _MAX_PANELS)))


def _is_menu_entry(node: VisibleNode, title: VisibleNode) -> bool:
    """Whether the node is little more than a link, in a line of several that are alike."""
    if not title.link or not node.parent or node.size > title.size + 8:
        return False
    near = node.parent.children[max(node.position - 5, 0) : node.position + 6]
    return sum(_same_kind(node, other) and 0 < other.size < _MENU_ENTRY for other in near) > 4


def _is_item(node: VisibleNode, title: VisibleNode) -> bool:
    is_only = node.parent is not None and node.parent.size <= node.size + 2
    return node.tag in ("li", "article") and is_only and node.size > title.size + _SOME_DETAILS


def _fits(node: VisibleNode) -> bool:
    return node.size <= 3 * _MAX_TITLE


def _row_of(node: VisibleNode) -> VisibleNode:
    return node.cell.parent if node.cell and node.cell.parent else node


def _is_details(node: VisibleNode) -> bool:
    """Whether what follows a lone record may be more of it, unlike a pager across its table."""
    return not is_spanning(node.element) or node.element.find(".//a") is None


def _without_spanning(heads: dict[VisibleNode, VisibleNode]) -> dict[VisibleNode, VisibleNode]:
    """Leave out the rows that span a table, if the records are in its columns."""
    spanning = {head for head in heads if head.tag == "tr" and is_spanning(head.element)}
    if not spanning or len(spanning) > max(2, len(heads) / 2):
        return heads
    return {head: title for head, title in heads.items() if head not in spanning} or heads


def row_end(row: list[VisibleNode]) -> int:
    """Where a row's text ends, with what follows its last element."""
    last = row[-1]
    if last.parent is None:
        return last.end
    siblings = last.parent.children
    return last.parent.end if last is siblings[-1] else siblings[last.position + 1].start


def _may_be_title(node: VisibleNode) -> bool:
    if not 1 < node.end - node.start <= _MAX_TITLE or node.parent is None:
        return False
    if node.tag in _TITLE_TAGS or node.hints & _TITLE_HINTS:
        return True
    opens_parent = node.start - node.parent.start <= 1
    if node.tag not in _TEXT_TAGS or not (node.element.text or "").strip():
        return False
    return opens_parent or node.tag in ("li", "p")


def _title_positions(
    tree: VisibleTree, titles: list[VisibleNode], shapes: dict[VisibleNode, Hashable]
) -> Iterator[list[VisibleNode]]:
    """Nodes in the same position, by several notions of sameness."""
    groups: dict[Hashable, list[VisibleNode]] = defaultdict(list)
    for node in titles:
        if parent := node.parent:
            groups[node.path].append(node)
            groups[node.path, node.style, parent.style].append(node)
            if "title" in node.hints or "prominent" in node.hints:
                groups["named", node.path, node.hints].append(node)
            if tree.is_labelled_title(node):
                groups["labelled", node.path].append(node)
            if node.cell:
                groups["column", node.path, node.cell.position].append(node)
            if node.link is node:
                groups["target", node.path, shapes[node]].append(node)
                folder = node.element.get("href", "").partition("?")[0].rpartition("/")[0]
                groups["folder", node.path, folder].append(node)
            if node.tag in HEADINGS or "title" in node.hints:
                groups["any depth", node.tag, node.style, parent.tag, parent.style].append(node)
    distinct = {tuple(group): group for group in groups.values() if len(group) > 1}
    return iter(distinct.values())


def _link_shape(link: VisibleNode) -> Hashable:
    path, _, query = link.element.get("href", "").partition("?")
    folder = path.split("/", 2)[1] if path.startswith("/") and path.count("/") > 1 else ""
    return folder, path.count("/"), query.partition("=")[0][:20]


def _fork(left: VisibleNode, right: VisibleNode) -> tuple[VisibleNode, VisibleNode]:
    """The ancestors of two nodes that are siblings; the same one twice if they are nested."""
    while left.parent and right.parent and left.parent is not right.parent:
        if left.depth >= right.depth:
            left = left.parent
        else:
            right = right.parent
    return left, right


def _lists(
    group: list[VisibleNode], forks: list[tuple[VisibleNode, VisibleNode]]
) -> Iterator[dict[VisibleNode, VisibleNode]]:
    """For each container, the children that hold a title, and the first title of each."""
    containers: dict[VisibleNode | None, dict[VisibleNode, VisibleNode]] = defaultdict(dict)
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
    tree: VisibleTree, group: list[VisibleNode], forks: list[tuple[VisibleNode, VisibleNode]]
) -> Iterator[dict[VisibleNode, VisibleNode]]:
    """Like records that are dealt out over several containers."""
    kinds: dict[tuple[str, str, int], dict[VisibleNode, VisibleNode]] = defaultdict(dict)
    lefts, rights = zip(*forks, strict=True)
    if len({node.parent for node in (*lefts, *rights)}) == 1 == len({n.path for n in group}):
        return  # they make a plain list
    for title, left, right in zip(group, (*lefts, rights[-1]), (lefts[0], *rights), strict=True):
        cell = left if left.depth >= right.depth else right
        if cell.end - cell.start > title.end - title.start + 3 or _has_image(tree, cell):
            kinds[cell.tag, cell.style, cell.path].setdefault(cell, title)
    for heads in nlargest(_MAX_KINDS, kinds.values(), key=len):
        whole = _with_strays(heads, group) if len(heads) > 1 else heads
        if len({cell.parent for cell in whole}) > 1:
            yield whole
    if len(kinds) > 1 and len({node.path for node in group}) > 1:
        yield dict(sorted((pair for heads in kinds.values() for pair in heads.items()), key=_order))


def _staircases(shapes: dict[VisibleNode, Hashable]) -> Iterator[dict[VisibleNode, VisibleNode]]:
    """Records that each leave a tag open, so that every one lies inside the one before."""
    groups: dict[Hashable, list[VisibleNode]] = defaultdict(list)
    for link, shape in shapes.items():
        groups[link.style, link.parent and link.parent.tag, shape].append(link)
    for group in groups.values():
        for step, steps in groupby(pairwise(group), key=lambda pair: pair[1].depth - pair[0].depth):
            if step > 0 and len(pairs := list(steps)) >= min(3, len(group) - 1):
                titles = [pairs[0][0], *(title for _, title in pairs)]
                height = titles[0].depth - _fork(*pairs[0])[0].depth
                heads = [next(islice(title.lineage(), height, None)) for title in titles]
                if all(one.stop <= other.index for one, other in pairwise(heads)):
                    yield dict(zip(heads, titles, strict=True))


def _with_strays(
    heads: dict[VisibleNode, VisibleNode], group: list[VisibleNode]
) -> dict[VisibleNode, VisibleNode]:
    """Add the records that are alone in a grid's line or under a heading, and so fork higher up."""
    cell, title = next(iter(heads.items()))
    whole = dict(heads)
    last = next(reversed(heads))
    following = next((other for other in group if other.index >= last.stop), None)
    is_grid = any(head.parent is not cell.parent for head in heads)
    for other in group:
        node = next(islice(other.lineage(), title.depth - cell.depth, None), other)
        is_alike = node.path == cell.path and node.style == cell.style and node not in whole
        if is_alike and ((is_grid and other is following) or _is_in_like_group(node, cell)):
            whole[node] = other
    return dict(sorted(whole.items(), key=_order))


def _is_in_like_group(node: VisibleNode, cell: VisibleNode) -> bool:
    """Whether the two stand under headings of their own, in sibling groups that are built alike."""
    one, other = _fork(node, cell)
    if one is node or not node.style or not _same_kind(one, other):
        return False
    return all(
        any(each.tag in HEADINGS and each.end <= inner.start for each in group.children[:3])
        for group, inner in ((one, node), (other, cell))
    )


def _order(pair: tuple[VisibleNode, VisibleNode]) -> int:
    return pair[0].index


def _has_image(tree: VisibleTree, node: VisibleNode) -> bool:
    return any(inner.tag == "img" for inner in tree.nodes_of([node], 20))


def _lone_head(title: VisibleNode, is_alone: Callable[[VisibleNode], bool]) -> VisibleNode | None:
    """The title's nearest item-like ancestor, provided that it has no siblings of its kind."""
    head = None
    for node in title.lineage():
        parent = node.parent
        if parent is None or parent.tag == "html" or title.depth - node.depth > 6:
            break
        if node.tag in _RECORD_TAGS or node.element.get("role") in ("row", "listitem"):
            return node if is_alone(node) else None
        is_box = node.tag in ("div", "p", "section", "details", "a") or "-" in node.tag
        if node is not title and is_box:
            if node.end - node.start > 2 * _MAX_TITLE or (head and node.start < head.start):
                break
            if head is None or node.end > head.end:
                head = node
            if node.end - node.start > title.end - title.start + _SOME_DETAILS:
                break
    return head


def _is_alone(item: VisibleNode) -> bool:
    """Rows of a table may have a heading above them and a row of details below."""
    siblings = item.parent.children if item.parent else []
    if len(siblings) > 5:
        return False
    others = [node for node in siblings if node.tag == item.tag and node is not item]
    if item.tag != "tr" and item.element.get("role") != "row":
        return not others
    header = heading_row(item.element)
    rows = [row for row in others if row.element is not header and not _is_group_heading(row)]
    if header is not None:
        rows = [row for row in rows if not is_spanning(row.element)]
    return item.element is not header and all(
        row.position > item.position and row.element.find(".//a") is None for row in rows
    )


def _rows_of(heads: list[VisibleNode]) -> list[list[VisibleNode]]:
    """A row for each head: the head and those of its siblings that are of the same record."""
    gaps = [_followers(head, after) for head, after in zip(heads, [*heads[1:], None], strict=True)]
    inner = gaps[:-1]
    counts = Counter(tag for gap in inner for tag in {node.tag for node in gap})
    usual = {tag for tag, count in counts.items() if 2 * count > len(inner)}
    if not usual:
        return [[head] for head in heads]
    gaps[-1] = gaps[-1][: max(map(len, inner))]
    lead = _lead(heads, gaps)
    rows = []
    for head, gap in zip(heads, gaps, strict=True):
        assert head.parent
        before = head.parent.children[max(head.position - lead, 0) : head.position]
        own = gap if head is heads[-1] else gap[: max(len(gap) - lead, 0)]
        kept = takewhile(lambda node: node.tag in counts and not _is_group_heading(node), own)
        rows.append([*before, head, *kept])
    return rows


def _followers(head: VisibleNode, after: VisibleNode | None) -> list[VisibleNode]:
    """The siblings after `head`, up to the one that is or holds `after`."""
    assert head.parent
    if after and after.index == head.stop:
        return []
    siblings = head.parent.children[head.position + 1 : head.position + _MAX_SIBLINGS]
    return list(takewhile(lambda node: after is None or node.stop <= after.index, siblings))


def _lead(heads: list[VisibleNode], gaps: list[list[VisibleNode]]) -> int:
    """How many siblings stand before the title: those after a rule, or that the last one lacks."""
    first, usual = heads[0], gaps[0]
    assert first.parent
    rules = [at for at, node in enumerate(usual, 1) if node.tag == "hr"]
    # After the last rule may come a link such as "New search", which passes for a record.
    if any(len(gap) != len(usual) for gap in gaps[: -2 if rules else -1]):
        return 0
    alike = sum(1 for _ in takewhile(bool, map(_same_kind, usual, gaps[-1])))
    if len(rules) == 1:
        alike = rules[0]
    lead = len(usual) - alike
    before = first.parent.children[max(first.position - lead, 0) : first.position]
    return lead if len(before) == lead and all(map(_same_kind, before, usual[alike:])) else 0


def _same_kind(one: VisibleNode, other: VisibleNode) -> bool:
    return (one.tag, one.style) == (other.tag, other.style)


def _is_group_heading(node: VisibleNode) -> bool:
    return node.tag == "tr" and bool(node.children) and all(n.tag == "th" for n in node.children)
