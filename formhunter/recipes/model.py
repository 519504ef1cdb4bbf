"""A recipe as it is stored: how to ask a source, and how to read its result pages."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import quote, urlsplit

from pydantic import Field, JsonValue, ValidationError, model_validator

from formhunter.common.errors import InputError
from formhunter.common.text import fold, squash
from formhunter.common.urls import resolve
from formhunter.filling import Meaning
from formhunter.forms.model import TEXT_TYPES, Control, Option
from formhunter.recipes.calls import MAX_DEPTH, Call, Place
from formhunter.recipes.filters import Filter
from formhunter.recipes.keys import KeyRule
from formhunter.recipes.paging.model import Paging
from formhunter.recipes.parts import Count, PagePath, Part, must
from formhunter.recipes.renames import Rename, renamed_fields
from formhunter.recipes.xpaths import is_record_path
from formhunter.results.attributes import Column
from formhunter.results.model import Value
from formhunter.results.own_pages import Template

RECIPE_VERSION = 2
MAX_OPTIONS = 1000
_DETAILS = {
    "action_moved": "its search is no longer at that address",
    "form_changed": "its form is gone, has other fields, or is no longer safe to send",
    "layout_changed": "its results are laid out differently",
    "paging_changed": "the way to its next page is gone",
    "query_ignored": "it lists records that do not answer the query",
    "samples_lost": "queries that used to find records give none that can be read",
}


class Choice(Part):
    """An option of a field."""

    value: str
    label: str


class RecipeField(Part):
    """A field that a query may set."""

    name: str
    type: str
    label: str = ""
    options: tuple[Choice, ...] = ()
    meaning: Meaning = Meaning()

    @property
    def is_text_box(self) -> bool:
        return self.type in TEXT_TYPES

    @property
    def control(self) -> Control:
        """The field as a form's control, for the functions that judge one."""
        options = tuple(Option(each.value, each.label) for each in self.options)
        return Control(self.type, self.name, label=self.label, options=options)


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


class EmptyAnswer(Part):
    """What the source shows when it finds nothing."""

    status: int = 200
    says: str | None = None
    echo: str | None = None
    """The other words of the line that repeats the query."""
    size: Count | None = None
    """Of its shown text, in characters."""
    titles: tuple[str, ...] = ()
    """Of the recommendations that it shows in the very markup of results."""


def _is_address(url: str) -> bool:
    parts = urlsplit(url)
    return bool(resolve(url, "") and parts.hostname) and parts.username is None


Address = Annotated[str, must(_is_address, "not a plain http or https address")]
Encoding = Annotated[str, Field(pattern=r"^[\w.:-]{1,40}$")]


class FormRequest(Part):
    """A query that is sent by submitting a form."""

    kind: Literal["form"] = "form"
    page_url: Address
    form_id: str
    method: Literal["GET", "POST"]
    action: Address
    encoding: Encoding = "utf-8"
    entries: tuple[tuple[str, str], ...] = ()
    """What the untouched form sends, less its tokens."""
    renew: Literal["never", "session", "query"] = "never"
    """How often the form is fetched again."""
    cookies: bool = False
    """The site had set cookies, so it may turn out to need a visit first."""
    in_answers: bool = False
    """The answers show the form again."""


HEADERS = frozenset({"accept", "x-requested-with", "hx-request"})
"""All that an endpoint's recipe may hold: none of them says who is asking."""
HeaderName = Annotated[str, must(HEADERS.__contains__, "not a header that recipes may hold")]
HeaderValue = Annotated[str, Field(pattern=r"^[ -~]{0,300}$")]


class _FormlessRequest(Part):
    """Defaults for requests that have no form."""

    entries: ClassVar[tuple[tuple[str, str], ...]] = ()
    renew: ClassVar[str] = "never"
    cookies: ClassVar[bool] = False
    in_answers: ClassVar[bool] = False


class Slot(Part):
    """A place in an endpoint's request where a value goes."""

    at: Annotated[Place, Field(min_length=2, max_length=MAX_DEPTH)]
    before: str = ""
    after: str = ""
    type: Literal["text", "number", "quoted", "sql", "term"] = "text"
    """`quoted` stands between a query language's double quotes, and `sql` between its single ones,
    so its own are escaped. A `term` gets quotes unless it is one word."""


