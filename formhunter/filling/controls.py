"""A form's controls as a person sees them: one question each."""

from collections import defaultdict
from dataclasses import replace

from formhunter.filling.wording import is_personal
from formhunter.forms.model import Control, Form, Option
from formhunter.prequery.decision import Decision

_GROUPED = frozenset({"radio", "checkbox"})


def questions(form: Form) -> list[Control]:
    """The boxes and choices, one for each name, with the options that can be chosen.

    Radios or checkboxes that share a name become one control with an option each.
    """
    by_name: dict[str, list[Control]] = defaultdict(list)
    for control in form.controls:
        asks = control.is_text_box or control.type == "select" or control.type in _GROUPED
        if asks and control.name and not control.disabled:
            by_name[control.name].append(control)
    return [_merged(group) for group in by_name.values()]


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


def _merged(group: list[Control]) -> Control:
    first = group[0]
    if first.type not in _GROUPED:
        return replace(first, options=tuple(each for each in first.options if not each.disabled))
    members = (each for each in group if each.type == first.type)
    return replace(first, options=tuple(Option(m.value, m.label, m.checked) for m in members))
