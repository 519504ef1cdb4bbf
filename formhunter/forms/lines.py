"""The lines of text that a person sees between a form's controls."""

import re
from typing import NamedTuple

from formhunter.forms.labels import words_of
from formhunter.forms.scanner import Scanner
from formhunter.forms.tree import BREAK, HEADINGS, Node

_ASIDE_TAGS = HEADINGS | {"legend", "small", "a"}
_ASIDE_STYLE = re.compile(r"hint|help|error|display:\s*none|\shidden(?:[\s=]|$)")
_BRACKETED = re.compile(r"[(\[（][^()]*[)\]）]")


class Line(NamedTuple):
    text: str
    first: int
    """Where its words start in the flow."""
    adjoins: bool
    """Whether it is on the control's own line."""
    is_aside: bool
    """A heading, link or hint."""
    is_marked: bool
    """Whether a colon, `label` or `dt` marks it as a label."""
    is_element: bool
    """Whether it is a `label` or `dt`."""


class Lines:
    def __init__(self, scanner: Scanner, used: set[Node]) -> None:
        self._scanner = scanner
        self._used = used
        self.taken: set[int] = set()
        """The starts of the lines that already label a control."""

    def between(self, start: int, end: int) -> list[Line]:
        flow, holders = self._scanner.flow, self._scanner.holders
        lines: list[Line] = []
        worded: list[int] = []
        for at in range(start, end + 1):
            if at in holders and at < end:
                if not self._is_used(holders[at]):
                    worded.append(at)
            elif worded and (at == end or flow[at] == BREAK):
                line = self._line(worded)
                if line.first not in self.taken and any(map(str.isalnum, line.text)):
                    lines.append(line)
                worded = []
        return lines

    def _line(self, worded: list[int]) -> Line:
        flow, holders = self._scanner.flow, self._scanner.holders
        main = [at for at in worded if not _is_aside(holders[at])]
        kept = main if any(any(map(str.isalnum, flow[at])) for at in main) else worded
        labelled = [at for at in kept if holders[at].tag in ("label", "dt")]
        span = range(kept[0], kept[-1] + 1)
        text = words_of([flow[at] for at in span if at in kept or at not in holders])
        marked = bool(labelled) or text.rstrip(" *").endswith((":", "："))
        aside = (kept is worded and not marked) or bool(_BRACKETED.fullmatch(text))
        return Line(text, kept[0], False, aside, marked, bool(labelled))

    def _is_used(self, node: Node) -> bool:
        parent = node.parent
        used = self._used
        return node in used or (parent is not None and (parent in used or parent.parent in used))


def _is_aside(node: Node) -> bool:
    if node.tag in _ASIDE_TAGS or (node.parent is not None and node.parent.tag in _ASIDE_TAGS):
        return True
    return node.tag != "form" and _ASIDE_STYLE.search(node.source, 0, 200) is not None
