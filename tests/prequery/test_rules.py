"""Each rule of the gate is the first to object to its own example, and is in the manual."""

import pytest

from formhunter.page import Page
from formhunter.page.links import caption_of, link_targets
from formhunter.prequery.gate.doubts import DOUBTS
from formhunter.prequery.gate.forms import CONTROL_RULES, WORDING_RULES
from formhunter.prequery.gate.links import LINK_RULES, LinkEvidence, check_link
from formhunter.prequery.gate.places import LinkPlaces
from formhunter.prequery.gate.requests import REQUEST_RULES, RequestEvidence, check_request
from formhunter.prequery.gate.scripts import SCRIPT_RULES, ScriptEvidence, check_script
from formhunter.recipes.calls import Call
from formhunter.recipes.requests import acts
from tests.prequery.helpers import button, form, judge
from tests.running import ROOT

SITE = "https://site.example"
FORM_RULES = (*CONTROL_RULES, *WORDING_RULES, *DOUBTS)


def each(rules):
    return pytest.mark.parametrize("rule", rules, ids=lambda rule: rule.name)


def request_of(example):
    method, target = example.split(" ", 1)
    return RequestEvidence.sent(method, SITE + target, {}, b"")


@each(FORM_RULES)
def test_form_rule(rule):
    assert judge(rule.example, "rules").evidence["gate"]["check"] == rule.name


@each(LINK_RULES)
def test_link_rule(rule):
    page = Page(f"{SITE}/page", rule.example)
    url, element = list(link_targets(page, {}))[-1]
    link = LinkEvidence(url, caption_of(element), element, LinkPlaces(page))
    assert check_link(link).rule == rule.name


@each(SCRIPT_RULES)
def test_script_rule(rule):
    typed = () if rule.name == "unasked_post" else ("rivers",)
    assert check_script(ScriptEvidence(request_of(rule.example), typed)).rule == rule.name


@each(REQUEST_RULES)
def test_request_rule_binds_forms_scripts_and_replayed_requests(rule):
    request = request_of(rule.example)
    assert check_request(request).rule == rule.name
    assert check_script(ScriptEvidence(request, ("rivers",))).rule == rule.name
    assert acts(Call(request.url))
    html = form('<input name="q">' + button("Search"), request.url, "post")
    assert judge(html).evidence["gate"]["check"] == rule.name


@each(REQUEST_RULES)
def test_request_rule_binds_links(rule):
    assert check_link(LinkEvidence(request_of(rule.example).url)).rule == rule.name


@each((*FORM_RULES, *LINK_RULES, *SCRIPT_RULES, *REQUEST_RULES))
def test_rule_is_in_the_manual(rule):
    assert f"`{rule.name}`" in (ROOT / "docs" / "safety.md").read_text(encoding="utf-8")
