"""Which of a topic's fields a caption or a list of options stands for."""

import re
from collections.abc import Sequence

from formhunter.filling.ranges import ORDERED_TYPES
from formhunter.filling.wording import is_prompt, open_option, real_options, says, without_asides
from formhunter.forms.model import Control
from formhunter.text import Phrases, name_words, words
from formhunter.topics import Topic, TopicField

KEYWORD = "keyword"

_SEPARATOR = re.compile(r"[,/|;，、／或]")
LONGEST_PICKER = 60


def is_general(caption: str, topic: Topic) -> bool:
    """As are "Keywords", "Title or author" and "Job search", but not "Title keywords"."""
    if says("keyword", caption) and not topic.field_for(caption):
        return True
    rest = [word for word in words(caption) if len(word) > 2 and not says("search", word)]
    if says("search", caption) and rest == words(topic.name):
        return True
    parts = [
        part
        for piece in _SEPARATOR.split(caption)
        for part in " ".join(
            "," if says("alternatives", word) else word for word in words(piece)
        ).split(",")
    ]
    fields = {topic.field_for(part, loosely=True) for part in parts} - {None}
    if fields and all(each and each.type == "place" for each in fields):
        return False
    return len(fields) > 1 or (len(parts) > 1 and says("keyword", caption))


def named_field(
    control: Control, texts: Sequence[str], topic: Topic, *, loosely: bool = False
) -> TopicField | None:
    for text in texts:
        field = topic.field_for(without_asides(text))
        if field is None and loosely:
            field = topic.field_for(text, loosely=True)
            # "Salary period" and "Posted by" mention a quantity without asking for one.
            field = field if field and field.type not in ORDERED_TYPES else None
        if field and not _is_another_kind(control, text, field, topic):
            return field
    return None


def _is_another_kind(control: Control, text: str, field: TopicField, topic: Topic) -> bool:
    """Anything has a type. "Engine type" is not the topic's, unless the options say so."""
    parts = name_words(text)
    vague = [word for word in parts if says("vague", word)]
    if not any(topic.field_for(word) is field for word in vague):
        return False
    rest = " ".join(word for word in parts if word not in vague)
    spelt_out = {"".join(words(each)) for each in field.synonyms} - set(vague)
    if any(each in "".join(parts) for each in spelt_out):
        return False
    if not field.values or control.is_text_box:
        return bool(rest)
    telling = Phrases((*field.values, *topic.core_terms, *topic.related_terms))
    return not any(telling.find(option.label) for option in control.options[:LONGEST_PICKER])


def field_of_prompt(control: Control, topic: Topic) -> TopicField | None:
    """A select with no label names itself in its first option: "All regions", "Choose a city"."""
    first = control.options[0] if control.options else None
    if first is None or not (first is open_option(control) or is_prompt(first) or not first.value):
        return None
    singular = (" ".join(w.removesuffix(end) for w in words(first.label)) for end in ("s", "n"))
    field = named_field(control, (first.label, *singular), topic, loosely=True)
    return None if field is None or field.is_title else field


def picker_choices(control: Control, topic: Topic) -> dict[str, str]:
    if len(control.options) > LONGEST_PICKER:
        return {}
    choices: dict[str, str] = {}
    for option in control.options:
        if is_general(option.label, topic):
            choices.setdefault(KEYWORD, option.value)
        elif named := topic.field_for(option.label or option.value):
            choices.setdefault(named.name, option.value)
    # One option called "Books" or "Contract" among many is a category, not a field to search.
    if len(choices) < 2 and len(control.options) > 3:
        return {}
    if (unrestricted := open_option(control)) and choices.keys() & _worded_fields(topic):
        choices.setdefault(KEYWORD, unrestricted.value)
    return choices


def _worded_fields(topic: Topic) -> set[str]:
    return {each.name for each in topic.fields if each.is_title or each.type == "person"}


def field_of_options(control: Control, topic: Topic) -> TopicField | None:
    """The field that has the most of its values, and at least two, among the options."""
    labels = {tuple(words(option.label)) for option in real_options(control)}
    shared = {
        each: sum(tuple(words(value)) in labels for value in each.values)
        for each in topic.fields
        if not each.is_title
    }
    best = max(shared, key=lambda each: (shared[each], -len(each.values)), default=None)
    return best if best and shared[best] > 1 else None
