"""`formhunter evaluate`: a feed measured against labels."""

import argparse
from pathlib import Path

from formhunter import command
from formhunter.common.errors import InputError
from formhunter.common.terminal import print_json, print_line, print_table

_STAGES = ("prequery", "deep_web")


class Command(command.Command):
    """Prints the measures of the pre-query stage and of the verdicts."""

    usage = "FEED LABELS [options]"
    summary = "Measure a crawl's feed against your labels"
    example = "evaluate feed.jsonl labels.csv"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from formhunter.crawl.evaluation import counting_notes, evaluate

        if len(args) != 2:
            raise InputError("name a feed and a file of labels")
        result = evaluate(Path(args[0]), Path(args[1]))
        if opts.json:
            print_json(result)
            return
        rows = [
            (stage, *("n/a" if value is None else value for value in result[stage].values()))
            for stage in _STAGES
        ]
        print_table(("stage", *result["prequery"]), rows)
        print_line()
        for note in counting_notes(result):
            print_line(note)
