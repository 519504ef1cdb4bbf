"""A select's options, and which of them a browser starts with."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from formhunter.forms.model import Option
from formhunter.forms.tokens import SPACE, parse_attributes, unescape
from formhunter.forms.tree import Node
from formhunter.forms.values import whole_number
from formhunter.text import squash

_SPACES = re.compile(f"[{SPACE}]+")
_GROUPS = frozenset({"optgroup", "select"})


def plain_option(value: str | None, source: str | None, text: str) -> Option:
    """The option for the groups of `tokens.PLAIN_OPTION`."""
    text = unescape(text.replace("\0", ""))
    if value is not None:
        return Option(value, " ".join(text.split()))
    return _option(parse_attributes(source or ""), text, in_disabled_group=False)


def options_of(select: Node) -> tuple[Option, ...]:
    options = [item if isinstance(item, Option) else _from_node(item) for item in select.options]
    if "multiple" not in select.attributes:
        _select_one(options, is_drop_down=(whole_number(select.attributes.get("size")) or 1) == 1)
    return tuple(options)


def _select_one(options: list[Option], *, is_drop_down: bool) -> None:
    chosen = [index for index, option in enumerate(options) if option.selected]
    for index in chosen[:-1]:
        options[index] = replace(options[index], selected=False)
    if is_drop_down and not chosen and (first := _first_enabled(options)) is not None:
        options[first] = Option(options[first].value, options[first].label, selected=True)


def _first_enabled(options: Sequence[Option]) -> int | None:
    return next((index for index, option in enumerate(options) if not option.disabled), None)


def _from_node(node: Node) -> Option:
    group = node.inside(_GROUPS)
    disabled = group is not None and group.tag == "optgroup" and "disabled" in group.attributes
    return _option(node.attributes, node.text, in_disabled_group=disabled)


def _option(attributes: Mapping[str, str], text: str, *, in_disabled_group: bool) -> Option:
    value = attributes.get("value")
    return Option(
        _SPACES.sub(" ", text).strip(" ") if value is None else value,
        squash(attributes.get("label") or text),
        "selected" in attributes,
        in_disabled_group or "disabled" in attributes,
    )
