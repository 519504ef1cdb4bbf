"""Parsing a page as a browser does with scripts off, to give each control to its form.

`Page.root` cannot serve here, even with a marker where each `</form>` stood. libxml2 nests by
rules of its own, and its tree does not say where the other end tags were:

- `</fieldset>`, `</template>` and `</svg>` are ignored while a `div` or a cell is open inside, so
  later controls would be disabled and later forms lost.
- `</html>` closes every element, which enables the rest of a disabled fieldset.
- `</form>` closes the elements open inside it. A browser keeps them open, and gives the form their
  later controls.
"""

from collections.abc import Callable
from typing import Any, ClassVar

from formhunter.common.text import names, squash
from formhunter.forms import tokens
from formhunter.forms.model import MAX_CONTROLS, MAX_FORMS, MAX_OPTIONS, Option, too_many
from formhunter.forms.tree import (
    BREAK,
    IMPLIED_END,
    INTEGRATION_POINTS,
    PARAGRAPH_ENDERS,
    TABLE_PARTS,
    VOID,
    Node,
    Tree,
)
from formhunter.forms.values import make_option
from formhunter.page.visible import HEADINGS

_LEAVE_FOREIGN = names(
    "b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img "
    "li listing menu meta nobr ol p pre ruby s small span strike strong sub sup table tt u ul "
    "var"
)
_LONGEST_PIECE = 4_000  # a piece of text may be read once for each control near it
_OWN_NAMES = ("svg", "math", "title")


class ContextMissingError(Exception):
    """Raised when markup that was passed over matters after all."""


