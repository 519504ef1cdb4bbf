"""Getting all of a source's records in few requests. docs/harvest.md describes the method."""

from formhunter.harvesting.coverage import Coverage
from formhunter.harvesting.model import Entry, Query, Scope, Step
from formhunter.harvesting.planner import Planner

__all__ = ["Coverage", "Entry", "Planner", "Query", "Scope", "Step"]
