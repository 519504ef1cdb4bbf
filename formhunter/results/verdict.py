"""The verdict on a form and the topic of its records, from all of its probes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import exp

from formhunter.common.redaction import public_url
from formhunter.common.text import name_words, words
from formhunter.common.urls import site_of
from formhunter.common.word_lists import phrases
from formhunter.page import Page
from formhunter.results.failures import without_query
from formhunter.results.hits import destination_site, largest_link_group, local_part
from formhunter.results.model import Finding, Record
from formhunter.results.outline import outline_of
from formhunter.results.probe_set import ProbeSet, best_match, records_change, same_records
from formhunter.results.reading import Study, study_answer
from formhunter.results.record_pages import attributes_of, weigh_record_page
from formhunter.results.rules import MAX_DOMAINS, Rules, surface_rule
from formhunter.results.signals import schema_types, telling_fields
from formhunter.topics import topic_of

MAX_RECORD_PAGES = 2
MAX_SURFACE_SAMPLE = 10
_SETTLED = 1.5
"""A score this far from 0 needs no record's page."""
# A small crawl sees few of a site's addresses, and shops link to their products too.
_SURFACE_WEIGHTS = {True: 0.2, False: -0.5}
_FORM_FIELDS_WEIGHT = 1.0
_ADDRESS = re.compile(r"https?://[\w.:-]+/\S*")
_NO_RULES = Rules(domains=0, widgets=(), labels=(), is_table=False)


def judge_probes(probe_set: ProbeSet) -> Finding:
    signals = _signals(probe_set)
    finding = judge_unproven(probe_set) or _judge_results(probe_set, sum(signals.values()))
    return replace(finding, evidence=_evidence(probe_set, signals))


def record_pages_wanted(probe_set: ProbeSet) -> list[str]:
    """The records' pages that are worth a request: none if verdict and topic are settled."""
    if probe_set.record_pages or judge_unproven(probe_set):
        return []
    score = sum(_signals(probe_set).values())
    finding = _judge_results(probe_set, score)
    if finding.verdict == "search_engine" or finding.reason == "site_listing":
        return []
    if score <= -_SETTLED or (score >= _SETTLED and (finding.topic or not probe_set.topics)):
        return []
    sites = {site_of(study.answer.page.url) for study in probe_set.fruitful}
    seen = {study.answer.page.url for study in probe_set.studies}
    links = largest_link_group(url for url in _links(probe_set) if site_of(url) in sites)
    return [url for url in links if url not in seen][:MAX_RECORD_PAGES]


def surface_sample(probe_set: ProbeSet) -> list[str]:
    """The addresses that `judge_trial` will look up in `trial.surface`."""
    return largest_link_group(map(public_url, _links(probe_set)))[:MAX_SURFACE_SAMPLE]


def _judge_results(probe_set: ProbeSet, score: float) -> Finding:
    studies = probe_set.fruitful
    engines = sum(_say(s) for s in studies if s.reading.kind == "search_engine")
    if (agreement := engines / sum(map(_say, studies))) >= 0.5:
        return Finding("search_engine", "many_domains", round(0.5 + 0.45 * agreement, 2))
    # A short answer cannot span many domains, but several of them can.
    page_url = studies[0].answer.page.url
    if score <= 0 and len({destination_site(r, page_url) for r in probe_set.records}) > MAX_DOMAINS:
        return Finding("search_engine", "many_domains", 0.75)
    confidence = round(min(1 / (1 + exp(-abs(score))), 0.99), 2)
    if score > -_SETTLED and all(map(is_administrative, studies)):
        return Finding("site_search", "site_listing", 0.8)
    if score <= 0:
        return Finding("site_search", "site_pages", confidence)
    return Finding("deep_web", "structured_records", confidence, topic_of_probes(probe_set))


def _say(study: Study) -> int:
    """An answer's weight among the others: a short list shows little of a pattern."""
    return min(len(study.reading.records), 5)


def _signals(probe_set: ProbeSet) -> dict[str, float]:
    signals: dict[str, float] = {}
    whole = sum(map(_say, probe_set.fruitful))
    for study in probe_set.fruitful:
        for name, weight in study.signals.items():
            signals[name] = signals.get(name, 0.0) + weight * _say(study) / whole
    if probe_set.fruitful and telling_fields(probe_set.form_labels, probe_set.topics):
        signals["form_fields"] = _FORM_FIELDS_WEIGHT
    if probe_set.record_pages:
        weights = [weigh_record_page(page) for page in probe_set.record_pages]
        signals["record_pages"] = sum(weights) / len(weights)
    hidden = surface_rule(surface_sample(probe_set), probe_set.surface)["holds"]
    if isinstance(hidden, bool):
        signals["surface"] = _SURFACE_WEIGHTS[hidden]
    return {name: round(weight, 2) for name, weight in signals.items() if abs(weight) >= 0.01}


