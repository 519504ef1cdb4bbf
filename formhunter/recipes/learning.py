"""From a form's probes to its recipe, checked on a probe that it was not learned from."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from formhunter.common.text import mentions, text_key, words
from formhunter.filling import Meaning, Query, field_meanings
from formhunter.filling.controls import changeable
from formhunter.forms import Form, read_forms
from formhunter.page import Page
from formhunter.prequery.judge import Decision
from formhunter.recipes.evidence import ColumnEvidence
from formhunter.recipes.freshness import (
    TITLES_KEPT,
    declared_error,
    echo_lines,
    headings_of,
    own_page_record,
    titles_of,
    with_records,
)
from formhunter.recipes.layouts import (
    GOOD_AGREEMENT,
    Example,
    agreement,
    learn_layouts,
    learn_total,
)
from formhunter.recipes.model import (
    MAX_OPTIONS,
    Choice,
    EmptyAnswer,
    FormRequest,
    Layout,
    Recipe,
    RecipeField,
    Request,
    Sample,
    StaleRecipeError,
)
from formhunter.recipes.paging.learning import paging_of
from formhunter.recipes.paging.model import Paging
from formhunter.recipes.paging.pager import Pager
from formhunter.recipes.reading import count_wording, read_by_layouts
from formhunter.recipes.requests import Values, is_same_form, path_of
from formhunter.recipes.result_page import annotated, hits_of, read_listed
from formhunter.results import ProbeSet
from formhunter.results.attributes import Column, Known, learn_columns
from formhunter.results.extra_rows import (
    counted_titles,
    pinned_titles,
    promoted_rows,
    sold_titles,
    with_rows,
)
from formhunter.results.model import Answer, Probe, ResultPage
from formhunter.results.records.hit_count import read_statements
from formhunter.results.records.paging import is_pager_caption
from formhunter.results.records.tree import tree_of
from formhunter.results.shown_records import matching_share
from formhunter.results.stand_ins import masked
from formhunter.results.topic import topic_of_records
from formhunter.topics import Topic, bundled_topics

_MAX_SAMPLES = 4


@dataclass(frozen=True, slots=True)
class RecipeInput:
    """What a recipe is learned from."""

    form: Form | None
    decision: Decision | None
    request: Request
    probe_set: ProbeSet
    queries: Sequence[Query]
    """One for each probe."""
    topic: Topic | None
    """What its records are about."""
    columns: tuple[Column, ...] = ()
    """If known already; otherwise they are learned."""
    fields: tuple[RecipeField, ...] = ()
    """Of a search that has no form."""
    paging: Paging | None = None
    """If the answers alone do not show it."""
    evidence: ColumnEvidence | None = None
    """What names the columns. By default, what the probe set shows."""


def learn_recipe(recipe_input: RecipeInput) -> tuple[Recipe | None, dict[str, Any]]:
    """The recipe, unless it fails its check, and the evidence of that check."""
    fruitful = recipe_input.probe_set.fruitful
    if not fruitful:
        return None, {"check": "failed"}
    evidence: dict[str, Any] = {}
    columns, known = _columns(recipe_input)
    # The fullest answers teach the most. One with a layout of its own cannot be spared either.
    for held in sorted(fruitful, key=_spare_rank):
        taught = [probe for probe in fruitful if probe.answer.query != held.answer.query]
        recipe, listed = _recipe(recipe_input, taught or fruitful, columns)
        score = _score(recipe, held, listed[fruitful.index(held)]) if answers_queries(recipe) else 0
        passed = score >= GOOD_AGREEMENT
        evidence = {
            "check": "failed" if not passed else "passed" if taught else "no_other_query",
            "learned_from": [probe.answer.query for probe in taught or fruitful],
            "checked_on": held.answer.query if taught else None,
            "agreement": round(score, 2),
        }
        if proven := {name for each in known.values() for name in each}:
            evidence["proven_columns"] = [c.name for c in recipe.columns if c.name in proven]
        if passed:
            return recipe.model_copy(update={"checked": bool(taught)}), evidence
    return None, evidence


def answers_queries(recipe: Recipe) -> bool:
    """Whether the samples are answers, and not a part of the page that every query gets.

    Agreement cannot tell, since it compares the recipe with the record finder that taught it.
    """
    samples = [each for each in recipe.samples if each.titles]
    blind = [each for each in samples if not mentions(" ".join(each.titles), each.words)]
    is_constant = (
        len(blind) == len(samples)
        and len({each.words for each in blind}) > 1
        and len({(each.titles, each.total) for each in blind}) == 1
    )
    return not is_constant and not any(
        len(each.titles) > 1 and not each.matching and all(map(is_pager_caption, each.titles))
        for each in blind
    )


def column_evidence(recipe_input: RecipeInput) -> ColumnEvidence | None:
    """The evidence for the names of the columns. None if there is no topic to give names."""
    probe_set, topic = recipe_input.probe_set, recipe_input.topic
    if topic is None or recipe_input.columns:
        return None
    pairs = zip(recipe_input.queries, probe_set.probes, strict=True)
    asked = [(q, probe) for q, probe in pairs if any(probe is each for each in probe_set.fruitful)]
    return ColumnEvidence(asked, _fields(recipe_input, topic), topic)


def _columns(recipe_input: RecipeInput) -> tuple[tuple[Column, ...], Known]:
    """The columns, and the values that prove some. All lists teach them, held out or not."""
    probe_set, evidence = recipe_input.probe_set, recipe_input.evidence
    if recipe_input.columns:
        return recipe_input.columns, {}
    if evidence is None or evidence.topic != recipe_input.topic:
        evidence = column_evidence(recipe_input)
        evidence = evidence and evidence.with_known(probe_set.record_pages, {})
    if evidence:
        return evidence.columns, evidence.proven
    lists = [(p.answer.page, p.result_page) for p in probe_set.fruitful if p.result_page.is_list]
    return learn_columns(lists, None), {}


def _spare_rank(probe: Probe) -> tuple[bool, int]:
    """A probe's sort key. Short lists are the first to be held out, and record pages the last."""
    return probe.result_page.is_record_page, len(probe.result_page.records)


