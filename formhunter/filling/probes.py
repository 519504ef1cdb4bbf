"""Which query to send next, given what the earlier ones found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from random import Random

from propcache import cached_property

from formhunter.common.text import stem
from formhunter.filling.controls import (
    captions,
    changeable,
    default_option,
    fits,
    identifiers,
    is_required,
    label_and_count,
    nonsense,
    plain_numbers,
    real_options,
    says,
    takes_only_figures,
    takes_several,
    visible_fields,
)
from formhunter.filling.defaults import is_forced, least_constraining, most_alike
from formhunter.filling.meanings import ORDERED_TYPES, Meaning, visible_field_meanings
from formhunter.filling.site_words import language_of
from formhunter.forms.model import Control, Form, Option
from formhunter.prequery.judge import Decision
from formhunter.topics import Topic, TopicField

_MOST_PROBES = 8
_MISSES_A_BOX = 4
_FIELD_LIST = 3
# Sources that match parts of words find something for these, however few records they hold.
_FRAGMENTS = ("a", "the", "e")

_WANTED_FRUITFUL = 3


@dataclass(frozen=True, slots=True)
class Query:
    """The values that one probe sends."""

    values: Mapping[str, str]
    """What to type or choose, by control name. Other controls keep their defaults."""
    words: str
    """What the records should mention: the text typed, or the label of the option chosen."""
    field: str
    """The control that carries `words`."""
    is_control: bool = False
    """Nonsense, which shows what the site answers when it finds nothing."""


@dataclass(frozen=True, slots=True)
class _ProbeState:
    """A form with its meanings, and the queries that have been sent so far."""

    form: Form
    topic: Topic
    controls: Sequence[Control]
    meanings: Mapping[str, Meaning]
    base: Mapping[str, str]
    asked: Sequence[Query] = ()
    """The queries so far, without the nonsense one."""
    fruitful: Sequence[Query] = ()
    """Those of them that found records."""

    def field_of(self, control: Control) -> TopicField | None:
        return self.topic.field_named(self.meanings[control.name].field)

    def priority(self, control: Control) -> int:
        field = self.field_of(control)
        return field.priority if field else 1000


class QueryPlan:
    """Chooses the queries with which one form is probed."""

    def __init__(self, form: Form, decision: Decision, topic: Topic) -> None:
        self._form, self._decision, self._topic = form, decision, topic

    def next(self, tried: Sequence[tuple[Query, int]], site_words: Sequence[str]) -> Query | None:
        """The next probe, or None when there is enough to judge by or nothing left to try.

        `tried` holds the earlier probes in order, each with the number of records that it found.
        """
        # As many records as nonsense finds are recommendations, or a form that ignores its query.
        noise = next((count for query, count in tried if query.is_control), 0)
        asked = [query for query, _ in tried if not query.is_control]
        fruitful = [q for q, count in tried if not q.is_control and count not in {0, noise}]
        is_enough = len(fruitful) >= _WANTED_FRUITFUL or (
            len(fruitful) == _WANTED_FRUITFUL - 1 and len(asked) > _WANTED_FRUITFUL
        )
        is_spent = len(tried) >= _MOST_PROBES - (2 if noise else 0)
        if not self._decision.searchable or is_enough or is_spent:
            return None
        state = replace(self._start, asked=asked, fruitful=fruitful)
        boxes = _boxes(state, self._decision)
        has_main_box = any(_takes_words(box, state) or _takes_isbn(box, state) for box in boxes)
        if not has_main_box and (choices := _narrowing_choices(state)):
            return _option_query(state, choices)
        if not boxes:
            return None
        if len(tried) == 1:
            box = next((box for box in boxes if box.name == tried[0][0].field), boxes[0])
            text = nonsense(
                box, is_isbn=_takes_isbn(box, state), is_figure=not _takes_words(box, state)
            )
            return Query({**state.base, box.name: text}, text, box.name, is_control=True)
        return _text_query(state, boxes, site_words)

    @cached_property
    def _start(self) -> _ProbeState:
        form, topic = self._form, self._topic
        controls = changeable(form, self._decision)
        meanings = visible_field_meanings(form, self._decision, topic)
        base = least_constraining(controls, meanings, topic)
        return _ProbeState(form, topic, controls, meanings, base)


def _boxes(state: _ProbeState, decision: Decision) -> list[Control]:
    """The boxes to type in: keyword boxes, the topic's fields by priority, then unknown boxes.

    A required box comes before them all, since a word in another would be a second constraint.
    """

    def rank(box: Control) -> tuple[int, ...]:
        meaning = state.meanings[box.name]
        return (
            not _takes_words(box, state),
            not is_required(box),
            meaning.kind != "keyword",
            state.priority(box),
            meaning.bound == "end",
            box.name != decision.query_field,
        )

    boxes = (
        box
        for box in state.controls
        if box.type in {"text", "search", "number"}
        and state.meanings[box.name].kind != "page_size"
        and not says("excluding", *captions(box), *identifiers(box))
    )
    return sorted(boxes, key=rank)


def _takes_words(box: Control, state: _ProbeState) -> bool:
    field = state.field_of(box)
    is_typed = field is not None and field.type in {*ORDERED_TYPES, "isbn"}
    return not (is_typed or state.meanings[box.name].bound or takes_only_figures(box))


def _takes_isbn(box: Control, state: _ProbeState) -> bool:
    field = state.field_of(box)
    return field is not None and field.type == "isbn"


def _text_query(
    state: _ProbeState, boxes: list[Control], site_words: Sequence[str]
) -> Query | None:
    worded = [box for box in boxes if _takes_words(box, state)]
    values = state.base
    is_last_chance = not state.fruitful and len(state.asked) == _MOST_PROBES - 2
    if state.fruitful:
        values = state.fruitful[0].values
        boxes = [box for box in boxes if box.name == state.fruitful[0].field]
    elif len(state.asked) >= _MISSES_A_BOX and not is_last_chance:
        values = {**values, **_other_options(state)}
        boxes = [*worded[1:], *boxes]
    used = {stem(query.words) for query in state.asked}
    for box in boxes:
        candidates = _candidates(state, box, values, site_words)
        if box in worded:
            candidates = (
                [*_FRAGMENTS, *candidates] if is_last_chance else [*candidates, *_FRAGMENTS]
            )
        for text in candidates:
            if stem(text) not in used and fits(text, box):
                return Query({**values, box.name: text}, text, box.name)
    return None


def _candidates(
    state: _ProbeState, box: Control, values: Mapping[str, str], site_words: Sequence[str]
) -> list[str]:
    """The topic's words and the site's, in the order to try. After a miss the other kind leads."""
    field = state.field_of(box) or _picked_field(state, box, values)
    if field and field.type == "isbn":
        return [*filter(str.isdecimal, site_words), *field.values]
    if not _takes_words(box, state):
        known = [text for text in field.values if not any(map(str.isalpha, text))] if field else []
        return known if field and field.type == "date" else [*known, *plain_numbers(box)]
    site_words = [word for word in site_words if not word.isdecimal()]
    topical = _topic_words(state, field, site_words)
    earlier = [query for query in state.asked if query.field == box.name]
    on_topic = [query in state.fruitful for query in state.asked if query.words in topical]
    if len(on_topic) > 1 and not any(on_topic):
        prefers_site = True
    elif earlier:
        prefers_site = (earlier[-1].words in topical) != (earlier[-1] in state.fruitful)
    else:
        prefers_site = bool(state.asked)
    return [*site_words, *topical] if prefers_site else [*topical, *site_words]


def _topic_words(
    state: _ProbeState, field: TopicField | None, site_words: Sequence[str]
) -> list[str]:
    form, topic = state.form, state.topic
    if field and not field.is_title:
        return list(field.values)
    shown = [text for control in form.controls for text in captions(control)]
    shown += [option.label for control in state.controls for option in control.options[:5]]
    language = language_of(" ".join((form.heading, form.text, *shown, *site_words[:20])))
    field = field or topic.title_field
    values = field.values if field else ()
    broad = topic.query_words.get(language) or topic.query_words.get(language[:2])
    if broad and language != "en":
        return [*broad, *values]
    broad = broad or next(iter(topic.query_words.values()), ())
    if len(state.fruitful) < len(state.asked):
        return [*broad, *values]
    return [*values, *broad]


def _picked_field(state: _ProbeState, box: Control, values: Mapping[str, str]) -> TopicField | None:
    """The field that the box's picker is on, unless that is all of them."""
    partner = state.meanings[box.name].partner
    picker = next((each for each in visible_fields(state.form) if each.name == partner), None)
    if picker is None:
        return None
    default = default_option(picker)
    value = values.get(picker.name, default.value if default else None)
    choices = state.meanings[picker.name].choices
    return state.topic.field_named(next((name for name in choices if choices[name] == value), None))


