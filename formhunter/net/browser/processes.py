"""Child processes for an event loop that has none.

Twisted needs a selector loop, which on Windows can start no process, and Playwright's driver is
one. scrapy-playwright runs all of Playwright on a second loop there. A tab cannot, since its
requests go through the session, so here only the driver's pipes are served by threads.
"""

import asyncio
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Thread
from typing import IO, Any

_CHUNK = 64 * 1024


def allow_processes(loop: asyncio.AbstractEventLoop) -> None:
    """Make `asyncio.create_subprocess_exec` work on the loop."""

    async def subprocess_exec(new_protocol: Any, *command: str, **options: Any) -> tuple[Any, Any]:
        protocol = new_protocol()
        return _Process(loop, protocol, subprocess.Popen(command, **options)), protocol

    loop.subprocess_exec = subprocess_exec  # type: ignore[assignment, method-assign]


class _Process(asyncio.SubprocessTransport):
    def __init__(
        self,
        loop: asyncio.AbstractEventLoop,
        protocol: asyncio.SubprocessProtocol,
        process: "subprocess.Popen[bytes]",
    ) -> None:
        super().__init__()
        self._loop, self._protocol, self._process = loop, protocol, process
        self._has_ended = asyncio.Event()
        outputs = {fd: pipe for fd, pipe in ((1, process.stdout), (2, process.stderr)) if pipe}
        self._pipes: dict[int, asyncio.BaseTransport] = {fd: _Output() for fd in outputs}
        if process.stdin:
            self._pipes[0] = _Input(process.stdin)
        protocol.connection_made(self)
        for each in outputs.items():
            Thread(target=self._read, args=each, daemon=True).start()
        Thread(target=self._watch, daemon=True).start()

    def get_pid(self) -> int:
        return self._process.pid

    def get_returncode(self) -> int | None:
        return self._process.returncode

    def get_pipe_transport(self, fd: int) -> asyncio.BaseTransport | None:
        return self._pipes.get(fd)

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        for pipe in self._pipes.values():
            pipe.close()

    async def _wait(self) -> int:  # asyncio's Process calls it
        await self._has_ended.wait()
        return self._process.returncode

    def _read(self, fd: int, pipe: Any) -> None:
        with pipe, suppress(RuntimeError):  # the loop has closed
            while data := pipe.read1(_CHUNK):
                self._loop.call_soon_threadsafe(self._protocol.pipe_data_received, fd, data)
            self._loop.call_soon_threadsafe(self._protocol.pipe_connection_lost, fd, None)

    def _watch(self) -> None:
        self._process.wait()
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._protocol.process_exited)
            self._loop.call_soon_threadsafe(self._has_ended.set)


class _Output(asyncio.ReadTransport):
    def close(self) -> None:
        """Its thread closes the pipe."""


class _Input(asyncio.WriteTransport):
    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__()
        self._pipe, self._writer, self._is_closing = pipe, ThreadPoolExecutor(1), False

    def write(self, data: Any) -> None:
        if not self._is_closing:  # a broken pipe shows as the end of the output
            self._writer.submit(self._pipe.write, data)
            self._writer.submit(self._pipe.flush)

    def is_closing(self) -> bool:
        return self._is_closing

    def close(self) -> None:
        if not self._is_closing:
            self._is_closing = True
            self._writer.submit(self._pipe.close)
            self._writer.shutdown(wait=False)
