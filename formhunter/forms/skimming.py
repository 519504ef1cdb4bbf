"""Reading only as much of a page as bears on its forms.

The rest is passed over by one pattern. If that turns out to hide something that matters, the page
is read again in full.
"""

import re
from contextlib import suppress

from formhunter.forms import tokens
from formhunter.forms.markup import ContextMissingError
from formhunter.forms.scanner import Scanner
from formhunter.forms.tree import GAP

_LEAD_IN = 240  # characters read before a form, if they may hold its heading or its table
_CONTEXT = re.compile(b"</?(?:h[1-6]|legend|t[abdhr]|svg|math)")
_CONTROL_TAGS = (b"<input", b"<select", b"<textarea", b"<button")


def scan(text: str) -> Scanner | None:
    """None if the page has no form."""
    forms, last, far_reaching = [], 0, False
    for found in tokens.LANDMARK.finditer(text):
        last = found.start()
        if found.lastgroup == "form":
            forms.append(last)
        elif found.lastgroup is None:
            far_reaching = True
    if not forms:
        return None
    if not far_reaching:
        with suppress(ContextMissingError):
            return _read_around(text, forms, last)
    scanner = Scanner(text)
    scanner.read_to(len(text))
    scanner.pop_to(0)
    return scanner


def _read_around(text: str, forms: list[int], last: int) -> Scanner:
    scanner = Scanner(text)
    for start in (*forms, last):
        if start >= scanner.at:
            _approach(scanner, start)
    if scanner.form_outlives_end_tag:
        rest = _lowered(text[scanner.at :])
        _approach(scanner, scanner.at + max(map(rest.rfind, _CONTROL_TAGS)))
    scanner.pop_to(0)
    return scanner


def _approach(scanner: Scanner, target: int) -> None:
    start = scanner.at
    if start < target - _LEAD_IN:
        stretch = _lowered(scanner.text[start:target])
        lead_in = _LEAD_IN if _CONTEXT.search(stretch, len(stretch) - 2 * _LEAD_IN) else 0
        end = len(stretch) - lead_in
        while scanner.at < target - 2 * lead_in:
            passed = tokens.IRRELEVANT.match(stretch, scanner.at - start, end)
            if passed and start + passed.end() > scanner.at:
                scanner.at, scanner.skipped = start + passed.end(), True
                scanner.pop_to(0)
                scanner.add(GAP, "")
            scanner.read_to(scanner.at + 1)
    scanner.read_to(target + 1)


def _lowered(text: str) -> bytes:
    return text.encode("ascii", "replace").lower()  # keeps every position
