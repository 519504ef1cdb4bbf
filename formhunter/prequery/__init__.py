"""The pre-query stage: which forms may be submitted, and which links may be followed."""

from formhunter.prequery.gate.links import link_acts
from formhunter.prequery.judge import (
    CLASSIFIERS,
    DEFAULT_CLASSIFIER,
    Classifier,
    Decision,
    judge_form,
)

__all__ = ["CLASSIFIERS", "DEFAULT_CLASSIFIER", "Classifier", "Decision", "judge_form", "link_acts"]
