"""Labels that only the layout shows. The last resort is Jou et al.'s: the nearest text before."""

import re
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from propcache import cached_property

from formhunter.forms.labels import tidy, words_of
from formhunter.forms.parser import Parser
from formhunter.forms.tree import BREAK, CELLS, Node
from formhunter.forms.values import BUTTON_TYPES, TICK_TYPES, prompt_of, whole_number
from formhunter.page.visible import HEADINGS, has_hiding_attribute

_REACH = 40  # pieces of text looked at on each side of a control
_SHORT = 50
_NOT_BOXES = BUTTON_TYPES | TICK_TYPES
_SEPARATORS = " |»›·•"
_SENTENCE_ENDS = (".", "!", "。", "！")
_EARLIER_HINT = re.compile(r"^\([^()]*\) (?=\w)")
_UNIT = re.compile(r"[A-Z]{3}|[A-Z]{1,2}\$|\+\d+|https?://|www\.")
_ASIDE_TAGS = HEADINGS | {"legend", "small", "a"}
_ASIDE_STYLE = re.compile("hint|help|error")
_BRACKETED = re.compile(r"[(\[（][^()]*[)\]）]")
_WIDEST = 40  # columns of a table


class _Line(NamedTuple):
    """A line of text that may label a control."""

    text: str
    first: int
    """Where its words start in the flow."""
    adjoins: bool
    """Whether it is on the control's own line."""
    is_aside: bool
    """A heading, link or hint."""
    is_marked: bool
    """Whether a colon, `label` or `dt` marks it as a label."""
    is_element: bool
    """Whether it is a `label` or `dt`."""


