"""Whether reading time grows in line with a page's size.

    python -m benchmarks.growth [--size BYTES] [SHAPE...]

Each shape of page is read at the usual size and at ten times that. A cell shows the CPU seconds
for the larger page and their ratio to the smaller one's: 10 is linear, 100 is quadratic.
"""

import argparse
import gc
import json
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from formhunter.common.errors import LimitError
from tests.fuzz.readers import PAGE_READERS

WORST_RATIO = 25
NOISE = 0.25  # seconds

Shape = Callable[[int], str]


def repeated(unit: str, before: str = "", after: str = "") -> Shape:
    """A page that repeats `unit`, with a running number for each `#`."""
    return lambda size: (
        before + "".join(unit.replace("#", str(n)) for n in range(size // len(unit))) + after
    )


def in_every_place(unit: str) -> Shape:
    """A long run wherever a pattern may be tried on it, to show one that backtracks."""
    page = (
        "<title>@</title><h1>@</h1><p>@ results</p><form action='/s?a=@' class='@'><label>@"
        "<input name=q placeholder='@' onclick='@'></label><input type=hidden name='@' value='@'>"
        "<select name=s><option>@<option>b</select><button>Search</button></form><script>@</script>"
        "<ul>" + "<li style='@'><a href='/b/#?@'>The history # @</a><p>by @</p><b>Price: @</b>" * 4
    )
    numbered = "".join(f"{part}{n // 2}" for n, part in enumerate(page.split("#")))
    return lambda size: numbered.replace("@", unit * (size // len(unit) // page.count("@")) + "!")


_ROW = "<tr><td><a href='/b/#'>The history of #</a><td>Ann Lee<td>1999<td>$#.50</tr>"
_HEAD = "<table><tr><th>Title<th>Author<th>Year<th>Price</tr>"
_SEARCH = "<form action=/s><input type=search name=q><button>Search</button>"
_RECORD = json.dumps({"title": "The history of #", "author": "Ann Lee", "url": "/b/#"})

SHAPES: dict[str, Shape] = {
    "table": repeated(_ROW, _HEAD),
    "columns": lambda size: "<table>" + repeated("<td>history #", "<tr>")(size // 5) * 5,
    "cards": repeated("<div class=c><h3><a href=/b/#>The history of #</a></h3><p>by Ann</p></div>"),
    "unwrapped": repeated("<a href=/b/#>The history of #</a> by Ann Lee, 1999<br>"),
    "definitions": repeated("<dt><a href=/b/#>The history of #</a><dd>Ann Lee", "<dl>"),
    "lists": repeated("<ul class=x#>" + "<li><a href=/b/#>The history of #</a>" * 3 + "</ul>"),
    "pager": repeated("<a href='?q=history&page=#'>#</a> ", _HEAD + _ROW * 5 + "</table>"),
    "paragraphs": repeated("<p>"),
    "nested": repeated("<div>" * 200 + "<a href=/b/#>history #</a>" + "</div>" * 200),
    "json": repeated(_RECORD + ",", '{"results": [', "{}]}"),
    "json keys": repeated('"k#": "history",', '{"results": [{"title": "a",', '"z": 1}]}'),
    "references": lambda size: json.dumps(
        {
            "ROOT_QUERY": {"hits": [{"__ref": "a"}] * (size // 30)},
            "a": {"title": "a " * (size // 4)},
        }
    ).join(("<script>", "</script>")),
    "forms": repeated(_SEARCH.replace("/s", "/s#") + "<p>" + "text " * 200 + "</form>"),
    "fields": repeated("<p>Author #<input name=f#>" + " " * 200, _SEARCH),
    "ticks": repeated(
        "<label><input type=radio name=r value=#>Kind #</label>" * 2 + " " * 400, _SEARCH
    ),
    "selects": repeated("<select name=s#>" + "<option>Year #" * 30 + "</select>", _SEARCH),
    "options": repeated(
        "<option value=#>The subject number # of the catalogue</option>",
        _SEARCH + "<select name=s>",
    ),
    "formless": repeated("<div><input type=search id=s#><button>Search</button></div>"),
    "attributes": repeated(" a#=1", _SEARCH + "<input", ">"),
    "open tags": repeated("<fieldset <input '", _SEARCH),
    **{
        f"run of {unit!r}": in_every_place(unit)
        for unit in ("1", "a", " ", "1,", "A. ", "a-", "(", "/")
    },
}


def cost(reader: Callable[[str], object], text: str) -> float:
    gc.collect()
    start = time.process_time()
    with suppress(LimitError):
        reader(text)
    return time.process_time() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES))
    parser.add_argument("--size", type=int, default=50_000, help="of a usual page")
    options = parser.parse_args()
    print(" " * 14, *(f"{reader.__name__:>13}" for reader in PAGE_READERS))
    for reader in PAGE_READERS:
        reader(_SEARCH + "</form>" + SHAPES["table"](1000))  # loads the models and word lists
    faults = 0
    for name in options.shapes:
        usual, large = (SHAPES[name](options.size * times) for times in (1, 10))
        print(f"{name:14}", end="")
        for reader in PAGE_READERS:
            before, after = cost(reader, usual), cost(reader, large)
            ratio = after / max(before, 1e-4)
            faults += (is_fault := ratio > WORST_RATIO and after > NOISE)
            print(f" {after:7.2f} x{ratio:<3.0f}{'!' if is_fault else ' '}", end="", flush=True)
        print()
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
