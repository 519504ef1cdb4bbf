"""Real Redis and PostgreSQL servers on loopback, each with a temporary folder and a password."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.deploying import wait_for
from tests.running import free_port

PASSWORD = "hunter2secret"


class Redis:
    def __init__(self, folder):
        self.redis = pytest.importorskip("redis")
        if not shutil.which("redis-server"):
            pytest.skip("needs redis-server")
        self.folder, self.port = folder, free_port()
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}/0"

    def __enter__(self):
        options = {"bind": "127.0.0.1", "port": self.port, "requirepass": PASSWORD, "save": ""}
        words = [word for name, value in options.items() for word in (f"--{name}", str(value))]
        self.process = subprocess.Popen(
            ["redis-server", *words], cwd=self.folder, stdout=subprocess.DEVNULL
        )
        self.client = self.redis.Redis.from_url(self.url, decode_responses=True)
        wait_for(self._is_up)
        return self

    def __exit__(self, *_):
        self.client.close()
        self.process.kill()
        self.process.wait()

    def _is_up(self):
        assert self.process.poll() is None, "redis-server did not start"
        try:
            return self.client.ping()
        except self.redis.ConnectionError:
            return False


class PostgreSQL:
    def __init__(self, port):
        self._psycopg = pytest.importorskip("psycopg")
        self._base = f"postgresql://hunter:{PASSWORD}@127.0.0.1:{port}"
        self._numbers = count()

    def execute(self, url, statement):
        with self._psycopg.connect(url, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.description and cursor.fetchall()

    def new_database(self):
        name = f"test{next(self._numbers)}"
        self.execute(f"{self._base}/postgres", f"CREATE DATABASE {name}")
        return f"{self._base}/{name}"

    def is_up(self):
        try:
            return self.execute(f"{self._base}/postgres", "SELECT 1")
        except self._psycopg.OperationalError:
            return False


@contextmanager
def postgresql():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    if not (initdb := next(filter(None, found), None)):
        pytest.skip("needs PostgreSQL's initdb and postgres")
    server = PostgreSQL(port := free_port())
    # It refuses to run as root, and its own user cannot enter pytest's folders.
    user = {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}
    with TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            for path in (folder, Path(folder, "password")):
                shutil.chown(path, **user)
        options = {"cwd": folder, "stdout": subprocess.DEVNULL, **user}
        setup = "-D data -U hunter --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync"
        subprocess.run([initdb, *setup.split()], check=True, **options)
        program = Path(initdb).resolve().with_name("postgres")
        command = [program, "-D", "data", "-F", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        process = subprocess.Popen(command, stderr=subprocess.DEVNULL, **options)
        try:
            wait_for(lambda: process.poll() is not None or server.is_up())
            assert process.poll() is None, "postgres did not start"
            yield server
        finally:
            process.send_signal(signal.SIGQUIT)
            process.wait()
