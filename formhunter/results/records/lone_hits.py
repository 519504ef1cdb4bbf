"""Telling a single hit from the rest of a page, where no repetition shows it."""

from dataclasses import replace

from formhunter.results.records.hit_count import STRONG, Count
from formhunter.results.records.links import leads_elsewhere
from formhunter.results.records.ranking import (
    CONVINCING,
    PLAUSIBLE,
    is_marked_as_results,
    lines_before,
    ranked_regions,
)
from formhunter.results.records.regions import Region, lone_regions, regions_after
from formhunter.results.records.scoring import Assessment, ScoringContext
from formhunter.results.records.tables import column_headings
from formhunter.results.records.totals import nearness
from formhunter.results.records.tree import wording_hints
from formhunter.results.records.weights import WEIGHTS, factor


def lone_hits(
    lists: list[Assessment], count: Count | None, context: ScoringContext
) -> list[Assessment]:
    """The regions of one record that may compete with the page's lists."""
    tree = context.tree
    is_weak = not lists or lists[0].score < CONVINCING
    is_unrelated = context.has_query and not (lists and lists[0].matching)
    is_one = count is not None and 1 in (count.value, len(count.shown or ()))
    if not (is_weak or is_unrelated or is_one):
        return []
    if (
        count
        and not is_one
        and lists
        and lists[0].score > CONVINCING / 2
        and is_marked_as_results(lists[0].region)
    ):
        return []
    listed = {
        title.start
        for other in lists[:5]
        if len(other.region.rows) > 2 and other.score > PLAUSIBLE and not other.template
        for title in other.region.titles
    }
    after = list(regions_after(tree, count.offset)) if count else []
    if count and count.weight >= STRONG and is_one:
        found = ranked_regions(lone_regions(tree), context) + ranked_regions(after, context)
        return [
            each
            for each in found
            if not each.region.start <= count.offset < each.region.end
            and not _is_caption(each.region, context)
            and (
                each.matching or not context.has_query or each.region.titles[0].start not in listed
            )
        ]
    lone = ranked_regions(lone_regions(tree), context)
    hits = [each for each in lone if _is_lone_hit(each, lists, context)]
    if count is None:
        return hits
    # "1 job" proves nothing alone, and a larger total even less.
    alike = [each for each in lists if each.likeness > 0.5 and not is_one]
    counted = [
        each
        for each in lone + ranked_regions(after, context)
        if _may_be_counted(each, count, context)
        and each.region.titles[0].start not in listed
        and not any(_holds(o.region, each.region) and o.score > each.score / 3 for o in alike)
    ]
    if count.weight < STRONG:
        counted += hits
    doubt = factor(WEIGHTS.lone_of_many, not is_one)
    return [replace(each, score=each.score * doubt) for each in counted]


def first_hit(
    lone: list[Assessment], count: Count | None, context: ScoringContext
) -> Region | None:
    """The lone record right after the count, if its title links to it and has the query."""
    hits = (
        each.region
        for each in lone
        if count and nearness(each.region, count) == 1 and _opens_records(each.region, context)
        if context.mentions_query(context.tree.text_of(each.region.titles[0]))
    )
    return min(hits, key=lambda region: region.start, default=None)


def is_beside(other: Assessment, hit: Region, context: ScoringContext) -> bool:
    """Whether a region stands round a lone hit or after it, and is no list of hits itself."""
    region, title = other.region, hit.titles[0]
    if any(each.start < title.end and title.start < each.end for each in region.titles):
        return False
    if region.end <= hit.start or _opens_records(region, context):
        return False
    if len(region.rows) == 1:
        return _holds(region, hit)
    nodes = (node for row in region.rows[:5] for node in context.tree.nodes_of(row, 60))
    return not is_marked_as_results(region) and not any(node.link for node in nodes)


def _opens_records(region: Region, context: ScoringContext) -> bool:
    """Whether a title of the region has a link, and not one to a search or an author."""
    inner = (node for title in region.titles[:5] for node in context.tree.nodes_of([title], 6))
    return any(
        node.link and not leads_elsewhere(node.link.element, context.tree.text_of(node.link))
        for node in inner
    )


def _may_be_counted(lone: Assessment, count: Count, context: ScoringContext) -> bool:
    """Whether a region of one record stands where the count's records should, and is like one."""
    region = lone.region
    if region.start <= count.offset or context.is_echo(region) or _is_caption(region, context):
        return False
    is_linked = region.titles[0].link is not None
    if nearness(region, count):
        return bool(lone.matching) or (is_linked and (count.value == 1 or not context.has_query))
    return is_linked and lone.score > PLAUSIBLE and bool(lone.matching or not context.has_query)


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


def _is_lone_hit(candidate: Assessment, lists: list[Assessment], context: ScoringContext) -> bool:
    """Whether a region of one record is a hit, though the page does not count just one."""
    region = candidate.region
    if _is_caption(region, context):
        return False
    rivals = (other for other in lists[:3] if other.score > PLAUSIBLE and not other.template)
    if context.is_echo(region) or any(region.titles[0] in r.region.titles for r in rivals):
        return False
    is_marked = is_marked_as_results(region) or region.rows[0][0].tag == "article"
    if candidate.matching and any(
        "about_search" in wording_hints(x) for x in lines_before(region, context)
    ):
        is_marked = is_marked or region.rows[0][0].element.find(".//a") is not None
    is_new = context.comparison.has_others() and not candidate.template
    return sum((is_marked, is_new, candidate.matching > 0)) > 1
