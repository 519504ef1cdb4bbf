"""The request that a browser sends for a form."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from string import punctuation
from urllib.parse import quote, quote_plus

from ada_url import join_url

from formhunter.forms.charsets import display_name, to_bytes
from formhunter.forms.model import WORDS, Control, Form, Submission
from formhunter.forms.tokens import SPACE
from formhunter.forms.values import BUTTON_TYPES, LINE_TYPES, TICK_TYPES, typed

URLENCODED = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
PLAIN_TEXT = "text/plain"
INVALID_ACTION = "about:invalid"

_NEWLINE = re.compile("\r\n?|\n")
_HAS_DIRECTION = LINE_TYPES | {"textarea", "hidden", "submit"}


class FileName(str):
    """The value of a file input, which a multipart body sends as a file."""

    __slots__ = ()


def build_submission(
    form: Form, values: Mapping[str, str], submitter: Control | None
) -> Submission:
    """The request that a browser sends when `values` are entered and `submitter` is pressed.

    `submitter` is one of the form's controls; for Enter, pass `form.default_button`.
    """
    if form.template:
        words = to_bytes(values.get(form.controls[0].name, ""), form.encoding)
        return Submission("GET", form.template.replace(WORDS, quote(words, "")))
    method, action = target_of(form, submitter)
    pairs = entries(form, values, submitter)
    return encode(method, action, enctype_of(form, submitter), form.encoding, pairs)


def target_of(form: Form, submitter: Control | None) -> tuple[str, str]:
    """The method and the absolute action, which a button may override."""
    overrides = submitter.attributes if submitter else {}
    method = parse_method(overrides["formmethod"]) if "formmethod" in overrides else form.method
    if "formaction" not in overrides:
        return method, form.action
    base_url = form.base_url or form.page_url
    return method, parse_action(
        overrides["formaction"], form.page_url, base_url, form.page_encoding
    )


def enctype_of(form: Form, submitter: Control | None) -> str:
    """The type of the request's body, which a button may override."""
    override = submitter.attributes.get("formenctype") if submitter else None
    return form.enctype if override is None else parse_enctype(override)


def parse_method(text: str) -> str:
    return text.upper() if text.lower() in ("post", "dialog") else "GET"


def parse_enctype(text: str) -> str:
    return text.lower() if text.lower() in (MULTIPART, PLAIN_TEXT) else URLENCODED


def parse_action(text: str, page_url: str, base_url: str, page_encoding: str) -> str:
    """The absolute address that an `action` attribute names, or `INVALID_ACTION`."""
    address, mark, query = (text.strip(SPACE) or page_url).partition("#")[0].partition("?")
    if not query.isascii():
        raw = to_bytes(re.sub("[\t\n\r]", "", query), page_encoding, b"%%26%%23%d%%3B")
        query = quote(raw, safe=punctuation.replace("#", ""))
    try:
        url = join_url(base_url, address + mark + query)
    except ValueError:
        return INVALID_ACTION
    address, mark, query = url.partition("?")
    return address.replace("|", "%7C") + mark + query  # Chromium goes past the standard here


def entries(
    form: Form, values: Mapping[str, str], submitter: Control | None
) -> list[tuple[str, str]]:
    """The names and values sent. A value that no control of its name can take is left out."""
    changed = _apply(form.controls, values)
    pairs: list[tuple[str, str]] = []
    for index, control in enumerate(form.controls):
        if control.disabled or (control.type in BUTTON_TYPES and control is not submitter):
            continue
        if control.type == "image":
            prefix = f"{control.name}." if control.name else ""
            pairs += [(f"{prefix}x", "0"), (f"{prefix}y", "0")]
        elif control.name:
            sent = changed[index] if index in changed else _defaults(control, form.encoding)
            pairs += _named_entries(control, sent)
    return pairs


