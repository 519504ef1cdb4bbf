"""Finding a page's forms and their controls as a browser's parser does, with scripts off.

Most of a page has no bearing on its forms and is passed over by one pattern. If that turns out to
hide something that matters, the page is read again in full.
"""

from collections.abc import Callable

from formhunter.forms import tokens
from formhunter.forms.limits import MAX_CONTROLS, MAX_FORMS, MAX_OPTIONS, too_many
from formhunter.forms.options import plain_option
from formhunter.forms.tree import (
    BREAK,
    GAP,
    HEADINGS,
    IMPLIED_END,
    INTEGRATION_POINTS,
    PARAGRAPH_ENDERS,
    TABLE_PARTS,
    VOID,
    Node,
    Tree,
)

_LEAD_IN = 240  # characters read before a form, for its heading
_CONTROL_TAGS = (b"<input", b"<select", b"<textarea", b"<button")
_LEAVE_FOREIGN = tokens.names(
    "b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img "
    "li listing menu meta nobr ol p pre ruby s small span strike strong sub sup table tt u ul "
    "var"
)


class _ContextMissingError(Exception):
    """What was passed over matters after all."""


def scan(text: str) -> "Scanner | None":
    """None if the page has no form."""
    lowered = text.encode("ascii", "replace").lower()  # keeps every position
    if not tokens.FORM_TAG.search(lowered):
        return None
    if not tokens.FAR_REACHING.search(lowered):
        try:
            return Scanner(text, lowered).read_around_forms()
        except _ContextMissingError:
            pass
    return Scanner(text, lowered).read_all()


