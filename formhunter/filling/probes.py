"""Which query to send next, given what the earlier ones found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from random import Random

from formhunter.filling.base import least_constraining, most_alike
from formhunter.filling.controls import changeable, takes_several
from formhunter.filling.meanings import Meaning, field_meanings
from formhunter.filling.query import Query
from formhunter.filling.ranges import ORDERED_TYPES
from formhunter.filling.vocabulary import language_of
from formhunter.filling.wording import captions, identifiers, open_option, real_options, says
from formhunter.forms.model import Control, Form, Option
from formhunter.prequery.decision import Decision
from formhunter.text import fold
from formhunter.topics import Topic, TopicField

MOST_PROBES = 8
_WANTED = 3
_MISSES_A_BOX = 4
_NONSENSE = "zqxjvkwq"
_NONSENSE_NUMBER = "918273645"
# Sources that match parts of words find something for these, however few records they hold.
_FRAGMENTS = ("a", "the", "e")


@dataclass(frozen=True, slots=True)
class _Plan:
    form: Form
    topic: Topic
    controls: Sequence[Control]
    meanings: Mapping[str, Meaning]
    base: Mapping[str, str]
    asked: Sequence[Query]
    """Without the control."""
    hits: Sequence[Query]

    def field_of(self, control: Control) -> TopicField | None:
        return self.topic.field_named(self.meanings[control.name].field)

    def priority(self, control: Control) -> int:
        field = self.field_of(control)
        return field.priority if field else 1000


def next_query(
    form: Form,
    decision: Decision,
    topic: Topic,
    tried: Sequence[tuple[Query, int]],
    site_words: Sequence[str],
) -> Query | None:
    """The next probe, or None when there is enough to judge by or nothing left to try.

    `tried` holds the earlier probes in order, each with the number of records that it found.
    """
    # As many records as nonsense finds are recommendations, or a form that ignores its query.
    noise = next((count for query, count in tried if query.is_control), 0)
    asked = [query for query, _ in tried if not query.is_control]
    hits = [query for query, count in tried if not query.is_control and count not in {0, noise}]
    is_enough = len(hits) >= _WANTED or (len(hits) == _WANTED - 1 and len(asked) > _WANTED)
    if not decision.searchable or is_enough or len(tried) >= MOST_PROBES - (2 if noise else 0):
        return None
    controls = changeable(form, decision)
    meanings = field_meanings(form, decision, topic)
    base = least_constraining(controls, meanings, topic)
    plan = _Plan(form, topic, controls, meanings, base, asked, hits)
    boxes = _boxes(plan, decision)
    if not any(_takes_words(box, plan) for box in boxes) and (choices := _choices(plan)):
        return _option_query(plan, choices)
    if not boxes:
        return None
    if len(tried) == 1:
        box = next((box for box in boxes if box.name == tried[0][0].field), boxes[0])
        nonsense = _NONSENSE_NUMBER if box.type == "number" else _NONSENSE
        text = nonsense.ljust(min(_limit(box, "minlength") or 0, 40), nonsense[0])
        text = text[: _limit(box, "maxlength")]
        return Query({**base, box.name: text}, text, box.name, is_control=True)
    return _text_query(plan, boxes, site_words)


def _boxes(plan: _Plan, decision: Decision) -> list[Control]:
    """Best first: keyword boxes, the topic's fields by priority, then unknown boxes."""

    def rank(box: Control) -> tuple[bool, bool, int, bool]:
        is_keyword = plan.meanings[box.name].kind == "keyword"
        is_best = box.name == decision.query_field
        return not _takes_words(box, plan), not is_keyword, plan.priority(box), not is_best

    boxes = (
        box
        for box in plan.controls
        if box.type in {"text", "search", "number"}
        and plan.meanings[box.name].kind != "page_size"
        and not says("excluding", *captions(box), *identifiers(box))
    )
    return sorted(boxes, key=rank)


def _takes_words(box: Control, plan: _Plan) -> bool:
    field = plan.field_of(box)
    is_typed = field is not None and field.type in {*ORDERED_TYPES, "isbn"}
    return box.type != "number" and not is_typed and not plan.meanings[box.name].bound


def _text_query(plan: _Plan, boxes: list[Control], site_words: Sequence[str]) -> Query | None:
    worded = [box for box in boxes if _takes_words(box, plan)]
    values = plan.base
    is_last_chance = not plan.hits and len(plan.asked) == MOST_PROBES - 2
    if plan.hits:
        values = plan.hits[0].values
        boxes = [box for box in boxes if box.name == plan.hits[0].field]
    elif len(plan.asked) >= _MISSES_A_BOX and not is_last_chance:
        values = {**values, **_other_options(plan)}
        boxes = [*worded[1:], *boxes]
    for box in boxes:
        used = {fold(query.words) for query in plan.asked if query.field == box.name}
        candidates = _candidates(plan, box, site_words)
        if box in worded:
            candidates = (
                [*_FRAGMENTS, *candidates] if is_last_chance else [*candidates, *_FRAGMENTS]
            )
        for text in candidates:
            if fold(text) not in used and _fits(text, box):
                return Query({**values, box.name: text}, text, box.name)
    return None


