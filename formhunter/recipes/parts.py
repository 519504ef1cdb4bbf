"""The parts of a recipe that say how to ask and how to read. docs/recipes.md has each key."""

from collections.abc import Callable
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from formhunter.recipes.xpaths import is_page_path, is_record_path
from formhunter.urls import resolve


def _must(test: Callable[[str], object], message: str) -> AfterValidator:
    def validate(text: str) -> str:
        if not test(text):
            raise ValueError(message)
        return text

    return AfterValidator(validate)


def _is_address(url: str) -> bool:
    parts = urlsplit(url)
    return bool(resolve(url, "") and parts.hostname) and parts.username is None


Address = Annotated[str, _must(_is_address, "not a plain http or https address")]
PagePath = Annotated[str, _must(is_page_path, "not a path of the kind that recipes may hold")]
RecordPath = Annotated[str, _must(is_record_path, "not a path of the kind that recipes may hold")]
Count = Annotated[int, Field(ge=0)]
Siblings = Annotated[int, Field(ge=0, le=40)]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class FormRequest(Part):
    kind: Literal["form"] = "form"
    page_url: Address
    form_id: str
    method: Literal["GET", "POST"]
    action: Address
    encoding: Annotated[str, Field(pattern=r"^[\w.:-]{1,40}$")] = "utf-8"
    entries: tuple[tuple[str, str], ...] = ()
    """What the untouched form sends, less its tokens."""
    renew: Literal["never", "session", "query"] = "never"
    """How often the form is fetched again."""
    cookies: bool = False
    """The site had set cookies, so it may turn out to need a visit first."""
    in_answers: bool = False
    """The answers show the form again."""


class HtmlLayout(Part):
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


class JsonLayout(Part):
    kind: Literal["json", "item_list"] = "json"
    """`item_list` reads the schema.org list that an HTML page declares."""
    path: tuple[str | int, ...] = ()
    title_key: str


class PageParameter(Part):
    name: str
    counts: Literal["pages", "records"] = "pages"
    first: Count = 1
    """Its value on the first page."""


class Paging(Part):
    by: Literal["link", "parameter"] | None = None
    """None if no probe had a second page."""
    next: PagePath | None = None
    parameter: PageParameter | None = None
    size: Count | None = None


class EmptyAnswer(Part):
    status: int = 200
    says: str | None = None
    echo: str | None = None
    """The other words of the line that repeats the query."""
    size: Count | None = None
    """Of its shown text, in characters."""
    titles: tuple[str, ...] = ()
    """Of the recommendations that it shows in the very markup of results."""


# Further ways to ask or to read join these unions under a `kind` of their own.
Request = Annotated[FormRequest, Field(discriminator="kind")]
Layout = Annotated[HtmlLayout | JsonLayout, Field(discriminator="kind")]
