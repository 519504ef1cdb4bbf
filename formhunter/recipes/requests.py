"""A recipe's request: learned with nothing of one session in it, and filled with a query."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Literal
from urllib.parse import urlsplit

from formhunter.common.errors import InputError
from formhunter.common.redaction import CONCEALED, conceal, public_action, public_url
from formhunter.common.urls import origin_of
from formhunter.forms import (
    Control,
    Form,
    Submission,
    encode,
    enctype_of,
    entries,
    is_token,
    target_of,
)
from formhunter.forms.model import WORDS
from formhunter.forms.submission import URLENCODED
from formhunter.prequery.gate.requests import RequestEvidence, check_request
from formhunter.recipes.calls import Call, Place
from formhunter.recipes.filters import LEFT_OUT
from formhunter.recipes.model import (
    MAX_OPTIONS,
    BrowserRequest,
    EndpointRequest,
    FormRequest,
    Recipe,
    Request,
    Slot,
    StaleRecipeError,
)
from formhunter.recipes.paging.model import PAGE
from formhunter.recipes.slots import slot_between, window_end

Values = Mapping[str, str]
_PLACEHOLDER = "FORMHUNTERQUERY"
_OPERATORS = ("and", "or", "not", "prox", "sortby")
Renewal = Literal["never", "session", "query"]


def complete(recipe: Recipe, values: Values) -> dict[str, str]:
    """The values with the recipe's base values. One that the form cannot send is an InputError."""
    for name, value in values.items():
        field = recipe.field_named(name)
        offered = [option.value for option in field.options]
        if 0 < len(offered) < MAX_OPTIONS and value not in (*offered, "", LEFT_OUT):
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
    """The request of a form that has just been fetched, with its tokens."""
    pairs = entries(form, values, submitter)
    boxes = {control.name for control in form.controls if control.is_text_box}
    unsent = {n: v for n, v in values.items() if n not in boxes and (n, v) not in pairs}
    if not {*unsent.values()} <= {"", LEFT_OUT}:
        raise StaleRecipeError("form_changed")
    method, action = target_of(form, submitter)
    enctype = enctype_of(form, submitter)
    return encode(method, action, enctype, form.encoding, _with_values(pairs, {**unsent, **paging}))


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


def with_page_slot(request: EndpointRequest, at: Place, value: str) -> EndpointRequest:
    """The request with a slot at `at` for this page number or cursor."""
    is_text = isinstance(request.call.values().get(at), str) or value.startswith("00")
    slot = Slot(at=at, type="text" if is_text else "number")
    return request.model_copy(update={"slots": {**request.slots, PAGE: (slot,)}})


def endpoint_submission(request: EndpointRequest, values: Mapping[str, str]) -> Submission:
    """The endpoint's request with the values in their slots.

    A value with no slot, such as a page number that only a response names, becomes a parameter.
    """
    beside = "query" if request.body is None else "body"
    filled: dict[Place, object] = {}
    for name, value in values.items():
        for slot in request.slots.get(name) or [Slot(at=(beside, name))]:
            filled[slot.at] = _spelled(slot, value)
            if name == PAGE:
                filled |= window_end(request.call, slot.at, value)
    call = request.call.with_values(filled)
    body = None if call.body is None else call.body.encode()
    return Submission(request.method, call.url, request.content_type, body)


def acts(call: Call) -> bool:
    """Whether the safety gate objects to a request that is to carry a query."""
    values = call.values().items()
    pairs = tuple((str(p[-1]), str(value)) for p, value in values if p[0] != "path")
    method = "GET" if call.body is None else "POST"
    return check_request(RequestEvidence(method, call.url, pairs, is_submission=True)) is not None


def learn_request(
    identifier: str,
    form: Form,
    submitter: Control | None,
    renew: Renewal,
    cookies: Collection[str],
) -> FormRequest | EndpointRequest:
    """The request that a recipe stores for a form.

    `renew` is how often probing had to fetch the form; `cookies` are the session's values.
    """
    if form.template:
        return template_request(form, cookies)
    method, action = target_of(form, submitter)
    if method == "GET":
        action = action.partition("?")[0]
    tokens = [control for control in form.controls if is_token(control)]
    secrets = {*cookies, *(control.value for control in tokens)}
    sent = entries(form, {}, submitter)
    unkept = {control.name for control in tokens}
    if renew != "never":  # any hidden value may be a token, and all will be read again
        unkept |= {control.name for control in form.controls if control.type == "hidden"}
    kept = [(n, str(v)) for n, v in sent if n not in unkept and conceal(v, secrets) == v]
    lasting_action = _lasting(public_action(action), secrets)
    if renew == "never" and (method != "GET" or kept != sent or lasting_action != action):
        renew = "session"
    return FormRequest(
        page_url=_lasting(public_url(form.page_url), secrets),
        form_id=identifier,
        method="GET" if method == "GET" else "POST",
        action=lasting_action,
        encoding=form.encoding,
        entries=tuple(kept),
        renew=renew,
        cookies=bool(cookies),
    )


def _with_values(pairs: Sequence[tuple[str, str]], values: Values) -> list[tuple[str, str]]:
    pending = dict(values)
    filled = [*((name, pending.pop(name, value)) for name, value in pairs), *pending.items()]
    return [(name, value) for name, value in filled if values.get(name) != LEFT_OUT]


def _spelled(slot: Slot, value: str) -> object:
    if slot.type == "number" and value.isdecimal() and len(value) < 19:
        return int(value)
    if slot.type == "quoted":
        value = json.dumps(value, ensure_ascii=False)[1:-1]
    elif slot.type == "sql":
        value = value.replace("'", "''")
    elif slot.type == "term" and (not value.isalnum() or value.lower() in _OPERATORS):
        value = json.dumps(value, ensure_ascii=False)
    return f"{slot.before}{value}{slot.after}"


def template_request(form: Form, cookies: Collection[str]) -> EndpointRequest:
    """The request of a form that stands for an address."""
    call = Call(form.template, encoding=form.encoding)
    texts = {place: str(value).partition(WORDS) for place, value in call.values().items()}
    slots = [slot_between(call, at, t[0], t[2]) for at, t in texts.items() if t[1]]
    return EndpointRequest(
        page_url=_lasting(public_url(form.page_url), cookies),
        method="GET",
        url=call.with_values({slot.at: "" for slot in slots}).url,
        encoding=form.encoding,
        slots={form.controls[0].name: tuple(slots)} if slots else {},
    )


def _lasting(url: str, secrets: Collection[str]) -> str:
    """The address without the parameters and folders that hold a secret."""
    origin = origin_of(url)
    path, _, query = conceal(url[len(origin) :], secrets).partition("?")
    path = "/".join(part for part in path.split("/") if CONCEALED not in part)
    query = "&".join(part for part in query.split("&") if CONCEALED not in part)
    return f"{origin}{path or '/'}?{query}".removesuffix("?")
