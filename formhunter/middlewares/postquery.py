"""Routes the answers to probes to the post-query classifier."""

from collections.abc import Sequence
from dataclasses import dataclass

from scrapy import Request
from scrapy.http import Response

from formhunter.net.answers import ANSWER
from formhunter.net.memory import run_in_thread_if_large
from formhunter.page import Page
from formhunter.results import read_answer
from formhunter.results.model import Probe
from formhunter.topics import Topic

PROBING = "formhunter_probing"
PROBE = "formhunter_probe"


@dataclass(frozen=True, slots=True)
class Probing:
    """What the classifier needs to know about a probe, besides its answer."""

    is_control: bool
    earlier: Sequence[Page]
    topics: Sequence[Topic]


class PostQueryMiddleware:
    """Stands above retries and redirects, so it sees final answers only."""

    async def process_response(self, request: Request, response: Response) -> Response:
        if probing := request.meta.get(PROBING):
            answer = request.meta[ANSWER]
            reading = await run_in_thread_if_large(
                [answer.page], lambda: read_answer(answer, probing.earlier, probing.topics)
            )
            request.meta[PROBE] = Probe(answer, reading, probing.is_control)
        return response
