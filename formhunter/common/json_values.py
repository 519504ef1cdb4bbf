"""Walking through the values of a JSON document."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

JsonPath = tuple[str | int, ...]
"""The keys and indexes that lead from a document to one of its values."""
Members = Iterable[tuple[str | int, Any]]

MAX_VALUES = 200_000
_MAX_DEPTH = 50
_MAX_GROWTH = 50
_VALUE_SIZE = 20
"""In characters: what any value counts for, besides its text or its keys."""
_STRING = re.compile(r'"[^"\\]*+(?:(?>\\.[^"\\]*+))*+"?', re.DOTALL)


class Allowance:
    """How large the documents of one answer may grow as shared values are copied into place.

    Without it, a few references to references would spell out a document of any size.
    """

    def __init__(self, answer: str) -> None:
        self._left = min(_MAX_GROWTH * len(answer), len(answer) + _VALUE_SIZE * MAX_VALUES)

    @property
    def is_spent(self) -> bool:
        return self._left < 0

    def spend(self, value: Any) -> bool:
        """Count one copy of a value, without its members. False if too little was left."""
        texts = value if isinstance(value, dict) else [value] if isinstance(value, str) else ()
        if not self.is_spent:
            self._left -= _VALUE_SIZE + sum(map(len, texts))
        return not self.is_spent


def count_values(text: str) -> int:
    """About how many values a JSON text has, without parsing it."""
    return sum(map(_STRING.sub("", text).count, ",[{"))


def as_list(value: Any) -> list[Any]:
    """The values of a key that may hold an array, one value or null."""
    return value if isinstance(value, list) else [] if value is None else [value]


def first_of(value: Any) -> Any:
    return next(iter(as_list(value)), None)


def as_object(value: Any) -> dict[str, Any]:
    """A dataclass's fields. `asdict` would copy each value, at many times the cost."""
    return {name: getattr(value, name) for name in value.__dataclass_fields__}


def members_of(value: Any, most_items: int | None = None) -> Members:
    """An object's values with their keys, or an array's first items with their indexes."""
    return enumerate(value[:most_items]) if isinstance(value, list) else object_members(value)


def object_members(value: Any) -> Members:
    """An object's values with their keys. A walk by these enters no array."""
    return value.items() if isinstance(value, dict) else ()


def walk_json(
    document: Any, members: Callable[[Any], Members] = members_of, max_depth: int = _MAX_DEPTH
) -> Iterator[tuple[JsonPath, Any]]:
    """The document and each value in it, with its path, the outermost first.

    `members` gives the members of a value that the walk goes on to. No path is longer than
    `max_depth`.
    """
    pending: deque[tuple[JsonPath, Any]] = deque([((), document)])
    while pending:
        path, value = pending.popleft()
        yield path, value
        if len(path) < max_depth:
            pending += (((*path, key), inner) for key, inner in members(value))
