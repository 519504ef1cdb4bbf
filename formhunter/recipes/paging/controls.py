"""Pagers that send a form: buttons, selects of pages, and postbacks."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile
from urllib.parse import parse_qsl, urlsplit

from lxml.html import HtmlElement

from formhunter.common.errors import LimitError
from formhunter.common.text import name_words, squash
from formhunter.common.urls import site_of
from formhunter.common.word_lists import word_lists
from formhunter.forms import Control, Form, encode, enctype_of, entries, read_forms, target_of
from formhunter.page import Page
from formhunter.page.links import caption_of
from formhunter.prequery.gate.pagers import (
    PagerEvidence,
    check_effect,
    check_pager,
    foreign_word,
    is_pager_name,
    may_list,
)
from formhunter.recipes.paging.parameters import asks_next, counts_of
from formhunter.recipes.paging.placement import (
    asks_page,
    carried_search,
    explained,
    is_short,
    promises_more,
    text_to_rows,
)
from formhunter.recipes.paging.steps import LOST, Position, Step
from formhunter.recipes.requests import path_of
from formhunter.results.records.paging import is_named_next, leads_elsewhere, names_pages, says_more

_POSTBACK = re.compile(
    r"""(?:__doPostBack|WebForm_PostBackOptions)\(\s*\\?['"]([^'"\\]+)\\?['"]\s*,\s*\\?['"]([^'"\\]*)"""
)
_SCRIPTED_PAIRS = re.compile(r"(?:jsfcljs|addSubmitParam|\.cljs)\([^{]{0,200}\{([^{}]{1,500})\}")
_SUBMIT = re.compile(r"(?:javascript:|^#? )document\.[^;=]{1,100}\.submit\(\)")
_PAIR = re.compile(r"'([^']+)'\s*:\s*'([^']*)'")
_PAGE_ARGUMENT = re.compile(r"page\W(\d{1,6}|next)$", re.IGNORECASE)
_CURRENT = re.compile("current|active|selected|disabled", re.IGNORECASE)
_ELLIPSES = ("...", "…")
_MOST_ALIKE = 2
"""A pager may stand above and below the records. What is there more often belongs to each."""


@dataclass(frozen=True, slots=True)
class _Press:
    """A way to send a form: by one of its buttons, or by a script that sets some values."""

    form: Form
    caption: str
    attributes: Mapping[str, str]
    button: Control | None = None
    values: Mapping[str, str] = field(default_factory=dict)
    beside: str = ""
    """The text of the pager around it."""
    element: HtmlElement | None = None
    """The link whose script sends it."""

    @property
    def is_command(self) -> bool:
        """Whether it is a grid's own command for a page."""
        return bool(_PAGE_ARGUMENT.match(self.values.get("__EVENTARGUMENT", "")))


@dataclass(frozen=True, slots=True)
class _Asked:
    """The query whose pages are turned."""

    url: str
    """Where it was sent."""
    fields: frozenset[str]
    """Those that it may set."""
    words: str


def form_step(
    at: Position,
    search_url: str,
    query_fields: frozenset[str],
    size: int | None = None,
    query: str = "",
) -> Step | None:
    """The submission that the page offers for its very next page, if the gate lets it pass.

    `search_url` is where the words `query` were sent, and `query_fields` are the search's fields.
    `size` is that of a full page, if known. It is `LOST` if a plain pager has to be refused.
    """
    page = at.answer.page
    if at.result_page.source == "json" or page.root.find(".//form") is None:
        return None
    try:
        forms = read_forms(page)
    except LimitError:
        return None
    presses = [*_buttons(forms), *_scripted(page, forms)]
    uses = Counter(press.caption for press in presses if press.caption)
    presses = [press for press in presses if uses[press.caption] <= _MOST_ALIKE]
    ranked = [(rank, press) for press in presses if (rank := _rank(press, presses, at))]
    ranked += [(4, press) for press in _selects(forms, at.pages)]
    asked, refused = _Asked(search_url, query_fields, query), None
    for _, press in sorted(ranked, key=lambda pair: -pair[0]):
        step = _step(press, forms, at, asked, size)
        if step and step != LOST:
            return step
        refused = refused or step
    return refused


def _rank(press: _Press, presses: list[_Press], at: Position) -> int:
    """How surely a press leads to the very next page, from 0. Unlike a number, "Next" may jump."""
    argument, pages = press.values.get("__EVENTARGUMENT", ""), at.pages
    if named := _PAGE_ARGUMENT.search(argument):
        return 5 if named[1] == str(pages + 1) else 3 * (not named[1].isdecimal())
    if argument and not argument.isdecimal() and "next" not in argument.lower():
        return 0
    caption = press.caption.strip("[]() ")
    if caption == str(pages + 1) or caption in _ELLIPSES:
        return 4 * _follows_current(press, presses, pages)
    return _rank_of_unnumbered(press, presses, at)


def _rank_of_unnumbered(press: _Press, presses: list[_Press], at: Position) -> int:
    caption, attributes, pages = press.caption.strip("[]() "), press.attributes, at.pages
    name, value = attributes.get("name", ""), attributes.get("value", "")
    is_numbered = counts_of(name) == "pages" and value.isdecimal()
    if is_numbered and value not in (str(pages), str(pages + 1)):
        return 0
    arrows = word_lists("paging")["arrows"]
    if caption.isdecimal() or leads_elsewhere(caption):
        return 0
    if says_more(caption) or caption in arrows[:-2]:
        return 3
    if value.lower() == "next" or asks_next([(name, value)], at):
        return 2
    if not any(map(str.isalnum, caption)) or "src" in attributes:
        names = [attributes.get(key, "")[-80:] for key in ("name", "id", "class", "src")]
        if is_named_next(" ".join([*names, *press.values.values()])):
            return 2
    others = [each.caption for each in presses if each.form is press.form and each is not press]
    if press.button and not others and asks_next(entries(press.form, {}, None), at):
        return 2
    # With no other way on beside it, a double arrow cannot be the way to the last page.
    is_alone = not any(each.caption.isdecimal() or each.caption in arrows[:-2] for each in presses)
    return int(caption in arrows and is_alone)


def _follows_current(press: _Press, presses: list[_Press], pages: int) -> bool:
    """Whether it stands right after the current page's number, which is no live control.

    In a row of marks to give, every number can be pressed.
    """
    if press.caption not in _ELLIPSES and _is_page_name(press.attributes.get("name", "")):
        return True
    own = [each for each in presses if each.caption == str(pages) and each.form is press.form]
    if any(not _is_current(each.attributes) for each in own):
        return False
    if press.caption in _ELLIPSES:  # a second one leads back, and stands first
        alike = [each for each in presses if each.caption == press.caption]
        if press is not alike[-1]:
            return False
    after_current = rf"(?<!\d){pages}\W{{1,5}}{re.escape(press.caption)}(?!\d)"
    return bool(re.search(after_current, press.beside))


def _is_page_name(name: str) -> bool:
    return bool(counts_of(name)) or (
        names_pages(" ".join(name_words(name))) and is_pager_name(name)
    )


def _is_current(attributes: Mapping[str, str]) -> bool:
    return "aria-current" in attributes or bool(_CURRENT.search(attributes.get("class", "")))


def _buttons(forms: list[Form]) -> Iterator[_Press]:
    for form in forms:
        for each in form.controls:
            if each.is_submit and not each.disabled and not _is_off(each.attributes):
                before = each.nearby.partition(each.label or "\0")[0]
                beside = f"{form.text} {before} {each.label}"
                yield _Press(form, each.label, each.attributes, each, beside=beside)


def _scripted(page: Page, forms: list[Form]) -> Iterator[_Press]:
    """The links whose script sends a form, as the postbacks of ASP.NET and JSF do."""
    holders = (f for f in forms if any("viewstate" in c.name.lower() for c in f.controls))
    holder = next(holders, None) or next((f for f in forms if f.method == "POST"), None)
    for element in page.root.iter("a", "input", "button") if holder else ():
        script = f"{element.get('href', '')} {element.get('onclick', '')}"[:1000]
        values = _posted_back(script)
        if not holder or _is_off(dict(element.items())) or not (values or _SUBMIT.search(script)):
            continue
        image = element.find(".//img")
        attributes = {**({} if image is None else image.attrib), **element.attrib}
        caption = element.get("value") or caption_of(element)
        if form := _form_of(element, script, forms) or (holder if values else None):
            yield _Press(form, caption, attributes, None, values, _text_around(element), element)


def _form_of(element: HtmlElement, script: str, forms: list[Form]) -> Form | None:
    """The form that a link's script names, or else the one with an ID that the link stands in."""
    around = [form.get("id") or form.get("name") for form in element.iterancestors("form")]
    for name in filter(None, [*re.findall(r"[\w:-]+", script)[:20], *around]):
        for form in forms:
            if name in (form.attributes.get("id"), form.attributes.get("name")):
                return form
    return None


def _posted_back(script: str) -> dict[str, str]:
    if found := _POSTBACK.search(script.replace("%20", " ").replace("%22", '"')):
        return {"__EVENTTARGET": found[1], "__EVENTARGUMENT": found[2]}
    pairs = _SCRIPTED_PAIRS.search(script)
    return dict(_PAIR.findall(pairs[1])) if pairs else {}


def _text_around(element: HtmlElement) -> str:
    holder = next((each for each in islice(element.iterancestors(), 3) if len(each) > 1), element)
    return squash(" ".join(islice(holder.itertext(), 200)))


def _is_off(attributes: Mapping[str, str]) -> bool:
    is_marked = "disabled" in attributes.get("class", "").lower()
    return is_marked or "disabled" in attributes or attributes.get("aria-disabled") == "true"


def _selects(forms: list[Form], pages: int) -> Iterator[_Press]:
    """The choice of the next page in each select that lists the pages."""
    for form in forms:
        for control in (each for each in form.controls if len(each.options) > pages):
            numbers = [re.findall(r"\d+", each.label)[:1] for each in control.options[: pages + 1]]
            is_counting = numbers == [[str(number + 1)] for number in range(pages + 1)]
            label = control.options[0].label
            is_worded = names_pages(label) and not foreign_word(label)
            if is_counting and control.name and (is_worded or _is_page_name(control.name)):
                values = _posted_back(control.attributes.get("onchange", ""))
                values[control.name] = control.options[pages].value
                yield _Press(form, "", control.attributes, values=values)


def _step(
    press: _Press, forms: list[Form], at: Position, asked: _Asked, size: int | None
) -> Step | None:
    form, button, page = press.form, press.button, at.answer.page
    method, action = target_of(form, button)
    if not action.startswith("http") or site_of(action) != site_of(page.url):
        return None
    kept = [pair for pair in entries(form, {}, button) if pair[0] not in press.values]
    pairs = [*kept, *press.values.items()]
    is_search = path_of(action) == path_of(asked.url)
    if is_search and pairs and all(counts_of(name) for name, _ in pairs):
        return None  # it lacks the query, so the number is added to the query's own request
    if (holder := _element_of(form, forms, page)) is None or not at.result_page.rows:
        return None
    in_address = parse_qsl(urlsplit(action).query) if method == "POST" else []
    fixed = parse_qsl(urlsplit(asked.url).query)
    sent = [*(pair for pair in in_address if pair not in fixed), *pairs]
    own = tuple(pair for pair in sent if pair[0] not in asked.fields)
    texts = (text_to_rows(each, at) for each in _elements_of(press, holder))
    holds_rows = holder in at.result_page.rows[0][0].iterancestors()
    is_here = is_search or path_of(action) == path_of(page.url)
    pager = PagerEvidence(
        method,
        action,
        own,
        press.attributes,
        is_about_results=is_here,
        form=form,
        query_fields=asked.fields,
        caption="" if says_more(press.caption) else press.caption,
        beside=min((text for text in texts if text is not None), key=len, default=None),
        explained=explained(own, at),
        holds_rows=holds_rows,
        is_numbered=press.is_command or (is_here and len(own) < len(sent) and asks_page(own, at)),
        is_after_end=is_short(at, size),
    )
    if check_pager(pager):
        if not (button and _carries_search(pager, at, asked.words)):
            return _refusal(press, pager, at)
        if not promises_more(at, size):
            return None if at.result_page.total else LOST
    return Step.sending(encode(method, action, enctype_of(form, button), form.encoding, pairs))


def _carries_search(pager: PagerEvidence, at: Position, query: str) -> bool:
    """Whether a form passes the gate once the query and page that it hides speak for it."""
    if not pager.form or pager.holds_rows or not may_list(pager.url):
        return False
    carried = carried_search(pager.form, at, query)
    vouched = replace(pager, is_about_results=True, explained=carried.union(pager.explained))
    return bool(carried) and not check_pager(vouched)


def _refusal(press: _Press, pager: PagerEvidence, at: Position) -> Step | None:
    """`LOST` if a refused control is plainly the only way to the next page."""
    # A count shows by itself what is missing, and a page's number may work in the query's request.
    is_only_way = at.result_page.total is None and not asks_page(pager.pairs, at)
    is_plain = press.is_command or (says_more(press.caption) and names_pages(press.caption))
    return LOST if is_plain and is_only_way and not check_effect(pager) else None


def _element_of(form: Form, forms: list[Form], page: Page) -> HtmlElement | None:
    """The form in the page's tree, or None if the tree does not have the same forms."""
    keys = ("id", "name", "action")
    marks = [form.attributes.get(key) for key in keys]
    alike = [each.index for each in forms if [*map(each.attributes.get, keys)] == marks]
    found = [each for each in page.root.iter("form") if [*map(each.get, keys)] == marks]
    return found[alike.index(form.index)] if len(found) == len(alike) else None


def _elements_of(press: _Press, form: HtmlElement) -> list[HtmlElement]:
    """The controls that make this press. In a table, they may follow their form's element."""
    if press.element is not None:
        return [press.element]
    later = form.xpath("descendant::* | following::*")
    return [
        each
        for each in takewhile(lambda each: each.tag != "form", later)
        if each.tag in ("input", "button", "select")
        and all(each.get(k) == press.attributes.get(k) for k in ("name", "value", "type", "id"))
    ][: 2 * _MOST_ALIKE]
