"""The parts of a recipe that say how to ask and how to read. docs/recipes.md has each key."""

from collections.abc import Callable, Mapping
from typing import Annotated, ClassVar, Literal, Self
from urllib.parse import quote, urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, model_validator

from formhunter.recipes.calls import MAX_DEPTH, Call, Place
from formhunter.recipes.xpaths import is_page_path, is_record_path
from formhunter.urls import resolve

HEADERS = frozenset({"accept", "x-requested-with", "hx-request"})
"""All that an endpoint's recipe may hold: none of them says who is asking."""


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
Encoding = Annotated[str, Field(pattern=r"^[\w.:-]{1,40}$")]
HeaderName = Annotated[str, _must(HEADERS.__contains__, "not a header that recipes may hold")]
HeaderValue = Annotated[str, Field(pattern=r"^[ -~]{0,300}$")]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class FormRequest(Part):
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


class _FormlessRequest(Part):
    """Answers what is asked of any request as a form that needs no renewing would."""

    entries: ClassVar[tuple[tuple[str, str], ...]] = ()
    renew: ClassVar[str] = "never"
    cookies: ClassVar[bool] = False
    in_answers: ClassVar[bool] = False


class Slot(Part):
    at: Annotated[Place, Field(min_length=2, max_length=MAX_DEPTH)]
    before: str = ""
    after: str = ""
    type: Literal["text", "number", "quoted"] = "text"
    """`quoted` stands between the quotes of a query language, so its own are escaped."""


class EndpointRequest(_FormlessRequest):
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
    kind: Literal["browser"] = "browser"
    page_url: Address
    driver: dict[str, JsonValue]
    """How to find and work the search on the page."""
    method: ClassVar[str] = "GET"
    encoding: ClassVar[str] = "utf-8"

    @property
    def action(self) -> str:
        return self.page_url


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
    link: LinkTemplate | None = None


class PageParameter(Part):
    name: str
    counts: Literal["pages", "records"] = "pages"
    first: Count = 1
    """Its value on the first page."""


class Paging(Part):
    by: Literal["link", "parameter", "cursor"] | None = None
    """None if no probe had a second page."""
    next: PagePath | None = None
    parameter: PageParameter | None = None
    cursor: Place | None = None
    more: Place | None = None
    """Where a JSON answer gives the next page's cursor, and says whether there is one."""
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
Request = Annotated[FormRequest | EndpointRequest | BrowserRequest, Field(discriminator="kind")]
Layout = Annotated[HtmlLayout | JsonLayout, Field(discriminator="kind")]
