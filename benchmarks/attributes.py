"""The shares of right, wrong and missing attributes that `formhunter extract` reads from pages.

    python -m benchmarks.attributes [--verbose] CORPUS...

A corpus is a folder with `pages/ID.html.gz` and `truth.jsonl`, whose lines have `id`, `url`,
`query`, `encoding`, `titles` and, for each title, its `attributes`. Only labelled values are
scored, and those of a record that was not found are missing.
"""

import argparse
import gzip
import io
import json
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from scrapy.settings import Settings

from formhunter.commands.extract import Command
from formhunter.common.text import words

Labels = Mapping[str, str]


def labelled_pages(corpus: Path) -> Iterator[tuple[dict[str, Any], str]]:
    """Each truth that has attributes, and a file that holds its page until the next one."""
    for line in (corpus / "truth.jsonl").read_text(encoding="utf-8").splitlines():
        if (truth := json.loads(line))["attributes"]:
            with tempfile.TemporaryDirectory() as folder:
                packed = (corpus / "pages" / f"{truth['id']}.html.gz").read_bytes()
                (file := Path(folder, "page.html")).write_bytes(gzip.decompress(packed))
                yield truth, str(file)


def paired(truth: Mapping[str, Any], titles: Sequence[str]) -> Iterator[tuple[int | None, Labels]]:
    """Each labelled record's place among the `titles` that were read, if any, and its labels."""
    free = dict(enumerate(titles))
    for title, labels in zip(truth["titles"], truth["attributes"], strict=False):
        alike = [at for at, each in free.items() if _is_alike(title, each)]
        at = min(alike, key=lambda each: abs(len(free[each]) - len(title)), default=None)
        if at is not None:
            del free[at]
        yield at, labels


def _is_alike(one: str, other: str) -> bool:
    short, long = sorted(("".join(words(one)), "".join(words(other))), key=len)
    return bool(short) and short in long and len(short) >= 0.6 * len(long)


def outcome(name: str, label: str, value: object) -> str:
    """Whether a value is "right", "wrong" or "missing". Co-authors may follow a labelled author."""
    if value is None:
        return "missing"
    if name == "price":
        is_right = float(re.sub(r"[^\d.]", "", label)) == value
    else:
        firsts = str(value).split("; ")[:1] if name == "author" else []
        is_right = any(_is_alike(label, text) for text in (str(value), *firsts))
    return "right" if is_right else "wrong"


def _extracted(truth: Mapping[str, Any], file: str) -> list[dict[str, Any]]:
    command, parser = Command(), argparse.ArgumentParser()
    command.settings = Settings()
    command.add_options(parser)
    given = [f"--{name}={truth[name]}" for name in ("url", "encoding", "query") if truth[name]]
    output = io.BytesIO()
    with redirect_stdout(stream := io.TextIOWrapper(output)):
        command.execute([file], parser.parse_args([*given, "--json"]))
    stream.flush()
    records: list[dict[str, Any]] = json.loads(output.getvalue())["records"]
    return records


def score(corpus: Path, *, verbose: bool = False) -> dict[str, Counter[str]]:
    """The count of each outcome, for each attribute and for "all"."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for truth, file in labelled_pages(corpus):
        records, faults = _extracted(truth, file), []
        for at, labels in paired(truth, [each["title"] for each in records]):
            for name, label in labels.items():
                value = None if at is None else records[at]["fields"].get(name)
                counts[name][found := outcome(name, label, value)] += 1
                if found != "right":
                    faults.append((name, label, "(no record)" if at is None else value))
        if verbose and faults:
            print(truth["id"], len(faults), faults[:2])
    return {**counts, "all": sum(counts.values(), Counter())}


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the attributes of labelled result pages.")
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    parser.add_argument("--verbose", action="store_true", help="print each page's first faults")
    options = parser.parse_args()
    for corpus in options.corpora:
        counts = score(corpus, verbose=options.verbose)
        print(f"{corpus.name:16} values  right  wrong  missing")
        for name, count in counts.items():
            shares = (count[each] / (count.total() or 1) for each in ("right", "wrong", "missing"))
            print(f"  {name:14} {count.total():6}", *(f"{share:6.3f}" for share in shares))


if __name__ == "__main__":
    main()
