"""The verdict on a form, from all of its probes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import exp

from formhunter.common.redaction import public_url
from formhunter.common.urls import site_of
from formhunter.common.word_lists import phrases
from formhunter.page import Page
from formhunter.results.failures import without_query
from formhunter.results.features import telling_fields
from formhunter.results.model import Finding, Probe
from formhunter.results.outline import outline_of
from formhunter.results.probe_set import ProbeSet, best_match, records_change, same_records
from formhunter.results.reading import read_probe
from formhunter.results.reasons import Reason, Verdict
from formhunter.results.record_pages import score_record_page
from formhunter.results.rules import MAX_DOMAINS, Rules, surface_rule
from formhunter.results.shown_records import destination_site, largest_link_group, local_part
from formhunter.results.stand_ins import makes_up_records
from formhunter.results.topic import topic_of_probes
from formhunter.results.weights import WEIGHTS

_MAX_RECORD_PAGES = 2
_MAX_SURFACE_SAMPLE = 10
_SETTLED = 1.5
"""A score this far from 0 needs no record page."""
_FULL_VOTE = 5
"""A list with fewer records shows little of a pattern, and counts for less among the others."""
_CONTENT = 300
"""More text than this, menus aside, is more than the frame of an empty list."""
_DEAD = (Reason.NOT_FOUND, Reason.SERVER_ERROR, Reason.ERROR_PAGE)
_REASONS_BY_CAUSE = {
    "bot_wall": Reason.BLOCKED,
    "blocked": Reason.BLOCKED,
    "login_wall": Reason.LOGIN_REQUIRED,
    "script_shell": Reason.NEEDS_BROWSER,
    "says_empty": Reason.NO_RESULTS,
    "unavailable": Reason.UNAVAILABLE,
    "rejected": Reason.QUERY_REJECTED,
    "unreadable": Reason.UNREADABLE,
}
"""The first cause that any probe has gives the reason."""
_IGNORES_QUERY = Finding(Verdict.NOT_SEARCH, Reason.IGNORES_QUERY, 0.9)
_NO_RULES = Rules(domains=0, widgets=(), labels=(), is_table=False)
_ADDRESS = re.compile(r"https?://[\w.:-]+/\S*")
_NAMESPACE = re.compile(r"[/=](\w+):\w")


def judge_probes(probe_set: ProbeSet, topic: str | None = None) -> Finding:
    """The verdict on a form, with its evidence and, for a source, its topic.

    `topic` is what an earlier finding on the same records and record pages has shown, if any.
    """
    features = _features(probe_set)
    finding = _judge_unproven(probe_set) or _judge_results(probe_set, sum(features.values()))
    topic = (topic or topic_of_probes(probe_set)) if finding.verdict == Verdict.DEEP_WEB else None
    return replace(finding, topic=topic, evidence=_evidence(probe_set, features))


def unverified(reason: str, **evidence: object) -> Finding:
    """The finding that we could not find out."""
    return Finding(Verdict.UNVERIFIED, reason, 0.0, evidence=evidence)


def record_pages_wanted(probe_set: ProbeSet, finding: Finding) -> list[str]:
    """The record pages that are worth a request: none if `finding` is settled, with its topic."""
    score, reason = sum(_features(probe_set).values()), finding.reason
    if probe_set.record_pages or reason not in (Reason.STRUCTURED_RECORDS, Reason.SITE_PAGES):
        return []
    if score <= -_SETTLED:
        return []
    if score >= _SETTLED and (not probe_set.topics or finding.topic):
        return []
    sites = {site_of(probe.answer.page.url) for probe in probe_set.fruitful}
    seen = {probe.answer.page.url for probe in probe_set.probes}
    links = largest_link_group(url for url in _links(probe_set) if site_of(url) in sites)
    return [url for url in links if url not in seen][:_MAX_RECORD_PAGES]


def surface_sample(probe_set: ProbeSet) -> list[str]:
    """The addresses that `judge_probes` will look up in `probe_set.surface`."""
    return largest_link_group(map(public_url, _links(probe_set)))[:_MAX_SURFACE_SAMPLE]


def depends_on_surface(probe_set: ProbeSet) -> bool:
    """Whether the verdict would differ if none, or all, of the sample were on the surface."""
    if not _links(probe_set) or _judge_unproven(probe_set):
        return False
    score = sum(part for name, part in _features(probe_set).items() if name != "surface")
    extremes = (score + WEIGHTS[name] for name in ("off_surface", "on_surface"))
    return len({_judge_results(probe_set, each).verdict for each in extremes}) > 1


def _judge_unproven(probe_set: ProbeSet) -> Finding | None:
    """The verdict on a form that has not shown itself to search; None if it has."""
    if not probe_set.queries:
        return unverified(Reason.NOT_PROBED)
    if not probe_set.fruitful:
        return _judge_fruitless(probe_set)
    if probe_set.is_list:
        return None
    if any(makes_up_records(each.result_page, each.answer.query) for each in probe_set.controls):
        return _IGNORES_QUERY
    if any(probe.kind == "no_results" for probe in probe_set.probes):
        return None  # it finds something for one query and nothing for another
    answered = [probe for probe in probe_set.probes if probe.result_page.records]
    changes = records_change(answered)
    matches = best_match(probe_set.fruitful) >= 0.5
    if changes is False and not matches:
        return _IGNORES_QUERY
    totals = {probe.result_page.total for probe in answered}
    if matches or (changes and len(totals) > 1):
        return None
    # An option's label need not appear in its records. Typed words should, unless the list
    # is shuffled or only sorted anew.
    if changes and not probe_set.controls and totals == {None} and not _share_records(answered):
        return None
    return unverified(Reason.UNRELATED_RESULTS)


def _judge_fruitless(probe_set: ProbeSet) -> Finding:
    causes = [probe.cause for probe in probe_set.probes]
    if causes == [Reason.SERVER_ERROR]:
        return unverified(Reason.QUERY_FAILED)  # once is not persistent
    if all(cause in _DEAD for cause in causes):
        confidence = 0.95 if len(causes) > 1 else 0.8
        return Finding(Verdict.BROKEN, max(_DEAD, key=causes.count), confidence)
    for cause, reason in _REASONS_BY_CAUSE.items():
        # A script's empty container beside "nothing found" proves nothing.
        if cause in causes and not (cause == "script_shell" and "says_empty" in causes):
            failing = all(probe.cause in _DEAD for probe in probe_set.queries)
            return unverified(Reason.QUERY_FAILED if failing else reason)
    if any(cause in _DEAD for cause in causes):
        return unverified(Reason.QUERY_FAILED)
    if len({probe.answer.query for probe in probe_set.probes}) > 1 and _is_unmoved(probe_set):
        return _IGNORES_QUERY
    return unverified(Reason.NO_RESULTS)


def _share_records(probes: Sequence[Probe]) -> bool:
    titles = [{record.title for record in probe.result_page.records} for probe in probes]
    return len(set.intersection(*titles)) > min(map(len, titles)) / 2


def _is_unmoved(probe_set: ProbeSet) -> bool:
    """Whether every query got one page, which is neither empty nor a fallback for no records."""
    # Records that never change pass for the site's template, so the probes have none.
    # This asks what each page lists regardless of any query.
    answers = [replace(probe.answer, query=None) for probe in probe_set.probes]
    alone = (read_probe(answer, (), probe_set.topics) for answer in answers)
    first = next(alone)
    if first.result_page.records and all(same_records(probe, first) for probe in alone):
        return not any(_echoes_query(probe) for probe in probe_set.controls)
    texts = {_text(probe.answer.page) for probe in probe_set.probes}
    return texts == {_text(probe_set.form_page)} and len(texts.pop()) > _CONTENT


def _echoes_query(probe: Probe) -> bool:
    return bool(probe.answer.query and probe.answer.query in _text(probe.answer.page))


def _text(page: Page) -> str:
    return outline_of(page).text


def _judge_results(probe_set: ProbeSet, score: float) -> Finding:
    probes = probe_set.fruitful
    engines = sum(_votes(probe) for probe in probes if probe.kind == "search_engine")
    if (agreement := engines / sum(map(_votes, probes))) >= 0.5:
        return Finding(Verdict.SEARCH_ENGINE, Reason.MANY_DOMAINS, round(0.5 + 0.45 * agreement, 2))
    # A short list cannot span many domains, but several of them can.
    page_url = probes[0].answer.page.url
    if score <= 0 and len({destination_site(r, page_url) for r in probe_set.records}) > MAX_DOMAINS:
        return Finding(Verdict.SEARCH_ENGINE, Reason.MANY_DOMAINS, 0.75)
    confidence = round(min(1 / (1 + exp(-abs(score))), 0.99), 2)
    if score > -_SETTLED and all(map(_is_administrative, probes)):
        return Finding(Verdict.SITE_SEARCH, Reason.SITE_LISTING, 0.8)
    if score <= 0:
        return Finding(Verdict.SITE_SEARCH, Reason.SITE_PAGES, confidence)
    return Finding(Verdict.DEEP_WEB, Reason.STRUCTURED_RECORDS, confidence)


def _votes(probe: Probe) -> int:
    return min(len(probe.result_page.records), _FULL_VOTE)


def _is_administrative(probe: Probe) -> bool:
    """Whether the records are the site's list of its own pages, edits or users."""
    answer, features = probe.answer, probe.features
    if "offers" in features and "typed_attributes" in features:
        return False
    namespaces = " ".join(_NAMESPACE.findall(local_part(answer.page.url)))
    if phrases("verdicts", "administration", "namespaces").find(namespaces):
        return True
    headings = without_query(" | ".join(outline_of(answer.page).headings), answer.query)
    if phrases("verdicts", "administration", "headings").find(headings):
        return True
    accounts = phrases("verdicts", "administration", "links")
    records = probe.result_page.records
    own = sum(bool(accounts.find(local_part(record.url or ""))) for record in records)
    return own > 0.8 * len(records) and "typed_attributes" not in features


