"""Getting all of a source's records in few requests."""

from formhunter.harvest.coverage import Coverage
from formhunter.harvest.model import Division, Entry, HarvestQuery, HarvestStep, Scope
from formhunter.harvest.planner import Planner

__all__ = ["Coverage", "Division", "Entry", "HarvestQuery", "HarvestStep", "Planner", "Scope"]
