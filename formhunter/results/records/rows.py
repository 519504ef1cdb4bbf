"""Where records begin and end."""

from collections import Counter
from dataclasses import dataclass
from itertools import takewhile

from formhunter.results.records.tree import Node

_MAX_SIBLINGS = 40


@dataclass(frozen=True, slots=True)
class Region:
    titles: list[Node]
    rows: list[list[Node]]

    @property
    def start(self) -> int:
        return self.rows[0][0].start

    @property
    def end(self) -> int:
        return row_end(self.rows[-1])


def row_end(row: list[Node]) -> int:
    """Where a row's text ends, with what follows its last element."""
    last = row[-1]
    if last.parent is None:
        return last.end
    siblings = last.parent.children
    return last.parent.end if last is siblings[-1] else siblings[last.position + 1].start


def rows_of(heads: list[Node]) -> list[list[Node]]:
    """Give each title's element the siblings that belong to the same record."""
    gaps = [followers(head, after) for head, after in zip(heads, [*heads[1:], None], strict=True)]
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
        kept = takewhile(lambda node: node.tag in counts and not is_group_heading(node), own)
        rows.append([*before, head, *kept])
    return rows


def followers(head: Node, after: Node | None) -> list[Node]:
    """The siblings after `head`, up to the one that is or holds `after`."""
    assert head.parent
    siblings = head.parent.children[head.position + 1 : head.position + _MAX_SIBLINGS]
    return list(takewhile(lambda node: after is None or node.stop <= after.index, siblings))


def _lead(heads: list[Node], gaps: list[list[Node]]) -> int:
    """How many siblings stand before the title: the last record lacks them at its end."""
    first, usual = heads[0], gaps[0]
    assert first.parent
    if any(len(gap) != len(usual) for gap in gaps[:-1]):
        return 0
    alike = sum(1 for _ in takewhile(bool, map(_same_kind, usual, gaps[-1])))
    lead = len(usual) - alike
    before = first.parent.children[max(first.position - lead, 0) : first.position]
    return lead if len(before) == lead and all(map(_same_kind, before, usual[alike:])) else 0


def _same_kind(one: Node, other: Node) -> bool:
    return (one.tag, one.style) == (other.tag, other.style)


def is_group_heading(node: Node) -> bool:
    return node.tag == "tr" and bool(node.children) and all(n.tag == "th" for n in node.children)
