"""What one source lets people ask for, and what its records show."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

from formhunter.common.text import name_words, squash, stem, text_key
from formhunter.common.word_lists import entry_set, phrases
from formhunter.filling.controls import says, starts_with, without_asides
from formhunter.filling.meanings import Bound
from formhunter.recipes import Recipe, RecipeField
from formhunter.recipes.model import Choice
from formhunter.topics import Topic
from formhunter.topics.model import ValueType

TITLE_KEY = "title"
"""The record key that stands for a record's own title."""

_INPUT_TYPES: dict[str, ValueType] = {"number": "number", "date": "date"}
_COUNT = re.compile(r" ?[(\[]\d{1,9}[)\]]$")


@dataclass(frozen=True, slots=True)
class Binding:
    """One of a recipe's fields that asks for an attribute."""

    field: str
    bound: Bound | None = None
    picker: str | None = None
    """The control that must be set to `option`, for `field` to mean this attribute."""
    option: str | None = None


@dataclass(frozen=True, slots=True)
class Mention:
    name: str
    """The topic's field if `is_known`, else made of the site's own words."""
    label: str
    is_known: bool = False
    type: ValueType = "text"
    identifier: str = ""
    options: tuple[str, ...] = ()
    bindings: tuple[Binding, ...] = ()
    record_key: str | None = None


def asked(recipe: Recipe, topic: Topic | None) -> list[Mention]:
    """In the form's order, each name once."""
    found: dict[str, Mention] = {}
    for field in recipe.fields:
        if mention := _of_field(field, topic):
            _add(found, mention, field)
    for picker in recipe.fields:
        for mention in _of_picker(picker, recipe, topic):
            first = found.setdefault(match_key(mention.name), replace(mention, bindings=()))
            bindings = first.bindings + mention.bindings
            found[match_key(mention.name)] = replace(first, bindings=bindings)
    return list(found.values())


def shown(recipe: Recipe, topic: Topic | None) -> list[Mention]:
    title = topic.title_field if topic else None
    found = [Mention(title.name if title else TITLE_KEY, "", True, record_key=TITLE_KEY)]
    types = {column.name: column.type for column in recipe.columns}
    keys = dict.fromkeys(key for sample in recipe.samples for key in sample.filled)
    for key in {**keys, **types}:
        root = key.removesuffix("_min").removesuffix("_max")
        is_rest = key.endswith("_text") and key.removesuffix("_text").lower() in types
        if (
            is_rest
            or key.lower() in entry_set("schema", "record_extras")
            or not (name := slug(root))
        ):
            continue
        known = _known(topic, root)
        if known != root and known in types:
            known = None  # another column holds that attribute
        kind = types.get(key) or types.get(root, "text")
        found.append(Mention(known or name, root, bool(known), kind, record_key=key))
    return found


def _add(found: dict[str, Mention], mention: Mention, field: RecipeField) -> None:
    """A second field with one name is the other end of a range, or else another attribute."""
    bound = field.meaning.bound
    own_names = (slug(text, is_bound=bound is not None) for text in (field.label, field.name))
    others = (replace(mention, name=name, is_known=False) for name in own_names if name)
    for each in chain([mention], others):
        first = found.setdefault(match_key(each.name), each)
        if first is each:
            return
        if bound and bound not in {binding.bound for binding in first.bindings}:
            found[match_key(each.name)] = replace(first, bindings=first.bindings + each.bindings)
            return


def _of_field(field: RecipeField, topic: Topic | None) -> Mention | None:
    meaning = field.meaning
    if meaning.kind not in {"field", "range", "none"}:
        return None
    options = _real_options(field)
    if not (field.is_text_box or options):
        return None
    is_bound = meaning.bound is not None
    identifier = slug(field.name, is_bound=is_bound)
    label = "" if field.type in {"radio", "checkbox"} and len(options) > 1 else field.label
    name = slug(label, is_bound=is_bound) or identifier
    # The crawl that gave the meaning may have been for another topic.
    known = _known(topic, meaning.field) if topic else meaning.field
    if not known and (not name or _asks_nothing(name, field.label, field.name)):
        return None
    known = known or _known(topic, name)
    kind = _INPUT_TYPES.get(field.type, "number" if is_bound else "text")
    label = squash(label).strip(":*： ") if slug(label) == name and not is_bound else ""
    binding = Binding(field.name, meaning.bound)
    return Mention(known or name, label, bool(known), kind, identifier, options, (binding,))


