"""Labels that the markup states: `label` elements, ARIA, and the captions of buttons."""

import re
from collections.abc import Iterable

from formhunter.forms.parser import Parser
from formhunter.forms.tree import BREAK, Node
from formhunter.forms.values import TICK_TYPES

_MAX_LABEL = 200
_MAX_PIECES = 100
_LABEL = frozenset({"label"})
_REMARK = re.compile(r"""hint|help|error|material-(?:icons|symbols)|aria-hidden=["']?true""")
_MARKS = " :：*＊"


def words_of(pieces: Iterable[str], limit: int = _MAX_LABEL) -> str:
    """Pieces of the flow as one line of at most `limit` characters."""
    return " ".join("".join(pieces).replace(BREAK, " ").split())[:limit]


def tidy(label: str) -> str:
    """The label on one line, without a colon or asterisk at its ends."""
    return label and " ".join(label.split())[:_MAX_LABEL].strip(_MARKS)


def text_of(parser: Parser, node: Node) -> str:
    return words_of(parser.flow[node.start : min(node.end, node.start + _MAX_PIECES)])


class StatedLabels:
    """Finds the label that the markup gives to each control of a page."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._by_target: dict[str, list[Node]] = {}
        self.used: set[Node] = set()
        """The `label` elements that belong to a control, and so to no other."""
        self._chosen: set[Node] = set()
        for label in parser.labels:
            if target := label.attributes.get("for"):
                self._by_target.setdefault(target, []).append(label)

    def of_field(self, node: Node) -> str:
        attributes = node.attributes
        labels = self._label_elements(node) if self._parser.labels else []
        self.used.update(labels)
        # Where pages repeat an id, each control has the next of its labels.
        for label in sorted(labels, key=self._chosen.__contains__):
            if text := tidy(self._label_text(label, node)):
                self._chosen.add(label)
                return text
        return self._referenced(node) or tidy(attributes.get("aria-label", ""))

    def of_button(self, node: Node, kind: str) -> str:
        attributes = node.attributes
        if node.tag == "button":
            shown = text_of(self._parser, node)
        else:
            shown = (kind == "image" and attributes.get("alt")) or attributes.get("value", "")
        # A glyph such as an arrow says less than the button's other names.
        if any(map(str.isalnum, shown)):
            return tidy(shown)
        return _name(node) or self._referenced(node) or self._icon(node) or tidy(shown)

    def _label_elements(self, node: Node) -> list[Node]:
        labels = self._by_target.get(node.attributes.get("id", ""), [])[:10] or self._by_name(node)
        # Pages repeat an id from form to form; a person reads the label that is near.
        if len(labels) > 1:
            labels = [label for label in labels if label.form is node.form] or labels
        around = node.inside(_LABEL, 5)
        if around and around not in self.used and not (labels and "for" in around.attributes):
            labels.append(around)
        return labels

    def _by_name(self, node: Node) -> list[Node]:
        """Labels whose `for` gives the control's name by mistake."""
        name = node.attributes.get("name", "")
        if name not in self._by_target or node.attributes.get("type", "").lower() in TICK_TYPES:
            return []
        if self._parser.element_by_id(name):
            return []
        return [label for label in self._by_target[name][:10] if label.form is node.form]

    def _wording(self, label: Node, start: int, end: int) -> str:
        """A stretch of a label, without the hints and icons in it."""
        flow, holders = self._parser.flow, self._parser.holders
        if end - start > 1:
            kept = [flow[at] for at in range(start, end) if not _is_remark(holders.get(at), label)]
            if tidy(text := words_of(kept)):
                return text
        return words_of(flow[start:end])

    def _label_text(self, label: Node, field: Node) -> str:
        if not label.start <= field.start < label.end:
            end = min(label.end, label.start + _MAX_PIECES)
            return self._wording(label, label.start, end) or self._icon(label)
        before = self._wording(label, max(label.start, field.start - _MAX_PIECES), field.start)
        after = self._wording(label, field.end, min(label.end, field.end + _MAX_PIECES))
        if field.attributes.get("type", "").lower() in TICK_TYPES:
            return f"{before} {after}"
        return before if tidy(before) else after  # what follows a labelled box is a hint

    def _referenced(self, node: Node) -> str:
        if not (ids := node.attributes.get("aria-labelledby", "").split()[:10]):
            return ""
        targets = filter(None, map(self._parser.element_by_id, ids))
        return tidy(" ".join(text_of(self._parser, each) for each in targets))

    def _icon(self, node: Node) -> str:
        for inner in self._parser.nodes[node.serial + 1 : node.serial + 8]:
            if inner.parent is None or inner.parent.serial < node.serial:
                break
            if name := _name(inner):
                return name
        return ""


def _is_remark(holder: Node | None, label: Node) -> bool:
    if holder is None or holder is label or holder.tag == "a":
        return False
    return holder.tag == "small" or _REMARK.search(holder.source, 0, 200) is not None


def _name(node: Node) -> str:
    attributes = node.attributes
    return tidy(
        attributes.get("aria-label") or attributes.get("alt") or attributes.get("title", "")
    )
