"""The `search` command."""

import argparse
import gc
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from formhunter import STARTED, command
from formhunter.common.errors import InputError
from formhunter.common.terminal import print_line, print_table, printable

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from formhunter.search.model import Hit, Outcome, SearchResult


NO_ANSWER = 1
PARTIAL = 3
_TABLE_FIELDS = 4
_LARGEST_TABLE = 60_000
"""In characters. Laying out a larger one would take seconds."""
_MOST_TROUBLES = 25


class Command(command.Command):
    usage = "[WORDS] --topic TOPIC [options]"
    summary = "Search all the sources of a topic at once"
    example = "search tolkien --topic Book --field year=1950..1970"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--topic", help="search the sources on this topic")
        add("--source", action="append", default=[], metavar="ID", help="only this; repeatable")
        add(
            "--field",
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="such as author=Austen, year=1950..1970 or salary=50000..; repeatable",
        )
        add("--limit", metavar="N", help="page until there are N hits (default: a page a source)")
        add("--deadline", metavar="SECONDS", help="how long the search may take")
        add("--stored", action="store_true", help="search what `crawl sync` stored; no requests")
        add("--since", metavar="DATE", help="only stored records that are new or changed since")
        add("--batch", metavar="FILE", help="look up each ISBN or title of a text or CSV file")
        add("--json", action="store_true", help="print a JSON line a hit")
        add("--csv", action="store_true", help="print CSV")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from formhunter.catalog.opening import open_catalog
        from formhunter.demo.hosting import practice_site_at
        from formhunter.search.run import Searcher
        from formhunter.sources.pool import ClientPool
        from formhunter.spiders.engine import run_with_engine

        if opts.json and opts.csv:
            raise InputError("give --json or --csv, not both")
        fields = command.pairs(opts.field, "--field")
        if len(fields) < len(opts.field):
            raise InputError("a field is given twice; for a range, use NAME=LOW..HIGH")
        try:
            limit = None if opts.limit is None else int(opts.limit)
            deadline = None if opts.deadline is None else float(opts.deadline)
        except ValueError:
            raise InputError("--limit takes a whole number, and --deadline seconds") from None

        if opts.batch is not None:
            if opts.since is not None:
                raise InputError("give --batch or --since, not both")
            if args or fields or limit is not None:
                raise InputError("--batch takes no words, --field or --limit: its rows say it all")
            self._look_up(Path(opts.batch), opts, deadline)
            return

        is_stored = opts.stored or opts.since is not None

        async def search(crawler: "Crawler") -> "SearchResult":
            with ClientPool(crawler, practice_site_at) as pool:
                pool.max_idle = 0  # no later search would use them
                searcher = Searcher(pool, catalog)
                scope = await searcher.scope(opts.topic, opts.source, stored=is_stored)
                # Pages die in reference cycles, and a large heap is seldom collected.
                gc.freeze()
                gc.collect()
                return await searcher.search_to_end(
                    " ".join(args),
                    topic=opts.topic,
                    fields=fields,
                    sources=opts.source,
                    limit=limit,
                    deadline=deadline,
                    stored=opts.stored,
                    since=opts.since,
                    began=STARTED,
                    scope=scope,
                )

        with open_catalog(self.settings) as catalog:
            result = run_with_engine(self.settings, search)
        _print_hits(result, opts)
        if is_stored:
            _report_stored(result)
            self.exitcode = PARTIAL if result.is_partial else 0
        else:
            _report(result, limit)
            self.exitcode = _exit_status(result)

    def _look_up(self, path: Path, opts: argparse.Namespace, deadline: float | None) -> None:
        from formhunter.catalog.opening import open_catalog
        from formhunter.demo.hosting import practice_site_at
        from formhunter.lookup_printer import LookupPrinter
        from formhunter.search.lists import read_list
        from formhunter.search.lookup import ListSearch
        from formhunter.search.run import Searcher, without_topic_note
        from formhunter.search.stored import database_ages
        from formhunter.sources.pool import ClientPool
        from formhunter.spiders.engine import run_with_engine

        async def look_up(crawler: "Crawler") -> LookupPrinter:
            with ClientPool(crawler, practice_site_at) as pool:
                searcher = Searcher(pool, catalog)
                scope = await searcher.scope(opts.topic, opts.source, stored=opts.stored)
                rows, notes = read_list(path, scope.topic)
                for note in notes:
                    command.report_error(f"{path}: {note}")
                if not opts.source and (ids := catalog.ids_without_topic()):
                    print(without_topic_note(ids), file=sys.stderr)
                if opts.stored:
                    for age, _ in database_ages(catalog, scope.sources, scope.databases):
                        print(printable(age.describe()), file=sys.stderr)
                printer = LookupPrinter(
                    "json" if opts.json else "csv" if opts.csv else "table",
                    [row.input for row in rows],
                    scope,
                )
                search = ListSearch(searcher, scope, opts.source, deadline, stored=opts.stored)
                for row in rows:
                    printer.add(await search.look_up(row))
                return printer

        with open_catalog(self.settings) as catalog:
            printer = run_with_engine(self.settings, look_up)
        printer.report()
        self.exitcode = PARTIAL if printer.counts["unknown"] or printer.not_reached else 0


