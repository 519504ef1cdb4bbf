"""What a form's fields mean, and which queries to probe it with."""

from formhunter.filling.defaults import base_values
from formhunter.filling.meanings import Meaning, field_meanings
from formhunter.filling.probes import Query, next_query
from formhunter.filling.site_words import site_words

__all__ = ["Meaning", "Query", "base_values", "field_meanings", "next_query", "site_words"]
