"""CSV feeds that are safe to open in a spreadsheet."""

import codecs
import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import BytesIO
from tempfile import TemporaryFile
from typing import Any

from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter

_SIGNS = "=+\\-@\uff1d\uff0b\uff0d\uff20"
# Spreadsheets skip blanks, and in many locales start a new cell at a semicolon or a tab.
_FORMULA = re.compile(
    rf'^(?=[\t\r\n]|[\s\x00-\x1f\u200b\ufeff"]*[{_SIGNS}])|(?<=[;\t])(?=[ "]{{0,9}}=|"?[{_SIGNS}])'
)
_NUMBER = re.compile(r"[+-]?[0-9]+(?:[.,][0-9]+)*")


def neutralise(cell: object) -> object:
    """The cell, with an apostrophe wherever a spreadsheet would start a formula."""
    if not isinstance(cell, str) or _NUMBER.fullmatch(cell):
        return cell
    return _FORMULA.sub("'", cell)


class CsvExporter(BaseItemExporter):
    """Gives each of a record's `fields` a column, and takes the options of Scrapy's exporter.

    The last record may bring a new column, so rows wait in a temporary file until the end.
    """

    def __init__(
        self,
        file: BytesIO,
        include_headers_line: bool = True,
        join_multivalued: str = ",",
        errors: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(dont_fail=True, **kwargs)
        stream = codecs.getwriter(self.encoding or "utf-8")(file, errors or "backslashreplace")
        self._writer = csv.writer(stream, **self._kwargs)
        self._has_headings = include_headers_line
        self._separator = join_multivalued
        self._columns: dict[str, str] = {}
        self._waiting = TemporaryFile("w+", encoding="ascii")  # noqa: SIM115
        self._fault: OSError | None = None

    def export_item(self, item: Any) -> None:
        row = dict(self._cells(ItemAdapter(item)))
        self._columns.update((name, name) for name in row)
        if self._fault:  # the file may end in a torn row
            raise self._fault
        try:
            self._waiting.write(json.dumps(row, default=str) + "\n")
        except OSError as error:
            self._fault = error
            raise

    def finish_exporting(self) -> None:
        chosen = self.fields_to_export or self._columns
        columns = chosen if isinstance(chosen, Mapping) else {name: name for name in chosen}
        if self._has_headings and columns:
            self._writer.writerow(map(neutralise, columns.values()))
        with self._waiting as waiting:
            waiting.seek(0)
            for row in (json.loads(line) for line in waiting if line.endswith("\n")):
                self._writer.writerow(neutralise(row.get(name)) for name in columns)

    def _cells(self, item: ItemAdapter) -> Iterator[tuple[str, object]]:
        for key, value in item.items():
            value = self.serialize_field(item.get_field_meta(key), key, value)
            if key != "fields" or not isinstance(value, Mapping):
                yield key, self._flat(value)
                continue
            for name, each in value.items():
                is_taken = name in item or name.startswith("fields.")
                yield f"fields.{name}" if is_taken else name, self._flat(each)
            if "fields" in (self.fields_to_export or ()):
                yield key, self._flat(value)

    def _flat(self, value: object) -> object:
        if isinstance(value, list | tuple) and all(isinstance(each, str) for each in value):
            return self._separator.join(value)
        if isinstance(value, Mapping | list | tuple):
            return json.dumps(value, ensure_ascii=False, default=str)
        return value


def write_csv(lines: Iterable[Mapping[str, Any]], file: Any, keys: Sequence[str]) -> None:
    """Write lines as a CSV feed does. `keys` head the table if there is no line."""
    exporter = CsvExporter(file, fields_to_export=keys)
    for line in lines:
        exporter.fields_to_export = None
        exporter.export_item(line)
    exporter.finish_exporting()
