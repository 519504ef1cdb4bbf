"""Spider arguments, checked before anything is sent."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, ValidationError

from formhunter.common.errors import InputError
from formhunter.common.text import fold
from formhunter.crawl.seed_files import names_a_file

_AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Arguments(BaseModel):
    """The base of a spider's arguments. `parse` reports a bad one as an InputError."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, str_min_length=1
    )

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        # Scrapyd adds arguments of its own, such as `_job`.
        ours = {name: value for name, value in given.items() if not name.startswith("_")}
        try:
            return cls.model_validate(ours)
        except ValidationError as error:
            problem = error.errors()[0]
            name = problem["loc"][0]
            if problem["type"] == "extra_forbidden":
                message = f"unknown argument {name}; use {', '.join(cls.model_fields)}"
            elif problem["type"] == "missing":
                message = f"the argument {name} is needed: add -a {name}=..."
            elif problem["type"] == "string_too_short":
                message = f"the argument {name} is empty"
            else:
                advice = problem["msg"].replace("Input should", "it should")
                message = f"bad argument {name}={ours[str(name)]}: {advice}"
            raise InputError(message) from None


class FormArguments(Arguments):
    """The arguments of the form spiders."""

    topic: str | None = None
    seeds: str | None = None
    queue: SecretStr | None = None
    depth: int = Field(3, ge=0)
    limit: int = Field(100, ge=1)
    stop: Annotated[Literal["source", "form", "never"], _AnyCase] = "source"
    probe: bool = True
    retest: bool = False
    browser: Annotated[Literal["auto", "never"], _AnyCase] = "auto"

    def identity(self) -> dict[str, Any]:
        """The arguments that a resumed job must repeat, however they are spelled."""
        identity = self.model_dump(exclude={"max_sites", "retest"})
        if self.seeds and names_a_file(self.seeds):
            identity["seeds"] = _absolute(self.seeds)
        if topic := self.topic:
            is_path = Path(topic).suffix or "/" in topic
            identity["topic"] = _absolute(topic) if is_path else fold(topic)
        return identity


class DiscoverArguments(FormArguments):
    """The arguments of `discover`."""

    topic: str
    max_sites: int = Field(200, ge=1)
    order: Annotated[Literal["best", "breadth"], _AnyCase] = "best"
    budget: Annotated[Literal["adaptive", "full"], _AnyCase] = "adaptive"


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().resolve())
