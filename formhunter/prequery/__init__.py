"""The pre-query stage: which forms may be submitted, and which links may be followed."""

from formhunter.prequery.decision import Decision
from formhunter.prequery.gate.links import link_acts
from formhunter.prequery.judge import CLASSIFIERS, DEFAULT_CLASSIFIER, Classifier, judge_form

__all__ = ["CLASSIFIERS", "DEFAULT_CLASSIFIER", "Classifier", "Decision", "judge_form", "link_acts"]