def _of_picker(picker: RecipeField, recipe: Recipe, topic: Topic | None) -> Iterator[Mention]:
    meaning = picker.meaning
    if meaning.kind != "picker" or not meaning.partner or _compares_exactly(picker, recipe):
        return
    fields = {value: name for name, value in meaning.choices.items()}
    for option in picker.options:
        name, field = slug(option.label or option.value), fields.get(option.value)
        if not name or field == "keyword" or _is_open(option, picker):
            continue
        known = (_known(topic, name) or _known(topic, field)) if topic else field
        binding = Binding(meaning.partner, picker=picker.name, option=option.value)
        yield Mention(known or name, option.label, bool(known), bindings=(binding,))


def _compares_exactly(picker: RecipeField, recipe: Recipe) -> bool:
    """Under an operator left at "=", a word of a title finds nothing."""
    place = next(at for at, field in enumerate(recipe.fields) if field is picker)
    return any(
        field.options and field.options[0].label.strip() in {"=", "=="}
        for field in recipe.fields[max(0, place - 2) : place + 3]
    )


def _known(topic: Topic | None, name: str | None) -> str | None:
    field = topic and name and (topic.field_named(name) or topic.field_for(name))
    return field.name if field else None


@lru_cache(maxsize=20_000)
def _asks_nothing(name: str, *texts: str) -> bool:
    is_layout = set(name.split("_")) <= entry_set("schema", "layout")
    return is_layout or says("excluding", *texts) or says("personal", *texts)


def _real_options(field: RecipeField) -> tuple[str, ...]:
    real = (each.label for each in field.options if not _is_open(each, field))
    return tuple(_COUNT.sub("", squash(label)) for label in real)


def _is_open(option: Choice, field: RecipeField) -> bool:
    return not option.value or _restricts_nothing(option.label, option is field.options[0])


@lru_cache(maxsize=20_000)
def _restricts_nothing(label: str, is_first: bool) -> bool:
    """Further down a list, "All Souls" and "Select Committee" are real choices."""
    if not (text := text_key(label)) or text in phrases("filling", "any").find(text):
        return True
    return is_first and (starts_with("prompts", label) or starts_with("any", label))


_LONGEST_LABEL = 120


@lru_cache(maxsize=20_000)
def slug(text: str, *, is_bound: bool = False) -> str:
    """ "Select a department:" and `ddlDepartment` are both `department`."""
    found = name_words(without_asides(text[:_LONGEST_LABEL]))
    idle = (
        entry_set("schema", "fillers") | entry_set("schema", "bounds")
        if is_bound
        else entry_set("schema", "fillers")
    )
    kept = [word for word in found if word not in idle and word.strip("0")]
    return "" if all(word.isdigit() for word in kept) else "_".join(kept)


@lru_cache(maxsize=20_000)
def match_key(text: str) -> str:
    """The same for `job_types`, "Job type" and `jobtype`."""
    return stem("".join(name_words(text)))


def abbreviates(short: str, long: str) -> bool:
    """As "dept" does "department": its start, then consonants of the rest, in order.

    A bare start is not enough, or "count" would stand for "country".
    """
    if not 3 <= len(short) <= min(5, len(long) - 3) or long.startswith(short):
        return False
    shared = next(place for place, letter in enumerate(short) if letter != long[place])
    rest = iter(long[shared:])
    return (
        shared > 0
        and short[-1] == long[-1]
        and not set(short[max(1, shared - 1) :]) & set("aeiou")
        and all(letter in rest for letter in short[shared:])
    )
