"""An attribute's values: as records show them, and as a form's fields take them."""

from datetime import date, timedelta

from rapidfuzz import fuzz

from formhunter.common.pay import span_name
from formhunter.common.text import is_unspaced, name_words, words
from formhunter.common.values import DATE, NUMBER
from formhunter.filling.controls import amount, label_and_count, open_option, real_options, says
from formhunter.forms.model import Option
from formhunter.recipes import Recipe, RecipeField, Sample
from formhunter.recipes.filters import Way
from formhunter.results.model import Record, Value

TITLE_KEY = "title"
"""The record key that stands for a record's own title."""

_NEAR = 88
_COMPANIONS = 2
_SIGNS = frozenset({"=", "==", "<", ">"})


def shown_text(record: Record, key: str | None) -> str | None:
    """What a record shows under a key, if anything."""
    shown = record.title if key == TITLE_KEY else record.fields.get(key or "")
    return None if shown is None else str(shown)


def has_span(record: Record, key: str) -> bool:
    """Whether a record shows the attribute by its ends, even if they are the same."""
    return any(f"{span_name(key)}_{end}" in record.fields for end in ("min", "max"))


def has_open_spans(sample: Sample, key: str) -> bool:
    """Whether some of a sample's records were seen to show only one end of the attribute."""
    return sample.filled.get(f"{span_name(key)}_min") != sample.filled.get(f"{span_name(key)}_max")


def shown_span(record: Record, key: str) -> tuple[Value | None, Value | None]:
    """The ends of a record's span, with None for an open one. A single value is both ends."""
    low, high = ("_min", "_max") if has_span(record, key) else ("", "")
    return record.fields.get(span_name(key) + low), record.fields.get(span_name(key) + high)


def has_words(text: str, wanted: str) -> bool:
    """Whether each word of `wanted` starts a word of `text`."""
    found = f" {' '.join(words(text))}"
    return all((word if is_unspaced(word) else f" {word}") in found for word in words(wanted))


def terms(text: str) -> list[str]:
    """The parts of a text that may be searched for alone, as it spells them."""
    parts = (part.strip(",;:.()[]\"'!?…") for part in text.split())
    return [part for part in parts if words(part)]


def as_number(value: Value | None) -> float | None:
    """A value as a number to compare with others of its attribute. A date counts its days."""
    if not isinstance(value, str):
        return value
    if day := DATE.parse(value):
        return _day(str(day))
    number = NUMBER.parse(value)
    return None if number is None else float(number)


def moved(value: Value, by: int) -> Value:
    """A number plus `by`, or the date so many days later."""
    if not isinstance(value, str):
        return value + by
    try:
        return (date.fromisoformat(value) + timedelta(days=by)).isoformat()
    except (ValueError, OverflowError):
        return value


def named_options(field: RecipeField, wanted: str) -> list[Option]:
    """The options that say `wanted` or have its words, or else one with that code."""
    asked = words(wanted)
    labels = {o: words(label_and_count(o)[0]) for o in real_options(field.control)}
    if not (asked and labels):
        return []
    same = [
        option
        for option, label in labels.items()
        if "".join(label) == "".join(asked) or set(asked) <= set(label)
    ]
    coded = [o for o in labels if words(o.value) == asked and not o.value.isdecimal()]
    return same or coded


def near_option(field: RecipeField, wanted: str) -> Option | None:
    """The option that is spelt nearly as `wanted`. It may well mean something else."""
    asked = words(wanted)
    likeness = {
        each: fuzz.ratio(" ".join(asked), " ".join(words(label_and_count(each)[0])))
        for each in real_options(field.control)
    }
    best = max(likeness, key=likeness.__getitem__, default=None)
    is_near = best and likeness[best] >= _NEAR and not any(map(str.isdecimal, asked))
    return best if is_near else None


def usual_value(recipe: Recipe, field: RecipeField) -> str:
    """What a query sends for a field that it does not set."""
    return {**dict(recipe.request.entries), **recipe.base_values}.get(field.name, "")


