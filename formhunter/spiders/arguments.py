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


class DatabaseArguments(Arguments):
    """The arguments of `harvest`."""

    source: str | None = None
    topic: str | None = None
    query: str | None = None
    field: dict[str, str] = Field(default_factory=dict)
    """From the arguments `field.NAME`."""
    details: bool = False
    max_requests: int | None = Field(None, ge=1)

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        if "field" in given:
            raise InputError("a field is given as -a field.NAME=VALUE")
        named = {name: str(value) for name, value in given.items() if name.startswith("field.")}
        if empty := [name for name, value in named.items() if value.strip() in ("", "..")]:
            raise InputError(f"the argument {empty[0]} is empty")
        rest = {name: value for name, value in given.items() if name not in named}
        fields = {name.removeprefix("field."): value for name, value in named.items()}
        if "" in fields:
            raise InputError("a field is given as -a field.NAME=VALUE")
        arguments = super().parse({**rest, "field": fields})
        if not (arguments.source or arguments.topic):
            raise InputError(
                "the argument source or topic is needed: add -a source=... or -a topic=..."
            )
        return arguments

    @property
    def budget(self) -> int:
        """The requests allowed for each database."""
        return self.max_requests or (10_000 if self.details else 1000)


class SyncArguments(DatabaseArguments):
    """The arguments of `sync`."""

    details: bool = True
    revisit_days: float = Field(14, ge=0, le=36_500)
    queue: SecretStr | None = None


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
            is_path = Path(topic).suffix or Path(topic).name != topic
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
