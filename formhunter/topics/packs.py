"""Finding and reading topic packs: a folder with a topic.toml and its seed lists."""

import os
import re
import tomllib
from functools import cache
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Literal

from w3lib.encoding import read_bom

from formhunter.errors import InputError
from formhunter.resources import data_path
from formhunter.text import fold, squash
from formhunter.topics.file_format import topic_from
from formhunter.topics.model import Topic

TOPIC_FILE = "topic.toml"
OWN_TOPICS = Path("topics")
"""Where the user's packs are known by name, under the current folder."""


@cache
def bundled_topics() -> tuple[Topic, ...]:
    return tuple(_read_topic(each / TOPIC_FILE, each) for each in _packs_in(data_path("topics")))


def known_topics(besides: Path | None = None) -> tuple[Topic, ...]:
    """The user's topics and the bundled ones that they do not replace, less the pack `besides`."""
    own: dict[str, Topic] = {}
    for folder in _packs_in(OWN_TOPICS.absolute()):
        if besides is not None and Path(str(folder)).resolve() == besides.resolve():
            continue
        topic = _read_topic(folder / TOPIC_FILE, folder)
        if (twin := own.setdefault(fold(topic.name), topic)) is not topic:
            raise InputError(f"{folder / TOPIC_FILE}: name: {twin.folder} is {twin.name} too")
    return *(each for each in bundled_topics() if fold(each.name) not in own), *own.values()


def load_topic(name_or_path: str) -> Topic:
    """A known topic by its name in any case, or the topic in a file or folder."""
    wanted, known = name_or_path.strip(), known_topics()
    for topic in known:
        if fold(topic.name) == fold(wanted):
            return topic
    # Unlike Path's, these functions take any string without raising.
    path = Path(os.path.expanduser(wanted))  # noqa: PTH111
    if wanted and os.path.isdir(path):  # noqa: PTH112
        return _read_topic(path / TOPIC_FILE, path.absolute())
    if os.path.isfile(path):  # noqa: PTH113
        return _read_topic(path, path.absolute().parent)
    names = ", ".join(topic.name for topic in known)
    raise InputError(f"No topic or topic file {wanted!r}. The known topics are {names}.")


def seeds_text(topic: Topic, which: Literal["seeds", "public"]) -> str | None:
    """The seed list beside the topic's file, if there is one."""
    if topic.folder is None:
        return None
    file = topic.folder / f"{which}.txt"
    return _read_text(file) if file.is_file() else None


def _packs_in(parent: Traversable) -> list[Traversable]:
    try:
        folders = sorted(parent.iterdir(), key=lambda each: each.name) if parent.is_dir() else []
        return [each for each in folders if each.is_dir() and (each / TOPIC_FILE).is_file()]
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}") from None


def _read_topic(file: Traversable, folder: Traversable) -> Topic:
    text = _read_text(file)
    try:
        return topic_from(tomllib.loads(text), folder)
    except (ValueError, RecursionError) as error:
        raise InputError(
            squash(f"{file} is not valid TOML: {error}{_key_at(error, text)}")
        ) from None
    except InputError as error:
        raise InputError(squash(f"{file}: {error}")) from None


def _key_at(error: Exception, text: str) -> str:
    """The parser gives only a line number."""
    place = re.search(r"\(at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    key = re.match(r"\s*([\w.-]{1,60})\s*[=:]", line)
    return f", at the key {key[1]}" if key else ""


def _read_text(file: Traversable) -> str:
    try:
        data = file.read_bytes()
        encoding, mark = read_bom(data)
        text = data.removeprefix(mark or b"").decode(encoding or "utf-8")
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
