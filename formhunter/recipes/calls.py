"""A script's request as a tree of values, so that any one of them can be found or replaced."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

Place = tuple[str | int, ...]
"""`path`, `query` or `body`, then names and positions. These lead into encoded text too."""

MAX_DEPTH = 16
_PAIRS = re.compile(r"[\w.%\[\]-]+=[^\s&]*(?:&[\w.%\[\]-]+=[^\s&]*)+")


@dataclass(frozen=True, slots=True)
class Call:
    """An endpoint's request, whose values can be read and replaced by their place."""

    url: str
    body: str | None = None
    encoding: str = "utf-8"

    def values(self) -> dict[Place, Any]:
        parts = urlsplit(self.url)
        found: dict[Place, Any] = {
            ("path", index): unquote(segment, self.encoding)
            for index, segment in enumerate(parts.path.split("/"))
        }
        pending: list[tuple[Place, Any]] = [(("body",), self.body or ""), (("query",), parts.query)]
        while pending:
            place, value = pending.pop()
            if isinstance(value, str) and (data := _json_in(value)) is not None:
                value = data
            elif isinstance(value, str) and (len(place) == 1 or _PAIRS.fullmatch(value)):
                value = dict(reversed(self._pairs(value)))
            if isinstance(value, dict | list) and len(place) < MAX_DEPTH:
                members = value.items() if isinstance(value, dict) else enumerate(value)
                pending += (((*place, key), inner) for key, inner in members)
            else:
                found[place] = value
        return found

    def with_values(self, values: Mapping[Place, Any]) -> "Call":
        """A copy with these values. Raises LookupError or TypeError for an unknown place."""
        parts, body = urlsplit(self.url), self.body
        segments, query = parts.path.split("/"), parts.query
        for place, value in values.items():
            match place:
                case ("path", int(index)):
                    segments[index] = _segment(str(value), self.encoding)
                case ("query", _, *_):
                    query = self._put(query, place[1:], value)
                case ("body", _, *_) if body is not None:
                    body = self._put(body, place[1:], value)
                case _:
                    raise LookupError(place)
        url = parts._replace(path="/".join(segments), query=query, fragment="").geturl()
        return Call(url, body, self.encoding)

    def _put(self, holder: Any, place: Place, value: Any) -> Any:
        if not place:
            return value
        key, rest = place[0], place[1:]
        if not isinstance(holder, str):
            holder[key] = self._put(holder[key], rest, value) if rest else value
            return holder
        if (data := _json_in(holder)) is not None:
            return json.dumps(self._put(data, place, value), separators=(",", ":"))
        pairs = self._pairs(holder)
        index = next((i for i, (name, _) in enumerate(pairs) if name == key), len(pairs))
        new = self._put(pairs[index][1], rest, value) if rest else value
        pairs[index : index + 1] = [(str(key), str(new))]
        return urlencode(pairs, quote_via=quote, encoding=self.encoding, errors="xmlcharrefreplace")

    def _pairs(self, text: str) -> list[tuple[str, str]]:
        return parse_qsl(text, keep_blank_values=True, encoding=self.encoding)


def _json_in(text: str) -> Any:
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return None


def _segment(text: str, encoding: str) -> str:
    """A value as a path segment. Dots alone would lead to another folder."""
    return quote(text if text.strip(".") else text.replace(".", " "), "", encoding, "replace")
