"""Scrapy's `crawl`, with progress for people."""

import argparse
from difflib import get_close_matches

from scrapy.exceptions import UsageError
from scrapy.settings import SETTINGS_PRIORITIES

from formhunter.addon_commands import Crawl
from formhunter.command import check_early_settings
from formhunter.common.errors import InputError

_LOG_SETTINGS = ("LOG_LEVEL", "LOG_ENABLED")


class Command(Crawl):
    """The `crawl` of FormHunter's own project, which shows the console in place of the log."""

    def long_desc(self) -> str:
        return (
            "Run a spider. Example: formhunter crawl book_forms -a topic=Book "
            "-a seeds=sites.txt -O forms.jsonl"
        )

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            super().process_options(args, opts)
        except UsageError as error:
            if "format 'parquet'" not in str(error).lower():
                raise
            advice = "run `crawl sync`, and then `formhunter records -O FILE.parquet`"
            raise UsageError(f"a feed cannot be Parquet: {advice}", print_help=False) from None
        settings = self.settings
        assert settings is not None
        check_early_settings(settings)
        wants_log = settings["LOG_FILE"] or any(
            settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"] for name in _LOG_SETTINGS
        )
        if not wants_log:
            from formhunter.extensions.console import use_console

            use_console(settings)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            raise UsageError
        assert self.crawler_process is not None
        if args[0] in (names := sorted(self.crawler_process.spider_loader.list())):
            super().run(args, opts)
        else:
            choices = " or ".join(get_close_matches(args[0], names, 1) or names)
            self.refuse(InputError(f"unknown spider {args[0]}; try {choices}"))
