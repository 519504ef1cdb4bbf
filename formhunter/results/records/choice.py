"""Choosing a page's result region, or none, after Jou, Chang, Cheng and Shih."""

from dataclasses import dataclass, replace
from itertools import islice

from formhunter.page.visible import HEADINGS
from formhunter.results.model import TotalKind
from formhunter.results.records.hit_count import STRONG, Count, Statements, read_statements
from formhunter.results.records.intruders import without_intruders
from formhunter.results.records.lone_hits import first_hit, is_beside, lone_hits
from formhunter.results.records.ranking import (
    CONVINCING,
    PLAUSIBLE,
    is_marked_as_results,
    lines_before,
    ranked_regions,
)
from formhunter.results.records.regions import Region, repeated_regions
from formhunter.results.records.scoring import (
    Assessment,
    ScoringContext,
    content,
    is_suggestion,
    placement,
)
from formhunter.results.records.totals import (
    best_count,
    count_factor,
    echoing_count,
    implies_empty,
    leading_count,
    marked_count,
    nearness,
    says_empty,
)
from formhunter.results.records.tree import wording_hints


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
    ranked = ranked_regions(repeated_regions(context.tree), context)
    statements = read_statements(context.tree.text, context.query, *_records_span(ranked, context))
    best = _best(ranked, statements, context)
    count = best_count(statements, best.region if best else None, context)
    stated = count if count and count.weight >= STRONG else None
    if says_empty(statements, stated or echoing_count(count, statements, context), best, context):
        return RegionChoice(total=0 if stated and not stated.value else None, says_empty=True)
    if not count and not (best and best.matching) and implies_empty(statements, context):
        return RegionChoice(says_empty=True)
    if best is None or not _is_results(best, count, context):
        return RegionChoice(total=stated.value if stated else None)
    confidence = round(best.score / (best.score + CONVINCING / 2), 2)
    count = count or marked_count(best.region, context)
    if not (count := statements.bounded(count)) or not count.value:
        return RegionChoice(best.region, confidence=confidence)
    first_row = count.shown[0] if count.shown else None
    return RegionChoice(best.region, count.value, False, confidence, count.kind, first_row)


def _records_span(ranked: list[Assessment], context: ScoringContext) -> tuple[int, int]:
    """The part of the text that is surely records, where "3 results" is just their wording."""
    if not ranked or ranked[0].score < CONVINCING:
        return 0, 0
    rows = without_intruders(ranked[0].region, context).rows
    return rows[0][0].start, rows[-1][0].end


def _best(
    ranked: list[Assessment], statements: Statements, context: ScoringContext
) -> Assessment | None:
    count = leading_count(statements, context)

    def score(candidate: Assessment) -> float:
        return candidate.score * count_factor(candidate, count)

    lone = lone_hits(ranked, count, context)
    if first := first_hit(lone, count, context):
        # What comes with it and opens no record is its details, or the heading of its group.
        ranked = [each for each in ranked if not is_beside(each, first, context)]
        lone = [each for each in lone if not is_beside(each, first, context)]
    ranked = ranked + lone
    if not ranked:
        return None
    best = max(ranked, key=score)
    fuller = (
        other for other in ranked if _completes(other, best) and score(other) > 0.4 * score(best)
    )
    best = max(fuller, key=score, default=best)
    return replace(best, region=without_intruders(best.region, context))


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


def _is_results(best: Assessment, count: Count | None, context: ScoringContext) -> bool:
    if count and count.weight >= STRONG:
        is_all = count.value == len(best.region.rows)
        return is_all or best.template < 1 or best.matching > 0.5 or best.score > PLAUSIBLE / 10
    if not best.matching and placement(best.region) < 0.5:
        return False
    if best.template == 1:
        # The same records may answer several queries, but then they show their words.
        return best.matching > 0.5 and best.score > PLAUSIBLE
    if count and count.value == len(best.region.rows) and (best.matching or not context.has_query):
        return True
    if count and nearness(best.region, count):
        is_shelf = is_suggestion(context.tree, best.region.rows[0][0])
        if best.matching or (best.score > PLAUSIBLE and not is_shelf):
            return True
    if context.has_query and not best.matching and not context.comparison.has_others():
        return _may_hide_its_match(best, count, context)
    return best.score > PLAUSIBLE / (1 + best.matching)


def _may_hide_its_match(best: Assessment, count: Count | None, context: ScoringContext) -> bool:
    """Whether records that do not show the query are results, and not what fills an empty page."""
    region, text = best.region, context.tree.text
    lead = lines_before(region, context)
    if any("suggestions" in wording_hints(line) for line in lead):
        return False
    if count or is_marked_as_results(region) or context.is_declared(region):
        return best.score > CONVINCING / 2
    is_introduced = context.mentions_query(text[: region.end]) or any(
        "about_search" in wording_hints(line) for line in lead
    )
    return is_introduced and best.score > 0.75 * CONVINCING
