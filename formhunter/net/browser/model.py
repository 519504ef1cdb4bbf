"""What is recorded of a tab's requests."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Exchange:
    """A request for a document or for data, and its answer."""

    kind: str
    """`document`, `xhr` or `fetch`."""
    method: str
    url: str
    headers: Mapping[str, str]
    """The request's, in lower case and without cookies."""
    body: bytes
    status: int
    content_type: str
    text: str


@dataclass(frozen=True, slots=True)
class Refusal:
    """A request of the page that was not sent, or that failed."""

    method: str
    url: str
    reason: str
    detail: str
