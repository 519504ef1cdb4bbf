"""Forms and sources as their readers see them: what was learned, under the user's corrections."""

from dataclasses import fields
from typing import Any

import sqlalchemy as sa

from formhunter.catalog.model import CORRECTED, Corrections, PackedSource, Source, StoredForm
from formhunter.catalog.tables import corrections, forms, recipes, sources

_KEYS = [each.name for each in fields(Corrections)]
_CORRECTIONS = [corrections.c[key].label(f"corrected_{key}") for key in _KEYS]

SOURCE_TABLES = sources.join(forms).outerjoin(corrections)
TOPIC = sa.func.coalesce(corrections.c.topic, sources.c.topic)
FORM_VERDICT = sa.func.coalesce(corrections.c.verdict, forms.c.verdict)

_IS_DEEP_WEB = (
    sa.func.coalesce(corrections.c.verdict, sources.c.overruled, "deep_web") == "deep_web"
)
_others = sources.alias()
IS_WANTED = _IS_DEEP_WEB & corrections.c.is_hidden.is_not(True)
IS_IN_USE = IS_WANTED & (~sources.c.is_practice | ~sa.exists().where(~_others.c.is_practice))
"""Practice sources take part only until there is a real one."""

FORMS = sa.select(forms, *_CORRECTIONS).select_from(forms.outerjoin(corrections))
# Oldest first, so that a new source cannot rename what the global schema took from an older one.
SOURCES = (
    sa.select(
        *forms.c["id", "site", "page_url", "action", "method", "fields"],
        *sources.c["topic", "confidence", "status", "failures", "verified_at", "suspended_until"],
        *sources.c["form_id", "is_new", "failure_reason", "failing_since", "overruled"],
        *sources.c["name", "heading", "size", "sized_at", "is_practice"],
        sa.cast(recipes.c.recipe, sa.Text).label("recipe"),
        corrections.c.renames,
        *_CORRECTIONS,
    )
    .select_from(SOURCE_TABLES.outerjoin(recipes))
    .order_by(forms.c.first_seen, forms.c.site, forms.c.action, forms.c.id)
)


def form_of(row: dict[str, Any], *, as_learned: bool = False) -> StoredForm:
    """The form in a row of `FORMS`."""
    given = _take_corrections(row)
    if not as_learned:
        row["topic"] = given.topic or row["topic"]
        if given.verdict:
            row.update(verdict=given.verdict, reason=CORRECTED)
    return StoredForm(**row, corrections=given)


def source_of(row: dict[str, Any], *, as_learned: bool = False) -> Source:
    """The source in a row of `SOURCES`."""
    return packed_source_of(row, as_learned=as_learned).unpacked()


def packed_source_of(row: dict[str, Any], *, as_learned: bool = False) -> PackedSource:
    given, text, renames = _take_corrections(row), row.pop("recipe"), row.pop("renames")
    row.update(name=row["name"] or row["site"], verdict=row.pop("overruled") or "deep_web")
    if not as_learned:
        row |= {key: getattr(given, key) or row[key] for key in ("name", "topic", "verdict")}
    source = Source(**row, recipe=None, corrections=given)
    return PackedSource(source, text, None if as_learned else renames)


def _take_corrections(row: dict[str, Any]) -> Corrections:
    return Corrections(**{key: value for key in _KEYS if (value := row.pop(f"corrected_{key}"))})
