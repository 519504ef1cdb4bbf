"""What a form's fields mean, and which queries to probe it with."""

from formhunter.filling.defaults import base_values
from formhunter.filling.meanings import Meaning, field_meanings
from formhunter.filling.probes import Query, QueryPlan
from formhunter.filling.site_words import site_words

__all__ = ["Meaning", "Query", "QueryPlan", "base_values", "field_meanings", "site_words"]
