"""Forms as the feed and `inspect` show them."""

from collections.abc import Mapping
from typing import Any

from formhunter.common.redaction import public_url
from formhunter.forms import Control, Form, build_submission, read_forms, target_of
from formhunter.page import Page
from formhunter.prequery.judge import Classifier, judge_form
from formhunter.prequery.page_forms import formless_searches
from formhunter.prequery.parts import FORMLESS

_MAX_OPTIONS_SHOWN = 200


def inspect_page(
    page: Page, classifier: Classifier | str, values: Mapping[str, str]
) -> list[dict[str, Any]]:
    """A JSON object for each form of a page: its decision, and the request for `values`."""
    described = []
    forms = read_forms(page)
    for form in (*forms, *formless_searches(page, forms, classifier)):
        decision = judge_form(form, classifier)
        button = decision.submitter if decision.searchable else form.default_button
        method, action = target_of(form, button)
        described.append(
            {
                "index": form.index,
                "formless": FORMLESS in form.attributes,
                "method": method,
                "action": action,
                "searchable": decision.searchable,
                "kind": decision.kind,
                "reason": decision.reason,
                "confidence": round(decision.confidence, 3),
                "query_field": decision.query_field,
                "fields": describe_fields(form, {}),
                "request": _request(form, values),
                "evidence": decision.evidence,
            }
        )
    return described


def describe_fields(form: Form, meanings: Mapping[str, object]) -> list[dict[str, Any]]:
    """A JSON object for each control. Hidden values are left out, since any may be a token."""
    return [_describe(control, meanings.get(control.name)) for control in form.controls]


def _request(form: Form, values: Mapping[str, str]) -> dict[str, str | None] | None:
    if not values or not values.keys() <= {control.name for control in form.controls}:
        return None
    if FORMLESS in form.attributes or (form.default_button and form.default_button.disabled):
        return None  # without a script, Enter does nothing
    sent = build_submission(form, values, form.default_button)
    body = None if sent.body is None else sent.body.decode(form.encoding, "replace")
    return {"method": sent.method, "url": sent.url, "content_type": sent.content_type, "body": body}


def _describe(control: Control, meaning: object) -> dict[str, Any]:
    described: dict[str, Any] = {
        "name": control.name,
        "type": control.type,
        "label": control.label,
        "meaning": None if meaning is None or control.type == "hidden" else str(meaning),
    }
    if control.type == "select":
        options = control.options[:_MAX_OPTIONS_SHOWN]
        described["options"] = [_option(each.value, each.label) for each in options]
    elif control.type in ("radio", "checkbox"):
        described["options"] = [_option(control.value, control.label)]
    return described


def _option(value: str, label: str) -> dict[str, str]:
    is_address = "/" in value or "?" in value
    return {"value": public_url(value) if is_address and "=" in value else value, "label": label}
