"""Giving a page's controls to its forms as a browser's parser does."""

from collections.abc import Callable
from typing import Any, ClassVar

from formhunter.forms import tokens
from formhunter.forms.markup import ContextMissingError, Markup
from formhunter.forms.model import MAX_CONTROLS, MAX_FORMS, MAX_OPTIONS, too_many
from formhunter.forms.tree import IMPLIED_END, Node
from formhunter.forms.values import plain_options


class Scanner(Markup):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.forms: dict[Node, list[Node]] = {}
        """Each form with its controls, bar those that name their form."""
        self.adopted: list[Node] = []
        """The controls with a `form` attribute."""
        self.form_outlives_end_tag = False

    def _end_html(self, tag: str) -> None:
        if tag == "form":
            self._end_form()
        else:
            super()._end_html(tag)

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
        """A short cut for the usual options, which outnumber all other elements of forms."""
        options, self.at = plain_options(self.text, self.at)
        select.options = [*options]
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

    starts: ClassVar[dict[str, Callable[[Any, str, str], object]]] = {
        **Markup.starts,
        **dict.fromkeys(("input", "select", "textarea", "button"), _start_control),
        **dict.fromkeys(("option", "optgroup", "hr"), _start_option),
        "form": _start_form,
    }
