"""Many sites at once: how near the politeness ceiling a crawl runs, and the memory that it takes.

    python benchmarks/scale.py pace FOLDER
    python benchmarks/scale.py memory FOLDER --sites 10000

FOLDER holds UTF-8 pages as .html or .html.gz. `pace` crawls copies of the practice sites, probes
included, at 1 s a request, beside one site that takes 10 s to answer. The ceiling is one request
a second for each site, from the first answer to its last. `memory` reads --pages saved pages of
each site, with feed and catalogue, and submits nothing.
"""

import argparse
import random
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

from metered import Crawl, measure
from served_pages import SLOW_HOST, read_templates, served
from stdnum import ean

from formhunter.demo.searchable import SearchableSite
from formhunter.demo.server import App, Server
from formhunter.demo.sites import PLAIN_SITES, SITES

DELAY = 1.0
SECONDS = 25
POLICY = {"topic": "Book", "browser": "never"}


def practice_site(number: int) -> App:
    """A practice site with titles, names and numbers of its own, so that no cache can serve two."""
    site = SITES[PLAIN_SITES[number % len(PLAIN_SITES)]]()
    if not isinstance(site, SearchableSite):
        return site
    chance, records = random.Random(number), []
    for record in site.records:
        own = {**record, "id": str(chance.randrange(10**8))}
        for key in sorted(own.keys() & {"title", "author", "company"}):
            own[key] += " " + chance.choice(site.records)[key].split()[-1]
        if "isbn" in own:
            own["isbn"] = (digits := f"9781{own['id']:0>8}") + ean.calc_check_digit(digits)
        records.append(own)
    return type(site)(site.design, records)


def pace(port: int, sites: int, profile: Path | None) -> None:
    slow = f"{SLOW_HOST}:{port}"
    with ExitStack() as servers:
        urls = (servers.enter_context(Server(practice_site(n))).url for n in range(sites - 1))
        seeds = [f"http://{slow}/", *urls]
        settings = {"DOWNLOAD_DELAY": DELAY, "CLOSESPIDER_TIMEOUT": SECONDS}
        cost = measure(Crawl("forms", seeds, POLICY, settings, True, profile))
    slow_answers = len(cost.sent.pop(slow, ()))
    gaps = [later - sooner for times in cost.sent.values() for sooner, later in pairwise(times)]
    requests = cost.stats["downloader/request_count"]
    print(
        f"{len(cost.sent)} sites ran at {DELAY * len(gaps) / sum(gaps):.1%} of the ceiling; the "
        f"longest wait was {max(gaps):.1f} s; the slow site answered {slow_answers} times\n"
        f"{requests} requests, {1000 * cost.cpu / requests:.1f} ms of CPU each; "
        f"{cost.stats.get('item_scraped_count', 0)} forms; peak {cost.peak_megabytes:.0f} MB"
    )


def memory(port: int, sites: int, pages: int, profile: Path | None) -> None:
    seeds = [f"http://site{number}.localhost:{port}/" for number in range(sites)]
    arguments = {**POLICY, "probe": "false", "stop": "never", "limit": pages}
    cost = measure(Crawl("forms", seeds, arguments, profile=profile))
    print(
        f"{cost.stats['formhunter/sites/done']} sites, {cost.stats['formhunter/pages']} pages, "
        f"{cost.stats['item_scraped_count']} forms in {cost.cpu:.0f} CPU-seconds: "
        f"peak {cost.peak_megabytes:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("measure", choices=("pace", "memory"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sites", type=int, help="200 for pace, 1,000 for memory")
    parser.add_argument("--pages", type=int, default=1)
    parser.add_argument("--profile", type=Path, help="save the crawl's profile here")
    options = parser.parse_args()
    profile = options.profile and options.profile.resolve()
    with served(read_templates(options.folder), each=5) as (port,):
        if options.measure == "pace":
            pace(port, options.sites or 200, profile)
        else:
            memory(port, options.sites or 1000, options.pages, profile)


if __name__ == "__main__":
    main()
