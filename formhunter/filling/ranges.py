"""Finding the controls that give the start and the end of a range."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Literal
from unicodedata import category

from formhunter.filling.wording import (
    amount,
    captions,
    identifiers,
    real_options,
    says,
    without_asides,
)
from formhunter.forms.model import Control
from formhunter.text import name_words
from formhunter.topics import TopicField

Bound = Literal["start", "end"]

ORDERED_TYPES = frozenset({"year", "date", "number", "price", "salary"})
_ORDERED_INPUTS = frozenset({"number", "date", "month", "week", "time", "datetime-local"})
_GLUED: Mapping[Bound, tuple[str, ...]] = {
    "start": ("from", "min", "start"),
    "end": ("to", "max", "end"),
}


def range_bounds(
    controls: Sequence[Control], fields: Mapping[str, TopicField | None]
) -> dict[str, tuple[Bound, str | None]]:
    """By name, which end a control is, and the name of the other end if there is one."""
    marks = {control.name: _marked_bound(control) for control in controls}
    ordered = {each.name for each in controls if _is_ordered(each, fields[each.name])}
    bounds: dict[str, tuple[Bound, str | None]] = {}
    for first, second in pairwise(controls):
        if first.name in bounds or first.type != second.type:
            continue
        one, other = fields[first.name], fields[second.name]
        ends = marks[first.name], marks[second.name]
        if (one and other and one != other) or not {first.name, second.name} & ordered:
            continue
        is_pair = ends == ("start", "end") or _are_alike(first, second, ends[1])
        if ends == ("end", "start") and _stem(first) == _stem(second):
            first, second = second, first
        elif ends[0] == "end" or ends[1] == "start" or not is_pair:
            continue
        bounds[first.name] = "start", second.name
        bounds[second.name] = "end", first.name
    for name, mark in marks.items():
        if mark and name in ordered:
            bounds.setdefault(name, (mark, None))
    return bounds


def _marked_bound(control: Control) -> Bound | None:
    names = (name for name in identifiers(control) if len(name) > 1)
    for text in (*names, *captions(control)):
        found = [bound for bound in _GLUED if says(f"range_{bound}", text)]
        # "De" and "to" are also plain prepositions, which stand inside a phrase.
        parts = name_words(without_asides(text))
        if len(found) == 1 and says(f"range_{found[0]}", *parts[:1], *parts[-1:]):
            return found[0]
    name = control.name.lower()
    glued = (b for b, ends in _GLUED.items() if name.startswith(ends[1:]) or name.endswith(ends))
    return next(glued, None)


def _is_ordered(control: Control, field: TopicField | None) -> bool:
    if field:
        return field.type in ORDERED_TYPES
    if control.type in _ORDERED_INPUTS:
        return True
    texts = (*captions(control), *identifiers(control))
    if says("quantities", *texts) or says("money", *texts):
        return True
    if any(category(sign) == "Sc" for caption in captions(control) for sign in caption):
        return True
    if control.is_text_box:
        return control.value.isdecimal()
    options = real_options(control)
    return len(options) > 1 and all(any(map(str.isdigit, each.label)) for each in options)


def _are_alike(first: Control, second: Control, second_mark: Bound | None) -> bool:
    if not second_mark and _ask_different_things(first, second):
        return False
    if _stem(first) == _stem(second) or (second_mark and len(name_words(second.label)) == 1):
        return True
    one, other = ({amount(each) for each in real_options(c)} - {None} for c in (first, second))
    return len(one) > 1 and 2 * len(one & other) >= len(one | other)


def _ask_different_things(first: Control, second: Control) -> bool:
    """Adults and children are counted with the same figures, but each has a name of its own."""
    labels = [{w for w in name_words(each.label) if not w.isdigit()} for each in (first, second)]
    if all(labels) and not says("joining", second.label):
        return labels[0] != labels[1]
    one, other = ({word for word in _stem(each) if len(word) > 2} for each in (first, second))
    return bool(one - other and other - one) and not says("joining", second.label)


def _stem(control: Control) -> list[str]:
    """Its name without what tells the two ends apart: `year1` and `year2` are both `year`."""
    return [
        word
        for word in name_words(control.name)
        if not (word.isdigit() or says("range_start", word) or says("range_end", word))
    ]
