"""From an endpoint's request and a query to what is sent."""

import json
from collections.abc import Mapping

from formhunter.forms import Submission
from formhunter.prequery.gate.requests import Request, check_request
from formhunter.recipes.calls import Call, Place
from formhunter.recipes.parts import EndpointRequest, Slot


def endpoint_submission(request: EndpointRequest, values: Mapping[str, str]) -> Submission:
    """A value with no slot, such as a page number that only an answer names, joins the others."""
    beside = "query" if request.body is None else "body"
    filled: dict[Place, object] = {}
    for name, value in values.items():
        for slot in request.slots.get(name) or [Slot(at=(beside, name))]:
            filled[slot.at] = _spelled(slot, value)
    call = request.call.with_values(filled)
    body = None if call.body is None else call.body.encode()
    return Submission(request.method, call.url, request.content_type, body)


def acts(call: Call) -> bool:
    """Whether the safety gate objects to a request that is to carry a query."""
    values = call.values().items()
    pairs = tuple((str(p[-1]), str(value)) for p, value in values if p[0] != "path")
    method = "GET" if call.body is None else "POST"
    return check_request(Request(method, call.url, pairs, is_submission=True)) is not None


def _spelled(slot: Slot, value: str) -> object:
    if slot.type == "number" and value.isdecimal() and len(value) < 19:
        return int(value)
    if slot.type == "quoted":
        value = json.dumps(value, ensure_ascii=False)[1:-1]
    return f"{slot.before}{value}{slot.after}"
