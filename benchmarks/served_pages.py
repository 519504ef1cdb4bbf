"""Saved pages, served from another process as any number of sites on loopback.

The pages are shuffled and dealt to the sites in turn, a few each, as their templates. An address
picks one of its site's templates by its hash. Of a template's links, the middle third stand for
its content and lead to new addresses on every page; the rest, like its forms, repeat.

With `in_turn`, each request gets its site's next template instead, so that no page comes twice. A
request for robots.txt starts the turn again: every crawler reads the same pages.
"""

import asyncio
import gzip
import multiprocessing
import random
import re
import socket
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

SLOW_HOST = "slow.localhost"
SLOW_SECONDS = 10

_HOME, _FRESH = b"\x01", b"\x02"
_ORIGIN = re.compile(rb"""(?:https?:|(?<=["'=]))(?:\\?/){2}[^\s/\\"'<>?#]*""", re.I)
_LINK = re.compile(rb"""(<a\s[^<>]*?href=["']?\x01?/(?:[^\s"'<>?#]*/)?)""", re.I)
_REFRESH = re.compile(rb"""http-equiv=["']?refresh""", re.I)
_REQUEST = re.compile(rb"\w+ (\S+).*?\r\nhost: ([^\r]+)", re.I | re.S)
_NUMBER = re.compile(rb"site(\d+)\.")
_ANSWER = b"HTTP/1.1 %s\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: %d\r\n\r\n%s"


def read_templates(folder: Path) -> list[bytes]:
    paths = sorted([*folder.rglob("*.html"), *folder.rglob("*.html.gz")])
    if not paths:
        raise SystemExit(f"no .html or .html.gz page in {folder}")
    random.Random(0).shuffle(paths)
    return [
        _template(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
        for path in paths
    ]


def _template(body: bytes) -> bytes:
    body = _REFRESH.sub(b"", _ORIGIN.sub(_HOME, body.translate(None, _HOME + _FRESH)))
    pieces = _LINK.split(body)
    links = range(1, len(pieces), 2)
    for at in links[len(links) // 3 : 2 * len(links) // 3]:
        pieces[at] += _FRESH
    # So that a site does not end at a page without links.
    return b"".join(pieces) + b'<a href="/\x02a">More</a> <a href="/\x02b">Older</a>'


@contextmanager
def served(
    templates: Sequence[bytes], *, each: int, ports: int = 1, in_turn: bool = False
) -> Iterator[list[int]]:
    """Every port is a site with `each` templates, and so is every name `siteN.localhost`."""
    with ExitStack() as stack:
        listeners = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(ports)
        ]
        server = multiprocessing.Process(target=_serve, args=(templates, each, listeners, in_turn))
        server.start()
        stack.callback(server.kill)
        yield [listener.getsockname()[1] for listener in listeners]


def _serve(
    templates: Sequence[bytes], each: int, listeners: list[socket.socket], in_turn: bool
) -> None:
    ports = [listener.getsockname()[1] for listener in listeners]
    turns: Counter[bytes] = Counter()

    def answer(path: bytes, host: bytes) -> bytes:
        if path == b"/robots.txt":
            del turns[host]
            return _ANSWER % (b"404 Not Found", 0, b"")
        named = _NUMBER.match(host)
        site = int(named[1]) if named else ports.index(int(host.rpartition(b":")[2]))
        mark = zlib.crc32(path)
        turns[host] += 1
        body = templates[(site * each + (turns[host] if in_turn else mark) % each) % len(templates)]
        body = body.replace(_HOME, b"http://" + host).replace(_FRESH, b"%d/" % mark)
        return _ANSWER % (b"200 OK", len(body), body)

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while request := _REQUEST.match(await reader.readuntil(b"\r\n\r\n")):
                if request[2].startswith(SLOW_HOST.encode()):
                    await asyncio.sleep(SLOW_SECONDS)
                writer.write(answer(request[1], request[2]))
        writer.close()

    async def run() -> None:
        servers = [await asyncio.start_server(converse, sock=s, backlog=1024) for s in listeners]
        await asyncio.gather(*(server.serve_forever() for server in servers))

    asyncio.run(run())
