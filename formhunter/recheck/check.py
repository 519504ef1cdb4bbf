"""The few requests that show whether a source is as it was: its form, a sample, its next page."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from formhunter.catalog import Source
from formhunter.common.redaction import looks_random
from formhunter.forms import Form, entries
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.prequery.describe import describe_fields
from formhunter.recheck.changes import Change, change, hit_change, shown_fields, without_proofs
from formhunter.recheck.known_records import (
    ENOUGH,
    at_usual_addresses,
    known_records,
    look_as_before,
    share_found,
)
from formhunter.recipes import Recipe, Sample, StaleRecipeError, freshness
from formhunter.recipes.requests import is_same_form
from formhunter.recipes.result_page import annotated
from formhunter.results.attributes import learn_columns
from formhunter.results.model import ResultPage
from formhunter.sources.client import GLANCE, SourceClient
from formhunter.sources.fetcher import Fetched
from formhunter.sources.record_reader import RecordReader
from formhunter.topics import Topic

_BAD_REQUEST = frozenset({"http_400", "http_419", "http_422"})
# An outage, unless the form has changed too: then the old request may be what it trips over.
_REFUSED = frozenset({"http_403", "http_500", "error_page", "moved", "offsite"})
_WANTS_TOKEN = frozenset({"http_401", "http_403"})
_SAMPLES_ASKED = 3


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
    gained: frozenset[str] = frozenset()
    """The fields that its records show, and its samples did not."""
    is_repair: bool = False
    """Whether the recipe takes the place of a stale one."""


RECORDS_GONE = CheckResult(
    "stale",
    "records_gone",
    "it no longer finds the records that it was known for; if it is a database, crawl it anew",
)


async def check(
    session: Session,
    source: Source,
    recipe: Recipe,
    topic: Topic | None = None,
    earlier: Sequence[Recipe] = (),
) -> CheckResult:
    """Check a source by its form, one sample and that sample's next page.

    `topic` and the `earlier` recipes tell of columns that `recipe` may lack.
    """
    client = SourceClient(session, recipe, is_trusted=True)
    try:
        form = await client.form()
        is_form_same = form is None or _is_as_stored(form, source, recipe)
        has_same_fields = form is None or _have_same_fields(
            describe_fields(form, {}), source.fields
        )
    except StaleRecipeError:
        is_form_same = has_same_fields = False
    except FetchError as error:
        return CheckResult("down", error.reason, error.detail)
    try:
        sample, page = await client.check_samples(with_paging=True)
        gained = _gained_fields(recipe, client.latest_sample, topic, earlier)
        today = await _pages_until_known(client, sample, page)
    except StaleRecipeError as error:
        return CheckResult("stale", error.reason, error.detail)
    except FetchError as error:
        is_stale = error.reason in _BAD_REQUEST or (error.reason in _REFUSED and not is_form_same)
        is_stale |= recipe.request.kind == "endpoint" and error.reason in _WANTS_TOKEN
        return CheckResult("stale" if is_stale else "down", error.reason, error.detail)
    changes = tuple(hit_change(sample, page.total))
    is_alike = look_as_before(recipe, {each.words: found.records for each, found in today})
    if not any(_has_known_records(recipe, *pair) for pair in today):
        # Records come and go, but only a site that is otherwise the same vouches for new ones.
        if not (is_alike and has_same_fields):
            return RECORDS_GONE
        changes += (change("records"),)
    works = CheckResult("outdated", None, None, without_proofs(client.recipe), changes, gained)
    if not is_form_same:
        return replace(works, reason="form_changed", detail="its form has changed or moved")
    if gained or _show_something_new(recipe, sample, page):
        return replace(works, reason="layout_changed", detail="its records have changed")
    renewed = _with_samples(client.recipe, today if is_alike else ())
    return replace(works, state="sound", recipe=without_proofs(renewed))


async def check_record_pages(
    session: Session, recipe: Recipe, topic: Topic | None, result: CheckResult
) -> tuple[CheckResult, Recipe]:
    """`result` with what record pages show of the template, and the recipe with one that fits."""
    client, outcome = SourceClient(session, recipe, is_trusted=True), None
    with suppress(FetchError):  # an outage shows nothing about the template
        outcome = await RecordReader(client, topic).repair()
    if outcome in (None, "fits"):
        return result, recipe
    changes = (*result.changes, change("record_page", None, outcome))
    result = replace(result, changes=changes, is_repair=result.is_repair or outcome == "learned")
    return result, recipe.model_copy(update={"record_page": client.recipe.record_page})


def _have_same_fields(one: Sequence[Mapping[str, Any]], other: Sequence[Mapping[str, Any]]) -> bool:
    """Whether two forms differ at most in their options, which follow a source's records."""
    return [each[:-1] for each in _outline(one)] == [each[:-1] for each in _outline(other)]


async def _pages_until_known(
    client: SourceClient, sample: Sample, page: ResultPage
) -> list[tuple[Sample, ResultPage]]:
    """This sample and others with their first pages, until one shows its known records."""
    today = [(sample, page)]
    for other in [each for each in client.recipe.samples if each != sample][: _SAMPLES_ASKED - 1]:
        if _has_known_records(client.recipe, *today[-1]):
            break
        with suppress(StaleRecipeError):
            today.append((other, await anext(client.walk(other.values, GLANCE))))
    return today


def _has_known_records(recipe: Recipe, sample: Sample, page: ResultPage) -> bool:
    return share_found(known_records(recipe, sample), page.records) >= ENOUGH


def _with_samples(recipe: Recipe, today: Sequence[tuple[Sample, ResultPage]]) -> Recipe:
    """The recipe with these samples as they are answered today."""
    samples = list(recipe.samples)
    for sample, page in today:
        if records := at_usual_addresses(recipe, page.records):
            renewed = sample.model_copy(update={"total": page.total})
            if sample.filled or len(records) > 1:
                renewed = freshness.with_records(renewed, records)
            samples[recipe.samples.index(sample)] = renewed
    return recipe.model_copy(update={"samples": tuple(samples)})


def _gained_fields(
    recipe: Recipe, fetched: Fetched, topic: Topic | None, earlier: Sequence[Recipe]
) -> frozenset[str]:
    """The new fields in a list, by the recipe's columns, earlier ones or freshly learned ones."""
    page, listed = fetched.answer.page, fetched.as_read
    if not listed.is_list:
        return frozenset()
    read = annotated(recipe, page, listed)
    gained = {name for name, share in freshness.filled_shares(read).items() if share > 0.5}
    names = {column.name for column in recipe.columns}
    for columns in (learn_columns([(page, listed)], topic), *(each.columns for each in earlier)):
        others = annotated(recipe.model_copy(update={"columns": columns}), page, listed)
        for name in {column.name for column in columns} - names:
            # A value that is read already has only been given another name.
            values = (
                other.fields[name]
                for record, other in zip(read, others, strict=True)
                if name in other.fields and other.fields[name] not in record.fields.values()
            )
            if len(list(values)) >= max(2, len(read) / 4):
                gained.add(name)
    return frozenset(gained - shown_fields(recipe) if len(read) > 1 else ())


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
    has_lost_count = sample.total is not None and page.total is None and page.has_next
    return has_lost_count or freshness.have_other_values(sample, page.records)
