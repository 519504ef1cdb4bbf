"""What a site's record pages share, as plain data that is safe to store."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

MAX_FIXED = 150
MAX_NAMES = 100

Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{8}$")]
Name = Annotated[str, Field(max_length=200)]


class Template(BaseModel):
    """How a site's record pages are laid out.

    It holds digests, and no text of a page. They are only ever looked up, never run as selectors.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    fixed: Annotated[tuple[Digest, ...], Field(max_length=MAX_FIXED)] = ()
    """The headings and sentences that every page had, and that so are the site's."""
    places: Annotated[dict[Name, Digest], Field(max_length=MAX_NAMES)] = {}
    """The label or the place of each attribute that a page alone does not give away."""
    day_first: bool | None = None
    """The order of day and month, if a date showed it."""
    usual: Annotated[tuple[Name, ...], Field(max_length=MAX_NAMES)] = ()
    """The attributes that every page had."""
