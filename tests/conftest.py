import errno
import gc
import os
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest

from formhunter.demo import practice_sites
from formhunter.demo.server import Server
from formhunter.net import turns
from tests import servers

# No test may touch the real catalogue or queue of whoever runs it.
os.environ.pop("FORMHUNTER_CATALOG", None)
os.environ.pop("FORMHUNTER_QUEUE", None)
os.environ.pop("FORMHUNTER_SITES", None)

# Fixtures that take seconds to make. The tests that share one run on one worker.
COSTLY = {"exported", "extracted", "inspected", "paced", "wordnet", "world"}


def pytest_xdist_auto_num_workers():
    """More than the cores, since tests wait for browsers, delays and leases."""
    return (os.cpu_count() or 1) + 1


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if shared := COSTLY.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(max(shared)))


def pytest_collection_finish():
    """Collecting garbage would take a tenth of a worker's time."""
    gc.freeze()
    gc.set_threshold(10_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if os.environ.get("CI") and report.skipped:
        report.outcome = "failed"
        report.longrepr = f"No test may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def workdir(tmp_path, monkeypatch):
    """An empty current folder, where a crawl may leave its output."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(autouse=True)
def no_earlier_pauses():
    """A process remembers what a server asked of it, and a later test may get the same port."""
    turns.asked_pauses.clear()
    turns.delays.clear()


@pytest.fixture
def windows_files(monkeypatch):
    """As on Windows, a file that is open can neither be replaced nor take another's place."""
    if not (handles := Path("/proc/self/fd")).is_dir():
        return
    replace = os.replace

    def replace_if_closed(*paths):
        if {*map(os.path.realpath, paths)} & {*map(os.path.realpath, handles.iterdir())}:
            raise PermissionError(errno.EACCES, "The file is being used by another process")
        replace(*paths)

    monkeypatch.setattr(os, "replace", replace_if_closed)


@pytest.fixture
def serve():
    """Starts a server on loopback for an app."""
    with ExitStack() as stack:
        yield lambda app, **options: stack.enter_context(Server(app, **options))


@pytest.fixture
def practice():
    with practice_sites(any_port=True) as running:
        yield running


@pytest.fixture
def redis_server(tmp_path):
    with servers.Redis(tmp_path) as server:
        yield server


@pytest.fixture(scope="session")
def postgresql():
    with servers.postgresql() as server:
        yield server


class Names(dict):
    """A name server: host names and their addresses, and the names that it was asked for."""

    def __init__(self):
        self.asked = []

    def getaddrinfo(self, host, port, *_):
        self.asked.append(host)
        if host not in self:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (a, port)) for a in self[host].split()]


@pytest.fixture
def names(monkeypatch):
    table = Names()
    real = socket.getaddrinfo

    def getaddrinfo(host, *rest):
        return (real if host.startswith("127.") else table.getaddrinfo)(host, *rest)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setenv("no_proxy", "*")
    return table
