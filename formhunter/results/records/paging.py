"""Finding the link to the next result page."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from urllib.parse import urldefrag

from lxml.html import HtmlElement

from formhunter.common.text import Phrases, name_words, words
from formhunter.common.urls import resolve
from formhunter.common.word_lists import phrases, word_lists
from formhunter.page import Page
from formhunter.page.visible import text_of, walk_visible
from formhunter.results.model import Row
from formhunter.results.records.regions import Region
from formhunter.results.records.tree import VisibleNode, VisibleTree, element_hints
from formhunter.results.records.weights import WEIGHTS

_MAX_LABEL = 50
_FAR_ABOVE = 300
"""In characters of shown text."""
_NUMBER_BEFORE = re.compile(r"(?<![\d,.])(\d{1,5})\W{0,6}$")
_PAGE_LABEL = re.compile(r"\W{0,2}(\d{1,5})(?:\s?-\s?\d{1,5})?\W{0,2}")
_NEXT_NAME = re.compile(r"(?:\b|_)next(?:link|page|btn)?(?![a-z])|Next(?![a-z])")
_JUMP_NAME = re.compile(r"next[\W_]?(?:set|block|group|pages)", re.IGNORECASE)
_PARAMETER = re.compile(r"[?&;/]\W?(\w{1,20})=(\d{1,9})(?!\w)")
_CURRENT = re.compile("current|active|selected", re.IGNORECASE)

_Parameters = set[tuple[str, int]]


def next_page(page: Page, tree: VisibleTree, region: Region) -> str | None:
    """The address of the best-ranked link; of equals, the nearest to the end of the records."""
    urls = (_onward(page, href) for *_, href in sorted(_candidates(page, tree, region)))
    return next(filter(None, urls), None)


def may_offer_page(page: Page, rows: Sequence[Row]) -> bool:
    """Whether `next_page` has any link to choose from. This needs no tree of the page."""
    steps = _next_parameters(page.url, len(rows))
    listed = {link for row in rows[:-1] for part in row for link in part.iter("a")}
    return any(
        _weight(link, text_of(link)[: _MAX_LABEL + 1], steps) and offered_page(page, link)
        for link in reversed([*page.root.iter("a")])  # a pager is nearer to the end
        if link not in listed
    ) or any(map(_is_rel_next, page.root.iter("link")))


def offered_page(page: Page, link: HtmlElement) -> str | None:
    """The other page that a link leads to, unless it is disabled."""
    return None if _is_disabled(link) else _onward(page, link.get("href", ""))


def _onward(page: Page, href: str) -> str | None:
    url = None if href.strip()[:1] in ("", "#") else resolve(page.base_url, href, page.encoding)
    return url if url and urldefrag(url).url != urldefrag(page.url).url else None


def is_pager_caption(text: str) -> bool:
    """Whether the text is only "Previous", "Next page" or the like, with any page numbers."""
    said = words(re.sub(r"\d+", " ", text)) if len(text) <= _MAX_LABEL else []
    return all(_is_turn(word) or names_pages(word) for word in said) and any(map(_is_turn, said))


def _is_turn(word: str) -> bool:
    return any(phrases("paging", name).find(word) for name in ("next", "previous", "ends"))


def _candidates(page: Page, tree: VisibleTree, region: Region) -> Iterator[tuple[float, int, str]]:
    titles = {title.link for title in region.titles}
    first, last, end = region.rows[0][0].index, region.rows[-1][0].index, region.end
    steps = _next_parameters(page.url, len(region.rows))
    previous, above = None, []
    for node in tree.nodes:
        weight = 0.0
        if node.tag == "link" and _is_rel_next(node.element):
            weight, distance = WEIGHTS.next_in_head, 0
        elif node.link is node and node not in titles and not first <= node.index < last:
            text = tree.text_of(node, _MAX_LABEL + 1)
            weight = _weight(node.element, text, steps, _follows_current_page(tree, node, previous))
            if weight and _is_disabled(node.element):
                weight = 0
            distance, previous = abs(node.start - end), node
        if weight:
            found = -weight, distance, node.element.get("href", "")
            if weight == WEIGHTS.next_wording and region.start - node.end > _FAR_ABOVE:
                above.append(found)
            else:
                yield found
    # "More" in each of a site's menus leads to as many places. A pager leads to one.
    if len({href for *_, href in above}) == 1:
        yield from above


def _weight(link: HtmlElement, text: str, steps: _Parameters, is_due: bool = True) -> float:
    """How surely the link leads on. `is_due` says whether its number, if it shows one, is next."""
    if _is_rel_next(link):
        return WEIGHTS.next_rel
    weight = _weight_of_looks(link, text, is_due)
    if weight or len(text) >= _MAX_LABEL / 2:
        return weight
    return WEIGHTS.next_parameter * (not steps.isdisjoint(_parameters(link.get("href", ""))))


def _weight_of_looks(link: HtmlElement, text: str, is_due: bool) -> float:
    shown = (element for step, element, _ in walk_visible([link]) if step == "open")
    parts = list(islice(shown, 4)) if len(link) else [link]
    labels = [part.get(name) for part in parts for name in ("aria-label", "title", "alt")]
    if any(phrases("paging", "jumps").find(label) for label in (text, *labels) if label):
        # It may be the only way on. The pager then works out the page that it skips.
        return WEIGHTS.next_arrow / 4 * any(_wording()[0].find(t) for t in (text, *labels) if t)
    if any(says_next(label) for label in (text, *labels) if label):
        return 0 if phrases("paging", "previous").find(text) else WEIGHTS.next_wording
    if _PAGE_LABEL.fullmatch(text):
        return WEIGHTS.next_number * is_due
    if len(text) > _MAX_LABEL / 2:
        return 0
    named = [link] if any(map(str.isalpha, text)) else [*parts, *islice(link.iterancestors(), 1)]
    names = (each.get(name, "")[-80:] for each in named for name in ("class", "id", "src"))
    if is_named_next(" ".join(names)):
        return WEIGHTS.next_name
    arrows = word_lists("paging")["arrows"]
    return (
        WEIGHTS.next_arrow * (1 - arrows.index(text) / (2 * len(arrows))) if text in arrows else 0
    )


def _parameters(url: str) -> _Parameters:
    pairs = _PARAMETER.findall(url[:2000])
    return {(_role_name(name), int(value)) for name, value in pairs}


def _role_name(parameter: str) -> str:
    """A parameter's name, as the word lists have it: `resultStart` and `start_at` are `start`.

    A part of the name will do, since the link's value must also be that of the next page.
    """
    offsets = word_lists("paging")["parameters"]["offset"]
    return next((word for word in name_words(parameter) if word in offsets), parameter.lower())


def _next_parameters(url: str, size: int) -> _Parameters:
    """The parameters that the next page's address may have, whatever its link says."""
    names = word_lists("paging")["parameters"]
    here = dict(_parameters(url))
    # A lone `p=2` is as often an item's number as a page's.
    steps = {(name, here.get(name, 1) + 1) for name in names["page"] if name in here or name != "p"}
    steps |= {(name, here.get(name, 0) + size) for name in names["offset"]}
    return steps | {(name, size + 1) for name in names["offset"] if name not in here}


