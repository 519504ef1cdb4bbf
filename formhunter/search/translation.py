"""From a question to the values of one source's form, and the best form of each database."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from math import prod
from typing import Literal

from formhunter.catalog.model import SearchableSource
from formhunter.common.word_lists import word_lists
from formhunter.filling.controls import amount, label_and_count, open_option, real_options, says
from formhunter.filling.meanings import KEYWORD
from formhunter.recipes import Recipe, RecipeField
from formhunter.recipes.filters import LEFT_OUT, LOSSLESS, Effect, Filter, Way
from formhunter.search.model import Question, Range
from formhunter.search.offers import Binding, record_offers
from formhunter.search.questions import Condition, isbn_forms
from formhunter.search.schema import Attribute, Schema
from formhunter.search.sums import MoneyRange
from formhunter.sources.filter_values import (
    TITLE_KEY,
    bound_setting,
    hides_records,
    is_distance,
    is_operator,
    moved,
    named_options,
    near_option,
    terms,
    usual_value,
)
from formhunter.topics import Topic

_MAX_QUERIES = 1000
_FEW_PERIODS = 8
"""A longer choice of dates lists those that there are, and is no window such as "last week"."""
QueryValues = dict[str, str]
"""What to type or choose, by field name."""
_Part = list[QueryValues]
"""For one part of a question, the settings of which a record need meet only one."""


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
    doubt: str = ""
    """Why it would prove nothing if the queries found nothing."""
    untested: tuple[Way, ...] = ()
    """The ways that it takes to work. It holds only once they are tested, and none is left."""
    is_listing: bool = False
    """Nothing of the question can be sent without loss, so the attempts ask for every record."""
    shortcut: tuple[QueryValues, ...] = ()
    """For a listing, queries that find hits sooner, but may miss some."""
    shortcut_flaw: str = ""
    overlaps: bool = False
    """Its queries are known to share records, so their counts do not add up."""
    words: str = ""
    """Those that a list cannot be asked for, which its records must show."""


@dataclass(frozen=True, slots=True)
class Translator:
    """Puts one question to any of its sources."""

    question: Question
    schema: Schema
    topic: Topic | None = None

    def translate(self, source: SearchableSource) -> Translation | None:
        """The source's queries. None if it can neither be asked nor show what is asked."""
        return _Draft(self, source).finish()

    def best_first(self, forms: Sequence[SearchableSource]) -> list[SearchableSource]:
        """Those of one database's forms that can take the question, best first."""
        translations = sorted(filter(None, map(self.translate, forms)), key=_cost)
        return [each.source for each in translations]


