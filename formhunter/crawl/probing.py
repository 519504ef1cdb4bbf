"""How a probe's response is read, whether the downloader or a browser has fetched it."""

from collections.abc import Sequence
from dataclasses import dataclass

from formhunter.page import Page
from formhunter.page.threads import run_in_thread_if_large
from formhunter.results.model import Answer, Probe
from formhunter.results.reading import read_probe
from formhunter.topics import Topic

PROBING = "formhunter_probing"
"""The key of a request's `Probing` in its meta."""
PROBE = "formhunter_probe"
"""The key under which the downloader middleware leaves the finished `Probe`."""


@dataclass(frozen=True, slots=True)
class Probing:
    """A probe that awaits its response."""

    is_control: bool
    earlier: Sequence[Page]
    """The form's responses so far."""
    topics: Sequence[Topic]

    async def read(self, answer: Answer) -> Probe:
        """The finished probe, from which the verdict and the recipe are made."""
        pages = [answer.page, *self.earlier]
        return await run_in_thread_if_large(
            pages, read_probe, answer, self.earlier, self.topics, is_control=self.is_control
        )
