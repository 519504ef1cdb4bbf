"""`formhunter inspect`: what a crawl would make of a page's forms."""

import argparse
import re
from typing import TYPE_CHECKING, Any

from formhunter import command
from formhunter.common.errors import InputError, LimitError
from formhunter.common.terminal import print_json, print_line, print_table

if TYPE_CHECKING:
    from formhunter.page import Page


_URL = re.compile("https?://", re.IGNORECASE)


class Command(command.Command):
    """Prints each form's fields and the decision on it. No form is submitted."""

    usage = "FILE_OR_URL... [options]"
    summary = "Show a page's forms, and which of them a crawl would submit"
    example = "inspect page.html --url https://library.example/ --set q=emma"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        # --set names a form's field here; -s still sets a Scrapy setting.
        parser.add_argument(
            "--set",
            dest="values",
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="show the request sent with this typed in and Enter pressed; nothing is sent",
        )
        parser.add_argument("--url", help="the address that the files came from")
        parser.add_argument("--classifier", help="rules, network or combined")
        parser.add_argument("--json", action="store_true", help="print a JSON line a form")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from formhunter.net.options import chosen_classifier
        from formhunter.page.files import read_page
        from formhunter.prequery.describe import inspect_page

        if not args:
            raise InputError("name a file or a URL to inspect")
        values = command.pairs(opts.values, "--set")
        classifier = chosen_classifier(self.settings, opts.classifier)
        fetched = self._fetch([each for each in args if _URL.match(each)])
        for source in args:
            try:
                page = fetched.get(source) or read_page(source, opts.url)
                if isinstance(page, InputError):
                    raise page
                forms = inspect_page(page, classifier, values)
            except (InputError, LimitError) as error:
                command.report_error(f"{source}: {error}" if type(error) is LimitError else error)
                self.exitcode = command.BAD_INPUT
                continue
            if not forms and not opts.json:
                print_line(f"{source}: no forms")
            if values and not any(form["request"] for form in forms):
                command.report_error(f"no form in {source} has the field {' and '.join(values)}")
            for form in forms:
                (print_json if opts.json else _show)({"source": source, **form})

    def _fetch(self, urls: list[str]) -> "dict[str, Page | InputError]":
        if not urls:
            return {}
        from formhunter.net.fetching import fetch_pages
        from formhunter.spiders.engine import run_with_engine

        return run_with_engine(self.settings, lambda crawler: fetch_pages(crawler, urls))


def _show(form: dict[str, Any]) -> None:
    if form["searchable"]:
        decision = "would be searched"
    elif form["reason"] == "needs_browser":
        decision = "would be searched in a browser (needs_browser)"
    else:
        cause = form["evidence"]["gate"]["cause"]
        decision = f"left alone ({form['reason']}{f': {cause}' if cause else ''})"
    place = "box outside any form" if form["formless"] else "form"
    kind = "" if form["kind"] == "other" else f"{form['kind']}, "
    print_line(f"{form['source']}, {place} {form['index']}: {kind}{decision}")
    if not form["formless"]:
        print_line(f"{form['method']} {form['action']}")
    rows = [
        (each["name"], each["type"], each["label"], "query" * (each["name"] == form["query_field"]))
        for each in form["fields"]
    ]
    print_table(("name", "type", "label", ""), rows)
    if request := form["request"]:
        print_line(f"Request: {request['method']} {request['url']} {request['body'] or ''}")
    print_line()
