"""Where a crawl's feed goes."""

import os
import time
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from formhunter.common.errors import InputError
from formhunter.crawl.jobs.store import Job

OUTPUT_FOLDER = Path("output")


def check_feeds(settings: BaseSettings) -> None:
    """Refuse now a file that cannot be written, not after hours of crawling."""
    for uri in settings.getdict("FEEDS"):
        if path := local_path(str(uri)):
            _check_writable(path)


def name_default_feed(settings: BaseSettings, spider_name: str, job: Job | None) -> None:
    if settings.getpriority("FEEDS"):
        return
    kept = job.get("default_feed") if job else None
    path = os.path.relpath(kept or _new_file(spider_name))
    settings.set("FEEDS", {path: {"format": "jsonlines"}}, "spider")
    if job:
        job.set("default_feed", str(Path(path).resolve()))


def local_path(uri: str) -> Path | None:
    scheme = urlsplit(uri).scheme
    if scheme == "file":
        return Path(file_uri_to_path(uri))
    return Path(uri) if len(scheme) <= 1 else None  # one letter is a Windows drive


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
