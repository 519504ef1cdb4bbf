"""Parsing only as much of a page as bears on its forms, which halves the time.

One pattern passes over the rest. If that turns out to hide something that matters, the page is
parsed again in full.
"""

import re
from contextlib import suppress

from formhunter.forms.parser import ContextMissingError, Parser
from formhunter.forms.tokens import (
    ATTRIBUTES,
    COMMENT,
    NAME_END,
    RAW_BODIES,
    RAW_TEXT,
    SPACE,
    run_of,
)
from formhunter.forms.tree import GAP

_LEAD_IN = 600  # characters read before a form, if they may hold its heading, text or table
_CONTEXT = re.compile("</?(?i:h[1-6]|legend|p>|t[abdhr]|svg|math)|[.!?。]\\s*<")
_CONTROL = "(?:input|select|textarea|button)"
_CONTROL_TAG = re.compile(f"<(?i:{_CONTROL})")
# What must be read. A match in neither group is an attribute whose effect depends on elements
# that may be anywhere in the page.
_LANDMARK = re.compile(
    "<(?=[fFbBiIsStTlL][oOaAuUnNeEiI][rRsStTpPlLxXbBeE])"  # quicker than trying each name
    f"(?i:(?P<form>form){NAME_END}|(?P<other>label|base){NAME_END}|{_CONTROL}(?={NAME_END})"
    + run_of(
        f"""[^<>"'{SPACE}]++""",
        '"[^"]*+"',
        "'[^']*+'",
        f"[{SPACE}](?!(?:form|dirname|aria-labelledby)[{SPACE}]*+=)",
    )
    + f"[{SPACE}]|fieldset[^<>]*disabled)",
    re.A,
)
_NOTABLE = "|".join(["form", "label", "base", "template", _CONTROL, *sorted(RAW_TEXT)])
# Whole tokens that have no bearing on any form.
_IRRELEVANT = re.compile(
    "[^<]*+"
    + run_of(
        "</[a-z0-9]++>[^<]*+",
        # The commonest tags, with attributes as they are mostly written.
        '<(?:a|div|li|span|td|img|p|tr|br|ul|link|meta)(?: [^>="]++="[^"]*+"){0,9}+ ?/?>[^<]*+',
        f"<(?:/|(?!(?i:{_NOTABLE}){NAME_END}))[a-zA-Z][^{SPACE}/>]*+{ATTRIBUTES}>[^<]*+",
        *(
            f"<(?i:{tag})(?={NAME_END}){ATTRIBUTES}(?<!/)>{RAW_BODIES[tag]}(?=</(?i:{tag}))"
            for tag in ("script", "style", "title", "iframe")
        ),
        f"(?:{COMMENT}|<(?:!(?!--)|[?])[^>]*+>|<(?=[^a-zA-Z!?/]))[^<]*+",
    ),
    re.A | re.S,
)


def parse_forms(text: str) -> Parser | None:
    """The parser after it has read the page's forms, or None if there are none."""
    forms, last, far_reaching = [], 0, False
    for found in _LANDMARK.finditer(text):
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
    parser = Parser(text)
    parser.read_to(len(text))
    parser.pop_to(0)
    return parser


def _read_around(text: str, forms: list[int], last: int) -> Parser:
    parser = Parser(text)
    for start in (*forms, last):
        if start >= parser.at:
            _approach(parser, start)
    if parser.form_outlives_end_tag:
        controls = _CONTROL_TAG.finditer(text, parser.at)
        _approach(parser, max((found.start() for found in controls), default=0))
    parser.pop_to(0)
    return parser


def _approach(parser: Parser, target: int) -> None:
    """Read to `target`, passing over what is irrelevant until shortly before it."""
    text = parser.text
    if parser.at < target - _LEAD_IN:
        has_context = _CONTEXT.search(text, max(parser.at, target - 2 * _LEAD_IN), target)
        lead_in = _LEAD_IN if has_context else 0
        while parser.at < target - 2 * lead_in:
            passed = _IRRELEVANT.match(text, parser.at, target - lead_in)
            if passed and passed.end() > parser.at:
                parser.at, parser.skipped = passed.end(), True
                parser.pop_to(0)
                parser.add(GAP, "")
            parser.read_to(parser.at + 1)
    parser.read_to(target + 1)