def _print_hits(result: "SearchResult", opts: argparse.Namespace) -> None:
    from formhunter.hit_files import as_csv, as_json_lines

    hits, notes = result.hits, {"not_reached": count} if (count := result.not_reached) else {}
    if opts.json or opts.csv:
        sys.stdout.buffer.write(as_json_lines(hits, **notes) if opts.json else as_csv(hits))
    elif hits:
        _print_table(hits)
    sys.stdout.flush()


def _exit_status(result: "SearchResult") -> int:
    if not result.is_answered:
        return NO_ANSWER
    return PARTIAL if result.is_partial else 0


def _cell(hit: "Hit", name: str) -> object:
    """The hit's value, and then those of the sources that do not all have just that."""
    from formhunter.hit_files import by_source

    value, own = hit.fields.get(name), by_source(hit, name)
    if not own:
        return value
    if name != "price" and all(each.fields.get(name) == value for each in hit.sources):
        return value
    is_among = value is None or any(each.fields.get(name) == value for each in hit.sources)
    return own if is_among else f"{value}; {own}"


def _print_table(hits: Sequence["Hit"]) -> None:
    from formhunter.hit_files import field_names

    names = [name for name in field_names(hits) if name not in ("url", "id")][:_TABLE_FIELDS]
    rows = [
        (
            hit.title + (f" [{', '.join(hit.unchecked)} unchecked]" if hit.unchecked else ""),
            *(_cell(hit, name) for name in names),
            " ".join(origin.url or origin.site for origin in hit.sources),
        )
        for hit in hits
    ]
    headings = ("title", *names, "from")
    if sum(len(str(cell)) for row in rows for cell in row) <= _LARGEST_TABLE:
        print_table(headings, rows)
    else:
        for row in (headings, *rows):
            print_line(" | ".join(map(printable, row)))


def _report_stored(result: "SearchResult") -> None:
    from formhunter.search.run import without_topic_note

    for outcome in result.outcomes:
        print(printable(f"{outcome.site} ({outcome.id}): {outcome.detail}"), file=sys.stderr)
    if result.without_topic:
        print(without_topic_note(result.without_topic), file=sys.stderr)
    line = f"Hits: {len(result.hits)}, from stored records."
    if any(outcome.has_more for outcome in result.outcomes):
        line += " The limit cut the list; --limit N gives more."
    if lacking := [each.site for each in result.outcomes if each.completeness == "partial"]:
        line += f" Hits may be missing: `crawl sync` has not stored all of {', '.join(lacking)}."
    print(printable(line), file=sys.stderr)


def _report_troubles(outcomes: Sequence["Outcome"]) -> None:
    """A line for each source with a detail. Very many, and those not reached, are only counted."""
    troubles = []
    for outcome in outcomes:
        if outcome.detail and outcome.status != "not_reached" and outcome.reason != "unconfirmed":
            is_part = outcome.status == "answered" and outcome.completeness == "partial"
            troubles.append((outcome, outcome.status.replace("_", " ") + " in part" * is_part))
    if len(troubles) > _MOST_TROUBLES:  # what the user can mend comes first
        troubles.sort(key=lambda each: each[0].status in ("answered", "slow"))
    for outcome, status in troubles[:_MOST_TROUBLES]:
        command.report_error(f"{outcome.site} ({outcome.id}) {status}: {outcome.detail}")
    if others := Counter(status for _, status in troubles[_MOST_TROUBLES:]):
        counts = ", ".join(f"{count} {status}" for status, count in others.most_common())
        command.report_error(f"further sources: {counts}")
    for detail, count in Counter(o.detail for o in outcomes if o.status == "not_reached").items():
        command.report_error(f"sources not reached: {count} ({detail}); raise --deadline")


def _report(result: "SearchResult", limit: int | None) -> None:
    from formhunter.search.run import without_topic_note

    outcomes = result.outcomes
    _report_troubles(outcomes)
    if result.without_topic:
        print(without_topic_note(result.without_topic), file=sys.stderr)
    answered = sum(outcome.status == "answered" for outcome in outcomes)
    line = f"Hits: {len(result.hits)}. Sources that answered: {answered} of {len(outcomes)}."
    if result.not_reached:
        line += f" Not reached: {result.not_reached}."
    has_more = any(outcome.has_more and outcome.status == "answered" for outcome in outcomes)
    if limit is None and has_more:
        line += " These are their first pages; --limit N fetches more."
    elif len(result.hits) == limit and (has_more or sum(o.records for o in outcomes) > limit):
        line += " The limit was reached; a higher one may find more."
    if result.is_partial:
        line += " Not everything was searched, so hits may be missing."
    elif not (has_more or result.is_exhaustive):
        line += " It is not known whether these are all."
    print(line, file=sys.stderr)
