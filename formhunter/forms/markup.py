"""Building a tree from tokens as a browser's parser does, with scripts off."""

from collections.abc import Callable
from typing import Any, ClassVar

from formhunter.common.text import names
from formhunter.forms import tokens
from formhunter.forms.tree import (
    BLOCKS,
    BREAK,
    HEADINGS,
    INTEGRATION_POINTS,
    PARAGRAPH_ENDERS,
    TABLE_PARTS,
    VOID,
    Node,
    Tree,
)

_LEAVE_FOREIGN = names(
    "b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img "
    "li listing menu meta nobr ol p pre ruby s small span strike strong sub sup table tt u ul "
    "var"
)
_LONGEST_PIECE = 4_000  # a piece of text may be read once for each control near it
_OWN_NAMES = ("svg", "math", "title")


class ContextMissingError(Exception):
    """What was passed over matters after all."""


class Markup(Tree):
    """All elements but forms and their controls."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text
        self.at = 0
        self.labels: list[Node] = []
        self.headings: list[Node] = []
        self.base: str | None = None
        self.has_disabled_fieldset = False
        self.skipped = False
        """Whether some markup was passed over, so that elements may be open unbeknown."""
        self.form: Node | None = None
        """The form whose end tag is yet to come."""
        self._tables_counted_to = self._tables_unclosed = 0

    def read_to(self, stop: int) -> None:  # noqa: C901
        """Read up to `stop`, and on to the end of any form, label or template."""
        text, flow, holders, match = self.text, self.flow, self.holders, tokens.TOKEN.match
        starts, labels, templates = self.starts, self.open["label"], self.open["template"]
        selects, datalists = self.open["select"], self.open["datalist"]
        size = len(text)
        while (at := self.at) < size and (self.form or at < stop or labels or templates):
            token = match(text, at)
            assert token is not None
            self.at = token.end()
            words, closing, tag, source = token.groups()
            top = self.top
            # This loop is most of the time spent on a page, so the usual cases are written out.
            if words:
                odd = "&" in words or "\0" in words or len(words) > _LONGEST_PIECE
                if odd or selects or templates or datalists:
                    self._add_text(words)
                elif not words.isspace():
                    holders[len(flow)] = top
                    flow.append(words)
                elif flow[-1] != BREAK:
                    flow.append(words)
            if tag is None:
                continue
            tag = tag.lower()
            if not closing:
                if top.foreign and self._start_foreign(tag, source):
                    continue
                if start := starts.get(tag):
                    start(self, tag, source)
                else:
                    self.push(tag, source)
            elif tag == top.tag and tag != "form" and top.depth:
                stack = self.stack
                stack.pop()
                self.top = stack[-1]
                self.open[tag].pop()
                top.end = len(flow)
                if tag in BLOCKS and flow[-1] != BREAK:
                    flow.append(BREAK)
            else:
                self._end(tag)

    def _add_text(self, words: str) -> None:
        if self.open["template"] or (self.flow[-1] == BREAK and words.isspace()):
            return
        words = tokens.unescape(words.replace("\0", ""))
        if self.open["select"] or self.open["datalist"]:
            if option := self.innermost("option"):
                option.text += words
        else:
            if not words.isspace():
                self.holders[len(self.flow)] = self.top
            self.flow.append(words[:_LONGEST_PIECE])

    def _end(self, tag: str) -> None:
        if self.top.foreign and tag in ("p", "br"):
            self._leave_foreign()
        node = self.top.foreign and (self.innermost(f":{tag}") or self.innermost(tag))
        if node and node.foreign:
            self.pop_to(node.depth - 1)
        else:
            self._end_html(tag)

    def _end_html(self, tag: str) -> None:
        if tag == "br":
            self.add(tag, "")
        elif tag not in INTEGRATION_POINTS:
            self.end_element(tag)

    def _start_block(self, tag: str, source: str) -> None:
        self.make_way_for_block(tag)
        node = self.add(tag, source) if tag in VOID else self.push(tag, source)
        if tag in HEADINGS:
            self.headings.append(node)

    def _start_division(self, tag: str, source: str) -> None:
        if self.open["p"]:
            self.end_element("p")
        self.push(tag, source)

    def _start_fieldset(self, tag: str, source: str) -> None:
        self._start_block(tag, source)
        if "disabled" in self.top.attributes:
            self.has_disabled_fieldset = True

    def _start_legend(self, tag: str, source: str) -> None:
        self.headings.append(self.push(tag, source))

    def _start_label(self, tag: str, source: str) -> None:
        self.labels.append(self.push(tag, source))

    def _start_link(self, tag: str, source: str) -> None:
        if self.open[tag]:
            self.end_element(tag)
        self.push(tag, source)

    def _start_table_part(self, tag: str, source: str) -> None:
        table = self.innermost("table", self.depth_of("template"))
        if table is None and self.skipped:
            table = self._reopen_table()
        if table is not None:
            self.make_way_in_table(tag, table)
            if tag not in ("col", "colgroup"):
                self.push(tag, source)

    def _reopen_table(self) -> Node:
        """Stand in for a table whose start tag was passed over."""
        passed = self.text[self._tables_counted_to : self.at].encode("ascii", "ignore").lower()
        self._tables_unclosed += passed.count(b"<table") - passed.count(b"</table")
        self._tables_counted_to = self.at
        if self._tables_unclosed <= 0:
            raise ContextMissingError  # browsers ignore a row or cell that is in no table
        return self.push("table", "")

    def _start_base(self, tag: str, source: str) -> None:
        node = self.add(tag, source)
        if self.base is None and not self.open["template"]:
            self.base = node.attributes.get("href")

    def _start_page(self, tag: str, source: str) -> None:
        if tag != "head":
            self.nodes[0].source = f"{source} {self.nodes[0].source}"[:1000]

    def _start_raw_text(self, tag: str, source: str) -> None:
        if self.skipped and source.endswith("/"):
            raise ContextMissingError  # inside <svg>, the slash would end it
        self._raw_text(tag)

    def _raw_text(self, tag: str) -> str:
        body = tokens.RAW_BODY[tag].match(self.text, self.at)
        assert body is not None
        end_tag = tokens.TOKEN.match(self.text, body.end())
        assert end_tag is not None
        self.at = end_tag.end()
        return body[0]

    def _start_foreign(self, tag: str, source: str) -> bool:
        """Open an SVG or MathML element, unless the tag is HTML's after all."""
        if self.top.foreign:
            if self.top.tag in INTEGRATION_POINTS and tag not in ("svg", "math"):
                return False
            if tag in _LEAVE_FOREIGN:
                self._leave_foreign()
                return False
        # The prefix keeps the likes of <svg><select> apart from their HTML namesakes.
        node = self.push(tag if tag not in self.starts or tag in _OWN_NAMES else f":{tag}", source)
        node.foreign = True
        if tag in INTEGRATION_POINTS:
            node.scope = node.special = node.item_scope = node.depth
        if source.endswith("/"):
            self.pop()
        return True

    def _leave_foreign(self) -> None:
        while self.top.foreign and self.top.tag not in INTEGRATION_POINTS:
            self.pop()

    starts: ClassVar[dict[str, Callable[[Any, str, str], object]]] = {
        **dict.fromkeys(VOID, Tree.add),
        **dict.fromkeys(PARAGRAPH_ENDERS, _start_block),
        **dict.fromkeys(TABLE_PARTS, _start_table_part),
        **dict.fromkeys(tokens.RAW_TEXT, _start_raw_text),
        **dict.fromkeys(("html", "head", "body"), _start_page),
        **dict.fromkeys(("svg", "math"), _start_foreign),
        "a": _start_link,
        "base": _start_base,
        "div": _start_division,
        "fieldset": _start_fieldset,
        "label": _start_label,
        "legend": _start_legend,
    }