def _candidates(plan: _Plan, box: Control, site_words: Sequence[str]) -> list[str]:
    """The topic's words and the site's. After a miss the other kind goes first."""
    topical = _topic_words(plan, box, site_words)
    if not _takes_words(box, plan):
        return topical or (["1", "2", "10"] if box.type == "number" else [])
    earlier = [query for query in plan.asked if query.field == box.name]
    on_topic = [query in plan.hits for query in plan.asked if query.words in topical]
    if len(on_topic) > 1 and not any(on_topic):
        prefers_site = True
    elif earlier:
        prefers_site = (earlier[-1].words in topical) != (earlier[-1] in plan.hits)
    else:
        prefers_site = bool(plan.asked)
    return [*site_words, *topical] if prefers_site else [*topical, *site_words]


def _topic_words(plan: _Plan, box: Control, site_words: Sequence[str]) -> list[str]:
    form, topic = plan.form, plan.topic
    field = plan.field_of(box) or _picked_field(plan, box)
    if field and not field.is_title:
        return list(field.values)
    shown = (text for control in form.controls for text in captions(control))
    language = language_of(" ".join((form.heading, form.text, *shown, *site_words[:20])))
    field = field or topic.title_field
    values = field.values if field else ()
    broad = topic.query_words.get(language) or topic.query_words.get(language[:2])
    if broad and language != "en":
        return [*broad, *values]
    broad = broad or next(iter(topic.query_words.values()), ())
    if len(plan.hits) < len(plan.asked):
        return [*broad, *values]
    return [*values, *broad]


def _picked_field(plan: _Plan, box: Control) -> TopicField | None:
    """The field that the box's picker is on, if it cannot be on all of them."""
    partner = plan.meanings[box.name].partner
    choices = plan.meanings[partner].choices if partner else {}
    offered = [field for field in plan.topic.fields if field.name in choices]
    if len(offered) < len(choices):
        return None
    return min(offered, key=lambda field: field.priority, default=None)


def _limit(box: Control, attribute: str) -> int | None:
    text = box.attributes.get(attribute, "").strip()
    return (int(text) or None) if text.isdecimal() and len(text) < 10 else None


def _fits(text: str, box: Control) -> bool:
    return (_limit(box, "minlength") or 0) <= len(text) <= (_limit(box, "maxlength") or len(text))


def _choices(plan: _Plan) -> list[Control]:
    """The selects and radios that narrow the answer, best first."""
    choices = [
        control
        for control in plan.controls
        if plan.meanings[control.name].kind in {"field", "none", "range"} and real_options(control)
    ]
    parents = {field.name for field in map(plan.field_of, choices) if field}

    def rank(control: Control) -> tuple[bool, bool, bool, int]:
        field = plan.field_of(control)
        # Any value of a parent can be chosen alone, but a child's depends on it.
        is_child = field is not None and field.parent in parents
        is_range = plan.meanings[control.name].kind == "range"
        return is_range, control.type == "checkbox", is_child, plan.priority(control)

    return sorted(choices, key=rank)


def _ranked_options(plan: _Plan, control: Control) -> list[Option]:
    """Those like the topic's values, then the others in an order that is the same in every run."""
    options = real_options(control)
    field = plan.field_of(control)
    alike = most_alike(options, field.values if field else ())
    Random(control.name).shuffle(options)
    return list(dict.fromkeys((*alike, *options)))


def _other_options(plan: _Plan) -> dict[str, str]:
    """New values for choices that cannot be left open, which may be why nothing is found."""
    values = {}
    for control in _choices(plan):
        meaning = plan.meanings[control.name]
        narrows = meaning.kind == "field" or (not meaning and control.is_required)
        if narrows and not open_option(control) and not takes_several(control):
            options = _ranked_options(plan, control)
            values[control.name] = options[(len(plan.asked) - _WANTED) % len(options)].value
    return values


def _option_query(plan: _Plan, choices: list[Control]) -> Query | None:
    used = {(query.field, query.values.get(query.field)) for query in plan.asked}
    runs = [[(each, option) for option in _ranked_options(plan, each)] for each in choices]
    if not plan.hits and len(plan.asked) >= _WANTED:
        order = [pair for row in zip_longest(*runs) for pair in row if pair]
    else:
        proven = {query.field for query in plan.hits}
        runs.sort(key=lambda run: run[0][0].name not in proven)
        order = [pair for run in runs for pair in run]
    for control, option in order:
        if (control.name, option.value) not in used:
            values = {**plan.base, control.name: option.value}
            return Query(values, option.label or option.value, control.name)
    return None