class Scanner(Tree):
    def __init__(self, text: str, lowered: bytes) -> None:
        super().__init__()
        self.text = text
        self._lowered = lowered
        self.has_base = b"<base" in lowered
        self.forms: dict[Node, list[Node]] = {}
        """Each form with its controls, bar those that name their form."""
        self.adopted: list[Node] = []
        """The controls with a `form` attribute."""
        self.labels: list[Node] = []
        self.headings: list[Node] = []
        self._at = 0
        self._form: Node | None = None
        self._skipped = False
        self._form_outlives_end_tag = False

    def read_all(self) -> "Scanner":
        self._read_to(len(self.text))
        self.pop_to(0)
        return self

    def read_around_forms(self) -> "Scanner":
        lowered = self._lowered
        while found := tokens.FORM_TAG.search(lowered, self._at):
            self._approach(found.start())
        last = lowered.rfind(b"<label", self._at)
        if self._form_outlives_end_tag:
            last = max(last, *(lowered.rfind(tag, self._at) for tag in _CONTROL_TAGS))
        self._approach(last)
        self.pop_to(0)
        return self

    def _approach(self, target: int) -> None:
        while self._at < target - 2 * _LEAD_IN:
            passed = tokens.IRRELEVANT.match(self._lowered, self._at, target - _LEAD_IN)
            if passed and passed.end() > self._at:
                self._at, self._skipped = passed.end(), True
                self.pop_to(0)
                self.add(GAP, "")
            self._read_to(self._at + 1)
        self._read_to(target + 1)

    def _read_to(self, stop: int) -> None:
        """Read up to `stop`, and on to the end of any form, label or template."""
        text, flow, match = self.text, self.flow, tokens.TOKEN.match
        size, labels, templates = len(text), self.open["label"], self.open["template"]
        while self._at < size and (self._at < stop or self._form or labels or templates):
            token = match(text, self._at)
            assert token is not None
            self._at = token.end()
            words, closing, tag, source = token.groups()
            if words and (flow[-1] != BREAK or not words.isspace()):
                self._add_text(words)
            if tag is None:
                continue
            tag = tag.lower()
            if not closing:
                if not (self.top.foreign and self._start_foreign(tag, source)):
                    _STARTS.get(tag, Tree.push)(self, tag, source)
            elif tag == self.top.tag and tag != "form" and self.top.depth:
                self.pop()
            else:
                self._end(tag)

    def _add_text(self, words: str) -> None:
        if self.open["template"]:
            return
        words = tokens.unescape(words.replace("\0", ""))
        if self.open["select"] or self.open["datalist"]:
            if option := self.innermost("option"):
                option.text += words
        else:
            if not words.isspace():
                self.holders[len(self.flow)] = self.top
            self.flow.append(words)

    def _end(self, tag: str) -> None:
        if self.top.foreign and tag in ("p", "br"):
            self._leave_foreign()
        node = self.top.foreign and (self.innermost(f":{tag}") or self.innermost(tag))
        if node and node.foreign:
            self.pop_to(node.depth - 1)
        elif tag == "form":
            self._end_form()
        elif tag == "br":
            self.add(tag, "")
        elif tag not in INTEGRATION_POINTS:
            self.end_element(tag)

    def _start_form(self, tag: str, source: str) -> None:
        if self._form or self.open["template"]:
            return
        if len(self.forms) == MAX_FORMS:
            raise too_many(MAX_FORMS, "forms on a page")
        if self.in_table_frame():
            form = self.add(tag, source)
        else:
            self.make_way_for_block(tag)
            form = self.push(tag, source)
            form.form = form
        self._form = form
        self.forms[form] = []

    def _end_form(self) -> None:
        form = self._form
        if form is None or self.open["template"]:
            return
        self._form = None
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
        self._form_outlives_end_tag = True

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
            node.options = []
            self._read_plain_options(node)

    def _give_to_form(self, node: Node) -> None:
        owner = self._form or node.form
        if self._skipped and self._form_outlives_end_tag and not self._form:
            raise _ContextMissingError
        if "form" in node.attributes:
            self.adopted.append(node)
        elif owner:
            self.forms[owner].append(node)
            if len(self.forms[owner]) > MAX_CONTROLS:
                raise too_many(MAX_CONTROLS, "controls in a form")

    def _read_plain_options(self, select: Node) -> None:
        """A short cut for the usual options, which outnumber all other elements of forms."""
        options, text, at = select.options, self.text, self._at
        while len(options) <= MAX_OPTIONS and (found := tokens.PLAIN_OPTION.match(text, at)):
            options.append(plain_option(*found.groups()))
            at = found.end()
        self._at = at
        if len(options) > MAX_OPTIONS:
            raise too_many(MAX_OPTIONS, "options in a select")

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
            select.options.append(node)
            if len(select.options) > MAX_OPTIONS:
                raise too_many(MAX_OPTIONS, "options in a select")

    def _start_block(self, tag: str, source: str) -> None:
        self.make_way_for_block(tag)
        node = self.add(tag, source) if tag in VOID else self.push(tag, source)
        if tag in HEADINGS:
            self.headings.append(node)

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
        if table is None and self._skipped:
            table = self.push("table", "")  # its start tag was passed over
        if table is not None:
            self.make_way_in_table(tag, table)
            if tag not in ("col", "colgroup"):
                self.push(tag, source)

    def _start_page(self, tag: str, source: str) -> None:
        if tag != "head":
            self.nodes[0].source = f"{source} {self.nodes[0].source}"[:1000]

    def _start_raw_text(self, tag: str, source: str) -> None:
        if self._skipped and source.endswith("/"):
            raise _ContextMissingError  # inside <svg>, the slash would end it
        self._raw_text(tag)

    def _raw_text(self, tag: str) -> str:
        body = tokens.RAW_BODY[tag].match(self.text, self._at)
        assert body is not None
        end_tag = tokens.TOKEN.match(self.text, body.end())
        assert end_tag is not None
        self._at = end_tag.end()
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
        node = self.push(tag if tag not in _STARTS or tag in _OWN_NAMES else f":{tag}", source)
        node.foreign = True
        if tag in INTEGRATION_POINTS:
            node.scope = node.special = node.item_scope = node.depth
        if source.endswith("/"):
            self.pop()
        return True

    def _leave_foreign(self) -> None:
        while self.top.foreign and self.top.tag not in INTEGRATION_POINTS:
            self.pop()


_OWN_NAMES = ("svg", "math", "title")
_STARTS: dict[str, Callable[[Scanner, str, str], object]] = {
    **dict.fromkeys(VOID, Scanner.add),
    **dict.fromkeys(PARAGRAPH_ENDERS, Scanner._start_block),
    **dict.fromkeys(TABLE_PARTS, Scanner._start_table_part),
    **dict.fromkeys(tokens.RAW_TEXT, Scanner._start_raw_text),
    **dict.fromkeys(("input", "select", "textarea", "button"), Scanner._start_control),
    **dict.fromkeys(("option", "optgroup", "hr"), Scanner._start_option),
    **dict.fromkeys(("html", "head", "body"), Scanner._start_page),
    **dict.fromkeys(("svg", "math"), Scanner._start_foreign),
    "a": Scanner._start_link,
    "form": Scanner._start_form,
    "label": Scanner._start_label,
    "legend": Scanner._start_legend,
}
