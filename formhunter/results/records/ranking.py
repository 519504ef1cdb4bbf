"""The likeliest regions of a page, best first."""

from collections.abc import Iterable
from heapq import nlargest

from formhunter.results.records.paging import is_pager_caption
from formhunter.results.records.regions import Region, row_end
from formhunter.results.records.scoring import (
    Assessment,
    ScoringContext,
    assess,
    content,
    placement,
)
from formhunter.results.records.tables import column_headings

# Scores: two records of a line each are plausible; a page of results is convincing.
PLAUSIBLE = 1.0
CONVINCING = 8.0
LEAD = 150
"""The characters of shown text that introduce a region."""

_SHORTLIST = 30
_MOST_GAIN = 12
"""By more than this, the features seldom multiply a region's size."""


def ranked_regions(regions: Iterable[Region], context: ScoringContext) -> list[Assessment]:
    sized = ((content(region) * placement(region), region) for region in regions)
    assessed: list[Assessment] = []
    top, top_rows = 0.0, 0
    for size, region in nlargest(_SHORTLIST, sized, key=lambda pair: pair[0]):
        if _is_pager(region, context):
            continue
        # A stated count may still lift a short list, and a longer one may complete the best.
        if top < max(CONVINCING, _MOST_GAIN * size) or not 4 <= len(region.rows) <= top_rows:
            assessed.append(assess(region, size, context))
            top, top_rows = max((top, top_rows), (assessed[-1].score, len(region.rows)))
    return sorted(assessed, key=lambda each: -each.score)


def is_marked_as_results(region: Region) -> bool:
    """Whether the markup presents the region as results, or as a table of data."""
    return placement(region) > 1 or bool(column_headings(region.rows[-1][0].element))


def lines_before(region: Region, context: ScoringContext) -> list[str]:
    """The two lines before the region."""
    return context.tree.text[max(region.start - LEAD, 0) : region.start].strip().split("\n")[-2:]


def _is_pager(region: Region, context: ScoringContext) -> bool:
    """Whether the rows say no more than "Previous" and "Next". A book called "Next" says more."""
    texts = (context.tree.text[row[0].start : row_end(row)] for row in region.rows)
    return all(is_pager_caption(text) and not context.mentions_query(text) for text in texts)
