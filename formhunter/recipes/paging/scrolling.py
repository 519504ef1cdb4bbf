"""Infinite scroll and "load more" without a browser: the request, and the bare rows it brings."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from itertools import dropwhile, islice, pairwise
from urllib.parse import parse_qsl, urlsplit

from lxml import etree
from lxml.html import HtmlElement, tostring

from formhunter.common.text import name_words, words
from formhunter.common.urls import resolve, site_of
from formhunter.forms import encode
from formhunter.forms.submission import URLENCODED
from formhunter.page import Page
from formhunter.page.links import caption_of
from formhunter.prequery.gate.pagers import PagerEvidence, check_pager
from formhunter.recipes.model import Layout, StaleRecipeError
from formhunter.recipes.paging.parameters import asks_next, counts_of, is_cursor_name
from formhunter.recipes.paging.placement import asks_page, explained, is_short, text_to_rows
from formhunter.recipes.paging.steps import Position, Step
from formhunter.recipes.reading import read_by_layouts
from formhunter.results.model import Answer, ResultPage, Row
from formhunter.results.records.documents import bare_json, markup_in, read_json
from formhunter.results.records.paging import leads_elsewhere, says_more

_ADDRESS_NAME = re.compile(r"(?:data-)?hx-(?:get|post)|(?:data|ic|up)-[\w-]+")
_ADDRESS = re.compile(r"(?:https?://|[/?])\S*|[\w./-]+\?\S+")
_ONWARD = frozenset({"next", "more", "loadmore", "infinite", "pagination", "pager"})
_OTHER_WAYS = frozenset({"prev", "previous", "first", "last"})
_IN_VIEW = re.compile("revealed|intersect|scroll|lazy")
_WHOLE_PAGE = re.compile(r"<(?:html|body|!doctype)\b", re.IGNORECASE)
_WRAPPERS = ("turbo-stream", "template")
_MAX_WRAPPERS = 4


def script_step(at: Position, query_fields: frozenset[str], size: int | None = None) -> Step | None:
    """The request that an element at the end of the list holds for the page's script.

    `size` is that of a full page, if known.
    """
    page, rows = at.answer.page, at.result_page.rows
    if not rows:
        return None
    root = rows[0][0].getroottree().getroot()  # not the page's, if JSON has carried the rows
    holders = [found for each in root.iter("*") if (found := _address_in(page, each))]
    # What every record has is about that record.
    uses = Counter(re.sub(r"\d+", "", url) for *_, url in holders)
    near = {*islice(rows[-1][0].iterancestors(), _MAX_WRAPPERS)}
    near.update(dropwhile(lambda each: each is not rows[-1][0], root.iter()))
    for element, name, url in holders:
        is_own = uses[re.sub(r"\d+", "", url)] <= 2 or _is_numbered_next(element, at)
        is_live = element.get("disabled") is None and site_of(url) == site_of(page.url)
        may_lead_on = element in near and is_own and is_live
        if may_lead_on and (step := _step(element, name, url, at, query_fields, size)):
            return step
    return None


def _address_in(page: Page, element: HtmlElement) -> tuple[HtmlElement, str, str] | None:
    """The element with the name and the address of its attribute that has one for a script."""
    for name, value in element.items() if element.tag not in ("img", "script") else ():
        is_named = _ADDRESS_NAME.fullmatch(name) or (name, element.tag) == ("src", "turbo-frame")
        is_address = name.endswith(("hx-get", "hx-post")) or _ADDRESS.fullmatch(value)
        is_other_way = is_named and not _OTHER_WAYS.isdisjoint(name_words(name))
        if is_named and is_address and not is_other_way:
            url = resolve(page.base_url, value, page.encoding)
            return (element, name, url) if url else None
    return None


def _is_numbered_next(element: HtmlElement, at: Position) -> bool:
    caption = caption_of(element)
    return caption == str(at.pages + 1) or says_more(caption)


def _step(
    element: HtmlElement,
    name: str,
    url: str,
    at: Position,
    query_fields: frozenset[str],
    size: int | None,
) -> Step | None:
    added = _added_pairs(element, at)
    in_url = parse_qsl(urlsplit(url).query, keep_blank_values=True)
    if "hx-" not in name:
        added = [pair for pair in added if pair[0] not in dict(in_url)]
    pairs = [*(pair for pair in in_url if pair[0] not in dict(added)), *added]
    if not (_offers_more(element, name, at) or asks_next(in_url, at)):
        return None
    caption = "" if _is_numbered_next(element, at) else caption_of(element)
    is_row = element in at.result_page.rows[-1]
    if not is_row and (caption.isdecimal() or leads_elsewhere(caption)):
        return None
    method = "POST" if name.endswith("-post") else "GET"
    has_query = any(key in query_fields for key, _ in pairs)
    own = tuple(pair for pair in pairs if pair[0] not in query_fields)
    if method == "GET":
        is_about_results = (
            _asks_for_page(url, pairs, at, query_fields)
            or (has_query and len(pairs) > 1)
            or _continues_list(element, name, at)
        )
    else:
        is_search = urlsplit(url).path == urlsplit(at.answer.page.url).path
        is_about_results = is_search and asks_page(own, at)
    if method == "POST" and _has_other_fields(element, query_fields):
        return None
    pager = PagerEvidence(
        method,
        url,
        own,
        dict(element.items()),
        is_about_results,
        caption="" if is_row else caption,
        beside=text_to_rows(element, at) if method == "POST" else None,
        explained=explained(own, at),
        is_after_end=is_short(at, size),
    )
    if check_pager(pager):
        return None
    headers = {"X-Requested-With": "XMLHttpRequest"}
    if "hx-" in name:
        headers = {"HX-Request": "true"}
    elif element.tag == "turbo-frame":
        headers = {"Turbo-Frame": element.get("id", "")}
    if method == "GET" and not added:
        return Step(url, headers=headers)
    sent = pairs if method == "GET" else added
    return Step.sending(encode(method, url, URLENCODED, "utf-8", sent), headers)


def _has_other_fields(element: HtmlElement, query_fields: frozenset[str]) -> bool:
    """Whether the element, or a form around it, has a visible field that is not the search's."""
    holder = next(element.iterancestors("form"), element)
    return any(
        field.get("type") not in ("hidden", "submit", "button")
        and field.get("name") not in query_fields
        for field in holder.iter("input", "select", "textarea")
    )


