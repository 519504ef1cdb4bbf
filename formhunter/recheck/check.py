"""The few requests that show whether a source is as it was: its form, a sample, its next page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from formhunter.catalog import Source
from formhunter.common.redaction import looks_random
from formhunter.forms import Form, entries
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.prequery.describe import describe_fields
from formhunter.recheck.changes import Change, hit_change, shown_fields
from formhunter.recipes import Recipe, Sample, StaleRecipeError, freshness
from formhunter.recipes.requests import is_same_form
from formhunter.results.model import ResultPage
from formhunter.sources.client import SourceClient

_BAD_REQUEST = frozenset({"http_400", "http_419", "http_422"})
# An outage, unless the form has changed too: then the old request may be what it trips over.
_REFUSED = frozenset({"http_403", "http_500", "error_page", "moved", "offsite"})
_WANTS_TOKEN = frozenset({"http_401", "http_403"})


@dataclass(frozen=True, slots=True)
class CheckResult:
    """The state in which a check found a source."""

    state: Literal["sound", "outdated", "stale", "down"]
    """An outdated recipe still works; a stale one does not."""
    reason: str | None = None
    detail: str | None = None
    recipe: Recipe | None = None
    """With its sample as it is answered today."""
    changes: tuple[Change, ...] = ()


async def check(session: Session, source: Source, recipe: Recipe) -> CheckResult:
    """Check a source by its form, one sample and that sample's next page."""
    client = SourceClient(session, recipe, is_trusted=True)
    try:
        form = await client.form()
        is_form_same = form is None or _is_as_stored(form, source, recipe)
    except StaleRecipeError:
        is_form_same = False
    except FetchError as error:
        return CheckResult("down", error.reason, error.detail)
    try:
        sample, page = await client.check_samples(with_paging=True)
    except StaleRecipeError as error:
        return CheckResult("stale", error.reason, error.detail)
    except FetchError as error:
        is_stale = error.reason in _BAD_REQUEST or (error.reason in _REFUSED and not is_form_same)
        is_stale |= recipe.request.kind == "endpoint" and error.reason in _WANTS_TOKEN
        return CheckResult("stale" if is_stale else "down", error.reason, error.detail)
    today = sample.model_copy(update={"total": page.total})
    if sample.filled or len(page.records) > 1:
        today = freshness.with_records(today, page.records)
    kept = tuple(today if each is sample else each for each in recipe.samples)
    renewed = recipe.model_copy(update={"samples": kept})
    hits = tuple(hit_change(sample, page.total))
    if not is_form_same:
        return CheckResult(
            "outdated", "form_changed", "its form has changed or moved", recipe, hits
        )
    if _show_something_new(recipe, sample, page):
        return CheckResult("outdated", "layout_changed", "its records have changed", recipe, hits)
    return CheckResult("sound", recipe=renewed, changes=hits)


def _is_as_stored(form: Form, source: Source, recipe: Recipe) -> bool:
    request = recipe.request
    if _outline(describe_fields(form, {})) != _outline(source.fields):
        return False
    if request.renew == "never":
        hidden = {control.name for control in form.controls if control.type == "hidden"}
        sent = [pair for pair in entries(form, {}, None) if pair[0] in hidden]
        if sent != [pair for pair in request.entries if pair[0] in hidden]:
            return False
    return form.encoding == request.encoding and is_same_form(request, form, [])


def _outline(fields: Sequence[Mapping[str, Any]]) -> list[tuple[object, ...]]:
    shown = (f for f in fields if f["type"] != "hidden" and not looks_random(f["name"]))
    return [(f["name"], f["type"], f["label"], f.get("options")) for f in shown]


def _show_something_new(recipe: Recipe, sample: Sample, page: ResultPage) -> bool:
    urls = [record.url or "" for record in page.records]
    if recipe.record_prefix and not any(freshness.is_record_address(recipe, url) for url in urls):
        return True
    usual = {name for name, share in freshness.filled_shares(page.records).items() if share > 0.5}
    has_gained = len(page.records) > 1 and bool(usual - shown_fields(recipe))
    has_lost_count = sample.total is not None and page.total is None and page.has_next
    return has_gained or has_lost_count or freshness.have_other_values(sample, page.records)
