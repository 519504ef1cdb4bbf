"""Rows that stand among the records without being any."""

from collections import Counter
from functools import cache
from statistics import median

from formhunter.resources import word_lists
from formhunter.results.records.outline import Node, Outline
from formhunter.results.records.rows import Region, row_end
from formhunter.results.records.scoring import shape_of
from formhunter.results.records.tables import heading_row
from formhunter.text import fold

_MAX_LABEL = 20


def without_intruders(region: Region, outline: Outline) -> Region:
    """Leave out a table's heading, advertisements, repeats, and toolbars at either end."""
    header = heading_row(region.rows[len(region.rows) // 2][0].element)
    repeats = _repeats(region, outline)
    kept = [
        (title, row)
        for title, row in zip(region.titles, region.rows, strict=True)
        if row[0].element is not header and title not in repeats and outline.text_of(title)
    ]
    organic = [(title, row) for title, row in kept if not _is_advertisement(row, outline)]
    if 3 * len(organic) >= len(kept):
        kept = organic
    if len(kept) > 4:
        strays = _strays([row for _, row in kept], outline)
        kept = [(title, row) for title, row in kept if row[0] not in strays]
    return Region([title for title, _ in kept], [row for _, row in kept]) if kept else region


def _repeats(region: Region, outline: Outline) -> set[Node]:
    """The titles of a second copy of the list, such as one for small screens."""
    first: dict[tuple[str, str | None], Node] = {}
    repeats = set()
    for title in region.titles:
        target = title.link.element.get("href", "") if title.link else ""
        if (
            len(target) > 1
            and first.setdefault((outline.text_of(title), target), title) is not title
        ):
            repeats.add(title)
    return repeats


def _is_advertisement(row: list[Node], outline: Outline) -> bool:
    lines = outline.text[row[0].start : row_end(row)].split("\n")
    is_labelled = any(len(line) < _MAX_LABEL and fold(line.strip()) in _labels() for line in lines)
    return is_labelled or "promotion" in row[0].hints


def _strays(rows: list[list[Node]], outline: Outline) -> set[Node]:
    """The first and last rows, if they lack what all the others have."""
    inner = rows[1:-1][:20]
    counts = Counter(part for row in inner for part in shape_of(outline, row))
    usual = {part for part, count in counts.items() if count == len(inner)}
    sizes = [row_end(row) - row[0].start for row in inner]
    strays = set()
    for row in (rows[0], rows[-1]):
        share = len(usual & shape_of(outline, row)) / max(len(usual), 1)
        size = row_end(row) - row[0].start
        is_small = size < 0.5 * min(sizes) and size < 0.3 * median(sizes)
        if usual and (share < 0.5 or (share < 1 and is_small)):
            strays.add(row[0])
    return strays


@cache
def _labels() -> frozenset[str]:
    return frozenset(map(fold, word_lists("records")["labels"]["advertisement"]))
