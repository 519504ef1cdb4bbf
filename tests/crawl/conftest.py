import socket

import pytest


@pytest.fixture(autouse=True)
def _in_an_empty_folder(workdir):
    pass


class Names(dict):
    """A name server: host names and their addresses, and the names that it was asked for."""

    def __init__(self):
        self.asked = []

    def getaddrinfo(self, host, port, *_):
        self.asked.append(host)
        if host not in self:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (self[host], port))]


@pytest.fixture
def names(monkeypatch):
    table = Names()
    real = socket.getaddrinfo

    def getaddrinfo(host, *rest):
        return (real if host == "127.0.0.1" else table.getaddrinfo)(host, *rest)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setenv("no_proxy", "*")
    return table
