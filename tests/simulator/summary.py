"""Figures and text from the reports on many seeds."""

from collections import Counter

from tests.simulator.invariants import KINDS

_SHOWN_SEEDS = 8


def healthy_trials(reports, driver):
    """The trials, each with its seed, that nothing should have kept from a proof."""
    return [
        (report.seed, trial)
        for report in reports
        for trial in report.trials
        if report.quirks.is_healthy and trial.driver == driver and trial.is_provable
    ]


def unproven(reports, driver):
    return [seed for seed, trial in healthy_trials(reports, driver) if trial.state != "complete"]


def requests_and_fewest(reports, driver):
    """The requests sent for healthy sources' proven answers, and the pages that hold those."""
    trials = [t for _, t in healthy_trials(reports, driver) if t.fewest and t.state == "complete"]
    return sum(len(trial.requests) for trial in trials), sum(trial.fewest for trial in trials)


def story(report, *, with_requests=False):
    """One seed's quirks and claims."""
    lines = [f"Seed {report.seed}: {' '.join(report.quirks.names) or 'no quirks'}"]
    if not report.is_learned:
        lines.append(f"  not learned: {', '.join(report.verdicts) or 'no form'}")
    for trial in report.trials:
        lines.append(
            f"  {trial.driver} {trial.asked}: {trial.state} ({trial.reason}), "
            f"{trial.records} records, {len(trial.requests)} requests"
        )
        lines += [f"      {each}" for each in (*trial.requests, *trial.lines) if with_requests]
        first = {claim.kind: claim.detail for claim in reversed(trial.false_claims)}
        lines += [f"    FALSE CLAIM {kind}: {detail}" for kind, detail in first.items()]
    return "\n".join(lines)


def tables(reports, drivers, kinds=KINDS):
    lost = [report.seed for report in reports if not report.is_learned]
    wrong = [report for report in reports if report.false_claims]
    yield f"{len(reports)} sources, {len(wrong)} with a false claim"
    yield f"{len(lost)} not learned {_some(lost)}"
    yield from _by_driver(reports, drivers)
    yield from _by_kind(wrong, ["crawl", *drivers], kinds)
    yield from _by_quirk(reports)


def _by_driver(reports, drivers):
    states = ("complete", "unknown", "partial", "refused")
    yield f"\n{'':8}{_cells(states)}  healthy and unproven; requests for the fewest pages"
    for driver in drivers:
        ends = Counter(t.state for report in reports for t in report.trials if t.driver == driver)
        seeds, healthy = unproven(reports, driver), healthy_trials(reports, driver)
        sent, fewest = requests_and_fewest(reports, driver)
        thrift = f"; {sent} for {fewest} ({sent / fewest:.2f})" if fewest else ""
        counts = _cells(ends[state] for state in states)
        yield f"{driver:8}{counts}  {len(seeds)} of {len(healthy)} {_some(seeds)}{thrift}"


def _by_kind(reports, drivers, kinds):
    yield f"\n{'Sources with':16}{_cells(drivers)}"
    found = {(r.seed, t.driver, claim.kind) for r in reports for t, claim in r.false_claims}
    counts = Counter((driver, kind) for _, driver, kind in found)
    for kind in kinds:
        seeds = sorted({seed for seed, _, each in found if each == kind})
        yield f"{kind:16}{_cells(counts[driver, kind] for driver in drivers)}  {_some(seeds)}"


def _by_quirk(reports):
    """The quirks with the most false claims come first, each with its simplest seeds."""
    yield f"\n{'Quirk':24}{_cells(['sources', 'unlearned', 'false'])}"
    rows = []
    for name in {name for report in reports for name in report.quirks.names}:
        having = [report for report in reports if name in report.quirks.names]
        wrong = sorted((r for r in having if r.false_claims), key=lambda r: len(r.quirks.names))
        counts = len(having), sum(not report.is_learned for report in having), len(wrong)
        line = f"{name:24}{_cells(counts)}  {_some([report.seed for report in wrong])}"
        rows.append((-len(wrong) / len(having), line))
    yield from (line for _, line in sorted(rows))


def _cells(values):
    return "".join(f"{value:>10}" for value in values)


def _some(seeds):
    return f"[{' '.join(map(str, seeds[:_SHOWN_SEEDS]))}]" if seeds else ""
