"""The order in which sources are asked, from what the catalogue knows of them."""

import re
from collections.abc import Sequence
from math import log
from statistics import median

from formhunter.common.text import is_unspaced, singular
from formhunter.search.merging import terms_of
from formhunter.search.model import Question
from formhunter.search.schema import Schema
from formhunter.search.scope import SourceSummary

_MOST_TERMS = 12
_UNSEEN = 0.7
"""The chance that the largest source has a word which its samples do not show."""
# Factors for a field of the question that a source only shows, or does not even show.
_ONLY_SHOWN, _LACKING = 0.5, 0.1
_FAILING = 0.2
_SLOW = 0.3
"""For a source that needs a browser, or that must be paged through."""


def merits(sources: Sequence[SourceSummary], question: Question, schema: Schema) -> list[float]:
    """For each source, from 0 to 1, how likely it is to give hits soon."""
    usual = median([each.size for each in sources if each.size] or [1])
    found = []
    for source, seen in zip(sources, _shares_seen(sources, question), strict=True):
        size = source.size or usual
        merit = seen + (1 - seen) * _UNSEEN * size / (size + usual)
        for name in question.fields:
            if not schema.bindings(source.id, name):
                merit *= _ONLY_SHOWN if schema.record_key(source.id, name) else _LACKING
        found.append(merit * _FAILING**source.is_failing * _SLOW**source.is_slow)
    return found


def _shares_seen(sources: Sequence[SourceSummary], question: Question) -> list[float]:
    """The share of the question's words that each source is known to have. Rare ones weigh more."""
    seen, total = [0.0] * len(sources), 0.0
    for term in sorted(terms_of(question), key=lambda each: (-len(each), each))[:_MOST_TERMS]:
        term = singular(term) if term.startswith(singular(term)) else term
        word = re.compile(term if is_unspaced(term) else rf"\b{term}(?:e?s)?\b")
        having = [at for at, s in enumerate(sources) if term in s.text and word.search(s.text)]
        weight = log(1 + len(sources) / len(having)) if having else 0
        total += weight
        for at in having:
            seen[at] += weight
    return [each / (total or 1) for each in seen]