class Parser(Tree):
    """Builds the tree of a page, and lists its forms with their controls."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text
        self.at = 0
        self.forms: dict[Node, list[Node]] = {}
        """Each form with its controls, bar those that name their form."""
        self.adopted: list[Node] = []
        """The controls with a `form` attribute."""
        self.labels: list[Node] = []
        self.headings: list[Node] = []
        self.base: str | None = None
        self.has_disabled_fieldset = False
        self.skipped = False
        """Whether some markup was passed over, so that elements may be open unnoticed."""
        self.form: Node | None = None
        """The form whose end tag is yet to come."""
        self.form_outlives_end_tag = False
        """Whether a form has ended with elements still open inside it."""
        self._tables_counted_to = self._tables_unclosed = 0

    def read_to(self, stop: int) -> None:
        """Read up to `stop`, and on to the end of any form, label or template."""
        labels, templates, size = self.open["label"], self.open["template"], len(self.text)
        while self.at < size and (self.form or self.at < stop or labels or templates):
            token = tokens.TOKEN.match(self.text, self.at)
            assert token is not None
            self.at = token.end()
            words, closing, tag, source = token.groups()
            if words:
                self._add_text(words)
            if closing:
                self._end(tag.lower())
            elif tag:
                self._start(tag.lower(), source)

    def _start(self, tag: str, source: str) -> None:
        if not (self.top.foreign and self._start_foreign(tag, source)):
            self._STARTS.get(tag, Tree.push)(self, tag, source)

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
        if tag == self.top.tag and tag != "form" and self.top.depth:
            self.pop()
            return
        if self.top.foreign and tag in ("p", "br"):
            self._leave_foreign()
        node = self.top.foreign and (self.innermost(f":{tag}") or self.innermost(tag))
        if node and node.foreign:
            self.pop_to(node.depth - 1)
        else:
            self._end_html(tag)

    def _end_html(self, tag: str) -> None:
        if tag == "form":
            self._end_form()
        elif tag == "br":
            self.add(tag, "")
        elif tag not in INTEGRATION_POINTS:
            self.end_element(tag)

    def _start_form(self, tag: str, source: str) -> None:
        if self.form or self.open["template"]:
            return
        if len(self.forms) == MAX_FORMS:
            raise too_many(MAX_FORMS, "forms on a page")
        if self.in_table_frame():
            form = self.add(tag, source)
        else:
            self.make_way_for_block(tag)
            form = self.push(tag, source)
            form.form = form
        self.form = form
        self.forms[form] = []

    def _end_form(self) -> None:
        form = self.form
        if form is None or self.open["template"]:
            return
        self.form = None
        form.end = len(self.flow)
        if self.innermost("form") is not form:
            return
        if form.depth > self.top.scope:
            while self.top.tag in IMPLIED_END:
                self.pop()
            if self.top is form:
                self.pop()
                # Chromium also closes an earlier form that outlived its own end tag.
                self.close("form", self.top.special)
                return
            self.detach(form)
        # Elements still open inside the form keep giving it their controls.
        self.form_outlives_end_tag = True

    def _start_control(self, tag: str, source: str) -> None:
        if tag in ("input", "select"):
            if self.open["select"] and self.close("select", self.top.scope) and tag == "select":
                return
        elif tag == "button":
            self.close(tag, self.top.scope)
        node = self.add(tag, source) if tag in ("input", "textarea") else self.push(tag, source)
        if not self.open["template"]:
            self._give_to_form(node)
            self.flow.append(" ")
            node.end = len(self.flow)
        if tag == "textarea":
            node.text = tokens.unescape(tokens.clean(self._raw_text(tag))).removeprefix("\n")
        elif tag == "select":
            self._read_plain_options(node)

    def _give_to_form(self, node: Node) -> None:
        owner = self.form or node.form
        if self.skipped and self.form_outlives_end_tag and not self.form:
            raise ContextMissingError
        if "form" in node.attributes:
            self.adopted.append(node)
        elif owner:
            self.forms[owner].append(node)
            if len(self.forms[owner]) > MAX_CONTROLS:
                raise too_many(MAX_CONTROLS, "controls in a form")

    def _read_plain_options(self, select: Node) -> None:
        """Read the options that hold only text, without making nodes of them.

        They outnumber all other elements of forms.
        """
        select.options = []
        while found := tokens.PLAIN_OPTION.match(self.text, self.at):
            value, source, words = found.groups()
            words = tokens.unescape(words.replace("\0", ""))
            if value is None:
                option = make_option(tokens.parse_attributes(source), words)
            else:
                option = Option(value[1:-1] if value[0] in "\"'" else value, squash(words))
            _add_option(select, option)
            self.at = found.end()

    def _start_option(self, tag: str, source: str) -> None:
        select = self.innermost("select", self.top.scope)
        if select:
            while self.top.tag in IMPLIED_END and (tag, self.top.tag) != ("option", "optgroup"):
                self.pop()
        elif self.top.tag == "option":
            self.pop()
        if tag == "hr":
            self._start_block(tag, source)
            return
        listed = tag == "option" and not self.open["template"] and not self.open["option"]
        node = self.push(tag, source)
        node.text = ""
        select = self.innermost("select")
        if listed and select and not self.innermost("datalist", select.depth):
            _add_option(select, node)

    def _start_block(self, tag: str, source: str) -> None:
        self.make_way_for_block(tag)
        node = self.add(tag, source) if tag in VOID else self.push(tag, source)
        if tag in HEADINGS:
            self.headings.append(node)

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
        node = self.push(tag if tag not in self._STARTS or tag in _OWN_NAMES else f":{tag}", source)
        node.foreign = True
        if tag in INTEGRATION_POINTS:
            node.scope = node.special = node.item_scope = node.depth
        if source.endswith("/"):
            self.pop()
        return True

    def _leave_foreign(self) -> None:
        while self.top.foreign and self.top.tag not in INTEGRATION_POINTS:
            self.pop()

    _STARTS: ClassVar[dict[str, Callable[[Any, str, str], object]]] = {
        **dict.fromkeys(VOID, Tree.add),
        **dict.fromkeys(PARAGRAPH_ENDERS, _start_block),
        **dict.fromkeys(TABLE_PARTS, _start_table_part),
        **dict.fromkeys(tokens.RAW_TEXT, _start_raw_text),
        **dict.fromkeys(("html", "head", "body"), _start_page),
        **dict.fromkeys(("svg", "math"), _start_foreign),
        **dict.fromkeys(("input", "select", "textarea", "button"), _start_control),
        **dict.fromkeys(("option", "optgroup", "hr"), _start_option),
        "a": _start_link,
        "base": _start_base,
        "fieldset": _start_fieldset,
        "form": _start_form,
        "label": _start_label,
        "legend": _start_legend,
    }


def _add_option(select: Node, option: Option | Node) -> None:
    select.options.append(option)
    if len(select.options) > MAX_OPTIONS:
        raise too_many(MAX_OPTIONS, "options in a select")
