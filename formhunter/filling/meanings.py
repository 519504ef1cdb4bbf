"""What each control of a search form asks for: a topic's field, or one end of its range."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal
from unicodedata import category

from formhunter.common.text import Phrases, name_words, singular, text_key, words
from formhunter.common.word_lists import phrases, word_lists
from formhunter.filling.controls import (
    amount,
    captions,
    holds_hint,
    identifiers,
    is_prompt,
    open_option,
    real_options,
    says,
    sent_name,
    visible_fields,
    without_asides,
)
from formhunter.forms.model import Control, Form
from formhunter.prequery.fields import is_personal
from formhunter.prequery.judge import Decision
from formhunter.topics import Topic, TopicField

MeaningKind = Literal[
    "keyword", "field", "range", "picker", "sort", "page_size", "operator", "none"
]
Bound = Literal["start", "end"]

KEYWORD = "keyword"

_SEPARATOR = re.compile(r"[,/|;，、／或]")
_LONGEST_PICKER = 60

ORDERED_TYPES = frozenset({"year", "date", "number", "price", "salary"})
_ORDERED_INPUTS = frozenset({"number", "date", "month", "week", "time", "datetime-local"})
_GLUED: Mapping[Bound, tuple[str, ...]] = {
    "start": ("from", "min", "start"),
    "end": ("to", "max", "end"),
}


@dataclass(frozen=True, slots=True)
class Meaning:
    """What a field asks for. It is false if that is unknown."""

    kind: MeaningKind = "none"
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
    meanings = visible_field_meanings(form, decision, topic)
    return {each.name: meanings.get(each.name, Meaning()) for each in form.controls if each.name}


def visible_field_meanings(form: Form, decision: Decision, topic: Topic) -> dict[str, Meaning]:
    """The meaning of each usable field, by the name that `visible_fields` gives it."""
    controls = [each for each in visible_fields(form) if sent_name(each) in decision.usable]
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
    is_distance = says("distance", *shown, *names) and not _named_field(
        box, shown, topic, loosely=True
    )
    if is_distance or is_personal(box) or says("excluding", *shown, *names):
        return Meaning()
    if holds_hint(box):
        shown = (*shown, box.value)
    if any(_is_general(caption, topic) for caption in shown):
        return Meaning("keyword")
    if named := _named_field(box, shown, topic):
        return Meaning("field", named.name)
    if box.name.lower() in word_lists("keyword_fields")["names"]:
        return Meaning("keyword")
    if named := _named_field(box, names, topic):
        return Meaning("field", named.name)
    if says("keyword", *names):
        return Meaning("keyword")
    if says("page_size", *shown, *names):
        return Meaning("page_size")
    if named := _named_field(box, (*shown, *names), topic, loosely=True):
        return Meaning("field", named.name)
    return Meaning("keyword") if box.name == decision.query_field else Meaning()


def _choice_meaning(control: Control, topic: Topic) -> Meaning:
    texts = (*captions(control), *identifiers(control))
    labels = [option.label or option.value for option in control.options[:_LONGEST_PICKER]]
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
    if control.type != "checkbox" and len(choices := _picker_choices(control, topic)) > 1:
        return Meaning("picker", choices=choices)
    if says("distance", *texts):
        return Meaning()
    named = _named_field(control, texts, topic) or _field_of_options(control, topic)
    named = named or _field_of_prompt(control, topic)
    named = named or _named_field(control, texts, topic, loosely=True)
    return Meaning("field", named.name) if named else Meaning()


def _is_operator(label: str) -> bool:
    text = text_key(label)
    found = phrases("filling", "operators").find(label)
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
        for name, (bound, other) in _range_bounds(candidates, fields).items()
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
        return _named_field(box, identifiers(box), topic) is None
    return meaning.kind in {"keyword", "none"} and not is_personal(box)


def _is_general(caption: str, topic: Topic) -> bool:
    """Whether a caption asks for any words.

    "Keywords", "Title or author" and "Job search" do, but "Title keywords" does not.
    """
    if says("keyword", caption) and not topic.field_for(caption):
        return True
    rest = [word for word in words(caption) if len(word) > 2 and not says("search", word)]
    if says("search", caption) and rest == words(topic.name):
        return True
    parts = [
        part
        for piece in _SEPARATOR.split(caption)
        for part in " ".join(
            "," if says("alternatives", word) else word for word in words(piece)
        ).split(",")
    ]
    fields = {topic.field_for(part, loosely=True) for part in parts} - {None}
    if fields and all(each and each.type == "place" for each in fields):
        return False
    return len(fields) > 1 or (len(parts) > 1 and says("keyword", caption))


def _named_field(
    control: Control, texts: Sequence[str], topic: Topic, *, loosely: bool = False
) -> TopicField | None:
    """The topic's field that one of `texts` names. The first text to name one decides."""
    for text in texts:
        field = topic.field_for(without_asides(text))
        if field is None and loosely:
            field = topic.field_for(text, loosely=True)
            # "Salary period" and "Posted by" mention a quantity without asking for one.
            field = field if field and field.type not in ORDERED_TYPES else None
        if field and not _is_another_kind(control, text, field, topic):
            return field
    return None