def _features(probe_set: ProbeSet) -> dict[str, float]:
    """What each feature adds to the form's score. Those of the result pages are averaged."""
    features: dict[str, float] = {}
    votes = sum(map(_votes, probe_set.fruitful))
    for probe in probe_set.fruitful:
        for name, part in probe.features.items():
            features[name] = features.get(name, 0.0) + part * _votes(probe) / votes
    if probe_set.fruitful and telling_fields(probe_set.form_labels, probe_set.topics):
        features["form_fields"] = WEIGHTS["form_fields"]
    if probe_set.record_pages:
        scores = [score_record_page(page) for page in probe_set.record_pages]
        features["record_pages"] = sum(scores) / len(scores)
    if probe_set.surface is not None and (sample := surface_sample(probe_set)):
        is_hidden = surface_rule(sample, probe_set.surface)["holds"]
        features["surface"] = WEIGHTS["off_surface" if is_hidden else "on_surface"]
    return {name: round(part, 2) for name, part in features.items() if abs(part) >= 0.01}


def _links(probe_set: ProbeSet) -> list[str]:
    return [record.url for record in probe_set.records if record.url]


def _evidence(probe_set: ProbeSet, features: dict[str, float]) -> dict[str, object]:
    lists = [probe for probe in probe_set.fruitful if probe.rules]
    fullest = max(lists, key=lambda probe: len(probe.result_page.records), default=None)
    return {
        "rules": {
            **(fullest.rules if fullest else _NO_RULES.evidence()),
            "5_not_in_surface_index": surface_rule(surface_sample(probe_set), probe_set.surface),
        },
        "signals": features,
        "score": round(sum(features.values()), 2),
        "records_match_query": round(best_match(probe_set.fruitful), 2),
        "records_change_with_query": records_change(probe_set.probes if probe_set.fruitful else ()),
        "probes": list(map(_summary, probe_set.probes)),
    }


def _summary(probe: Probe) -> dict[str, object]:
    records = probe.result_page.records
    return {
        "query": probe.answer.query,
        "control": probe.is_control,
        "status": probe.answer.status,
        "kind": probe.kind,
        "total": probe.result_page.total,
        "records": len(records),
        "titles": [_public_title(record.title) for record in records[:3]],
    }


def _public_title(title: str) -> str:
    """`title` without tokens: a page that has no title is listed by its address."""
    return _ADDRESS.sub(lambda address: public_url(address[0]), title)[:120]
