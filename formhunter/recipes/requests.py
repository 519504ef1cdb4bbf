"""A form's request as a recipe keeps it: with nothing that belongs to one session."""

from collections.abc import Collection
from typing import Literal

from formhunter.forms import (
    Control,
    Form,
    conceal,
    entries,
    is_token,
    public_action,
    public_url,
    target_of,
)
from formhunter.forms.model import WORDS
from formhunter.forms.privacy import CONCEALED
from formhunter.recipes.calls import Call
from formhunter.recipes.parts import EndpointRequest, FormRequest, Slot
from formhunter.urls import origin_of

Renewal = Literal["never", "session", "query"]


def learn_request(
    identifier: str,
    form: Form,
    submitter: Control | None,
    renew: Renewal,
    cookies: Collection[str],
) -> FormRequest | EndpointRequest:
    """`renew` is how often probing had to fetch the form; `cookies` are the session's values."""
    if form.template:
        return _declared_request(form, cookies)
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


def _declared_request(form: Form, cookies: Collection[str]) -> EndpointRequest:
    call = Call(form.template, encoding=form.encoding)
    texts = {place: str(value).partition(WORDS) for place, value in call.values().items()}
    slots = [Slot(at=at, before=t[0], after=t[2]) for at, t in texts.items() if t[1]]
    return EndpointRequest(
        page_url=_lasting(public_url(form.page_url), cookies),
        method="GET",
        url=call.with_values({slot.at: "" for slot in slots}).url,
        encoding=form.encoding,
        slots={form.controls[0].name: tuple(slots)},
    )


def _lasting(url: str, secrets: Collection[str]) -> str:
    """The address without the parameters and folders that hold a secret."""
    origin = origin_of(url)
    path, _, query = conceal(url[len(origin) :], secrets).partition("?")
    path = "/".join(part for part in path.split("/") if CONCEALED not in part)
    query = "&".join(part for part in query.split("&") if CONCEALED not in part)
    return f"{origin}{path or '/'}?{query}".removesuffix("?")
