"""From a question to the values of one source's form."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from math import prod

from formhunter.filling.naming import KEYWORD
from formhunter.integration.conditions import Condition, isbn_forms
from formhunter.integration.interfaces import Interface
from formhunter.integration.model import Question, Range
from formhunter.integration.options import (
    compulsory_choices,
    dependent_choices,
    enclosing_option,
    nearest_options,
)
from formhunter.integration.schema import TITLE_KEY, Attribute, Binding, Schema
from formhunter.recipes import Recipe, RecipeField
from formhunter.results.model import Value
from formhunter.text import name_words
from formhunter.topics import Topic

MAX_QUERIES = 12
Values = dict[str, str]


@dataclass(frozen=True, slots=True)
class Translation:
    interface: Interface
    attempts: tuple[tuple[Values, ...], ...]
    """An attempt's queries are all asked. The next attempt is made only if they find nothing."""
    conditions: tuple[Condition, ...]
    has_keyword_box: bool
    """The words, if there are any, go to a box that searches every field."""
    caveat: str = ""
    """What the queries leave out."""


@dataclass(slots=True)
class _Draft:
    """For each part of the question, the settings of which any one will do."""

    parts: list[list[Values]] = field(default_factory=list)
    taken: set[str] = field(default_factory=set)

    def add(self, alternatives: list[Values]) -> None:
        self.parts.append(alternatives)
        self.taken.update(*alternatives)


def translate(
    question: Question, interface: Interface, schema: Schema, topic: Topic | None = None
) -> Translation | None:
    """None if the form cannot take the words, or can take nothing that is asked."""
    recipe = interface.recipe
    draft, conditions, spare = _Draft(), [], []
    box, picked = _keyword_box(recipe)
    reserved = {box} if box and question.words else set()
    numbers = isbn_forms(question.words)
    for name, wanted in question.fields.items():
        attribute = schema.attribute(name) or Attribute(name, name)
        taken = draft.taken | reserved
        bindings = [b for b in schema.bindings(interface.id, name) if b.field not in taken]
        if isinstance(wanted, Range):
            settings, is_exact = _range_settings(recipe, bindings, attribute, wanted)
        else:
            if attribute.type == "isbn" and (numbers := isbn_forms(wanted)):
                wanted = numbers[0]
            settings = _text_settings(recipe, bindings, wanted)
            is_exact = bool(settings)
            spare += [] if settings else [wanted]
        if settings:
            draft.add(settings)
        key = schema.record_key(interface.id, name) or name
        conditions.append(Condition(name, attribute.type, wanted, key, is_exact))

    words = numbers[0] if isbn_forms(question.words) and not question.fields else question.words
    keywords: list[list[Values]] = [[{}]]
    if box and box not in draft.taken and (words or spare):
        # Some sources take several words for one phrase, and then find nothing.
        texts = dict.fromkeys([" ".join([words, *spare]).strip(), words or spare[0]])
        keywords = [[{**picked, box: text}] for text in texts]
    elif words:
        keywords = [_word_settings(words, interface, schema, draft.taken)]
    if not keywords[0] or not (draft.parts or keywords[0][0]):
        return None

    used = draft.taken.union(*keywords[0])
    forced = {name: v for name, v in _compulsory(interface, schema).items() if name not in used}
    pinned = [pair for pair in dependent_choices(recipe, topic) if pair[1].name in forced]
    for parent, _ in pinned:
        forced.pop(parent.name, None)
    parts = [*draft.parts, *([{name: v} for v in values] for name, values in forced.items())]
    attempts = [_queries([*parts, each]) for each in keywords]
    attempts += [_respelled(attempts[0], numbers[0], other) for other in numbers[1:]]
    caveats = [
        f"only the choices of {child.label or child.name} that its form first shows were searched"
        for _, child in pinned
    ]
    if (count := prod(map(len, [*parts, keywords[0]]))) > MAX_QUERIES:
        caveats.append(f"only {MAX_QUERIES} of its {count} choices were searched")
    distinct = tuple(each for at, each in enumerate(attempts) if each not in attempts[:at])
    has_box = bool(box) or not words
    return Translation(interface, distinct, tuple(conditions), has_box, "; ".join(caveats))


