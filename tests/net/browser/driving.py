from scrapy.crawler import CrawlerRunner

from formhunter.demo.server import Response
from formhunter.net import browser
from formhunter.net.addresses import AllowedHosts
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.spiders.base import GuardedSpider


async def drive(steps, allowed_hosts=AllowedHosts(loopback_only=True), **settings):  # noqa: B008
    """Run `steps(session)` inside a crawl, and return its crawler."""
    outcome = []

    class Driver(GuardedSpider):
        name = "driver"

        def prepare(self, arguments, resources):
            pass

        async def work(self):
            try:
                with Session(self.crawler, allowed_hosts) as session:
                    await steps(session)
                outcome.append(None)
            except Exception as error:
                outcome.append(error)

    runner = CrawlerRunner(settings)
    crawler = runner.create_crawler(Driver)
    await runner.crawl(crawler)
    (error,) = outcome
    if error:
        raise error
    return crawler


async def failure(session, url):
    try:
        async with browser.open_tab(session, url) as tab:
            await tab.snapshot()
    except FetchError as error:
        return error.reason
    return None


def script(source):
    return Response(source, headers={"Content-Type": "text/javascript"})
