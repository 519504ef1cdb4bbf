"""Which of a page's statements holds for its records: a total, or that there are none."""

import re
from dataclasses import replace
from itertools import islice

from lxml.html import HtmlElement

from formhunter.results.records.hit_count import STRONG, Count, Statements, bare_count
from formhunter.results.records.ranking import CONVINCING, LEAD
from formhunter.results.records.regions import Region
from formhunter.results.records.scoring import Assessment, ScoringContext
from formhunter.results.records.tables import column_headings, is_spanning
from formhunter.results.records.tree import VisibleNode, VisibleTree, wording_hints
from formhunter.results.records.weights import WEIGHTS, factor

_NEAR = 600
"""In characters of shown text."""
_AFTER_NUMBER = re.compile(r"\d\+? ?((?:[^\W\d]+[ '’]?){1,4}+)")


def counts_things(tree: VisibleTree, first: HtmlElement) -> bool:
    """Whether a line just above the record that begins with `first` says "233 jobs" or the like."""
    end = next((node.start for node in tree.nodes if node.element is first), 0)
    start = max(end - 2 * LEAD, 0)
    return any(
        wording_hints(line[1]) & {"things", "about_search"} == {"things"}
        and not _is_in_control(tree.node_at(line.start()))
        for line in _AFTER_NUMBER.finditer(tree.text, start, end)
    )


def leading_count(statements: Statements, context: ScoringContext) -> Count | None:
    """The first statement of the likeliest total, before it is known where the records are."""
    counts = [count for count in statements.counts if count.weight >= STRONG] or [
        count
        for count in statements.counts
        if count.value and not _is_in_control(context.tree.node_at(count.offset))
    ]
    # A weak bound is more often a boast ("Over 2,000 books") than the total.
    counts = [each for each in counts if each.weight >= STRONG or each.kind == "exact"] or counts
    surest = max(counts, key=lambda count: _wording_weight(count, context), default=None)
    if surest is None:
        return None
    return replace(surest, offset=min(c.offset for c in counts if c.value == surest.value))


def best_count(
    statements: Statements, region: Region | None, context: ScoringContext
) -> Count | None:
    start, end, size = (
        (region.start, region.rows[-1][0].end, len(region.rows)) if region else (0, 0, 0)
    )

    def weight(count: Count) -> float:
        distance = min(abs(start - count.offset), abs(count.offset - end) + 200)
        remoteness = min(distance / _NEAR, 1.4)
        return _wording_weight(count, context) + WEIGHTS.count_distance * remoteness

    def is_possible(count: Count) -> bool:
        is_outside = not start <= count.offset < end
        if count.value == 0:
            return count.weight >= STRONG
        if count.weight < STRONG and count.kind == "at_least" and count.offset > end:
            return False  # a boast in the footer: "Over 2,000 books"
        # What every answer states alike is the size of the collection.
        if (
            count.kind == "exact"
            and count.value != size
            and context.comparison.is_standing(context.tree.line_at(count.offset).strip())
        ):
            return False
        return count.value >= 0.7 * size and (is_outside or count.weight > 5)

    best = max(filter(is_possible, statements.counts), key=weight, default=None)
    return best if best and weight(best) > 1 else None


def marked_count(region: Region, context: ScoringContext) -> Count | None:
    """The total in a wording that is unknown, if one element just above the records is named so."""
    tree, counts = context.tree, []
    for node in tree.nodes[: region.rows[0][0].index]:
        is_named = "count" in node.hints or node.element.get("role") == "status"
        if not is_named or not 0 <= region.start - node.end < _NEAR or node.size > LEAD:
            continue
        if not _is_in_control(node):
            counts.append(bare_count(tree.text_of(node), node.start))
    found = {count.value: count for count in counts if count}
    only = found.popitem()[1] if len(found) == 1 else None
    return only if only and only.value >= len(region.rows) else None


