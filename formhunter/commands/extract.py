"""The `extract` command."""

import argparse
from datetime import UTC, datetime

from formhunter import command
from formhunter.common.errors import InputError
from formhunter.common.terminal import print_json, print_line, print_table

_FIRST_YEAR = 1990
_EXAMPLES = 8
"""The record pages that a template is learned from."""
_BLANK = 80
"""A page with less text, which a script is to fill, does not show whether there are hits."""


class Command(command.Command):
    """Prints the records of a saved result page, or those of saved record pages."""

    usage = "FILE... --url URL [options]"
    summary = "Read the records in a saved answer to a search, or in record pages"
    example = "extract answer.html --url 'https://library.example/search?q=emma' --query emma"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--url", help="the address that the answer came from")
        parser.add_argument("--encoding", help="its encoding, if not the one that it declares")
        parser.add_argument("--query", help="the words that were searched for")
        parser.add_argument("--topic", help="the records' topic, if not the likeliest known one")
        parser.add_argument("--time", help='when it came, to turn "3 days ago" into a date')
        parser.add_argument(
            "--record-page", action="store_true", help="each file is one record's page of one site"
        )
        parser.add_argument("--json", action="store_true", help="print a JSON object for each file")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from formhunter.page.files import read_page
        from formhunter.results import ProbeSet
        from formhunter.results.attributes import annotate, annotate_as
        from formhunter.results.model import Answer
        from formhunter.results.reading import read_probe
        from formhunter.results.records.embedded import states_no_hits
        from formhunter.results.topic import topic_of_probes
        from formhunter.topics import known_topics, load_topic

        if opts.record_page:
            _print_record_pages(args, opts)
            return
        if len(args) != 1 or not opts.url:
            raise InputError("extract takes one file, and its address as --url")
        page = read_page(args[0], opts.url, opts.encoding)
        saved = None if opts.time is None else _time(opts.time)
        topics = known_topics() if opts.topic is None else (load_topic(opts.topic),)
        probe = read_probe(Answer(page, opts.query), (), topics)
        result_page = probe.result_page
        if opts.topic is not None:
            found = annotate_as(page, result_page, topics[0], saved)
        elif probe.kind == "search_engine":
            found = annotate(page, result_page, (), saved)
        elif name := topic_of_probes(ProbeSet(page, (), [probe], topics)):
            topic = next(each for each in topics if each.name == name)
            found = annotate_as(page, result_page, topic, saved)
        else:
            found = annotate(page, result_page, topics, saved)
        is_blank = probe.cause == "script_shell" and len(page.visible_text) < _BLANK
        is_blank = is_blank and not states_no_hits(page, opts.query)
        kind = "unreadable" if is_blank or probe.cause == "unreadable" else probe.kind
        if opts.json:
            records = [
                {"title": each.title, "url": each.url, "fields": dict(each.fields)}
                for each in found
            ]
            summary = {
                "kind": kind,
                "total": result_page.total,
                "next_url": result_page.next_url,
            }
            print_json({**summary, "records": records, "evidence": probe.evidence})
            return
        total = "not stated" if result_page.total is None else result_page.total
        print_line(f"Kind: {kind}   Records: {len(result_page.records)}   Total: {total}")
        print_line(f"Next page: {result_page.next_url or 'none'}")
        if result_page.records:
            rows = [
                (each.title, "; ".join(f"{k}: {v}" for k, v in each.fields.items()), each.url)
                for each in found
            ]
            print_table(("title", "fields", "url"), rows)


def _print_record_pages(files: list[str], opts: argparse.Namespace) -> None:
    from formhunter.page.files import read_page
    from formhunter.results.own_pages import learn_template, read_record_page
    from formhunter.topics import load_topic

    if not files or not opts.url:
        raise InputError("extract --record-page takes files, and their site's address as --url")
    if opts.query is not None:
        raise InputError("--query does not go with --record-page")
    saved = None if opts.time is None else _time(opts.time)
    topic = None if opts.topic is None else load_topic(opts.topic)
    examples = [(None, read_page(file, opts.url, opts.encoding)) for file in files[:_EXAMPLES]]
    template = learn_template(examples, topic)
    rows = []
    for file in files:
        page = read_page(file, opts.url, opts.encoding)
        record = read_record_page(page, None, template, topic, saved)
        fields = dict(record.fields) if record else {}
        if opts.json:
            print_json({"title": record and record.title, "fields": fields})
        else:
            shown = "; ".join(f"{name}: {value}" for name, value in fields.items())
            rows.append((file, record.title if record else "(no record)", shown))
    if rows:
        print_table(("file", "title", "fields"), rows)


def _time(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text)
        if time.year >= _FIRST_YEAR:
            return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        pass
    raise InputError(f"--time takes 2025-03-20 or 2025-03-20T14:30+01:00, not {text}")
