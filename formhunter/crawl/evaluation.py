"""Measuring a feed against labels, as the papers do."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from formhunter.common.errors import InputError
from formhunter.common.tables import Cells, code_of, json_lines, read_rows, read_text, yes_or_no
from formhunter.common.urls import resolve

_COLUMNS = {
    "id": ("id", "form_id"),
    "action": ("action", "action_url"),
    "page_url": ("page_url", "page"),
    "url": ("url",),
    "label": ("label", "truth", "expected", "deep_web", "verdict"),
    "search": ("search", "searchable"),
}
_IS_SEARCH = {
    "deep_web": True,
    "site_search": True,
    "search_engine": True,
    "not_search": False,
    "broken": None,
}

_FeedLine = dict[str, Any]


class _Truth(NamedTuple):
    is_search: bool | None
    """None if the label does not say: a form that is no source may still be a search."""
    is_source: bool


def evaluate(feed: Path, labels: Path) -> dict[str, Any]:
    """The measures of the pre-query stage and of the verdicts, with counts of what was left out."""
    forms = _read_feed(feed)
    index = _index(forms)
    truths: dict[str, _Truth] = {}
    missing: dict[tuple[tuple[str, str], ...], _Truth] = {}
    for number, row in read_rows(labels, _COLUMNS, "label"):
        if "label" not in row or code_of(row["label"]) == "unverified":
            continue
        try:
            truth, keys = _truth(row), _keys(row)
            found = set.intersection(*(index.get(key, set()) for key in keys))
            if len(found) > 1:
                raise ValueError(f"{len(found)} forms match; add an id or action column")
            if found:
                known = truths.setdefault(found.pop(), truth)
            else:
                known = missing.setdefault(keys, truth)
            if known != truth:
                raise ValueError("an earlier line gives this form another label")
        except ValueError as error:
            raise InputError(f"{labels}, line {number}: {error}") from error
    if not truths:
        raise InputError(f"no label in {labels} matches a form in {feed}")
    judged = [(truth, forms[key]) for key, truth in truths.items()]
    searches = Counter(
        (truth.is_search, _passed_prequery(form))
        for truth, form in judged
        if truth.is_search is not None
    )
    sources = Counter((truth.is_source, form["verdict"] == "deep_web") for truth, form in judged)
    missing_sources = sum(truth.is_source for truth in missing.values())
    sources[True, False] += missing_sources
    return {
        "prequery": _measures(searches),
        "deep_web": _measures(sources),
        "unverified": sum(form["verdict"] == "unverified" for _, form in judged),
        "unlabelled": len(forms) - len(truths),
        "missing": len(missing),
        "missing_sources": missing_sources,
        "search_unknown": len(judged) - searches.total(),
    }


def counting_notes(result: dict[str, Any]) -> Iterator[str]:
    """The lines that say how `evaluate` counted unverified, unlabelled and missing forms."""
    yield f"Unverified: {result['unverified']}, counted as not deep_web."
    yield f"In the feed but unlabelled: {result['unlabelled']}, left out."
    yield (
        f"Labelled but missing from the feed: {result['missing']}. The sources among them"
        f" ({result['missing_sources']}) count as false negatives of deep_web;"
        " the rest are left out."
    )
    if unknown := result["search_unknown"]:
        yield f"Labels that do not say whether a form is a search: {unknown}, left out of prequery."


def _read_feed(path: Path) -> dict[str, _FeedLine]:
    """A feed's lines, by form ID.

    A feed that several crawls added to has a form several times; the last line counts.
    """
    forms = {}
    for number, line in json_lines(path, read_text(path)):
        if not all(isinstance(line.get(key), str) for key in ("id", "verdict")):
            raise InputError(f"{path}, line {number}: not a form's line, with an id and a verdict")
        forms[line["id"].lower()] = line
    return forms


def _index(forms: dict[str, _FeedLine]) -> dict[tuple[str, str], set[str]]:
    index = defaultdict(set)
    for key, form in forms.items():
        index["id", key].add(key)
        for column in ("action", "page_url"):
            address = _address(str(form.get(column)))
            index[column, address].add(key)
            index["url", address].add(key)
    return index


def _keys(row: Cells) -> tuple[tuple[str, str], ...]:
    if "id" in row:
        return (("id", row["id"].lower()),)
    columns = [column for column in ("action", "page_url", "url") if column in row]
    if not columns:
        raise ValueError("the form needs an id, action, page_url or url")
    return tuple((column, _address(row[column])) for column in columns)


def _address(url: str) -> str:
    """A URL without what people leave out when they type one."""
    full = resolve(url if "://" in url else f"http://{url}", "") or url
    return full.partition("://")[2].partition("#")[0].rstrip("/")


def _truth(row: Cells) -> _Truth:
    verdict, answer = code_of(row["label"]), yes_or_no(row["label"])
    if answer is None and verdict not in _IS_SEARCH:
        raise ValueError(f"unknown label {row['label']}; use yes, no, {', '.join(_IS_SEARCH)}")
    is_search = answer or _IS_SEARCH.get(verdict)
    if "search" in row and (is_search := yes_or_no(row["search"])) is None:
        raise ValueError(f"search must be yes or no, not {row['search']}")
    return _Truth(is_search, answer or verdict == "deep_web")


def _passed_prequery(form: _FeedLine) -> bool:
    match form:
        case {"evidence": {"prequery": {"kind": kind}}}:
            return bool(kind == "search")
    return bool(form["verdict"] != "not_search")


def _measures(count: Counter[tuple[bool, bool]]) -> dict[str, float | None]:
    """The counts and ratios of a confusion table.

    `count` is keyed by truth and finding. A measure with nothing to divide by is None.
    """
    tp, fp, fn, tn = count[True, True], count[False, True], count[True, False], count[False, False]
    fractions = {
        "accuracy": (tp + tn, count.total()),
        "precision": (tp, tp + fp),
        "recall": (tp, tp + fn),
        "specificity": (tn, tn + fp),
        "f": (2 * tp, 2 * tp + fp + fn),
    }
    ratios = {name: round(a / b, 4) if b else None for name, (a, b) in fractions.items()}
    return {"tp": tp, "fp": fp, "fn": fn, "tn": tn, **ratios}
