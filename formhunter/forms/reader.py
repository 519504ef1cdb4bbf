"""Reading a page's forms, with their controls and the text around them."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

from formhunter.common.urls import resolve
from formhunter.forms.charsets import form_encoding, output_encoding
from formhunter.forms.labels import StatedLabels, text_of, words_of
from formhunter.forms.layout import Layout
from formhunter.forms.model import (
    MAX_CONTROLS,
    MAX_FORMS,
    MAX_PAGE_OPTIONS,
    Control,
    Form,
    too_many,
)
from formhunter.forms.parser import Parser
from formhunter.forms.skimming import parse_forms
from formhunter.forms.submission import parse_action, parse_enctype, parse_method
from formhunter.forms.tree import GAP, Node
from formhunter.forms.values import BUTTON_TYPES, INPUT_TYPES, TICK_TYPES, options_of, sanitize
from formhunter.page import Page
from formhunter.page.visible import HEADINGS

_MAX_TEXT = 2_000
_MAX_ANCESTORS = 128
_NEARBY = 80
_ENDS_HEADING = frozenset({"form", "input", "select", "textarea", GAP})
_ENDS_INTRO = _ENDS_HEADING | HEADINGS | {"a", "button"}
_SENTENCE_ENDS = tuple(".!?:。！？：")
_ORDER = attrgetter("order")
_SERIAL = attrgetter("serial")


def read_forms(page: Page) -> list[Form]:
    """The page's forms in document order, then those of its `srcdoc` frames.

    Raises LimitError for a page past a limit.
    """
    forms = _own_forms(page)
    if "srcdoc" in page.text or "SRCDOC" in page.text:
        for frame in page.root.iter("iframe"):
            inner = Page(page.base_url, frame.get("srcdoc", ""), page.encoding)
            # Without an action, such a form is sent to about:srcdoc.
            for form in (each for each in _own_forms(inner) if each.attributes.get("action")):
                forms.append(replace(form, index=len(forms), page_url=page.url))
            if len(forms) > MAX_FORMS:
                raise too_many(MAX_FORMS, "forms on a page")
    if sum(len(each.options) for form in forms for each in form.controls) > MAX_PAGE_OPTIONS:
        raise too_many(MAX_PAGE_OPTIONS, "options on a page")
    return forms


def _own_forms(page: Page) -> list[Form]:
    parser = parse_forms(page.text)
    return _Reader(page, parser).forms() if parser else []


class _Reader:
    """Turns the parser's nodes into forms."""

    def __init__(self, page: Page, parser: Parser) -> None:
        self._page = page
        self._parser = parser
        self._base_url = (parser.base and resolve(page.url, parser.base)) or page.url
        self._stated = StatedLabels(parser)
        self._disabled = (
            _in_disabled_fieldsets(parser.nodes) if parser.has_disabled_fieldset else set()
        )

    def forms(self) -> list[Form]:
        owned = self._parser.forms
        for node in self._parser.adopted:
            owner = self._parser.element_by_id(node.attributes["form"])
            if owner is not None and owner in owned:
                owned[owner].append(node)
                if len(owned[owner]) > MAX_CONTROLS:
                    raise too_many(MAX_CONTROLS, "controls in a form")
        return [
            self._form(index, form, sorted(owned[form], key=_SERIAL))
            for index, form in enumerate(sorted(owned, key=_tree_order))
        ]

    def _form(self, index: int, form: Node, nodes: list[Node]) -> Form:
        page, attributes = self._page, form.attributes
        base_url = self._base_url
        kinds = {node: _kind(node) for node in nodes}
        shown = [(node, kind) for node, kind in kinds.items() if kind != "hidden"]
        labels = self._labels(form, shown)
        ticked = _ticked(kinds)
        if any(map(_ORDER, nodes)):
            nodes.sort(key=_tree_order)
        pieces = self._parser.flow[form.start : min(form.end, form.start + _MAX_TEXT)]
        return Form(
            index=index,
            page_url=page.url,
            action=parse_action(attributes.get("action", ""), page.url, base_url, page.encoding),
            method=parse_method(attributes.get("method", "")),
            controls=tuple(
                self._control(node, kinds[node], form, labels.get(node, ""), node in ticked)
                for node in nodes
            ),
            enctype=parse_enctype(attributes.get("enctype", "")),
            encoding=form_encoding(attributes.get("accept-charset", ""), page.encoding),
            attributes=attributes,
            text=words_of(pieces, _MAX_TEXT),
            heading=self._heading(form, shown[0][0] if shown else form),
            base_url=base_url,
            page_encoding=output_encoding(page.encoding),
            unlinked_text=self._unlinked_text(form),
            intro=self._intro(form),
        )

    def _labels(self, form: Node, shown: Sequence[tuple[Node, str]]) -> dict[Node, str]:
        stated = self._stated
        labels = {
            node: stated.of_button(node, kind) if kind in BUTTON_TYPES else stated.of_field(node)
            for node, kind in shown
        }
        bare = [
            index
            for index, (node, kind) in enumerate(shown)
            if not labels[node] and kind not in BUTTON_TYPES
        ]
        if bare:
            layout = Layout(self._parser, form, shown, stated.used)
            for index in bare:
                labels[shown[index][0]] = layout.label(index)
        return labels

    def _control(self, node: Node, kind: str, form: Node, label: str, checked: bool) -> Control:
        attributes = node.attributes
        if kind == "hidden":
            value = attributes.get("value", "")
        elif kind == "textarea":
            value = node.text
        else:
            default = "on" if kind in TICK_TYPES else ""
            value = sanitize(kind, attributes.get("value", default), attributes)
        return Control(
            kind,
            attributes.get("name", ""),
            value,
            label,
            options_of(node) if kind == "select" else (),
            checked,
            "disabled" in attributes or node in self._disabled,
            node.tag,
            attributes,
            _ancestors(node, form),
            "" if kind == "hidden" else self._nearby(node, form),
            _direction(node) if "dirname" in attributes else "ltr",
        )

    def _nearby(self, node: Node, form: Node) -> str:
        flow = self._parser.flow
        before = words_of(flow[max(form.start, node.start - 10) : node.start], 10 * _NEARBY)
        after = words_of(flow[node.end : min(form.end, node.end + 8)], _NEARBY)
        return f"{before[-_NEARBY:]} {after}".strip()

    def _heading(self, form: Node, first_control: Node) -> str:
        headings = self._parser.headings
        count = bisect_left(headings, max(first_control.serial, form.serial), key=_SERIAL)
        if not count:
            return ""
        heading = headings[count - 1]
        if heading.serial < form.serial:
            between = self._parser.nodes[heading.serial : min(form.serial, heading.serial + 20)]
            if len(between) == 20 or any(node.tag in _ENDS_HEADING for node in between):
                return ""
        return text_of(self._parser, heading)

    def _unlinked_text(self, form: Node) -> str:
        flow, holders = self._parser.flow, self._parser.holders
        places = range(form.start, min(form.end, form.start + _MAX_TEXT, len(flow)))
        linked = {at for at in places if at in holders and _is_linked(holders[at])}
        return words_of((flow[at] for at in places if at not in linked), _MAX_TEXT)

    def _intro(self, form: Node) -> str:
        start = form.start
        for node in reversed(self._parser.nodes[max(form.serial - 20, 0) : form.serial]):
            if node.tag in _ENDS_INTRO:
                start = min(node.end, start) if node.tag != GAP else start
                break
            start = node.start
        text = words_of(self._parser.flow[start : form.start], _MAX_TEXT)
        return text if text.endswith(_SENTENCE_ENDS) else ""


