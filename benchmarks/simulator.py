"""Count FormHunter's false claims about simulated sources, and exit 1 if there is any.

python -m benchmarks.simulator [--sources 10000] [--first 0] [--processes 2] [--stories]
python -m benchmarks.simulator --seed 7 [--without cap,outage]

With --nights, the sources change from night to night and are synced.
"""

import argparse
import asyncio
import multiprocessing
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import fields
from functools import partial

from formhunter.spiders.engine import engine_loop
from tests.simulator.cases import case_of
from tests.simulator.driving import DRIVERS, Report, simulate
from tests.simulator.nights import driving as nights
from tests.simulator.nights.invariants import KINDS
from tests.simulator.nights.plan import plan_of
from tests.simulator.quirks import Quirks, draw
from tests.simulator.summary import story, tables

BATCH = 50
NIGHTLY_BATCH = 10


def run(options: argparse.Namespace, seeds: range) -> tuple[list[Report], float]:
    """The seeds' reports, and the CPU-seconds that they took."""
    started = time.process_time()
    make = plan_of if options.nights else case_of
    cases = [make(seed, draw(seed, options.without)) for seed in seeds]
    work = nights.simulate_nights(cases) if options.nights else simulate(cases, options.drivers)
    reports = asyncio.run_coroutine_threadsafe(work, engine_loop(may_share=False)).result()
    return reports, time.process_time() - started


def run_all(options: argparse.Namespace) -> list[Report]:
    seeds = range(options.first, options.first + options.sources)
    size = NIGHTLY_BATCH if options.nights else BATCH
    batches = [seeds[start : start + size] for start in range(0, len(seeds), size)]
    reports, cpu = [], 0.0
    with ProcessPoolExecutor(options.processes, multiprocessing.get_context("spawn")) as pool:
        for batch, seconds in pool.map(partial(run, options), batches):
            reports, cpu = reports + batch, cpu + seconds
            for report in batch:
                if options.stories and report.false_claims:
                    print(story(report), flush=True)
    if options.nights:
        print(sum(t.driver == "sync" for report in reports for t in report.trials), "nights")
        print(*tables(reports, nights.DRIVERS, KINDS), sep="\n")
    else:
        print(*tables(reports, options.drivers), sep="\n")
    print(f"\n{cpu / len(reports):.2f} CPU-seconds a source")
    return reports


def names(known: list[str], text: str) -> list[str]:
    if not set(text.split(",")) <= set(known):
        raise argparse.ArgumentTypeError(f"choose from {','.join(known)}")
    return text.split(",")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sources", type=int, default=10_000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    parser.add_argument("--seed", type=int, help="show one source's quirks, requests and claims")
    parser.add_argument(
        "--stories", action="store_true", help="show each source with a false claim"
    )
    parser.add_argument("--nights", action="store_true", help="sync sources that change")
    quirks = [each.name for each in fields(Quirks)]
    parser.add_argument("--without", type=partial(names, quirks), default=[], metavar="QUIRKS")
    parser.add_argument("--drivers", type=partial(names, DRIVERS), default=DRIVERS)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    if options.seed is not None:
        reports, _ = run(options, range(options.seed, options.seed + 1))
        print(story(reports[0], with_requests=True))
    else:
        reports = run_all(options)
    sys.exit(any(report.false_claims for report in reports))


if __name__ == "__main__":
    main()
