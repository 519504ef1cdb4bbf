"""Sources found for the same requests, by each order and site budget, on a generated web.

python -m benchmarks.discovery --webs 1,2,3 --requests 1200
"""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.generated_web import Web
from formhunter.demo.server import Server

CRAWLS = {
    "focused": ("order=best", "budget=adaptive"),
    "breadth": ("order=breadth", "budget=adaptive"),
    "breadth-full": ("order=breadth", "budget=full"),
}
SEED_THEMES = {"on": {"books"}, "off": {"health", "food", "garden", "birds"}}
SEEDS = 5


def crawl(web: Web, hosts: list[str], arguments: tuple[str, ...], requests: int) -> str:
    """True sources that the feed has as on topic, by 1/4, 1/2 and all of the requests."""
    for site in web.sites.values():
        site.pages.clear()  # their links name the last server's port
    with Server(web) as server, TemporaryDirectory() as folder:
        seeds = ",".join(f"http://{host}:{server.port}/" for host in hosts)
        command = [sys.executable, "-m", "formhunter", "crawl", "discover", "-O", "feed.jsonl"]
        for argument in (*arguments, "topic=Book", f"seeds={seeds}", "max_sites=1000"):
            command += ["-a", argument]
        command += ["-a", "browser=never", "-s", f"CLOSESPIDER_PAGECOUNT={requests}"]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if run.returncode:
            sys.exit(run.stderr)
        lines = map(json.loads, Path(folder, "feed.jsonl").read_text("utf-8").splitlines())
        found = {line["site"].partition(":")[0] for line in lines if line["on_topic"]}
    asked = [request.headers["Host"].partition(":")[0] for request in server.requests]
    last_request = {host: number for number, host in enumerate(asked)}
    costs = [last_request[host] for host in found if web.sites[host].kind == "source"]
    counts = (sum(cost < requests * share for cost in costs) for share in (1 / 4, 1 / 2, 1))
    return "/".join(f"{count:2}" for count in counts) + f" ({len(last_request):3} sites)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--webs", default="1,2,3", help="the generator's seeds")
    parser.add_argument("--requests", type=int, default=1200)
    parser.add_argument("--crawls", default=",".join(CRAWLS))
    options = parser.parse_args()
    for number in map(int, options.webs.split(",")):
        web = Web(number)
        for start, themes in SEED_THEMES.items():
            fitting = [
                host
                for host, site in web.sites.items()
                if site.theme in themes and site.kind in ("blog", "plain")
            ]
            hosts = random.Random(number).sample(fitting, SEEDS)
            results = (
                f"{name} {crawl(web, hosts, CRAWLS[name], options.requests)}"
                for name in options.crawls.split(",")
            )
            print(f"web {number}, {start:3} topic", *results, sep="   ", flush=True)


if __name__ == "__main__":
    main()
