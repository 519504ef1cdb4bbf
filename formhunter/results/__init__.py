"""The post-query classifier: what a form's answers say, and what they prove."""

from formhunter.results.reading import read_answer
from formhunter.results.trial import Trial
from formhunter.results.verdict import judge_trial, record_pages_wanted, surface_sample
from formhunter.results.walls import wall_of

__all__ = [
    "Trial",
    "judge_trial",
    "read_answer",
    "record_pages_wanted",
    "surface_sample",
    "wall_of",
]
