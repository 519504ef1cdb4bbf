"""A site as it waits in Redis: one JSON object."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from formhunter.crawling.site_list import MAX_MOVES, Site
from formhunter.seeds import Seed
from formhunter.urls import site_of


class Message(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: Literal[1] = 1
    name: str
    seeds: tuple[Seed, ...] = Field(min_length=1)
    loopback_only: bool
    """Whether all the seeds of the list that it came from are loopback."""
    moves: int = 0
    failures: int = 0

    @property
    def site(self) -> Site:
        return Site(self.name, self.seeds, self.moves)

    def moved_to(self, urls: list[str]) -> list[Self]:
        """The sites that its seeds redirect to."""
        by_site: dict[str, dict[Seed, None]] = {}
        for url in urls if self.moves < MAX_MOVES else ():
            by_site.setdefault(site_of(url), {})[Seed(url, scheme_given=True)] = None
        further = {"moves": self.moves + 1, "failures": 0}
        return [
            self.model_copy(update={"name": name, "seeds": tuple(seeds), **further})
            for name, seeds in by_site.items()
        ]


@dataclass(frozen=True, slots=True)
class Claim:
    stream: str
    id: str
    message: Message
