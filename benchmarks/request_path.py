"""The CPU that one request costs through a session and its guards, beside a bare Scrapy request.

    python benchmarks/request_path.py FOLDER

FOLDER holds UTF-8 pages as .html or .html.gz. Both spiders ask 20 sites for the same pages, one at
a time, and neither reads them. A session also decodes each page and looks for a bot wall in it.
"""

import argparse
import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from metered import Crawl, measure
from scrapy import Request, Spider
from scrapy.http import Response
from served_pages import read_templates, served

from formhunter.net.addresses import AllowedHosts
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.spiders.base import GuardedSpider

SITES, PAGES = 20, 50


class Bare(Spider):
    name = "bare"
    seeds: str

    async def start(self) -> AsyncIterator[Request]:
        for seed in Path(self.seeds).read_text("utf-8").split():
            yield Request(f"{seed}0", meta={"download_slot": seed})

    def parse(self, response: Response) -> Iterator[Request]:
        seed = response.meta["download_slot"]
        if (page := int(response.url.removeprefix(seed)) + 1) < PAGES:
            yield Request(f"{seed}{page}", meta={"download_slot": seed})


class Guarded(GuardedSpider):
    name = "guarded"

    def prepare(self, arguments: dict[str, Any], resources: ExitStack) -> None:
        self._seeds = Path(arguments["seeds"]).read_text("utf-8").split()

    async def work(self) -> None:
        await asyncio.gather(*map(self._ask, self._seeds))

    async def _ask(self, seed: str) -> None:
        hosts = AllowedHosts(loopback_only=True)
        with Session(self.crawler, hosts) as session, suppress(FetchError):  # a page may be a wall
            for page in range(PAGES):
                await session.get(f"{seed}{page}", referer=seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--profile", type=Path, help="save the session's profile here")
    options = parser.parse_args()
    profile = options.profile and options.profile.resolve()
    with served(read_templates(options.folder), each=5, ports=SITES) as ports:
        seeds = [f"http://127.0.0.1:{port}/" for port in ports]
        for name, saved in (("Bare", None), ("Guarded", profile)):
            cost = measure(Crawl(f"request_path.{name}", seeds, {}, profile=saved))
            requests = cost.stats["downloader/request_count"]
            print(f"{name}: {requests} requests, {1000 * cost.cpu / requests:.2f} ms of CPU each")


if __name__ == "__main__":
    main()