def _narrowing_choices(state: _ProbeState) -> list[Control]:
    """The selects and radios that narrow the answer, best first."""
    choices = [
        control
        for control in state.controls
        if state.meanings[control.name].kind in {"field", "none", "range"} and real_options(control)
    ]
    fields = [(control, field) for control in choices if (field := state.field_of(control))]
    # A child that cannot be left open pins its parent: its options belong to the present one.
    pinned = {field.parent for control, field in fields if is_forced(control)} - {None}
    free = {field.name for _, field in fields} - pinned

    def rank(control: Control) -> tuple[bool, bool, bool, bool, int]:
        field = state.field_of(control)
        # Any value of a parent can be chosen alone, but a child's depends on it.
        is_child = field is not None and field.parent in free
        is_range = state.meanings[control.name].kind == "range"
        arranges = _names_fields(control, state)
        return arranges, is_range, control.type == "checkbox", is_child, state.priority(control)

    return sorted((c for c in choices if state.meanings[c.name].field not in pinned), key=rank)


def _names_fields(control: Control, state: _ProbeState) -> bool:
    """Whether a choice seems to list the records' fields, and not values of one.

    A query builder offers the same list to add a filter, to group by and to show as columns.
    """
    if state.field_of(control):
        return False
    own = {option.label for option in real_options(control)}
    lists = (
        {o.label for o in real_options(each)} for each in state.controls if each is not control
    )
    shared = (own & other for other in lists)
    return any(
        len(both) >= _FIELD_LIST and 2 * len(both) > len(own) and all(s[:1].isalpha() for s in both)
        for both in shared
    )


