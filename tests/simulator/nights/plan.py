"""All that a seed decides of a source's nights."""

from dataclasses import dataclass, replace
from math import inf
from random import Random

from tests.simulator import records
from tests.simulator.cases import Question, case_of
from tests.simulator.nights.site import EDITS, NightlySite
from tests.simulator.quirks import draw

AMPLE = 80
"""Requests: enough for the largest source's list and all of its record pages."""
_OUTAGES = ("http_500", "http_503", "maintenance", "no_results")


@dataclass(frozen=True)
class Night:
    edits: tuple[str, ...] = ()
    feed: str = "jsonl"
    max_requests: int = AMPLE
    outage: tuple[str, int, float] | None = None
    """Its kind, its first request, and for how many it lasts."""
    ending: tuple[str, int] | None = None
    """A "stop" or a "kill", and its moment."""

    @property
    def is_calm(self):
        return self.max_requests == AMPLE and not (self.outage or self.ending)

    def __str__(self):
        budget = f"max_requests={self.max_requests}" if self.max_requests != AMPLE else None
        return " ".join(map(str, filter(None, [*self.edits, budget, self.outage, self.ending])))


@dataclass(frozen=True)
class Plan:
    seed: int
    site: NightlySite
    nights: tuple[Night, ...]
    searches: tuple[Question, ...] = (Question(),)
    """What each of its syncs asks, in the order in which they run. One asks for everything."""
    details: bool = False
    revisits: bool = False
    """Whether every record page is due each night."""


def plan_of(seed, quirks=None):
    """The seed's plan. Its last night has no fault."""
    quirks, random = replace(quirks or draw(seed), partner=False), Random(f"{seed} nights")
    size = random.choice([20, *range(16, 27)])  # small, as each is read several times
    site = NightlySite(seed, quirks, case_of(seed, quirks).site.items[:size])
    nights = [_with_fault(_night(random), random) for _ in range(random.randint(3, 5))]
    searches = [Question(), *[_search(quirks.topic, random)] * (random.random() < 0.35)]
    random.shuffle(searches)
    details = random.random() < 0.4
    revisits = details and random.random() < 0.4
    return Plan(seed, site, (*nights, _night(random)), tuple(searches), details, revisits)


def _night(random):
    edits = random.choices(EDITS, k=random.choice([0, 1, 3, 6]))
    return Night(tuple(edits), random.choice(["jsonl", "jsonl", "csv"]))


def _with_fault(night, random):
    def moment(latest):
        return round(latest ** random.random())  # most runs are short

    match random.choice(["", "", "", "outage", "outage", "budget", "stop", "kill", "kill"]):
        case "outage":
            length = random.choice([1, random.randint(2, 7), inf])
            return replace(night, outage=(random.choice(_OUTAGES), moment(40), length))
        case "budget":
            return replace(night, max_requests=moment(30))
        case "stop" | "kill" as how:
            return replace(night, ending=(how, 2 + moment(80)))
    return night


def _search(topic, random):
    middle = 1990 if topic == "Book" else 65_000
    return random.choice(
        [
            Question(records.SUBJECTS[topic][0].lower()),
            Question(records.MAKERS[topic][0].split()[0].lower()),
            Question(maker=random.choice(records.MAKERS[topic])),
            Question(least=middle),
        ]
    )
