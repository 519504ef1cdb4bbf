"""The pre-query stage: which forms may be submitted, and which links may be followed."""

from formhunter.prequery.decision import Decision
from formhunter.prequery.judge import CLASSIFIERS, DEFAULT_CLASSIFIER, Classifier, judge_form
from formhunter.prequery.links import link_acts

__all__ = ["CLASSIFIERS", "DEFAULT_CLASSIFIER", "Classifier", "Decision", "judge_form", "link_acts"]
