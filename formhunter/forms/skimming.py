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

_LEAD_IN = 600  # characters read before a form, if they may hold its heading, text or table
_CONTEXT = re.compile("</?(?i:h[1-6]|legend|p>|t[abdhr]|svg|math)|[.!?。]\\s*<")
_CONTROL_TAG = re.compile("<(?i:input|select|textarea|button)")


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
        controls = _CONTROL_TAG.finditer(text, scanner.at)
        _approach(scanner, max((found.start() for found in controls), default=0))
    scanner.pop_to(0)
    return scanner


def _approach(scanner: Scanner, target: int) -> None:
    text = scanner.text
    if scanner.at < target - _LEAD_IN:
        has_context = _CONTEXT.search(text, max(scanner.at, target - 2 * _LEAD_IN), target)
        lead_in = _LEAD_IN if has_context else 0
        while scanner.at < target - 2 * lead_in:
            passed = tokens.IRRELEVANT.match(text, scanner.at, target - lead_in)
            if passed and passed.end() > scanner.at:
                scanner.at, scanner.skipped = passed.end(), True
                scanner.pop_to(0)
                scanner.add(GAP, "")
            scanner.read_to(scanner.at + 1)
    scanner.read_to(target + 1)
