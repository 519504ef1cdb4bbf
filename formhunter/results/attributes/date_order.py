"""The order of day and month in a source's dates, as its pages show it today."""

from collections.abc import Sequence

from formhunter.common.times import shows_day_first
from formhunter.common.values import DATE
from formhunter.page import Page
from formhunter.results.attributes.cells import Place, cells_of, marks_for
from formhunter.results.attributes.columns import DATE_ORDERS, Column, Pattern
from formhunter.results.model import ResultPage


class DateOrder:
    """What one session has seen of a source's dates. A stored order may be out of date."""

    def __init__(self) -> None:
        self._patterns: dict[Place, Pattern] = {}
        self._doubted: set[Place] = set()

    @property
    def is_in_doubt(self) -> bool:
        """Whether a date such as 03/04/2024 has been seen, and none that tells how to read it."""
        return not self._doubted <= self._patterns.keys()

    def learn(self, columns: Sequence[Column], page: Page, result_page: ResultPage) -> None:
        """Take note of a result page's dates."""
        places = [(each.source, each.key) for each in columns if each.pattern in DATE_ORDERS]
        if not places:
            return
        rows = result_page.rows or [()] * len(result_page.records)
        pairs, marks = zip(result_page.records, rows, strict=True), marks_for(columns)
        records = [cells_of(page, record, row, marks) for record, row in pairs]
        for place in places:
            texts = [text for cells in records for text in cells.get(place, ())]
            if any(DATE.occurs_in(text) and not DATE.parse(text) for text in texts):
                self._doubted.add(place)
            orders = {shows_day_first(text) for text in texts} - {None}
            if len(orders) > 1:
                self._patterns[place] = "whole"
            elif orders and self._patterns.get(place) != "whole":
                self._patterns[place] = "day_first" if orders.pop() else "month_first"

    def settle(self, columns: Sequence[Column]) -> tuple[Column, ...]:
        """The columns with today's order, or with none where it is in doubt.

        A doubt then lasts for the session, so that a record reads the same each time it comes.
        """
        for place in self._doubted:
            self._patterns.setdefault(place, "whole")
        return tuple(
            each.model_copy(
                update={"pattern": self._patterns.get((each.source, each.key), "whole")}
            )
            if each.pattern in DATE_ORDERS
            else each
            for each in columns
        )
