"""What all exports share: their input and output, address templates, and the checksum footer."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import quote

from formhunter.common.errors import InputError
from formhunter.common.urls import host_of
from formhunter.prequery.gate.links import link_acts
from formhunter.recipes.model import EndpointRequest, FormRequest, JsonLayout, Recipe
from formhunter.recipes.requests import stored_submission, url_template

Entry = TypeVar("Entry")
_TAG_LENGTH = 6
_QUERY, _PAGE = "FORMHUNTERWORDS", "FORMHUNTERPAGE"
_URL_PUNCTUATION = "%/:?@[]!$&'()*+,;="


class InexpressibleError(Exception):
    """The format cannot say how to use a source. The message says why."""


@dataclass(frozen=True, slots=True)
class ExportableSource:
    """A source that may be exported."""

    id: str
    action: str
    topic: str | None
    recipe: Mapping[str, Any] | None
    is_dead: bool = False
    name: str | None = None
    """The one that the user has given it."""

    @property
    def title(self) -> str:
        return self.name or self.host

    @property
    def host(self) -> str:
        """The source's host, in characters that are safe in any file's or engine's name."""
        host = host_of(self.action).lower().removeprefix("www.")
        return re.sub(r"[^a-z0-9.]+", "-", host)[:100].strip(".-") or "source"


@dataclass(frozen=True, slots=True)
class Export:
    """The files of an export, and the sources that were left out."""

    files: Mapping[str, str]
    """Their text, by name."""
    written: Sequence[str]
    left_out: Mapping[str, str]
    """Why, by source ID."""
    doubts: Mapping[str, str] = field(default_factory=dict)
    """Why a source was written switched off, by its ID."""


def express(
    candidates: Iterable[ExportableSource], entry_for: Callable[[Recipe], Entry]
) -> tuple[list[tuple[ExportableSource, Entry]], dict[str, str]]:
    """The entries, each once, and why the other sources have none."""
    entries, left_out = [], {}
    seen: dict[str, str] = {}
    for candidate in sorted(candidates, key=lambda each: (each.host, each.id)):
        try:
            entry = entry_for(_recipe_of(candidate))
        except (InexpressibleError, InputError) as error:
            left_out[candidate.id] = str(error)
            continue
        if (first := seen.setdefault(repr(entry), candidate.id)) == candidate.id:
            entries.append((candidate, entry))
        else:
            left_out[candidate.id] = f"it is the same search as {first}"
    return entries, left_out


def short_ids(candidates: Sequence[ExportableSource]) -> dict[str, str]:
    """The start of each ID, or all of it where two start alike."""
    starts = Counter(each.id[:_TAG_LENGTH] for each in candidates)
    return {
        each.id: each.id[:_TAG_LENGTH] if starts[each.id[:_TAG_LENGTH]] == 1 else each.id
        for each in candidates
    }


def plain_request(recipe: Recipe) -> FormRequest | EndpointRequest:
    """The recipe's request, if an address alone can ask it."""
    request = recipe.request
    if request.kind == "browser":
        raise InexpressibleError("it needs a browser")
    if request.kind == "endpoint":
        if request.method == "POST":
            raise InexpressibleError("its endpoint takes a POST, which an address cannot express")
        if needed := sorted(request.headers.keys() - {"accept"}):
            raise InexpressibleError(f"its endpoint is asked with the header {needed[0]}")
        if any(
            s.type in ("quoted", "sql") or s.at[2:] for each in request.slots.values() for s in each
        ):
            raise InexpressibleError("its query stands inside other data, and must be escaped")
    if request.method == "POST":
        raise InexpressibleError("it takes a POST, whose hidden fields are read from the live form")
    if request.renew != "never":
        raise InexpressibleError("it needs a fresh token or a session's cookies")
    if url_template(recipe) is None:
        kind = "pages" if recipe.is_list else "selects"
        raise InexpressibleError(f"it has only {kind}, and no box for words")
    if link_acts(stored_submission(request, recipe.base_values).url):
        raise InexpressibleError("its address looks as if it changes something")
    return request


def template(recipe: Recipe, query_slot: str, page_slot: str | None = None) -> str:
    """The address of a query, in which only the slots hold braces: the site's are encoded."""
    request, values = plain_request(recipe), recipe.values_for(_QUERY)
    if page_slot and recipe.paging.parameter:
        values[recipe.paging.parameter.name] = _PAGE
    url = quote(stored_submission(request, values).url, _URL_PUNCTUATION)
    return url.replace(_QUERY, query_slot).replace(_PAGE, page_slot or "")


def answers_in_json(recipe: Recipe) -> bool:
    """Whether the answers are bare data. Headings or a form betray a page around it."""
    is_data = any(isinstance(each, JsonLayout) and each.kind == "json" for each in recipe.layouts)
    return is_data and not (recipe.page_headings or plain_request(recipe).in_answers)


def with_checksum_footer(name: str, text: str) -> bytes:
    body = text.encode()
    return body + _seal(name, body)


def has_checksum_footer(name: str, content: bytes) -> bool:
    content = content.replace(b"\r\n", b"\n")  # as Git may check it out
    body = content[: -len(_seal(name, b""))]
    return content == body + _seal(name, body)


def _recipe_of(candidate: ExportableSource) -> Recipe:
    if candidate.is_dead:
        raise InexpressibleError("it is dead")
    if candidate.recipe is None:
        raise InexpressibleError("it has no recipe")
    # Before validation, so that a kind that is unknown here is named rather than called a fault.
    request = candidate.recipe.get("request")
    kind = request.get("kind", "form") if isinstance(request, Mapping) else "form"
    if kind == "browser":
        raise InexpressibleError("it needs a browser")
    if kind not in ("form", "endpoint"):
        raise InexpressibleError(f"it is asked by a request of the kind {kind!r}")
    return Recipe.from_json(candidate.recipe)


def _seal(name: str, body: bytes) -> bytes:
    digest = hashlib.sha256(name.encode(errors="replace") + body).hexdigest()[:16]
    words = f"Written by formhunter export, format 1, {digest}"
    return (f"<!-- {words} -->\n" if name.endswith(".xml") else f"# {words}\n").encode()
