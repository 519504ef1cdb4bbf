"""Finding the parts of records in which one value stands for two titles, as no ID does."""

from collections.abc import Hashable, Iterable

_MOST_VALUES = 2000
"""So many values of a part are kept. Ranks and the like come again among their first."""


class SharedValues:
    """The parts in which one value has stood for two titles."""

    def __init__(self) -> None:
        self._parts: set[Hashable] = set()
        self._titles: dict[Hashable, dict[str, str]] = {}

    def __contains__(self, part: Hashable) -> bool:
        return part in self._parts

    def note(self, part: Hashable, titled: Iterable[tuple[str, str]]) -> None:
        """Take in values of a part, each with its record's title."""
        if part in self._parts:
            return
        titles = self._titles.setdefault(part, {})
        for value, title in titled:
            if titles.get(value, title) != title:
                self._parts.add(part)
                del self._titles[part]
                return
            if len(titles) < _MOST_VALUES:
                titles[value] = title
