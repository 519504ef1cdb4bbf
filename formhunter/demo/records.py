"""The records that the practice sites hold, and how a form's fields select them."""

import random
import re
import tomllib
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from typing import Any, Literal

from formhunter.common.resources import data_path
from formhunter.common.text import fold, words

Record = Mapping[str, str]


@cache
def demo_data(name: str) -> dict[str, Any]:
    """The tables of a file in `spiders_data/demo`."""
    return tomllib.loads(data_path("demo", f"{name}.toml").read_text(encoding="utf-8"))


@cache
def books(collection: str = "books") -> tuple[Record, ...]:
    """Real books, with made-up ISBNs and prices that are the same in every collection."""
    return tuple(
        _book(subject, *row) for subject, rows in demo_data(collection).items() for row in rows
    )


def _book(subject: str, title: str, author: str, year: int) -> Record:
    number = zlib.crc32(f"{title}/{author}".encode())
    digits = f"9781{number % 10**8:08}"
    check = -sum(int(digit) * (3 if i % 2 else 1) for i, digit in enumerate(digits)) % 10
    return {
        "id": digits[4:],
        "title": title,
        "author": author,
        "year": str(year),
        "subject": subject,
        "isbn": f"{digits}{check}",
        "price": f"${4 + number % 20}.{(50, 95, 99)[number % 3]}",
    }


@cache
def vacancies(seed: int = 1, count: int = 150) -> tuple[Record, ...]:
    """Fictional vacancies. Many share a title, but none also its company and city."""
    data, chance = demo_data("vacancies"), random.Random(seed)
    posts = [
        {"title": title, "category": category, "company": company}
        for category, titles in data["titles"].items()
        for title in titles
        for company in data["companies"]
    ]
    places = [
        {"country": country, "state": state, "city": city, "location": f"{city}, {state}"}
        for country, states in data["places"].items()
        for state, cities in states.items()
        for city in cities
    ]
    found = []
    for number in chance.sample(range(len(posts) * len(places)), count):
        post, place = divmod(number, len(places))
        details = {
            "id": str(10_000 + number),
            "type": chance.choice(data["types"]),
            "salary": f"${chance.randrange(32, 140)},000",
            "date": str(date(2025, 1, 6) + timedelta(days=chance.randrange(90))),
        }
        found.append(posts[post] | places[place] | details)
    return tuple(found)


def with_details(record: Record) -> Record:
    """A book or a vacancy with the made-up values that only its own page shows."""
    prose, chance = demo_data("prose"), random.Random(record["id"])
    kind = "book" if "isbn" in record else "job"
    sentences = [chance.choice(choices) for choices in prose[f"{kind}_descriptions"]]
    details = {"description": " ".join(sentences).format_map(record)}
    if kind == "book":
        details["publisher"] = chance.choice(prose["publishers"])
    return {**details, **record}


def without_every(records: Sequence[Record], step: int, start: int = 0) -> tuple[Record, ...]:
    """A part of `records`. Parts with different `start`s overlap, and together hold them all."""
    return tuple(record for i, record in enumerate(records) if i % step != start)


def values_of(records: Sequence[Record], key: str) -> tuple[str, ...]:
    """The distinct values of one key, in order."""
    return tuple(sorted({record[key] for record in records}))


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
    """The records that meet every filled field. There are none if no field is filled."""
    filled = [(f, value) for f in fields if (value := parameters.get(f.name, "").strip())]
    if not filled:
        return []
    return [r for r in records if all(field.accepts(r, value) for field, value in filled)]


def _number(text: str) -> int | None:
    found = re.search(r"\d{1,9}", text.replace(",", ""))
    return int(found[0]) if found else None
