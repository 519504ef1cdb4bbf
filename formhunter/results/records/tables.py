"""The columns of a table."""

from itertools import islice

from lxml.html import HtmlElement

from formhunter.page.visible import is_hidden, text_of
from formhunter.results.records.tree import heading_rank

_ROWS_ABOVE_DATA = 4
_MAX_HEADING = 60
_MAX_COLUMNS = 200


def cells_of(row: HtmlElement) -> list[HtmlElement]:
    cells = islice(row.iterchildren("td", "th"), _MAX_COLUMNS)
    return [cell for cell in cells if not is_hidden(cell)]


def heading_row(row: HtmlElement) -> HtmlElement | None:
    """The row that names the columns of the table that `row` is in."""
    table = next(row.iterancestors("table"), None)
    width = len(cells_of(row))
    if table is None or width < 2:
        return None
    for section in islice(table, _ROWS_ABOVE_DATA + 2):
        for candidate in [section] if section.tag == "tr" else islice(section, _ROWS_ABOVE_DATA):
            cells = cells_of(candidate)
            if len(_spread(cells)) == width and len(cells) > 1:
                is_heading = section.tag == "thead" or _names_columns(cells, row)
                return candidate if is_heading else None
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
