"""Reading an address's parameters. A bad one is an InputError, which becomes status 400."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from starlette.requests import Request

from formhunter.common.errors import InputError
from formhunter.search.model import Question, SearchResult
from formhunter.search.questions import parse_question, range_between
from formhunter.search.run import Searcher
from formhunter.search.schema import Schema

MAX_LIMIT = 1000
MAX_LENGTH = 500
PAGE_SIZE = 50
FIELD_PREFIXES = ("field.", "min.", "max.")


@dataclass(frozen=True, slots=True)
class PageRange:
    """The part of a list that a request asks for."""

    number: int
    last: int

    @classmethod
    def of(cls, given: Mapping[str, str], total: int) -> Self:
        last = max(1, -(-total // PAGE_SIZE))
        return cls(_number(given, "page", last) or 1, last)

    @property
    def offset(self) -> int:
        return (self.number - 1) * PAGE_SIZE

    @property
    def rows(self) -> slice:
        return slice(self.offset, self.offset + PAGE_SIZE)


def parameters(request: Request, *known: str) -> dict[str, str]:
    """A request's parameters that are not blank. A known name ending in a dot is a prefix."""
    prefixes = tuple(name for name in known if name.endswith("."))
    given: dict[str, str] = {}
    for name, value in request.query_params.multi_items():
        if name not in known and not name.startswith(prefixes):
            raise InputError(f"unknown parameter {name}; use {', '.join(known)}")
        if name in given:
            raise InputError(f"the parameter {name} is given twice")
        if len(value) > MAX_LENGTH or "\0" in value:
            raise InputError(f"the parameter {name} takes text of up to {MAX_LENGTH} characters")
        if value.strip():
            given[name] = value.strip()
    return given


def search_parameters(request: Request, *others: str) -> dict[str, str]:
    given = parameters(request, "topic", "q", "limit", "stored", "since", *others, *FIELD_PREFIXES)
    if given.get("stored", "1") not in ("1", "true"):
        raise InputError(f"stored takes 1 or true, not {given['stored']}")
    return given


def is_stored(given: Mapping[str, str]) -> bool:
    """Whether the search is one of the stored records."""
    return "stored" in given or "since" in given


def question_of(given: Mapping[str, str], topic: str, schema: Schema) -> Question:
    fields = fields_of(given, schema)
    return parse_question(topic, given.get("q", ""), fields, limit_of(given), schema)


def limit_of(given: Mapping[str, str]) -> int | None:
    return _number(given, "limit", MAX_LIMIT)


def fields_of(given: Mapping[str, str], schema: Schema) -> dict[str, str]:
    """What is wanted of each field, as `--field` would have it."""
    fields = {}
    for key, value in given.items():
        prefix, _, name = key.partition(".")
        if prefix == "field":
            fields[name] = value
        elif prefix in ("min", "max"):
            if f"field.{name}" in given:
                raise InputError(f"give field.{name} or {key}, not both")
            least, most = (given.get(f"{end}.{name}", "") for end in ("min", "max"))
            fields[name] = range_between(schema.attribute(name), least, most)
    return fields


async def stored_result(
    searcher: Searcher, given: Mapping[str, str], topic: str, limit: int | None
) -> SearchResult:
    scope = await searcher.scope(topic, (), stored=True)
    return await searcher.search_to_end(
        given.get("q", ""),
        topic=topic,
        fields=fields_of(given, scope.schema.with_topic_fields()),
        sources=(),
        limit=limit,
        deadline=None,
        stored=True,
        since=given.get("since"),
    )


def _number(given: Mapping[str, str], name: str, most: int) -> int | None:
    if (text := given.get(name)) is None:
        return None
    if not (text.isdecimal() and 1 <= int(text) <= most):
        raise InputError(f"{name} must be a whole number from 1 to {most}, not {text}")
    return int(text)
