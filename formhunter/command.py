"""What FormHunter's commands share."""

import argparse
import gc
import logging
import os
import sys
from io import TextIOWrapper
from pathlib import Path
from typing import ClassVar, NoReturn

from scrapy.commands import ScrapyCommand
from scrapy.settings import Settings
from scrapy.utils.misc import load_object

from formhunter.common.errors import InputError, LimitError
from formhunter.common.terminal import printable

BAD_INPUT = 2
PARTIAL = 3
INTERRUPTED = 130


def report_error(error: object) -> None:
    print(f"formhunter: {printable(error)}", file=sys.stderr)


def check_early_settings(settings: Settings) -> None:
    """Refuse a bad log or event loop. Scrapy opens them before a command can report them."""
    level = settings["LOG_LEVEL"]
    if isinstance(level, str):
        if level.upper() not in logging.getLevelNamesMapping():
            _refuse(f"unknown log level {level}; use DEBUG, INFO, WARNING or ERROR")
        settings.set("LOG_LEVEL", level.upper(), settings.getpriority("LOG_LEVEL") or 0)
    if path := settings["LOG_FILE"]:
        try:
            Path(path).touch()
        except OSError as error:
            _refuse(f"cannot write the log {path}: {error.strerror}")
    if loop := settings["ASYNCIO_EVENT_LOOP"]:
        try:
            load_object(loop)
        except (ImportError, NameError, ValueError) as error:
            _refuse(f"cannot load ASYNCIO_EVENT_LOOP: {error}")


def _refuse(message: str) -> NoReturn:
    report_error(message)
    sys.exit(BAD_INPUT)


class Command(ScrapyCommand):
    """A command that reports bad input in one line."""

    requires_crawler_process = False
    settings: Settings
    usage: ClassVar[str]
    summary: ClassVar[str]
    example: ClassVar[str]

    def syntax(self) -> str:
        return self.usage

    def short_desc(self) -> str:
        return self.summary

    def long_desc(self) -> str:
        return f"{self.summary}. Example: formhunter {self.example}"

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        check_early_settings(self.settings)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        gc.freeze()  # or the collection at exit walks all imports: a sixth of a short run
        if isinstance(sys.stdout, TextIOWrapper):  # on Windows, a pipe has a legacy encoding
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            if unknown := [each for each in args if each.startswith("--")]:
                raise InputError(f"unknown option {unknown[0].partition('=')[0]}")
            self.execute(args, opts)
            sys.stdout.flush()
        except (InputError, LimitError) as error:
            report_error(error)
            self.exitcode = BAD_INPUT
        except KeyboardInterrupt:
            self.exitcode = INTERRUPTED
        except BrokenPipeError:  # the reader, such as `head`, has had enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        raise NotImplementedError


def pairs(given: list[str], option: str) -> dict[str, str]:
    """The NAME=VALUE pairs of a repeated option."""
    if bad := [each for each in given if "=" not in each]:
        raise InputError(f"{option} takes NAME=VALUE, not {bad[0]}")
    return dict(each.split("=", 1) for each in given)
