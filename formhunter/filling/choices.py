"""Probes that vary a form's options."""

from itertools import zip_longest
from random import Random

from formhunter.filling.base import is_forced, most_alike
from formhunter.filling.controls import default_option, takes_several
from formhunter.filling.plan import WANTED_HITS, Plan
from formhunter.filling.query import Query
from formhunter.filling.wording import label_and_count, real_options
from formhunter.forms.model import Control, Option


def narrowing_choices(plan: Plan) -> list[Control]:
    """The selects and radios that narrow the answer, best first."""
    choices = [
        control
        for control in plan.controls
        if plan.meanings[control.name].kind in {"field", "none", "range"} and real_options(control)
    ]
    fields = [(control, field) for control in choices if (field := plan.field_of(control))]
    # A child that cannot be left open pins its parent: its options belong to the present one.
    pinned = {field.parent for control, field in fields if is_forced(control)} - {None}
    free = {field.name for _, field in fields} - pinned

    def rank(control: Control) -> tuple[bool, bool, bool, int]:
        field = plan.field_of(control)
        # Any value of a parent can be chosen alone, but a child's depends on it.
        is_child = field is not None and field.parent in free
        is_range = plan.meanings[control.name].kind == "range"
        return is_range, control.type == "checkbox", is_child, plan.priority(control)

    return sorted((c for c in choices if plan.meanings[c.name].field not in pinned), key=rank)


def other_options(plan: Plan) -> dict[str, str]:
    """New values for choices that cannot be left open, which may be why nothing is found."""
    values = {}
    turn = len(plan.asked) - WANTED_HITS - 1
    for control in narrowing_choices(plan):
        meaning = plan.meanings[control.name]
        narrows = meaning.kind == "field" or not meaning
        if narrows and is_forced(control) and not takes_several(control):
            present = _present_value(plan, control)
            if others := [o for o in _ranked_options(plan, control) if o.value != present]:
                values[control.name] = others[turn % len(others)].value
    for control in plan.controls:
        offered = plan.meanings[control.name].choices
        worded = (f for f in plan.topic.fields if f.is_title or f.type == "person")
        targets = [offered[field.name] for field in worded if field.name in offered]
        if targets := [value for value in targets if value != _present_value(plan, control)]:
            values[control.name] = targets[turn % len(targets)]
    return values


def option_query(plan: Plan, choices: list[Control]) -> Query | None:
    runs = [[(each, option) for option in _ranked_options(plan, each)] for each in choices]
    if not plan.hits and len(plan.asked) >= WANTED_HITS:
        order = [pair for row in zip_longest(*runs) for pair in row if pair]
    else:
        proven = {query.field for query in plan.hits}
        runs.sort(key=lambda run: run[0][0].name not in proven)
        order = [pair for run in runs for pair in run]
    for control, option in order:
        if not _was_asked(plan, control, option):
            values = {**plan.base, control.name: option.value}
            return Query(values, label_and_count(option)[0], control.name)
    return None


def _was_asked(plan: Plan, control: Control, option: Option) -> bool:
    name = control.name
    return any(query.field == name and query.values[name] == option.value for query in plan.asked)


def _present_value(plan: Plan, control: Control) -> str | None:
    default = default_option(control)
    return plan.base.get(control.name, default.value if default else None)


def _ranked_options(plan: Plan, control: Control) -> list[Option]:
    """Those like the topic's values, the fullest, then the rest in the same order in every run."""
    options = real_options(control)
    options = [each for each in options if label_and_count(each)[1] != 0] or options
    field = plan.field_of(control)
    alike = most_alike(options, field.values if field else ())
    Random(control.name).shuffle(options)
    options.sort(key=lambda option: -(label_and_count(option)[1] or 0))
    return list(dict.fromkeys((*alike, *options)))
