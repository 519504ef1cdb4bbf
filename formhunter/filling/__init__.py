"""What a form's fields mean, and which queries to probe it with."""

from formhunter.filling.meanings import Meaning, field_meanings
from formhunter.filling.probes import Query, QueryPlan
from formhunter.filling.site_words import site_words

__all__ = ["Meaning", "Query", "QueryPlan", "field_meanings", "site_words"]
