"""Pages a CPU-second: FormHunter, Scrapy with Formasaurus, and a spider that only follows links.

    python benchmarks/crawl.py FOLDER

FOLDER holds UTF-8 pages as .html or .html.gz; served_pages.py says how they become sites. With
--distinct, the sites share all the pages out and each is read once, so that no menu repeats.
FormHunter writes its feed and catalogue, submits nothing and starts no browser. With --browser
it looks for pages to render, as a default crawl does, but is given no Chromium.
"""

import argparse
import os
from pathlib import Path

from metered import Crawl, measure
from served_pages import read_templates, served


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sites", type=int, default=20)
    parser.add_argument("--pages", type=int, default=100, help="read on each site")
    parser.add_argument("--templates", type=int, default=5, help="saved pages dealt to each site")
    parser.add_argument("--distinct", action="store_true", help="read each saved page once")
    parser.add_argument("--browser", action="store_true", help="look for pages to render")
    parser.add_argument("--profile", type=Path, help="run FormHunter alone, and save its profile")
    parser.add_argument("--alone", action="store_true", help="run FormHunter without the others")
    options = parser.parse_args()
    templates = read_templates(options.folder)
    if options.distinct:
        options.pages = options.templates = max(len(templates) // options.sites, 1)
    with served(
        templates, each=options.templates, ports=options.sites, in_turn=options.distinct
    ) as ports:
        seeds = [f"http://127.0.0.1:{port}/" for port in ports]
        limit = {"limit": options.pages}
        browser = "auto" if options.browser else "never"
        policy = {"topic": "Book", "probe": "false", "stop": "never", "browser": browser}
        settings = {"FORMHUNTER_CHROMIUM": os.devnull}
        profile = options.profile and options.profile.resolve()
        ours = _rate("FormHunter", Crawl("forms", seeds, policy | limit, settings, profile=profile))
        if profile or options.alone:
            return
        links = _rate("links only", Crawl("baselines.LinksOnly", seeds, limit))
        # It treats every page alike and is slow, so it reads fewer repeats of each template.
        fewer = limit if options.distinct else {"limit": min(options.pages, 30)}
        theirs = _rate("Formasaurus", Crawl("baselines.WithFormasaurus", seeds, fewer))
    print(f"FormHunter: {ours / theirs:.2f} of Formasaurus, {ours / links:.2f} of links only")


def _rate(name: str, crawl: Crawl) -> float:
    cost = measure(crawl)
    pages: int = cost.stats.get("formhunter/pages") or cost.stats["pages"]
    print(
        f"{name:12}{pages / cost.cpu:7.1f} pages a CPU-second  {pages:5} pages of "
        f"{cost.stats['downloader/response_bytes'] / pages / 1000:.0f} kB  "
        f"{cost.stats.get('item_scraped_count', 0):5} forms  start-up {cost.start_up:.2f} s"
    )
    return pages / cost.cpu


if __name__ == "__main__":
    main()
