"""Hits as the files that the command prints and the page offers: CSV and JSON lines."""

import csv
import io
from collections import Counter
from collections.abc import Sequence

from formhunter.common.terminal import json_line, printable
from formhunter.exporters import neutralise
from formhunter.search.model import Hit, as_json


def as_json_lines(hits: Sequence[Hit], **notes: object) -> bytes:
    """A line for each hit. `notes` are further keys, the same in each."""
    return b"".join(json_line({**as_json(hit), **notes}) for hit in hits)


def as_csv(hits: Sequence[Hit], **notes: str) -> bytes:
    """A row for each hit, with no cell that is a formula. `notes` are further columns."""
    names = field_names(hits)
    own = ("score", "unchecked", "sources", "sites", "urls", *notes)
    headings = (f"fields.{name}" if name in ("title", *own) else name for name in names)
    owned = [name for name in names if any(by_source(hit, name) for hit in hits)]
    rows: list[Sequence[object]] = [("title", *headings, *own, *(f"sources.{n}" for n in owned))]
    for hit in hits:
        origins = zip(*((each.id, each.site, each.url or "-") for each in hit.sources), strict=True)
        cells = (hit.fields.get(name) for name in names)
        lists = map(" ".join, (hit.unchecked, *origins))
        rows.append(
            (
                hit.title,
                *cells,
                hit.score,
                *lists,
                *notes.values(),
                *(by_source(hit, n) for n in owned),
            )
        )
    text = io.StringIO()
    csv.writer(text).writerows([neutralise(printable(cell)) for cell in row] for row in rows)
    return text.getvalue().encode()


def field_names(hits: Sequence[Hit]) -> list[str]:
    return [name for name, _ in Counter(name for hit in hits for name in _names(hit)).most_common()]


def _names(hit: Hit) -> dict[str, None]:
    return dict.fromkeys(
        name for fields in (hit.fields, *(o.fields for o in hit.sources)) for name in fields
    )


def by_source(hit: Hit, name: str) -> str:
    """Each source's own value with its site, if several sources have the hit."""
    owners = [each for each in hit.sources if name in each.fields and len(hit.sources) > 1]
    units = (each.fields.get("currency", "") if name == "price" else "" for each in owners)
    return "; ".join(
        f"{each.fields[name]} {unit}".strip() + f" ({each.site})"
        for each, unit in zip(owners, units, strict=True)
    )
