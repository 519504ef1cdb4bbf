"""Searches that a script runs: the signs of one, and what may be typed in and pressed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from lxml.html import HtmlElement

from formhunter.forms import Control, Form
from formhunter.page import Page
from formhunter.prequery.fields import Field
from formhunter.prequery.gate.links import link_acts
from formhunter.prequery.intent import Intent
from formhunter.prequery.judge import Classifier, Decision, judge_form
from formhunter.prequery.parts import FORMLESS, FormPart, find_part
from formhunter.prequery.vocabulary import is_exactly, split, tags_of

_SHELL_TEXT = 200
_SHELL_LINKS = 3
_LONG_TABLE = 10
_CAPTION_WORDS = 5
_REDIRECT = re.compile(r"\blocation(?:\.href)?\s*=[^=]|\blocation\.(?:replace|assign)\s*\(")


@dataclass(frozen=True, slots=True)
class Handling:
    """How a browser may use a search form: what it may change, and how it sends the query."""

    form: Form
    """The form, with a name for each field that may be changed or that a parent will enable."""
    decision: Decision
    button: Control | None
    takes_enter: bool

    def control(self, name: str) -> Control | None:
        """The visible control of this name, if it may be changed."""
        usable = (c for c in self.form.controls if c.name in self.decision.usable)
        return next((c for c in usable if c.name == name and c.type != "hidden"), None)


def handling_of(form: Form, classifier: Classifier | str) -> Handling | None:
    """How a browser may use a form, or None unless it is a search.

    The form is judged before its fields are given names, since names are evidence.
    """
    decision = judge_form(form, classifier)
    if not decision.searchable and decision.reason != "needs_browser":
        return None
    part = find_part(form)
    box = part.query_box
    ours = {id(field.control) for field in part.fields if field.is_fillable and not field.opts_in}
    taken = {control.name for control in form.controls}
    controls, usable, query_field = [], set(), None
    for position, control in enumerate(form.controls):
        named = control
        if id(control) in ours or (awaits_parent(control) and not part.is_section):
            is_box = box is not None and control is box.control
            spare = "q" if is_box and "q" not in taken else f"field{position}"
            named = replace(control, name=control.name or spare)
            usable.add(named.name)
            query_field = named.name if is_box else query_field
        controls.append(named)
    usable -= {c.name for c in form.controls if id(c) not in ours and c.type != "select"}
    if not usable:
        return None
    decision = replace(
        decision,
        searchable=True,
        reason="search_form",
        query_field=query_field if query_field in usable else None,
        usable=frozenset(usable),
        submitter=None,
    )
    buttons = (each.control for each in (part.button, *part.other_buttons) if each and _sends(each))
    named_form = replace(form, controls=tuple(controls))
    return Handling(named_form, decision, next(buttons, None), _takes_enter(part))


def awaits_parent(control: Control) -> bool:
    """Whether it is a select whose options are yet to be loaded."""
    return control.type == "select" and not any(option.value for option in control.options)


def is_shell(page: Page) -> bool:
    """Whether it is an application yet to be drawn, or only sends its visitor on by script."""
    root = page.root
    if len(list(islice(root.iter("a"), _SHELL_LINKS + 1))) > _SHELL_LINKS:
        return False
    if not _has_scripts(page) or root.find(".//input") is not None:
        return False
    return len(page.visible_text) < _SHELL_TEXT and (
        any(_REDIRECT.search(script.text or "") for script in root.iter("script"))
        or any(map(_is_mount, root.iterfind("body//*")))
    )


def may_hide_search(page: Page) -> bool:
    """Whether a script may add a box: behind a button, in a place kept for it, or over a table."""
    if not _has_scripts(page):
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
    return (names_no_target or is_unfinished or "onsubmit" in form.attributes) and _has_scripts(
        page
    )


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


def _sends(button: Field) -> bool:
    control = button.control
    named = split(f"{button.label} {control.attributes.get('class', '')}")
    if button.command or any(is_exactly(word, "resets") for word in named):
        return False
    if button.shown & {"search", "filters", "show"}:
        return True
    is_worded = any(map(str.isalpha, button.label))
    return button.intent is Intent.PLAIN and (is_worded or button.says_search)


def _takes_enter(part: FormPart) -> bool:
    """Whether Enter would send this part.

    Enter presses a form's first button, which on a whole-page form is another part's.
    """
    if part.is_section:
        return False
    default = part.form.default_button
    is_ours = part.button is not None and default is part.button.control
    return FORMLESS in part.form.attributes or default is None or is_ours


def _has_scripts(page: Page) -> bool:
    """Whether the page has a script that runs, and is not just JSON."""
    return any("json" not in script.get("type", "") for script in page.root.iter("script"))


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