def _compulsory(source: Interface, schema: Schema) -> dict[str, list[str]]:
    if not any(each.options for each in source.recipe.fields):
        return {}
    searched = (each.name for each in schema.attributes if source.id in each.searchable_in)
    asking = {binding.field for name in searched for binding in schema.bindings(source.id, name)}
    return compulsory_choices(source.recipe, asking)


def _queries(parts: Sequence[list[Values]]) -> tuple[Values, ...]:
    return tuple(
        {name: value for settings in chosen for name, value in settings.items()}
        for chosen in islice(product(*parts), MAX_QUERIES)
    )


def _respelled(queries: Sequence[Values], old: str, new: str) -> tuple[Values, ...]:
    return tuple({name: text.replace(old, new) for name, text in q.items()} for q in queries)


def _keyword_box(recipe: Recipe) -> tuple[str | None, Values]:
    """Its name, and the setting of its picker. The box that probing proved is the first choice."""
    for box in sorted(recipe.fields, key=lambda each: each.name != recipe.query_field):
        kind, partner = box.meaning.kind, box.meaning.partner
        is_main = box.name == recipe.query_field
        if not box.is_text_box or not (kind == "keyword" or (is_main and kind == "none")):
            continue
        picker = next((each for each in recipe.fields if each.name == partner), None)
        if picker is None or not picker.meaning.choices:
            return box.name, {}
        if KEYWORD in picker.meaning.choices:
            return box.name, {picker.name: picker.meaning.choices[KEYWORD]}
    return None, {}


def _word_settings(words: str, source: Interface, schema: Schema, taken: set[str]) -> list[Values]:
    """Without a keyword box, words may be those of a title, a person, or the form's main field."""
    recipe, settings = source.recipe, []
    for attribute in schema.attributes:
        if isbn_forms(words):
            is_likely = attribute.type == "isbn"
        else:
            is_title = schema.record_key(source.id, attribute.name) == TITLE_KEY
            is_likely = is_title or attribute.type == "person"
        if is_likely:
            free = [b for b in schema.bindings(source.id, attribute.name) if b.field not in taken]
            settings += _text_settings(recipe, free, words)
    main = recipe.query_field
    if settings or main in taken:
        return settings
    return _text_settings(recipe, [Binding(main)], words)


def _text_settings(recipe: Recipe, bindings: Sequence[Binding], text: str) -> list[Values]:
    for binding in bindings:
        control = recipe.field_named(binding.field)
        values = [text] if control.is_text_box else nearest_options(control, text)
        if values and not binding.bound:
            return [_setting(binding, value) for value in values]
    return []


def _setting(binding: Binding, value: str) -> Values:
    picked = {binding.picker: binding.option or ""} if binding.picker else {}
    return {**picked, binding.field: value}


def _range_settings(
    recipe: Recipe, bindings: Sequence[Binding], attribute: Attribute, wanted: Range
) -> tuple[list[Values], bool]:
    """The settings, and whether they ask for the range and no more."""
    ends = {"start": wanted.least, "end": wanted.most}
    unmet = {bound for bound, value in ends.items() if value is not None}
    values: Values = {}
    for binding in bindings:
        if binding.bound is None or (value := ends[binding.bound]) is None:
            continue
        control = recipe.field_named(binding.field)
        if control.is_text_box:
            values[control.name] = _end_text(control, attribute, value)
            unmet.discard(binding.bound)
        elif not isinstance(value, str):
            option = enclosing_option(control, binding.bound, value)
            values |= {} if option is None else {control.name: option}
    if values:
        return [values], not unmet
    is_single = wanted.least == wanted.most and attribute.type in ("year", "number")
    single = _text_settings(recipe, bindings, str(wanted.least)) if is_single else []
    return single, bool(single)


def _end_text(box: RecipeField, attribute: Attribute, value: Value) -> str:
    named = name_words(f"{box.name} {box.label}")
    takes_date = box.type == "date" or (
        box.type != "number" and "date" in named and not {"year", "yyyy"}.intersection(named)
    )
    if attribute.type == "year" and takes_date:
        return f"{value:04}-01-01" if box.meaning.bound == "start" else f"{value:04}-12-31"
    return str(value)[:7] if box.type == "month" else str(value)
