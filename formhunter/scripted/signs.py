"""The signs that a page has more to show in a browser."""

import re
from collections.abc import Iterator
from itertools import islice

from lxml.html import HtmlElement

from formhunter.forms import Form
from formhunter.page import Page
from formhunter.prequery import link_acts
from formhunter.prequery.vocabulary import is_exactly, split, tags_of
from formhunter.results.records import visible_text
from formhunter.scripted.handling import awaits_parent

_SHELL_TEXT = 200
_SHELL_LINKS = 3
_LONG_TABLE = 10
_CAPTION_WORDS = 5
_REDIRECT = re.compile(r"\blocation(?:\.href)?\s*=[^=]|\blocation\.(?:replace|assign)\s*\(")


def has_scripts(page: Page) -> bool:
    return any("json" not in script.get("type", "") for script in page.root.iter("script"))


def is_shell(page: Page) -> bool:
    """Whether it is an application yet to be drawn, or only sends its visitor on by script."""
    root = page.root
    if len(list(islice(root.iter("a"), _SHELL_LINKS + 1))) > _SHELL_LINKS:
        return False
    if not has_scripts(page) or root.find(".//input") is not None:
        return False
    return len(visible_text(page)) < _SHELL_TEXT and (
        any(_REDIRECT.search(script.text or "") for script in root.iter("script"))
        or any(map(_is_mount, root.iterfind("body//*")))
    )


def may_hide_search(page: Page) -> bool:
    """Whether a script may add a box: behind a button, in a place kept for it, or over a table."""
    if not has_scripts(page):
        return False
    mounts = (f"{e.get('id', '')} {e.tag!s}" for e in page.root.iterfind("body//*") if _is_mount(e))
    return (
        next(openers(page), None) is not None
        or any("search" in tags_of(name) or {"app", "root"} & {*split(name)} for name in mounts)
        or any(map(_is_data_table, page.root.iter("table")))
    )


def may_be_scripted(form: Form, page: Page) -> bool:
    """Whether a script may take over a form that could be sent without one."""
    names_no_target = form.attributes.get("action", "").strip() in ("", "#")
    is_unfinished = any(map(awaits_parent, form.controls))
    return (names_no_target or is_unfinished or "onsubmit" in form.attributes) and has_scripts(page)


def openers(page: Page) -> Iterator[HtmlElement]:
    """The buttons that say "search" and can send nothing, so can only show a box."""
    for element in page.root.iter("button", "a", "label", "summary", "div", "span"):
        if element.tag in ("div", "span") and element.get("role") != "button":
            continue
        if not _stays_on_page(element):
            continue
        shown = " ".join(
            filter(None, (element.text_content(), element.get("aria-label"), element.get("title")))
        )
        named = " ".join(element.get(key, "") for key in ("id", "class", "for"))
        is_worded = any(map(str.isalpha, shown))
        said = split(shown if is_worded else named)
        if (
            "search" in tags_of(" ".join(said))
            and not (is_worded and len(set(said)) > _CAPTION_WORDS)
            and not (tags_of(shown) | tags_of(named)) & {"commands", "promises"}
            and not any(is_exactly(word, "resets") for word in said)
            and not link_acts("", shown)
        ):
            yield element


def _stays_on_page(element: HtmlElement) -> bool:
    if element.tag == "a":
        target = element.get("href", "#").strip()
        return target.startswith(("#", "javascript:void", "javascript:;"))
    in_form = "form" in element.attrib or next(element.iterancestors("form"), None) is not None
    return not in_form or element.tag == "summary"


def _is_mount(element: HtmlElement) -> bool:
    tag = str(element.tag)
    is_named = (tag in ("div", "main") and "id" in element.attrib) or "-" in tag
    return is_named and len(element) <= 1 and len(element.text_content().split()) <= 2


def _is_data_table(table: HtmlElement) -> bool:
    if table.find("thead") is None or not (table.get("id") or table.get("class")):
        return False
    rows = len(table.findall("tbody/tr"))
    return rows == 0 or rows >= _LONG_TABLE
