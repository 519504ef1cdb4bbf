"""A closing comment by which an export knows a file as its own, unedited and under its name."""

import hashlib


def sealed(name: str, text: str) -> bytes:
    body = text.encode()
    return body + _seal(name, body)


def is_sealed(name: str, content: bytes) -> bool:
    content = content.replace(b"\r\n", b"\n")  # as Git may check it out
    body = content[: -len(_seal(name, b""))]
    return content == body + _seal(name, body)


def _seal(name: str, body: bytes) -> bytes:
    digest = hashlib.sha256(name.encode(errors="replace") + body).hexdigest()[:16]
    words = f"Written by formhunter export, format 1, {digest}"
    return (f"<!-- {words} -->\n" if name.endswith(".xml") else f"# {words}\n").encode()
