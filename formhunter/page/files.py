"""Saved pages, as `inspect` and `extract` read them."""

from pathlib import Path

from formhunter import defaults
from formhunter.common.errors import InputError
from formhunter.common.urls import resolve
from formhunter.page.document import Page

_PLACEHOLDER_URL = "http://localhost/"


def read_page(path: str, url: str | None, encoding: str | None = None) -> Page:
    """The page saved at `path`, as if it came from `url`. Raises InputError."""
    if url is not None and resolve(url, "") is None:
        raise InputError(f"--url must be a full http or https address, not {url}")
    try:
        with Path(path).open("rb") as file:
            body = file.read(defaults.DOWNLOAD_MAXSIZE + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(body) > defaults.DOWNLOAD_MAXSIZE:
        raise InputError(f"{path} is past the limit of {defaults.DOWNLOAD_MAXSIZE} bytes")
    if encoding is None:
        return Page.from_bytes(url or _PLACEHOLDER_URL, body)
    try:
        text = body.decode(encoding, "replace").removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"unknown encoding {encoding}") from None
    return Page(url or _PLACEHOLDER_URL, text, encoding)