def _is_rel_next(link: HtmlElement) -> bool:
    return "next" in link.get("rel", "").lower().split()


def is_pager_row(row: HtmlElement) -> bool:
    """Whether an element in the markup of a record only holds the pager, as a grid's row may."""
    if row.tag == "tr" and len(row) != 1:
        return False
    text = " ".join(islice(row.itertext(), 200))
    numbers = [int(number) for number in re.findall(r"\d{1,9}", text)]
    is_counting = any(later == number + 1 for number, later in pairwise(numbers))
    loads = any("hx-" in name for each in islice(row.iter(), 5) for name in each.attrib)
    if loads and row.find(".//a[@href]") is None and (row.tag == "tr" or len(row) == 0):
        return True
    is_wide = row.tag == "tr" and row[0].get("colspan", "1") != "1"
    if not (is_wide or is_counting):
        return False
    said = [word for word in words(text) if not word.isdecimal()]
    if not is_wide:
        return not said and row.find(".//a") is not None
    ways = (_wording()[0], phrases("paging", "previous"), phrases("paging", "ends"))
    found = " ".join(match for each in ways for match in each.find_in_words(said)).split()
    is_worded = all(word in _wording()[1] or any(part in word for part in found) for word in said)
    has_controls = len(row.xpath(".//a | .//input | .//button")) > 1
    return (is_worded and bool(found or is_counting or not numbers)) or (
        is_counting and has_controls and len(said) < 6
    )


def is_named_next(names: str) -> bool:
    """Whether the names that a control has in the code call it the way to the next page."""
    return bool(_NEXT_NAME.search(names)) and not _JUMP_NAME.search(names)


def names_pages(text: str) -> bool:
    """Whether a caption or a name speaks of a page, or of results."""
    return bool(phrases("paging", "page_words").find(text))


def leads_elsewhere(label: str) -> bool:
    """Whether a pager's caption offers an earlier page, or one past the next."""
    return any(phrases("paging", name).find(label) for name in ("previous", "jumps"))


def says_more(label: str) -> bool:
    """Whether a button's caption offers further records. On a link, "More" opens just anything."""
    more = {word for entry in word_lists("scripted")["more"] for word in words(entry)}
    beside = {*_wording()[1], *words(" ".join(word_lists("scripted")["beside"]))}
    said = {word for word in words(label[: 2 * _MAX_LABEL]) if not word.isdecimal()}
    is_more = bool(said & more) and said <= more | beside and not leads_elsewhere(label)
    return is_more or says_next(label)


def says_next(label: str) -> bool:
    """Whether a caption offers the next page or further records, and not a set of pages."""
    onward, beside = _wording()
    found = [] if len(label) > _MAX_LABEL else [w for w in words(label) if not w.isdecimal()]
    if not (matches := onward.find_in_words(found)) or phrases("paging", "jumps").find(label):
        return False
    own = " ".join(matches).split()
    return all(word in beside or any(part in word for part in own) for word in found)


def _follows_current_page(
    tree: VisibleTree, link: VisibleNode, previous: VisibleNode | None
) -> bool:
    if not (label := _PAGE_LABEL.fullmatch(tree.text_of(link, _MAX_LABEL + 1))):
        return False
    number = int(label[1])
    before = _NUMBER_BEFORE.search(tree.text[max(link.start - 14, 0) : link.start])
    if not before or int(before[1]) != number - 1 or number < 2:
        return False
    if previous is None or previous.end <= link.start - len(before[0]):
        return True
    return previous.element.get("href") in ("", "#") or any(
        node.element.get("aria-current") or _CURRENT.search(node.element.get("class", ""))
        for node in islice(previous.lineage(), 2)
        if node is not link.parent
    )


def _is_disabled(link: HtmlElement) -> bool:
    return any(
        "disabled" in element.get("class", "").lower()
        or element.get("aria-disabled") == "true"
        or "promotion" in element_hints(str(element.tag), dict(element.items()))
        for element in (link, *islice(link.iterancestors(), 1))
    )


@cache
def _wording() -> tuple[Phrases, frozenset[str]]:
    lists = word_lists("paging")
    return Phrases(lists["next"]), frozenset(words(" ".join(lists["beside"])))