def _links(probe_set: ProbeSet) -> list[str]:
    return [record.url for record in probe_set.records if record.url]


def _evidence(probe_set: ProbeSet, signals: dict[str, float]) -> dict[str, object]:
    listed = [study for study in probe_set.fruitful if study.rules]
    fullest = max(listed, key=lambda study: len(study.reading.records), default=None)
    rules = ((fullest and fullest.rules) or _NO_RULES).evidence()
    rules["5_not_in_surface_index"] = surface_rule(surface_sample(probe_set), probe_set.surface)
    return {
        "rules": rules,
        "signals": signals,
        "score": round(sum(signals.values()), 2),
        "records_match_query": round(best_match(probe_set.fruitful), 2),
        "records_change_with_query": records_change(
            probe_set.studies if probe_set.fruitful else ()
        ),
        "probes": [
            _summary(study, is_control=probe.is_control)
            for study, probe in zip(probe_set.studies, probe_set.probes, strict=True)
        ],
    }


def _summary(study: Study, *, is_control: bool) -> dict[str, object]:
    records = study.reading.records
    return {
        "query": study.answer.query,
        "control": is_control,
        "status": study.answer.status,
        "kind": study.reading.kind,
        "total": study.reading.total,
        "records": len(records),
        "titles": [_public_title(record.title) for record in records[:3]],
    }


def _public_title(title: str) -> str:
    """A page without a title is listed by its address, which may hold a token."""
    return _ADDRESS.sub(lambda address: public_url(address[0]), title)[:120]


_DEAD = ("not_found", "server_error", "error_page")
_UNVERIFIED_REASONS = {
    "bot_wall": "blocked",
    "blocked": "blocked",
    "login_wall": "login_required",
    "script_shell": "needs_browser",
    "says_empty": "no_results",
    "unavailable": "unavailable",
    "rejected": "query_rejected",
}
_IGNORES_QUERY = Finding("not_search", "ignores_query", 0.9)
_CONTENT = 300
"""More text than this, menus aside, is more than the frame of an empty list."""


def unverified(reason: str) -> Finding:
    return Finding("unverified", reason, 0.0)


def judge_unproven(probe_set: ProbeSet) -> Finding | None:
    """None if some of the answers are the results of a search."""
    if not probe_set.queries:
        return unverified("not_probed")
    if not probe_set.fruitful:
        return _judge_fruitless(probe_set)
    if any(_is_empty(study) for study in probe_set.studies):
        return None  # it finds something for one query and nothing for another
    answered = [study for study in probe_set.studies if study.reading.records]
    changes = records_change(answered)
    matches = best_match(probe_set.fruitful) >= 0.5
    if changes is False and not matches:
        return _IGNORES_QUERY
    totals = {study.reading.total for study in answered}
    if matches or (changes and len(totals) > 1):
        return None
    # An option's label need not appear in its records. Typed words should, unless the list
    # is shuffled or only sorted anew.
    if changes and not probe_set.controls and totals == {None} and not _share_records(answered):
        return None
    return unverified("unrelated_results")


def _judge_fruitless(probe_set: ProbeSet) -> Finding:
    causes = [study.cause for study in probe_set.studies]
    if all(cause in _DEAD for cause in causes):
        return _judge_dead(causes)
    for cause, reason in _UNVERIFIED_REASONS.items():
        # A script's empty container beside "nothing found" proves nothing.
        if cause in causes and not (cause == "script_shell" and "says_empty" in causes):
            failing = all(study.cause in _DEAD for study in probe_set.queries)
            return unverified("query_failed" if failing else reason)
    if any(cause in _DEAD for cause in causes):
        return unverified("query_failed")
    if len({study.answer.query for study in probe_set.studies}) > 1 and _is_unmoved(probe_set):
        return _IGNORES_QUERY
    return unverified("no_results")


def _judge_dead(causes: Sequence[str | None]) -> Finding:
    if causes == ["server_error"]:
        return unverified("query_failed")  # once is not persistent
    reason = max(_DEAD, key=causes.count)
    return Finding("broken", reason, 0.95 if len(causes) > 1 else 0.8)


