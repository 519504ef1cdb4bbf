"""Labels that the markup states: `label` elements, ARIA, and the captions of buttons."""

from collections.abc import Iterable

from formhunter.forms.scanner import Scanner
from formhunter.forms.tree import BREAK, Node

MAX_LABEL = 200
_MAX_PIECES = 100
_LABEL = frozenset({"label"})
_MARKS = " :：*＊"


def words_of(pieces: Iterable[str], limit: int = MAX_LABEL) -> str:
    text = "".join([piece[: 8 * limit] for piece in pieces])
    return " ".join(text.replace(BREAK, " ").split())[:limit]


def tidy(label: str) -> str:
    return " ".join(label.split())[:MAX_LABEL].strip(_MARKS)


class StatedLabels:
    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._by_target: dict[str, list[Node]] = {}
        self.used: set[Node] = set()
        """The `label` elements that belong to a control, and so to no other."""
        for label in scanner.labels:
            if target := label.attributes.get("for"):
                self._by_target.setdefault(target, []).append(label)

    def of_field(self, node: Node) -> str:
        attributes = node.attributes
        labels = self._label_elements(node) if self._scanner.labels else []
        self.used.update(labels)
        for label in labels:
            if text := tidy(self._label_text(label, node)):
                return text
        return self._referenced(node) or tidy(attributes.get("aria-label", ""))

    def of_button(self, node: Node, kind: str) -> str:
        attributes = node.attributes
        if node.tag == "button":
            shown = text_of(self._scanner, node)
        else:
            shown = (kind == "image" and attributes.get("alt")) or attributes.get("value", "")
        # A glyph such as an arrow says less than the button's other names.
        if any(map(str.isalnum, shown)):
            return tidy(shown)
        return _name(node) or self._referenced(node) or self._icon(node) or tidy(shown)

    def _label_elements(self, node: Node) -> list[Node]:
        labels = self._by_target.get(node.attributes.get("id", ""), [])[:10]
        # Pages repeat an id from form to form; a person reads the label that is near.
        labels = [label for label in labels if label.form is node.form] or labels
        around = node.inside(_LABEL, 5)
        if around and around not in self.used and not (labels and "for" in around.attributes):
            labels.append(around)
        return labels

    def _label_text(self, label: Node, field: Node) -> str:
        flow = self._scanner.flow
        if not label.start <= field.start < label.end:
            return text_of(self._scanner, label) or self._icon(label)
        before = words_of(flow[max(label.start, field.start - _MAX_PIECES) : field.start])
        after = words_of(flow[field.end : min(label.end, field.end + _MAX_PIECES)])
        if field.attributes.get("type", "").lower() in ("checkbox", "radio"):
            return f"{before} {after}"
        return before if tidy(before) else after  # what follows a labelled box is a hint

    def _referenced(self, node: Node) -> str:
        ids = node.attributes.get("aria-labelledby", "").split()[:10]
        targets = filter(None, map(self._scanner.element_by_id, ids))
        return tidy(" ".join(text_of(self._scanner, each) for each in targets)) if ids else ""

    def _icon(self, node: Node) -> str:
        for inner in self._scanner.nodes[node.serial + 1 : node.serial + 8]:
            if inner.parent is None or inner.parent.serial < node.serial:
                break
            if name := _name(inner):
                return name
        return ""


def text_of(scanner: Scanner, node: Node) -> str:
    return words_of(scanner.flow[node.start : min(node.end, node.start + _MAX_PIECES)])


def _name(node: Node) -> str:
    attributes = node.attributes
    return tidy(
        attributes.get("aria-label") or attributes.get("alt") or attributes.get("title", "")
    )