def _other_options(state: _ProbeState) -> dict[str, str]:
    """New values for choices that cannot be left open, which may be why nothing is found."""
    values = {}
    turn = len(state.asked) - _WANTED_FRUITFUL - 1
    for control in _narrowing_choices(state):
        meaning = state.meanings[control.name]
        narrows = meaning.kind == "field" or not meaning
        if narrows and is_forced(control) and not takes_several(control):
            present = _present_value(state, control)
            if others := [o for o in _ranked_options(state, control) if o.value != present]:
                values[control.name] = others[turn % len(others)].value
    for control in state.controls:
        offered = state.meanings[control.name].choices
        worded = (f for f in state.topic.fields if f.is_title or f.type == "person")
        targets = [offered[field.name] for field in worded if field.name in offered]
        if targets := [value for value in targets if value != _present_value(state, control)]:
            values[control.name] = targets[turn % len(targets)]
    return values


def _option_query(state: _ProbeState, choices: list[Control]) -> Query | None:
    """The next query for a form that is asked by its choices."""
    valued = [each for each in choices if not _names_fields(each, state)]
    if any(query.field == each.name for query in state.fruitful[1:] for each in valued):
        choices = valued
    runs = [[(each, option) for option in _ranked_options(state, each)] for each in choices]
    if not state.fruitful and len(state.asked) >= _WANTED_FRUITFUL:
        order = [pair for row in zip_longest(*runs) for pair in row if pair]
    else:
        proven = {query.field for query in state.fruitful}
        runs.sort(key=lambda run: run[0][0].name not in proven)
        order = [pair for run in runs for pair in run]
    for control, option in order:
        if not _was_asked(state, control, option):
            values = {**state.base, control.name: option.value}
            return Query(values, label_and_count(option)[0], control.name)
    return None


def _was_asked(state: _ProbeState, control: Control, option: Option) -> bool:
    name = control.name
    return any(query.field == name and query.values[name] == option.value for query in state.asked)


def _present_value(state: _ProbeState, control: Control) -> str | None:
    default = default_option(control)
    return state.base.get(control.name, default.value if default else None)


def _ranked_options(state: _ProbeState, control: Control) -> list[Option]:
    """A choice's options: those like the topic's values, the fullest, then the rest.

    The rest are shuffled, but in the same order in every run.
    """
    options = real_options(control)
    options = [each for each in options if label_and_count(each)[1] != 0] or options
    field = state.field_of(control)
    alike = most_alike(options, field.values if field else ())
    Random(control.name).shuffle(options)
    options.sort(key=lambda option: -(label_and_count(option)[1] or 0))
    ranked = list(dict.fromkeys((*alike, *options)))
    if control.type != "checkbox":
        return ranked
    # Boxes that are ticked already all send the same query.
    return [o for o in ranked if not o.selected] + [o for o in ranked if o.selected][:1]
