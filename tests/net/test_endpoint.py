"""Hosts with several addresses."""

import errno
import socket
from contextlib import ExitStack

import pytest
from pytest_twisted import ensureDeferred
from twisted.internet import tcp

from formhunter.demo.server import _Listener
from formhunter.net.addresses import AllowedHosts
from tests.net.browser.driving import drive
from tests.net.wires import outcome
from tests.sites import paths, site

INTRANET = AllowedHosts.of_seeds(["intranet"])


@pytest.fixture
def occupy():
    """Takes an address and port. It refuses, never connects, or connects and never answers."""
    with ExitStack() as stack:

        def occupy(address, port, manner):
            listener = stack.enter_context(socket.socket())
            listener.bind((address, port))
            if manner != "refuses":
                listener.listen(0 if manner == "hangs" else 8)
            if manner == "hangs":  # its queue is then full
                stack.enter_context(socket.create_connection(listener.getsockname()))
            return listener.getsockname()[1]

        yield occupy


@pytest.mark.parametrize("manner", ["refuses", "hangs", "is silent"])
@ensureDeferred
async def test_the_address_that_works_is_found_and_remembered(serve, names, occupy, manner):
    server = serve(site({"/": "Hello"}), host="127.0.0.4")
    names["intranet"] = "127.0.0.2 127.0.0.3 127.0.0.4"
    occupy("127.0.0.2", server.port, manner)
    occupy("127.0.0.3", server.port, "refuses")

    async def steps(session):
        assert await outcome(session, f"http://intranet:{server.port}/") == 200
        assert str(session.addresses["intranet"][0]) == "127.0.0.4"

    await drive(steps, INTRANET, DOWNLOAD_DELAY=0, DOWNLOAD_TIMEOUT=1)
    assert paths(server) == ["/"]
    assert names.asked.count("intranet") == 1


@ensureDeferred
async def test_localhost_may_listen_on_ipv6_only(serve, monkeypatch):
    monkeypatch.setattr(_Listener, "address_family", socket.AF_INET6)
    server = serve(site({"/": "Hello"}), host="::1")

    async def steps(session):
        assert await outcome(session, f"http://localhost:{server.port}/") == 200

    await drive(steps)


@pytest.mark.parametrize(
    ("manner", "reason"), [("refuses", "connection_refused"), ("hangs", "timeout")]
)
@ensureDeferred
async def test_a_host_fails_when_all_its_addresses_do(names, occupy, manner, reason):
    names["intranet"] = "127.0.0.2 127.0.0.3"
    port = occupy("127.0.0.3", occupy("127.0.0.2", 0, manner), "refuses")

    async def steps(session):
        assert await outcome(session, f"http://intranet:{port}/") == reason

    await drive(steps, INTRANET, DOWNLOAD_TIMEOUT=0.5, RETRY_TIMES=0)


@pytest.mark.parametrize(
    ("code", "reason"), [(errno.EAFNOSUPPORT, "connection_refused"), (errno.EMFILE, "local_fault")]
)
@ensureDeferred
async def test_a_shortage_here_is_reported_but_no_lack_of_ipv6(occupy, monkeypatch, code, reason):
    port, create = occupy("127.0.0.1", 0, "refuses"), tcp.Client.createInternetSocket

    def create_ipv4_only(client):
        if client.addressFamily == socket.AF_INET6:
            raise OSError(code, "No socket")
        return create(client)

    monkeypatch.setattr(tcp.Client, "createInternetSocket", create_ipv4_only)

    async def steps(session):
        assert await outcome(session, f"http://localhost:{port}/") == reason

    await drive(steps, RETRY_TIMES=0, FORMHUNTER_OUTAGE_WAIT=0)
