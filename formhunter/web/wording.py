"""Codes and names as the pages put them."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files


@cache
def package_text(folder: str, name: str) -> str:
    return (files("formhunter.web") / folder / name).read_text(encoding="utf-8")


@cache
def wording() -> dict[str, dict[str, str]]:
    return tomllib.loads(package_text("templates", "wording.toml"))


def in_words(code: object, table: str) -> str:
    """A code in plain words. One that has none yet is shown as it is."""
    if table == "reason" and str(code).startswith("http_"):
        return f"The site answered with status {str(code).removeprefix('http_')}."
    return wording()[table].get(str(code), str(code).replace("_", " "))


def label(name: str) -> str:
    return wording()["labels"].get(name) or sentence(name.replace("_", " "))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(names: Iterable[str]) -> str:
    """Names in a sentence: "a, b and c"."""
    *first, last = [*names] or [""]
    return f"{', '.join(first)} and {last}" if first else last
