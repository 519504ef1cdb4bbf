"""What a search form's fields mean, and the records that answer them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from formhunter.demo.records import Record
from formhunter.text import fold, words


@dataclass(frozen=True)
class Field:
    """A parameter that is compared with the records' `keys`. With `options` it is a select."""

    name: str
    label: str
    keys: tuple[str, ...]
    match: Literal["words", "equal", "at_least", "at_most"] = "words"
    options: tuple[str, ...] = ()
    any_label: str | None = "Any"

    def accepts(self, record: Record, value: str) -> bool:
        held = " ".join(record[key] for key in self.keys)
        if self.match == "equal":
            return held == value
        if self.match == "words":
            wanted, held = words(value), fold(held)
            return bool(wanted) and all(word in held for word in wanted)
        if (bound := _number(value)) is None or (number := _number(held)) is None:
            return False
        return number >= bound if self.match == "at_least" else number <= bound


def find(
    records: Sequence[Record], fields: Sequence[Field], parameters: Mapping[str, str]
) -> list[Record]:
    """The records that meet every filled field. None, if no field is filled."""
    filled = [(f, value) for f in fields if (value := parameters.get(f.name, "").strip())]
    if not filled:
        return []
    return [r for r in records if all(field.accepts(r, value) for field, value in filled)]


def _number(text: str) -> int | None:
    found = re.search(r"\d{1,9}", text.replace(",", ""))
    return int(found[0]) if found else None
