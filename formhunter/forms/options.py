"""A select's options, and which of them a browser starts with."""

import re
from collections.abc import Mapping, Sequence

from formhunter.forms.limits import MAX_OPTIONS
from formhunter.forms.model import Option
from formhunter.forms.tokens import PLAIN_OPTION, SPACE, parse_attributes, unescape
from formhunter.forms.tree import Node
from formhunter.forms.values import whole_number
from formhunter.text import squash

_SPACES = re.compile(f"[{SPACE}]+")
_GROUPS = frozenset({"optgroup", "select"})


def plain_options(text: str, at: int) -> tuple[list[Option], int]:
    """The run of options at `at` that hold only text, and where it ends."""
    options: list[Option] = []
    match = PLAIN_OPTION.match
    while len(options) <= MAX_OPTIONS and (found := match(text, at)):
        value, source, words = found.groups()
        if "&" in words or "\0" in words:
            words = unescape(words.replace("\0", ""))
        if value is None:
            options.append(_option(parse_attributes(source), words, in_disabled_group=False))
        else:
            value = value[1:-1] if value[0] in "\"'" else value
            options.append(Option(value, " ".join(words.split())))
        at = found.end()
    return options, at


def options_of(select: Node) -> tuple[Option, ...]:
    options = [item if isinstance(item, Option) else _from_node(item) for item in select.options]
    if "multiple" not in select.attributes:
        _select_one(options, is_drop_down=(whole_number(select.attributes.get("size")) or 1) == 1)
    return tuple(options)


def prompt_of(select: Node) -> str:
    """The words of a first option that cannot be sent or sends nothing, as in "-- Region --"."""
    if not select.options:
        return ""
    first = select.options[0]
    option = first if isinstance(first, Option) else _from_node(first)
    framed = option.label.startswith(("-", "–", "—")) and option.label.endswith(("-", "–", "—"))
    return option.label.strip(" -–—=.…") if framed or option.disabled or not option.value else ""


def _select_one(options: list[Option], *, is_drop_down: bool) -> None:
    chosen = [index for index, option in enumerate(options) if option.selected]
    for index in chosen[:-1]:
        options[index] = options[index]._replace(selected=False)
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
