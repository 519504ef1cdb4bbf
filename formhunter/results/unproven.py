"""The verdict on a form whose answers show no results of a search."""

from collections.abc import Sequence
from dataclasses import replace

from formhunter.page import Page
from formhunter.results.model import Finding
from formhunter.results.outline import outline_of
from formhunter.results.reading import Study, study_answer
from formhunter.results.trial import Trial, best_match, records_change, same_records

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


def judge_unproven(trial: Trial) -> Finding | None:
    """None if some of the answers are the results of a search."""
    if not trial.queries:
        return unverified("not_probed")
    if not trial.fruitful:
        return _judge_fruitless(trial)
    if any(_is_empty(study) for study in trial.studies):
        return None  # it finds something for one query and nothing for another
    answered = [study for study in trial.studies if study.reading.records]
    changes = records_change(answered)
    matches = best_match(trial.fruitful) >= 0.5
    if changes is False and not matches:
        return _IGNORES_QUERY
    totals = {study.reading.total for study in answered}
    if matches or (changes and len(totals) > 1):
        return None
    # An option's label need not appear in its records. Typed words should, unless the list
    # is shuffled or only sorted anew.
    if changes and not trial.controls and totals == {None} and not _share_records(answered):
        return None
    return unverified("unrelated_results")


def _judge_fruitless(trial: Trial) -> Finding:
    causes = [study.cause for study in trial.studies]
    if all(cause in _DEAD for cause in causes):
        return _judge_dead(causes)
    for cause, reason in _UNVERIFIED_REASONS.items():
        # A script's empty container beside "nothing found" proves nothing.
        if cause in causes and not (cause == "script_shell" and "says_empty" in causes):
            failing = all(study.cause in _DEAD for study in trial.queries)
            return unverified("query_failed" if failing else reason)
    if any(cause in _DEAD for cause in causes):
        return unverified("query_failed")
    if len({study.answer.query for study in trial.studies}) > 1 and _is_unmoved(trial):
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


def _is_unmoved(trial: Trial) -> bool:
    """Whether every query got one page, which is neither empty nor a fallback for no hits."""
    # Read against each other, records that never change pass for the site's template.
    answers = [replace(study.answer, query=None) for study in trial.studies]
    alone = [study_answer(answer, (), trial.topics) for answer in answers]
    if all(same_records(study, alone[0]) for study in alone):
        return not any(_echoes_query(study) for study in trial.controls)
    texts = {_text(study.answer.page) for study in trial.studies}
    return texts == {_text(trial.form_page)} and len(texts.pop()) > _CONTENT


def _echoes_query(study: Study) -> bool:
    return bool(study.answer.query and study.answer.query in _text(study.answer.page))


def _text(page: Page) -> str:
    return outline_of(page).text