def _offers_more(element: HtmlElement, name: str, at: Position) -> bool:
    """Whether the element's caption, names or trigger mark it as the way to further rows."""
    said = set(name_words(f"{name} {element.get('class', '')} {element.get('id', '')}"))
    is_named = bool(said & _ONWARD) and said.isdisjoint({"prev", "previous"})
    return is_named or _is_numbered_next(element, at) or _loads_in_view(element)


def _loads_in_view(element: HtmlElement) -> bool:
    triggers = (value for key, value in element.items() if key.endswith(("trigger", "loading")))
    return any(map(_IN_VIEW.search, triggers))


def _asks_for_page(
    url: str, pairs: Sequence[tuple[str, str]], at: Position, query_fields: frozenset[str]
) -> bool:
    """Whether a request names a page, or goes where the search went."""
    path = urlsplit(url).path
    is_search = path == urlsplit(at.answer.page.url).path
    return (
        any(counts_of(key) or is_cursor_name(key) or v == str(at.records) for key, v in pairs)
        or (is_search and any(key in query_fields for key, _ in pairs))
        or bool(re.search(rf"/({at.pages + 1}|{at.records})\b", path))
    )


def _continues_list(element: HtmlElement, name: str, at: Position) -> bool:
    """Whether the element is plainly the list's own, and no box of recommendations below it."""
    last = at.result_page.rows[-1]
    is_in_list = element in last or element is last[-1].getnext()
    is_worded = says_more(caption_of(element)) and len(words(caption_of(element))) > 1
    return "next" in name_words(name) or is_worded or (is_in_list and _loads_in_view(element))


