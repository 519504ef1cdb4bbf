"""Comparing a response with the same form's responses to other queries."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVarTuple
from weakref import WeakKeyDictionary

from propcache import cached_property

from formhunter.page import Page

_ECHO_LINES = 3
_LINES: WeakKeyDictionary[Page, frozenset[str]] = WeakKeyDictionary()

_Ts = TypeVarTuple("_Ts")


def shown_lines(page: Page) -> frozenset[str]:
    """The lines of the page's visible text.

    They outlast the page's tree, as each response of a form is compared with all the others.
    """
    if (lines := _LINES.get(page)) is None:
        lines = _LINES[page] = frozenset(page.visible_text.splitlines())
    return lines


def _noted(test: Callable[["Comparison", *_Ts], bool]) -> Callable[["Comparison", *_Ts], bool]:
    """A test whose outcomes the comparison keeps."""

    def noting(self: "Comparison", *about: *_Ts) -> bool:
        outcome = self._outcomes[test, about] = test(self, *about)
        return outcome

    return noting


class Comparison:
    """All that the record finder can learn from the other responses, with a note of what it did.

    If further responses give each of its tests the same outcome, it would find the same records.
    """

    def __init__(self, pages: Callable[[], Sequence[Page]] = tuple) -> None:
        """`pages` gives the other responses. It is not called unless a test is made."""
        self._pages = pages
        self._twins: dict[frozenset[str], list[frozenset[str]]] = {}
        self._outcomes: dict[tuple[Callable[..., bool], tuple[Any, ...]], bool] = {}

    @cached_property
    def _others(self) -> list[frozenset[str]]:
        return list(map(shown_lines, self._pages()))

    def agrees_with(self, earlier: "Comparison") -> bool:
        """Whether each test that was made on `earlier` has the same outcome here."""
        return all(test(self, *about) == was for (test, about), was in earlier._outcomes.items())

    @_noted
    def has_others(self) -> bool:
        return bool(self._others)

    @_noted
    def all_show(self, lines: tuple[str, ...]) -> bool:
        return all(other.issuperset(lines) for other in self._others)

    @_noted
    def is_standing(self, line: str) -> bool:
        """Whether there are several others, and all show the line."""
        return len(self._others) > 1 and all(line in other for other in self._others)

    @_noted
    def twin_shows(self, lines: tuple[str, ...], own: frozenset[str]) -> bool:
        """Whether one shows `lines`, and next to nothing but the `own` ones: both may be empty."""
        if own not in self._twins:
            self._twins[own] = [each for each in self._others if len(each - own) <= _ECHO_LINES]
        return any(twin.issuperset(lines) for twin in self._twins[own])
