"""A site's secrets, and the stand-ins that take their place everywhere but on the wire."""

import re
from collections.abc import Callable, Iterable
from secrets import choice
from string import ascii_lowercase, digits
from urllib.parse import unquote

from formhunter.common.redaction import CONCEALED

MIN_LENGTH = 6
"""A shorter value is in pages by chance."""
_UNMISTAKABLE = 12
_UTF_16 = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}


class Secrets:
    """Swaps secrets for stand-ins in what their site sends, and back in what it is sent.

    So no reader, store or log meets a secret, and a link or form that needs one still works.
    """

    def __init__(self, values: Iterable[str] = ()) -> None:
        spelled = dict.fromkeys(each for value in values for each in (unquote(value), value))
        self._values = {_stand_in(): value for value in spelled if len(value) >= MIN_LENGTH}
        longest_first = sorted(self._values.items(), key=lambda pair: -len(unquote(pair[1])))
        self._patterns = [(name.encode(), _pattern(value)) for name, value in longest_first]

    def __or__(self, other: "Secrets") -> "Secrets":
        return Secrets([*self._values.values(), *other._values.values()])

    @property
    def stand_ins(self) -> set[str]:
        return set(self._values)

    def hide(self, data: bytes) -> bytes:
        if self._patterns and (encoding := _UTF_16.get(data[:2])):
            return self.hide_text(data.decode(encoding, "replace")).encode(encoding)
        for stand_in, pattern in self._patterns:
            data = pattern.sub(stand_in, data)
        return data

    def hide_text(self, text: str) -> str:
        return self.hide(text.encode(errors="replace")).decode(errors="replace")

    def restore(self, data: bytes, escape: Callable[[str], str] = str) -> bytes:
        for stand_in, value in self._values.items():
            data = data.replace(stand_in.encode(), escape(value).encode())
        return data


def _stand_in() -> str:
    """It looks like a token, and is treated as one. No other site can guess it to put in a link."""
    return CONCEALED + "".join(choice(digits) + choice(ascii_lowercase) for _ in range(8))


def _pattern(secret: str) -> re.Pattern[bytes]:
    source = b"".join(map(_spellings, secret))
    if len(secret) < _UNMISTAKABLE:  # it may be part of an innocent word
        start = rb"(?:(?<![A-Za-z0-9])|(?<=%\w\w)|(?<=%25\w\w)|(?<=\\u\w{4})|(?<=\\[nrt]))"
        source = start + source + rb"(?![A-Za-z0-9])"
    return re.compile(source)


def _spellings(character: str) -> bytes:
    """A pattern for a character as it is, and as addresses, HTML and JSON escape it."""
    plain, code = character.encode(), ord(character)
    if plain.isalnum():
        return plain
    units = character.encode("utf-16-be").hex(" ", 2).split()
    escaped = [
        "".join(f"%(?:25)?{byte:02x}" for byte in plain),
        "".join(rf"\\u{unit}" for unit in units),
        rf"&#0*{code};|&#x0*{code:x};|&[a-z]{{2,8}};|\\x{code:02x}",
        *([r"\+"] if character == " " else []),
        *([rf"\x{code:02x}"] if 127 < code < 256 else []),  # in a Latin-1 page
    ]
    return rb"(?:(?i:%b)|\\?%b)" % ("|".join(escaped).encode(), re.escape(plain))