def _listed(recipe: Recipe, answer: Answer) -> ResultPage | None:
    """All the rows that the recipe reads in an answer. None if its layout is not the recipe's."""
    try:
        return read_listed(recipe, answer, recipe.layouts)
    except StaleRecipeError:
        return None


def _score(recipe: Recipe, probe: Probe, listed: ResultPage | None) -> float:
    if listed is None:
        return 0
    if not probe.result_page.is_list:
        return float(own_page_record(recipe, probe.answer, listed) is not None)
    # The record finder leaves out some of the rows that are no hits, and the recipe others.
    unpaid = set(range(len(listed.records))) - promoted_rows(listed)
    readings = listed, hits_of(recipe, probe.answer, listed), with_rows(listed, unpaid)
    return max(agreement(each.records, probe.result_page.records) for each in readings)


def _recipe(
    recipe_input: RecipeInput, taught: Sequence[Probe], columns: tuple[Column, ...]
) -> tuple[Recipe, list[ResultPage | None]]:
    """The recipe that these probes teach, and what it lists in each fruitful probe's answer."""
    probe_set = recipe_input.probe_set
    fruitful = probe_set.fruitful
    asked = dict(zip(map(id, probe_set.probes), recipe_input.queries, strict=True))
    lists = [probe for probe in taught if probe.result_page.is_list]
    examples = [
        Example(probe.answer.page, probe.answer.query or "", probe.result_page) for probe in lists
    ]
    controls = [probe for probe in probe_set.controls if probe.kind != "error"]
    layouts = learn_layouts(examples, [probe.answer.page for probe in controls])
    main = asked[id(fruitful[0])]
    request = recipe_input.request
    if isinstance(request, FormRequest):
        in_answers = bool(examples) and all(
            any(is_same_form(request, form, [main.field]) for form in read_forms(example.page))
            for example in examples
        )
        request = request.model_copy(update={"in_answers": in_answers})
    samples = [_sample(asked[id(each)].values, asked[id(each)].words, each) for each in fruitful]
    nothing = _read_control(layouts, controls[0].answer) if controls else None
    recipe = Recipe(
        request=request,
        fields=_fields(recipe_input),
        query_field=main.field,
        base_values={name: value for name, value in main.values.items() if name != main.field},
        layouts=layouts,
        columns=columns,
        total=learn_total(examples),
        record_prefix=_record_prefix(taught),
        page_headings=_page_headings([*controls, *lists]),
        paging=recipe_input.paging or paging_of(examples, recipe_input.request),
        empty=_empty(*nothing, examples) if nothing else EmptyAnswer(),
        other_counts=_other_counts(*nothing) if nothing else (),
        empty_error=declared_error(controls[0].answer) if controls else None,
        samples=tuple(samples[:1]),
    )
    listed = [_listed(recipe, probe.answer) for probe in fruitful]
    recipe = recipe.model_copy(update=_extra_rows(fruitful, listed, nothing))
    samples = [_as_read(recipe, *each) for each in zip(samples, fruitful, listed, strict=True)]
    return recipe.model_copy(update={"samples": _kept(samples)}), listed