def _ancestors(node: Node, form: Node) -> tuple[int, ...]:
    serials, outer = [], node.parent
    while outer is not None and outer.serial > form.serial:
        serials.append(outer.serial - form.serial)
        outer = outer.parent
    return tuple(serials[::-1][:_MAX_ANCESTORS])


def _is_linked(node: Node) -> bool:
    return node.tag == "a" or node.inside(frozenset({"a"}), 3) is not None


def _in_disabled_fieldsets(nodes: Sequence[Node]) -> set[Node]:
    """The nodes in a disabled fieldset, except those in its first legend."""
    closed = {n for n in nodes if n.tag == "fieldset" and "disabled" in n.attributes}
    disabled: set[Node] = set()
    has_legend: set[Node | None] = set()
    for node in nodes:
        exempt = node.tag == "legend" and node.parent not in has_legend
        if exempt:
            has_legend.add(node.parent)
        if node.parent in disabled or (node.parent in closed and not exempt):
            disabled.add(node)
    return disabled


def _tree_order(node: Node) -> tuple[int, ...]:
    return (*node.order, node.serial)


def _kind(node: Node) -> str:
    kind = node.attributes.get("type", "").lower()
    if node.tag == "input":
        return kind if kind in INPUT_TYPES else "text"
    if node.tag != "button":
        return node.tag
    if kind in ("submit", "reset", "button"):
        return kind
    return "button" if node.attributes.keys() & {"command", "commandfor"} else "submit"


def _ticked(kinds: dict[Node, str]) -> set[Node]:
    """The ticked controls. Of the radio buttons of one name, only the last can be."""
    groups: dict[object, Node] = {}
    for node, kind in kinds.items():
        if kind in TICK_TYPES and "checked" in node.attributes:
            groups[(kind == "radio" and node.attributes.get("name")) or node] = node
    return set(groups.values())


def _direction(control: Node) -> str:
    node: Node | None = control
    while node is not None:
        direction = node.attributes.get("dir", "").lower()
        if direction in ("ltr", "rtl") or (direction == "auto" and node is control):
            return direction
        if node.attributes.get("type", "").lower() == "tel":
            break
        node = node.parent
    return "ltr"
