"""Searches that a script runs: the signs of one, and what may be typed in and pressed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from lxml.html import HtmlElement

from formhunter.common.text import text_key
from formhunter.common.word_lists import entry_set
from formhunter.forms import Control, Form
from formhunter.page import Page
from formhunter.page.visible import has_hiding_attribute
from formhunter.prequery.fields import Field
from formhunter.prequery.gate.links import LinkEvidence, check_link
from formhunter.prequery.intent import Intent
from formhunter.prequery.judge import Classifier, Decision, judge_form
from formhunter.prequery.parts import FORMLESS, FormPart, find_part
from formhunter.prequery.vocabulary import is_caption, is_exactly, split, tags_of
from formhunter.topics import bundled_topics

_SHELL_TEXT = 200
_SHELL_LINKS = 3
_LONG_TABLE = 10
_CAPTION_WORDS = 5
_LONGEST_CAPTION = 60
_ICON_PARTS = 8
_ICON_KEYS = ("id", "class", "for", "name", "icon", "data-icon", "data-testid", "href", "alt")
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
    """Whether a script may add a box: behind a button, in a place kept for it, or over a table.

    A frame may hold one too.
    """
    if any(map(_may_be_application, page.root.iter("iframe", "frame"))):
        return True
    if not _has_scripts(page):
        return False
    return (
        next(openers(page), None) is not None
        or any(map(_awaits_application, page.root.iterfind("body//*")))
        or any(map(_is_data_table, page.root.iter("table")))
    )


def may_be_scripted(form: Form, page: Page) -> bool:
    """Whether a script may take over a form that could be sent without one."""
    names_no_target = form.attributes.get("action", "").strip() in ("", "#")
    is_unfinished = any(map(awaits_parent, form.controls))
    return (names_no_target or is_unfinished or "onsubmit" in form.attributes) and _has_scripts(
        page
    )


def has_field_menu(page: Page) -> bool:
    """Whether the page offers to add a field to a search."""
    return _has_scripts(page) and next(field_menus(page), None) is not None


def openers(page: Page) -> Iterator[HtmlElement]:
    """The buttons that say "search" or "filters" and can send nothing, so can only show a box."""
    for element in _buttons(page):
        shown, named = wording_of(element), _icon_names(element)
        is_worded = any(map(str.isalpha, shown))
        said = split(shown if is_worded else named)
        is_filter = _is_made_of(shown, "filters") if is_worded else "filter" in said
        if (
            (is_filter or "search" in tags_of(" ".join(said)))
            and _opens_something(element)
            and not (is_worded and len(set(said)) > _CAPTION_WORDS)
            and not (tags_of(shown) | tags_of(named)) & {"commands", "promises"}
            and not any(is_exactly(word, "resets") for word in said)
            and _is_harmless(element, shown)
        ):
            yield element


def field_menus(page: Page) -> Iterator[HtmlElement]:
    """The buttons and selects that say "add filter", and nothing more.

    "Add field" may as well change a table, so it counts only inside a search.
    """
    for element, caption in (
        *((each, wording_of(each)) for each in _buttons(page)),
        *_selects(page),
    ):
        if not _is_made_of(caption, "adding", "filters", "conditions"):
            continue
        if _is_made_of(caption, "adding") or _is_made_of(caption, "filters", "conditions"):
            continue
        is_filter = not _is_made_of(caption, "adding", "conditions")
        if (is_filter or _is_in_search(element)) and _is_harmless(element):
            yield element


def field_items(items: Iterable[HtmlElement]) -> list[HtmlElement]:
    """Those of a menu's items whose whole caption names a field of words, the best first."""
    ranks = {item: _field_rank(wording_of(item).strip()) for item in items}
    named = (item for item, rank in ranks.items() if rank is not None)
    safe = (item for item in named if _is_item(item) and _is_harmless(item))
    return sorted(safe, key=lambda item: ranks[item] or 0)


def containing_option(select: HtmlElement) -> HtmlElement | None:
    """The option "contains", if the select chooses how a field is compared."""
    wanted = entry_set("scripted", "containing")
    return next((o for o in select.iter("option") if text_key(o.text_content()) in wanted), None)


def wording_of(element: HtmlElement) -> str:
    """What an element says, in its text and its tooltips."""
    texts = (element.text_content(), element.get("aria-label"), element.get("title"))
    return " ".join(dict.fromkeys(text.strip() for text in texts if text))


def _buttons(page: Page) -> Iterator[HtmlElement]:
    for element in page.root.iter("button", "a", "label", "summary", "div", "span"):
        is_plain = element.tag in ("div", "span") and element.get("role") != "button"
        if not is_plain and _stays_on_page(element):
            yield element