class _Draft:
    """A translation that is being made. A field is sent only in a way that loses no hit."""

    def __init__(self, translator: Translator, source: SearchableSource) -> None:
        self._question, self._schema = translator.question, translator.schema
        self._topic, self._source, self._recipe = translator.topic, source, source.recipe
        self._box, self._picked = _keyword_box(source.recipe)
        self._numbers = isbn_forms(self._question.words)
        is_number = self._numbers and not self._question.fields
        self._words = self._numbers[0] if is_number else self._question.words
        self._parts: list[_Part] = []
        self._lossy: dict[str, _Part] = {}
        """By attribute, what might be sent for it if a loss of hits is accepted."""
        self._untested: list[Way] = []
        self._caveats: list[str] = []
        self._doubt = ""
        self._is_folded = False
        self._overlaps = False

    def finish(self) -> Translation | None:
        conditions = [self._condition(*pair) for pair in self._question.fields.items()]
        for condition in conditions:
            if not (condition.is_sent or self._is_folded):
                self._fold(condition)
        if self._words and self._recipe.is_list:
            listing = Translation(self._source, (({},),), tuple(conditions), has_keyword_box=False)
            return replace(listing, is_listing=True, words=self._words)
        if self._words:
            if not (keywords := self._word_settings()):
                return None
            self._parts.append(keywords)
        is_listing, shortcut, flaw = not self._parts, tuple[QueryValues, ...](), ""
        if is_listing and self._lossy:
            name, part = next(iter(self._lossy.items()))
            shortcut = self._queries([part])
            flaw = f"it has no way to search by {name} that is known to find every hit"
        if not is_listing:
            attempts = [self._queries(self._parts)]
            attempts += [_respelled(attempts[0], self._numbers[0], n) for n in self._numbers[1:]]
        elif any(condition.key for condition in conditions):
            attempts = [self._queries([[blanket]]) for blanket in self._blankets()]
        elif shortcut:
            attempts = []
        else:
            return None
        return Translation(
            self._source,
            tuple(each for at, each in enumerate(attempts) if each not in attempts[:at]),
            tuple(conditions),
            has_keyword_box=bool(self._box) or not self._words,
            caveat="; ".join(dict.fromkeys(self._caveats)),
            doubt=self._doubt,
            untested=tuple(self._untested),
            is_listing=is_listing,
            shortcut=shortcut,
            shortcut_flaw=flaw,
            overlaps=self._overlaps,
        )

    @property
    def _taken(self) -> set[str]:
        return {name for part in self._parts for settings in part for name in settings}

    def _filter(self, way: Way, hoped: Effect) -> Filter:
        """What the way has been shown to do, or else what a test is hoped to show."""
        for known in self._recipe.filters:
            if known.way == way and known.is_current:
                return known
        self._untested.append(way)
        return Filter(way=way, effect=hoped)

    def _condition(self, name: str, wanted: str | Range) -> Condition:
        """Send what the attribute's own fields can take, and say what is left to check."""
        attribute = self._schema.attribute(name) or self._schema.with_topic_fields().attribute(name)
        attribute = attribute or Attribute(name, name)
        key = self._schema.record_key(self._source.id, name)
        if attribute.type == "isbn" and (numbers := isbn_forms(str(wanted))):
            self._numbers, wanted = numbers, numbers[0]
        condition = Condition(name, attribute.type, wanted, key)
        taken = self._taken | ({self._box} if self._words else set())
        bindings = [b for b in self._schema.bindings(self._source.id, name) if b.field not in taken]
        if isinstance(wanted, Range):
            condition = self._send_bounds(condition, wanted, bindings)
        for binding in bindings:
            if not (binding.bound or condition.is_sent) and (text := _as_text(condition)):
                way = Way(field=binding.field, key=key, picked=_picked(binding))
                is_box = self._recipe.field_named(way.field).is_text_box
                condition = (self._send_text if is_box else self._send_option)(condition, way, text)
        return condition

    def _send_text(self, condition: Condition, way: Way, text: str) -> Condition:
        found = self._filter(way, "words")
        is_whole = found.effect == "exact" and condition.type in ("isbn", "year", "number")
        if found.effect in LOSSLESS or is_whole:
            typed = _safe_text(condition, text, found.effect)
            self._parts.append([{**way.picked, **found.operator, way.field: typed}])
            if found.effect == "narrows" or (found.effect == "applied" and len(terms(text)) > 1):
                self._doubt = f"it may find a record's {condition.name} only as it words it"
            is_exact = typed == text and not self._reaches_around(found.operator)
            return replace(condition, is_sent=True, is_searched=is_exact)
        if found.effect != "ignored":
            self._lossy[condition.name] = [{**way.picked, **found.operator, way.field: text}]
        return condition

    def _reaches_around(self, settings: QueryValues) -> bool:
        """Whether they set a distance, so that records of nearby places are found too."""
        return any(
            is_distance(field) and option.value == settings[field.name] and amount(option)
            for field in map(self._recipe.field_named, settings)
            for option in field.control.options
        )

    def _send_option(self, condition: Condition, way: Way, text: str) -> Condition:
        field = self._recipe.field_named(way.field)
        if not (options := named_options(field, text)):
            if near := near_option(field, text):
                self._lossy[condition.name] = [{way.field: near.value}]
            return condition
        labels = tuple(label_and_count(each)[0] for each in options)
        part, effect = [{way.field: o.value} for o in options], self._filter(way, "option").effect
        if effect in LOSSLESS:
            self._parts.append(part)
            sent = replace(condition, labels=labels, is_sent=True, is_searched=True)
            return replace(sent, is_shown_otherwise=bool(way.key) and effect == "applied")
        if effect != "ignored":
            self._lossy[condition.name] = part
        return replace(condition, labels=labels)

    def _send_bounds(
        self, condition: Condition, wanted: Range, bindings: Sequence[Binding]
    ) -> Condition:
        known = self._recipe.sampled_fields
        if isinstance(wanted, MoneyRange) and not wanted.is_in_units_of(known, condition.key):
            return condition
        ends = {"start": wanted.least, "end": wanted.most}
        unmet = {bound for bound, value in ends.items() if value is not None}
        safe: QueryValues = {}
        lossy: QueryValues = {}
        for binding in bindings:
            if binding.bound is None or (value := ends[binding.bound]) is None:
                continue
            field, is_year = self._recipe.field_named(binding.field), condition.type == "year"
            way = Way(field=field.name, key=condition.key, bound=binding.bound, is_year=is_year)
            if not bound_setting(field, way, value):
                continue
            effect = self._filter(way, "overlap").effect
            if effect == "applied" and condition.type == "salary":
                effect = "unknown"  # it may compare either end of a span that is not shown
            outward = -1 if binding.bound == "start" else 1
            setting = bound_setting(
                field, way, moved(value, outward) if effect == "beyond" else value
            )
            if setting and effect != "ignored":
                (safe if effect in LOSSLESS else lossy)[field.name] = setting[0]
                if effect in LOSSLESS and setting[1] == value:
                    unmet.discard(binding.bound)
        if safe:
            self._parts.append([safe])
        elif lossy:
            self._lossy[condition.name] = [lossy]
        return replace(condition, is_sent=bool(safe), is_searched=not unmet)

    def _fold(self, condition: Condition) -> None:
        """Put a field's value in the keyword box, if that finds the records that have it."""
        box, text = self._box, condition.wanted
        if box is None or box in self._taken or not isinstance(text, str):
            return
        use: Literal["added_keyword", "keyword"] = "added_keyword" if self._words else "keyword"
        way = Way(field=box, use=use, key=condition.key, picked=self._picked)
        effect = self._filter(way, "words").effect if condition.key else "unknown"
        if effect not in LOSSLESS:
            self._lossy.setdefault(condition.name, [{**self._picked, box: text}])
        elif self._words:
            self._words += f" {_safe_text(condition, text, effect)}"
        else:
            self._parts.append([{**self._picked, box: _safe_text(condition, text, effect)}])
        self._is_folded = effect in LOSSLESS

    def _word_settings(self) -> _Part:
        """The words in the keyword box, or else as a title, as a person or in the main field."""
        if self._box:
            return [{**self._picked, self._box: self._words}]
        schema, source, settings = self._schema, self._source, []
        for attribute in schema.attributes_of(source.id):
            if isbn_forms(self._words):
                is_likely = attribute.type == "isbn"
            else:
                is_title = schema.record_key(source.id, attribute.name) == TITLE_KEY
                is_likely = is_title or attribute.type == "person"
            if is_likely:
                key = schema.record_key(source.id, attribute.name)
                settings += self._words_in(schema.bindings(source.id, attribute.name), key)
        return settings or self._words_in([Binding(self._recipe.query_field)], None)

    def _words_in(self, bindings: Sequence[Binding], key: str | None) -> _Part:
        """The words in the first of these fields that is free, and that the source heeds."""
        for binding in bindings:
            field, picked = self._recipe.field_named(binding.field), _picked(binding)
            if binding.bound or field.name in self._taken:
                continue
            if not field.is_text_box:
                options = named_options(field, self._words)
                if not options and (near := near_option(field, self._words)):
                    self._caveats.append(f"it was searched for its choice “{near.label}” instead")
                    options = [near]
                return [{field.name: each.value} for each in options]
            if field.name == self._recipe.query_field:
                return [{**picked, field.name: self._words}]
            found = self._filter(Way(field=field.name, key=key, picked=picked), "words")
            if found.effect in ("exact", "loses", "narrows") and not self._numbers:
                self._doubt = f"its {field.label or field.name} box may take only a whole value"
            if found.effect != "ignored":
                return [{**picked, **found.operator, field.name: self._words}]
        return []

    def _blankets(self) -> list[QueryValues]:
        """The queries that may list every record."""
        main = self._recipe.field_named(self._recipe.query_field)
        if not main.is_text_box:
            return [{}]
        return [{main.name: text} for text in word_lists("harvest")["openers"]["blankets"]]

    def _queries(self, parts: Sequence[_Part]) -> tuple[QueryValues, ...]:
        """The queries for these parts, under every option of each choice that narrows them."""
        used = {name for part in parts for settings in part for name in settings}
        forced = {f.name: self._widened(f) for f in self._narrowing_choices() if f.name not in used}
        for field in self._recipe.fields:
            if field.name not in used and hides_records(self._recipe, field):
                values = [usual_value(self._recipe, field)]
                values += (each.value for each in real_options(field.control))
                forced[field.name] = [{field.name: value} for value in values]
                self._overlaps = True
        for parent, child in _dependent_choices(self._recipe, self._topic):
            if len(forced.get(child.name, ())) > 1:
                forced.pop(parent.name, None)
                self._caveats.append(
                    f"only the choices of {child.label or child.name} that its form first shows "
                    "were searched"
                )
        parts = [*parts, *forced.values()]
        if (count := prod(map(len, parts))) > _MAX_QUERIES:
            self._caveats.append(f"only {_MAX_QUERIES} of its {count} choices were searched")
        return tuple(
            {name: value for settings in chosen for name, value in settings.items()}
            for chosen in islice(product(*parts), _MAX_QUERIES)
        )

    def _narrowing_choices(self) -> Iterator[RecipeField]:
        """The ticked boxes and the choices with no "any", which hide records as they stand."""
        recipe, schema, source = self._recipe, self._schema, self._source
        sent = {**dict(recipe.request.entries), **recipe.base_values}
        chosen = [
            each
            for each in recipe.fields
            if each.options and (sent.get(each.name) or _adds_records(each))
        ]
        searched = [each.name for each in schema.attributes_of(source.id)] if chosen else []
        # A choice of layout asks for no attribute.
        asking = {each.field for name in searched for each in schema.bindings(source.id, name)}
        for field in chosen:
            kind, control = field.meaning.kind, field.control
            is_own = kind == "none" and field.name in asking and not is_operator(field, recipe)
            if not (kind == "field" or is_own or field.name == recipe.query_field):
                continue
            if field.type == "checkbox":
                ticked = [name for name, _ in recipe.request.entries].count(field.name)
                if len(field.options) == 1 or ticked < len(field.options):
                    yield field
            elif len(real_options(control)) > 1 and not open_option(control):
                yield field

    def _widened(self, field: RecipeField) -> _Part:
        """The settings of a choice that together hide nothing."""
        recipe, name = self._recipe, field.label or field.name
        usual = {**dict(recipe.request.entries), **recipe.base_values}.get(field.name)
        if _adds_records(field):
            return [{}] if usual else [{field.name: field.options[0].value}, {}]
        effect = self._filter(Way(field=field.name, use="lift"), "unknown").effect
        if effect in ("blank", "left_out"):
            return [{field.name: "" if effect == "blank" else LEFT_OUT}]
        values = [each.value for each in real_options(field.control)]
        if field.type == "checkbox" and len(field.options) == 1:
            if effect == "loses":
                self._caveats.append(f"it was searched only with “{name}” ticked")
            return [{}] if effect == "loses" else [{}, {field.name: LEFT_OUT}]
        known = self._topic.field_named(field.meaning.field) if self._topic else None
        is_window = all(says("periods", each.label) for each in field.options[-2:])
        if is_window or (known and known.type == "date" and len(values) < _FEW_PERIODS):
            self._caveats.append(f"it was searched only as far back as its choices of {name} go")
        return [{field.name: value} for value in sorted(values, key=lambda each: each != usual)]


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


