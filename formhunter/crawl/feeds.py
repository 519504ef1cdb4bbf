"""Where a crawl's feed goes."""

import os
import re
import time
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from formhunter import defaults
from formhunter.common.errors import InputError
from formhunter.crawl.csv_feeds import CsvTable, TableError
from formhunter.crawl.jobs.feeds import JobFeed
from formhunter.crawl.jobs.store import Job

OUTPUT_FOLDER = Path("output")

_LONGEST_NAME = 255
# What parts a path or a URI, what Windows forbids in a name, and the dots of "..".
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f/\\:?#%@*"<>|]+|^\.+|^$')
_SECRET_NAME = re.compile("^queue$|^http_|passw|secret|token", re.IGNORECASE)
_PRIVATE_PART_OF_URL = re.compile("[@?#;]")
_KINDS = {
    "harvest": "records",
    "sync": "changes",
    "recheck": "rechecks",
    **dict.fromkeys(("forms", "book_forms", "job_forms", "discover"), "forms"),
}


def check_feeds(settings: BaseSettings) -> None:
    """Refuse now a file that cannot be written, not after hours of crawling."""
    try:
        feeds = {str(uri): {**options} for uri, options in settings.getdict("FEEDS").items()}
        paths = [local_path(uri) for uri in feeds]
    except (TypeError, ValueError):
        example = '{"forms.jsonl": {"format": "jsonlines"}}'
        raise InputError(f"FEEDS must give each path or URI its options, as in {example}") from None
    for path in filter(None, paths):
        _check_writable(path)


def add_default_feed(settings: BaseSettings, spider_name: str, job: Job | None) -> Path | None:
    """Give a crawl that names no feed the file that its job began, or create and return one."""
    if settings.getpriority("FEEDS"):
        return None
    begun = job and job.get("default_feed")
    path = Path(begun or _new_file(spider_name))
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    settings.set("FEEDS", {str(path): {"format": "jsonlines"}}, "spider")
    if job:
        job.set("default_feed", str(path.resolve()))
    return None if begun else path


class UriParameters(dict[str, Any]):
    """What may stand for `%(NAME)s` in a feed's URI. Each value is at most one name of a path."""

    def __init__(self, values: Mapping[str, object]) -> None:
        self._unset = {name for name, value in values.items() if value is None}
        self._secret = {name for name, value in values.items() if _may_be_secret(name, value)}
        for name, value in values.items():
            if isinstance(value, bool):
                self[name] = str(value).lower()
            elif isinstance(value, int | float):
                self[name] = value
            elif isinstance(value, str | Path) and name not in self._secret:
                self[name] = _NOT_IN_A_NAME.sub("_", str(value).strip())

    def __missing__(self, name: str) -> None:
        if name in self._secret:
            cause = "it may hold a secret"
        elif name in self._unset:
            cause = f"it has no value without -a {name}=..."
        else:
            cause = "there is no such argument"
        raise InputError(f"cannot put %({name})s in a feed's name: {cause}")


def _may_be_secret(name: str, value: object) -> bool:
    is_url = name == "seeds" or "://" in str(value)
    return bool(_SECRET_NAME.search(name) or (is_url and _PRIVATE_PART_OF_URL.search(str(value))))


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


def check_file(
    path: Path, options: dict[str, Any], settings: BaseSettings, spider_name: str, job: Job | None
) -> None:
    """Refuse a feed's file if it cannot be written, or would be spoilt by adding to it."""
    _check_writable(path)
    is_resumed = job is not None and JobFeed.is_begun(job, path)
    if not path.is_file() or (options.get("overwrite") and not is_resumed):
        return
    advice = "Name another file, or replace it with -O"
    if is_table(options, settings):
        _check_writable(path.resolve().with_name(f".{path.name}"))  # it is replaced by a copy
        try:
            CsvTable(path, options, _KINDS.get(spider_name))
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
    if any(len(os.fsencode(name)) > _LONGEST_NAME for name in path.parts):
        raise InputError(f"cannot write the feed {path}: its name is too long")
    nearest = next(each for each in (path, *path.absolute().parents) if os.path.lexists(each))
    if nearest == path and path.is_dir():
        raise InputError(f"cannot write the feed {path}: it is a folder")
    if nearest != path and not nearest.is_dir():
        raise InputError(f"cannot write the feed {path}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write the feed {path}: permission denied")
    if nearest != path:
        # Only a try tells for root, on a network drive, and on Windows.
        trial = nearest / f".{uuid4().hex}"
        try:
            trial.touch()
            trial.unlink()
        except OSError as error:
            cause = f"{nearest} takes no new file ({error.strerror})"
            raise InputError(f"cannot write the feed {path}: {cause}") from None
