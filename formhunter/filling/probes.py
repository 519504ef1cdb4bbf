"""Which query to send next, given what the earlier ones found."""

from collections.abc import Mapping, Sequence

from formhunter.filling.base import least_constraining
from formhunter.filling.choices import (
    narrowing_choices,
    option_query,
    other_options,
)
from formhunter.filling.controls import changeable, default_option, questions
from formhunter.filling.limits import fits, nonsense, plain_numbers, takes_only_figures
from formhunter.filling.meanings import question_meanings
from formhunter.filling.plan import WANTED_HITS, Plan
from formhunter.filling.query import Query
from formhunter.filling.ranges import ORDERED_TYPES
from formhunter.filling.vocabulary import language_of, singular
from formhunter.filling.wording import captions, identifiers, is_required, says
from formhunter.forms.model import Control, Form
from formhunter.prequery.decision import Decision
from formhunter.topics import Topic, TopicField

MOST_PROBES = 8
_MISSES_A_BOX = 4
# Sources that match parts of words find something for these, however few records they hold.
_FRAGMENTS = ("a", "the", "e")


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
    is_enough = len(hits) >= WANTED_HITS or (
        len(hits) == WANTED_HITS - 1 and len(asked) > WANTED_HITS
    )
    if not decision.searchable or is_enough or len(tried) >= MOST_PROBES - (2 if noise else 0):
        return None
    controls = changeable(form, decision)
    meanings = question_meanings(form, decision, topic)
    base = least_constraining(controls, meanings, topic)
    plan = Plan(form, topic, controls, meanings, base, asked, hits)
    boxes = _boxes(plan, decision)
    has_main_box = any(_takes_words(box, plan) or _takes_isbn(box, plan) for box in boxes)
    if not has_main_box and (choices := narrowing_choices(plan)):
        return option_query(plan, choices)
    if not boxes:
        return None
    if len(tried) == 1:
        box = next((box for box in boxes if box.name == tried[0][0].field), boxes[0])
        text = nonsense(box, is_isbn=_takes_isbn(box, plan), is_figure=not _takes_words(box, plan))
        return Query({**base, box.name: text}, text, box.name, is_control=True)
    return _text_query(plan, boxes, site_words)


def _boxes(plan: Plan, decision: Decision) -> list[Control]:
    """Best first: keyword boxes, the topic's fields by priority, then unknown boxes.

    A required box comes before them all, since a word in another would be a second constraint.
    """

    def rank(box: Control) -> tuple[int, ...]:
        meaning = plan.meanings[box.name]
        return (
            not _takes_words(box, plan),
            not is_required(box),
            meaning.kind != "keyword",
            plan.priority(box),
            meaning.bound == "end",
            box.name != decision.query_field,
        )

    boxes = (
        box
        for box in plan.controls
        if box.type in {"text", "search", "number"}
        and plan.meanings[box.name].kind != "page_size"
        and not says("excluding", *captions(box), *identifiers(box))
    )
    return sorted(boxes, key=rank)


def _takes_words(box: Control, plan: Plan) -> bool:
    field = plan.field_of(box)
    is_typed = field is not None and field.type in {*ORDERED_TYPES, "isbn"}
    return not (is_typed or plan.meanings[box.name].bound or takes_only_figures(box))


def _takes_isbn(box: Control, plan: Plan) -> bool:
    field = plan.field_of(box)
    return field is not None and field.type == "isbn"


def _text_query(plan: Plan, boxes: list[Control], site_words: Sequence[str]) -> Query | None:
    worded = [box for box in boxes if _takes_words(box, plan)]
    values = plan.base
    is_last_chance = not plan.hits and len(plan.asked) == MOST_PROBES - 2
    if plan.hits:
        values = plan.hits[0].values
        boxes = [box for box in boxes if box.name == plan.hits[0].field]
    elif len(plan.asked) >= _MISSES_A_BOX and not is_last_chance:
        values = {**values, **other_options(plan)}
        boxes = [*worded[1:], *boxes]
    used = {singular(query.words) for query in plan.asked}
    for box in boxes:
        candidates = _candidates(plan, box, values, site_words)
        if box in worded:
            candidates = (
                [*_FRAGMENTS, *candidates] if is_last_chance else [*candidates, *_FRAGMENTS]
            )
        for text in candidates:
            if singular(text) not in used and fits(text, box):
                return Query({**values, box.name: text}, text, box.name)
    return None


def _candidates(
    plan: Plan, box: Control, values: Mapping[str, str], site_words: Sequence[str]
) -> list[str]:
    """The topic's words and the site's. After a miss the other kind goes first."""
    field = plan.field_of(box) or _picked_field(plan, box, values)
    if field and field.type == "isbn":
        return [*filter(str.isdecimal, site_words), *field.values]
    if not _takes_words(box, plan):
        known = [text for text in field.values if not any(map(str.isalpha, text))] if field else []
        return known if field and field.type == "date" else [*known, *plain_numbers(box)]
    site_words = [word for word in site_words if not word.isdecimal()]
    topical = _topic_words(plan, field, site_words)
    earlier = [query for query in plan.asked if query.field == box.name]
    on_topic = [query in plan.hits for query in plan.asked if query.words in topical]
    if len(on_topic) > 1 and not any(on_topic):
        prefers_site = True
    elif earlier:
        prefers_site = (earlier[-1].words in topical) != (earlier[-1] in plan.hits)
    else:
        prefers_site = bool(plan.asked)
    return [*site_words, *topical] if prefers_site else [*topical, *site_words]


def _topic_words(plan: Plan, field: TopicField | None, site_words: Sequence[str]) -> list[str]:
    form, topic = plan.form, plan.topic
    if field and not field.is_title:
        return list(field.values)
    shown = [text for control in form.controls for text in captions(control)]
    shown += [option.label for control in plan.controls for option in control.options[:5]]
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


def _picked_field(plan: Plan, box: Control, values: Mapping[str, str]) -> TopicField | None:
    """The field that the box's picker is on, unless that is all of them."""
    partner = plan.meanings[box.name].partner
    picker = next((each for each in questions(plan.form) if each.name == partner), None)
    if picker is None:
        return None
    default = default_option(picker)
    value = values.get(picker.name, default.value if default else None)
    choices = plan.meanings[picker.name].choices
    return plan.topic.field_named(next((name for name in choices if choices[name] == value), None))
