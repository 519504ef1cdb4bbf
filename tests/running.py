"""Running crawls and commands as users do."""

import json
import os
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkstemp

from scrapy import signals as scrapy_signals
from scrapy.crawler import CrawlerRunner
from scrapy.settings import Settings

from formhunter import signals

ROOT = Path(__file__).parent.parent


@dataclass
class Crawl:
    lines: list
    reports: list
    stats: dict
    settings: Settings

    def only(self, **wanted):
        (line,) = [each for each in self.lines if wanted.items() <= each.items()]
        return line

    @property
    def report(self):
        (report,) = self.reports
        return report


async def crawl(*seeds, spider="book_forms", settings=None, **arguments):
    """Crawl servers or URLs in this process. Needs the `workdir` fixture."""
    handle, feed = mkstemp(suffix=".jsonl", dir=".")
    os.close(handle)
    project = Settings()
    project.setmodule("formhunter.settings")
    project.setdict({"FEEDS": {feed: {"format": "jsonlines"}}, **(settings or {})}, "cmdline")
    runner = CrawlerRunner(project)
    crawler = runner.create_crawler(spider)
    reports, failures = [], []

    def finished(report):
        reports.append(report)

    def failed(failure):
        failures.append(failure)

    crawler.signals.connect(finished, signals.site_finished)
    crawler.signals.connect(failed, scrapy_signals.item_error)
    crawler.signals.connect(failed, scrapy_signals.spider_error)
    if seeds:
        arguments["seeds"] = ",".join(getattr(seed, "url", seed) for seed in seeds)
    await runner.crawl(crawler, **arguments)
    assert not failures, failures[0].getTraceback()
    assert "internal_error" not in [report.reason for report in reports]
    return Crawl(read_feed(feed), reports, crawler.stats.get_stats(), crawler.settings)


def read_feed(path):
    return json_lines(Path(path).read_text(encoding="utf-8"))


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def formhunter(*arguments, env=None, **options):
    return subprocess.run(
        [sys.executable, "-m", "formhunter", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        timeout=120,
        **options,
    )


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]
