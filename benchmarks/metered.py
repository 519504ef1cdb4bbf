"""One crawl in a process of its own, with what it cost."""

import asyncio
import cProfile
import multiprocessing
import os
import resource
import tempfile
import time
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

LAST_STATUS = 418
"""A response with this status ends a crawl that times its requests."""


@dataclass
class Cost:
    start_up: float = 0.0
    """CPU seconds until the spider opened."""
    cpu: float = 0.0
    """CPU seconds from then until it closed, in all threads."""
    first_item: float = 0.0
    """Those of them that came before its first item, with all that is loaded on first use."""
    peak_megabytes: float = 0.0
    sent: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """When each request to a host was answered, if asked for."""
    stats: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Crawl:
    spider: str
    """FormHunter's by name, or a baseline by its import path."""
    seeds: list[str]
    arguments: Mapping[str, Any]
    settings: Mapping[str, Any] = field(default_factory=dict)
    times_requests: bool = False
    profile: Path | None = None


def measure(crawl: Crawl) -> Cost:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads would spin on Formasaurus's bill
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
    ):
        return pool.submit(_run, crawl, folder).result()


def _run(crawl: Crawl, folder: str) -> Cost:
    from scrapy import Request, signals
    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.http import Response
    from scrapy.settings import Settings
    from scrapy.utils.misc import load_object

    os.chdir(folder)
    Path("seeds.txt").write_text("\n".join(crawl.seeds), encoding="utf-8")
    settings = Settings()
    is_baseline = "." in crawl.spider
    if not is_baseline:
        settings.setmodule("formhunter.settings")
    feed = {"FEEDS": {"feed.jsonl": {"format": "jsonlines"}}, "LOG_LEVEL": "ERROR"}
    settings.setdict({**feed, **crawl.settings}, "cmdline")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(load_object(crawl.spider) if is_baseline else crawl.spider)
    cost, profiler, stopping = Cost(), cProfile.Profile(), []

    def opened() -> None:
        cost.start_up = time.process_time()
        if crawl.profile:
            profiler.enable()

    def answered(request: Request, response: Response) -> None:
        cost.sent[request.url.split("/")[2]].append(time.monotonic())
        if response.status == LAST_STATUS and not stopping:
            stopping.append(asyncio.ensure_future(crawler.engine.close_spider_async()))

    def scraped() -> None:
        cost.first_item = time.process_time() - cost.start_up
        crawler.signals.disconnect(scraped, signals.item_scraped)

    def closed() -> None:
        cost.cpu = time.process_time() - cost.start_up
        if crawl.profile:
            profiler.dump_stats(crawl.profile)

    crawler.signals.connect(opened, signals.spider_opened)
    crawler.signals.connect(scraped, signals.item_scraped)
    crawler.signals.connect(closed, signals.spider_closed)
    if crawl.times_requests:
        crawler.signals.connect(answered, signals.response_downloaded)
    seeds = {"seeds": str(Path("seeds.txt").resolve())} if crawl.seeds else {}
    process.crawl(crawler, **seeds, **crawl.arguments)
    process.start()
    cost.peak_megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    cost.stats = dict(crawler.stats.get_stats())
    return cost
