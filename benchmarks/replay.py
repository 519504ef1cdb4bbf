"""The CPU of a harvest, beside that of a spider written by hand for the same generated shop.

    python -m benchmarks.replay [--records 4013] [--page-size 20] [--json] [--rounds 3]

A page has 20 records among about 850 elements and 130 links, as the median of 46 saved result
pages of real databases has. The harvest is not told the query, and has to prove that it is whole.
Start-up lasts until the first record. The run fails unless both feeds have the same records.
"""

import argparse
import json
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from stdnum import ean

from benchmarks.large_source import SETTINGS, Shop, learn, serving
from benchmarks.metered import Cost, Crawl, measure

_SUBJECTS = "Art Biography Business Cookery Crime Fantasy History Poetry Science Travel".split()  # noqa: SIM905
_SHELVES = ("New in", "Classic", "Illustrated", "Signed", "Bargain", "Audio")
_HELP = ("About us", "Delivery", "Returns", "Gift cards", "Careers", "Press", "Privacy", "Terms")
_PRESSES = ("Alder", "Birch", "Cedar", "Hazel", "Larch", "Maple", "Rowan", "Willow")
_ICON = '<svg class="icon" aria-hidden="true"><use href="/icons.svg#{}"></use></svg>'
_STATE = json.dumps({f"flag_{n}": {"on": n % 2 == 0, "variant": f"v{n}"} for n in range(400)})


@dataclass(frozen=True)
class Storefront(Shop):
    """The shop with the menus, cards, scripts and footer of a real one."""

    def book(self, number: int) -> dict[str, Any]:
        digits = f"9781{number * 7919 % 10**8:08}"
        publisher = f"{super().book(number % 499)['author'].split()[1]} Press"
        isbn = digits + ean.calc_check_digit(digits)
        return super().book(number) | {"publisher": publisher, "isbn": isbn}

    def row(self, book: dict[str, Any]) -> str:
        return f"""
<li class="book card col-md-6">
  <div class="card-media"><a href="{book["url"]}" tabindex="-1">
    <img class="cover" src="/covers/{book["isbn"]}.jpg" alt="" loading="lazy"></a></div>
  <div class="card-body">
    <h3 class="card-title"><a href="{book["url"]}">{book["title"]}</a></h3>
    <p class="byline">by <span class="author">{book["author"]}</span></p>
    <ul class="meta list-inline">
      <li class="publisher">{book["publisher"]}</li>
      <li class="year">Published {book["year"]}</li>
      <li class="isbn">ISBN {book["isbn"]}</li>
    </ul>
    <div class="card-footer d-flex">
      <span class="price">£{book["price"]:.2f}</span>
      <button class="btn btn-primary" type="button">{_ICON.format("bag")} Add to bag</button>
    </div>
  </div>
</li>"""

    def document(self, title: str, body: str) -> str:
        return super().document(title, body).replace("<body>", _TOP).replace("</body>", _BOTTOM)


def _menu(kind: str, captions: Iterable[str]) -> str:
    items = (
        f'\n  <li class="{kind}-item"><a class="{kind}-link" href="/{kind}/'
        f'{caption.lower().replace(" ", "-")}">\n    <span class="label">{caption}</span>'
        f'<i class="icon icon-chevron"></i><span class="underline"></span></a></li>'
        for caption in captions
    )
    return f'<ul class="{kind} list-unstyled">{"".join(items)}</ul>'


_TOP = (
    '<body><header class="site-header"><a class="logo" href="/">Bookshop</a><nav class="navbar">'
    f"{_menu('menu', map(' '.join, product(_SHELVES, _SUBJECTS)))}</nav></header>"
    f'<aside class="sidebar"><h2>Subjects</h2>{_menu("subject", _SUBJECTS)}</aside>'
)
_BOTTOM = (
    f'<footer class="site-footer">{_menu("help", _HELP)}{_menu("imprint", _PRESSES)}</footer>'
    f"<script>window.settings = {_STATE}</script></body>"
)


def _records(feed: Path) -> list[dict[str, Any]]:
    """A feed's records, with the fields that the shop has."""
    lines = map(json.loads, feed.read_text(encoding="utf-8").splitlines())
    names = ("title", "url", "author", "publisher", "year", "isbn", "price")
    return [{name: (line.get("fields", {}) | line)[name] for name in names} for line in lines]


def _report(name: str, costs: list[Cost], records: int) -> float:
    """Print the least of the rounds, which other work on the machine has disturbed least."""
    cpu = min(cost.cpu - cost.first_item for cost in costs)
    start_up = min(cost.start_up + cost.first_item for cost in costs)
    print(
        f"{name:13}{1000 * cpu / records:6.3f} ms a record  {records} records in "
        f"{costs[0].stats['downloader/request_count']} requests  start-up {start_up:.2f} s"
    )
    return cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--records", type=int, default=4013)
    parser.add_argument("--page-size", type=int, default=20)
    parser.add_argument("--json", action="store_true", help="the shop answers in JSON")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--profile", type=Path, help="where to write a profile of the harvest")
    options = parser.parse_args()
    shop = Storefront(options.records, options.page_size, options.json)
    with tempfile.TemporaryDirectory() as name, serving(shop) as url:
        folder = Path(name)
        learn(url, folder / "catalog.db")
        arguments = {"topic": "Book", "max_requests": 10**6}
        settings = {"FORMHUNTER_CATALOG": str(folder / "catalog.db")}
        profile = options.profile and options.profile.resolve()
        spider = f"benchmarks.baselines.{'JsonShop' if options.json else 'HtmlShop'}"
        crawls = {
            "harvest": Crawl("harvest", [], arguments, settings, profile=profile),
            "hand-written": Crawl(spider, [], {"start_urls": [f"{url}search?q="]}),
        }
        costs: dict[str, list[Cost]] = {name: [] for name in crawls}
        for _, (name, crawl) in product(range(options.rounds), crawls.items()):
            feeds = {"FEEDS": {folder / name: {"format": "jsonlines", "overwrite": True}}}
            costs[name].append(measure(replace(crawl, settings=SETTINGS | feeds | crawl.settings)))
        found, wanted = (_records(folder / name) for name in crawls)
    if found != wanted or len(found) != shop.records:
        raise SystemExit("The two feeds do not both have the shop's records.")
    if not costs["harvest"][-1].stats["formhunter/harvest/complete"]:
        raise SystemExit("The harvest did not end as complete.")
    ours, theirs = (_report(name, costs[name], shop.records) for name in crawls)
    print(f"The harvest takes {ours / theirs:.2f} times the CPU, and gives the same records.")


if __name__ == "__main__":
    main()
