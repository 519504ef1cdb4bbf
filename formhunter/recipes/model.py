"""A recipe as it is stored."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from formhunter.errors import InputError
from formhunter.filling import Meaning
from formhunter.forms.model import TEXT_TYPES
from formhunter.recipes.parts import Count, EmptyAnswer, Layout, PagePath, Paging, Part, Request
from formhunter.results.attributes import Column
from formhunter.results.model import Value
from formhunter.text import fold, squash

RECIPE_VERSION = 1
MAX_OPTIONS = 1000


class Choice(Part):
    value: str
    label: str


class RecipeField(Part):
    name: str
    type: str
    label: str = ""
    options: tuple[Choice, ...] = ()
    meaning: Meaning = Meaning()

    @property
    def is_text_box(self) -> bool:
        return self.type in TEXT_TYPES


class Sample(Part):
    """A query, and what it found when the recipe was learned."""

    values: dict[str, str]
    words: str
    total: Count | None = None
    titles: tuple[str, ...]
    records: tuple[dict[str, Value], ...] = ()
    """The fields that go with those titles."""
    matching: Annotated[float, Field(ge=0, le=1)] = 0
    """The share of its records that showed its words."""
    has_next: bool = False
    filled: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field(default_factory=dict)
    """For each field, the share of its listed records that had it."""


class Recipe(Part):
    version: Literal[1] = 1
    request: Request
    fields: tuple[RecipeField, ...]
    query_field: str
    base_values: dict[str, str] = Field(default_factory=dict)
    layouts: Annotated[tuple[Layout, ...], Field(max_length=4)]
    """The first that finds records reads the answer."""
    columns: Annotated[tuple[Column, ...], Field(max_length=500)] = ()
    total: PagePath | None = None
    record_prefix: str | None = None
    """How the paths of the records' own pages begin."""
    page_headings: tuple[str, ...] = ()
    """Those of the site's template, which are no record's title."""
    paging: Paging = Paging()
    empty: EmptyAnswer = EmptyAnswer()
    empty_error: str | None = None
    """The error with which its JSON merely says that nothing was found."""
    samples: Annotated[tuple[Sample, ...], Field(min_length=1, max_length=8)]
    checked: bool = False
    """It read the answer to a query that it was not learned from."""

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        version = data.get("version") if isinstance(data, Mapping) else None
        if type(version) is not int:
            raise InputError("the recipe is faulty: it is not an object with a version")
        if version > RECIPE_VERSION:
            raise InputError(
                f"the recipe has version {version}, and this FormHunter reads up to "
                f"{RECIPE_VERSION}: upgrade it"
            )
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"]))
            what = f"{where}: {fault['msg'].removeprefix('Value error, ')}".removeprefix(": ")
            raise InputError(f"the recipe is faulty: {ascii(what)[1:-1][:200]}") from None

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def field_named(self, name: str) -> RecipeField:
        for field in self.fields:
            if field.name == name:
                return field
        names = ", ".join(repr(field.name) for field in self.fields)
        raise InputError(f"the source has no field {name!r}; it has {names}")

    def values_for(self, words: str) -> dict[str, str]:
        """A plain query. A form with nothing to type in takes the label of one of its options."""
        field = self.field_named(self.query_field)
        if field.is_text_box:
            return {**self.base_values, field.name: words}
        for option in field.options:
            if fold(squash(words)) in (fold(option.label), fold(option.value)):
                return {**self.base_values, field.name: option.value}
        raise InputError(f"the source takes no words, and has no choice named {words!r}")

    @model_validator(mode="after")
    def _names_its_own_fields(self) -> Self:
        used = {self.query_field, *self.base_values, *(n for s in self.samples for n in s.values)}
        if unknown := used - {field.name for field in self.fields}:
            raise ValueError(f"{min(unknown)!r} is not among its fields")
        if self.request.kind == "endpoint" and not self.request.slots.get(self.query_field):
            raise ValueError("its request has no slot for the query")
        return self
