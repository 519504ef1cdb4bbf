from collections.abc import Mapping
from dataclasses import dataclass, field

from formhunter.forms.model import Control


@dataclass(frozen=True, slots=True)
class Decision:
    """Whether a form may be submitted, and which parts of it may be used."""

    searchable: bool
    kind: str
    """`search`, or what it is instead: `login`, `newsletter`, `basket`, …, `other`."""
    reason: str
    """A stable code. `needs_browser` marks a search that only a script can send."""
    confidence: float
    query_field: str | None = None
    usable: frozenset[str] = frozenset()
    """The names of the controls that may be changed. The others keep their defaults."""
    submitter: Control | None = None
    """The button to press, or None if the form has none."""
    evidence: Mapping[str, object] = field(default_factory=dict)
