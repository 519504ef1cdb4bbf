"""Choosing a page's result region, or none, after Jou, Chang, Cheng and Shih."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from heapq import nlargest
from itertools import islice

from lxml.html import HtmlElement

from formhunter.page.visible import HEADINGS
from formhunter.results.model import TotalKind
from formhunter.results.records.hit_count import (
    STRONG,
    Count,
    Statements,
    bare_count,
    read_statements,
)
from formhunter.results.records.intruders import without_intruders
from formhunter.results.records.links import leads_elsewhere
from formhunter.results.records.paging import is_pager_caption
from formhunter.results.records.regions import (
    Region,
    lone_regions,
    regions_after,
    repeated_regions,
    row_end,
)
from formhunter.results.records.scoring import (
    Assessment,
    ScoringContext,
    assess,
    content,
    is_suggestion,
    placement,
)
from formhunter.results.records.tables import column_headings, is_spanning
from formhunter.results.records.tree import VisibleNode, VisibleTree, wording_hints
from formhunter.results.records.weights import WEIGHTS, factor

_SHORTLIST = 30
# Scores: two records of a line each are plausible; a page of results is convincing.
_PLAUSIBLE = 1.0
_CONVINCING = 8.0
_LEAD = 150
_MOST_GAIN = 12
"""By more than this, the features seldom multiply a region's size."""
_NEAR = 600
"""In characters of shown text."""
_AFTER_NUMBER = re.compile(r"\d\+? ?((?:[^\W\d]+[ '’]?){1,4}+)")


@dataclass(frozen=True, slots=True)
class RegionChoice:
    """The region that holds a page's records, if any, and what the page says of their number."""

    region: Region | None = None
    total: int | None = None
    says_empty: bool = False
    confidence: float = 0.0
    total_kind: TotalKind = "exact"
    first_row: int | None = None


def choose_region(context: ScoringContext) -> RegionChoice:
    """The best region, unless the page says that it found nothing or the best is too weak."""
    ranked = _ranked(repeated_regions(context.tree), context)
    statements = read_statements(context.tree.text, context.query, *_records_span(ranked, context))
    best = _best(ranked, statements, context)
    count = _best_count(statements, best.region if best else None, context)
    stated = count if count and count.weight >= STRONG else None
    if _says_empty(statements, stated or _echoing(count, statements, context), best, context):
        return RegionChoice(total=0 if stated and not stated.value else None, says_empty=True)
    if not count and not (best and best.matching) and _implies_empty(statements, context):
        return RegionChoice(says_empty=True)
    if best is None or not _is_results(best, count, context):
        return RegionChoice(total=stated.value if stated else None)
    confidence = round(best.score / (best.score + _CONVINCING / 2), 2)
    count = count or _marked_count(best.region, context)
    if not (count := statements.bounded(count)) or not count.value:
        return RegionChoice(best.region, confidence=confidence)
    first_row = count.shown[0] if count.shown else None
    return RegionChoice(best.region, count.value, False, confidence, count.kind, first_row)


def counts_things(tree: VisibleTree, first: HtmlElement) -> bool:
    """Whether a line just above the record that begins with `first` says "233 jobs" or the like."""
    end = next((node.start for node in tree.nodes if node.element is first), 0)
    start = max(end - 2 * _LEAD, 0)
    return any(
        wording_hints(line[1]) & {"things", "about_search"} == {"things"}
        and not _is_in_control(tree.node_at(line.start()))
        for line in _AFTER_NUMBER.finditer(tree.text, start, end)
    )


def _ranked(regions: Iterable[Region], context: ScoringContext) -> list[Assessment]:
    sized = ((content(region) * placement(region), region) for region in regions)
    assessed: list[Assessment] = []
    top, top_rows = 0.0, 0
    for size, region in nlargest(_SHORTLIST, sized, key=lambda pair: pair[0]):
        if _is_pager(region, context):
            continue
        # A stated count may still lift a short list, and a longer one may complete the best.
        if top < max(_CONVINCING, _MOST_GAIN * size) or not 4 <= len(region.rows) <= top_rows:
            assessed.append(assess(region, size, context))
            top, top_rows = max((top, top_rows), (assessed[-1].score, len(region.rows)))
    return sorted(assessed, key=lambda each: -each.score)


