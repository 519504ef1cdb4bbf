from collections import Counter
from dataclasses import dataclass, field


@dataclass
class SiteReport:
    """How the visit to a site went."""

    site: str
    pages: int = 0
    requests: int = 0
    verdicts: Counter[str] = field(default_factory=Counter)
    problems: Counter[str] = field(default_factory=Counter)
    """The pages that could not be read, by reason."""
    seed_problem: str | None = None
    """Why a seed's own page could not be read."""
    reason: str | None = None
    """Set if the site could not be reached, or its visit was cut short."""
    detail: str = ""