class EndpointRequest(_FormlessRequest):
    """A query that is sent to the address which the page's script calls."""

    kind: Literal["endpoint"] = "endpoint"
    page_url: Address
    method: Literal["GET", "POST"]
    url: Address
    body: str | None = None
    content_type: HeaderValue | None = None
    encoding: Encoding = "utf-8"
    headers: dict[HeaderName, HeaderValue] = Field(default_factory=dict)
    slots: dict[str, tuple[Slot, ...]]
    """Where each field's value goes, and that of the page."""

    @property
    def action(self) -> str:
        return self.url.partition("?")[0]

    @property
    def call(self) -> Call:
        return Call(self.url, self.body, self.encoding)

    @model_validator(mode="after")
    def _has_its_slots(self) -> Self:
        try:
            "".encode(self.encoding)
            self.call.with_values({slot.at: "" for each in self.slots.values() for slot in each})
        except (LookupError, TypeError):
            raise ValueError("its encoding is unknown, or a slot is not in the request") from None
        return self


class BrowserRequest(_FormlessRequest):
    """A query that only a browser can send."""

    kind: Literal["browser"] = "browser"
    page_url: Address
    driver: dict[str, JsonValue]
    """How to find and work the search on the page."""
    method: ClassVar[str] = "GET"
    encoding: ClassVar[str] = "utf-8"

    @property
    def action(self) -> str:
        return self.page_url


# Further ways to ask or to read join these unions under a `kind` of their own.
Request = Annotated[FormRequest | EndpointRequest | BrowserRequest, Field(discriminator="kind")]
RecordPath = Annotated[str, must(is_record_path, "not a path of the kind that recipes may hold")]
Siblings = Annotated[int, Field(ge=0, le=40)]


class HtmlLayout(Part):
    """Where the records are in an HTML page."""

    kind: Literal["html"] = "html"
    record: PagePath
    titles: Annotated[tuple[RecordPath, ...], Field(min_length=1, max_length=3)]
    """The first that selects anything gives the title; an element with none is no record."""
    link: RecordPath | None = None
    before: Siblings = 0
    after: Siblings = 0
    """How many siblings of the record's element may belong to it."""
    headings: tuple[str, ...] = ()
    ranked: bool | None = None
    """Whether titles begin with their rank. None if no probe showed it: each page then decides."""
    signed: bool = False
    """Whether titles end in their authors: "Emma by Jane Austen"."""


class LinkTemplate(Part):
    """A record's address: `texts`, with its values under `keys` between them."""

    texts: Annotated[tuple[str, ...], Field(min_length=2, max_length=3)]
    keys: tuple[str, ...]

    def fill(self, fields: Mapping[str, object]) -> str | None:
        if not all(key in fields for key in self.keys):
            return None
        values = [*(quote(str(fields[key])) for key in self.keys), ""]
        return "".join(text + value for text, value in zip(self.texts, values, strict=True))

    @model_validator(mode="after")
    def _is_an_address(self) -> Self:
        if len(self.keys) + 1 != len(self.texts) or not _is_address(self.texts[0]):
            raise ValueError("not an address with a place for each key")
        return self


class JsonLayout(Part):
    """Where the records are in a JSON document."""

    kind: Literal["json", "item_list", "script"] = "json"
    """Of an HTML page, `item_list` reads the schema.org list, and `script` its scripts' data."""
    path: tuple[str | int, ...] = ()
    """For `script`, only the last keys."""
    title_key: str
    unwrap: bool = True
    """Its keys are those of `json_fields`. A stored layout without this has `nested_fields`."""
    link: LinkTemplate | None = None


Layout = Annotated[HtmlLayout | JsonLayout, Field(discriminator="kind")]


def _stored_layout(layout: Any) -> Any:
    is_json = isinstance(layout, Mapping) and "title_key" in layout
    return {"unwrap": False, **layout} if is_json else layout


