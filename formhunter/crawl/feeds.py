"""Where a crawl's feed goes."""

import os
import time
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from scrapy.settings import BaseSettings
from scrapy.utils.conf import feed_complete_default_values_from_settings
from w3lib.url import file_uri_to_path

from formhunter import defaults
from formhunter.common.errors import InputError
from formhunter.crawl.csv_feeds import CsvTable, TableError
from formhunter.crawl.jobs.feeds import JobFeed
from formhunter.crawl.jobs.store import Job

OUTPUT_FOLDER = Path("output")

_KINDS = {
    "harvest": "records",
    "sync": "changes",
    "recheck": "rechecks",
    **dict.fromkeys(("forms", "book_forms", "job_forms", "discover"), "forms"),
}


def check_feeds(settings: BaseSettings) -> None:
    """Refuse now a file that cannot be written, not after hours of crawling."""
    for uri in settings.getdict("FEEDS"):
        if path := local_path(str(uri)):
            _check_writable(path)


def prepare_feeds(settings: BaseSettings, spider_name: str, job: Job | None) -> None:
    """Give the crawl a new feed. If it has feeds, refuse those that it cannot continue."""
    if settings.getpriority("FEEDS"):
        for uri, options in settings.getdict("FEEDS").items():
            completed = feed_complete_default_values_from_settings(options, settings, str(uri))
            if file := local_path(str(uri).replace("%(name)s", spider_name)):
                _check_continuable(file, completed, settings, _KINDS.get(spider_name), job)
        return
    kept = job.get("default_feed") if job else None
    path = os.path.relpath(kept or _new_file(spider_name))
    settings.set("FEEDS", {path: {"format": "jsonlines"}}, "spider")
    if job:
        job.set("default_feed", str(Path(path).resolve()))


def is_table(options: dict[str, Any], settings: BaseSettings) -> bool:
    """Whether a feed is plain CSV from our exporter."""
    ours = defaults.FEED_EXPORTERS_BASE["csv"]
    exporters = {"csv": ours, **settings.getdict("FEED_EXPORTERS")}
    return exporters.get(options["format"]) == ours and not options.get("postprocessing")


def local_path(uri: str) -> Path | None:
    scheme = urlsplit(uri).scheme
    if scheme == "file":
        return Path(file_uri_to_path(uri))
    return Path(uri) if len(scheme) <= 1 else None  # one letter is a Windows drive


def _check_continuable(
    path: Path, options: dict[str, Any], settings: BaseSettings, kind: str | None, job: Job | None
) -> None:
    is_resumed = job is not None and JobFeed.is_begun(job, path)
    if not path.is_file() or (options.get("overwrite") and not is_resumed):
        return
    advice = "Name another file, or replace it with -O"
    if is_table(options, settings):
        _check_writable(path.resolve().with_name(f".{path.name}"))  # it is replaced by a copy
        try:
            CsvTable(path, options, kind)
        except TableError as error:
            advice = "Mend it, or move it away" if is_resumed else advice
            raise InputError(f"{error}. {advice}") from None
    elif path.stat().st_size and not is_resumed:
        if options["format"] == "csv" and options.get("postprocessing"):
            cause = "a compressed or otherwise processed table cannot be continued"
        elif options["format"] in ("json", "xml"):
            cause = f"a second document would make it invalid {options['format'].upper()}"
            advice = "Use a .jsonl file, or replace it with -O"
        else:
            return
        raise InputError(f"cannot add to the feed {path}: {cause}. {advice}")


def _new_file(spider_name: str) -> Path:
    stem = f"{spider_name}-{time.strftime('%Y-%m-%dT%H-%M-%S')}"
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    try:
        OUTPUT_FOLDER.mkdir(exist_ok=True)
        return next(path for name in names if _create(path := OUTPUT_FOLDER / f"{name}.jsonl"))
    except OSError as error:
        message = f"cannot write a feed in {OUTPUT_FOLDER}: {error.strerror}; name one with -O"
        raise InputError(message) from error


def _create(path: Path) -> bool:
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _check_writable(path: Path) -> None:
    nearest = next(each for each in (path, *path.absolute().parents) if os.path.lexists(each))
    if nearest == path and path.is_dir():
        raise InputError(f"cannot write the feed {path}: it is a folder")
    if nearest != path and not nearest.is_dir():
        raise InputError(f"cannot write the feed {path}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write the feed {path}: permission denied")
