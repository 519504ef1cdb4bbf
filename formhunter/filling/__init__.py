from formhunter.filling.base import base_values
from formhunter.filling.meanings import Meaning, field_meanings
from formhunter.filling.probes import next_query
from formhunter.filling.query import Query
from formhunter.filling.vocabulary import site_words

__all__ = ["Meaning", "Query", "base_values", "field_meanings", "next_query", "site_words"]
