from http.client import HTTPConnection

import pytest

from formhunter.demo.server import Response, Server


def ask(connection, *arguments):
    connection.request(*arguments)
    return connection.getresponse().read()


def test_requests_are_parsed_and_logged_on_one_connection():
    with Server(lambda request: Response("é")) as server:
        connection = HTTPConnection(server.host, server.port)
        assert ask(connection, "HEAD", "/") == b""
        socket = connection.sock
        body = ask(connection, "POST", "/a%20b?q=%C3%A9&e=", "x=1+2", {"cookie": "a=1; b=2"})
        assert body == "é".encode()
        server.app = lambda request: Response(b"new")
        assert ask(connection, "GET", "/") == b"new"
        assert connection.sock is socket
        connection.close()
    sent = server.requests[1]
    assert (sent.path, sent.query, sent.form) == ("/a b", {"q": "é", "e": ""}, {"x": "1 2"})
    assert sent.cookies == {"a": "1", "b": "2"}
    assert sent.headers["COOKIE"] == "a=1; b=2"


def test_multipart():
    body = '--b\r\nContent-Disposition: form-data; name="q"\r\n\r\né\r\n--b--\r\n'.encode()
    with Server(lambda request: Response(request.form["q"])) as server:
        connection = HTTPConnection(server.host, server.port)
        headers = {"Content-Type": "multipart/form-data; boundary=b"}
        assert ask(connection, "POST", "/", body, headers) == "é".encode()
        connection.close()


def test_stopping_ends_idle_connections():
    with Server(lambda request: Response("")) as server:
        connection = HTTPConnection(server.host, server.port, timeout=5)
        ask(connection, "GET", "/")
    assert connection.sock.recv(1) == b""
    connection.close()
    with pytest.raises(ConnectionRefusedError):
        connection.connect()
