"""What a page keeps for its scripts: their data, and the markup that they write. None is run."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any
from urllib.parse import unquote

from lxml.etree import XPath

from formhunter.common.json_values import MAX_VALUES, Allowance, count_values
from formhunter.page.document import Page

_MIN_SIZE = 40
_MAX_DOCUMENTS = 500
_MAX_TRIES = 40
"""Of literals in one script that are not JSON. A program has thousands, and no records."""
_MAX_DEPTH = 40
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
# An unclosed string runs to the end, or each quote in it would start another search.
_STRING = "|".join(rf"{quote}(?:[^{quote}\\]++|\\.)*+{quote}?+" for quote in "\"'`")
_LITERAL = re.compile(
    rf"JSON\.parse\(\s*(?:decodeURIComponent\(\s*)?({_STRING})"
    r"""|=\s*(?=["'](?:\[?\{\\?"|%7B%22))"""
    rf"({_STRING})"
    r"""|[=(,:]\s*(?=\{\s*["']?[\w$@-]{1,80}["']?\s*:|\[\s*[{\[])""",
    re.DOTALL,
)
_BRACKET = re.compile(rf"{_STRING}|[\[\]{{}}]", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_ANGULAR = {"q": '"', "a": "&", "s": "'", "g": ">", "l": "<"}
_FLIGHT = re.compile(rf"__next_f\.push\(\[1,\s*({_STRING})", re.DOTALL)
_FLIGHT_ROW = re.compile(rb"([\da-f]+):(?:T([\da-f]{1,8}),)?")
_FUNCTION = re.compile(r"=\s*\(function\(([\w$,]*)\)\{")
_NAME = re.compile(rf"{_STRING}|(?<![\w$.])[A-Za-z_$][\w$]*+(?!\s*:)", re.DOTALL)
_SCRIPT = re.compile(r"<script\b[^<>]*+>((?:[^<]++|<(?!/script))*+)(?:</script\s*>)?", re.I)
_WRITE = re.compile(rf"document\.write(?:ln)?\s*\(((?:{_STRING}|[^\"'`();]++)++)\)", re.DOTALL)
# A server's template leaves conditions on constants: `if (0 != 0) {…}`.
_NEVER_RUN = re.compile(r"\bif ?\( ?(?:false|0|(\d{1,9}) ?!==? ?\1) ?\)[^{};]{0,100}+\{[^{}]*+\}")
_WRITTEN_PART = re.compile(r"<(?:td|li|p|div|h\d)[\s>]", re.IGNORECASE)
_MIN_WRITTEN_PARTS = 4
_COMMENTED = re.compile(r'><!--(\{"(?:[^-]++|-(?!->))*+)')
_HOLDERS = XPath(
    f"//*[name() != 'astro-island']/@*[starts-with(., '{{') or starts-with(., '[')]"
    f"[string-length() > {_MIN_SIZE}] | //textarea/text()[string-length() > {_MIN_SIZE}]",
    smart_strings=False,
)


def script_data(page: Page) -> list[Any]:
    """The objects and arrays in the page's scripts, attributes and hidden inputs, but JSON-LD."""
    documents: list[Any] = []
    flight: list[str] = []
    allowance = Allowance(page.text)
    for script in page.root.iter("script"):
        text, kind = (script.text or "").strip(), script.get("type", "").lower()
        if "__next_f" in text[:100]:
            flight += map(_unquoted, _FLIGHT.findall(text))
        elif len(text) < _MIN_SIZE or "ld+json" in kind or not _is_within_limit(text):
            continue
        elif (document := _json(text.removeprefix("<!--"))) is not None:
            is_indexed = "NUXT_DATA" in script.get("id", "") and isinstance(document, list)
            documents.append(_unindexed(document, 0, allowance) if is_indexed else document)
        else:
            documents += islice(_literals(text, allowance), _MAX_DOCUMENTS)
    if _is_within_limit(stream := "".join(flight)):
        documents += _flight_rows(stream)
    held = (*_HOLDERS(page.root), *_COMMENTED.findall(page.text))
    documents += (_json(text) for text in held if _is_within_limit(text))
    islands = filter(_is_within_limit, page.root.xpath("//astro-island/@props"))
    documents[:0] = (_untagged([0, _json(text)]) for text in islands)
    return [each for each in documents[:_MAX_DOCUMENTS] if isinstance(each, dict | list)]


def written_page(page: Page) -> Page:
    """The page with the rows that its scripts spell out for `document.write`, if they do."""
    if "document.write" not in page.text:
        return page
    parts = 0

    def written(script: re.Match[str]) -> str:
        nonlocal parts
        calls = _WRITE.findall(_NEVER_RUN.sub("", script[1]))
        markup = "".join(_unquoted(s) for call in calls for s in re.findall(_STRING, call))
        if not markup or re.search("<(?:scr|iframe|style|!--)", markup, re.IGNORECASE):
            return script[0]
        parts += len(_WRITTEN_PART.findall(markup))
        return markup

    text = _SCRIPT.sub(written, page.text)
    return Page(page.url, text, page.encoding) if parts >= _MIN_WRITTEN_PARTS else page


def _is_within_limit(text: str) -> bool:
    return len(text) <= MAX_VALUES or count_values(text) <= MAX_VALUES


def _json(text: str) -> Any:
    text = text.strip()
    if text.startswith(("{&q;", "{&quot;")):  # Angular's escapes, or those of HTML
        text = html.unescape(re.sub(r"&([qasgl]);", lambda m: _ANGULAR[m[1]], text))
    with suppress(ValueError, RecursionError):
        return _DECODER.raw_decode(text)[0] if text.startswith(("{", "[")) else None
    return None


def _unquoted(literal: str) -> str:
    """The text of a string literal."""
    with suppress(ValueError):
        return str(_DECODER.decode(literal))

    def character(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2]
        return chr(int(code, 16)) if code else _ESCAPED.get(escape[3], escape[3])

    text = _ESCAPE.sub(character, literal[1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _literals(script: str, allowance: Allowance) -> Iterator[Any]:
    """The outermost object and array literals of a script."""
    function = _FUNCTION.search(script, 0, 5000)
    if function and (data := _returned(script, function, allowance)):
        yield data
        return
    at = tries = 0
    while tries < _MAX_TRIES and (start := _LITERAL.search(script, at)):
        at = start.end()
        if quoted := start[1] or start[2]:
            text = _unquoted(quoted)
            yield _json(unquote(text) if text.startswith("%") else text)
            continue
        try:
            value, at = _DECODER.raw_decode(script, at)
        except (ValueError, RecursionError):
            tries += 1
            end = _end_of(script, at)
            literal = script[at:end]
            if (value := _object(literal)) is not None and "JSON.parse" not in literal:
                at = end
        yield value


def _end_of(script: str, start: int) -> int:
    """Where the literal that opens at `start` ends; `start` if it never does."""
    depth = 0
    for token in islice(_BRACKET.finditer(script, start), MAX_VALUES):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if not depth:
            return token.end()
    return start


def _object(literal: str) -> Any:
    """The value of a JavaScript literal, or None."""
    if len(literal) < _MIN_SIZE:
        return None
    import chompjs

    with suppress(ValueError, RecursionError):
        return chompjs.parse_js_object(_with_json_names(literal, {}), loader=_DECODER.decode)
    return None


def _with_json_names(literal: str, values: dict[str, str]) -> str:
    """A literal with `values` for its variables, and JSON for the shorthand of minifiers."""
    values = {"undefined": "null", **values}
    literal = re.sub(
        rf"{_STRING}|void 0|![01]",
        lambda m: {"void 0": "null", "!0": "true", "!1": "false"}.get(m[0], m[0]),
        literal,
    )
    return _NAME.sub(lambda name: values.get(name[0], name[0]), literal)


def _returned(script: str, function: re.Match[str], allowance: Allowance) -> Any:
    """The value of `(function(a,b){return {…}}(1,"x"))`, in which Nuxt 2 keeps its state."""
    start = script.find("return {", function.end()) + len("return ")
    if start < function.end() or (end := _end_of(script, start)) == start:
        return None
    listed = script[end:].lstrip("})").removeprefix("(").rstrip("; \n").removesuffix(")")
    arguments = _object(f"[{listed.removesuffix(')')}]".ljust(_MIN_SIZE))
    if not isinstance(arguments, list):
        return None
    values = dict(zip(function[1].split(","), map(json.dumps, arguments), strict=False))
    if not all(allowance.spend(values.get(name)) for name in _NAME.findall(script, start, end)):
        return None
    return _object(_with_json_names(script[start:end], values))


def _flight_rows(stream: str) -> Iterator[Any]:
    """The JSON rows of a stream of React Server Components. A row of text states its length."""
    data, at = stream.encode("utf-8", "replace"), 0
    while at < len(data):
        row = _FLIGHT_ROW.match(data, at)
        if row and row[2]:
            at = row.end() + int(row[2], 16)
            continue
        end = data.find(b"\n", at) + 1 or len(data)
        if row and end - at > _MIN_SIZE:
            yield _json(
                data[row.end() : end].decode("utf-8", "replace").replace('"$undefined"', "null")
            )
        at = end


def _untagged(pair: Any, depth: int = 0) -> Any:
    """A property of an Astro island, in which each value follows the number of its type."""
    value = pair[1] if isinstance(pair, list) and len(pair) == 2 and depth < _MAX_DEPTH else None
    if isinstance(value, dict):
        return {key: _untagged(inner, depth + 1) for key, inner in value.items()}
    return [_untagged(inner, depth + 1) for inner in value] if isinstance(value, list) else value


def _unindexed(
    values: list[Any], index: Any, allowance: Allowance, above: tuple[int, ...] = ()
) -> Any:
    """A value in the format of devalue, whose members are indexes into one flat array."""
    is_index = type(index) is int and 0 <= index < len(values)
    held = values[index] if is_index and index not in above and len(above) <= _MAX_DEPTH else None
    if not allowance.spend(held):
        return None
    above = (*above, index)
    if isinstance(held, dict):
        return {key: _unindexed(values, inner, allowance, above) for key, inner in held.items()}
    if not isinstance(held, list):
        return held
    if len(held) != 2 or not isinstance(held[0], str):
        return [_unindexed(values, inner, allowance, above) for inner in held]
    if isinstance(held[1], str):  # ["Date", "2024-…"]
        return held[1] if allowance.spend(held[1]) else None
    return _unindexed(values, held[1], allowance, above)  # ["Reactive", 3]
