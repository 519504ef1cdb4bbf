"""Hands the response to each probe to the post-query classifier."""

from scrapy import Request
from scrapy.http import Response

from formhunter.crawl.probing import PROBE, PROBING
from formhunter.net.answers import ANSWER


class PostQueryMiddleware:
    """Reads a probe's response. It stands above retries and redirects, so it sees the last one."""

    async def process_response(self, request: Request, response: Response) -> Response:
        if probing := request.meta.get(PROBING):
            request.meta[PROBE] = await probing.read(request.meta[ANSWER])
        return response
