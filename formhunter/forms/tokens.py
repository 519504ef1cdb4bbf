"""The HTML standard's tokens, as patterns that take linear time on any input."""

import html
import re
from html.entities import html5

SPACE = " \t\n\f\r"
RAW_TEXT = frozenset(
    {"script", "style", "textarea", "title", "xmp", "iframe", "noembed", "noframes", "plaintext"}
)


def _run(*choices: str) -> str:
    # The inner atomic group keeps possessive repeats right before Python 3.11.5.
    return f"(?:(?>{'|'.join(choices)}))*+"


_NAME_END = f"[{SPACE}/>]"
_ATTRIBUTES = _run(
    "[^>=]++", '="[^"]*+"', f"""=[{SPACE}]*+(?:"[^"]*+"|'[^']*+'|(?!["'])[^{SPACE}>]*+)"""
)
_COMMENT = "<!--(?:-?>|.*?--!?>)"
# Inside "<!-- <script>", a script's end tag does not end it.
_TWICE_ESCAPED = _run("[^<-]++", "-(?!->)", f"<(?!/(?i:script){_NAME_END})")
_ESCAPED = _run(
    "[^<-]++",
    "-(?!->)",
    f"<(?!/?(?i:script){_NAME_END})",
    f"<(?i:script){_NAME_END}{_TWICE_ESCAPED}(?:</(?i:script){_NAME_END})?",
)
_RAW_BODIES = {tag: _run("[^<]++", f"<(?!/(?i:{tag}){_NAME_END})") for tag in RAW_TEXT} | {
    "script": _run("[^<]++", f"<(?!/(?i:script){_NAME_END}|!--)", f"<!(?=--){_ESCAPED}"),
    "plaintext": ".*",
}
RAW_BODY = {tag: re.compile(body, re.A | re.S) for tag, body in _RAW_BODIES.items()}
# Groups: the text before the token; a tag's slash, name and attributes.
TOKEN = re.compile(
    f"([^<]*+{_run('<(?![a-zA-Z!?/])[^<]*+')})"
    f"(?:<(/?)([a-zA-Z][^{SPACE}/>]*+)({_ATTRIBUTES})>"
    f"|{_COMMENT}|<!--.*|</?[a-zA-Z].*|<[^>]*+>?|)",
    re.S,
)
_PLAIN_VALUE = r""""[^"&\r\0]*+"|'[^'&\r\0]*+'|[-\w]++"""
# An option that holds only text. Groups: a lone value as written, other attributes, the text.
PLAIN_OPTION = re.compile(
    f"[{SPACE}]*+<option(?: ++value=({_PLAIN_VALUE}) *+|(?={_NAME_END})({_ATTRIBUTES}))>([^<]*+)"
    f"(?:</option>|(?=<option{_NAME_END}|</select>))",
    re.I | re.A,
)

_CONTROL = "(?:input|select|textarea|button)"
# What must be read. A match in neither group is an attribute whose effect depends on elements
# that may be anywhere in the page.
LANDMARK = re.compile(
    "<(?=[fFbBiIsStTlL][oOaAuUnNeEiI][rRsStTpPlLxXbBeE])"  # quicker than trying each name
    f"(?i:(?P<form>form){_NAME_END}|(?P<other>label|base){_NAME_END}|{_CONTROL}(?={_NAME_END})"
    + _run(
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
IRRELEVANT = re.compile(
    "[^<]*+"
    + _run(
        "</[a-z0-9]++>[^<]*+",
        # The commonest tags, with attributes as they are mostly written.
        '<(?:a|div|li|span|td|img|p|tr|br|ul|link|meta)(?: [^>="]++="[^"]*+"){0,9}+ ?/?>[^<]*+',
        f"<(?:/|(?!(?i:{_NOTABLE}){_NAME_END}))[a-zA-Z][^{SPACE}/>]*+{_ATTRIBUTES}>[^<]*+",
        *(
            f"<(?i:{tag})(?={_NAME_END}){_ATTRIBUTES}(?<!/)>{_RAW_BODIES[tag]}(?=</(?i:{tag}))"
            for tag in ("script", "style", "title", "iframe")
        ),
        f"(?:{_COMMENT}|<(?:!(?!--)|[?])[^>]*+>|<(?=[^a-zA-Z!?/]))[^<]*+",
    ),
    re.A | re.S,
)

_ATTRIBUTE = re.compile(
    f"""([^{SPACE}/][^{SPACE}/=]*+)"""
    f"""(?:[{SPACE}]*+=[{SPACE}]*+(?:"([^"]*+)"|'([^']*+)'|([^{SPACE}]*+)))?"""
)
_QUOTED_ATTRIBUTE = re.compile(' ([a-z][-a-z]*+)="([^"&\r\0]*+)"')
_REFERENCE = re.compile(r"&(?:#([0-9]+);?|#[xX]([0-9a-fA-F]+);?|([a-zA-Z0-9]+[;=]?))")


def parse_attributes(source: str) -> dict[str, str]:
    if not source:
        return {}
    parts = _QUOTED_ATTRIBUTE.split(source)
    if not "".join(parts[::3]).strip(" /\n\t"):
        usual = dict(zip(parts[1::3], parts[2::3]))  # noqa: B905 (equal by construction)
        if 3 * len(usual) + 1 == len(parts):
            return usual
    if "\r" in source or "\0" in source:
        source = clean(source)
    attributes: dict[str, str] = {}
    for name, double, single, bare in _ATTRIBUTE.findall(source):
        value = double or single or bare
        if "&" in value:
            value = _REFERENCE.sub(_in_attribute, value)
        attributes.setdefault(name.lower(), value)
    return attributes


def clean(source: str) -> str:
    return source.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")


def unescape(text: str) -> str:
    return _REFERENCE.sub(_in_text, text) if "&" in text else text


def _in_text(match: re.Match[str]) -> str:
    return html5.get(match[3]) or html.unescape(match[0]) if match[3] else _numbered(match)


def _in_attribute(match: re.Match[str]) -> str:
    # Only a whole name counts here, so that "?a=1&copy=2" stays as it is.
    return html5.get(match[3], match[0]) if match[3] else _numbered(match)


def _numbered(match: re.Match[str]) -> str:
    digits = (match[1] or match[2]).lstrip("0")[:8] or "0"
    code = int(digits, 10 if match[1] else 16)
    # html.unescape drops control characters, which browsers keep.
    return html.unescape(f"&#{code};") or chr(code)
