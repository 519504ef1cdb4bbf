"""Deciding whether a form may be submitted as a search."""

from dataclasses import dataclass

from formhunter.errors import InputError
from formhunter.forms.model import Form
from formhunter.prequery.decision import Decision
from formhunter.prequery.features import structure, tokens
from formhunter.prequery.gate import find_veto
from formhunter.prequery.models import Models, bundled_models
from formhunter.prequery.parts import Part, find_part
from formhunter.prequery.rules import apply_rules
from formhunter.prequery.signs import action_of, arranging_kind, search_signs

CLASSIFIERS = ("rules", "network", "combined")
DEFAULT_CLASSIFIER = "combined"
FORMLESS = "data-formhunter-formless"
"""An attribute of the form that is made up for a box that stands in none."""
_THRESHOLD = 0.5


@dataclass(frozen=True, slots=True)
class Classifier:
    name: str = DEFAULT_CLASSIFIER
    models: Models | None = None
    """In place of the bundled ones."""

    def __post_init__(self) -> None:
        if self.name not in CLASSIFIERS:
            raise InputError(f"unknown classifier {self.name}; use {', '.join(CLASSIFIERS)}")


def judge_form(form: Form, classifier: Classifier | str = DEFAULT_CLASSIFIER) -> Decision:
    """Judge `form` with a classifier, or the bundled one of that name, under the safety gate."""
    chosen = Classifier(classifier) if isinstance(classifier, str) else classifier
    name, models = chosen.name, chosen.models
    part = find_part(form)
    signs = search_signs(part)
    rules = rules_on(part)
    veto = find_veto(part, signs)
    evidence: dict[str, object] = {
        "classifier": name,
        "rules": rules,
        "gate": {"passed": veto is None, "check": veto.check if veto else None},
        "signs": sorted(signs),
        "section": part.is_section,
    }
    if veto:
        return Decision(False, veto.kind, "safety_gate", 1.0, evidence=evidence)
    if not signs:
        kind = arranging_kind(part) or "other"
        return Decision(False, kind, "no_sign_of_search", 0.9, evidence=evidence)

    if name == "rules":
        probability = float(not any(rules.values()))
    elif name == "network":
        probability = (models or bundled_models()).network.probability(structure(part, signs))
    else:
        model = (models or bundled_models()).combined
        probability = model.probability(structure(part, signs), tokens(part, signs, rules))
    evidence["probability"] = probability = round(probability, 3)
    if probability <= _THRESHOLD:
        reason = "rules" if name == "rules" else "classifier"
        return Decision(False, "other", reason, round(1 - probability, 3), evidence=evidence)
    if _needs_browser(part):
        return Decision(False, "search", "needs_browser", probability, evidence=evidence)

    box, usable = part.query_box, _usable(part)
    return Decision(
        searchable=True,
        kind="search",
        reason="search_form",
        confidence=probability,
        query_field=box.control.name if box and box.control.name in usable else None,
        usable=usable,
        submitter=part.button.control if part.button else None,
        evidence=evidence,
    )


def rules_on(part: Part) -> dict[str, bool]:
    fields = (*part.fields, part.button) if part.button else part.fields
    return apply_rules([field.control for field in fields])


def _needs_browser(part: Part) -> bool:
    method, action = action_of(part)
    if method == "DIALOG" or action.lower().startswith("javascript:"):
        return True
    if FORMLESS in part.form.attributes:
        return True
    # Enter sends a form whose one box is all that it shows, and nothing else in it can act.
    shown = sum(control.type != "hidden" for control in part.form.controls)
    if part.is_section and part.button is None and shown > 1:
        return True
    box, usable = part.query_box, _usable(part)
    return box.control.name not in usable if box and box.is_query_box else not usable


def _usable(part: Part) -> frozenset[str]:
    """A name is left out if any control that has it may not be changed."""
    ours = {id(field.control) for field in part.fields if field.is_fillable and not field.opts_in}
    names = {control.name for control in part.form.controls if id(control) in ours}
    others = {
        control.name
        for control in part.form.controls
        if id(control) not in ours and not control.disabled
        if control.type != "hidden" and not control.is_submit
    }
    return frozenset(names - others - {""})
