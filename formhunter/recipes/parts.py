"""What the parts of a stored recipe are made of."""

from collections.abc import Callable
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from formhunter.recipes.xpaths import is_page_path


class Part(BaseModel):
    """A part of a recipe. It is immutable, and refuses unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid")


def must(test: Callable[[str], object], message: str) -> AfterValidator:
    """A validator that refuses a text which fails `test`."""

    def validate(text: str) -> str:
        if not test(text):
            raise ValueError(message)
        return text

    return AfterValidator(validate)


Count = Annotated[int, Field(ge=0)]
PagePath = Annotated[str, must(is_page_path, "not a path of the kind that recipes may hold")]
