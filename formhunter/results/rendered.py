"""What a page in the browser shows for a query, out of all that its document holds."""

import re
from collections.abc import Callable
from copy import deepcopy
from itertools import islice
from urllib.parse import urlsplit

from lxml.html import HtmlElement, tostring

from formhunter.common.text import name_words, words
from formhunter.common.word_lists import word_lists
from formhunter.page import Page
from formhunter.results.records import find_records
from formhunter.results.shown_records import matching_share

STAMP = "data-formhunter"
"""Numbers the things that can be pressed or filled in, so that the browser finds them again."""
STAMPS = re.compile(rf' {STAMP}="\d+"')

_PAGER_LEVELS = 4
_PAGER_NAMES = frozenset({"pager", "paging", "pagination", "paginator"})
_ARROWS = ("›", ">", "→")
_PANEL_TAGS = frozenset({"dialog", "header", "nav", "aside", "form"})
_PANEL_NAMES = frozenset({"dialog", "search", "modal", "dropdown", "overlay", "popup", "sidebar"})


def shown_answer(before: Page, after: Page) -> Page:
    """`after`, less what is not displayed; only the panel, if nothing outside one has changed.

    On a page that a server drew, lists in a dialog or a header are not results. Here they are.
    """
    old, new = _displayed(before), _displayed(after)
    if (panel := _changed_panel(old, new)) is not None:
        new = new.makeelement("html")
        new.append(body := new.makeelement("body"))
        body.extend(panel)
    text = STAMPS.sub("", tostring(new, encoding="unicode"))
    return Page(after.url, text)


def displayed_text(page: Page) -> str:
    """The text of the elements that the browser displays."""
    return " ".join(_displayed(page).text_content().split())


def hits_in(page: Page, query: str) -> float:
    """How many of the page's records mention the query."""
    records = find_records(page, query).records
    return len(records) * matching_share(records, query)


def opens_a_hit(typed: Page, url: str, query: str) -> bool:
    """Whether `url` is the page of a record that typing showed, and so no list of results."""
    records = find_records(typed, query).records
    paths = [urlsplit(record.url).path for record in records if record.url]
    path = urlsplit(url).path
    # Suggestions of other queries all lead to the one page of results.
    is_one_target = len(paths) > 1 and len(set(paths)) == 1
    return path in paths and path != urlsplit(typed.url).path and not is_one_target


def more_button(page: Page, may_press: Callable[[str], bool] = bool) -> str | None:
    """The stamp of the button that shows further results, among those that one `may_press`."""
    lists = word_lists("scripted")
    more, beside = ({w for entry in lists[k] for w in words(entry)} for k in ("more", "beside"))
    found = []
    for stamp, element in displayed_controls(page).items():
        said = {word for word in words(_caption(element)) if not word.isdigit()}
        is_off = "disabled" in element.attrib or element.get("aria-disabled") == "true"
        is_wrapper = element.find(f".//*[@{STAMP}]") is not None
        if is_off or is_wrapper or _submits(element):
            continue
        if said & more and said <= more | beside and may_press(stamp):
            found.append(element)
    # A caption that every record has is "more about this one".
    captions = [element.text_content() for element in found]
    rare = (e for e, text in zip(found, captions, strict=True) if captions.count(text) <= 2)
    return next((str(element.get(STAMP)) for element in reversed(list(rare))), None)


def displayed_controls(page: Page) -> dict[str, HtmlElement]:
    """The displayed elements that have a stamp, by their stamps."""
    return {str(each.get(STAMP)): each for each in _displayed(page).iterfind(f".//*[@{STAMP}]")}


def _caption(button: HtmlElement) -> str:
    """What a button says. A pager's arrow may say it only in a tooltip or a name, or its item's."""
    text = button.get("aria-label") or button.text_content()
    if words(text):
        return text
    around = [button, *islice(button.iterancestors(), _PAGER_LEVELS)]
    if tooltip := next(filter(None, (each.get("title") for each in around[:2])), None):
        return tooltip
    names = [name_words(f"{each.tag!s} {each.get('class', '')}") for each in around]
    is_in_pager = any(not _PAGER_NAMES.isdisjoint(each) for each in names)
    is_next = text.strip() in _ARROWS or any("next" in each for each in names[:2])
    return "next" if is_in_pager and is_next else ""


def _submits(element: HtmlElement) -> bool:
    in_form = "form" in element.attrib or next(element.iterancestors("form"), None) is not None
    return in_form and element.tag in ("button", "input") and element.get("type") != "button"


def _displayed(page: Page) -> HtmlElement:
    root = deepcopy(page.root)
    for element in root.xpath("//body//*[@hidden] | //noscript | //script | //style"):
        element.drop_tree()
    return root


def _changed_panel(old: HtmlElement, new: HtmlElement) -> HtmlElement | None:
    panel = None
    one, other = old.find("body"), new.find("body")
    while one is not None and other is not None:
        names = name_words(f"{other.get('role', '')} {other.get('class', '')}")
        if other.tag != "body" and (other.tag in _PANEL_TAGS or _PANEL_NAMES.intersection(names)):
            panel = other
        if len(one) != len(other):
            break
        pairs = zip(one, other, strict=True)
        changed = [(a, b) for a, b in pairs if a.text_content() != b.text_content()]
        if len(changed) != 1:
            break
        one, other = changed[0]
    return panel
