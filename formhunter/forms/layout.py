"""Labels that only the layout shows. The last resort is Jou et al.'s: the nearest text before."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from formhunter.forms.labels import tidy, words_of
from formhunter.forms.scanner import Scanner
from formhunter.forms.tree import BREAK, CELLS, HEADINGS, Node
from formhunter.forms.values import BUTTON_TYPES, TICK_TYPES, whole_number

_REACH = 40  # pieces of text looked at on each side of a control
_SHORT = 50
_ASIDE_TAGS = HEADINGS | {"legend", "small", "a"}
_ASIDE_STYLE = re.compile(r"hint|help|error|display:\s*none|\shidden(?:[\s=]|$)")
_BRACKETED = re.compile(r"[(\[（][^()]*[)\]）]")


class _Line(NamedTuple):
    text: str
    first: int
    """Where its words start in the flow."""
    adjoins: bool
    """Whether it is on the control's own line."""
    is_aside: bool
    """A heading, link or hint."""
    is_marked: bool
    """Whether a colon, `label` or `dt` marks it as a label."""


class Layout:
    """The visible controls of one form, in source order, and the text between them."""

    def __init__(
        self, scanner: Scanner, form: Node, shown: Sequence[tuple[Node, str]], used: set[Node]
    ) -> None:
        self._scanner = scanner
        self._form = form
        self._nodes = [node for node, _ in shown]
        self._kinds = [kind for _, kind in shown]
        self._used = used
        self._taken: set[int] = set()

    def label(self, index: int) -> str:
        """To be called in source order: a text labels only the first control that takes it."""
        node = self._nodes[index]
        before = self._lines_before(index)
        if self._kinds[index] in TICK_TYPES and (line := self._of_tick(index, before)):
            self._taken.add(line.first)
            return tidy(line.text)
        nearest = next((line for line in before if not line.is_aside), None)
        if text := tidy(self._in_table(index, before)):
            return text
        if nearest and (nearest.is_marked or (nearest.adjoins and self._leads(nearest, index))):
            return tidy(nearest.text)
        if title := tidy(node.attributes.get("title", "")):
            return title
        placeholder = tidy(node.attributes.get("placeholder", ""))
        if nearest and (not placeholder or self._captions(nearest, index)):
            return tidy(nearest.text)
        return placeholder or (tidy(before[0].text) if before else "")

    def _of_tick(self, index: int, before: Sequence[_Line]) -> _Line | None:
        after = self._line_after(index)
        leading = before[0] if before and before[0].adjoins else None
        if leading and self._run_ends_bare(index):
            return leading
        if after is None or after.adjoins:
            return after
        row = self._around(index, after.first)
        if row is None or (before and before[0].first >= row.start):
            return None
        return after if row.tag == "tr" or self._is_alone(index, row) else None

    def _run_ends_bare(self, index: int) -> bool:
        """Whether no text follows the last tick box of this line, as in "Yes o No o"."""
        for at in range(index, min(index + _REACH, len(self._nodes))):
            after = self._line_after(at)
            if not (after and after.adjoins):
                return True
            gap = self._scanner.flow[self._nodes[at].end : self._gap_end(at)]
            if BREAK in gap or at + 1 == len(self._kinds) or self._kinds[at + 1] not in TICK_TYPES:
                break
        return False

    def _in_table(self, index: int, before: Sequence[_Line]) -> str:
        cell = self._nodes[index].inside(CELLS, 4)
        if cell is None or cell.parent is None or cell.serial < self._form.serial:
            return ""
        if any(line.first >= cell.start and not line.is_aside for line in before):
            return ""
        row_start = cell.parent.start
        if index and self._nodes[index - 1].start >= row_start:
            previous = self._nodes[index - 1].inside(CELLS, 4)
            row_start = previous.end if previous else row_start
        if left := [line for line in before if row_start <= line.first < cell.start]:
            last_cell = self._scanner.holders[left[0].first]
            holder = last_cell if last_cell.tag in CELLS else last_cell.inside(CELLS)
            return next(
                (line for line in reversed(left) if holder and line.first >= holder.start), left[0]
            ).text
        header = self._headers.get(cell)
        lines = self._lines(header.start, min(header.end, header.start + _REACH)) if header else []
        return lines[0].text if lines else ""

    @cached_property
    def _headers(self) -> dict[Node, Node]:
        """For each cell with a control, the nearest cell above it that has none."""
        filled = {node.inside(CELLS, 4) for node in self._nodes}
        headers: dict[Node, Node] = {}
        columns: dict[Node | None, int] = {}
        above: dict[tuple[tuple[int, ...], int, int], Node] = {}
        for cell in self._scanner.nodes[self._form.serial : self._nodes[-1].serial]:
            if cell.tag in CELLS:
                span = whole_number(cell.attributes.get("colspan")) or 1
                column = columns.get(cell.parent, 0)
                columns[cell.parent] = column + span
                if cell not in filled:
                    above[cell.order, column, span] = cell
                elif header := above.get((cell.order, column, span)):
                    headers[cell] = header
        return headers

    def _leads(self, line: _Line, index: int) -> bool:
        return len(line.text) <= _SHORT or "placeholder" not in self._nodes[index].attributes

    def _captions(self, line: _Line, index: int) -> bool:
        """Whether a block before a box is its caption, rather than an introduction."""
        if len(line.text) > _SHORT or line.text.endswith((".", "!", "。", "！")):
            return False
        row = self._around(index, line.first)
        return bool(row and self._is_alone(index, row)) or self._all_have_captions

    @cached_property
    def _all_have_captions(self) -> bool:
        boxes = [at for at, kind in enumerate(self._kinds) if kind not in BUTTON_TYPES | TICK_TYPES]
        return len(boxes) > 1 and all(self._lines_before(at) for at in boxes)

    def _around(self, index: int, position: int) -> Node | None:
        """The smallest element inside the form that holds both a control and a piece of text."""
        node = self._nodes[index].parent
        while node is not None and node.serial > self._form.serial:
            if node.start <= position < node.end:
                return node
            node = node.parent
        return None

    def _is_alone(self, index: int, row: Node) -> bool:
        neighbours = self._nodes[max(index - 1, 0) : index + 2]
        return sum(row.start <= node.start < row.end for node in neighbours) == 1

    def _lines_before(self, index: int) -> list[_Line]:
        """Nearest first."""
        end = self._nodes[index].start
        start = self._nodes[index - 1].end if index else min(self._form.start, end)
        if not index and end < self._form.start:
            start = 0
        lines = self._lines(max(start, end - _REACH), end)[::-1]
        if lines and BREAK not in self._scanner.flow[lines[0].first : end]:
            lines[0] = lines[0]._replace(adjoins=True)
        elif lines and index and BREAK not in self._scanner.flow[start : start + 2]:
            # What trails the control before, on its line, is that one's hint.
            trails = BREAK not in self._scanner.flow[start : lines[-1].first]
            if trails and not lines[-1].is_marked:
                lines[-1] = lines[-1]._replace(is_aside=True)
        return lines

    def _line_after(self, index: int) -> _Line | None:
        start = self._nodes[index].end
        lines = self._lines(start, self._gap_end(index))
        if not lines:
            return None
        return lines[0]._replace(adjoins=BREAK not in self._scanner.flow[start : lines[0].first])

    def _gap_end(self, index: int) -> int:
        last = index + 1 == len(self._nodes)
        end = self._form.end if last else self._nodes[index + 1].start
        return min(end, self._nodes[index].end + _REACH)

    def _lines(self, start: int, end: int) -> list[_Line]:
        flow, holders = self._scanner.flow, self._scanner.holders
        lines: list[_Line] = []
        worded: list[int] = []
        for at in range(start, end + 1):
            if at in holders and at < end:
                if not self._is_used(holders[at]):
                    worded.append(at)
            elif worded and (at == end or flow[at] == BREAK):
                line = self._line(worded)
                if line.first not in self._taken and any(map(str.isalnum, line.text)):
                    lines.append(line)
                worded = []
        return lines

    def _line(self, worded: list[int]) -> _Line:
        flow, holders = self._scanner.flow, self._scanner.holders
        main = [at for at in worded if not _is_aside(holders[at])]
        kept = main if any(any(map(str.isalnum, flow[at])) for at in main) else worded
        labelled = [at for at in kept if holders[at].tag in ("label", "dt")]
        span = range(kept[0], kept[-1] + 1)
        text = words_of([flow[at] for at in span if at in kept or at not in holders])
        marked = bool(labelled) or text.rstrip(" *").endswith((":", "："))
        aside = (kept is worded and not marked) or bool(_BRACKETED.fullmatch(text))
        return _Line(text, kept[0], False, aside, marked)

    def _is_used(self, node: Node) -> bool:
        parent = node.parent
        used = self._used
        return node in used or (parent is not None and (parent in used or parent.parent in used))


def _is_aside(node: Node) -> bool:
    if node.tag in _ASIDE_TAGS or (node.parent is not None and node.parent.tag in _ASIDE_TAGS):
        return True
    return node.tag != "form" and _ASIDE_STYLE.search(node.source, 0, 200) is not None
