"""From a recipe and a query to the request."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from formhunter.errors import InputError
from formhunter.forms import (
    Control,
    Form,
    Submission,
    encode,
    enctype_of,
    entries,
    public_url,
    target_of,
)
from formhunter.forms.submission import URLENCODED
from formhunter.recipes.endpoint_requests import endpoint_submission
from formhunter.recipes.errors import StaleRecipeError
from formhunter.recipes.model import MAX_OPTIONS, Recipe
from formhunter.recipes.parts import BrowserRequest, EndpointRequest, FormRequest, Request

Values = Mapping[str, str]
_PLACEHOLDER = "FORMHUNTERQUERY"


def complete(recipe: Recipe, values: Values) -> dict[str, str]:
    """With the base values. What the form could not send is refused, not dropped."""
    for name, value in values.items():
        field = recipe.field_named(name)
        offered = [option.value for option in field.options]
        if 0 < len(offered) < MAX_OPTIONS and value not in offered:
            raise InputError(f"the source's field {name!r} has no choice {value!r}")
    return {**recipe.base_values, **values}


def constraints(recipe: Recipe, values: Values) -> dict[str, str]:
    """The values that narrow the search."""
    usual = {**dict(recipe.request.entries), **recipe.base_values}
    return {name: value for name, value in values.items() if value != usual.get(name, "")}


def stored_submission(request: FormRequest | EndpointRequest, values: Values) -> Submission:
    """The request of a source that needs no token."""
    if isinstance(request, EndpointRequest):
        return endpoint_submission(request, values)
    pairs = _with_values(request.entries, values)
    return encode("GET", request.action, URLENCODED, request.encoding, pairs)


def fresh_submission(
    form: Form, submitter: Control | None, values: Values, paging: Values
) -> Submission:
    pairs = entries(form, values, submitter)
    boxes = {control.name for control in form.controls if control.is_text_box}
    if any(name not in boxes and (name, value) not in pairs for name, value in values.items()):
        raise StaleRecipeError("form_changed")
    method, action = target_of(form, submitter)
    enctype = enctype_of(form, submitter)
    return encode(method, action, enctype, form.encoding, _with_values(pairs, paging))


def url_template(recipe: Recipe, placeholder: str = "{query}") -> str | None:
    """The address of a plain query, if one GET request is all that it takes."""
    request = recipe.request
    if isinstance(request, BrowserRequest) or request.method != "GET" or request.renew != "never":
        return None
    if not recipe.field_named(recipe.query_field).is_text_box:
        return None
    url = stored_submission(request, recipe.values_for(_PLACEHOLDER)).url
    return url.replace(_PLACEHOLDER, placeholder)


def is_same_form(request: Request, form: Form, names: Sequence[str]) -> bool:
    """Whether `form` goes where the recipe's does, and has these fields."""
    buttons = [None, *(c for c in form.controls if c.is_submit and c.attributes)]
    targets = {(method, path_of(url)) for method, url in (target_of(form, b) for b in buttons)}
    shown = {control.name for control in form.controls if control.type != "hidden"}
    return (request.method, path_of(request.action)) in targets and shown.issuperset(names)


def path_of(url: str) -> str:
    return urlsplit(public_url(url)).path


def _with_values(pairs: Sequence[tuple[str, str]], values: Values) -> list[tuple[str, str]]:
    pending = dict(values)
    return [*((name, pending.pop(name, value)) for name, value in pairs), *pending.items()]
