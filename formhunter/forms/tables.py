"""Which cell of a table is the header of which."""

from collections.abc import Container, Iterable

from formhunter.forms.tree import CELLS, Node
from formhunter.forms.values import whole_number

_WIDEST = 40


def headers_of(nodes: Iterable[Node], filled: Container[Node | None]) -> dict[Node, Node]:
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
