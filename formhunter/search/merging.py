"""Making hits of the records that describe one thing, and ranking them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from formhunter.common.money import may_be_one_currency
from formhunter.common.text import fold, words
from formhunter.common.times import age_beside
from formhunter.common.values import DATE, ISBN, YEAR, is_placeholder
from formhunter.results.model import Record, Value
from formhunter.search.grouping import RankedRecord, blocks_of, merge
from formhunter.search.likeness import Roles, details_of, traits_of
from formhunter.search.model import Hit, Origin, Question
from formhunter.search.sums import MoneyRange

__all__ = [
    "RankedRecord",
    "best_first",
    "hit_of",
    "in_one_currency",
    "match_of",
    "merge",
    "rank",
    "ranked_record",
    "terms_of",
]

# A hit's score: how well it matches, how high its sources rank it, and how many sites have it.
_MATCH, _ORDER, _AGREEMENT = 0.6, 0.25, 0.15
_HALVING_PLACE = 10
"""The rank at which a record gets half of `_ORDER`."""
_UNCHECKED = 0.5
"""The factor for a hit that may not meet a condition."""
# What a word of the question counts for, by where the record has it.
_IN_TITLE, _IN_FIELD, _IN_TEXT = 0.8, 0.7, 0.4


def ranked_record(
    record: Record,
    origin: Origin,
    roles: Roles,
    place: int = 0,
    match: float = 0,
    unchecked: tuple[str, ...] = (),
) -> RankedRecord:
    """A record made ready for merging. `place` is its rank in its source, from 0."""
    shown = {name: v for name, v in record.fields.items() if not is_placeholder(v, name)}
    record = replace(record, fields=shown)
    traits = traits_of(record, roles)
    details, blocks = details_of(record, roles), blocks_of(traits, roles)
    record = replace(record, text="")  # its reference numbers have been read, and it may be long
    return RankedRecord(record, origin, place, match, unchecked, roles, traits, details, blocks)


def terms_of(question: Question) -> frozenset[str]:
    """The words of a question, with those of its text fields."""
    texts = (value for value in question.fields.values() if isinstance(value, str))
    return frozenset(words(" ".join((question.words, *texts))))


def match_of(record: Record, terms: frozenset[str]) -> float:
    """How well a record matches the terms, from 0 to 1. A title of just these words scores 1."""
    if not terms:
        return 1.0
    title = set(words(record.title))
    score = _IN_TITLE * len(terms & title)
    if missing := terms - title:
        fields = set(words(" ".join(map(str, record.fields.values()))))
        text = fold(f"{record.title} {record.text}")
        score += sum(_IN_FIELD if term in fields else _IN_TEXT * (term in text) for term in missing)
    return score / len(terms) + (1 - _IN_TITLE) * len(terms & title) / max(len(title), 1)


def in_one_currency(entries: Iterable[RankedRecord], question: Question) -> list[RankedRecord]:
    """The records, with a sum that was asked for in no currency checked only in the commonest."""
    entries = list(entries)
    names = [
        name
        for name, wanted in question.fields.items()
        if isinstance(wanted, MoneyRange) and not wanted.currency
    ]
    shown = [str(entry.record.fields.get("currency", "")) for entry in entries]
    counts = Counter(filter(None, shown))
    if not names or len(counts) < 2:
        return entries
    usual = max(sorted(counts), key=counts.__getitem__)
    return [
        entry
        if not code or may_be_one_currency(code, usual)
        else replace(
            entry,
            unchecked=tuple(dict.fromkeys((*entry.unchecked, *names))),
            failed=tuple(name for name in entry.failed if name not in names),
        )
        for entry, code in zip(entries, shown, strict=True)
    ]


def rank(groups: Iterable[Sequence[RankedRecord]], limit: int | None = None) -> tuple[Hit, ...]:
    """A hit for each of the best `limit` groups that meet the question, best first."""
    return tuple(map(hit_of, best_first(groups)[:limit]))


def best_first(groups: Iterable[Sequence[RankedRecord]]) -> list[Sequence[RankedRecord]]:
    """The groups that meet the question, each with only its records that do."""
    return sorted(filter(None, map(_fitting, groups)), key=lambda group: -_score(group))


def _fitting(group: Sequence[RankedRecord]) -> Sequence[RankedRecord]:
    """The records that did not fail, or none if a failed one shows what they leave unchecked."""
    kept = [entry for entry in group if not entry.failed]
    if kept and len(kept) < len(group):
        refuted = {name for each in group for name in each.failed if name in each.roles.shared}
        if refuted.intersection(_unchecked(kept)):
            return ()
    return kept


def _score(group: Sequence[RankedRecord]) -> float:
    score = (
        _MATCH * max(entry.match for entry in group)
        + _ORDER / (1 + min(entry.place for entry in group) / _HALVING_PLACE)
        + _AGREEMENT * (1 - 1 / len({entry.origin.site for entry in group}))
    )
    return score * _UNCHECKED if _unchecked(group) else score


def _unchecked(group: Sequence[RankedRecord]) -> tuple[str, ...]:
    return tuple(name for name in group[0].unchecked if all(name in e.unchecked for e in group))


def hit_of(group: Sequence[RankedRecord]) -> Hit:
    fields = _fields(sorted(group, key=lambda entry: len(entry.unchecked)))
    origins: dict[tuple[str, str | None], Origin] = {}
    for entry in group:
        shown, origin = entry.record.fields, entry.origin
        sums = _sums(entry)
        own = {
            name: value
            for name, value in shown.items()
            if name not in entry.roles.shared or name in sums or value != fields.get(name)
        }
        key = origin.site, origin.url or origin.id
        origins.setdefault(key, replace(origin, fields=own))
    title = next((e for e in group if not e.traits.is_cut), group[0]).record.title
    return Hit(title, fields, round(_score(group), 4), tuple(origins.values()), _unchecked(group))


def _fields(group: Sequence[RankedRecord]) -> dict[str, Value]:
    """The values of all the records, but the sums of money of only one."""
    sums = [_sums(entry) for entry in group]
    chosen = max(sums, key=lambda each: (_has_figure(each), bool(each.keys() - {"currency"})))
    fields: dict[str, Value] = {}
    for entry, own in zip(group, sums, strict=True):
        for name, value in entry.record.fields.items():
            if name in own and own is not chosen:
                continue
            if name not in fields or (
                _is_unread(entry, name, fields[name]) and not _is_unread(entry, name, value)
            ):
                fields[name] = value
    for name in group[0].roles.dates:
        # A date that is shown as such is surer than one that was counted from an age.
        dated = [entry.record.fields for entry in group if name in entry.record.fields]
        exact = [each[name] for each in dated if not age_beside(each, name)]
        if exact and age_beside(fields, name):
            fields[name] = exact[0]
            del fields[f"{name}_text"]
    return fields


def _sums(entry: RankedRecord) -> dict[str, Value]:
    """A record's prices and salaries with their currency, which are only true together."""
    roles = entry.roles
    stems = {"price", "currency", *roles.prices, *(n.rpartition("_")[0] for n in roles.salaries)}
    return {
        name: value
        for name, value in entry.record.fields.items()
        if name in stems or fold(name.rpartition("_")[0]) in stems
    }


def _has_figure(values: Mapping[str, Value]) -> bool:
    return any(not isinstance(value, str) for value in values.values())


def _is_unread(entry: RankedRecord, name: str, value: Value) -> bool:
    """Whether a value is text that could not be read as its field's type."""
    roles = entry.roles
    kinds = ((roles.years, YEAR), (roles.dates, DATE), (roles.isbns, ISBN))
    return any(name in names and reader.parse(str(value)) != value for names, reader in kinds)