def _is_empty(study: Study) -> bool:
    return study.reading.kind == "no_results"


def _share_records(studies: Sequence[Study]) -> bool:
    titles = [{record.title for record in study.reading.records} for study in studies]
    return len(set.intersection(*titles)) > min(map(len, titles)) / 2


def _is_unmoved(probe_set: ProbeSet) -> bool:
    """Whether every query got one page, which is neither empty nor a fallback for no hits."""
    # Read against each other, records that never change pass for the site's template.
    answers = [replace(study.answer, query=None) for study in probe_set.studies]
    alone = [study_answer(answer, (), probe_set.topics) for answer in answers]
    if all(same_records(study, alone[0]) for study in alone):
        return not any(_echoes_query(study) for study in probe_set.controls)
    texts = {_text(study.answer.page) for study in probe_set.studies}
    return texts == {_text(probe_set.form_page)} and len(texts.pop()) > _CONTENT


def _echoes_query(study: Study) -> bool:
    return bool(study.answer.query and study.answer.query in _text(study.answer.page))


def _text(page: Page) -> str:
    return outline_of(page).text


_NAMESPACE = re.compile(r"[/=](\w+):\w")


def is_administrative(study: Study) -> bool:
    answer = study.answer
    if "offers" in study.signals and "typed_attributes" in study.signals:
        return False
    namespaces = " ".join(_NAMESPACE.findall(local_part(answer.page.url)))
    if phrases("verdicts", "administration", "namespaces").find(namespaces):
        return True
    headings = without_query(" | ".join(outline_of(answer.page).headings), answer.query)
    if phrases("verdicts", "administration", "headings").find(headings):
        return True
    accounts = phrases("verdicts", "administration", "links")
    records = study.reading.records
    own = sum(bool(accounts.find(local_part(record.url or ""))) for record in records)
    return own > 0.8 * len(records) and "typed_attributes" not in study.signals


_SOME_SUPPORT = 0.2


def topic_of_probes(probe_set: ProbeSet) -> str | None:
    grounds = tuple(
        map(
            tuple,
            (probe_set.probes, probe_set.topics, probe_set.record_pages, probe_set.form_labels),
        )
    )
    if not probe_set.matched or probe_set.matched[0][0] != grounds:
        probe_set.matched[:] = [(grounds, _match_topic(probe_set))]
    return probe_set.matched[0][1]


def _match_topic(probe_set: ProbeSet) -> str | None:
    records = probe_set.records
    pages = [*(study.answer.page for study in probe_set.fruitful), *probe_set.record_pages]
    own_pages = [*probe_set.record_pages, *_single_hit_pages(probe_set)]
    sheets = [attributes_of(outline_of(page)) for page in own_pages]
    attributes = [*(record.fields for record in records), *sheets]
    headings = list(dict.fromkeys(name for each in attributes for name in each))
    type_labels = [name for name in headings if phrases("verdicts", "records", "types").find(name)]
    names = _names_in_addresses(records)
    match = partial(
        topic_of,
        probe_set.topics,
        record_texts=[record.text for record in records],
        context_texts=[page.visible_text for page in pages],
        queries=[study.answer.query for study in probe_set.fruitful if study.answer.query],
    )
    labels = [*probe_set.form_labels, *headings]
    # "Type: Book" declares what a record is, as structured data does.
    types = [name for page in pages for name in schema_types(page)]
    types += [str(each[label]) for each in sheets for label in type_labels if label in each]
    shown = match(headings=labels, schema_types=types)
    if shown.name or not names:
        return shown.name
    # So may `/book/7`, but a hotel's rooms have such addresses too: the records must agree.
    types += [name.removesuffix("s") for name in names]
    name = match(headings=[*names, *labels], schema_types=types).name
    return name if name and shown.scores[name] >= _SOME_SUPPORT else None


def _single_hit_pages(probe_set: ProbeSet) -> list[Page]:
    return [study.answer.page for study in probe_set.fruitful if study.rules is None]


def _names_in_addresses(records: Sequence[Record]) -> list[str]:
    """The words that most records have in their address, but not in their title."""
    counts: Counter[str] = Counter()
    for record in records:
        path = local_part(record.url or "").partition("?")[0]
        counts.update(set(name_words(path)) - set(words(record.title)))
    return sorted(word for word, count in counts.items() if count > max(0.8 * len(records), 1))
