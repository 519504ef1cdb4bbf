"""One list, best first: by the match with the query, the sources' order and their agreement."""

from collections.abc import Iterable, Sequence

from formhunter.integration.merging import Entry
from formhunter.integration.model import Hit, Origin, Question
from formhunter.results.model import Record, Value
from formhunter.text import fold, words

_MATCH, _ORDER, _AGREEMENT = 0.6, 0.25, 0.15
_HALVING_PLACE = 10
_UNCHECKED = 0.5
_IN_TITLE, _IN_FIELD, _IN_TEXT = 0.8, 0.7, 0.4


def terms_of(question: Question) -> frozenset[str]:
    texts = (value for value in question.fields.values() if isinstance(value, str))
    return frozenset(words(" ".join((question.words, *texts))))


def match_of(record: Record, terms: frozenset[str]) -> float:
    """From 0 to 1, which is a title of these words and no other."""
    if not terms:
        return 1.0
    title = set(words(record.title))
    score = _IN_TITLE * len(terms & title)
    if missing := terms - title:
        fields = set(words(" ".join(map(str, record.fields.values()))))
        text = fold(f"{record.title} {record.text}")
        score += sum(_IN_FIELD if term in fields else _IN_TEXT * (term in text) for term in missing)
    return score / len(terms) + (1 - _IN_TITLE) * len(terms & title) / max(len(title), 1)


def rank(groups: Iterable[Sequence[Entry]], limit: int | None = None) -> tuple[Hit, ...]:
    scored = sorted(((_score(group), group) for group in groups), key=lambda pair: -pair[0])
    return tuple(_hit(group, score) for score, group in scored[:limit])


def _score(group: Sequence[Entry]) -> float:
    score = (
        _MATCH * max(entry.match for entry in group)
        + _ORDER / (1 + min(entry.place for entry in group) / _HALVING_PLACE)
        + _AGREEMENT * (1 - 1 / len({entry.origin.site for entry in group}))
    )
    return score * _UNCHECKED if _unchecked(group) else score


def _unchecked(group: Sequence[Entry]) -> tuple[str, ...]:
    return tuple(name for name in group[0].unchecked if all(name in e.unchecked for e in group))


def _hit(group: Sequence[Entry], score: float) -> Hit:
    fields: dict[str, Value] = {}
    origins: dict[tuple[str, str | None], Origin] = {}
    for entry in group:
        shown = entry.record.fields
        # A sum must not be shown in another source's currency.
        if fields.get("currency") in (None, shown.get("currency", fields.get("currency"))):
            fields = {**shown, **fields}
        origin = entry.origin
        origins.setdefault((origin.site, origin.url or origin.id), origin)
    title = next((e for e in group if not e.traits.is_cut), group[0]).record.title
    return Hit(title, fields, round(score, 4), tuple(origins.values()), _unchecked(group))
