"""What a sample's records showed, against what records show now."""

from collections import Counter
from collections.abc import Mapping, Sequence

from formhunter.recipes.fit import filled_shares
from formhunter.recipes.model import Recipe, Sample
from formhunter.results.model import Record, Value

TITLES_KEPT = 5
_LONGEST_VALUE = 200


def with_records(sample: Sample, records: Sequence[Record]) -> Sample:
    kept = records[:TITLES_KEPT]
    return sample.model_copy(
        update={
            "titles": tuple(record.title for record in kept),
            "records": tuple(_comparable(record.fields) for record in kept),
            "filled": filled_shares(records),
        }
    )


def look_misplaced(recipe: Recipe, records: Sequence[Record]) -> bool:
    """Whether a field holds text that the samples showed only in other fields."""
    homes: dict[Value, set[str]] = {}
    for fields in (fields for sample in recipe.samples for fields in sample.records):
        for name, value in fields.items():
            if isinstance(value, str):
                homes.setdefault(value, set()).add(name)
    cells = (cell for record in records for cell in record.fields.items())
    return any(value in homes and name not in homes[value] for name, value in cells)


def have_moved(sample: Sample, records: Sequence[Record]) -> bool:
    """Whether most of the sample's records now show in one field what they had in another."""
    pairs = _recognised(sample, records)
    moved = sum(
        any(old.get(name) != value and value in old.values() for name, value in new.items())
        for old, new in pairs
    )
    return 2 * moved > len(pairs)


def have_other_values(sample: Sample, records: Sequence[Record]) -> bool:
    """Whether some text field differs in all of the sample's records. Prices and dates may."""
    pairs = _recognised(sample, records)
    differing = Counter(
        name
        for old, new in pairs
        for name, value in old.items()
        if new.get(name) != value and not any(map(str.isdigit, str(value)))
    )
    return len(pairs) > 1 and len(pairs) in differing.values()


def _recognised(
    sample: Sample, records: Sequence[Record]
) -> list[tuple[Mapping[str, Value], Mapping[str, Value]]]:
    """Fields then and now. Records of one title are paired in their order."""
    waiting: dict[str, list[Record]] = {}
    for record in reversed(records):
        waiting.setdefault(record.title, []).append(record)
    return [
        (fields, waiting[title].pop().fields)
        for title, fields in zip(sample.titles, sample.records, strict=False)
        if waiting.get(title)
    ]


def _comparable(fields: Mapping[str, Value]) -> dict[str, Value]:
    """Without long texts, and addresses, which may hold a session's token."""
    return {
        name: value
        for name, value in fields.items()
        if len(str(value)) <= _LONGEST_VALUE and "=" not in str(value)
    }
