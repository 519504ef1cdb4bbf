"""The character encoding that a browser submits a form in, and text as bytes of it.

Python's codecs differ from the standard in thousands of characters, so each table here is the
inverse of w3lib's decoder, which follows it.
"""

import unicodedata
from functools import cache

import webencodings
from w3lib.encoding import resolve_encoding, to_unicode
from webencodings.labels import LABELS

_SENT_AS_UTF8 = frozenset({"utf-16le", "utf-16be", "replacement"})
_LEAD_BYTES = {
    "big5": range(0xA1, 0xFF),
    "euc-jp": [0x8E, *range(0xA1, 0xFF)],
    "euc-kr": range(0x81, 0xFF),
    "gb18030": range(0x81, 0xFF),
    "gbk": range(0x81, 0xFF),
    "shift_jis": [*range(0x81, 0xA0), *range(0xE0, 0xED), *range(0xFA, 0xFD)],
}
_JIS_ROMAN = {"\u00a5": b"\\", "\u203e": b"~"}
# Where the standard's encoders are not the plain inverse of its decoders.
_EXCEPTIONS = {
    "big5": {
        "\u2550": b"\xf9\xf9",
        "\u255e": b"\xf9\xe9",
        "\u2561": b"\xf9\xeb",
        "\u256a": b"\xf9\xea",
        "\u5341": b"\xa4\x51",
        "\u5345": b"\xa4\xca",
    },
    "euc-jp": {**_JIS_ROMAN, "\u2212": b"\xa1\xdd"},
    "gb18030": {"\u20ac": b"\xa2\xe3"},
    "shift_jis": {**_JIS_ROMAN, "\u2212": b"\x81\x7c"},
}
_ASCII, _ROMAN, _KANJI = b"\x1b(B", b"\x1b(J", b"\x1b$B"


def output_encoding(label: str) -> str:
    """The standard's name for what a page in `label`, perhaps a Python codec, submits in."""
    encoding = webencodings.lookup(label)
    name = encoding.name if encoding else _names_by_codec().get(resolve_encoding(label), "utf-8")
    return "utf-8" if name in _SENT_AS_UTF8 else name


def form_encoding(accept_charset: str, page_encoding: str) -> str:
    """The first known encoding in a form's `accept-charset`, or else its page's."""
    if not accept_charset:
        return output_encoding(page_encoding)
    labels = accept_charset.replace(",", " ").split()
    return output_encoding(next(filter(webencodings.lookup, labels), page_encoding))


def display_name(encoding: str) -> str:
    """The encoding's name as a `_charset_` field spells it."""
    name = output_encoding(encoding)
    if name.startswith(("windows", "x-", "mac", "gb1")):
        return name
    return {"big5": "Big5", "shift_jis": "Shift_JIS"}.get(name, name.upper())


def to_bytes(text: str, encoding: str, missing: bytes = b"&#%d;") -> bytes:
    """The text in `encoding`. A character that it lacks is a number, in the format `missing`."""
    if text.isascii():
        return text.encode()
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    name = output_encoding(encoding)
    if name == "utf-8":
        return text.encode()
    if name == "iso-2022-jp":
        return _iso_2022_jp(text, missing)
    table = _table(name)
    return b"".join(
        table.get(char) or (char.encode(name) if name == "gb18030" else missing % ord(char))
        for char in text
    )


@cache
def _names_by_codec() -> dict[str | None, str]:
    names = sorted(set(LABELS.values()), reverse=True)
    return {codec: name for name in names if (codec := resolve_encoding(name))}


@cache
def _table(name: str) -> dict[str, bytes]:
    codes = [bytes([byte]) for byte in range(0x80, 0x100)]
    codes += [bytes([lead, byte]) for lead in _LEAD_BYTES.get(name, ()) for byte in range(64, 255)]
    chars = to_unicode(b"\n".join(codes), name).split("\n")
    table = dict(zip(reversed(chars), reversed(codes), strict=True))  # the first code wins
    table.pop("\ufffd", None)
    return table | {chr(byte): bytes([byte]) for byte in range(0x80)} | _EXCEPTIONS.get(name, {})


def _iso_2022_jp(text: str, missing: bytes) -> bytes:
    written, state = bytearray(), _ASCII
    for char in text:
        needed, code = _jis_code(char, state, missing)
        written += code if needed == state else needed + code
        state = needed
    return bytes(written if state == _ASCII else written + _ASCII)


def _jis_code(char: str, state: bytes, missing: bytes) -> tuple[bytes, bytes]:
    single_byte = _ASCII if state == _KANJI else state
    if char.isascii():
        return _ASCII if char in "\\~" else single_byte, char.encode()
    if char in _JIS_ROMAN:
        return _ROMAN, _JIS_ROMAN[char]
    if "\uff61" <= char <= "\uff9f":  # half-width katakana are sent at full width
        char = {"\uff9e": "\u309b", "\uff9f": "\u309c"}.get(char) or unicodedata.normalize(
            "NFKC", char
        )
    if code := _table("euc-jp").get(char):
        return _KANJI, bytes(byte & 0x7F for byte in code)
    return single_byte, missing % ord(char)
