"""A form's controls as a person sees them: one question each."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from formhunter.filling.wording import is_personal, says
from formhunter.forms.model import Control, Form, Option
from formhunter.prequery.decision import Decision

_GROUPED = frozenset({"radio", "checkbox"})
_STAR = re.compile(r"(?<![(\"'*])[*\uff0a](?!\*)")
_AROUND_STAR = 80
_ROW = "\0"  # which HTML does not let into a name


def questions(form: Form) -> list[Control]:
    """The boxes and choices in order, with the options that can be chosen.

    Radios or checkboxes that share a name become one control with an option each. Boxes or selects
    that share one, as the rows of an advanced search do, stay apart. A value given for the name
    goes to the first that can be changed, so that one keeps the name and the others are numbered.
    """
    groups: dict[object, list[Control]] = defaultdict(list)
    for place, control in enumerate(form.controls):
        asks = control.is_text_box or control.type == "select" or control.type in _GROUPED
        if asks and control.name and not control.disabled:
            groups[control.name if control.type in _GROUPED else place].append(control)
    merged = [_merged(group) for group in groups.values()]
    starred = _starred_labels(form.text, {each.label for each in merged})
    merged = [
        replace(each, attributes={**each.attributes, "aria-required": "true"})
        if each.label in starred and each.type not in _GROUPED
        else each
        for each in merged
    ]
    seen: Counter[str] = Counter()
    for place in sorted(range(len(merged)), key=lambda place: not merged[place].is_editable):
        name = merged[place].name
        seen[name] += 1
        if seen[name] > 1:
            merged[place] = replace(merged[place], name=f"{name}{_ROW}{seen[name]}")
    return merged


def sent_name(question: Control) -> str:
    return question.name.partition(_ROW)[0]


def changeable(form: Form, decision: Decision) -> list[Control]:
    return [
        control
        for control in questions(form)
        if control.name in decision.usable
        and control.is_editable
        and not (control.is_text_box and is_personal(control))
    ]


def takes_several(control: Control) -> bool:
    return control.type == "checkbox" or "multiple" in control.attributes


def default_option(control: Control) -> Option | None:
    """What is chosen when the page opens."""
    marked = [option for option in control.options if option.selected]
    if marked or control.type != "select" or takes_several(control):
        return marked[-1] if marked else None
    return control.options[0] if control.options else None


def _starred_labels(text: str, labels: set[str]) -> set[str]:
    """The labels that have an asterisk, which `Control.label` leaves out.

    One between two labels goes to the one it touches, else to the side that the form prefers.
    """
    leading, trailing = set[str](), set[str]()
    for star in _STAR.finditer(text):
        before = text[max(star.start() - _AROUND_STAR, 0) : star.start()]
        after = text[star.end() : star.end() + _AROUND_STAR]
        if says("required", *after.split()[:3]):
            continue  # the note that explains the mark
        if not (before.endswith(" ") and after[:1].isalpha()):
            stem = before.rstrip(" :\uff1a")
            trailing.update([stem[n:] for n in range(len(stem)) if stem[n:] in labels][:1])
        if not (before[-1:].isalpha() and after.startswith(" ")):
            stem = after.lstrip()
            leading.update([stem[:n] for n in range(len(stem), 0, -1) if stem[:n] in labels][:1])
    return leading if len(leading) > len(trailing) else trailing


def _merged(group: list[Control]) -> Control:
    first = group[0]
    if first.type not in _GROUPED:
        return replace(first, options=tuple(each for each in first.options if not each.disabled))
    members = (each for each in group if each.type == first.type)
    return replace(first, options=tuple(Option(m.value, m.label, m.checked) for m in members))