def _adds_records(field: RecipeField) -> bool:
    """Whether a field is a box to tick for more, as "Include archived" is."""
    is_box = field.type == "checkbox" and len(field.options) == 1
    return is_box and says("including", field.label, field.options[0].label)


def _picked(binding: Binding) -> QueryValues:
    return {binding.picker: binding.option or ""} if binding.picker else {}


def _as_text(condition: Condition) -> str | None:
    """What is wanted, if a field that is no end of a range can take it."""
    wanted = condition.wanted
    if isinstance(wanted, str):
        return wanted
    is_single = wanted.least == wanted.most and condition.type in ("year", "number")
    return str(wanted.least) if is_single else None


def _safe_text(condition: Condition, text: str, effect: Effect) -> str:
    """As much of a value as finds every record that fits it, however the record words it."""
    parts = terms(text)
    if len(parts) < 2 or effect not in ("words", "contains") or not condition.key:
        return text
    if condition.type == "person":  # given names may be initials
        return (terms(text.partition(",")[0]) or parts)[-1]
    return text if effect == "words" else max(parts, key=len)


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


def _cost(translation: Translation) -> tuple[int, ...]:
    recipe = translation.source.recipe
    return (
        not translation.has_keyword_box,
        sum(not (each.is_searched or each.key) for each in translation.conditions),
        translation.is_listing,
        sum(not each.is_sent for each in translation.conditions),
        len(translation.attempts[0] if translation.attempts else ()),
        -len(record_offers(recipe, None)),
        recipe.request.renew != "never",
        len(recipe.fields),
    )