def finish_recipe(
    recipe: Recipe, values: Values, typed: str, probe: Probe, nothing: Page | None
) -> Recipe | None:
    """A recipe that has seen only lone hits, with what its first list teaches. None if that fails.

    `nothing` is the source's answer to nonsense.
    """
    page, found = probe.answer.page, probe.result_page
    examples = [Example(page, typed, found)]
    layouts = learn_layouts(examples, [nothing] if nothing else [])
    name = topic_of_records(bundled_topics(), found.records, [page], queries=[typed]).name
    topic = next((each for each in bundled_topics() if each.name == name), None)
    columns = learn_columns([(page, found)], topic)
    changes = {
        "layouts": (*layouts, *(each for each in recipe.layouts if each not in layouts))[:4],
        "columns": columns if topic or not recipe.columns else recipe.columns,
        "total": learn_total(examples) or recipe.total,
        "paging": recipe.paging if recipe.paging.by else paging_of(examples, recipe.request),
        "record_prefix": recipe.record_prefix and _record_prefix([probe]),
    }
    finished = recipe.model_copy(update=changes)
    listed = _listed(finished, probe.answer)
    if _score(finished, probe, listed) < GOOD_AGREEMENT:
        return None
    # The fields of the earlier samples were read by other columns.
    earlier = [each.model_copy(update={"records": (), "filled": {}}) for each in recipe.samples]
    sample = _as_read(finished, _sample(values, typed, probe), probe, listed)
    finished = finished.model_copy(update={"samples": _kept([sample, *earlier])})
    return finished if answers_queries(finished) else None


def _read_control(layouts: Sequence[Layout], answer: Answer) -> tuple[Answer, ResultPage]:
    try:
        return answer, read_by_layouts(answer.page, layouts, query=answer.query or "")
    except StaleRecipeError:
        return answer, read_by_layouts(answer.page, (), query=answer.query or "")


def _other_counts(control: Answer, listed: ResultPage) -> tuple[str, ...]:
    """The wording of the counts that an answer states although it has no hits."""
    query = control.query or ""
    counts = () if listed.records else read_statements(listed.frame, query).counts
    wordings = (count_wording(listed.frame, each, query) for each in counts if each.value)
    return tuple(dict.fromkeys(wordings))[:20]


def _extra_rows(
    fruitful: Sequence[Probe],
    readings: Sequence[ResultPage | None],
    nothing: tuple[Answer, ResultPage] | None,
) -> dict[str, tuple[str, ...]]:
    """The recipe's keys for the rows that its answers list besides hits."""
    lists = [
        (probe.answer.query or "", listed)
        for probe, listed in zip(fruitful, readings, strict=True)
        if listed and listed.records
    ]
    answers = [(query, listed.records) for query, listed in lists]
    if nothing and nothing[1].records and len(lists) == 1:
        answers.append((nothing[0].query or "", nothing[1].records))
    pinned = pinned_titles(answers)
    pinned -= counted_titles([listed for _, listed in lists], pinned)
    sold = sold_titles(lists)
    return {"pinned": tuple(sorted(pinned - sold)), "sold": tuple(sorted(sold))}


