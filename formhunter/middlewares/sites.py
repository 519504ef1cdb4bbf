"""Keeps what a site with settings of its own sends back from reaching anyone else."""

from scrapy import Request
from scrapy.http import Response

from formhunter.net.session import Session


class SiteMiddleware:
    """Chooses each hop's cookie jar, and hides a site's secrets in its unpacked answers.

    The download handler adds the settings to a request, where no other component can see them.
    """

    def process_request(self, request: Request) -> None:
        request.meta["cookiejar"] = Session.of(request).jar_for(request.url)

    def process_response(self, request: Request, response: Response) -> Response:
        body = Session.of(request).sites.at(request.url).secrets.hide(response.body)
        return response if body is response.body else response.replace(body=body)
