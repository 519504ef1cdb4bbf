"""All the probes of one form, and what they show when compared."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations, zip_longest

from formhunter.page import Page
from formhunter.results.hits import MAX_SCORED, matching_share
from formhunter.results.model import Probe, Record
from formhunter.results.reading import Study, refine
from formhunter.results.records.finder import shown_lines
from formhunter.topics import Topic

_SAME = 0.8
_ECHO_LINES = 6


@dataclass(frozen=True)
class ProbeSet:
    """The probes of one form, with the other evidence that its verdict rests on."""

    form_page: Page
    form_labels: Sequence[str]
    probes: Sequence[Probe]
    topics: Sequence[Topic]
    record_pages: Sequence[Page] = ()
    surface: Container[str] | None = None
    """The addresses that can be reached without a form."""

    @cached_property
    def studies(self) -> tuple[Study, ...]:
        """The probes, each refined by the responses to the other queries."""
        return compare(self.probes, self.topics)

    @cached_property
    def controls(self) -> tuple[Study, ...]:
        """The probes that asked for nonsense."""
        return tuple(s for s, p in zip(self.studies, self.probes, strict=True) if p.is_control)

    @cached_property
    def queries(self) -> tuple[Study, ...]:
        """The probes that asked for real words."""
        return tuple(s for s, p in zip(self.studies, self.probes, strict=True) if not p.is_control)

    @cached_property
    def fruitful(self) -> tuple[Study, ...]:
        """The probes with records, less those that only show what nonsense gets too."""
        return tuple(
            probe
            for probe in self.queries
            if probe.reading.records
            and not any(_shows_too(control, probe) for control in self.controls)
        )

    @cached_property
    def records(self) -> tuple[Record, ...]:
        """A record of each fruitful probe in turn, so that any sample spans the queries."""
        lists = (probe.reading.records[:MAX_SCORED] for probe in self.fruitful)
        return tuple(record for record in chain.from_iterable(zip_longest(*lists)) if record)


def compare(probes: Sequence[Probe], topics: Sequence[Topic]) -> tuple[Study, ...]:
    """`probes`, each refined by the responses to the other queries. A repeat costs nothing."""
    usable = [probe.answer for probe in probes if not probe.reading.is_failure]
    return tuple(
        refine(probe, [each.page for each in usable if each.query != probe.answer.query], topics)
        for probe in probes
    )


def same_records(one: Probe, other: Probe) -> bool:
    """Whether two probes found the same total, and nearly the same titles."""
    first, second = ({record.title for record in s.reading.records} for s in (one, other))
    return (
        bool(first and second)
        and one.reading.total == other.reading.total
        and len(first & second) >= _SAME * len(first | second)
    )


def records_change(probes: Sequence[Probe]) -> bool | None:
    """Whether other queries bring other records; None if only one query was answered."""
    pairs = [(a, b) for a, b in combinations(probes, 2) if a.answer.query != b.answer.query]
    return any(not same_records(a, b) for a, b in pairs) if pairs else None


def best_match(probes: Sequence[Probe]) -> float:
    """The greatest share of a probe's records that mention its query."""
    return max((matching_share(s.reading.records, s.answer.query) for s in probes), default=0.0)


def _shows_too(control: Study, probe: Study) -> bool:
    """Whether nonsense got the same records, even if there they passed for the template."""
    if (
        control.reading.kind != "no_results"
        or control.reading.cause
        or not (probe.listing and probe.listing.rows)
    ):
        return same_records(probe, control)
    own, shown = (shown_lines(each.answer.page) for each in (probe, control))
    new = "\n".join(own - shown)
    titles = (record.title for record in probe.reading.records[:MAX_SCORED])
    return len(own ^ shown) <= _ECHO_LINES and not any(title in new for title in titles)
