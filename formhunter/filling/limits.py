"""What a form demands of a control before it may be sent."""

import re
from math import prod

import regex

from formhunter.forms.model import Control
from formhunter.prequery.fields import read_field

_LONGEST_PATTERN = 300
_MOST_REPEATS = 100_000
_PATTERN_SECONDS = 0.05
_LONGEST_PADDING = 40
_COUNT = re.compile(r"\{\s*(\d+)")
_NONSENSE = "zqxjvkwq"
_NONSENSE_NUMBER = "918273645"
# Their check digits are right, and no book has them.
_NONSENSE_ISBNS = ("9799999999990", "9999999980")
_NUMBERS = ("10", "1", "100", "2000", "10001", "100001", "2", "20", "2010", "60601", "200001")


def fits(text: str, box: Control) -> bool:
    """Whether a browser would let `text` be sent from `box`."""
    if not (_limit(box, "minlength") or 0) <= len(text) <= (_limit(box, "maxlength") or len(text)):
        return False
    if box.type == "number":
        least, most = _limit(box, "min") or 0, _limit(box, "max")
        return text.isdecimal() and least <= int(text) <= (most or int(text))
    return _matches(box.attributes.get("pattern", ""), text)


def plain_numbers(box: Control) -> list[str]:
    """For a box that takes figures and whose field has no values."""
    limits = (str(limit) for name in ("min", "max") if (limit := _limit(box, name)))
    return [*_NUMBERS, *limits]


def takes_only_figures(box: Control) -> bool:
    if box.attributes.get("inputmode") in {"numeric", "decimal"} or read_field(box).takes_figures:
        return True
    pattern = box.attributes.get("pattern", "")
    if any(_matches(pattern, word) for word in ("art", "history", "History", "AB")):
        return False
    return any(_matches(pattern, "1" * length) for length in range(1, 14))


def nonsense(box: Control, *, is_isbn: bool, is_figure: bool) -> str:
    """Text that finds nothing, in a shape that the box takes: a refusal would show nothing."""
    least = min(_limit(box, "minlength") or 0, _LONGEST_PADDING)
    shapes = [_NONSENSE_NUMBER] if is_figure else [_NONSENSE, _NONSENSE_NUMBER]
    sized = [each.ljust(least, each[0])[: _limit(box, "maxlength")] for each in shapes]
    lengths = (*range(9, 14), *range(8, 2, -1))
    others = [(each * 2)[:length] for each in (*shapes, shapes[0].upper()) for length in lengths]
    texts = [*(_NONSENSE_ISBNS if is_isbn else ()), *sized, *others]
    return next((text for text in texts if fits(text, box)), sized[0])


def _limit(box: Control, attribute: str) -> int | None:
    text = box.attributes.get(attribute, "").strip()
    return (int(text) or None) if text.isdecimal() and len(text) < 10 else None


def _matches(pattern: str, text: str) -> bool:
    """A site's pattern is ignored if it is faulty, as in a browser, or too costly to run."""
    if not 0 < len(pattern) <= _LONGEST_PATTERN:
        return True
    if prod(int(count) or 1 for count in _COUNT.findall(pattern)) > _MOST_REPEATS:
        return True
    try:
        return regex.fullmatch(pattern, text, timeout=_PATTERN_SECONDS) is not None
    except (regex.error, TimeoutError, ValueError, KeyError, RecursionError):
        return True
