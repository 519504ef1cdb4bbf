"""Deciding whether a form may be submitted as a search."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from formhunter.common.errors import InputError
from formhunter.forms.model import Control, Form
from formhunter.prequery.gate.doubts import doubts_about
from formhunter.prequery.gate.evidence import FormEvidence
from formhunter.prequery.gate.forms import check_form
from formhunter.prequery.gate.rules import Objection
from formhunter.prequery.intent import Intent, unknown_words
from formhunter.prequery.models import Models, bundled_models, stems, structure, tokens
from formhunter.prequery.parts import FORMLESS, FormPart, find_part
from formhunter.prequery.signs import arranging_kind, search_signs

CLASSIFIERS = ("rules", "network", "combined")
DEFAULT_CLASSIFIER = "combined"
_THRESHOLD = 0.5
_UNLIKELY = 0.3
_SURE_OF_GET = 0.75
_SURE_OF_POST = 0.85

DecisionReason = Literal[
    "search_form",
    "needs_browser",  # a search that only a script can send
    "safety_gate",
    "no_sign_of_search",
    "rules",  # one of the five published rules rejects it
    "classifier",
    "non_query_word",  # most of its controls have a word that the topic rules out
]


@dataclass(frozen=True, slots=True)
class Classifier:
    """The pre-query classifier to use: one of `CLASSIFIERS`, with the models that it reads."""

    name: str = DEFAULT_CLASSIFIER
    models: Models | None = None
    """In place of the bundled ones."""

    def __post_init__(self) -> None:
        if self.name not in CLASSIFIERS:
            raise InputError(f"unknown classifier {self.name}; use {', '.join(CLASSIFIERS)}")


@dataclass(frozen=True, slots=True)
class Decision:
    """Whether a form may be submitted, and which parts of it may be used."""

    searchable: bool
    kind: str
    """`search`, or what it is instead: `login`, `newsletter`, `basket`, …, `other`."""
    reason: DecisionReason
    confidence: float
    query_field: str | None = None
    usable: frozenset[str] = frozenset()
    """The names of the controls that may be changed. The others keep their defaults."""
    submitter: Control | None = None
    """The button to press, or None if the form has none."""
    evidence: Mapping[str, object] = field(default_factory=dict)


def judge_form(form: Form, classifier: Classifier | str = DEFAULT_CLASSIFIER) -> Decision:
    """Judge `form` with a classifier, or the bundled one of that name, under the safety gate."""
    chosen = Classifier(classifier) if isinstance(classifier, str) else classifier
    part = find_part(form)
    signs = search_signs(part)
    seen = FormEvidence(part, signs)
    objection = check_form(seen)
    evidence: dict[str, object] = {
        "classifier": chosen.name,
        "rules": part.rules,
        "gate": _gate_evidence(objection),
        "signs": sorted(signs),
        "section": part.is_section,
    }
    if objection:
        return Decision(False, objection.kind, "safety_gate", 1.0, evidence=evidence)
    if not signs:
        kind = arranging_kind(part) or "other"
        return Decision(False, kind, "no_sign_of_search", 0.9, evidence=evidence)

    doubts = doubts_about(seen)
    evidence["doubts"] = {doubt.rule: doubt.cause for doubt in doubts}
    evidence["probability"] = probability = round(_probability(chosen, seen, doubts), 3)
    if doubts and not _settles(chosen, probability, seen, doubts):
        evidence["gate"] = _gate_evidence(doubts[0])
        return Decision(False, "other", "safety_gate", max(1 - probability, 0.5), evidence=evidence)
    if _is_refused(chosen, probability, seen):
        reason: DecisionReason = "rules" if chosen.name == "rules" else "classifier"
        return Decision(False, "other", reason, round(1 - probability, 3), evidence=evidence)

    box, usable = part.query_box, _usable(part)
    query_field = box.control.name if box and box.control.name in usable else None
    if _needs_browser(part, usable):
        return Decision(
            False, "search", "needs_browser", probability, query_field, evidence=evidence
        )
    return Decision(
        searchable=True,
        kind="search",
        reason="search_form",
        confidence=probability,
        query_field=query_field,
        usable=usable,
        submitter=part.button.control if part.button else None,
        evidence=evidence,
    )


def _gate_evidence(objection: Objection | None) -> dict[str, object]:
    rule, cause = objection[:2] if objection else (None, None)
    return {"passed": objection is None, "check": rule, "cause": cause}


def _probability(classifier: Classifier, form: FormEvidence, doubts: list[Objection]) -> float:
    part, signs = form.part, form.signs
    if classifier.name == "rules":
        return float(not any(part.rules.values()))
    models = classifier.models or bundled_models()
    if classifier.name == "network":
        return models.network.probability(structure(part, signs))
    return models.combined.probability(structure(part, signs), tokens(part, signs, doubts))


def _is_refused(classifier: Classifier, probability: float, form: FormEvidence) -> bool:
    if classifier.name != "combined":
        return probability <= _THRESHOLD
    # The gate has no doubt here, and a visitor who sees a query box and "Search" has none either.
    return probability <= _UNLIKELY and not {"button", "box_label"} <= form.signs


def _settles(
    classifier: Classifier, probability: float, form: FormEvidence, doubts: list[Objection]
) -> bool:
    """Whether the classifier is sure enough of a search to overrule the gate's doubts.

    Only `combined` reads words. A user's model may not know what acts, so ours must agree.
    """
    sure = _SURE_OF_GET if form.part.is_get else _SURE_OF_POST
    if classifier.name != "combined" or probability < sure:
        return False
    if form.is_sent_to_record and not form.part.is_get:
        return False
    if classifier.models and _probability(Classifier(), form, doubts) < sure:
        return False
    button = form.part.button
    if button is None or button.intent is not Intent.UNKNOWN:
        return True
    # However much the rest looks like a search, an unknown word on the button may be its opposite.
    weights = bundled_models().combined.token_weights
    return all(
        sum(weights.get(stem, 0.0) for stem in stems(word)) > 0
        for word in unknown_words(button.label)
    )


def _needs_browser(part: FormPart, usable: frozenset[str]) -> bool:
    method, action = part.target
    if method == "DIALOG" or action.lower().startswith("javascript:"):
        return True
    if FORMLESS in part.form.attributes:
        return True
    # Enter sends a form whose one box is all that it shows, and nothing else in it can act.
    shown = sum(control.type != "hidden" for control in part.form.controls)
    if part.is_section and part.button is None and shown > 1:
        return True
    box = part.query_box
    return box.control.name not in usable if box and box.is_query_box else not usable


def _usable(part: FormPart) -> frozenset[str]:
    """The names of the controls that a query may change.

    A name is left out if any control that has it may not be changed.
    """
    fillable = [field for field in part.fields if field.is_fillable]
    is_lone_box = len(fillable) == 1 and fillable[0].takes_text and not fillable[0].label
    ours = {id(field.control) for field in fillable if is_lone_box or not field.opts_in}
    names = {control.name for control in part.form.controls if id(control) in ours}
    others = {
        control.name
        for control in part.form.controls
        if id(control) not in ours and not control.disabled
        if control.type != "hidden" and not control.is_submit
    }
    return frozenset(names - others - {""})
