"""What tests of connections share."""

import select
import socket
from contextlib import contextmanager, suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread

from formhunter.net.failures import FetchError, LocalFaultError


async def outcome(session, url):
    try:
        return (await session.get(url)).status
    except (FetchError, LocalFaultError) as error:
        return error.reason


@contextmanager
def tunnel(port=None, status=200):
    """A proxy that joins every CONNECT to one port on loopback. With no status, it hangs up."""

    class Tunnel(StreamRequestHandler):
        def handle(self):
            proxy.heads.append(b"".join(iter(self.rfile.readline, b"\r\n")).decode())
            if status:
                self.wfile.write(b"HTTP/1.1 %d Said\r\nContent-Length: 0\r\n\r\n" % status)
            if status == 200:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as far:
                    ends = {far: self.connection, self.connection: far}
                    while data := (end := select.select(ends, [], [])[0][0]).recv(65536):
                        ends[end].sendall(data)

    with ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        proxy.daemon_threads, proxy.heads = True, []
        proxy.address = f"127.0.0.1:{proxy.server_address[1]}"
        Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