def _is_another_kind(control: Control, text: str, field: TopicField, topic: Topic) -> bool:
    """Whether a vague word such as "type" belongs to something other than the topic.

    Anything has a type. "Engine type" is not the topic's, unless the options say so.
    """
    parts = name_words(text)
    vague = [word for word in parts if says("vague", word)]
    if not any(topic.field_for(word) is field for word in vague):
        return False
    rest = " ".join(word for word in parts if word not in vague)
    spelt_out = {"".join(words(each)) for each in field.synonyms} - set(vague)
    if any(each in "".join(parts) for each in spelt_out):
        return False
    if not field.values or control.is_text_box:
        return bool(rest)
    telling = Phrases((*field.values, *topic.core_terms, *topic.related_terms))
    return not any(telling.find(option.label) for option in control.options[:_LONGEST_PICKER])


def _field_of_prompt(control: Control, topic: Topic) -> TopicField | None:
    """The field that a select names in its first option: "All regions", "Choose a city"."""
    first = control.options[0] if control.options else None
    if first is None or not (first is open_option(control) or is_prompt(first) or not first.value):
        return None
    said = words(first.label)
    # German plurals often end in "n".
    singulars = (" ".join(map(singular, said)), " ".join(w.removesuffix("n") for w in said))
    field = _named_field(control, (first.label, *singulars), topic, loosely=True)
    return None if field is None or field.is_title else field


def _picker_choices(control: Control, topic: Topic) -> dict[str, str]:
    """The option value for each field that a choice offers to search in, and for `keyword`."""
    if len(control.options) > _LONGEST_PICKER:
        return {}
    choices: dict[str, str] = {}
    for option in control.options:
        if _is_general(option.label, topic):
            choices.setdefault(KEYWORD, option.value)
        elif named := topic.field_for(option.label or option.value):
            choices.setdefault(named.name, option.value)
    # One option called "Books" or "Contract" among many is a category, not a field to search.
    if len(choices) < 2 and len(control.options) > 3:
        return {}
    if (unrestricted := open_option(control)) and choices.keys() & _worded_fields(topic):
        choices.setdefault(KEYWORD, unrestricted.value)
    return choices


def _worded_fields(topic: Topic) -> set[str]:
    return {each.name for each in topic.fields if each.is_title or each.type == "person"}


def _field_of_options(control: Control, topic: Topic) -> TopicField | None:
    """The field that has the most of its values, and at least two, among the options."""
    labels = {tuple(words(option.label)) for option in real_options(control)}
    shared = {
        each: sum(tuple(words(value)) in labels for value in each.values)
        for each in topic.fields
        if not each.is_title
    }
    best = max(shared, key=lambda each: (shared[each], -len(each.values)), default=None)
    return best if best and shared[best] > 1 else None


def _range_bounds(
    controls: Sequence[Control], fields: Mapping[str, TopicField | None]
) -> dict[str, tuple[Bound, str | None]]:
    """For each end of a range, by its name: which end it is, and the other end's name if any."""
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
        if ends == ("end", "start") and _name_without_bound(first) == _name_without_bound(second):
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
    if _name_without_bound(first) == _name_without_bound(second) or (
        second_mark and len(name_words(second.label)) == 1
    ):
        return True
    one, other = ({amount(each) for each in real_options(c)} - {None} for c in (first, second))
    return len(one) > 1 and 2 * len(one & other) >= len(one | other)


def _ask_different_things(first: Control, second: Control) -> bool:
    """Whether two like fields are not the ends of one range.

    Adults and children are counted with the same figures, but each has a name of its own.
    """
    labels = [{w for w in name_words(each.label) if not w.isdigit()} for each in (first, second)]
    if all(labels) and not says("joining", second.label):
        return labels[0] != labels[1]
    one, other = (
        {word for word in _name_without_bound(each) if len(word) > 2} for each in (first, second)
    )
    return bool(one - other and other - one) and not says("joining", second.label)


def _name_without_bound(control: Control) -> list[str]:
    """Its name without what tells the two ends apart: `year1` and `year2` are both `year`."""
    return [
        word
        for word in name_words(control.name)
        if not (word.isdigit() or says("range_start", word) or says("range_end", word))
    ]
