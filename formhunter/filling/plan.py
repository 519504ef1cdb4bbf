"""What is known when the next probe is chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from formhunter.filling.meanings import Meaning
from formhunter.filling.query import Query
from formhunter.forms.model import Control, Form
from formhunter.topics import Topic, TopicField

WANTED_HITS = 3


@dataclass(frozen=True, slots=True)
class Plan:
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
