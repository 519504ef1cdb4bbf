"""Telling hits from records that stand in for them: suggestions, adverts, another word's hits."""

from collections.abc import Collection, Sequence
from difflib import SequenceMatcher

from formhunter.common.text import fold, is_unspaced, mentions, stem, words
from formhunter.results.model import Answer, Record, ResultPage
from formhunter.results.records.documents import bare_json, json_notices
from formhunter.results.records.hit_count import read_statements
from formhunter.results.records.tree import wording_hints
from formhunter.results.shown_records import MAX_SCORED, words_shown

_NEARLY_ALL = 0.8
_LONGEST_NOTICE = 300
_ALIKE, _ALIKE_IF_ADMITTED = 0.75, 0.5
"""How alike a word and its correction are spelled, from 0 to 1."""


def notices_of(answer: Answer, result_page: ResultPage) -> list[str]:
    """The short lines that a response has around its records."""
    is_json = result_page.source == "json"
    lines = json_notices(bare_json(answer.page)) if is_json else result_page.frame.split("\n")
    return [line for line in lines if 0 < len(line) <= _LONGEST_NOTICE]


def masked(text: str, query: str) -> str:
    """The words of `text` that stay the same from query to query."""
    asked = set(words(query))
    if is_unspaced(query):  # such a word does not stand apart from those around it
        text = text.replace(query, " ")
    return " ".join(w for w in words(text) if w not in asked and not w.isdecimal())[:100]


def wording_of(answer: Answer, result_page: ResultPage, query: str) -> frozenset[str]:
    """The response's notices, masked so that they compare with those of another query."""
    return frozenset(masked(line, query) for line in notices_of(answer, result_page)) - {""}


def holding_share(records: Sequence[Record], terms: Collection[str]) -> float:
    """The share of the records that hold all these words, in the singular or the plural."""
    texts = [fold(words_shown(record)) for record in records[:MAX_SCORED]]
    held = (all(term in text or stem(term) in text for term in terms) for text in texts)
    return sum(held) / max(len(texts), 1)


def makes_up_records(result_page: ResultPage, nonsense: str | None) -> bool:
    """Whether the answer to nonsense has titles made of it, as a parked domain's adverts are."""
    echoing = [record for record in result_page.records if mentions(record.title, nonsense or "")]
    return len(echoing) >= max(2, len(result_page.records) / 2)


def respelling(records: Sequence[Record], notices: Sequence[str], query: str) -> str | None:
    """The words that the source has answered in place of the query, if it has.

    A word of the query is then in no record, and a notice has a like word that is in nearly all.
    """
    asked = words(query)
    answered = [
        term
        if term.isdecimal() or holding_share(records, [term])
        else _correction(term, asked, records, notices) or term
        for term in asked
    ]
    return " ".join(answered) if answered != asked else None


def _correction(
    term: str, asked: Sequence[str], records: Sequence[Record], notices: Sequence[str]
) -> str | None:
    likely = []
    for line in notices:
        said = words(line)
        for word in set(said).difference(asked):
            likeness = SequenceMatcher(None, term, word).ratio()
            if likeness < _ALIKE_IF_ADMITTED or not (held := holding_share(records, [word])):
                continue
            is_admitted = "respelling" in wording_hints(line) or read_statements(line).denials
            # A facet may name a word that merely has the same stem.
            is_stem = term.startswith(stem(word)) and len(term) > len(word) + 1
            is_sentence = sum(not each.isdecimal() for each in said) > 2
            is_alike = likeness >= _ALIKE and is_sentence and not is_stem
            # Hits may match on text that they do not show, so one sign can make up for another.
            if sum((bool(is_admitted), is_alike, held >= _NEARLY_ALL)) > 1:
                likely.append((likeness, word))
    return max(likely)[1] if likely else None