def echoing_count(
    count: Count | None, statements: Statements, context: ScoringContext
) -> Count | None:
    """A weakly worded count, if it names the query and no denial precedes it: "233 river jobs"."""
    if count is None or any(at < count.offset for at in statements.denials):
        return None
    return count if _wording_weight(count, context) >= STRONG else None


def count_factor(candidate: Assessment, count: Count | None) -> float:
    """The factor for how well a region fits the total that the page states, and its place."""
    if count is None or count.value == 0:
        return 1.0
    size = len(candidate.region.rows)
    if size == count.value:
        fit = factor(WEIGHTS.many_as_stated if size >= 4 else WEIGHTS.few_as_stated)
    else:
        is_shown = count.shown is not None and len(count.shown) == size
        is_more = size > 2 * count.value
        fit = factor(WEIGHTS.as_shown, is_shown) * factor(WEIGHTS.more_than_stated, is_more)
    # A count at the foot of the records is followed by other things, which lack the query.
    follows = nearness(candidate.region, count) * (1 if candidate.matching else 0.3)
    return float(fit ** min(count.weight / STRONG, 1) * factor(WEIGHTS.after_count, follows))


def nearness(region: Region, count: Count) -> float:
    """1 for a region that follows the count at once, down to 0 for one far off or before it."""
    gap = region.start - count.offset
    return min(LEAD / 2 / gap, 1.0) if 0 < gap < _NEAR else 0.0


def says_empty(
    statements: Statements, stated: Count | None, best: Assessment | None, context: ScoringContext
) -> bool:
    """Whether the page says that it found nothing, and means it.

    Pages with results say "no results" too: in a facet, a snippet, or for a script to show.
    """
    if stated and stated.value == 0:
        return True
    if best is None:
        return bool(statements.denials)
    start, end = best.region.start, best.region.end
    is_list = len(best.region.rows) > 2 and best.likeness > 0.5
    answers_query = best.matching > 0.5 and (is_list or stated is not None)
    denials = [at for at in statements.denials if not (answers_query and start <= at < end)]
    denials = [at for at in denials if not _is_spare_notice(at, best.region)]
    if any(context.mentions_query(context.tree.line_at(at)) for at in denials):
        return not (stated and answers_query and stated.offset < min(denials))
    if stated and (best.matching or best.score > CONVINCING / 2):
        return False
    if best.score > CONVINCING and (answers_query or not context.has_query):
        return any(0 <= start - at < _NEAR for at in denials)
    return bool(denials)


def implies_empty(statements: Statements, context: ScoringContext) -> bool:
    """Whether an element named "no-results" is shown, or "0 books" beside the query."""
    tree = context.tree
    if not context.has_query:
        return False
    zeros = (count.offset for count in statements.counts if count.value == 0)
    return any("empty" in node.hints and node.size for node in tree.nodes) or any(
        context.mentions_query(tree.text[max(at - 40, 0) : at] + tree.line_at(at))
        and not _is_in_control(tree.node_at(at))
        for at in zeros
    )


def _is_spare_notice(offset: int, region: Region) -> bool:
    """Whether a denial spans the table below its records, for a script to show when they go."""
    last = region.rows[-1][0]
    if last.parent is None or offset < last.end or not column_headings(last.element):
        return False
    table = next(node for node in last.lineage() if node.tag == "table")
    rows = (row for part in table.children for row in (part, *part.children))
    return any(row.start <= offset < row.end and is_spanning(row.element) for row in rows)


def _is_in_control(node: VisibleNode) -> bool:
    """Whether the node is part of a menu, a facet or the like."""
    return any(
        each.tag in ("a", "label", "button", "li")
        or not each.hints.isdisjoint({"furniture", "other_target", "detail"})
        for each in islice(node.lineage(), 4)
    )


def _wording_weight(count: Count, context: ScoringContext) -> float:
    echoes_query = context.mentions_query(context.tree.line_at(count.offset))
    return count.weight + WEIGHTS.count_echoes_query * echoes_query
