import time
from contextlib import ExitStack
from http.client import HTTPConnection

import pytest

from formhunter.common.errors import InputError
from formhunter.demo import practice_sites, practice_urls
from formhunter.demo.server import Response, Server


@pytest.fixture
def port(monkeypatch):
    with Server(lambda request: Response("")) as free:
        monkeypatch.setenv("FORMHUNTER_DEMO_PORT", str(free.port))
    return free.port


def status(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", "/")
        return connection.getresponse().status
    except ConnectionError:
        return None
    finally:
        connection.close()


def test_default_addresses_are_fixed(monkeypatch):
    monkeypatch.delenv("FORMHUNTER_DEMO_PORT", raising=False)
    assert practice_urls()["library"] == "http://127.0.0.1:23710"
    assert practice_urls()["dead"] == "http://127.0.0.1:23717"


def test_a_site_restarts_at_its_address(port):
    for _ in range(2):
        with practice_sites(["library"]) as sites:
            assert sites["library"].url == practice_urls()["library"]
            assert status(port) == 200
        assert status(port) is None


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 0, 2)])
def test_the_site_stays_up_until_its_last_user_ends(port, order):
    users = [ExitStack() for _ in order]
    for user in users:
        user.enter_context(practice_sites(["library"]))
    for index in order:
        deadline = time.monotonic() + 10
        while status(port) != 200:
            assert time.monotonic() < deadline
        users[index].close()
    assert status(port) is None


def test_another_program_on_the_port_is_named(port):
    with (
        Server(lambda request: Response(""), port=port) as stranger,
        pytest.raises(InputError, match=f"{port}: another program.*FORMHUNTER_DEMO_PORT"),
        practice_sites(["library"]),
    ):
        pass
    assert stranger.requests == []


@pytest.mark.parametrize("value", ["http", "80", "65535", "-1"])
def test_a_bad_port_setting(monkeypatch, value):
    monkeypatch.setenv("FORMHUNTER_DEMO_PORT", value)
    with pytest.raises(InputError, match="FORMHUNTER_DEMO_PORT must be"):
        practice_urls()


def test_an_unknown_site():
    with pytest.raises(InputError, match="'shop'"), practice_sites(["shop"], any_port=True):
        pass
