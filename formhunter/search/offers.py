"""What one source offers: the attributes that its form asks for, and that its records show."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

from formhunter.common.pay import span_name
from formhunter.common.text import squash, text_key
from formhunter.common.word_lists import entry_set, phrases
from formhunter.filling.controls import has_caption, says, starts_with
from formhunter.filling.meanings import Bound
from formhunter.prequery.fields import names_personal_detail
from formhunter.recipes import Recipe, RecipeField
from formhunter.recipes.model import Choice
from formhunter.recipes.renames import renamed_columns
from formhunter.search.field_matching import FieldEvidence, field_name, match_key
from formhunter.sources.filter_values import TITLE_KEY
from formhunter.topics import Topic
from formhunter.topics.model import ValueType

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
class Offer:
    """An attribute as one source has it, in its form or in its records."""

    name: str
    """The topic's field if `is_known`, else made of the site's own words."""
    label: str
    is_known: bool = False
    type: ValueType = "text"
    identifier: str = ""
    """The `field_name` of its control's name."""
    options: tuple[str, ...] = ()
    bindings: tuple[Binding, ...] = ()
    """The ways to ask for it. Empty if only records show it."""
    record_key: str | None = None
    """The key under which records show it."""

    @property
    def evidence(self) -> FieldEvidence:
        return FieldEvidence(self.name, self.options, self.identifier, self.is_known)


Offers = tuple[list[Offer], list[Offer]]
"""Those of a source's form, and those of its records."""


def offers_of(recipe: Recipe, topic: Topic | None) -> Offers:
    return form_offers(recipe, topic), record_offers(recipe, topic)


def form_offers(recipe: Recipe, topic: Topic | None) -> list[Offer]:
    """The attributes that a source's form asks for, in the form's order and each name once."""
    found: dict[str, Offer] = {}
    for field in recipe.fields:
        if offer := _of_field(field, topic):
            _add(found, offer, field)
    for picker in recipe.fields:
        for offer in _of_picker(picker, topic):
            first = found.setdefault(match_key(offer.name), replace(offer, bindings=()))
            bindings = first.bindings + offer.bindings
            found[match_key(offer.name)] = replace(first, bindings=bindings)
    return list(found.values())


def record_offers(recipe: Recipe, topic: Topic | None) -> list[Offer]:
    """The attributes that a source's records show, the title first."""
    title = topic.title_field if topic else None
    found = [Offer(title.name if title else TITLE_KEY, "", True, record_key=TITLE_KEY)]
    types = {column.name: column.type for column in recipe.columns}
    keys = dict.fromkeys(key for sample in recipe.samples for key in sample.filled)
    keys, types = renamed_columns(keys, types, recipe.renames)
    for key in {**keys, **types}:
        root = span_name(key)
        is_rest = key.endswith("_text") and key.removesuffix("_text").lower() in types
        if (
            is_rest
            or key.lower() in entry_set("schema", "record_extras")
            or not (name := field_name(root))
        ):
            continue
        known = _known(topic, root)
        if known != root and known in types:
            known = None  # another column holds that attribute
        kind = types.get(key) or types.get(root, "text")
        found.append(Offer(known or name, root, bool(known), kind, record_key=key))
    return found


def _add(found: dict[str, Offer], offer: Offer, field: RecipeField) -> None:
    """Add a field's offer under the first of its names that is free.

    A second field with one name is the other end of a range, or else another attribute.
    """
    bound = field.meaning.bound
    own_names = (field_name(text, is_bound=bound is not None) for text in (field.label, field.name))
    others = (replace(offer, name=name, is_known=False) for name in own_names if name)
    for each in chain([offer], others):
        first = found.setdefault(match_key(each.name), each)
        if first is each:
            return
        if bound and bound not in {binding.bound for binding in first.bindings}:
            found[match_key(each.name)] = replace(first, bindings=first.bindings + each.bindings)
            return


def _of_field(field: RecipeField, topic: Topic | None) -> Offer | None:
    meaning = field.meaning
    if meaning.kind not in {"field", "range", "none"}:
        return None
    options = _real_options(field)
    if not (field.is_text_box or options):
        return None
    is_bound = meaning.bound is not None
    identifier = field_name(field.name, is_bound=is_bound)
    label = "" if field.type in {"radio", "checkbox"} and len(options) > 1 else field.label
    name = field_name(label, is_bound=is_bound) or identifier
    # The crawl that gave the meaning may have been for another topic.
    known = _known(topic, meaning.field) if topic else meaning.field
    if not known and (not name or _asks_nothing(name, field.label, field.name)):
        return None
    known = known or _known(topic, name)
    kind = _INPUT_TYPES.get(field.type, "number" if is_bound else "text")
    label = squash(label).strip(":*： ") if field_name(label) == name and not is_bound else ""
    binding = Binding(field.name, meaning.bound)
    return Offer(known or name, label, bool(known), kind, identifier, options, (binding,))


def _of_picker(picker: RecipeField, topic: Topic | None) -> Iterator[Offer]:
    meaning = picker.meaning
    if meaning.kind != "picker" or not meaning.partner:
        return
    fields = {value: name for name, value in meaning.choices.items()}
    for option in picker.options:
        name, field = field_name(option.label or option.value), fields.get(option.value)
        if not name or field == "keyword" or _is_open(option, picker):
            continue
        known = (_known(topic, name) or _known(topic, field)) if topic else field
        binding = Binding(meaning.partner, picker=picker.name, option=option.value)
        yield Offer(known or name, option.label, bool(known), bindings=(binding,))


def _known(topic: Topic | None, name: str | None) -> str | None:
    """The name of the topic's field that `name` means, if any."""
    field = topic and name and (topic.field_named(name) or topic.field_for(name))
    return field.name if field and not field.is_prose else None


@lru_cache(maxsize=20_000)
def _asks_nothing(name: str, *texts: str) -> bool:
    is_layout = set(name.split("_")) <= entry_set("schema", "layout")
    return is_layout or says("excluding", *texts) or names_personal_detail(*texts)


def _real_options(field: RecipeField) -> tuple[str, ...]:
    real = (each.label for each in field.options if not _is_open(each, field))
    return tuple(_COUNT.sub("", squash(label)) for label in real)


def _is_open(option: Choice, field: RecipeField) -> bool:
    is_first = option is field.options[0]
    if not option.value or (is_first and has_caption(field.control)):
        return True
    return _restricts_nothing(option.label, is_first)


@lru_cache(maxsize=20_000)
def _restricts_nothing(label: str, is_first: bool) -> bool:
    """Whether an option means "any", or only prompts for a choice.

    Further down a list, "All Souls" and "Select Committee" are real choices.
    """
    if not (text := text_key(label)) or text in phrases("filling", "any").find(text):
        return True
    return is_first and (starts_with("prompts", label) or starts_with("any", label))