def _is_pager(region: Region, context: ScoringContext) -> bool:
    """Whether the rows say no more than "Previous" and "Next". A book called "Next" says more."""
    texts = (context.tree.text[row[0].start : row_end(row)] for row in region.rows)
    return all(is_pager_caption(text) and not context.mentions_query(text) for text in texts)


def _records_span(ranked: list[Assessment], context: ScoringContext) -> tuple[int, int]:
    """The part of the text that is surely records, where "3 results" is just their wording."""
    if not ranked or ranked[0].score < _CONVINCING:
        return 0, 0
    rows = without_intruders(ranked[0].region, context).rows
    return rows[0][0].start, rows[-1][0].end


def _best(
    ranked: list[Assessment], statements: Statements, context: ScoringContext
) -> Assessment | None:
    count = leading_count(statements, context)

    def score(candidate: Assessment) -> float:
        return candidate.score * count_factor(candidate, count)

    lone = _lone_hits(ranked, count, context)
    if first := _first_hit(lone, count, context):
        # What comes with it and opens no record is its details, or the heading of its group.
        ranked = [each for each in ranked if not _is_beside(each, first, context)]
        lone = [each for each in lone if not _is_beside(each, first, context)]
    ranked = ranked + lone
    if not ranked:
        return None
    best = max(ranked, key=score)
    fuller = (
        other for other in ranked if _completes(other, best) and score(other) > 0.4 * score(best)
    )
    best = max(fuller, key=score, default=best)
    return replace(best, region=without_intruders(best.region, context))


def _first_hit(
    lone: list[Assessment], count: Count | None, context: ScoringContext
) -> Region | None:
    """The lone record right after the count, if its title links to it and has the query."""
    hits = (
        each.region
        for each in lone
        if count and _nearness(each.region, count) == 1 and _opens_records(each.region, context)
        if context.mentions_query(context.tree.text_of(each.region.titles[0]))
    )
    return min(hits, key=lambda region: region.start, default=None)


def _is_beside(other: Assessment, hit: Region, context: ScoringContext) -> bool:
    """Whether a region stands round a lone hit or after it, and is no list of hits itself."""
    region, title = other.region, hit.titles[0]
    if any(each.start < title.end and title.start < each.end for each in region.titles):
        return False
    if region.end <= hit.start or _opens_records(region, context):
        return False
    if len(region.rows) == 1:
        return _holds(region, hit)
    nodes = (node for row in region.rows[:5] for node in context.tree.nodes_of(row, 60))
    return not _is_marked(region) and not any(node.link for node in nodes)


