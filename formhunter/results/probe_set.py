"""All the probes of one form, and what they show when compared."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, zip_longest

from propcache import cached_property

from formhunter.page import Page
from formhunter.results.comparison import shown_lines
from formhunter.results.model import Probe, Record
from formhunter.results.reading import refine
from formhunter.results.shown_records import MAX_SCORED, matching_share
from formhunter.topics import Topic

_SAME = 0.8
_ECHO_LINES = 6


@dataclass(frozen=True)
class ProbeSet:
    """The probes of one form, with the other evidence that its verdict rests on."""

    form_page: Page
    form_labels: Sequence[str]
    probes: Sequence[Probe]
    """Taken as they are: `compare` corrects them by each other first."""
    topics: Sequence[Topic]
    record_pages: Sequence[Page] = ()
    surface: Container[str] | None = None
    """The addresses that can be reached without a form."""
    is_list: bool = False
    """Its probe is of a list, which takes no query and so need not show that it heeds one."""

    @cached_property
    def controls(self) -> tuple[Probe, ...]:
        """The probes that asked for nonsense."""
        return tuple(probe for probe in self.probes if probe.is_control)

    @cached_property
    def queries(self) -> tuple[Probe, ...]:
        """The probes that asked for real words."""
        return tuple(probe for probe in self.probes if not probe.is_control)

    @cached_property
    def fruitful(self) -> tuple[Probe, ...]:
        """The probes with records, less those that only show what nonsense, or any query, gets."""
        return tuple(
            probe
            for probe in self.queries
            if probe.result_page.records
            and not any(_shows_too(control, probe) for control in self.controls)
            and not _is_shown_for_all(probe, self.probes)
        )

    @cached_property
    def records(self) -> tuple[Record, ...]:
        """A record of each fruitful probe in turn, so that any sample spans the queries."""
        lists = (probe.result_page.records[:MAX_SCORED] for probe in self.fruitful)
        return tuple(record for record in chain.from_iterable(zip_longest(*lists)) if record)


def compare(probes: Sequence[Probe], topics: Sequence[Topic]) -> tuple[Probe, ...]:
    """`probes`, each refined by the responses to the other queries. A repeat costs nothing."""
    # The first round may change which responses count as failures, and so what is compared.
    return _refined(_refined(probes, topics), topics)


def same_records(one: Probe, other: Probe) -> bool:
    """Whether two probes found the same total, and nearly the same titles."""
    first, second = (
        {record.title for record in probe.result_page.records} for probe in (one, other)
    )
    return (
        bool(first and second)
        and one.result_page.total == other.result_page.total
        and len(first & second) >= _SAME * len(first | second)
    )


def records_change(probes: Sequence[Probe]) -> bool | None:
    """Whether other queries bring other records; None if only one query was answered."""
    pairs = [(a, b) for a, b in combinations(probes, 2) if a.answer.query != b.answer.query]
    return any(not same_records(a, b) for a, b in pairs) if pairs else None


def best_match(probes: Sequence[Probe]) -> float:
    """The greatest share of a probe's records that mention its query."""
    return max(
        (matching_share(probe.result_page.records, probe.answer.query) for probe in probes),
        default=0.0,
    )


def _refined(probes: Sequence[Probe], topics: Sequence[Topic]) -> tuple[Probe, ...]:
    usable = [probe.answer for probe in probes if not probe.is_failure]
    return tuple(
        refine(probe, [each.page for each in usable if each.query != probe.answer.query], topics)
        for probe in probes
    )


def _is_shown_for_all(probe: Probe, probes: Sequence[Probe]) -> bool:
    """Whether every other query got the same page. A word on it may pass for a lone hit."""
    others = [p for p in probes if p.answer.query != probe.answer.query and not p.is_failure]
    return bool(others) and all(_is_same_page(other, probe) for other in others)


def _is_same_page(other: Probe, probe: Probe) -> bool:
    """Whether two answers differ in nothing but the echo of their queries."""
    if not probe.result_page.rows:  # its records may be in a script, where no text shows them
        return probe.answer.page.text == other.answer.page.text
    own, shown = (shown_lines(each.answer.page) for each in (probe, other))
    if len(own ^ shown) > _ECHO_LINES:
        return False
    new = own - shown
    if any(record.title in new for record in probe.result_page.records):
        return False
    return _without_echo(new, probe) == _without_echo(shown - own, other)


def _without_echo(lines: Iterable[str], probe: Probe) -> list[str]:
    return sorted(line.replace(probe.answer.query or "", "") for line in lines)


def _shows_too(control: Probe, probe: Probe) -> bool:
    """Whether nonsense got the same records, even if there they passed for the template."""
    if _is_same_page(control, probe):
        return True
    is_blank = control.kind == "no_results" and control.cause in (None, "script_shell")
    if not (is_blank and probe.result_page.rows):
        return same_records(probe, control)
    own, shown = (shown_lines(each.answer.page) for each in (probe, control))
    new = "\n".join(own - shown)
    titles = (record.title for record in probe.result_page.records[:MAX_SCORED])
    return len(own ^ shown) <= _ECHO_LINES and not any(title in new for title in titles)
