"""Training the models from labelled forms, and measuring them. Needs scikit-learn."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer  # type: ignore[import-untyped]
from sklearn.linear_model import LogisticRegression  # type: ignore[import-untyped]
from sklearn.model_selection import GroupKFold  # type: ignore[import-untyped]
from sklearn.neural_network import MLPClassifier  # type: ignore[import-untyped]
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from formhunter.errors import InputError
from formhunter.prequery.corpus import LabelledForm, bundled_examples
from formhunter.prequery.decision import Decision
from formhunter.prequery.features import FEATURES, structure, tokens
from formhunter.prequery.judge import CLASSIFIERS, Classifier, judge_form, rules_on
from formhunter.prequery.models import FORMAT, Models, Network, WordModel
from formhunter.prequery.parts import find_part
from formhunter.prequery.signs import search_signs

_HIDDEN_UNITS = 6
_DIGITS = 4
_SITES_A_TOKEN = 2


def train(labelled: Sequence[LabelledForm]) -> Models:
    """Fit both models to `labelled` and the bundled examples. Equal input gives equal models."""
    if not any(example.form for example in labelled):
        raise InputError("there are no labelled forms to train on")
    structures, said, answers = [], [], []
    sites_by_token: dict[str, set[str]] = {}
    for example in (*labelled, *bundled_examples()):
        if example.form is None:
            continue
        part = find_part(example.form)
        signs = search_signs(part)
        structures.append(structure(part, signs))
        said.append(tokens(part, signs, rules_on(part)))
        answers.append(example.is_search)
        for token in said[-1]:
            sites_by_token.setdefault(token, set()).add(example.site)
    shared = {token for token, sites in sites_by_token.items() if len(sites) >= _SITES_A_TOKEN}
    # Sums are rounded differently when they are split between threads.
    with threadpool_limits(1):
        return Models(
            _fit_network(structures, answers),
            _fit_words(structures, [found & shared for found in said], answers),
        )


def save_models(models: Models, folder: Path) -> None:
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
    return {classifier: measure(judged) for classifier, judged in outcomes.items()}


def measure(judged: Sequence[tuple[LabelledForm, Decision | None]]) -> dict[str, float | None]:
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


def _fit_network(structures: list[list[float]], answers: list[bool]) -> Network:
    fitted = MLPClassifier(
        (_HIDDEN_UNITS,), "logistic", solver="lbfgs", alpha=0.1, max_iter=2000, random_state=0
    ).fit(structures, answers)
    return Network(
        fitted.coefs_[0].T.round(_DIGITS).tolist(),
        fitted.intercepts_[0].round(_DIGITS).tolist(),
        fitted.coefs_[1][:, 0].round(_DIGITS).tolist(),
        round(float(fitted.intercepts_[1][0]), _DIGITS),
    )


def _fit_words(
    structures: list[list[float]], said: list[set[str]], answers: list[bool]
) -> WordModel:
    rows = [
        dict(zip(FEATURES, values, strict=True)) | dict.fromkeys(sorted(found), 1.0)
        for values, found in zip(structures, said, strict=True)
    ]
    vectorizer = DictVectorizer()
    # The gate has turned away what is unsafe before this model is asked, so it leans to "search".
    fitted = LogisticRegression(C=1.0, class_weight={True: 3, False: 1}, max_iter=1000)
    fitted.fit(vectorizer.fit_transform(rows), answers)
    weights = dict(
        zip(vectorizer.feature_names_, fitted.coef_[0].round(_DIGITS).tolist(), strict=True)
    )
    structure_weights = [weights.pop(name) for name in FEATURES]
    return WordModel(structure_weights, weights, round(float(fitted.intercept_[0]), _DIGITS))


def _ratio(part: int, whole: int) -> float:
    return round(part / whole, _DIGITS) if whole else 0.0
