"""Getting all of a source's records in few requests."""

from formhunter.harvest.model import Entry, Query, Scope, Step
from formhunter.harvest.planner import Coverage, Planner

__all__ = ["Coverage", "Entry", "Planner", "Query", "Scope", "Step"]
