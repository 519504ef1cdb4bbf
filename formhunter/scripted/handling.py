"""What may be typed in and pressed, when a search is worked in a browser."""

from dataclasses import dataclass, replace

from formhunter.forms import Control, Form
from formhunter.prequery import Classifier, Decision, judge_form
from formhunter.prequery.fields import Field
from formhunter.prequery.intent import Intent
from formhunter.prequery.parts import FORMLESS, Part, find_part
from formhunter.prequery.vocabulary import is_exactly, split


@dataclass(frozen=True, slots=True)
class Handling:
    form: Form
    """With a name for each field that may be changed, and selects that a parent will enable."""
    decision: Decision
    button: Control | None
    takes_enter: bool

    def control(self, name: str) -> Control | None:
        usable = (c for c in self.form.controls if c.name in self.decision.usable)
        return next((c for c in usable if c.name == name and c.type != "hidden"), None)


def handling_of(form: Form, classifier: Classifier | str) -> Handling | None:
    """None unless it is a search. It is judged before we name anything, as names are evidence."""
    decision = judge_form(form, classifier)
    if not decision.searchable and decision.reason != "needs_browser":
        return None
    part = find_part(form)
    box = part.query_box
    ours = {id(field.control) for field in part.fields if field.is_fillable and not field.opts_in}
    taken = {control.name for control in form.controls}
    controls, usable, query_field = [], set(), None
    for position, control in enumerate(form.controls):
        named = control
        if id(control) in ours or (awaits_parent(control) and not part.is_section):
            is_box = box is not None and control is box.control
            spare = "q" if is_box and "q" not in taken else f"field{position}"
            named = replace(control, name=control.name or spare)
            usable.add(named.name)
            query_field = named.name if is_box else query_field
        controls.append(named)
    usable -= {c.name for c in form.controls if id(c) not in ours and c.type != "select"}
    if not usable:
        return None
    decision = replace(
        decision,
        searchable=True,
        reason="search_form",
        query_field=query_field if query_field in usable else None,
        usable=frozenset(usable),
        submitter=None,
    )
    buttons = (each.control for each in (part.button, *part.other_buttons) if each and _sends(each))
    named_form = replace(form, controls=tuple(controls))
    return Handling(named_form, decision, next(buttons, None), _takes_enter(part))


def awaits_parent(control: Control) -> bool:
    """Whether it is a select whose options are yet to be loaded."""
    return control.type == "select" and not any(option.value for option in control.options)


def _sends(button: Field) -> bool:
    control = button.control
    named = split(f"{button.label} {control.attributes.get('class', '')}")
    if button.command or any(is_exactly(word, "resets") for word in named):
        return False
    if button.shown & {"search", "filters", "show"}:
        return True
    is_worded = any(map(str.isalpha, button.label))
    return button.intent is Intent.PLAIN and (is_worded or button.says_search)


def _takes_enter(part: Part) -> bool:
    """Enter presses a form's first button, which on a whole-page form is another part's."""
    if part.is_section:
        return False
    default = part.form.default_button
    is_ours = part.button is not None and default is part.button.control
    return FORMLESS in part.form.attributes or default is None or is_ours
