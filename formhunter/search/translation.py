"""From a question to the values of one source's form, and the best form of each database."""

import dataclasses
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, product
from math import prod

from rapidfuzz import fuzz

from formhunter.catalog.model import SearchableSource
from formhunter.common.text import name_words, words
from formhunter.common.urls import origin_of
from formhunter.filling.controls import amount, label_and_count, open_option, real_options
from formhunter.filling.meanings import KEYWORD, Bound
from formhunter.forms.model import Control, Option
from formhunter.recipes import Recipe, RecipeField
from formhunter.recipes.requests import path_of
from formhunter.results.model import Value
from formhunter.search.model import Question, Range
from formhunter.search.offers import TITLE_KEY, Binding
from formhunter.search.questions import Condition, isbn_forms
from formhunter.search.schema import Attribute, Schema
from formhunter.topics import Topic

_MAX_QUERIES = 12
QueryValues = dict[str, str]
"""What to type or choose, by field name."""

_NEAR = 88


@dataclass(frozen=True, slots=True)
class Translation:
    """A question as the queries of one source, with what must be checked in its records."""

    source: SearchableSource
    attempts: tuple[tuple[QueryValues, ...], ...]
    """An attempt's queries are all asked. The next attempt is made only if they find nothing."""
    conditions: tuple[Condition, ...]
    has_keyword_box: bool
    """The words, if there are any, go to a box that searches every field."""
    caveat: str = ""
    """What the queries leave out."""


@dataclass(slots=True)
class _Draft:
    """For each part of the question, the settings of which any one will do."""

    parts: list[list[QueryValues]] = dataclasses.field(default_factory=list)
    taken: set[str] = dataclasses.field(default_factory=set)

    def add(self, alternatives: list[QueryValues]) -> None:
        self.parts.append(alternatives)
        self.taken.update(*alternatives)


def translate(
    question: Question, source: SearchableSource, schema: Schema, topic: Topic | None = None
) -> Translation | None:
    """The queries that put a question to one source.

    It is None if the form cannot take the words, or can take nothing that is asked.
    """
    recipe = source.recipe
    draft, conditions, spare = _Draft(), [], []
    box, picked = _keyword_box(recipe)
    reserved = {box} if box and question.words else set()
    numbers = isbn_forms(question.words)
    for name, wanted in question.fields.items():
        attribute = schema.attribute(name) or Attribute(name, name)
        taken = draft.taken | reserved
        bindings = [b for b in schema.bindings(source.id, name) if b.field not in taken]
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
        key = schema.record_key(source.id, name) or name
        conditions.append(Condition(name, attribute.type, wanted, key, is_exact))

    words = numbers[0] if isbn_forms(question.words) and not question.fields else question.words
    keywords: list[list[QueryValues]] = [[{}]]
    if box and box not in draft.taken and (words or spare):
        # Some sources take several words for one phrase, and then find nothing.
        texts = dict.fromkeys([" ".join([words, *spare]).strip(), words or spare[0]])
        keywords = [[{**picked, box: text}] for text in texts]
    elif words:
        keywords = [_word_settings(words, source, schema, draft.taken)]
    if not keywords[0] or not (draft.parts or keywords[0][0]):
        return None

    used = draft.taken.union(*keywords[0])
    forced = {name: v for name, v in _compulsory(source, schema).items() if name not in used}
    pinned = [pair for pair in _dependent_choices(recipe, topic) if pair[1].name in forced]
    for parent, _ in pinned:
        forced.pop(parent.name, None)
    parts = [*draft.parts, *([{name: v} for v in values] for name, values in forced.items())]
    attempts = [_queries([*parts, each]) for each in keywords]
    attempts += [_respelled(attempts[0], numbers[0], other) for other in numbers[1:]]
    caveats = [
        f"only the choices of {child.label or child.name} that its form first shows were searched"
        for _, child in pinned
    ]
    if (count := prod(map(len, [*parts, keywords[0]]))) > _MAX_QUERIES:
        caveats.append(f"only {_MAX_QUERIES} of its {count} choices were searched")
    distinct = tuple(each for at, each in enumerate(attempts) if each not in attempts[:at])
    has_box = bool(box) or not words
    return Translation(source, distinct, tuple(conditions), has_box, "; ".join(caveats))


def databases(sources: Iterable[SearchableSource]) -> list[list[SearchableSource]]:
    """The sources, grouped by the database that they search.

    In doubt they stay apart, and all are asked.
    """
    sites: dict[str, list[list[SearchableSource]]] = defaultdict(list)
    for source in sources:
        groups = sites[source.site]
        for group in groups:
            if all(_search_the_same(source.recipe, other.recipe) for other in group):
                group.append(source)
                break
        else:
            groups.append([source])
    return [group for groups in sites.values() for group in groups]


def best_first(
    question: Question, forms: Sequence[SearchableSource], schema: Schema, topic: Topic | None
) -> list[Translation]:
    """The translations for those of one database's forms that can take the question, best first."""
    translations = (translate(question, form, schema, topic) for form in forms)
    return sorted(filter(None, translations), key=_cost)


def _compulsory(source: SearchableSource, schema: Schema) -> dict[str, list[str]]:
    if not any(each.options for each in source.recipe.fields):
        return {}
    searched = (each.name for each in schema.attributes if source.id in each.searchable_in)
    asking = {binding.field for name in searched for binding in schema.bindings(source.id, name)}
    return _compulsory_choices(source.recipe, asking)


