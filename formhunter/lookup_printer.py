"""Printing the rows of a list as they are looked up."""

import csv
import io
import sys
import time
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from formhunter.common.terminal import print_json, print_line, printable
from formhunter.exporters import neutralise
from formhunter.search.model import Lookup, as_json
from formhunter.search.scope import Scope

_SECONDS_BETWEEN_REPORTS = 10
_WIDEST_INPUT = 40


class LookupPrinter:
    """Prints each row at once, and the progress on standard error."""

    def __init__(
        self, style: Literal["table", "json", "csv"], inputs: Sequence[str], scope: Scope
    ) -> None:
        """`inputs` are those of all the rows."""
        self.counts: Counter[str] = Counter()
        self._style, self._total = style, len(inputs)
        # Rows are printed as they come, so the columns cannot follow from the hits.
        known = (each.name for each in scope.schema.with_topic_fields().attributes)
        self._names = [name for name in dict.fromkeys((*known, "currency")) if name != scope.title]
        self._width = min(max(map(len, [*inputs, "input"])), _WIDEST_INPUT)
        self._reported = time.monotonic()
        self.not_reached = 0
        """The most sources that one row's search did not reach."""

    def add(self, lookup: Lookup) -> None:
        if self._style == "json":
            print_json(as_json(lookup))
        elif self._style == "csv":
            self._add_csv(lookup)
        else:
            self._add_line(lookup)
        sys.stdout.flush()
        self.counts[lookup.status] += 1
        self.not_reached = max(self.not_reached, lookup.not_reached)
        is_due = time.monotonic() - self._reported >= _SECONDS_BETWEEN_REPORTS
        if is_due and self.counts.total() < self._total:
            self.report()

    def report(self) -> None:
        self._reported, counts = time.monotonic(), self.counts
        print(
            f"Rows: {counts.total()} of {self._total}. Found: {counts['found']}. "
            f"Not found: {counts['not_found']}. Unknown: {counts['unknown']}."
            + f" Sources not reached: up to {self.not_reached} a row."
            * bool(self.not_reached),
            file=sys.stderr,
        )

    def _add_line(self, lookup: Lookup) -> None:
        if not self.counts:
            print_line(f"{'row':>6}  {'input':{self._width}}  {'status':9}  hits or cause")
        hits = (
            f"{hit.title} ({' '.join(each.url or each.site for each in hit.sources)})"
            for hit in lookup.hits
        )
        status, rest = lookup.status.replace("_", " "), "; ".join(hits) or lookup.cause
        print_line(f"{lookup.row:6}  {lookup.input:{self._width}}  {status:9}  {rest}".rstrip())

    def _add_csv(self, lookup: Lookup) -> None:
        """One line a row, with the best hit's values and the addresses of all the hits."""
        own = ("row", "input", "status", "cause", "hits", "sites", "urls", "title")
        headings = (*own, *(f"fields.{name}" if name in own else name for name in self._names))
        best = lookup.hits[0] if lookup.hits else None
        origins = [each for hit in lookup.hits for each in hit.sources]
        cells = (
            *(lookup.row, lookup.input, lookup.status, lookup.cause, len(lookup.hits)),
            " ".join(dict.fromkeys(each.site for each in origins)),
            " ".join(each.url for each in origins if each.url),
            best and best.title,
            *(best and best.fields.get(name) for name in self._names),
        )
        text, rows = io.StringIO(), [cells] if self.counts else [headings, cells]
        csv.writer(text).writerows([neutralise(printable(cell)) for cell in row] for row in rows)
        sys.stdout.buffer.write(text.getvalue().encode())
