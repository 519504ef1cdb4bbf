"""Selectors for what the record finder saw in several answers."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Literal

from lxml.html import HtmlElement

from formhunter.page import Page
from formhunter.recipes.model import HtmlLayout, JsonLayout, Layout, StaleRecipeError
from formhunter.recipes.reading import MAX_COUNT_TEXT, document_of, records_by_layout, stated_total
from formhunter.recipes.xpaths import page_paths, record_paths, select
from formhunter.results.model import Record, ResultPage
from formhunter.results.records.bylines import before_bylines
from formhunter.results.records.embedded import SCRIPT
from formhunter.results.records.finder import markup_page
from formhunter.results.records.hit_count import read_statements
from formhunter.results.records.reading import has_rank, past_numbers
from formhunter.results.records.tree import tree_of

GOOD_AGREEMENT = 0.9
_MAX_ROWS = 100
_MAX_LAYOUTS = 3

_Reader = Callable[[Layout, Page], tuple[Record, ...]]


@dataclass(frozen=True, slots=True)
class Example:
    """A probe's result page, from which a layout is learned."""

    page: Page
    query: str
    result_page: ResultPage


def learn_layouts(examples: Sequence[Example], empty: Sequence[Page]) -> tuple[Layout, ...]:
    """One layout for all the answers if that will do, else one for each kind of answer."""
    if not examples:
        return ()
    read = cache(_read)

    def reads(layout: Layout, example: Example) -> bool:
        return agreement(read(layout, example.page), example.result_page.records) >= GOOD_AGREEMENT

    if (shared := _layout(examples, empty, read)) and all(reads(shared, e) for e in examples):
        return (shared,)
    layouts: list[Layout] = []
    for example in sorted(examples, key=lambda each: -len(each.result_page.records)):
        is_read = any(reads(layout, example) for layout in layouts)
        if not is_read and (layout := _layout([example], empty, read)):
            layouts.append(layout)
    return tuple(layouts[:_MAX_LAYOUTS])


def agreement(read: Sequence[Record], expected: Sequence[Record]) -> float:
    """The F measure of their titles, ranks and bylines aside."""
    one, other = (
        Counter(before_bylines(past_numbers(r.title)) for r in records)
        for records in (read, expected)
    )
    return 2 * (one & other).total() / max(len(read) + len(expected), 1)


def learn_total(examples: Sequence[Example]) -> str | None:
    counted = [e for e in examples if e.result_page.total and e.result_page.rows]
    if not counted:
        return None
    best = max(counted, key=lambda example: example.result_page.total or 0)
    for element in islice(_stating_total(best), 5):
        for path in page_paths([element]):
            is_single = len(select(best.page.root, path)) <= 2
            if is_single and all(
                stated_total(e.page, path, e.query) == e.result_page.total for e in counted
            ):
                return path
    return None


def _stating_total(example: Example) -> list[HtmlElement]:
    """The elements outside the records that state the total: the plainest, then the smallest."""
    tree, total = tree_of(example.page.root), example.result_page.total
    inside = {node for row in example.result_page.rows for part in row for node in part.iter()}
    ranked = []
    for node in tree.nodes:
        if node.end - node.start >= MAX_COUNT_TEXT or node.element in inside:
            continue
        text = tree.text_of(node)
        if str(total) in "".join(filter(str.isdecimal, text)):
            counts = read_statements(text, example.query).counts
            if weight := max((c.weight for c in counts if c.value == total), default=0):
                ranked.append((-weight, len(text), -node.index))
    return [tree.nodes[-index].element for *_, index in sorted(ranked)]


def _layout(examples: Sequence[Example], empty: Sequence[Page], read: _Reader) -> Layout | None:
    result_page = max((e.result_page for e in examples), key=lambda each: len(each.records))
    if result_page.title_key:
        if result_page.json_path[:1] == (SCRIPT,):
            keys = result_page.json_path[1:]
            return JsonLayout(kind="script", path=keys, title_key=result_page.title_key)
        kind: Literal["json", "item_list"] = "json"
        if document_of(examples[0].page) is None:
            kind = "item_list"
        return JsonLayout(kind=kind, path=result_page.json_path, title_key=result_page.title_key)
    placed = [
        (row, head, title)
        for each in (example.result_page for example in examples)
        for row, title in islice(zip(each.rows, each.title_elements, strict=True), _MAX_ROWS)
        for head in row
        if head is title or head in title.iterancestors()
    ]
    if not (titles := record_paths([(head, title) for _, head, title in placed])):
        return None
    links = record_paths([(head, a) for _, head, title in placed for a in _link(head, title)])
    best, best_score = None, 0.0
    pages = [*(example.page for example in examples), *empty]
    for path in _distinct(page_paths([head for _, head, _ in placed]), pages):
        layout = HtmlLayout(
            record=path,
            titles=tuple(titles),
            link=links[0] if links else None,
            before=min(40, max(row.index(head) for row, head, _ in placed)),
            after=min(40, max(len(row) - 1 - row.index(head) for row, head, _ in placed)),
            headings=result_page.headings,
            ranked=_ranked([example.result_page for example in examples]),
            signed=result_page.is_signed,
        )
        score = sum(agreement(read(layout, e.page), e.result_page.records) for e in examples)
        score -= 0.05 * any(read(layout, page) for page in empty)
        if score > best_score:
            best, best_score = layout, score
        if score == len(examples):
            break
    return best


def _distinct(paths: Iterable[str], pages: Sequence[Page]) -> Iterator[str]:
    """The paths, less those that select in these pages what an earlier one does."""
    roots, seen = [markup_page(page).root for page in pages], set()
    for path in dict.fromkeys(paths):
        if (selected := tuple(e for root in roots for e in select(root, path))) not in seen:
            seen.add(selected)
            yield path


def _ranked(result_pages: Sequence[ResultPage]) -> bool | None:
    is_shown = any(result_page.is_ranked for result_page in result_pages)
    others = (record for each in result_pages if not each.is_ranked for record in each.records)
    if not all(has_rank(record.title) for record in others):
        return False
    return True if is_shown else None


def _link(head: HtmlElement, title: HtmlElement) -> list[HtmlElement]:
    links = (*title.iter("a"), *title.iterancestors("a"), *head.iter("a"))
    inside = (a for a in links if a.get("href") and (a is head or head in a.iterancestors()))
    return list(islice(inside, 1))


def _read(layout: Layout, page: Page) -> tuple[Record, ...]:
    try:
        return records_by_layout(page, layout)
    except StaleRecipeError:
        return ()
