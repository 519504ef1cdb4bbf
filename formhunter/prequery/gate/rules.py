"""A rule of the gate, and its objection."""

from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

Subject = TypeVar("Subject")


class Cause(NamedTuple):
    """What made a rule fire."""

    words: str
    """Names the field, button or words. It holds no value of a hidden field."""
    kind: str = "other"
    """What the form is, if its own caption or controls say so."""


class Objection(NamedTuple):
    """A rule's refusal: the rule's name, with the words and kind of its `Cause`."""

    rule: str
    cause: str
    kind: str


class Rule(NamedTuple, Generic[Subject]):
    """A named test that yields a `Cause` for each thing that it objects to."""

    name: str
    causes: Callable[[Subject], Iterable[Cause]]
    example: str
    """Something that this rule is the first to object to. The tests run it."""


def first_objection(rules: Iterable[Rule[Subject]], subject: Subject) -> Objection | None:
    """The first cause that any of `rules`, taken in order, finds in `subject`."""
    for rule in rules:
        for cause in rule.causes(subject):
            return Objection(rule.name, *cause)
    return None
