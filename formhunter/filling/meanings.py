"""What each control of a search form asks for."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from formhunter.filling.controls import questions, sent_name
from formhunter.filling.naming import (
    LONGEST_PICKER,
    field_of_options,
    field_of_prompt,
    is_general,
    named_field,
    picker_choices,
)
from formhunter.filling.ranges import Bound, range_bounds
from formhunter.filling.wording import (
    captions,
    holds_hint,
    identifiers,
    is_personal,
    phrases,
    says,
)
from formhunter.forms.model import Control, Form
from formhunter.prequery.decision import Decision
from formhunter.resources import word_lists
from formhunter.text import name_words, words
from formhunter.topics import Topic

Kind = Literal["keyword", "field", "range", "picker", "sort", "page_size", "operator", "none"]


@dataclass(frozen=True, slots=True)
class Meaning:
    kind: Kind = "none"
    field: str | None = None
    """The topic's field, for `field`, and for a `range` over one."""
    bound: Bound | None = None
    partner: str | None = None
    """The name of a range's other end, of a picker's box, or of a box's picker."""
    choices: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """A picker's option value for each field that it offers, and for `keyword`."""

    def __bool__(self) -> bool:
        return self.kind != "none"

    def __str__(self) -> str:
        if self.bound:
            return f"{self.field or 'range'}:{self.bound}"
        return self.field or (self.kind if self else "")


def field_meanings(form: Form, decision: Decision, topic: Topic) -> Mapping[str, Meaning]:
    """A meaning for every named control. It is false, and `str` gives "", if none is known.

    Of boxes or selects that share a name, it is the meaning of the one that a value would go to.
    """
    meanings = question_meanings(form, decision, topic)
    return {each.name: meanings.get(each.name, Meaning()) for each in form.controls if each.name}


def question_meanings(form: Form, decision: Decision, topic: Topic) -> dict[str, Meaning]:
    controls = [each for each in questions(form) if sent_name(each) in decision.usable]
    meanings: dict[str, Meaning] = {}
    for control in controls:
        if control.is_text_box:
            meanings[control.name] = _box_meaning(control, decision, topic)
        else:
            meanings[control.name] = _choice_meaning(control, topic)
    meanings.update(_ranges(controls, meanings, topic))
    meanings.update(_pickers(controls, meanings, topic))
    return meanings


def _box_meaning(box: Control, decision: Decision, topic: Topic) -> Meaning:
    shown, names = captions(box), identifiers(box)
    is_distance = says("distance", *shown, *names) and not named_field(
        box, shown, topic, loosely=True
    )
    if is_distance or is_personal(box) or says("excluding", *shown, *names):
        return Meaning()
    if holds_hint(box):
        shown = (*shown, box.value)
    if any(is_general(caption, topic) for caption in shown):
        return Meaning("keyword")
    if named := named_field(box, shown, topic):
        return Meaning("field", named.name)
    if box.name.lower() in word_lists("keyword_fields")["names"]:
        return Meaning("keyword")
    if named := named_field(box, names, topic):
        return Meaning("field", named.name)
    if says("keyword", *names):
        return Meaning("keyword")
    if says("page_size", *shown, *names):
        return Meaning("page_size")
    if named := named_field(box, (*shown, *names), topic, loosely=True):
        return Meaning("field", named.name)
    return Meaning("keyword") if box.name == decision.query_field else Meaning()


def _choice_meaning(control: Control, topic: Topic) -> Meaning:
    texts = (*captions(control), *identifiers(control))
    labels = [option.label or option.value for option in control.options[:LONGEST_PICKER]]
    if says("excluding", *texts):
        return Meaning()
    if says("sort", *texts) or (labels and 3 * sum(says("sort", x) for x in labels) >= len(labels)):
        return Meaning("sort")
    if control.type == "checkbox" and len(labels) == 1:
        return Meaning()
    if says("page_size", *texts, *labels[:1]):
        return Meaning("page_size")
    if len(labels) > 1 and 3 * sum(map(_is_operator, labels)) >= 2 * len(labels):
        return Meaning("operator")
    if control.type != "checkbox" and len(choices := picker_choices(control, topic)) > 1:
        return Meaning("picker", choices=choices)
    if says("distance", *texts):
        return Meaning()
    named = named_field(control, texts, topic) or field_of_options(control, topic)
    named = named or field_of_prompt(control, topic)
    named = named or named_field(control, texts, topic, loosely=True)
    return Meaning("field", named.name) if named else Meaning()


def _is_operator(label: str) -> bool:
    text = " ".join(words(label))
    found = phrases("operators").find(label)
    return any(text == entry or (len(entry) > 4 and entry in text) for entry in found)


def _ranges(
    controls: Sequence[Control], meanings: Mapping[str, Meaning], topic: Topic
) -> dict[str, Meaning]:
    candidates = [
        control
        for control in controls
        if meanings[control.name].kind in {"keyword", "field", "none"}
        and (control.is_text_box or control.type == "select")
    ]
    fields = {each.name: topic.field_named(meanings[each.name].field) for each in candidates}
    return {
        name: Meaning("range", meanings[name].field or meanings[other or name].field, bound, other)
        for name, (bound, other) in range_bounds(candidates, fields).items()
    }


def _pickers(
    controls: Sequence[Control], meanings: Mapping[str, Meaning], topic: Topic
) -> dict[str, Meaning]:
    """Pair each picker with the free box beside it. Without one it picks nothing."""
    paired: dict[str, Meaning] = {}
    for place, picker in enumerate(controls):
        if meanings[picker.name].kind != "picker":
            continue
        beside = (
            controls[place + step] for step in (-1, 1, -2, 2) if 0 <= place + step < len(controls)
        )
        free = (each for each in beside if each.is_text_box and each.name not in paired)
        boxes = (each for each in free if _is_open_box(each, meanings[each.name], topic))
        box = max(boxes, key=lambda each: _shared_words(each, picker), default=None)
        if box is None:
            paired[picker.name] = Meaning()
        else:
            paired[picker.name] = replace(meanings[picker.name], partner=box.name)
            paired[box.name] = Meaning("keyword", partner=picker.name)
    return paired


def _shared_words(one: Control, other: Control) -> int:
    return len(set(name_words(sent_name(one))) & set(name_words(sent_name(other))))


def _is_open_box(box: Control, meaning: Meaning, topic: Topic) -> bool:
    if meaning.kind == "field":
        # The label of a radio or an option beside it may have been taken for its own.
        return named_field(box, identifiers(box), topic) is None
    return meaning.kind in {"keyword", "none"} and not is_personal(box)
