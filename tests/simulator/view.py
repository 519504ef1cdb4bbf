"""What one result page is to show, whatever its markup."""

from dataclasses import dataclass

from tests.simulator.records import Item


@dataclass(frozen=True)
class Row:
    item: Item
    link: str | None
    badge: str = ""


@dataclass(frozen=True)
class View:
    query: dict
    """The form's values, without those of paging."""
    rows: tuple[Row, ...] = ()
    number: int = 1
    last: int = 1
    """The number of the last page that the pager offers."""
    first_row: int = 1
    last_row: int = 0
    total: int | None = None
    total_kind: str = "exact"
    cut_at: int | None = None
    """The cap, if the page owns up to it."""
    respelt: str | None = None
    suggestions: tuple[Row, ...] = ()

    @property
    def has_next(self):
        return self.number < self.last
