"""Changing the corrections of one form, and of the database that it searches."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from formhunter.catalog import Catalog, Corrections, Source, StoredForm
from formhunter.catalog.correcting import store_corrections
from formhunter.catalog.grouping import SourceDatabase, database_of
from formhunter.catalog.model import readable_recipe
from formhunter.catalog.opening import topic_name, topic_pack
from formhunter.catalog.record_index import stored_names
from formhunter.common.errors import InputError
from formhunter.common.text import fold, squash
from formhunter.correct.columns import column_names, renames_for, with_columns
from formhunter.crawl.naming import LONGEST_NAME
from formhunter.recipes import Recipe
from formhunter.recipes.renames import PARTS, new_name
from formhunter.results.reasons import Verdict


@dataclass(frozen=True, slots=True)
class Edit:
    """What the user asks for. None leaves a thing as it is, and an empty text takes it back."""

    name: str | None = None
    topic: str | None = None
    verdict: str | None = None
    columns: Mapping[str, str] | None = None
    hide: bool | None = None
    reset: bool = False
    """All earlier corrections go, before the others are made."""

    @property
    def is_about_database(self) -> bool:
        return bool(self.name or self.topic or self.columns) or self.hide is not None


@dataclass(frozen=True, slots=True)
class Edited:
    """A form as it is under its corrections."""

    form: StoredForm
    source: Source | None
    database: SourceDatabase | None
    """All its sources share their corrections, but for the verdict."""
    columns: dict[str, str]
    """The present name of each learned column. That of a dropped one is empty."""
    still_used: tuple[Source, ...] = ()
    """If it is left out, the sources of its site that are not. They may give the same records."""

    @property
    def corrections(self) -> Corrections:
        return self.form.corrections


def find(catalog: Catalog, start: str) -> Edited:
    """The form or source whose ID is, or starts with, `start`. Raises InputError."""
    ids = catalog.form_ids(start) if start.strip() and start.isprintable() else []
    if len(ids) != 1:
        count = "several forms" if ids else "no form"
        raise InputError(f"{catalog.name} has {count} with the ID {start}")
    source = catalog.source_of_form(ids[0])
    form = catalog.form(source.id if source else ids[0])
    assert form is not None
    if source is None:
        return Edited(form, None, None, {})
    database = database_of(catalog, source)
    others = catalog.sources_at(source.site) if not _is_used(source) else []
    used = tuple(filter(_is_used, others))
    return Edited(form, source, database, _columns(catalog, database), used)


def checked(catalog: Catalog, edit: Edit) -> Edit:
    """The edit as it is to be stored, with the topic's own spelling. Raises InputError."""
    name = edit.name and squash(edit.name)
    if name and (not name.isprintable() or len(name) > LONGEST_NAME):
        raise InputError(f"a name is plain text of up to {LONGEST_NAME} characters")
    verdict = edit.verdict and fold(edit.verdict.strip()).replace("-", "_")
    if verdict and verdict not in set(Verdict):
        raise InputError(f"unknown verdict {edit.verdict}; use {', '.join(Verdict)}")
    topic = edit.topic and edit.topic.strip()
    return replace(edit, name=name, verdict=verdict, topic=topic and topic_name(catalog, topic))


def apply(catalog: Catalog, form_id: str, edit: Edit) -> Edited:
    """Store an edit: all of it, or none. Raises InputError."""
    pack, edit = topic_pack(edit.topic), checked(catalog, edit)  # the topic may be a file's
    now = find(catalog, form_id)
    if now.database is None or now.source is None:
        if edit.is_about_database:
            raise InputError(
                f"{now.form.id} is no source, so only its verdict ({now.form.verdict}) can be "
                "corrected: deep_web makes it one"
            )
        store_corrections(catalog, {now.form.id: (_merged(now.corrections, edit), ())})
        return find(catalog, now.form.id)
    given = _merged(now.corrections, edit)
    learned = catalog.source_of_form(now.source.id, as_learned=True)
    topic = pack or topic_pack(given.topic or (learned.topic if learned else None))
    if edit.columns:
        shown = {old: old for old in now.columns} if edit.reset else now.columns
        given = replace(given, columns=with_columns(given.columns, edit.columns, shown, topic))
    renames = renames_for(given, _recipes(now.database), topic)
    verdicts = {each.id: each.corrections.verdict for each in now.database.sources}
    verdicts[now.source.id] = given.verdict
    store_corrections(
        catalog, {key: (replace(given, verdict=own), renames) for key, own in verdicts.items()}
    )
    return find(catalog, now.form.id)


def _is_used(source: Source) -> bool:
    return source.verdict == "deep_web" and not source.is_hidden


def _merged(old: Corrections, edit: Edit) -> Corrections:
    old = Corrections() if edit.reset else old
    return Corrections(
        old.name if edit.name is None else edit.name or None,
        old.topic if edit.topic is None else edit.topic or None,
        old.verdict if edit.verdict is None else edit.verdict or None,
        old.columns,
        old.is_hidden if edit.hide is None else edit.hide,
    )


def _recipes(database: SourceDatabase) -> list[Recipe]:
    return list(filter(None, (readable_recipe(each.recipe) for each in database.sources)))


def _columns(catalog: Catalog, database: SourceDatabase) -> dict[str, str]:
    recipes, ids = _recipes(database), {each.id for each in database.sources}
    renames = [rename for recipe in recipes[:1] for rename in recipe.renames]
    names = [name for recipe in recipes for name in column_names(recipe)]
    with catalog.database.reading() as connection:
        stored = [name for name, at in stored_names(connection).items() if at & ids]
    # The index has the stored records' values under their present names.
    made = {"currency", *(each.new + part for each in renames for part in ("", *PARTS))}
    names += [*(each.old for each in renames), *sorted(set(stored) - made)]
    names += [name[:-4] for name in names if name.endswith(("_min", "_max"))]  # a span as one
    return {name: new_name(name, renames) for name in names}
