"""Finding a question's values among a source's options."""

from collections.abc import Container

from rapidfuzz import fuzz

from formhunter.filling.ranges import Bound
from formhunter.filling.wording import amount, label_and_count, open_option, real_options
from formhunter.forms.model import Control, Option
from formhunter.recipes import Recipe, RecipeField
from formhunter.text import words
from formhunter.topics import Topic

_NEAR = 88


def nearest_options(field: RecipeField, wanted: str) -> list[str]:
    """The option that says `wanted`, else all that have its words, else a near spelling."""
    asked = words(wanted)
    labels = {o.value: words(label_and_count(o)[0]) for o in real_options(_control(field))}
    if not (asked and labels):
        return []
    same = [value for value, label in labels.items() if "".join(label) == "".join(asked)]
    coded = [value for value in labels if words(value) == asked and not value.isdecimal()]
    wider = [value for value, label in labels.items() if set(asked) <= set(label)]
    likeness = {v: fuzz.ratio(" ".join(asked), " ".join(label)) for v, label in labels.items()}
    best = max(likeness, key=likeness.__getitem__)
    is_near = likeness[best] >= _NEAR and not any(map(str.isdecimal, asked))
    return same or coded or wider or ([best] if is_near else [])


def enclosing_option(field: RecipeField, bound: Bound, wanted: float) -> str | None:
    """The tightest end of a range that leaves out nothing wanted."""
    amounts = {n: o.value for o in real_options(_control(field)) if (n := amount(o)) is not None}
    if bound == "start":
        return amounts.get(max((n for n in amounts if n <= wanted), default=-1))
    return amounts.get(min((n for n in amounts if n >= wanted), default=-1))


def compulsory_choices(recipe: Recipe, asking: Container[str]) -> dict[str, list[str]]:
    """The options of each choice that has no "any", and so hides records whatever is chosen.

    `asking` has the fields that ask for an attribute, as a choice of layout does not.
    """
    sent = {**dict(recipe.request.entries), **recipe.base_values}
    found = {}
    for field in recipe.fields:
        kind = field.meaning.kind
        is_own = kind == "none" and field.name in asking and not _is_operator(field, recipe)
        narrows = kind == "field" or is_own or field.name == recipe.query_field
        if not (narrows and field.options and field.type != "checkbox" and sent.get(field.name)):
            continue
        control = _control(field)
        values = [option.value for option in real_options(control)]
        if len(values) > 1 and not open_option(control):
            found[field.name] = sorted(values, key=lambda value: value != sent[field.name])
    return found


def dependent_choices(recipe: Recipe, topic: Topic | None) -> list[tuple[RecipeField, RecipeField]]:
    """Each parent with its child, whose known options are those of the parent's first value."""
    choices = {each.meaning.field: each for each in recipe.fields if each.options}
    return [
        (choices[known.parent], choices[known.name])
        for known in (topic.fields if topic else ())
        if known.parent and known.parent in choices and known.name in choices
    ]


def _is_operator(field: RecipeField, recipe: Recipe) -> bool:
    """It offers signs such as "=", or stands between a picker and its box."""
    if any(each.label.strip() in ("=", "==", "<", ">") for each in field.options):
        return True
    at = recipe.fields.index(field)
    before, after = recipe.fields[max(at - 1, 0)], recipe.fields[at + 1 : at + 2]
    return before.meaning.kind == "picker" and any(before.meaning.partner == f.name for f in after)


def _control(field: RecipeField) -> Control:
    options = tuple(Option(each.value, each.label) for each in field.options)
    return Control(field.type, field.name, options=options)