def _icon_names(element: HtmlElement) -> str:
    parts = islice(element.iter("*"), _ICON_PARTS)
    return " ".join(filter(None, (part.get(key) for part in parts for key in _ICON_KEYS)))


def _selects(page: Page) -> Iterator[tuple[HtmlElement, str]]:
    """Each select with its caption."""
    elements = [*page.root.iter("label", "select")]
    labels = {each.get("for"): each for each in reversed(elements) if each.tag == "label"}
    for select in (each for each in elements if each.tag == "select"):
        label = labels.get(select.get("id", " "), next(select.iterancestors("label"), None))
        shown = select.findtext("option") if label is None else label.text
        yield select, select.get("aria-label") or shown or ""


def _is_made_of(caption: str, *lists: str) -> bool:
    """Whether the caption has words of these lists, and no others but articles."""
    return len(caption) < _LONGEST_CAPTION and bool(_pattern_of(lists).fullmatch(text_key(caption)))


@cache
def _pattern_of(lists: tuple[str, ...]) -> re.Pattern[str]:
    def either(*names: str) -> str:
        return "|".join(re.escape(each) for name in names for each in entry_set("scripted", name))

    articles = f"(?:(?:{either('articles')}) ?){{0,2}}"
    return re.compile(f"(?:{articles}(?:{either(*lists)}) ?){{1,6}}")


def _field_rank(caption: str) -> int | None:
    if tags_of(caption) & {"commands", "promises", "private"}:
        return None
    if is_caption(caption, "keywords") or is_caption(caption, "verbs"):
        return 0
    fields = [field for topic in bundled_topics() if (field := topic.field_for(caption))]
    # A label may be matched by a part of it, as in "Export titles".
    labels = {text_key(label): f for f in fields for label in (f.name, *f.synonyms)}
    field = labels.get(text_key(caption))
    if text_key(caption) in entry_set("scripted", "titles") or (field and field.is_title):
        return 1
    return 2 if field and field.type in ("person", "text") else None


def _is_item(element: HtmlElement) -> bool:
    is_field = element.tag in ("input", "select", "textarea")
    return not is_field and _stays_on_page(element)


def _is_in_search(element: HtmlElement) -> bool:
    if element.xpath("ancestor::search | ancestor::*[@role = 'search']"):
        return True
    buttons = element.xpath("ancestor::form//*[self::button or @type = 'submit']")
    return any(is_caption(each.get("value") or wording_of(each), "verbs") for each in buttons)


def _is_harmless(element: HtmlElement, caption: str = "") -> bool:
    """Whether the gate lets it be pressed, as it would a link with these attributes."""
    if check_link(LinkEvidence("", caption, element)):
        return False
    named = " ".join(element.get(key, "") for key in ("id", "class", "name", "onclick"))
    return "commands:delete" not in tags_of(named)


def _opens_something(element: HtmlElement) -> bool:
    """In a form, a button that says "search" sends it, unless it is marked as opening a part."""
    is_marked = not {"aria-haspopup", "aria-expanded"}.isdisjoint(element.keys())
    return element.tag in ("a", "summary") or is_marked or not _is_in_form(element)


def _is_in_form(element: HtmlElement) -> bool:
    return "form" in element.attrib or next(element.iterancestors("form"), None) is not None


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
    if element.tag == "button":
        return element.get("type") == "button" or not _is_in_form(element)
    return element.tag != "label" or not _is_in_form(element)


def _may_be_application(frame: HtmlElement) -> bool:
    """Whether a frame is neither unseen nor a player or map, which ask for the full screen."""
    is_unseen = has_hiding_attribute(frame.items()) or {frame.get("width"), frame.get("height")} & {
        "0",
        "1",
    }
    is_inert = next(frame.iterancestors("noscript"), None) is not None
    return not (is_unseen or is_inert or "allowfullscreen" in frame.attrib)


def _awaits_application(element: HtmlElement) -> bool:
    """Whether it is an undrawn component, or an empty place named for a search or application."""
    if not _is_mount(element):
        return False
    tag = str(element.tag)
    if "-" in tag and {"icon", "logo", "spinner"}.isdisjoint(split(tag)):
        return True
    name = f"{element.get('id', '')} {tag}"
    return "search" in tags_of(name) or not {"app", "root"}.isdisjoint(split(name))


def _is_mount(element: HtmlElement) -> bool:
    tag = str(element.tag)
    is_named = (tag in ("div", "main") and "id" in element.attrib) or "-" in tag
    return is_named and len(element) <= 1 and len(element.text_content().split()) <= 2


def _is_data_table(table: HtmlElement) -> bool:
    if table.find("thead") is None or not (table.get("id") or table.get("class")):
        return False
    rows = len(table.findall("tbody/tr"))
    return rows == 0 or rows >= _LONG_TABLE