def _added_pairs(element: HtmlElement, at: Position) -> list[tuple[str, str]]:
    """What the script sends besides the address: included fields, then the element's own values."""
    given = {name.removeprefix("data-"): value for name, value in element.items()}
    holders = list(islice(element.iterancestors("form"), "hx-post" in given))
    if (include := given.get("hx-include", "")).startswith("closest"):
        holders += islice(element.iterancestors("form"), 1)
    elif include:
        names = set(re.findall(r"[\w-]+", include))
        fields = at.answer.page.root.iter("form", "input")
        holders += (f for f in fields if names & {f.get("id"), f.get("name"), f.get("class")})
    pairs = {
        name: field.get("value", "")
        for holder in holders
        for field in holder.iter("input")
        if (name := field.get("name")) and field.get("type", "text") in ("text", "search", "hidden")
    }
    with suppress(ValueError, AttributeError, RecursionError):
        pairs |= {k: str(v) for k, v in json.loads(given.get("hx-vals", "{}")).items()}
    for name, value in given.items():
        key = name.removeprefix("next-")
        if (counts := counts_of(key)) and value.isdecimal():  # of this page, or of the next
            pairs[key] = str(at.pages + 1 if counts == "pages" else at.records)
        elif is_cursor_name(key) and value:
            pairs[key] = value
    return list(pairs.items())


def grafted(answer: Answer, left: Answer, layouts: Sequence[Layout]) -> Answer:
    """A response of bare rows, put where the rows of `left` were. Any other is left as it is."""
    page = answer.page
    if answer.status != 200 or _WHOLE_PAGE.search(page.text, 0, 2000):
        return answer
    document = bare_json(page)
    markup = page.text if document is None else markup_in(document)
    if not markup.strip() or read_or_nothing(page, layouts).records:
        return answer
    if not (rows := read_or_nothing(left.page, layouts).rows):
        return answer
    next_url = None if document is None else read_json(document, page.url).next_url
    for text in _grafts(Page(page.url, f"<body>{markup}"), left.page, rows, next_url):
        whole = Page(left.page.url, text, left.page.encoding)
        if read_or_nothing(whole, layouts).records:
            return replace(answer, page=whole, request_url=None)
    return answer


def read_or_nothing(page: Page, layouts: Sequence[Layout]) -> ResultPage:
    """The result page by these layouts, which is empty if they do not fit."""
    try:
        return read_by_layouts(page, layouts)
    except StaleRecipeError:
        return ResultPage()


def _grafts(bare: Page, left: Page, rows: Sequence[Row], next_url: str | None) -> Iterator[str]:
    """The page with the rows in each place where they may belong, as they may bring wrappers."""
    for host in islice(rows[0][0].iterancestors(), _MAX_WRAPPERS):
        for unwrapped in (_WRAPPERS, (*_WRAPPERS, "turbo-frame")):
            body = deepcopy(bare.root.find("body"))
            if body is None:
                return
            for frame in body.iterfind(".//turbo-frame[@src]"):
                frame.tag, frame.attrib["data-next"] = "div", frame.attrib["src"]
            etree.strip_tags(body, *unwrapped)
            root, place = _outline(host, rows[0][0])
            place.extend(body)
            root.insert(0, root.makeelement("base", href=left.base_url))
            if next_url:
                root.append(root.makeelement("link", rel="next", href=next_url))
            yield tostring(root, encoding="unicode")


def _outline(host: HtmlElement, first: HtmlElement) -> tuple[HtmlElement, HtmlElement]:
    """The root and the host of a copy that has only what a layout needs: places and headings."""
    lineage = [first, *first.iterancestors()][::-1]
    root = copy = first.makeelement("html")
    for parent, child in pairwise(lineage):
        for earlier in reversed(list(child.itersiblings(preceding=True))):
            is_heading = parent.tag in ("table", "tbody") and earlier.find(".//th") is not None
            is_kept = is_heading or earlier.tag in ("thead", "tr")
            copy.append(deepcopy(earlier) if is_kept else first.makeelement(_plain(earlier)))
        if parent is host:
            break
        named = {key: value for key in ("id", "class") if (value := child.get(key))}
        copy = etree.SubElement(copy, _plain(child), named)
    return root, copy


def _plain(element: HtmlElement) -> str:
    tag = str(element.tag)
    return tag if re.fullmatch(r"[a-z][a-z0-9-]*", tag) else "span"
