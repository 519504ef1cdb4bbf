"""Reading the file that `FORMHUNTER_SITES` names. No message shows a value, as it may be secret."""

import os
import re
import ssl
import tomllib
from base64 import b64encode
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import unquote, urlsplit

from formhunter.common.errors import InputError
from formhunter.common.redaction import is_secret_name, looks_random, names_credential
from formhunter.common.tables import read_text
from formhunter.common.urls import host_of, resolve, without_password
from formhunter.net.addresses import is_loopback
from formhunter.net.secrets import Secrets
from formhunter.net.sites import Origin, Proxy, Sites, SiteSettings

MAX_DELAY = 3600

_KEYS = ("headers", "cookies", "auth", "delay", "proxy", "ca_file", "ignore_robots")
_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HOST = re.compile(r"[\w.:-]+", re.ASCII)
# They frame the message, or would change it after the safety gate has passed it.
_RESERVED_HEADER = re.compile(
    "host|connection|upgrade|te|expect|range|(?:content|transfer|proxy|if)-.*|accept-encoding"
    "|x-(?:http-)?method.*|x-(?:original|rewrite)-url"
)
_EXAMPLE = '["https://example.org"]'


class _BadKeyError(Exception):
    """A fault in the file. It gathers the keys that lead to it as it rises."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.keys: list[str] = []


@contextmanager
def _at(key: str) -> Iterator[None]:
    try:
        yield
    except _BadKeyError as error:
        error.keys.insert(0, key)
        raise


def read_sites(path: Path) -> Sites:
    """The settings in a file. Raises InputError, whose message names the file and the key."""
    try:
        text = read_text(path)
        return _sites(tomllib.loads(text), path.absolute().parent)
    except InputError as error:
        raise InputError(f"FORMHUNTER_SITES: {error}") from None
    except _BadKeyError as error:
        raise InputError(f"{path}: {'.'.join(error.keys)}: {error}") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        fault = without_password(str(error))
        raise InputError(f"{path} is not valid TOML: {fault}{_key_at(error, text)}") from None


def _key_at(error: Exception, text: str) -> str:
    """The key on the line of a TOML error, since the parser gives only the line's number."""
    place = re.search(r"\(at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1 if place else -1]
    if key := re.match(r"\s*([\w.-]{1,60})\s*[=:]", line):
        return f", at the key {key[1]}"
    is_bare_heading = re.match(r"""\s*\[[^"']*$""", line)
    return f". Write a site's heading as {_EXAMPLE}" if is_bare_heading else ""


def _sites(tables: dict[str, Any], folder: Path) -> Sites:
    named: dict[Origin, SiteSettings] = {}
    headings: dict[Origin, str] = {}
    for name, table in _site_tables(tables):
        heading = '"{}"'.format(re.sub(r"[^/]*@|(?<=[?#]).*", "", name))
        with _at(heading):
            origins = _origins(name.strip())
            site = _Table(folder, origins[0]).read(table)
            for origin in origins:
                if origin in named:
                    raise _BadKeyError(f"it is the same site as {headings[origin]}; join the two")
                # Only a heading that says http:// lets a secret cross a network in the clear.
                is_exposed = origin != origins[0] and not is_loopback(origin.host)
                named[origin] = site.signed_out() if is_exposed else site
                headings[origin] = heading
    upgrades = {
        Origin("https", origin.host, 443): site
        for origin, site in named.items()
        if (origin.scheme, origin.port) == ("http", 80)
    }
    return Sites(upgrades | named)


def _site_tables(tables: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """The tables at the top, and those under `sites`."""
    for name, table in tables.items():
        if name.lower() in ("sites", "site") and isinstance(table, dict):
            yield from table.items()
        else:
            yield name, table


def _origins(name: str) -> list[Origin]:
    """The origin that a heading names. For a bare host, that of https and then that of http."""
    if _normal(name) in _KEYS:
        raise _BadKeyError(f"put it under a site's heading, such as {_EXAMPLE}")
    if "@" in name:
        raise _BadKeyError("give the user name and password in auth, not in the address")
    given = [name] if "://" in name else [f"https://{name}", f"http://{name}"]
    urls = [url for each in given if (url := resolve(each, each))]
    if not urls or not _HOST.fullmatch(host_of(urls[0])):
        raise _BadKeyError(f"it is not one host or http(s) origin, such as {_EXAMPLE}")
    if urlsplit(urls[0])[2:] != ("/", "", ""):
        raise _BadKeyError("settings hold for a whole origin, so leave the path out")
    return [Origin.of(url) for url in urls]


class _Table:
    """Reads one site's table, and gathers its secrets."""

    def __init__(self, folder: Path, origin: Origin) -> None:
        self._folder = folder
        self._origin = origin
        self._headers: dict[str, str] = {}
        self._cookies: dict[str, str] = {}
        self._secrets: list[str] = []

    def read(self, table: object) -> SiteSettings:
        options: dict[str, Any] = {}
        for key, value in _entries(table, _KEYS).items():
            with _at(key):
                match key:
                    case "headers" | "cookies":
                        add = self._add_header if key == "headers" else self._add_cookie
                        for name, each in _table(value).items():
                            with _at(_shown(name)):
                                add(name, each)
                    case "auth":
                        self._add_auth(value)
                    case "delay":
                        options[key] = _delay(value)
                    case "proxy":
                        options[key] = self._proxy(value)
                    case "ca_file":
                        options[key] = _ca_file(self._folder, _expand(value)[0])
                    case _ if isinstance(value, bool):
                        options[key] = value
                    case _:
                        raise _BadKeyError("it must be true or false, without quotes")
        return SiteSettings(self._headers, self._cookies, Secrets(self._secrets), **options)

    def _add_header(self, name: str, value: object) -> None:
        if _RESERVED_HEADER.fullmatch(name.lower()):
            raise _BadKeyError("this header cannot be set")
        text = self._value(name, value)
        if name.lower() == "cookie":
            pairs = [pair.strip().partition("=") for pair in text.split(";") if pair.strip()]
            if not all(sign for _, sign, _ in pairs):
                raise _BadKeyError("it must have the form name=value; name=value")
            self._cookies |= {name: value for name, _, value in pairs}
            # A browser's header also holds preferences, whose words are in records too.
            self._secrets += [
                value.strip('"')
                for name, _, value in pairs
                if is_secret_name(name) or not value.isalpha() or looks_random(value)
            ]
            return
        self._set_header(name, text)
        if name.lower() == "authorization":  # a site may show it without its scheme
            self._secrets.append(text.split()[-1])

    def _set_header(self, name: str, text: str) -> None:
        if name.lower() in self._headers:
            raise _BadKeyError(f"the {name} header is given twice")
        self._headers[name.lower()] = text

    def _add_cookie(self, name: str, value: object) -> None:
        self._cookies[name] = self._value(name, value)
        if ";" in self._cookies[name]:
            raise _BadKeyError("a cookie's value cannot hold a semicolon")

    def _add_auth(self, table: object) -> None:
        entries = _entries(table, ("username", "password"))
        if len(entries) < 2:
            raise _BadKeyError("it needs both username and password")
        with _at("username"):
            username, from_variables = _expand(entries["username"])
            if ":" in username:
                raise _BadKeyError("it cannot hold a colon")
        with _at("password"):
            given = entries["password"]
            password = "" if given == "" else self._value("password", given)
        if not password:  # some services take a key as the user name
            self._secrets += from_variables
        self._set_header("Authorization", self._basic(username, password))

    def _value(self, name: str, value: object) -> str:
        """The value of a header, a cookie or a password. What a variable gives it is a secret."""
        if not _NAME.fullmatch(name):
            raise _BadKeyError("the name may hold no space, colon or other such sign")
        text, from_variables = _expand(value)
        looks_secret = is_secret_name(name) or names_credential(name) or looks_random(text)
        if looks_secret and not from_variables:
            raise _BadKeyError('keep the secret in an environment variable, and write "${NAME}"')
        if not text:
            raise _BadKeyError("it is empty")
        self._secrets += from_variables
        return text

    def _proxy(self, value: object) -> Proxy:
        text, from_variables = _expand(value)
        scheme, _, rest = text.partition("://") if "://" in text else ("http", "", text)
        login, _, address = rest.rpartition("@")
        url = resolve(f"http://{address}", "")
        if scheme.lower() != "http" or not url or urlsplit(url)[2:] != ("/", "", ""):
            raise _BadKeyError("it must be an HTTP proxy's address, such as http://proxy:3128")
        if is_loopback(self._origin.host) and not is_loopback(host_of(url)):
            raise _BadKeyError("a proxy on another machine would reach its own loopback")
        username, _, password = login.partition(":")
        if password and not any(password in each for each in from_variables):
            raise _BadKeyError('keep the password in an environment variable, and write "${NAME}"')
        return Proxy(url, self._basic(unquote(username), unquote(password)) if login else None)

    def _basic(self, username: str, password: str) -> str:
        token = b64encode(f"{username}:{password}".encode()).decode()
        self._secrets += [token, password]
        return f"Basic {token}"


def _table(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _BadKeyError("it must be a table")
    return value


def _entries(table: object, known: Collection[str]) -> dict[str, Any]:
    """A table under the `known` spellings of its keys."""
    entries = {}
    for name, value in _table(table).items():
        with _at(_shown(name)):
            if (key := _normal(name)) in entries:
                raise _BadKeyError("it is given twice")
            if key not in known:
                raise _BadKeyError(f"unknown key. {_advice(key, value, known)}")
        entries[key] = value
    return entries


def _advice(key: str, value: object, known: Collection[str]) -> str:
    if close := get_close_matches(key, known, 1, 0.55):
        return f"Did you mean {close[0]}?"
    quotes = f". A host needs quotes, as in {_EXAMPLE}" if isinstance(value, dict) else ""
    return f"The keys are {', '.join(known)}{quotes}"


def _normal(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def _shown(key: str) -> str:
    """A key up to its first odd sign, after which a pasted line may have its value."""
    return re.sub(r"[^\w.-].*", "...", key, flags=re.DOTALL)


def _expand(value: object) -> tuple[str, list[str]]:
    """The text with its variables filled in, and the values of those."""
    if isinstance(value, dict) and list(value) == ["env"] and isinstance(value["env"], str):
        value = f"${{{value['env']}}}"
    if not isinstance(value, str):
        raise _BadKeyError('it must be text in quotes, or { env = "NAME" }')
    template = Template(value)
    if not template.is_valid():
        raise _BadKeyError("write a variable as ${NAME}, and a dollar sign as $$")
    variables = {name: os.environ.get(name, "").strip(" ") for name in template.get_identifiers()}
    for name, held in variables.items():
        if not held:
            # Any other name may be a secret that was written in its place.
            shown = name if name.isupper() and not looks_random(name) else "that it names"
            raise _BadKeyError(f"the environment variable {shown} is not set, or is empty")
    text = template.substitute(variables).strip(" ")
    if not text.isprintable():
        raise _BadKeyError("it holds a line break or another control character")
    return text, list(variables.values())


def _delay(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= MAX_DELAY:
        raise _BadKeyError(f"it must be a number of seconds from 0 to {MAX_DELAY}, without quotes")
    return float(value)


def _ca_file(folder: Path, name: str) -> Path:
    path = folder / os.path.expanduser(name)  # noqa: PTH111 (Path's raises for an unknown user)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
    except ssl.SSLError:
        raise _BadKeyError(f"{path} holds no certificate in PEM format") from None
    except OSError as error:
        raise _BadKeyError(f"cannot read {path}: {error.strerror}") from None
    return path
