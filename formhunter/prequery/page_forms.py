"""The distinct forms of a page, with its search boxes that stand in no form."""

import re
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import islice, takewhile

from lxml.html import HtmlElement, tostring

from formhunter.forms import Form, form_id, is_token, read_forms
from formhunter.page import Page
from formhunter.page.visible import HEADINGS
from formhunter.prequery.judge import Classifier, judge_form
from formhunter.prequery.parts import FORMLESS, find_part
from formhunter.prequery.signs import is_clear_search, search_signs

_MAX_BOXES = 12
_MAX_LEVELS = 3
_MAX_WRAPPERS = 10
_LABEL_WORDS = 6
_MAX_ELEMENTS = 150
_MAX_TEXT = 300
_TOO_WIDE = ("body", "html", "main", "table", "tbody", "article")
_CONTROLS = ("input", "select", "textarea", "button")
_FIELD_COMPONENT = re.compile(r"-.*(?:input|field|box)")


def distinct_forms(site: str, page: Page, classifier: Classifier | str) -> dict[str, Form]:
    """The page's forms by ID, and its search boxes that have none.

    Hidden values mostly say where the visitor is, so an ID leaves them out. But when two searches
    on one page differ in nothing else, those values choose what is searched.
    """
    forms: dict[str, Form] = {}
    own_forms = read_forms(page)
    for form in (*own_forms, *formless_searches(page, own_forms, classifier)):
        first = forms.setdefault(form_id(site, form), form)
        own = first is not form and _hidden_values(form) - _hidden_values(first)
        if own and judge_form(form, classifier).searchable:
            forms.setdefault(form_id(site, form, variant=sorted(own)), form)
    return forms


def formless_searches(
    page: Page, forms: Sequence[Form], classifier: Classifier | str
) -> list[Form]:
    """A form for each search box that stands in none of `forms`, the page's own.

    A box that is no search is not worth reporting, so is left out.
    """
    owned = {_fingerprint(control.attributes) for form in forms for control in form.controls}
    searches: list[Form] = []
    seen: set[HtmlElement] = set()
    for box in islice(_loose_boxes(page, owned), _MAX_BOXES):
        parts = _surroundings(_component_of(box))
        form = None if parts[0] in seen else _as_form(page, parts)
        if form and _is_open_to_doubt(form):
            parts = _surroundings(_wrapper_of(box))
            form = None if parts[0] in seen else _as_form(page, parts)
        seen.add(parts[0])
        if form and judge_form(form, classifier).kind == "search":
            searches.append(replace(form, index=len(forms) + len(searches)))
    return searches


def _is_open_to_doubt(form: Form) -> bool:
    """Whether it is a lone box that does not say "search": its button may be further out."""
    return len(form.controls) == 1 and not is_clear_search(search_signs(find_part(form)))


def _hidden_values(form: Form) -> set[tuple[str, str]]:
    hidden = (control for control in form.controls if control.type == "hidden")
    return {(control.name, control.value) for control in hidden if not is_token(control)}


def _loose_boxes(page: Page, owned: set[tuple[str, ...]]) -> Iterator[HtmlElement]:
    for box in page.root.iter("input"):
        if (
            box.get("type", "text").lower() in ("text", "search")
            and next(box.iterancestors("form", "template", "noscript"), None) is None
            and not (any(fingerprint := _fingerprint(dict(box.items()))) and fingerprint in owned)
        ):
            yield box


def _fingerprint(attributes: Mapping[str, str]) -> tuple[str, ...]:
    """What identifies a control both in a form and in `Page.root`.

    Badly nested markup gives a form controls that stand outside it in that tree.
    """
    return tuple(attributes.get(key, "") for key in ("name", "id", "placeholder", "class"))


def _wrappers(box: HtmlElement) -> Iterator[HtmlElement]:
    """The elements around a box that hold no other field and no worded button, inmost first."""
    for outer in islice(box.iterancestors(), _MAX_WRAPPERS):
        if outer.tag in _TOO_WIDE or not _is_small(outer):
            return
        others = (each for each in outer.iter(*_CONTROLS) if each is not box)
        if any(each.tag != "button" or each.text_content().strip() for each in others):
            return
        yield outer


def _component_of(box: HtmlElement) -> HtmlElement:
    """The custom element, such as `<x-text-field>`, that draws the box; or else the box."""
    hosts = (each for each in _wrappers(box) if _FIELD_COMPONENT.search(str(each.tag)))
    return [box, *hosts][-1]


def _wrapper_of(box: HtmlElement) -> HtmlElement:
    """The outermost element that holds only the box and its label."""
    bare = takewhile(lambda each: len(each.text_content().split()) <= _LABEL_WORDS, _wrappers(box))
    return [box, *bare][-1]


def _surroundings(field: HtmlElement) -> list[HtmlElement]:
    """The nearest container with a button or another field, short of one that holds the page."""
    container, own = field, len(list(field.iter(*_CONTROLS)))
    for outer in islice(field.iterancestors(), _MAX_LEVELS):
        if outer.tag in _TOO_WIDE or not _is_small(outer):
            return _with_neighbours(container)
        container = outer
        if sum(1 for _ in outer.iter(*_CONTROLS)) > own:
            break
    return [container]


def _with_neighbours(element: HtmlElement) -> list[HtmlElement]:
    """The fields and buttons right beside it: the gate must see a password or a "Save" there."""

    def run(siblings: Iterator[HtmlElement]) -> Iterator[HtmlElement]:
        for sibling in islice(siblings, _MAX_BOXES):
            controls = sibling.iter("label", "input", "select", "textarea", "button", "br")
            if not _is_small(sibling) or next(controls, None) is None:
                return
            yield sibling
            if sibling.tag == "button":
                return

    before = list(run(element.itersiblings(preceding=True)))
    return [*reversed(before), element, *run(element.itersiblings())]


def _introduction(first: HtmlElement) -> list[HtmlElement]:
    """The heading and paragraphs right before it, which say what the box is for."""
    found: list[HtmlElement] = []
    for sibling in islice(first.itersiblings(preceding=True), _MAX_LEVELS):
        if sibling.tag not in ("p", *HEADINGS) or not _is_small(sibling):
            break
        found.insert(0, sibling)
        if sibling.tag != "p":
            break
    return found


def _is_small(element: HtmlElement) -> bool:
    inner = (each for each in element.iter() if each.tag != "option")
    parts = list(islice(inner, _MAX_ELEMENTS))
    return (
        len(parts) < _MAX_ELEMENTS
        and not any(each.tag == "form" for each in parts)
        and sum(len((each.text or "").strip()) for each in parts) < _MAX_TEXT
    )


def _as_form(page: Page, parts: Sequence[HtmlElement]) -> Form | None:
    wrapper = page.root.makeelement("form", {FORMLESS: ""})
    if len(parts) == 1:
        wrapper.attrib.update({k: v for k in ("id", "class", "role") if (v := parts[0].get(k))})
    wrapper.extend(map(deepcopy, parts))
    wrapper[-1].tail = None
    markup = "".join(
        tostring(each, encoding="unicode", with_tail=False)
        for each in (*_introduction(parts[0]), wrapper)
    )
    forms = read_forms(Page(page.url, markup, page.encoding))
    return forms[0] if forms else None
