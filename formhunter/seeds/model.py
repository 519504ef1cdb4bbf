"""What a line of a seed list turns out to be."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Seed:
    url: str
    scheme_given: bool


@dataclass(frozen=True)
class Alias:
    name: str


@dataclass(frozen=True)
class BadLine:
    """`text` is safe to show: short, printable and without a password."""

    origin: str
    number: int
    text: str
    why: str

    def __str__(self) -> str:
        return f"{self.origin}:{self.number}: {self.text}: {self.why}"


Entry = Seed | Alias | BadLine
