"""Serving a site on loopback from the running event loop, which costs far less than a thread."""

import asyncio
import re
from contextlib import asynccontextmanager, suppress
from urllib.parse import parse_qsl

_LENGTH = re.compile(r"(?im)^content-length: *(\d+)")


@asynccontextmanager
async def serving(site):
    """Sets the site's `url`. An error in the site is raised at the end, not taken for an outage."""
    talks, errors = {}, []

    async def talk(reader, writer):
        talks[asyncio.current_task()] = writer
        try:
            with suppress(asyncio.IncompleteReadError, ConnectionError):
                while True:
                    writer.write(await _response(site, reader))
        except Exception as error:
            errors.append(error)
        finally:
            writer.close()

    server = await asyncio.start_server(talk, "127.0.0.1", 0)
    site.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    try:
        yield
    finally:
        server.close()
        for writer in talks.values():
            writer.close()
        await asyncio.gather(*talks)
    if errors:
        raise errors[0]


async def _response(site, reader):
    head = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1")
    length = _LENGTH.search(head)
    body = (await reader.readexactly(int(length[1]))).decode() if length else ""
    method, target, _ = head.split(" ", 2)
    path, _, query = target.partition("?")
    status, text = site.answer(path, dict(parse_qsl(f"{query}&{body}", keep_blank_values=True)))
    if path != "/robots.txt":
        site.log.append(f"{status} {method} {target} {body}".strip())
    kind, data = "application/json" if text.startswith("{") else "text/html", text.encode()
    headers = f"Content-Type: {kind}; charset=utf-8\r\nContent-Length: {len(data)}"
    return f"HTTP/1.1 {status} -\r\n{headers}\r\n\r\n".encode() + data