def seems_open(recipe: Recipe, field: RecipeField) -> bool:
    """Whether a choice that could narrow a query stands at "any", a blank or a caption."""
    if field.type == "checkbox" or field.meaning.kind not in ("field", "none"):
        return False
    if field.meaning.bound or not real_options(field.control) or is_operator(field, recipe):
        return False
    option = open_option(field.control)
    return bool(option and option.value == usual_value(recipe, field)) and not is_distance(field)


def hides_records(recipe: Recipe, field: RecipeField) -> bool:
    """Whether a choice that seems open has been shown to leave records out."""
    return any(each.way.field == field.name and each.effect == "hides" for each in recipe.filters)


def is_distance(field: RecipeField) -> bool:
    """Whether a choice says how far around a place to look."""
    first = [each.label for each in field.options[:1]]
    has_amounts = any(map(amount, real_options(field.control)))
    return has_amounts and says("distance", field.name, field.label, *first)


def companion_settings(recipe: Recipe, box: RecipeField) -> list[dict[str, str]]:
    """The options of the unset choices beside a box, which it may need. The tightest are first."""
    at, settings = recipe.fields.index(box), []
    for field in (*recipe.fields[at + 1 : at + 2], *recipe.fields[max(at - 1, 0) : at]):
        options = real_options(field.control)
        is_unset = usual_value(recipe, field) not in {each.value for each in options}
        if is_unset and (field.meaning.kind == "none" or is_distance(field)):
            options.sort(key=lambda o: (not says("containing", o.label, o.value), amount(o) or 0))
            settings += [{field.name: each.value} for each in options[:_COMPANIONS]]
    return settings


def bound_setting(field: RecipeField, way: Way, value: Value) -> tuple[str, Value] | None:
    """What to send for one end of a range, and the value that this stands for.

    A choice takes the tightest option that leaves out nothing wanted, and may have none.
    """
    if field.is_text_box:
        return _bound_text(field, way, value), value
    if isinstance(value, str):
        return None
    amounts = {n: o.value for o in real_options(field.control) if (n := amount(o)) is not None}
    if way.bound == "start":
        nearest = max((n for n in amounts if n <= value), default=None)
    else:
        nearest = min((n for n in amounts if n >= value), default=None)
    return None if nearest is None else (amounts[nearest], nearest)


def is_operator(field: RecipeField, recipe: Recipe) -> bool:
    """Whether a choice says how to compare: by its words, its signs, or its place by a picker."""
    if field.meaning.kind == "operator" or any(o.label.strip() in _SIGNS for o in field.options):
        return True
    at = recipe.fields.index(field)
    before, after = recipe.fields[max(at - 1, 0)], recipe.fields[at + 1 : at + 2]
    is_between = any(before.meaning.partner == each.name for each in after)
    return bool(field.options) and before.meaning.kind == "picker" and is_between


def operator_settings(recipe: Recipe, box: RecipeField) -> list[dict[str, str]]:
    """The options of the operator beside a box, those that promise most hits first."""
    at = recipe.fields.index(box)
    beside = (recipe.fields[n] for n in (at - 1, at + 1, at - 2) if 0 <= n < len(recipe.fields))
    operator = next((each for each in beside if is_operator(each, recipe)), None)
    if operator is None:
        return []
    options = sorted(
        real_options(operator.control),
        key=lambda each: (not says("containing", each.label, each.value), len(each.label)),
    )
    return [{operator.name: each.value} for each in options]


def _bound_text(box: RecipeField, way: Way, value: Value) -> str:
    named = name_words(f"{box.name} {box.label}")
    takes_date = box.type == "date" or (
        box.type != "number" and "date" in named and not {"year", "yyyy"}.intersection(named)
    )
    if way.is_year and takes_date:
        return f"{value:04}-01-01" if way.bound == "start" else f"{value:04}-12-31"
    return str(value)[:7] if box.type == "month" else str(value)


def _day(text: str) -> int | None:
    try:
        return date.fromisoformat(text).toordinal()
    except ValueError:
        return None
