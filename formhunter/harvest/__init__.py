"""Getting all of a source's records in few requests."""

from formhunter.harvest.model import Entry, HarvestQuery, HarvestStep, Scope
from formhunter.harvest.planner import Coverage, Planner

__all__ = ["Coverage", "Entry", "HarvestQuery", "HarvestStep", "Planner", "Scope"]