class Layout:
    """The visible controls of one form, in source order, and the text between them."""

    def __init__(
        self, parser: Parser, form: Node, shown: Sequence[tuple[Node, str]], used: set[Node]
    ) -> None:
        self._parser = parser
        self._form = form
        self._nodes = [node for node, _ in shown]
        self._kinds = [kind for _, kind in shown]
        self._text = _Lines(parser, used)
        self._before: dict[int, list[_Line]] = {}
        self._from_row_above: dict[int, str] = {}

    def label(self, index: int) -> str:
        """The label of the control at `index`.

        Call it in source order: a text labels only the first control that takes it.
        """
        text = self._label(index)
        return tidy(text.strip(_SEPARATORS).rstrip("$€£¥")) or tidy(text) or self._picture(index)

    def _label(self, index: int) -> str:
        node = self._nodes[index]
        before = self._lines_before(index)
        is_tick = self._kinds[index] in TICK_TYPES
        if line := self._of_tick(index, before) if is_tick else self._trailing(index, before):
            self._text.taken.add(line.first)
            self._before.pop(index + 1, None)
            return line.text
        if text := tidy(self._in_table(index, before)) or self._in_columns(index, before):
            return text
        nearest = _nearest(before)
        if nearest and (nearest.is_marked or (nearest.adjoins and self._leads(nearest, index))):
            return _EARLIER_HINT.sub("", nearest.text) if index else nearest.text
        if title := tidy(node.attributes.get("title", "")):
            return title
        placeholder = tidy(node.attributes.get("placeholder", ""))
        if nearest and (not placeholder or self._captions(nearest, index)):
            return nearest.text
        if node.tag == "select" and not (before and self._all_have_captions):
            placeholder = prompt_of(node)
        return placeholder or (before[0].text if before else "")

    def _trailing(self, index: int, before: Sequence[_Line]) -> _Line | None:
        """A label that follows its box, as a floating one does."""
        if self._labels_trail:
            return self._line_after(index)
        start = self._nodes[index].serial + 1
        if not any(node.tag == "label" for node in self._parser.nodes[start : start + 3]):
            return None
        after = self._line_after(index)
        row = self._around(index, after.first) if after and after.is_element else None
        if row is None or not self._is_alone(index, row):
            return None
        return None if before and before[0].first >= row.start else after

    @cached_property
    def _boxes(self) -> list[int]:
        return [at for at, kind in enumerate(self._kinds) if kind not in _NOT_BOXES]

    @cached_property
    def _labels_trail(self) -> bool:
        """Whether no text leads the first box, and some follows each on its line or row."""
        if len(self._boxes) < 2 or _nearest(self._lines_before(self._boxes[0])):
            return False
        for at in self._boxes:
            if self._nodes[at].attributes.get("placeholder", "").strip():
                return False
            after = self._line_after(at)
            if not after or after.is_aside or after.text.endswith(":"):
                return False
            row = None if after.adjoins else self._around(at, after.first)
            if not (after.adjoins or (row and row.tag == "tr")):
                return False
        return True

    def _in_columns(self, index: int, before: Sequence[_Line]) -> str:
        """A row of captions and then a row of as many boxes, laid out without a table."""
        captions = [line for line in reversed(before) if not line.is_aside]
        if len(captions) > 1 and self._row_ends_before(captions, index):
            end = index + 1
            while end <= index + len(captions) and self._continues_row(end):
                end += 1
            if end - index == len(captions):
                self._from_row_above.update(enumerate((line.text for line in captions), index))
        return self._from_row_above.get(index, "")

    def _row_ends_before(self, lines: Sequence[_Line], index: int) -> bool:
        row: Node | None = self._parser.holders[lines[-1].first]
        while row is not None and row.start > lines[0].first:
            row = row.parent
        return row is not None and row.end <= self._nodes[index].start

    def _continues_row(self, index: int) -> bool:
        if index == len(self._nodes) or self._kinds[index] in _NOT_BOXES:
            return False
        previous, node = self._nodes[index - 1 : index + 1]
        if node.attributes.keys() & {"placeholder", "aria-label", "title"}:
            return False
        gap = self._parser.flow[previous.end : node.start]
        return BREAK in gap and not "".join(gap).replace(BREAK, "").strip()

    def _picture(self, index: int) -> str:
        """The `alt` text of an image just before the control."""
        serial = self._nodes[index].serial
        first = max(serial - 3, (self._nodes[index - 1] if index else self._form).serial)
        images = [node for node in self._parser.nodes[first:serial] if node.tag == "img"]
        return tidy(images[-1].attributes.get("alt", "")) if images else ""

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
            gap = self._parser.flow[self._nodes[at].end : self._gap_end(at)]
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
        left = [line for line in before if row_start <= line.first < cell.start]
        if left and not (left[0].text.strip(".)#").isdigit() and cell in self._headers):
            last_cell = self._parser.holders[left[0].first]
            holder = last_cell if last_cell.tag in CELLS else last_cell.inside(CELLS)
            return next(
                (line for line in reversed(left) if holder and line.first >= holder.start), left[0]
            ).text
        header = self._headers.get(cell)
        lines = (
            self._text.between(header.start, min(header.end, header.start + _REACH))
            if header
            else []
        )
        return lines[0].text if lines else ""

    @cached_property
    def _headers(self) -> dict[Node, Node]:
        """For each cell with a control, the nearest cell above it that has none."""
        filled = {node.inside(CELLS, 4) for node in self._nodes}
        return _headers_of(self._parser.nodes[self._form.serial : self._nodes[-1].serial], filled)

    def _leads(self, line: _Line, index: int) -> bool:
        return len(line.text) <= _SHORT or "placeholder" not in self._nodes[index].attributes

    def _captions(self, line: _Line, index: int) -> bool:
        """Whether a block before a box is its caption, rather than an introduction."""
        if len(line.text) > _SHORT or line.text.endswith(_SENTENCE_ENDS):
            return False
        row = self._around(index, line.first)
        return bool(row and self._is_alone(index, row)) or self._all_have_captions

    @cached_property
    def _all_have_captions(self) -> bool:
        return len(self._boxes) > 1 and all(map(self._lines_before, self._boxes))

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
        if index not in self._before:
            self._before[index] = self._read_before(index)
        return self._before[index]

    def _read_before(self, index: int) -> list[_Line]:
        end = self._nodes[index].start
        start = self._nodes[index - 1].end if index else min(self._form.start, end)
        if not index and end < self._form.start:
            start = 0
        lines = self._text.between(max(start, end - _REACH), end)[::-1]
        if lines and BREAK not in self._parser.flow[lines[0].first : end]:
            lines[0] = lines[0]._replace(adjoins=True)
        elif lines and index and BREAK not in self._parser.flow[start : start + 2]:
            # What trails the control before, on its line, is that one's hint.
            trails = BREAK not in self._parser.flow[start : lines[-1].first]
            if trails and not lines[-1].is_marked:
                lines[-1] = lines[-1]._replace(is_aside=True)
        return lines

    def _line_after(self, index: int) -> _Line | None:
        start = self._nodes[index].end
        lines = self._text.between(start, self._gap_end(index))
        if not lines:
            return None
        return lines[0]._replace(adjoins=BREAK not in self._parser.flow[start : lines[0].first])

    def _gap_end(self, index: int) -> int:
        last = index + 1 == len(self._nodes)
        end = self._form.end if last else self._nodes[index + 1].start
        return min(end, self._nodes[index].end + _REACH)


