"""The verdict on a form, from all of its answers."""

import re
from dataclasses import replace
from math import exp

from formhunter.forms import public_url
from formhunter.results.administration import is_administrative
from formhunter.results.links import destination_site, largest_link_group
from formhunter.results.model import Finding
from formhunter.results.reading import Study
from formhunter.results.record_pages import weigh_record_page
from formhunter.results.rules import MAX_DOMAINS, Rules, surface_rule
from formhunter.results.signals import telling_fields
from formhunter.results.subject import topic_of_trial
from formhunter.results.trial import Trial, best_match, records_change
from formhunter.results.unproven import judge_unproven
from formhunter.urls import site_of

MAX_RECORD_PAGES = 2
MAX_SURFACE_SAMPLE = 10
_SETTLED = 1.5
"""A score this far from 0 needs no record's page."""
# A small crawl sees few of a site's addresses, and shops link to their products too.
_SURFACE_WEIGHTS = {True: 0.2, False: -0.5}
_FORM_FIELDS_WEIGHT = 1.0
_ADDRESS = re.compile(r"https?://[\w.:-]+/\S*")
_NO_RULES = Rules(domains=0, widgets=(), labels=(), is_table=False)


def judge_trial(trial: Trial) -> Finding:
    signals = _signals(trial)
    finding = judge_unproven(trial) or _judge_results(trial, sum(signals.values()))
    return replace(finding, evidence=_evidence(trial, signals))


def record_pages_wanted(trial: Trial) -> list[str]:
    """The records' pages that are worth a request: none if verdict and topic are settled."""
    if trial.record_pages or judge_unproven(trial):
        return []
    score = sum(_signals(trial).values())
    finding = _judge_results(trial, score)
    if finding.verdict == "search_engine" or finding.reason == "site_listing":
        return []
    if score <= -_SETTLED or (score >= _SETTLED and (finding.topic or not trial.topics)):
        return []
    sites = {site_of(study.answer.page.url) for study in trial.fruitful}
    seen = {study.answer.page.url for study in trial.studies}
    links = largest_link_group(url for url in _links(trial) if site_of(url) in sites)
    return [url for url in links if url not in seen][:MAX_RECORD_PAGES]


def surface_sample(trial: Trial) -> list[str]:
    """The addresses that `judge_trial` will look up in `trial.surface`."""
    return largest_link_group(map(public_url, _links(trial)))[:MAX_SURFACE_SAMPLE]


def _judge_results(trial: Trial, score: float) -> Finding:
    studies = trial.fruitful
    engines = sum(_say(s) for s in studies if s.reading.kind == "search_engine")
    if (agreement := engines / sum(map(_say, studies))) >= 0.5:
        return Finding("search_engine", "many_domains", round(0.5 + 0.45 * agreement, 2))
    # A short answer cannot span many domains, but several of them can.
    page_url = studies[0].answer.page.url
    if score <= 0 and len({destination_site(r, page_url) for r in trial.records}) > MAX_DOMAINS:
        return Finding("search_engine", "many_domains", 0.75)
    confidence = round(min(1 / (1 + exp(-abs(score))), 0.99), 2)
    if score > -_SETTLED and all(map(is_administrative, studies)):
        return Finding("site_search", "site_listing", 0.8)
    if score <= 0:
        return Finding("site_search", "site_pages", confidence)
    return Finding("deep_web", "structured_records", confidence, topic_of_trial(trial))


def _say(study: Study) -> int:
    """An answer's weight among the others: a short list shows little of a pattern."""
    return min(len(study.reading.records), 5)


def _signals(trial: Trial) -> dict[str, float]:
    signals: dict[str, float] = {}
    whole = sum(map(_say, trial.fruitful))
    for study in trial.fruitful:
        for name, weight in study.signals.items():
            signals[name] = signals.get(name, 0.0) + weight * _say(study) / whole
    if trial.fruitful and telling_fields(trial.form_labels, trial.topics):
        signals["form_fields"] = _FORM_FIELDS_WEIGHT
    if trial.record_pages:
        weights = [weigh_record_page(page) for page in trial.record_pages]
        signals["record_pages"] = sum(weights) / len(weights)
    hidden = surface_rule(surface_sample(trial), trial.surface)["holds"]
    if isinstance(hidden, bool):
        signals["surface"] = _SURFACE_WEIGHTS[hidden]
    return {name: round(weight, 2) for name, weight in signals.items() if abs(weight) >= 0.01}


def _links(trial: Trial) -> list[str]:
    return [record.url for record in trial.records if record.url]


def _evidence(trial: Trial, signals: dict[str, float]) -> dict[str, object]:
    listed = [study for study in trial.fruitful if study.rules]
    fullest = max(listed, key=lambda study: len(study.reading.records), default=None)
    rules = ((fullest and fullest.rules) or _NO_RULES).evidence()
    rules["5_not_in_surface_index"] = surface_rule(surface_sample(trial), trial.surface)
    return {
        "rules": rules,
        "signals": signals,
        "score": round(sum(signals.values()), 2),
        "records_match_query": round(best_match(trial.fruitful), 2),
        "records_change_with_query": records_change(trial.studies if trial.fruitful else ()),
        "probes": [
            _summary(study, is_control=probe.is_control)
            for study, probe in zip(trial.studies, trial.probes, strict=True)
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
