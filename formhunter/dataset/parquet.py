"""Writing lines of records as Parquet, typed by the topic's fields. It needs pyarrow."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from tempfile import TemporaryFile
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from formhunter.dataset.model import TIMES
from formhunter.topics import Topic

_GROUP_BYTES = 4_000_000
_KINDS = {"year": "int", "price": "float", "number": "float", "date": "date"}
_TYPES = {"int": pa.int64(), "float": pa.float64(), "date": pa.date32(), "text": pa.string()}
_SOURCE = pa.struct(dict.fromkeys(("id", "site", "key", "url", "fields"), pa.string()))
_KEY_TYPES = {
    **dict.fromkeys(TIMES, pa.timestamp("us", "UTC")),
    "field_sources": pa.map_(pa.string(), pa.string()),
    "sources": pa.list_(_SOURCE),
    "feed_version": pa.int64(),
}

_Line = Mapping[str, Any]
_Column = tuple[Any, Callable[[_Line], Any]]
"""A column's type, and how to get its value from a line."""


def write_parquet(
    lines: Iterable[_Line], file: IO[bytes], keys: Sequence[str], topics: Iterable[Topic]
) -> None:
    """Write lines that have these keys. Each of their `fields` gets a column.

    The last line may bring a new column, so lines wait in a temporary file until the end.
    """
    declared = _declared(topics)
    misfits: dict[str, set[str]] = defaultdict(set, {name: set() for name in declared})
    with TemporaryFile() as waiting:
        for line in lines:
            for name, value in line["fields"].items():
                kinds = [declared[name]] if name in declared else ["int", "float"]
                misfits[name].update(k for k in kinds if _is_misfit(value, k))
            waiting.write(json.dumps(line, ensure_ascii=False).encode(errors="replace") + b"\n")
        columns: dict[str, _Column] = {}
        for key in keys:
            if key == "fields":
                columns |= _field_columns(declared, misfits, keys)
            else:
                columns[key] = _key_column(key)
        schema = pa.schema({name: kind for name, (kind, _) in columns.items()})
        waiting.seek(0)
        with pq.ParquetWriter(file, schema, compression="zstd") as writer:
            while group := [json.loads(each) for each in waiting.readlines(_GROUP_BYTES)]:
                arrays = [pa.array(list(map(get, group)), kind) for kind, get in columns.values()]
                writer.write_table(pa.table(arrays, schema=schema))


def _declared(topics: Iterable[Topic]) -> dict[str, str]:
    """The kind of each of the topics' fields. They get a column even if no record has them."""
    kinds: dict[str, str] = {}
    for field in (field for topic in topics for field in topic.fields if not field.is_title):
        kinds.setdefault(field.name, _KINDS.get(field.type, "text"))
        if field.type == "salary":
            kinds |= {f"{field.name}_min": "float", f"{field.name}_max": "float"}
            kinds[f"{field.name}_period"] = "text"
        if field.type in ("price", "salary"):
            kinds["currency"] = "text"
    return kinds


def _field_columns(
    declared: Mapping[str, str], misfits: Mapping[str, set[str]], keys: Sequence[str]
) -> dict[str, _Column]:
    """A column for each field, and `NAME_raw` for the values that its type cannot hold."""
    columns: dict[str, _Column] = {}
    for name, failed in misfits.items():
        kind = declared.get(name) or next(k for k in ("int", "float", "text") if k not in failed)
        heading = f"fields.{name}" if name in keys or name.startswith("fields.") else name
        heading = heading.encode(errors="replace").decode()
        columns[heading], raw = _field_column(name, kind)
        if kind in failed:
            heading += "_raw"
            while heading in misfits:
                heading += "_"
            columns[heading] = raw
    return columns


def _field_column(name: str, kind: str) -> tuple[_Column, _Column]:
    def typed(line: _Line) -> Any:
        return _typed(line["fields"].get(name), kind)

    def raw(line: _Line) -> Any:
        value = line["fields"].get(name)
        return _typed(value, "text") if _is_misfit(value, kind) else None

    return (_TYPES[kind], typed), (pa.string(), raw)


def _key_column(key: str) -> _Column:
    def get(line: _Line) -> Any:
        value = line[key]
        if key in TIMES:
            return value and datetime.fromisoformat(value)
        if key == "sources":
            return [each | {"fields": _typed(each["fields"], "text")} for each in value]
        return value

    return _KEY_TYPES.get(key, pa.string()), get


def _is_misfit(value: object, kind: str) -> bool:
    return value is not None and _typed(value, kind) is None


def _typed(value: Any, kind: str) -> Any:
    """The value as that kind, or None if that would change it."""
    if value is None:
        return None
    if kind == "text":
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if kind == "date":
        with suppress(TypeError, ValueError):
            day = date.fromisoformat(value)
            return day if day.isoformat() == value else None
    elif type(value) in (int, float) and abs(value) < 2**63:
        number = int(value) if kind == "int" else float(value)
        return number if number == value else None
    return None
