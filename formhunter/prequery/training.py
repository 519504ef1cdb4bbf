"""Training the models from labelled forms, and measuring them. Needs scikit-learn."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from formhunter.common.errors import InputError
from formhunter.prequery.corpus import LabelledForm, bundled_examples
from formhunter.prequery.gate.doubts import doubts_about
from formhunter.prequery.gate.evidence import FormEvidence
from formhunter.prequery.gate.forms import check_form
from formhunter.prequery.judge import CLASSIFIERS, Classifier, Decision, judge_form
from formhunter.prequery.models import (
    FEATURES,
    FORMAT,
    Models,
    Network,
    WordModel,
    is_meaning,
    structure,
    tokens,
)
from formhunter.prequery.parts import find_part
from formhunter.prequery.signs import search_signs

_HIDDEN_UNITS = 6
_DIGITS = 4
_SITES_A_TOKEN = 2
_COLLECTED_WEIGHT = 4.0
"""The weight of a real site's form. A written example has 1."""
_REFUSED_WEIGHT = 0.2
"""The factor for a form that the gate refuses, so that the model is never asked about it."""
_WORD_SCALE = 0.6
"""A word is held to a smaller weight than a meaning, which carries over to other languages."""


class _Sample(NamedTuple):
    site: str
    structure: list[float]
    tokens: set[str]
    is_search: bool
    weight: float


def train(labelled: Sequence[LabelledForm]) -> Models:
    """Fit both models to `labelled` and the bundled examples. Equal input gives equal models."""
    if not any(example.form for example in labelled):
        raise InputError("there are no labelled forms to train on")
    own = _samples(labelled, _COLLECTED_WEIGHT)
    # Sums are rounded differently when they are split between threads.
    with threadpool_limits(1):
        # Most examples differ from a search in their words alone, which the network cannot see.
        network = _fit_network([*own, *_bundled_samples("basic")])
        return Models(network, _fit_words([*own, *_bundled_samples()]))


def save_models(models: Models, folder: Path) -> None:
    """Write the models in the files that `load_models` reads."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, arrays in asdict(models).items():
            text = json.dumps({"format": FORMAT, **arrays}, ensure_ascii=False, indent=0)
            draft = folder / f"{name}.json.part"
            draft.write_bytes(f"{text}\n".encode())
            draft.replace(folder / f"{name}.json")
    except OSError as error:
        raise InputError(f"cannot write the models to {folder}: {error.strerror}") from error


def cross_validate(
    labelled: Sequence[LabelledForm], folds: int = 5
) -> dict[str, dict[str, float | None]]:
    """Each classifier's measures, gate included, on sites that it was not trained on."""
    sites = [example.site for example in labelled]
    if not 2 <= folds <= len(set(sites)):
        raise InputError(f"cannot make {folds} folds of {len(set(sites))} sites")
    outcomes: dict[str, list[tuple[LabelledForm, Decision | None]]] = {c: [] for c in CLASSIFIERS}
    for seen, unseen in GroupKFold(folds).split(sites, groups=sites):
        models = train([labelled[index] for index in seen])
        for example in (labelled[index] for index in unseen):
            for classifier, judged in outcomes.items():
                decision = example.form and judge_form(example.form, Classifier(classifier, models))
                judged.append((example, decision))
    return {classifier: _measure(judged) for classifier, judged in outcomes.items()}


def _samples(labelled: Iterable[LabelledForm], weight: float) -> list[_Sample]:
    samples = []
    for example in labelled:
        if example.form:
            part = find_part(example.form)
            signs = search_signs(part)
            form = FormEvidence(part, signs)
            said = tokens(part, signs, doubts_about(form))
            share = _REFUSED_WEIGHT if check_form(form) or not signs else 1.0
            features = structure(part, signs)
            samples.append(_Sample(example.site, features, said, example.is_search, weight * share))
    return samples


@cache
def _bundled_samples(name: str | None = None) -> Sequence[_Sample]:
    return _samples(bundled_examples(name), 1.0)


def _measure(judged: Sequence[tuple[LabelledForm, Decision | None]]) -> dict[str, float | None]:
    """The precision, recall and unsafe submissions of some decisions."""
    count: Counter[str] = Counter()
    for example, decision in judged:
        submits = decision is not None and decision.searchable
        count.update(
            search=example.is_search,
            submitted=submits,
            right=submits and example.is_search,
            unsafe=submits and example.changes_state,
            with_box=bool(example.query_fields),
            box_right=decision is not None and decision.query_field in example.query_fields,
        )
    return {
        "forms": len(judged),
        "precision": _ratio(count["right"], count["submitted"]),
        "recall": _ratio(count["right"], count["search"]),
        "f1": _ratio(2 * count["right"], count["submitted"] + count["search"]),
        "unsafe": int(count["unsafe"]),
        "query_field_accuracy": _ratio(count["box_right"], count["with_box"])
        if count["with_box"]
        else None,
    }


def _fit_network(samples: list[_Sample]) -> Network:
    fitted = MLPClassifier(
        (_HIDDEN_UNITS,), "logistic", solver="lbfgs", alpha=0.1, max_iter=2000, random_state=0
    ).fit([each.structure for each in samples], [each.is_search for each in samples])
    return Network(
        fitted.coefs_[0].T.round(_DIGITS).tolist(),
        fitted.intercepts_[0].round(_DIGITS).tolist(),
        fitted.coefs_[1][:, 0].round(_DIGITS).tolist(),
        round(float(fitted.intercepts_[1][0]), _DIGITS),
    )


def _fit_words(samples: list[_Sample]) -> WordModel:
    sites_by_token: dict[str, set[str]] = {}
    for sample in samples:
        for token in sample.tokens:
            sites_by_token.setdefault(token, set()).add(sample.site)
    scales = {
        token: 1.0 if is_meaning(token) else _WORD_SCALE
        for token, sites in sites_by_token.items()
        if len(sites) >= _SITES_A_TOKEN
    }
    rows = [
        dict(zip(FEATURES, each.structure, strict=True))
        | {token: scales[token] for token in sorted(each.tokens & scales.keys())}
        for each in samples
    ]
    vectorizer = DictVectorizer()
    # It leans to "search", as a form that the gate has doubts about must reach a higher threshold.
    fitted = LogisticRegression(C=0.5, class_weight={True: 2, False: 1}, max_iter=1000)
    answers, shares = [each.is_search for each in samples], [each.weight for each in samples]
    fitted.fit(vectorizer.fit_transform(rows), answers, shares)
    weights = {
        name: round(weight * scales.get(name, 1.0), _DIGITS)
        for name, weight in zip(vectorizer.feature_names_, fitted.coef_[0].tolist(), strict=True)
    }
    structure_weights = [weights.pop(name) for name in FEATURES]
    return WordModel(structure_weights, weights, round(float(fitted.intercept_[0]), _DIGITS))


def _ratio(part: int, whole: int) -> float:
    return round(part / whole, _DIGITS) if whole else 0.0
