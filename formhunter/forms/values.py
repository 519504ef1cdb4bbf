"""The values that a browser gives to a form's inputs and selects, by the HTML standard."""

import calendar
import math
import re
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

from formhunter.common.text import squash
from formhunter.forms.model import SUBMIT_TYPES, TEXT_TYPES, Option
from formhunter.forms.tokens import SPACE
from formhunter.forms.tree import Node

TICK_TYPES = frozenset({"checkbox", "radio"})
BUTTON_TYPES = SUBMIT_TYPES | {"reset", "button"}
LINE_TYPES = frozenset({"text", "search", "url", "tel", "email", "password"})
INPUT_TYPES = (
    TEXT_TYPES | LINE_TYPES | TICK_TYPES | BUTTON_TYPES | {"hidden", "file", "range", "color"}
)

_WHOLE_NUMBER = re.compile(f"[{SPACE}]*[+]?0*([0-9]{{1,9}})(?![0-9])")
_NUMBER = re.compile(r"-?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,4})?")
_COLOR = re.compile("#(?:[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_SPACES = re.compile(f"[{SPACE}]+")
_GROUPS = frozenset({"optgroup", "select"})
_MONTH = "(?P<year>[0-9]{4,6})-(?P<month>0[1-9]|1[0-2])"
_DATE = f"{_MONTH}-(?P<day>[0-9]{{2}})"
_TIME = r"(?P<minute>(?:[01][0-9]|2[0-3]):[0-5][0-9])(?P<second>:[0-5][0-9](?:\.[0-9]{1,3})?)?"
_MOMENTS = {
    "date": re.compile(_DATE),
    "month": re.compile(_MONTH),
    "week": re.compile("(?P<year>[0-9]{4,6})-W(?P<week>[0-9]{2})"),
    "time": re.compile(_TIME),
    "datetime-local": re.compile(f"{_DATE}[T ]{_TIME}"),
}


def whole_number(text: str | None) -> int | None:
    """The number that an attribute such as `size` starts with, if any."""
    found = _WHOLE_NUMBER.match(text) if text else None
    return int(found[1]) if found else None


def sanitize(kind: str, value: str, attributes: Mapping[str, str]) -> str:
    """The value that an input of type `kind` holds when it is set to `value`."""
    if kind in LINE_TYPES:
        value = value.replace("\n", "").replace("\r", "")
        if kind == "email" and "multiple" in attributes:
            return ",".join(address.strip(SPACE) for address in value.split(","))
        return value.strip(SPACE) if kind in ("url", "email") else value
    if kind in _MOMENTS:
        return _moment(kind, value)
    if kind == "number":
        return "" if _number(value) is None else value
    if kind == "range":
        return _slider(value, attributes)
    if kind == "color":
        return _color(value.strip(SPACE).lower())
    return "" if kind == "file" else value


def typed(kind: str, text: str, attributes: Mapping[str, str]) -> str:
    """The value of a control after a person has entered `text`."""
    if kind == "textarea":
        text = text.replace("\r\n", "\n")
    elif kind in LINE_TYPES:
        text = re.sub("\r\n|[\r\n]", " ", text.rstrip("\r\n"))
    limit = whole_number(attributes.get("maxlength"))
    if limit is not None and (kind in LINE_TYPES or kind == "textarea"):
        units = text.encode("utf-16-le", "surrogatepass")
        text = units[: 2 * limit].decode("utf-16-le", "ignore")
    return sanitize(kind, text, attributes)


def options_of(select: Node) -> tuple[Option, ...]:
    """A select's options, selected as a browser shows them."""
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


def make_option(
    attributes: Mapping[str, str], text: str, *, in_disabled_group: bool = False
) -> Option:
    """The option that an `option` element with these attributes and text stands for."""
    value = attributes.get("value")
    return Option(
        _SPACES.sub(" ", text).strip(" ") if value is None else value,
        squash(attributes.get("label") or text),
        "selected" in attributes,
        in_disabled_group or "disabled" in attributes,
    )


def _number(text: str | None) -> Decimal | None:
    valid = text and _NUMBER.fullmatch(text) and math.isfinite(float(text))
    return Decimal(text) if text and valid else None


def _color(value: str) -> str:
    """The colour as `#rrggbb`. Only hexadecimal ones are read; any other is black."""
    if not _COLOR.fullmatch(value):
        return "#000000"
    return value[:7] if len(value) > 5 else "#" + "".join(2 * digit for digit in value[1:4])


def _moment(kind: str, value: str) -> str:
    found = _MOMENTS[kind].fullmatch(value)
    if not found or not _exists(found.groupdict()):
        return ""
    if kind != "datetime-local":
        return value
    second = found["second"] or ""
    if "." in second:
        second = second.rstrip("0").rstrip(".")
    day = f"{int(found['year']):04}-{found['month']}-{found['day']}"
    return f"{day}T{found['minute']}{'' if second == ':00' else second}"


def _exists(parts: Mapping[str, str]) -> bool:
    if "year" not in parts:
        return True
    if not 1 <= int(parts["year"]) <= 275760:
        return False
    year = 2000 + int(parts["year"]) % 400  # the calendar repeats
    if "week" in parts:
        return 1 <= int(parts["week"]) <= date(year, 12, 28).isocalendar().week
    return 1 <= int(parts.get("day", 1)) <= calendar.monthrange(year, int(parts["month"]))[1]


def _slider(value: str, attributes: Mapping[str, str]) -> str:
    least, most = _number(attributes.get("min")), _number(attributes.get("max"))
    low = least or Decimal(0)
    high = max(low, Decimal(100) if most is None else most)
    number = _number(value)
    number = (low + high) / 2 if number is None else min(max(number, low), high)
    if attributes.get("step", "").lower() != "any":
        step = _number(attributes.get("step"))
        step = step if step and step > 0 else Decimal(1)
        base = (_number(attributes.get("value")) or low) if least is None else least
        stepped = base + ((number - base) / step).to_integral_value(ROUND_HALF_UP) * step
        stepped += step if stepped < low else -step if stepped > high else 0
        number = stepped if low <= stepped <= high else number
    return format(number.normalize() + 0, "f")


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
    return make_option(node.attributes, node.text, in_disabled_group=disabled)