def _opens_records(region: Region, context: ScoringContext) -> bool:
    """Whether a title of the region has a link, and not one to a search or an author."""
    inner = (node for title in region.titles[:5] for node in context.tree.nodes_of([title], 6))
    return any(
        node.link and not leads_elsewhere(node.link.element, context.tree.text_of(node.link))
        for node in inner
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
    follows = _nearness(candidate.region, count) * (1 if candidate.matching else 0.3)
    return float(fit ** min(count.weight / STRONG, 1) * factor(WEIGHTS.after_count, follows))


def _nearness(region: Region, count: Count) -> float:
    """1 for a region that follows the count at once, down to 0 for one far off or before it."""
    gap = region.start - count.offset
    return min(_LEAD / 2 / gap, 1.0) if 0 < gap < _NEAR else 0.0


def _lone_hits(
    lists: list[Assessment], count: Count | None, context: ScoringContext
) -> list[Assessment]:
    """The regions of one record that may compete with the page's lists."""
    tree = context.tree
    is_weak = not lists or lists[0].score < _CONVINCING
    is_unrelated = context.has_query and not (lists and lists[0].matching)
    is_one = count is not None and 1 in (count.value, len(count.shown or ()))
    if not (is_weak or is_unrelated or is_one):
        return []
    if (
        count
        and not is_one
        and lists
        and lists[0].score > _CONVINCING / 2
        and _is_marked(lists[0].region)
    ):
        return []
    listed = {
        title.start
        for other in lists[:5]
        if len(other.region.rows) > 2 and other.score > _PLAUSIBLE and not other.template
        for title in other.region.titles
    }
    after = list(regions_after(tree, count.offset)) if count else []
    if count and count.weight >= STRONG and is_one:
        found = _ranked(lone_regions(tree), context) + _ranked(after, context)
        return [
            each
            for each in found
            if not each.region.start <= count.offset < each.region.end
            and not _is_caption(each.region, context)
            and (
                each.matching or not context.has_query or each.region.titles[0].start not in listed
            )
        ]
    lone = _ranked(lone_regions(tree), context)
    hits = [each for each in lone if _is_lone_hit(each, lists, context)]
    if count is None:
        return hits
    # "1 job" proves nothing alone, and a larger total even less.
    alike = [each for each in lists if each.likeness > 0.5 and not is_one]
    counted = [
        each
        for each in lone + _ranked(after, context)
        if _may_be_counted(each, count, context)
        and each.region.titles[0].start not in listed
        and not any(_holds(o.region, each.region) and o.score > each.score / 3 for o in alike)
    ]
    if count.weight < STRONG:
        counted += hits
    doubt = factor(WEIGHTS.lone_of_many, not is_one)
    return [replace(each, score=each.score * doubt) for each in counted]


def _may_be_counted(lone: Assessment, count: Count, context: ScoringContext) -> bool:
    """Whether a region of one record stands where the count's records should, and is like one."""
    region = lone.region
    if region.start <= count.offset or context.is_echo(region) or _is_caption(region, context):
        return False
    is_linked = region.titles[0].link is not None
    if _nearness(region, count):
        return bool(lone.matching) or (is_linked and (count.value == 1 or not context.has_query))
    return is_linked and lone.score > _PLAUSIBLE and bool(lone.matching or not context.has_query)


def _holds(region: Region, lone: Region) -> bool:
    return region.start <= lone.titles[0].start < region.end


def _is_caption(region: Region, context: ScoringContext) -> bool:
    """Whether a lone title heads the search or a shelf, and is no record's."""
    title = region.titles[0]
    hints = wording_hints(context.tree.text_of(title))
    is_worded = not hints.isdisjoint({"about_search", "suggestions"})
    return not title.link and (is_worded or _heads_table(region, context))


def _heads_table(region: Region, context: ScoringContext) -> bool:
    """Whether a lone title is the page's own, over a table in whose rows the query stands."""
    title, tree = region.titles[0], context.tree
    if title.tag != "h1" or context.mentions_query(tree.text_of(title)):
        return False
    rows = (node for node in tree.nodes_of(region.rows[0]) if node.tag == "tr")
    return any(context.mentions_query(tree.text_of(r)) and column_headings(r.element) for r in rows)


def _completes(other: Assessment, best: Assessment) -> bool:
    """Whether `other` adds like records to `best`, which may be every second row or a column."""
    if len(other.region.rows) <= len(best.region.rows):
        return False
    if other.likeness < 0.7 * best.likeness:
        return _is_mixed_list(other, best)
    # The first few of a grouped list may all show the query, where the whole list does not.
    is_same_kind = len({(r[0].path, r[0].style) for r in other.region.rows}) == 1
    least = 0.3 if is_same_kind else 0.5
    if other.score / content(other.region) < least * best.score / content(best.region):
        return False
    is_inside = best.region.start <= other.region.start and other.region.end <= best.region.end
    if is_inside and other.region.titles[:-1] == best.region.titles and len(best.region.rows) > 2:
        return False  # it only cuts the last record in two
    starts = {title.start for title in other.region.titles}
    return all(title.start in starts for title in best.region.titles)


def _is_mixed_list(other: Assessment, best: Assessment) -> bool:
    """Whether `other` is a list of hits of several builds, and `best` those of one build."""
    titles, starts = other.region.titles, {title.start for title in best.region.titles}
    places = [at for at, title in enumerate(titles) if title.start in starts]
    if len(places) < len(starts) or places[-1] - places[0] < len(places):
        return False
    return other.matching >= max(best.matching, 0.9) and all(
        any(node.tag in HEADINGS for node in islice(title.lineage(), 2)) for title in titles
    )


def _is_lone_hit(candidate: Assessment, lists: list[Assessment], context: ScoringContext) -> bool:
    """Whether a region of one record is a hit, though the page does not count just one."""
    region = candidate.region
    if _is_caption(region, context):
        return False
    rivals = (other for other in lists[:3] if other.score > _PLAUSIBLE and not other.template)
    if context.is_echo(region) or any(region.titles[0] in r.region.titles for r in rivals):
        return False
    is_marked = _is_marked(region) or region.rows[0][0].tag == "article"
    if candidate.matching and any(
        "about_search" in wording_hints(x) for x in _lead(region, context)
    ):
        is_marked = is_marked or region.rows[0][0].element.find(".//a") is not None
    is_new = bool(context.other_answers) and not candidate.template
    return sum((is_marked, is_new, candidate.matching > 0)) > 1


def _lead(region: Region, context: ScoringContext) -> list[str]:
    """The two lines before the region."""
    return context.tree.text[max(region.start - _LEAD, 0) : region.start].strip().split("\n")[-2:]


def _is_marked(region: Region) -> bool:
    """Whether the markup presents the region as results, or as a table of data."""
    return placement(region) > 1 or bool(column_headings(region.rows[-1][0].element))


def _is_results(best: Assessment, count: Count | None, context: ScoringContext) -> bool:
    if count and count.weight >= STRONG:
        is_all = count.value == len(best.region.rows)
        return is_all or best.template < 1 or best.matching > 0.5 or best.score > _PLAUSIBLE / 10
    if not best.matching and placement(best.region) < 0.5:
        return False
    if best.template == 1:
        # The same records may answer several queries, but then they show their words.
        return best.matching > 0.5 and best.score > _PLAUSIBLE
    if count and count.value == len(best.region.rows) and (best.matching or not context.has_query):
        return True
    if count and _nearness(best.region, count):
        is_shelf = is_suggestion(context.tree, best.region.rows[0][0])
        if best.matching or (best.score > _PLAUSIBLE and not is_shelf):
            return True
    if context.has_query and not best.matching and not context.other_answers:
        return _may_hide_its_match(best, count, context)
    return best.score > _PLAUSIBLE / (1 + best.matching)


def _may_hide_its_match(best: Assessment, count: Count | None, context: ScoringContext) -> bool:
    """Whether records that do not show the query are results, and not what fills an empty page."""
    region, text = best.region, context.tree.text
    lead = _lead(region, context)
    if any("suggestions" in wording_hints(line) for line in lead):
        return False
    if count or _is_marked(region) or context.is_declared(region):
        return best.score > _CONVINCING / 2
    is_introduced = context.mentions_query(text[: region.end]) or any(
        "about_search" in wording_hints(line) for line in lead
    )
    return is_introduced and best.score > 0.75 * _CONVINCING


def _echoing(count: Count | None, statements: Statements, context: ScoringContext) -> Count | None:
    """A weakly worded count, if it names the query and no denial precedes it: "233 river jobs"."""
    if count is None or any(at < count.offset for at in statements.denials):
        return None
    return count if _wording_weight(count, context) >= STRONG else None


def _says_empty(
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
    if stated and (best.matching or best.score > _CONVINCING / 2):
        return False
    if best.score > _CONVINCING and (answers_query or not context.has_query):
        return any(0 <= start - at < _NEAR for at in denials)
    return bool(denials)


def _implies_empty(statements: Statements, context: ScoringContext) -> bool:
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


def _marked_count(region: Region, context: ScoringContext) -> Count | None:
    """The total in a wording that is unknown, if one element just above the records is named so."""
    tree, counts = context.tree, []
    for node in tree.nodes[: region.rows[0][0].index]:
        is_named = "count" in node.hints or node.element.get("role") == "status"
        if not is_named or not 0 <= region.start - node.end < _NEAR or node.size > _LEAD:
            continue
        if not _is_in_control(node):
            counts.append(bare_count(tree.text_of(node), node.start))
    found = {count.value: count for count in counts if count}
    only = found.popitem()[1] if len(found) == 1 else None
    return only if only and only.value >= len(region.rows) else None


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


def _best_count(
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
        line, others = context.tree.line_at(count.offset).strip(), context.other_answers
        is_standing = len(others) > 1 and all(line in lines for lines in others)
        if is_standing and count.kind == "exact" and count.value != size:
            return False
        return count.value >= 0.7 * size and (is_outside or count.weight > 5)

    best = max(filter(is_possible, statements.counts), key=weight, default=None)
    return best if best and weight(best) > 1 else None