def _queries(parts: Sequence[list[QueryValues]]) -> tuple[QueryValues, ...]:
    return tuple(
        {name: value for settings in chosen for name, value in settings.items()}
        for chosen in islice(product(*parts), _MAX_QUERIES)
    )


def _respelled(queries: Sequence[QueryValues], old: str, new: str) -> tuple[QueryValues, ...]:
    return tuple({name: text.replace(old, new) for name, text in q.items()} for q in queries)


def _keyword_box(recipe: Recipe) -> tuple[str | None, QueryValues]:
    """The name of the box that searches every field, and the setting of its picker.

    The box that probing proved is the first choice.
    """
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


def _word_settings(
    words: str, source: SearchableSource, schema: Schema, taken: set[str]
) -> list[QueryValues]:
    """The ways to ask for words without a keyword box: as a title, a person or the main field."""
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


def _text_settings(recipe: Recipe, bindings: Sequence[Binding], text: str) -> list[QueryValues]:
    for binding in bindings:
        control = recipe.field_named(binding.field)
        values = [text] if control.is_text_box else _nearest_options(control, text)
        if values and not binding.bound:
            return [_setting(binding, value) for value in values]
    return []


def _setting(binding: Binding, value: str) -> QueryValues:
    picked = {binding.picker: binding.option or ""} if binding.picker else {}
    return {**picked, binding.field: value}


def _range_settings(
    recipe: Recipe, bindings: Sequence[Binding], attribute: Attribute, wanted: Range
) -> tuple[list[QueryValues], bool]:
    """The settings, and whether they ask for the range and no more."""
    ends = {"start": wanted.least, "end": wanted.most}
    unmet = {bound for bound, value in ends.items() if value is not None}
    values: QueryValues = {}
    for binding in bindings:
        if binding.bound is None or (value := ends[binding.bound]) is None:
            continue
        control = recipe.field_named(binding.field)
        if control.is_text_box:
            values[control.name] = _end_text(control, attribute, value)
            unmet.discard(binding.bound)
        elif not isinstance(value, str):
            option = _enclosing_option(control, binding.bound, value)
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


def _nearest_options(field: RecipeField, wanted: str) -> list[str]:
    """The values of the option that says `wanted`, else all with its words, else a near one."""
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


def _enclosing_option(field: RecipeField, bound: Bound, wanted: float) -> str | None:
    """The value of the tightest option for one end of a range that leaves out nothing wanted."""
    amounts = {n: o.value for o in real_options(_control(field)) if (n := amount(o)) is not None}
    if bound == "start":
        return amounts.get(max((n for n in amounts if n <= wanted), default=-1))
    return amounts.get(min((n for n in amounts if n >= wanted), default=-1))


def _compulsory_choices(recipe: Recipe, asking: Container[str]) -> dict[str, list[str]]:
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


def _dependent_choices(
    recipe: Recipe, topic: Topic | None
) -> list[tuple[RecipeField, RecipeField]]:
    """Each parent with its child, whose known options are those of the parent's first value."""
    choices = {each.meaning.field: each for each in recipe.fields if each.options}
    return [
        (choices[known.parent], choices[known.name])
        for known in (topic.fields if topic else ())
        if known.parent and known.parent in choices and known.name in choices
    ]


def _is_operator(field: RecipeField, recipe: Recipe) -> bool:
    """Whether a choice offers signs such as "=", or stands between a picker and its box."""
    if any(each.label.strip() in ("=", "==", "<", ">") for each in field.options):
        return True
    at = recipe.fields.index(field)
    before, after = recipe.fields[max(at - 1, 0)], recipe.fields[at + 1 : at + 2]
    return before.meaning.kind == "picker" and any(before.meaning.partner == f.name for f in after)


def _control(field: RecipeField) -> Control:
    options = tuple(Option(each.value, each.label) for each in field.options)
    return Control(field.type, field.name, options=options)


def _cost(translation: Translation) -> tuple[int, ...]:
    recipe = translation.source.recipe
    return (
        not translation.has_keyword_box,
        sum(not condition.is_searched for condition in translation.conditions),
        len(translation.attempts[0]),
        recipe.request.renew != "never",
        len(recipe.fields),
    )


def _search_the_same(one: Recipe, other: Recipe) -> bool:
    if origin_of(one.request.action) != origin_of(other.request.action):
        return False
    if one.record_prefix != other.record_prefix or _fixed_values_differ(one, other):
        return False
    pairs = [(a, b) for a in one.samples for b in other.samples if a.words == b.words]
    meanings = {str(each.field_named(each.query_field).meaning) for each in (one, other)}
    if len(meanings) == 1 and any(a.total and b.total and a.total != b.total for a, b in pairs):
        return False
    if pairs:
        return any(set(a.titles) & set(b.titles) for a, b in pairs)
    return path_of(one.request.action) == path_of(other.request.action)


def _fixed_values_differ(one: Recipe, other: Recipe) -> bool:
    """Whether two forms send different hidden values under one name.

    A hidden value may name the collection, unless the other form offers a choice of it.
    """
    offered = {field.name for recipe in (one, other) for field in recipe.fields}
    first, second = (
        {name: value for name, value in each.request.entries if name not in offered}
        for each in (one, other)
    )
    return any(first[name] != second[name] for name in first.keys() & second.keys())