def _nearest(before: Sequence[_Line]) -> _Line | None:
    """The closest line that may be a label, looking past a unit or an instruction under one."""
    lines = [line for line in before if not line.is_aside]
    if len(lines) > 1 and lines[1].is_marked and not lines[0].is_marked:
        text = lines[0].text
        if _UNIT.fullmatch(text) if lines[0].adjoins else text.endswith(_SENTENCE_ENDS):
            return lines[1]
    return lines[0] if lines else None


class _Lines:
    """Cuts the flow into lines, leaving out the text that already labels a control."""

    def __init__(self, parser: Parser, used: set[Node]) -> None:
        self._parser = parser
        self._used = used
        self.taken: set[int] = set()
        """The starts of the lines that already label a control."""

    def between(self, start: int, end: int) -> list[_Line]:
        flow, holders = self._parser.flow, self._parser.holders
        lines: list[_Line] = []
        worded: list[int] = []
        for at in range(start, end + 1):
            if at in holders and at < end:
                if not self._is_used(holders[at]):
                    worded.append(at)
            elif worded and (at == end or flow[at] == BREAK):
                line = self._line(worded)
                if line.first not in self.taken and any(map(str.isalnum, line.text)):
                    lines.append(line)
                worded = []
        return lines

    def _line(self, worded: list[int]) -> _Line:
        flow, holders = self._parser.flow, self._parser.holders
        main = [at for at in worded if not _is_aside(holders[at])]
        kept = main if any(any(map(str.isalnum, flow[at])) for at in main) else worded
        labelled = [at for at in kept if holders[at].tag in ("label", "dt")]
        span = range(kept[0], kept[-1] + 1)
        text = words_of([flow[at] for at in span if at in kept or at not in holders])
        marked = bool(labelled) or text.rstrip(" *").endswith((":", "："))
        aside = (kept is worded and not marked) or bool(_BRACKETED.fullmatch(text))
        return _Line(text, kept[0], False, aside, marked, bool(labelled))

    def _is_used(self, node: Node) -> bool:
        parent = node.parent
        used = self._used
        return node in used or (parent is not None and (parent in used or parent.parent in used))


def _is_aside(node: Node) -> bool:
    if node.tag in _ASIDE_TAGS or (node.parent is not None and node.parent.tag in _ASIDE_TAGS):
        return True
    is_note = _ASIDE_STYLE.search(node.source, 0, 200) is not None
    return node.tag != "form" and (is_note or has_hiding_attribute(node.attributes.items()))


def _headers_of(nodes: Iterable[Node], filled: Container[Node | None]) -> dict[Node, Node]:
    """For each `filled` cell, the nearest other cell above it or reaching down beside it."""
    headers: dict[Node, Node] = {}
    grids: dict[tuple[int, ...], _Grid] = {}
    for cell in nodes:
        if cell.tag in CELLS:
            grid = grids.get(cell.order) or grids.setdefault(cell.order, _Grid())
            if header := grid.place(cell, is_filled=cell in filled):
                headers[cell] = header
    return headers


class _Grid:
    """The columns of one table, filled in cell by cell."""

    def __init__(self) -> None:
        self._row: Node | None = None
        self._row_number = self._column = 0
        self._above: dict[int, tuple[Node, int]] = {}
        """By column: the latest cell with no control, and its width."""
        self._reaching: dict[int, tuple[Node, int]] = {}
        """By column: a cell of several rows, and the last of them."""
        self._titles: set[Node] = set()
        """Cells that have a row to themselves."""

    def place(self, cell: Node, *, is_filled: bool) -> Node | None:
        if cell.parent is not self._row:
            self._row, self._row_number, self._column = cell.parent, self._row_number + 1, 0
            self._titles.add(cell)
        elif (first := self._above.get(0)) and first[0].parent is cell.parent:
            self._titles.discard(first[0])
        beside = None
        while (tall := self._reaching.get(self._column)) and tall[1] >= self._row_number:
            beside, self._column = tall[0], self._column + 1
        if self._column > _WIDEST:
            return None
        width = min(whole_number(cell.attributes.get("colspan")) or 1, _WIDEST)
        height = whole_number(cell.attributes.get("rowspan")) or 1
        header, header_width = self._above.get(self._column, (None, 0))
        for column in range(self._column, self._column + width):
            if height > 1:
                self._reaching[column] = cell, self._row_number + height - 1
            if not is_filled:
                self._above[column] = cell, width
        self._column += width
        if not is_filled:
            return None
        fits = header_width == width or (header_width > width and header not in self._titles)
        return header if fits else beside
