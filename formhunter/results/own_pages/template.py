"""What a site's record pages share, as plain data that is safe to store."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field


class Template(BaseModel):
    """How a site's record pages are laid out."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    usual: Annotated[tuple[str, ...], Field(max_length=100)] = ()
    """The attributes that every page had."""