class Recipe(Part):
    """How to query one source, and how to read its result pages."""

    version: Literal[2] = 2
    request: Request
    fields: tuple[RecipeField, ...]
    query_field: str
    """Empty for a list, which takes no query."""
    base_values: dict[str, str] = Field(default_factory=dict)
    layouts: Annotated[tuple[Layout, ...], Field(max_length=4)]
    """The first that finds records reads the answer."""
    columns: Annotated[tuple[Column, ...], Field(max_length=500)] = ()
    total: PagePath | None = None
    other_counts: tuple[str, ...] = ()
    """The words of the lines that count something other than hits, such as the whole collection."""
    pinned: tuple[str, ...] = ()
    """The titles of the rows that it shows whatever is asked."""
    sold: tuple[str, ...] = ()
    """The titles of the rows that it marks as paid for, and shows on top of the hits."""
    record_prefix: str | None = None
    """How the paths of the records' own pages begin."""
    record_page: Template | None = None
    """How the records' own pages are laid out, once some have been read."""
    page_headings: tuple[str, ...] = ()
    """Those of the site's template, which are no record's title."""
    paging: Paging = Paging()
    filters: tuple[Filter, ...] = ()
    """Of the fields that have been used, and so tested."""
    empty: EmptyAnswer = EmptyAnswer()
    empty_error: str | None = None
    """The error with which its JSON merely says that nothing was found."""
    samples: Annotated[tuple[Sample, ...], Field(min_length=1, max_length=8)]
    keys: KeyRule | None = None
    """How its records are known from run to run. The first harvest learns it."""
    checked: bool = False
    """It read the answer to a query that it was not learned from."""
    renames: tuple[Rename, ...] = Field(default=(), exclude=True)
    """The user's corrections. The catalogue adds them, and `to_json` leaves them out."""

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """The recipe in a stored JSON object. A faulty or newer one is an InputError."""
        version = data.get("version") if isinstance(data, Mapping) else None
        if type(version) is not int:
            raise InputError("the recipe is faulty: it is not an object with a version")
        if version > RECIPE_VERSION:
            raise InputError(
                f"the recipe has version {version}, and this FormHunter reads up to "
                f"{RECIPE_VERSION}: upgrade it"
            )
        if isinstance(layouts := data.get("layouts"), list | tuple):
            data = {**data, "layouts": list(map(_stored_layout, layouts))}
        try:
            # Version 2 only adds keys, and each has a default.
            return cls.model_validate({**data, "version": 2} if version == 1 else data)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"]))
            what = f"{where}: {fault['msg'].removeprefix('Value error, ')}".removeprefix(": ")
            is_unknown = fault["type"] in ("extra_forbidden", "union_tag_invalid")
            hint = "; a newer FormHunter may have written it" if is_unknown else ""
            raise InputError(f"the recipe is faulty: {ascii(what)[1:-1][:200]}{hint}") from None

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    @property
    def has_seen_list(self) -> bool:
        """Whether it was learned from several records of one answer, and not from lone hits."""
        return any(len(sample.titles) > 1 for sample in self.samples)

    @property
    def is_list(self) -> bool:
        """Whether the source takes no query, and can only be paged through."""
        return not self.query_field

    @property
    def sampled_fields(self) -> list[dict[str, Value]]:
        """The fields of the samples' records, under the user's names."""
        records = (record for sample in self.samples for record in sample.records)
        return [renamed_fields(record, self.renames) for record in records]

    def field_named(self, name: str) -> RecipeField:
        if self.is_list and not name:
            return RecipeField(name="", type="hidden")  # in place of the box that a list lacks
        for field in self.fields:
            if field.name == name:
                return field
        names = ", ".join(repr(field.name) for field in self.fields)
        raise InputError(f"the source has no field {name!r}; it has {names}")

    def values_for(self, words: str) -> dict[str, str]:
        """The values of a query for `words`. A form with no text box takes an option's label."""
        if self.is_list:
            if words:
                raise InputError("the source is a list, which takes no words")
            return {}
        field = self.field_named(self.query_field)
        if field.is_text_box:
            return {**self.base_values, field.name: words}
        asked = fold(squash(words))
        for option in field.options:
            if asked in (fold(option.label), fold(option.value)):
                return {**self.base_values, field.name: option.value}
        for other in (each for each in self.fields if each.meaning.kind in ("field", "none")):
            for option in other.options:
                if asked == fold(option.label):
                    return {**self.base_values, other.name: option.value}
        raise InputError(f"the source takes no words, and has no choice named {words!r}")

    @model_validator(mode="after")
    def _names_its_own_fields(self) -> Self:
        if self.is_list and self.request.kind == "endpoint" and not self.fields:
            return self
        used = {self.query_field, *self.base_values, *(n for s in self.samples for n in s.values)}
        if unknown := used - {field.name for field in self.fields}:
            raise ValueError(f"{min(unknown)!r} is not among its fields")
        if self.request.kind == "endpoint" and not self.request.slots.get(self.query_field):
            raise ValueError("its request has no slot for the query")
        return self


class StaleRecipeError(Exception):
    """The source has changed, so that the recipe must be learned again."""

    def __init__(self, reason: str) -> None:
        self.reason = reason
        self.detail = _DETAILS.get(reason, reason)
        super().__init__(f"the recipe no longer fits the source: {self.detail}")
