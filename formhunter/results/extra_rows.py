"""Leaving out the rows that a site lists among its hits: paid, pinned and suggested ones.

They have the markup of hits, so a recipe's selectors find them. A count that fits decides. Without
one, a row must stand apart, by a badge, a heading or its place, and must not answer the query.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from formhunter.common.text import mentions
from formhunter.common.urls import host_of
from formhunter.page.between import lines_between
from formhunter.results.model import Record, ResultPage
from formhunter.results.records.intruders import is_paid_label, is_promoted, may_be_promoted
from formhunter.results.records.regions import row_end
from formhunter.results.records.tree import VisibleNode, VisibleTree, tree_of, wording_hints
from formhunter.results.shown_records import local_part, matching_share, words_shown

_NEARLY_ALL = 0.8
_MAX_GROUPS = 4
"""A list that is broken by more headings is sorted under them."""
_MAX_PINNED = 5


def only_hits(
    result_page: ResultPage, query: str, pinned: Collection[str] = (), sold: Collection[str] = ()
) -> ResultPage:
    """The result page without its extra rows.

    `pinned` are the titles of plain rows that the source shows whatever is asked. `sold` are those
    of promoted rows that are known to come on top of the hits.
    """
    records, count = result_page.records, _rows_due(result_page)
    places = set(range(len(records)))
    if boxed := _boxed(result_page, pinned):
        return only_hits(with_rows(result_page, places - boxed), query, (), sold)
    if not records or (count == len(records) and not sold):
        return result_page
    promoted = promoted_rows(result_page)
    if known := {at for at in promoted if records[at].title in sold}:
        return only_hits(with_rows(result_page, places - known), query, pinned, sold)
    if count == len(records):
        return result_page
    answering = {at for at in places if _answers(records[at], query)}
    apart = _under_other_headings(result_page, answering, count)
    fixed = {at for at in _edges(records, pinned) if records[at].title in pinned}
    for extra in (promoted, apart, fixed, promoted | apart | fixed, set(odd_rows(records, query))):
        if extra and len(places - extra) == count:
            return with_rows(result_page, places - extra)
    plain = places - promoted - apart - fixed
    shows_match = bool(plain) and len(answering & plain) >= _NEARLY_ALL * len(plain)
    extra = apart | (fixed - answering)
    if shows_match or sold:
        extra |= promoted - answering
    listed = {(records[at].title, records[at].url) for at in plain if records[at].url}
    kinds = {_kind_of_link(url) for _, url in listed if promoted or fixed}
    for at in promoted | fixed:
        is_foreign = len(kinds) == 1 < len(listed) and _kind_of_link(records[at].url) not in kinds
        if is_foreign or (records[at].title, records[at].url) in listed:
            extra.add(at)
    return with_rows(result_page, places - extra)


def promoted_rows(result_page: ResultPage) -> set[int]:
    """The places of the records that are marked as paid for."""
    if not result_page.rows:
        return {at for at, record in enumerate(result_page.records) if _is_flagged(record)}
    if not any(map(may_be_promoted, result_page.rows)):
        return set()
    tree, rows = _shown_rows(result_page)
    return {at for at, row in enumerate(rows) if is_promoted(row, tree)}


def sold_titles(lists: Sequence[tuple[str, ResultPage]]) -> set[str]:
    """The titles of the promoted rows that these queries show to come on top of the hits."""
    shown: Counter[str] = Counter()
    ignoring, sold = set(), set()
    for query, listed in dict(lists).items():
        promoted = promoted_rows(listed)
        plain = [record for at, record in enumerate(listed.records) if at not in promoted]
        paid = [listed.records[at] for at in promoted]
        shown.update({record.title for record in paid})
        unrelated = {record.title for record in paid if not _answers(record, query)}
        ignoring |= unrelated
        if matching_share(plain, query) == 1 and not is_all_counted(listed):
            sold |= unrelated
    return sold | {title for title in ignoring if shown[title] > 1}


def is_all_counted(result_page: ResultPage) -> bool:
    """Whether the count shows that each row is a hit. With a next page, it fits only by chance."""
    return result_page.total == len(result_page.records) and not result_page.next_url


def counted_titles(lists: Sequence[ResultPage], pinned: Collection[str]) -> set[str]:
    """The titles that a count shows to be hits, although they may seem to be pinned."""
    return {
        record.title
        for listed in lists
        if is_all_counted(listed) and not _boxed(listed, pinned)
        for record in listed.records
    }


def odd_rows(records: Sequence[Record], query: str) -> list[int]:
    """The places of the rows at either end that ignore the query, if all between mention it."""
    answering = [at for at, record in enumerate(records) if _answers(record, query)]
    if not answering or answering[-1] - answering[0] >= len(answering):
        return []
    return [*range(answering[0]), *range(answering[-1] + 1, len(records))]


def pinned_titles(answers: Sequence[tuple[str, Sequence[Record]]]) -> set[str]:
    """The titles that the answers to all these queries have at one place, and that most ignore."""
    if len({query for query, _ in answers}) < 2:
        return set()
    pinned = set()
    for lists in ([found for _, found in answers], [found[::-1] for _, found in answers]):
        for row in list(zip(*lists, strict=False))[:_MAX_PINNED]:
            if len({record.title for record in row}) > 1:
                break
            if 2 * sum(_answers(row[0], query) for query, _ in answers) < len(answers):
                pinned.add(row[0].title)
    # Where hits need not show why they match, these may be hits of every query.
    others = [(query, [r for r in found if r.title not in pinned]) for query, found in answers]
    unexplained = sum(matching_share(found, query) < _NEARLY_ALL for query, found in others)
    return pinned if unexplained < 2 else set()


def with_rows(result_page: ResultPage, places: Collection[int]) -> ResultPage:
    """The result page with only the records at these places."""
    kept = sorted(places)
    shown = kept if result_page.rows else []
    return replace(
        result_page,
        records=tuple(result_page.records[at] for at in kept),
        rows=tuple(result_page.rows[at] for at in shown),
        title_elements=tuple(result_page.title_elements[at] for at in shown),
        says_empty=result_page.says_empty or not (kept or result_page.total),
    )


def _answers(record: Record, query: str) -> bool:
    return bool(query) and mentions(words_shown(record), query)


def _rows_due(result_page: ResultPage) -> int | None:
    """How many hits the page has by its own account."""
    if result_page.last_row and result_page.first_row:
        return result_page.last_row - result_page.first_row + 1
    if result_page.next_url and result_page.total == len(result_page.records):
        return None  # the extra rows may be as many as the hits on later pages
    return result_page.total if result_page.total_kind == "exact" else None


def _edges(records: Sequence[Record], pinned: Collection[str]) -> list[int]:
    """The places of the pinned rows that begin and end the list, each title once."""
    places = range(len(records))
    ends = (
        takewhile(lambda at: records[at].title in pinned, way) for way in (places, places[::-1])
    )
    return list(
        {records[at].title: at for at in reversed([at for end in ends for at in end])}.values()
    )


def _boxed(result_page: ResultPage, pinned: Collection[str]) -> set[int]:
    """The places of the pinned rows, if they have a box of their own beside that of the hits.

    They are there whatever is asked, so neither the query nor the count speaks for them.
    """
    fixed = set(_edges(result_page.records, pinned))
    if not (fixed and result_page.rows):
        return set()
    boxes = [row[0].getparent() for row in result_page.rows]
    lists = {box for at, box in enumerate(boxes) if at not in fixed}
    is_apart = len(lists) == 1 and lists.isdisjoint(boxes[at] for at in fixed)
    # Where each row has a wrapper, none is a box.
    return fixed if is_apart and len(set(boxes)) < len(boxes) else set()


def _kind_of_link(url: str | None) -> tuple[str | None, str]:
    """A link's host, and its first folder if it has one."""
    folder, slash, _ = local_part(url or "")[1:].partition("?")[0].partition("/")
    return host_of(url or ""), folder if slash else ""


