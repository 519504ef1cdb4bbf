"""What a second worker gains, with real Redis and PostgreSQL servers on loopback.

python -m benchmarks.workers --sites 24
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from contextlib import ExitStack
from tempfile import TemporaryDirectory

from formhunter.crawl.queue.store import QueueRules, RedisQueue
from formhunter.demo.server import Server
from tests.crawl.queue.conftest import message
from tests.deploying import wait_for
from tests.servers import Redis, postgresql
from tests.sites import links, search_form, site

FILLER = "<div><p>Some <b>words</b> to read.</p><ul><li>One</li><li>Two</li></ul></div>" * 1500
CASES = {
    # Loopback gets no pause of its own, so robots.txt asks for one.
    "politeness-bound": ("User-agent: *\nCrawl-delay: 1", "", 3, 4),
    "CPU-bound": ("", FILLER, 20, 200),
}


def measure(case: str, sites: int, workers: int, catalog: str) -> str:
    """Timed from the first site taken to the last one done, so without the start-up."""
    robots, filler, pages, at_once = CASES[case]
    page = search_form() + links(*(f"/{letter}" for letter in "abcdefghijklmnopqrst")) + filler
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())
        redis = stack.enter_context(Redis(folder))
        app = site({"/robots.txt": robots, "*": page})
        servers = [stack.enter_context(Server(app)) for _ in range(sites)]
        queue = stack.enter_context(RedisQueue(redis.url, create=QueueRules()))
        queue.add(message(f"{server.url}/") for server in servers)
        options = f"-a probe=false -a stop=never -a browser=never -a limit={pages} --nolog"
        command = [sys.executable, "-m", "formhunter", "crawl", "forms", *options.split()]
        command += ["-s", f"FORMHUNTER_CONCURRENT_SITES={at_once}"]
        env = os.environ | {"FORMHUNTER_QUEUE": redis.url, "FORMHUNTER_CATALOG": catalog}
        cpu = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        for _ in range(workers):
            stack.enter_context(subprocess.Popen(command, cwd=folder, env=env))
        wait_for(lambda: queue.progress().waiting < sites)
        started = time.monotonic()
        wait_for(lambda: queue.progress().done == sites, 3600)
        seconds = time.monotonic() - started
        requests = sum(len(server.requests) for server in servers)
    cpu = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - cpu
    return f"{seconds:.1f} s, {requests / seconds:.1f} requests/s, {cpu:.1f} s of CPU in all"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=24)
    options = parser.parse_args()
    with postgresql() as server:
        for case in CASES:
            for workers in (1, 2):
                result = measure(case, options.sites, workers, server.new_database())
                load = os.getloadavg()[0]
                print(f"{case}, workers: {workers}: {result}, load {load:.1f}", flush=True)


if __name__ == "__main__":
    main()
