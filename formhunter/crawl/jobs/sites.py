"""What a crawl of sites keeps in its job, beside the list of sites."""

import json
import logging
from collections import Counter

from scrapy.statscollectors import StatsCollector

from formhunter.crawl.jobs.feeds import ItemJournal
from formhunter.crawl.jobs.store import FINISHED, Job
from formhunter.crawl.revisits import is_in_doubt, merge_visits
from formhunter.crawl.seeding import NOTICE
from formhunter.crawl.site_list import SiteList, SiteReport

logger = logging.getLogger(__name__)

_COUNTS = tuple(
    f"formhunter/{name}" for name in ("sites/", "pages", "forms/", "unread_pages/", "cdx_failures")
)


class JobVisits:
    """Commits each visit to the job. One whose failure may pass is made again by the next run.

    Such a visit's counts, and its forms that are in doubt, hold for this run only.
    """

    def __init__(self, job: Job, journal: ItemJournal, sites: SiteList) -> None:
        self._job, self._journal = job, journal
        self._for_this_run: Counter[str] = Counter()
        sites.repeat(name for (name,) in job.db.execute("SELECT site FROM retries"))

    def resume(self, stats: StatsCollector, total_sites: int) -> None:
        """Restore the counts of earlier runs, if there were any."""
        if not self._job.is_resumed:
            return
        for name, value in self._job.get("counts", {}).items():
            stats.set_value(name, value)
        stats.set_value("formhunter/job/earlier_requests", self._job.get("requests", 0))
        if (done := stats.get_value("formhunter/sites/done", 0)) >= total_sites:
            logger.info(FINISHED, self._job.folder, extra=NOTICE)
        else:
            message = "Resuming the job: %d of %d sites are done"
            logger.info(message, done, total_sites, extra=NOTICE)

    def commit(self, report: SiteReport, stats: StatsCollector) -> None:
        """Store the visit that this task has made. `stats` have its counts already."""
        job, held = self._job, self._journal.held
        row = job.db.execute("SELECT lines FROM retries WHERE site = ?", (report.site,)).fetchone()
        earlier = json.loads(row[0]) if row else []
        lines, counts = merge_visits(earlier, held), report.counts()
        if earlier:
            carried = _verdicts(lines)
            carried.subtract(_verdicts(held))
            counts.update(carried)
            for name, number in carried.items():
                stats.inc_value(name, number)
        doubts = [line for line in lines if report.passing_cause and is_in_doubt(line)]
        job.db.execute("DELETE FROM retries WHERE site = ?", (report.site,))
        if report.passing_cause:
            job.db.execute("INSERT INTO retries VALUES (?, ?)", (report.site, json.dumps(lines)))
            job.db.executemany("INSERT OR IGNORE INTO doubts VALUES (?)", zip(doubts))
            self._for_this_run.update(counts)
        total = Counter({k: n for k, n in stats.get_stats().items() if k.startswith(_COUNTS)})
        job.set("counts", total - self._for_this_run)
        job.set("requests", job.get("requests", 0) + report.requests)
        known = {*doubts, *(line for line in earlier if not is_in_doubt(line))}
        held[:] = [line for line in lines if line not in known]
        self._journal.commit()
        self._journal.settle(doubts)

    def advise(self) -> None:
        if number := self._for_this_run["formhunter/sites/done"]:
            message = "Sites whose failure may pass: %d. Run the job again to retry them."
            logger.info(message, number, extra=NOTICE)


def _verdicts(lines: list[str]) -> Counter[str]:
    verdicts = filter(None, (json.loads(line).get("verdict") for line in lines))
    return Counter(f"formhunter/forms/{each}" for each in verdicts)
