"""The state of a form that constrains its answer least."""

import re
from collections.abc import Mapping, Sequence

from rapidfuzz import fuzz

from formhunter.common.text import text_key, words
from formhunter.filling.controls import (
    amount,
    captions,
    default_option,
    fits,
    holds_hint,
    identifiers,
    is_required,
    label_and_count,
    open_option,
    plain_numbers,
    real_options,
    says,
    takes_only_figures,
    takes_several,
)
from formhunter.filling.meanings import KEYWORD, Meaning
from formhunter.forms.model import Control, Option
from formhunter.topics import Topic, TopicField

_ALIKE = 85
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")
_WIDEST = {
    "date": ("1900-01-01", "2099-12-31"),
    "datetime-local": ("1900-01-01T00:00", "2099-12-31T23:59"),
    "month": ("1900-01", "2099-12"),
    "week": ("1900-W01", "2099-W52"),
    "time": ("00:00", "23:59"),
    "year": ("1000", "2099"),
    "number": ("0", "9999999"),
}


def least_constraining(
    controls: Sequence[Control], meanings: Mapping[str, Meaning], topic: Topic
) -> dict[str, str]:
    """The values that widen the answer most, for the controls whose defaults do not."""
    values: dict[str, str] = {}
    chosen: dict[str, str] = {}
    # Parents go first, so that a city can be one of the state that was chosen.
    for control in sorted(controls, key=lambda c: _ancestors(meanings[c.name].field, topic)):
        meaning = meanings[control.name]
        field = topic.field_named(meaning.field)
        wanted = _consistent_values(field, chosen) if field else []
        if control.is_text_box:
            if (text := _box_text(control, meaning, wanted, topic)) is not None:
                values[control.name] = text
        elif option := _option(control, meaning, wanted, topic):
            if option is not default_option(control):
                values[control.name] = option.value
            if field and option is not open_option(control):
                chosen[field.name] = option.label
            if field and option is not open_option(control) and not most_alike([option], wanted):
                # The page lists the children of the parent that it shows, so that one must stay.
                for parent in controls:
                    is_parent = field.parent and meanings[parent.name].field == field.parent
                    if is_parent and default_option(parent) in real_options(parent):
                        values.pop(parent.name, None)
    return values


def is_forced(control: Control) -> bool:
    """Whether a choice narrows the answer whatever is done with it."""
    is_unavoidable = is_required(control) or (
        control.type == "select" and not takes_several(control)
    )
    return is_unavoidable and not open_option(control) and bool(real_options(control))


def most_alike(options: Sequence[Option], wanted: Sequence[str]) -> list[Option]:
    """The option most like each wanted value, where one is like it."""
    labels = [" ".join(words(label_and_count(option)[0])) for option in options]
    found = []
    for value in wanted:
        text = text_key(value)
        scores = [(fuzz.token_set_ratio(text, each), fuzz.ratio(text, each)) for each in labels]
        if scores and max(scores)[0] >= _ALIKE:
            found.append(options[scores.index(max(scores))])
    return found


def _ancestors(name: str | None, topic: Topic) -> int:
    count = 0
    while (field := topic.field_named(name)) and (name := field.parent):
        count += 1
    return count


def _consistent_values(field: TopicField, chosen: Mapping[str, str]) -> list[str]:
    parent = chosen.get(field.parent or "")
    if parent is None:
        return list(field.values)
    above = [Option("", parent)]
    return [
        v for v in field.values if v not in field.within or most_alike(above, [field.within[v]])
    ]


def _option(
    control: Control, meaning: Meaning, wanted: Sequence[str], topic: Topic
) -> Option | None:
    default = default_option(control)
    if meaning.kind == "picker":
        return _picker_option(control, meaning, topic)
    if meaning.kind in {"sort", "page_size", "operator"} and not _needs_choice(control):
        return default
    if control.type == "checkbox" and len(control.options) == 1:
        return None
    if "multiple" in control.attributes and default is None and not is_required(control):
        return None
    if unrestricted := open_option(control):
        return unrestricted
    options = real_options(control)
    if not options or (control.type != "select" and not _needs_choice(control)):
        return None
    if meaning.bound:
        return _extreme(options, meaning)
    if says("distance", *captions(control), *identifiers(control)):
        return max(options, key=lambda option: amount(option) or 0)
    if takes_several(control) and default:
        return None
    return next(iter(most_alike(options, wanted)), default if default in options else options[0])


def _needs_choice(control: Control) -> bool:
    default = default_option(control)
    return is_required(control) and not (default and default.value)


def _extreme(options: list[Option], meaning: Meaning) -> Option:
    if all(amount(option) is not None for option in options):
        options = sorted(options, key=lambda option: amount(option) or 0)
    return options[0 if meaning.bound == "start" else -1]


def _picker_option(control: Control, meaning: Meaning, topic: Topic) -> Option:
    by_priority = sorted(topic.fields, key=lambda field: field.priority)
    names = (KEYWORD, *(field.name for field in by_priority))
    value = next(meaning.choices[name] for name in names if name in meaning.choices)
    return next(option for option in control.options if option.value == value)


def _box_text(box: Control, meaning: Meaning, wanted: Sequence[str], topic: Topic) -> str | None:
    if meaning.bound:
        return _range_text(box, meaning, topic)
    is_hint = holds_hint(box)
    # A former query constrains as much as a hint.
    is_stale = bool(box.value) and (is_hint or meaning.kind in {"keyword", "field"})
    if not is_required(box):
        return "" if is_stale else None
    if box.value and not is_hint:
        return None
    if box.type in _WIDEST:
        return next(filter(str.isdigit, wanted), box.attributes.get("min") or _WIDEST[box.type][0])
    broad = (word for found in topic.query_words.values() for word in found)
    texts = [*wanted, *broad, *plain_numbers(box)]
    if takes_only_figures(box):
        texts = [text for text in texts if not any(map(str.isalpha, text))]
    return next((text for text in texts if fits(text, box)), texts[0])


def _range_text(box: Control, meaning: Meaning, topic: Topic) -> str | None:
    is_end = meaning.bound == "end"
    if not box.value and not is_required(box):
        return None
    if limit := box.attributes.get("max" if is_end else "min"):
        return limit
    if box.value and not any(map(str.isdigit, box.value)) and not is_required(box):
        return ""
    if any(map(str.isdigit, box.value)) and box.type in {"text", "search"}:
        return _widened(box, is_end)
    field = topic.field_named(meaning.field)
    kind = box.type if box.type in _WIDEST.keys() - {"number"} else field and field.type
    return _WIDEST.get(kind or "", _WIDEST["number"])[is_end]


def _widened(box: Control, is_end: bool) -> str | None:
    """A box's own value, moved to the far end of its range.

    The site's own value shows the only format that it is known to read.
    """
    is_year = _YEAR.fullmatch(box.value) and not says("money", *captions(box), *identifiers(box))
    if box.value.isdecimal() and not is_year:
        texts = ["9" * size for size in range(7, len(box.value) - 1, -1)] if is_end else ["0", "1"]
    else:
        # Leap years, so that any day stays a day.
        texts = [_YEAR.sub("2096" if is_end else "1000" if is_year else "1904", box.value)]
    text = next((text for text in texts if fits(text, box)), box.value)
    return None if text == box.value else text