def encode(
    method: str, action: str, enctype: str, encoding: str, entries: Iterable[tuple[str, str]]
) -> Submission:
    """The request that sends these names and values."""
    action = action.partition("#")[0]
    if method == "DIALOG":
        return Submission(method, action)
    pairs = list(entries)
    raw = [(_field(name, encoding), _field(value, encoding)) for name, value in pairs]
    if method == "GET":
        return Submission(method, f"{action.partition('?')[0]}?{_urlencoded(raw)}")
    if enctype == PLAIN_TEXT:
        return Submission(method, action, enctype, b"".join(b"%s=%s\r\n" % pair for pair in raw))
    if enctype != MULTIPART:
        return Submission(method, action, URLENCODED, _urlencoded(raw).encode())
    # No field can hold its own digest, and the same entries give the same bytes.
    boundary = f"----FormBoundary{hashlib.sha256(repr(raw).encode()).hexdigest()[:24]}"
    files = [isinstance(value, FileName) for _, value in pairs]
    body = b"".join(_multipart(raw, files, boundary.encode()))
    return Submission(method, action, f"{MULTIPART}; boundary={boundary}", body)


def _named_entries(control: Control, sent: Sequence[str]) -> list[tuple[str, str]]:
    pairs = [(control.name, value) for value in sent]
    dirname = control.attributes.get("dirname")
    has_direction = control.type in _HAS_DIRECTION and control.tag != "button"
    if dirname is not None and has_direction and not _reports_charset(control):
        # Chromium sends a button's direction ahead of its value.
        pairs.insert(0 if control.is_submit else 1, (dirname, _direction(control, sent[0])))
    return pairs


def _reports_charset(control: Control) -> bool:
    return control.type == "hidden" and control.name.lower() == "_charset_"


def _defaults(control: Control, encoding: str) -> list[str]:
    if control.type == "select":
        return [each.value for each in control.options if each.selected and not each.disabled]
    if control.type in TICK_TYPES:
        return [control.value] if control.checked else []
    if control.type == "file":
        return [FileName()]
    if _reports_charset(control):
        return [display_name(encoding)]
    if control.type == "submit" and control.tag == "input" and "value" not in control.attributes:
        return [control.value or "Submit"]
    return [control.value]


def _apply(controls: Sequence[Control], values: Mapping[str, str]) -> dict[int, list[str]]:
    """What the controls that `values` changes now send, by position."""
    changed: dict[int, list[str]] = {}
    pending, radio_groups = dict(values), set()
    for index, control in enumerate(controls):
        if control.name in pending and (sent := _set(control, pending[control.name])):
            changed[index] = sent
            del pending[control.name]
            if control.type == "radio":
                radio_groups.add(control.name)
    for index, control in enumerate(controls):
        if control.type == "radio" and control.name in radio_groups:
            changed.setdefault(index, [])
    return changed


def _set(control: Control, value: str) -> list[str]:
    """What the control sends when a person sets it to `value`; empty if that cannot be done."""
    if control.disabled or control.type in BUTTON_TYPES or control.type in ("hidden", "file"):
        return []
    if control.type == "select":
        offered = any(each.value == value and not each.disabled for each in control.options)
        return [value] if offered else []
    if control.type in TICK_TYPES:
        return [value] if control.value == value else []
    return [typed(control.type, value, control.attributes)] if control.is_editable else []


def _direction(control: Control, value: str) -> str:
    if control.direction != "auto":
        return control.direction
    kinds = map(unicodedata.bidirectional, value)
    return (
        "ltr" if next((kind for kind in kinds if kind in ("L", "R", "AL")), "L") == "L" else "rtl"
    )


def _field(text: str, encoding: str) -> bytes:
    return to_bytes(_NEWLINE.sub("\r\n", text), encoding)


def _urlencoded(pairs: Iterable[tuple[bytes, bytes]]) -> str:
    query = "&".join(f"{quote_plus(name, '*')}={quote_plus(value, '*')}" for name, value in pairs)
    return query.replace("~", "%7E")


def _multipart(
    pairs: Iterable[tuple[bytes, bytes]], files: Iterable[bool], boundary: bytes
) -> Iterator[bytes]:
    for (name, value), is_file in zip(pairs, files, strict=True):
        quoted = name.replace(b"\r\n", b"%0D%0A").replace(b'"', b"%22")
        yield b'--%s\r\nContent-Disposition: form-data; name="%s"' % (boundary, quoted)
        if is_file:
            yield b'; filename=""\r\nContent-Type: application/octet-stream'
        yield b"\r\n\r\n%s\r\n" % value
    yield b"--%s--\r\n" % boundary
