"""The HTML standard's tokens, as patterns that take linear time on any input."""

import html
import re
from html.entities import html5

SPACE = " \t\n\f\r"
RAW_TEXT = frozenset(
    {"script", "style", "textarea", "title", "xmp", "iframe", "noembed", "noframes", "plaintext"}
)


def run_of(*choices: str) -> str:
    """A pattern for any number of `choices`, which never backtracks."""
    # The inner atomic group keeps possessive repeats right before Python 3.11.5.
    return f"(?:(?>{'|'.join(choices)}))*+"


NAME_END = f"[{SPACE}/>]"
ATTRIBUTES = run_of(
    "[^>=]++", '="[^"]*+"', f"""=[{SPACE}]*+(?:"[^"]*+"|'[^']*+'|(?!["'])[^{SPACE}>]*+)"""
)
COMMENT = "<!--(?:-?>|.*?--!?>)"
# Inside "<!-- <script>", a script's end tag does not end it.
_TWICE_ESCAPED = run_of("[^<-]++", "-(?!->)", f"<(?!/(?i:script){NAME_END})")
_ESCAPED = run_of(
    "[^<-]++",
    "-(?!->)",
    f"<(?!/?(?i:script){NAME_END})",
    f"<(?i:script){NAME_END}{_TWICE_ESCAPED}(?:</(?i:script){NAME_END})?",
)
RAW_BODIES = {tag: run_of("[^<]++", f"<(?!/(?i:{tag}){NAME_END})") for tag in RAW_TEXT} | {
    "script": run_of("[^<]++", f"<(?!/(?i:script){NAME_END}|!--)", f"<!(?=--){_ESCAPED}"),
    "plaintext": ".*",
}
RAW_BODY = {tag: re.compile(body, re.A | re.S) for tag, body in RAW_BODIES.items()}
# Groups: the text before the token; a tag's slash, name and attributes.
TOKEN = re.compile(
    f"([^<]*+{run_of('<(?![a-zA-Z!?/])[^<]*+')})"
    f"(?:<(/?)([a-zA-Z][^{SPACE}/>]*+)({ATTRIBUTES})>"
    f"|{COMMENT}|<!--.*|</?[a-zA-Z].*|<[^>]*+>?|)",
    re.S,
)
_PLAIN_VALUE = r""""[^"&\r\0]*+"|'[^'&\r\0]*+'|[-\w]++"""
# An option that holds only text. Groups: a lone value as written, other attributes, the text.
PLAIN_OPTION = re.compile(
    f"[{SPACE}]*+<option(?: ++value=({_PLAIN_VALUE}) *+|(?={NAME_END})({ATTRIBUTES}))>([^<]*+)"
    f"(?:</option>|(?=<option{NAME_END}|</select>))",
    re.I | re.A,
)

_ATTRIBUTE = re.compile(
    f"""([^{SPACE}/][^{SPACE}/=]*+)"""
    f"""(?:[{SPACE}]*+=[{SPACE}]*+(?:"([^"]*+)"|'([^']*+)'|([^{SPACE}]*+)))?"""
)
_REFERENCE = re.compile(r"&(?:#([0-9]+);?|#[xX]([0-9a-fA-F]+);?|([a-zA-Z0-9]+[;=]?))")


def parse_attributes(source: str) -> dict[str, str]:
    """The attributes in a tag's source. Of two with one name, the first counts."""
    attributes: dict[str, str] = {}
    for name, double, single, bare in _ATTRIBUTE.findall(clean(source)):
        value = double or single or bare
        if "&" in value:
            value = _REFERENCE.sub(_in_attribute, value)
        attributes.setdefault(name.lower(), value)
    return attributes


def clean(source: str) -> str:
    """The source with its line ends and null characters as browsers read them."""
    return source.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")


def unescape(text: str) -> str:
    """The text with its character references decoded."""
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
