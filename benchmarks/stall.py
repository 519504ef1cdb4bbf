"""The longest that one site's heavy page holds up another site.

    python -m benchmarks.stall [--size BYTES] [SHAPE...]

A crawl reads a light site at 20 pages a second. Another site then sends a page with a shape of
`benchmarks.growth`: as its home page or, if the name ends in "?", as the answer to each probe.
The figure is the light site's longest wait beyond its delay, as its server sees it. The reference
is a spider that only follows links.
"""

import argparse
import threading
from itertools import pairwise

from benchmarks.growth import SHAPES
from benchmarks.metered import LAST_STATUS, Crawl, measure
from formhunter.demo.server import Request, Response, Server

USUAL = ("table", "cards", "nested", "forms", "options", "references", "table?", "json?")
DELAY = 0.05
WARM_UP = 20
"""Light pages to read first, while the crawl loads its models and word lists."""
_BOX = "<form action=/search><input type=search name=q><button>Search</button></form>"
_SETTINGS = {"DOWNLOAD_DELAY": DELAY, "DOWNLOAD_DELAY_JITTER": 0, "CLOSESPIDER_TIMEOUT": 20}
_POLICY = {"topic": "Book", "browser": "never", "stop": "never", "depth": 2_000}


class Sites:
    """A light site without end, and a heavy one that ends the crawl once its page is read."""

    def __init__(self, page: bytes, *, is_answer: bool) -> None:
        self._page, self._is_answer = page, is_answer
        self._is_warm = threading.Event()
        self._times: list[float] = []

    def light(self, request: Request) -> Response:
        self._times.append(request.time)
        if len(self._times) > WARM_UP:
            self._is_warm.set()
        return Response(f"<a href=/{len(self._times)}>Next</a>")

    def heavy(self, request: Request) -> Response:
        self._is_warm.wait()
        if request.path == "/":
            body = _BOX.encode() if self._is_answer else self._page
            return Response(b"<a href=/end>End</a>" + body)
        if request.path == "/search" and len(request.query.get("q", "")) < 9:
            kind = "application/json" if self._page.startswith(b"{") else "text/html"
            body = self._page.replace(b"history", request.query.get("q", "").encode())
            return Response(body, headers={"Content-Type": kind})
        if request.path == "/search":
            return Response("No results")
        is_last = request.path == "/end" if self._is_answer else request.path != "/robots.txt"
        return Response("", LAST_STATUS if is_last else 404)

    def longest_wait(self) -> float:
        gaps = (later - sooner for sooner, later in pairwise(self._times[WARM_UP:]))
        return max(DELAY, *gaps) - DELAY


def stall(spider: str, shape: str, size: int) -> float:
    is_answer = shape.endswith("?")
    sites = Sites(SHAPES[shape.removesuffix("?")](size).encode(), is_answer=is_answer)
    arguments = {"limit": 2_000}
    if spider == "forms":
        arguments |= {**_POLICY, "probe": str(is_answer)}
    with Server(sites.light) as light, Server(sites.heavy, "127.0.0.2") as heavy:
        seeds = [f"{light.url}/", f"{heavy.url}/"]
        measure(Crawl(spider, seeds, arguments, _SETTINGS, times_requests=True))
    return sites.longest_wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("shapes", nargs="*", default=USUAL)
    parser.add_argument("--size", type=int, default=2_000_000)
    options = parser.parse_args()
    print(f"{'seconds':16}{'FormHunter':>12}{'links only':>12}")
    for shape in options.shapes:
        print(f"{shape:16}{stall('forms', shape, options.size):12.2f}", end="", flush=True)
        if not shape.endswith("?"):
            print(f"{stall('benchmarks.baselines.LinksOnly', shape, options.size):12.2f}", end="")
        print()


if __name__ == "__main__":
    main()
