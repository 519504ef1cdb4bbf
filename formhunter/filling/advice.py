"""Applying what a topic knows of its sites' forms. It only ever narrows a decision."""

from dataclasses import replace

from formhunter.common.text import Phrases, name_words
from formhunter.filling.controls import says
from formhunter.forms.model import Control, Form
from formhunter.prequery.judge import Decision
from formhunter.topics.model import Topic


def advised(form: Form, decision: Decision, topic: Topic) -> Decision:
    """The decision, narrowed by the topic's non-query words and names of keyword boxes.

    What has a non-query word is left alone, and a box with a keyword field's name is preferred.
    """
    if not decision.searchable:
        return decision
    non_query = Phrases(topic.non_query_words)
    asked = [each for each in form.controls if each.name in decision.usable]
    pressed = [decision.submitter] if decision.submitter else []
    foreign = [
        control
        for control in (*asked, *pressed)
        if any(non_query.find_in_words(name_words(text)) for text in wording_of(control))
        and not says("search", *wording_of(control))
    ]
    if 2 * len(foreign) > len(asked) + len(pressed):
        share = round(len(foreign) / (len(asked) + len(pressed)), 3)
        return Decision(False, "other", "non_query_word", share, evidence=decision.evidence)
    # One word may be a chance, which must not take from a search what it cannot do without.
    spared = {decision.query_field, *(each.name for each in asked if each.is_required)}
    usable = decision.usable - ({each.name for each in foreign if each.is_text_box} - spared)
    boxes = {each.name.lower(): each.name for each in asked if each.is_text_box}
    names = [boxes.get(name.lower()) for name in topic.keyword_fields]
    best = next((name for name in names if name in usable), decision.query_field)
    return replace(decision, usable=usable, query_field=best)


def wording_of(control: Control) -> tuple[str, str]:
    """A control's name and label."""
    return control.name, control.label
