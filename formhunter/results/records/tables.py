"""The columns of a table."""

from collections.abc import Iterator
from itertools import islice

from lxml.html import HtmlElement

from formhunter.page.visible import is_hidden, text_of
from formhunter.results.records.tree import heading_rank

_ROWS_ABOVE_DATA = 4
_MAX_HEADING = 60
_MAX_COLUMNS = 200
_CELL_ROLES = ("cell", "gridcell", "columnheader", "rowheader")


def cells_of(row: HtmlElement) -> list[HtmlElement]:
    """The shown cells of a table's row, or of an element with the ARIA role of one."""
    cells: Iterator[HtmlElement] = row.iterchildren("td", "th")
    if row.tag != "tr" and row.get("role") == "row":
        cells = (cell for cell in row if cell.get("role") in _CELL_ROLES)
    return [cell for cell in islice(cells, _MAX_COLUMNS) if not is_hidden(cell)]


def heading_row(row: HtmlElement) -> HtmlElement | None:
    """The row that names the columns of the table that `row` is in."""
    if (width := len(cells_of(row))) < 2:
        return None
    if row.tag != "tr":
        return _heading_row_by_role(row, width)
    if (table := next(row.iterancestors("table"), None)) is None:
        return None
    for section in islice(table, _ROWS_ABOVE_DATA + 2):
        for candidate in [section] if section.tag == "tr" else islice(section, _ROWS_ABOVE_DATA):
            cells = cells_of(candidate)
            if len(_spread(cells)) == width and len(cells) > 1:
                is_heading = section.tag == "thead" or _names_columns(cells, row)
                return candidate if is_heading else _heading_row_apart(table, width)
    return None


def _heading_row_by_role(row: HtmlElement, width: int) -> HtmlElement | None:
    for table in islice(row.iterancestors(), 4):
        for cell in islice(table.iter(), 30):
            if cell.get("role") == "columnheader" and (header := cell.getparent()) is not None:
                return header if len(cells_of(header)) == width else None
    return None


def _heading_row_apart(table: HtmlElement, width: int) -> HtmlElement | None:
    """The only row of the table before this one. A grid that scrolls keeps its headings so."""
    for wrapper in (table, *islice(table.iterancestors(), 2)):
        if (before := wrapper.getprevious()) is not None:
            rows = list(islice(before.iter("tr"), 2))
            cells = _spread(cells_of(rows[0])) if len(rows) == 1 else []
            is_heading = len(cells) == width and all(cell.tag == "th" for cell in cells)
            return rows[0] if is_heading else None
    return None


def is_spanning(row: HtmlElement) -> bool:
    """Whether a table's row is one cell across the columns, as a pager or a notice is."""
    if row.tag != "tr" or len(row) > 2:
        return False
    cells = cells_of(row)
    return len(cells) == 1 and cells[0].get("colspan", "1") != "1"


def column_headings(row: HtmlElement) -> tuple[str, ...]:
    """A heading for each cell of `row`, or none at all."""
    header = heading_row(row)
    cells = [] if header is None else _spread(cells_of(header))
    return tuple(text_of(cell).strip(" :▲▼↑↓") for cell in cells)


def _spread(cells: list[HtmlElement]) -> list[HtmlElement]:
    spans = (cell.get("colspan", "") for cell in cells)
    widths = (int(span) if span.isdecimal() and len(span) < 3 else 1 for span in spans)
    return [cell for cell, width in zip(cells, widths, strict=True) for _ in range(width)]


def _names_columns(cells: list[HtmlElement], row: HtmlElement) -> bool:
    if 2 * sum(cell.tag == "th" for cell in cells) > len(cells):
        return True
    # Without `th`: short words, dressed unlike the data.
    texts = [text_of(cell) for cell in cells]
    if any(len(text) > _MAX_HEADING or any(map(str.isdigit, text)) for text in texts):
        return False
    if len(cells) > 2 and any(heading_rank(text) == 4 for text in texts):
        return True
    unlike = sum(_dress(a) != _dress(b) for a, b in zip(cells, cells_of(row), strict=False))
    return sum(map(bool, texts)) > 1 and 2 * unlike > len(cells)


def _dress(cell: HtmlElement) -> tuple[object, ...]:
    return cell.get("class"), cell.get("bgcolor"), [node.tag for node in islice(cell.iter(), 4)]
