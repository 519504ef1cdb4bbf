"""What a source has been shown to do with the fields of its form."""

from datetime import UTC, datetime, timedelta
from typing import Literal

from pydantic import AwareDatetime, Field

from formhunter.filling.meanings import Bound
from formhunter.recipes.parts import Part

LEFT_OUT = "\0"
"""As the value of a choice in a query: the request does not have the field at all."""

_LIFETIME = timedelta(days=7)
_UNSHOWN_LIFETIME = timedelta(minutes=5)
"""For an attribute that records do not show, so that no hit can reveal a change."""

Effect = Literal[
    # It keeps every record that fits.
    "words",  # those that have the words, in any order
    "contains",  # those that have the text
    "option",  # those that show the option's label
    "overlap",  # those whose value or span reaches the bound
    "beyond",  # those whose value or span passes the bound
    "applied",  # records do not show the attribute, but the field narrows the answer by it
    "narrows",  # likewise, but it was not shown to take part of a value
    # It may lose records that fit.
    "exact",  # it takes only a whole value
    "lower_end",  # it compares a span's lower end with a least value
    "upper_end",  # it compares a span's upper end with a greatest value
    "loses",  # a known record was not found by its own value
    "unknown",
    "ignored",
    # What lifts a choice that narrows every query.
    "blank",
    "left_out",
    # What an option does that reads as "any", or as a caption.
    "open",
    "hides",  # another option finds records that it does not
]
LOSSLESS: frozenset[Effect] = frozenset(
    {"words", "contains", "option", "overlap", "beyond", "applied", "narrows"}
)


class Way(Part):
    """One use of a form's field."""

    field: str
    use: Literal["own", "keyword", "added_keyword", "lift", "open"] = "own"
    """As the attribute's own field; as a keyword box, for a value alone or after other words; as
    a choice that is to restrict nothing; or as one that seems to restrict nothing as it stands."""
    key: str | None = None
    """Where the source's records show the attribute, if they do."""
    bound: Bound | None = None
    is_year: bool = False
    picked: dict[str, str] = Field(default_factory=dict)
    """The option of the picker that gives the field this meaning."""


class Filter(Part):
    """What test queries showed about one way to ask for an attribute."""

    way: Way
    effect: Effect
    operator: dict[str, str] = Field(default_factory=dict)
    """The option of another field, without which it has not this effect."""
    untried: int = Field(default=0, ge=0)
    """How many operators are still to be tried. Until none is, the effect is the best so far."""
    tested: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))

    @property
    def is_current(self) -> bool:
        """Whether it may be believed without a new test. A site may change unseen."""
        vouches = self.effect in ("applied", "narrows")
        lifetime = _UNSHOWN_LIFETIME if vouches else _LIFETIME
        return not self.untried and datetime.now(UTC) - self.tested <= lifetime
