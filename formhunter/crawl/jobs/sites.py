"""What a crawl of sites keeps in its job, beside the list of sites."""

import logging

from scrapy.statscollectors import StatsCollector

from formhunter.crawl.jobs.store import FINISHED, Job
from formhunter.crawl.seeding import NOTICE

logger = logging.getLogger(__name__)

_COUNTS = tuple(f"formhunter/{name}" for name in ("sites/", "pages", "forms/", "unread_pages/"))


def store_counts(job: Job, stats: StatsCollector, requests: int) -> None:
    """Save the crawl's counts in the job, adding the `requests` of the site just finished."""
    counts = {name: value for name, value in stats.get_stats().items() if name.startswith(_COUNTS)}
    job.set("counts", counts)
    job.set("requests", job.get("requests", 0) + requests)


def restore_counts(job: Job, stats: StatsCollector, total_sites: int) -> None:
    for name, value in job.get("counts", {}).items():
        stats.set_value(name, value)
    stats.set_value("formhunter/job/earlier_requests", job.get("requests", 0))
    if (done := stats.get_value("formhunter/sites/done", 0)) >= total_sites:
        logger.info(FINISHED, job.folder, extra=NOTICE)
    else:
        logger.info("Resuming the job: %d of %d sites are done", done, total_sites, extra=NOTICE)