def _is_flagged(record: Record) -> bool:
    """Whether a JSON record has a member such as `"is_sponsored": true` or `"type": "ad"`."""
    return any(
        is_paid_label(name.removeprefix("is") if value == "true" else str(value)[:30])
        for name, value in record.fields.items()
    )


def _shown_rows(result_page: ResultPage) -> tuple[VisibleTree, list[list[VisibleNode]]]:
    tree = tree_of(result_page.rows[0][0].getroottree().getroot())
    nodes = {node.element: node for node in tree.nodes}
    return tree, [[nodes[part] for part in row if part in nodes] for row in result_page.rows]


def _under_other_headings(
    result_page: ResultPage, answering: set[int], count: int | None
) -> set[int]:
    """The places of the rows that a heading sets apart from the hits."""
    between = (lines_between(one[-1], other[0]) for one, other in pairwise(result_page.rows))
    if not any(any(map(str.isalpha, line)) for lines in between for line in lines):
        return set()
    tree, rows = _shown_rows(result_page)
    ends = [max(rows[0][0].start - 200, 0), *map(row_end, rows)]
    gaps = [tree.text[end : row[0].start].strip() for end, row in zip(ends, rows, strict=False)]
    starts = [0, *(at for at in range(1, len(rows)) if any(map(str.isalpha, gaps[at])))]
    if not 1 < len(starts) <= _MAX_GROUPS:
        return set()
    groups = [range(*pair) for pair in pairwise([*starts, len(rows)])]

    def share(group: range) -> float:
        return len(answering.intersection(group)) / len(group)

    def is_announced(group: range) -> bool:
        lines = gaps[group[0]].split("\n")[-2:]
        return any("suggestions" in wording_hints(line) or is_paid_label(line) for line in lines)

    main = max(groups, key=lambda each: (len(each) == count, not is_announced(each), share(each)))

    def is_apart(group: range) -> bool:
        is_own_list = rows[group[0]][0].parent is not rows[main[0]][0].parent
        ignores_query = share(main) >= _NEARLY_ALL and share(group) < 0.5
        if len(main) == count:  # unless that is only the count of one section
            return share(group) < 1 or is_announced(group)
        if is_announced(group):
            return ignores_query or (is_own_list and (group[0] > main[0] or share(group) < 1))
        return ignores_query and "about_search" not in wording_hints(gaps[group[0]][-200:])

    return {at for group in groups if group is not main and is_apart(group) for at in group}
