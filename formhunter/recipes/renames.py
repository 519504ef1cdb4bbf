"""Columns under the names that the user has given them.

Records are read, told apart and stored as they were learned. They are renamed only where they are
filtered or shown, so a record keeps its key, and a rename can be taken back.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from formhunter.recipes.parts import Part
from formhunter.results.attributes import Column
from formhunter.results.attributes.reading import fields_from
from formhunter.results.model import Record, Value
from formhunter.topics.model import ValueType

PARTS = ("_min", "_max", "_period", "_text")
"""The endings of the fields that go with another."""


class Rename(Part):
    """A column's new name, and the type that its values are read as."""

    old: str
    new: str
    """Empty drops the column."""
    type: ValueType = "text"


def renamed(record: Record, renames: Sequence[Rename]) -> Record:
    return replace(record, fields=renamed_fields(record.fields, renames)) if renames else record


def renamed_fields(fields: Mapping[str, Value], renames: Sequence[Rename]) -> dict[str, Value]:
    """The fields under their new names. A value that does not fit its type is `NAME_text`."""
    found: dict[str, Value] = {}
    taken: dict[str, Value] = {}
    for name, value in fields.items():
        rename, part = rename_of(name, renames)
        if rename is None:
            found[name] = value
        elif rename.new and (part or rename.type == "text"):
            taken[rename.new + part] = value
        elif rename.new:
            typed = fields_from(Column(name=rename.new, type=rename.type), [str(value)])
            taken |= typed or {f"{rename.new}_text": value}
    return found | taken


def renamed_columns(
    keys: Iterable[str], types: Mapping[str, ValueType], renames: Sequence[Rename]
) -> tuple[dict[str, None], dict[str, ValueType]]:
    """The keys that records show, and the types of the columns, after the renames."""
    shown = dict.fromkeys(filter(None, (new_name(key, renames) for key in keys)))
    typed = {name: kind for name, kind in types.items() if not rename_of(name, renames)[0]}
    for rename in renames:
        if rename.new and (rename.new in shown or rename.old in types):
            is_kept = rename.type == "text" and rename.old in types
            typed[rename.new] = types[rename.old] if is_kept else rename.type
        if rename.type == "salary" and rename.new in shown:  # its figures are read from its text
            shown |= dict.fromkeys((f"{rename.new}_min", f"{rename.new}_max"))
    return shown, typed


def new_name(name: str, renames: Sequence[Rename]) -> str:
    """What a field is called after the renames. Empty if it is dropped."""
    rename, part = rename_of(name, renames)
    return rename.new and rename.new + part if rename else name


def rename_of(name: str, renames: Sequence[Rename]) -> tuple[Rename | None, str]:
    """The rename that applies to a field, and the field's ending if it goes with another."""
    for part in ("", *PARTS):
        for rename in renames:
            if name == rename.old + part:
                return rename, part
    return None, ""