def _fields(recipe_input: RecipeInput, topic: Topic | None = None) -> tuple[RecipeField, ...]:
    if recipe_input.form is None or recipe_input.decision is None:
        return recipe_input.fields
    meanings = field_meanings(
        recipe_input.form, recipe_input.decision, topic or recipe_input.probe_set.topics[0]
    )
    return tuple(
        RecipeField(
            name=control.name,
            type=control.type,
            label=control.label,
            options=tuple(
                Choice(value=option.value, label=option.label)
                for option in control.options[:MAX_OPTIONS]
            ),
            meaning=meanings.get(control.name, Meaning()),
        )
        for control in changeable(recipe_input.form, recipe_input.decision)
    )


def _sample(values: Values, typed: str, probe: Probe) -> Sample:
    records = probe.result_page.records
    return Sample(
        values=dict(values),
        words=typed,
        total=probe.result_page.total,
        titles=tuple(record.title for record in records[:TITLES_KEPT]),
        matching=round(matching_share(records, typed), 2),
    )


def _as_read(recipe: Recipe, sample: Sample, probe: Probe, listed: ResultPage | None) -> Sample:
    """The sample with the records as the recipe reads them, to compare later ones with."""
    if not (listed and probe.result_page.is_list):
        return sample
    page, result_page = probe.answer.page, hits_of(recipe, probe.answer, listed)
    if not result_page.records:
        return sample
    pager = Pager(recipe, page, result_page)
    pager.take(len(result_page.records), result_page.total)
    step = pager.next(probe.answer, result_page)
    has_next = bool(step and (step.url or step.values))
    sample = with_records(sample, annotated(recipe, page, result_page))
    matching = round(matching_share(result_page.records, sample.words), 2)
    return sample.model_copy(
        update={"has_next": has_next, "total": result_page.total, "matching": matching}
    )


def _kept(samples: Sequence[Sample]) -> tuple[Sample, ...]:
    """The samples to store: the best, and one with a next page if there is any."""
    ranked = sorted(samples, key=_sample_rank)
    kept = ranked[:_MAX_SAMPLES]
    if not any(sample.has_next for sample in kept):
        kept += [sample for sample in ranked if sample.has_next][:1]
    return tuple(kept)


def _sample_rank(sample: Sample) -> tuple[bool, float]:
    """A sample's sort key. A narrow query with a list shows best that queries are still read."""
    return len(sample.titles) < 2, sample.total or math.inf


def _record_prefix(probes: Sequence[Probe]) -> str | None:
    paths = [path_of(record.url or "") for probe in probes for record in probe.result_page.records]
    # Only the first folder: those below it may be what these few records happen to share.
    folder = paths[0][1:].partition("/")[0]
    prefix = f"/{folder}/"
    is_shared = all(path.startswith(prefix) for path in paths)
    holds_lists = any(
        path_of(probe.answer.page.url).startswith(prefix)
        for probe in probes
        if probe.result_page.is_list
    )
    return prefix if is_shared and not holds_lists and not any(map(str.isdigit, folder)) else None


def _page_headings(probes: Sequence[Probe]) -> tuple[str, ...]:
    known: dict[str, None] = {}
    for probe in probes:
        titles = {record.title for record in probe.result_page.records}
        shown = (heading for heading in headings_of(probe.answer.page) if heading not in titles)
        known |= dict.fromkeys(masked(heading, probe.answer.query or "") for heading in shown)
    return tuple(known)[:20]


def _empty(control: Answer, result_page: ResultPage, examples: Collection[Example]) -> EmptyAnswer:
    query = control.query or ""
    frames = " | ".join(text_key(tree_of(example.page.root).text) for example in examples)
    statements = read_statements(result_page.frame, query)
    places = [*statements.denials, *(c.offset for c in statements.counts if not c.value)]
    lines = (" ".join(words(result_page.frame[at:].partition("\n")[0])) for at in places)
    notices = (max(line.split(text_key(query) or "|"), key=len).strip() for line in lines)
    return EmptyAnswer(
        status=control.status,
        says=next((text for text in notices if text and f" {text} " not in f" {frames} "), None),
        echo=next(iter(echo_lines(result_page, query)), None),
        size=len(result_page.frame),
        titles=tuple(titles_of(result_page)[:TITLES_KEPT]),
    )
