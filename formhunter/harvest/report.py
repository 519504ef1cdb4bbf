"""How the harvest or the sync of one database is going, for people and for the stats."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from formhunter.sources.completeness import Completeness

_VERDICTS = {"complete": "Complete", "partial": "Incomplete", "unknown": "Not proven complete"}


@dataclass(frozen=True, slots=True)
class Report:
    """A snapshot of the work on one database."""

    end: Completeness
    has_failed: bool = False
    """It has given nothing of use."""
    counts: Mapping[str, int] = field(default_factory=dict)
    """The figures that add up over databases, by the names of their stats."""
    figures: Mapping[str, object] = field(default_factory=dict)
    """The other stats."""
    notes: Sequence[str] = ()


def verdict_line(end: Completeness) -> str:
    return f"{_VERDICTS[end.state]}: {end.detail} ({end.reason})"
