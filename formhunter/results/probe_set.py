"""All that was asked of one form, and what its answers show when compared."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, combinations, zip_longest

from formhunter.page import Page
from formhunter.results.hits import MAX_HITS, matching_share
from formhunter.results.model import Probe, Record
from formhunter.results.reading import Study, study_answer
from formhunter.results.records.finder import shown_lines
from formhunter.topics import Topic

_SAME = 0.8
_ECHO_LINES = 6


@dataclass(frozen=True)
class ProbeSet:
    form_page: Page
    form_labels: Sequence[str]
    probes: Sequence[Probe]
    topics: Sequence[Topic]
    record_pages: Sequence[Page] = ()
    surface: Container[str] | None = None
    """The addresses that can be reached without a form."""
    _studied: list[tuple[object, tuple[Study, ...]]] = field(
        default_factory=list, repr=False, compare=False
    )
    """Shared with the copies that `replace` makes, so that more evidence costs no new reading."""
    matched: list[tuple[object, str | None]] = field(
        default_factory=list, repr=False, compare=False
    )
    """The topic last found, with its grounds; shared likewise."""

    @cached_property
    def studies(self) -> tuple[Study, ...]:
        """Each probe's answer, read against the answers to other queries."""
        grounds = (tuple(self.probes), tuple(self.topics))
        if not self._studied or self._studied[0][0] != grounds:
            studies = (study_answer(p.answer, self._others(p), self.topics) for p in self.probes)
            self._studied[:] = [(grounds, tuple(studies))]
        return self._studied[0][1]

    @cached_property
    def controls(self) -> tuple[Study, ...]:
        return tuple(s for s, p in zip(self.studies, self.probes, strict=True) if p.is_control)

    @cached_property
    def queries(self) -> tuple[Study, ...]:
        return tuple(s for s, p in zip(self.studies, self.probes, strict=True) if not p.is_control)

    @cached_property
    def fruitful(self) -> tuple[Study, ...]:
        """The answers with records, less those that only show what nonsense gets too."""
        return tuple(
            study
            for study in self.queries
            if study.reading.records
            and not any(_shows_too(control, study) for control in self.controls)
        )

    @cached_property
    def records(self) -> tuple[Record, ...]:
        """A record of each fruitful answer in turn, so that any sample spans the queries."""
        lists = (study.reading.records[:MAX_HITS] for study in self.fruitful)
        return tuple(record for record in chain.from_iterable(zip_longest(*lists)) if record)

    def _others(self, probe: Probe) -> list[Page]:
        return [
            other.answer.page
            for other in self.probes
            if other.answer.query != probe.answer.query
            and other.reading.kind not in ("error", "login_wall", "bot_wall")
        ]


def same_records(one: Study, other: Study) -> bool:
    first, second = ({record.title for record in s.reading.records} for s in (one, other))
    return (
        bool(first and second)
        and one.reading.total == other.reading.total
        and len(first & second) >= _SAME * len(first | second)
    )


def _shows_too(control: Study, study: Study) -> bool:
    """Whether nonsense got the same records, even if there they passed for the template."""
    if (
        control.reading.kind != "no_results"
        or control.cause
        or not (study.listing and study.listing.rows)
    ):
        return same_records(study, control)
    own, shown = (shown_lines(each.answer.page) for each in (study, control))
    new = "\n".join(own - shown)
    titles = (record.title for record in study.reading.records[:MAX_HITS])
    return len(own ^ shown) <= _ECHO_LINES and not any(title in new for title in titles)


def records_change(studies: Sequence[Study]) -> bool | None:
    """Whether other queries bring other records; None if only one query was answered."""
    pairs = [(a, b) for a, b in combinations(studies, 2) if a.answer.query != b.answer.query]
    return any(not same_records(a, b) for a, b in pairs) if pairs else None


def best_match(studies: Sequence[Study]) -> float:
    """The greatest share of an answer's records that mention its query."""
    return max((matching_share(s.reading.records, s.answer.query) for s in studies), default=0.0)
