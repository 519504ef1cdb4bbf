"""The post-query classifier: what a form's responses say, and what they prove."""

from formhunter.results.failures import wall_of
from formhunter.results.probe_set import ProbeSet
from formhunter.results.reading import read_probe
from formhunter.results.verdict import judge_probes, record_pages_wanted, surface_sample

__all__ = [
    "ProbeSet",
    "judge_probes",
    "read_probe",
    "record_pages_wanted",
    "surface_sample",
    "wall_of",
]
