"""Choosing an answer's result region, after Jou, Chang, Cheng and Shih."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from heapq import nlargest

from formhunter.page import Page
from formhunter.resources import word_lists
from formhunter.results.records.hit_count import STRONG, Count, Statements, read_statements
from formhunter.results.records.json_answers import bare_json, json_listing, shown_json
from formhunter.results.records.listing import Listing
from formhunter.results.records.outline import Node, Outline
from formhunter.results.records.paging import next_page
from formhunter.results.records.reading import read_record
from formhunter.results.records.regions import Region, lone_regions, repeated_regions, row_end
from formhunter.results.records.scoring import (
    Assessment,
    Context,
    assess,
    content,
    placement,
    query_terms,
)
from formhunter.results.records.tables import cells_of, column_headings, heading_row
from formhunter.results.records.visible import lines_of
from formhunter.text import fold

_SHORTLIST = 40
_PLAUSIBLE = 1.0
_CONVINCING = 8.0


def find_records(page: Page, query: str | None = None, others: Sequence[Page] = ()) -> Listing:
    """The results in `page`. `others` are the same form's answers to different queries."""
    if (document := bare_json(page)) is not None:
        return json_listing(document, page.url)
    if (document := shown_json(page)) is not None:
        listing = json_listing(document, page.base_url)
        if listing.records or listing.says_empty:
            return listing
    outline = Outline(page.root)
    other_answers = tuple(frozenset(lines_of([o.root])) for o in others if o is not page)
    return _html_listing(page, Context(outline, query_terms(query), other_answers))


def _html_listing(page: Page, context: Context) -> Listing:
    outline = context.outline
    ranked = _ranked(repeated_regions(outline), context)
    span = (
        (ranked[0].region.start, ranked[0].region.end)
        if ranked and ranked[0].score > _CONVINCING
        else (0, 0)
    )
    statements = read_statements(outline.text, *span)
    best = _choose(ranked, statements, context)
    region = best and _without_intruders(best.region, outline)
    count = _best_count(statements, region, context)
    says_empty = _says_empty(statements, count, best)
    if says_empty or not best or not region or not _is_results(best, count, context):
        total = count.value if count and count.weight >= STRONG else None
        return Listing(
            total=(total or None) if not says_empty else 0 if total == 0 else None,
            says_empty=says_empty,
        )
    rows = tuple(tuple(node.element for node in row) for row in region.rows)
    titles = tuple(node.element for node in region.titles)
    middle = rows[len(rows) // 2][0]
    headings = column_headings(middle)
    return Listing(
        records=tuple(
            read_record(row, title, page.base_url, headings)
            for row, title in zip(rows, titles, strict=True)
        ),
        rows=rows,
        title_elements=titles,
        is_table=bool(headings) or len(cells_of(middle)) > 2,
        headings=headings,
        total=count.value if count and count.value else None,
        next_url=next_page(page, outline, region),
        confidence=round(best.score / (best.score + _CONVINCING / 2), 2),
    )


def _ranked(regions: Iterable[Region], context: Context) -> list[Assessment]:
    shortlist = nlargest(_SHORTLIST, regions, key=lambda r: content(r) * placement(r))
    return sorted((assess(region, context) for region in shortlist), key=lambda a: -a.score)


def _choose(
    ranked: list[Assessment], statements: Statements, context: Context
) -> Assessment | None:
    """A small count that the page states is the number of records to look for."""
    counts = [count for count in statements.counts if count.weight >= STRONG]
    stated = max(counts, key=lambda count: count.weight, default=None)
    if not ranked or ranked[0].score < _CONVINCING or (stated and stated.value == 1):
        lone = _ranked(lone_regions(context.outline), context)
        ranked = ranked + [a for a in lone if _is_lone_hit(a, stated, context)]

    def score(candidate: Assessment) -> float:
        size = len(candidate.region.rows)
        if stated is None or stated.value == 0:
            return candidate.score
        if size == stated.value:
            return candidate.score * (4 if size < 4 else 1.5)
        return candidate.score * (0.3 if size > 2 * stated.value else 1)

    return max(ranked, key=score, default=None)


def _is_lone_hit(candidate: Assessment, stated: Count | None, context: Context) -> bool:
    if stated:
        return (
            stated.value == 1 and not candidate.region.start <= stated.offset < candidate.region.end
        )
    row = candidate.region.rows[0][0]
    is_marked = (
        placement(candidate.region) > 1
        or row.tag == "article"
        or bool(column_headings(row.element))
    )
    is_new = bool(context.other_answers) and not candidate.template
    return (candidate.matching > 0 and (is_marked or is_new)) or (is_marked and is_new)


def _is_results(best: Assessment, count: Count | None, context: Context) -> bool:
    if count and count.value and count.weight >= STRONG:
        return best.template < 1 or best.matching > 0.5 or best.score > _PLAUSIBLE
    if best.template == 1:
        # The same records may answer several queries, but then they show their words.
        return best.matching > 0.5 and best.score > _PLAUSIBLE
    if context.terms and not best.matching and not context.other_answers:
        return best.score > 3 * _PLAUSIBLE
    return best.score > _PLAUSIBLE


def _says_empty(statements: Statements, count: Count | None, best: Assessment | None) -> bool:
    if count and count.weight >= STRONG:
        if count.value == 0:
            return True
        if best and best.matching and not any(at <= count.offset for at in statements.denials):
            return False
    if best is None or best.score < _CONVINCING or best.matching < 0.5:
        return bool(statements.denials)
    return any(0 <= best.region.start - offset < 600 for offset in statements.denials) and not (
        count and count.weight > 4
    )


def _best_count(statements: Statements, region: Region | None, context: Context) -> Count | None:
    text = context.outline.text
    start, end, size = (region.start, region.end, len(region.rows)) if region else (0, 0, 0)

    def weight(count: Count) -> float:
        line = fold(text[count.offset : count.offset + 200].partition("\n")[0])
        distance = min(abs(start - count.offset), abs(count.offset - end) + 200)
        echoes_query = any(term in line for term in context.terms)
        too_few = 0 < count.value < 0.7 * size or (count.value == 0 and count.weight < STRONG)
        return count.weight + echoes_query - min(distance / 600, 1.4) - 10 * too_few

    outside = (
        c
        for c in statements.counts
        if not start <= c.offset < end or c.value == 0 and c.weight >= STRONG
    )
    best = max(outside, key=weight, default=None)
    return best if best and weight(best) > 1 else None


def _without_intruders(region: Region, outline: Outline) -> Region | None:
    """Leave out a table's heading and the advertisements among the records."""
    header = heading_row(region.rows[len(region.rows) // 2][0].element)
    labels = {fold(label) for label in word_lists("records")["labels"]["advertisement"]}

    def is_advertisement(row: list[Node]) -> bool:
        lines = outline.text[row[0].start : row_end(row)].split("\n")
        return any(len(line) < 20 and fold(line.strip()) in labels for line in lines)

    pairs = [
        (t, r)
        for t, r in zip(region.titles, region.rows, strict=True)
        if r[0].element is not header and outline.text_of(t)
    ]
    organic = [(title, row) for title, row in pairs if not is_advertisement(row)]
    kept = organic if 2 * len(organic) >= len(pairs) else pairs
    return replace(region, titles=[t for t, _ in kept], rows=[r for _, r in kept]) if kept else None
