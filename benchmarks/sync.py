"""Sync a large generated source, change a share of its prices, and sync it again.

python -m benchmarks.sync --records 1000 --page-size 20 --details
python -m benchmarks.sync --records 1000000 --page-size 500
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.large_source import Shop, learn, serving


def sync(catalog: Path, *, details: bool) -> str:
    """Run the command, and say what it reported and cost."""
    feed = catalog.with_name("changes.jsonl")
    command = [sys.executable, "-m", "formhunter", "crawl", "sync", "-a", "topic=Book", "-O", feed]
    command += ["-a", f"details={details}", "-a", "max_requests=2000000"]
    command += ["-s", f"FORMHUNTER_CATALOG={catalog}", "-s", "DOWNLOAD_DELAY=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        *_, totals, verdict, _ = process.stderr.read().splitlines()
        *_, usage = os.wait4(process.pid, 0)
    with feed.open(encoding="utf-8") as lines:
        changes = Counter(json.loads(line)["change"] for line in lines)
    cost = f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, peak {usage.ru_maxrss / 1024:.0f} MB"
    return f"{totals}\n  {verdict}\n  feed: {dict(changes)}; {cost}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1000)
    parser.add_argument("--page-size", type=int, default=20)
    parser.add_argument("--changed", type=float, default=0.01)
    parser.add_argument("--details", action="store_true", help="read the record pages too")
    options = parser.parse_args()
    shop = Shop(options.records, options.page_size)
    with tempfile.TemporaryDirectory() as folder:
        catalog = Path(folder, "catalog.db")
        with serving(shop) as url:
            learn(url, catalog)
            print(sync(catalog, details=options.details), flush=True)
        with serving(replace(shop, changed=options.changed), urlsplit(url).port or 0):
            print(sync(catalog, details=options.details))


if __name__ == "__main__":
    main()
