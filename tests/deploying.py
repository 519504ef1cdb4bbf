"""A copy of the project to build from, and a real Scrapyd to deploy it to."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from tests.running import ROOT, free_port

SOURCES = ("formhunter", "spiders_data", "pyproject.toml", "scrapy.cfg", "README.md", "LICENSE")


def copy_project(folder):
    folder.mkdir()
    for name in SOURCES:
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(ROOT / name, folder)
    return folder


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return result


class Scrapyd:
    def __init__(self, url, process):
        self.url, self.process = url, process

    def read(self, path, **form):
        data = urlencode(form, doseq=True).encode() if form else None
        with build_opener(ProxyHandler({})).open(f"{self.url}/{path.lstrip('/')}", data) as answer:
            return answer.read().decode()

    def is_up(self):
        try:
            return bool(self.read("daemonstatus.json"))
        except (URLError, ConnectionError):
            return False

    def deploy(self, project):
        config = (project / "scrapy.cfg").read_text()
        (project / "scrapy.cfg").write_text(re.sub(r"http://127\.0\.0\.1:\d+", self.url, config))
        command = [sys.executable, "-c", "from scrapyd_client.deploy import main; main()"]
        done = subprocess.run(command, cwd=project, capture_output=True, text=True)
        assert '"status": "ok"' in done.stdout, done.stdout + done.stderr

    def schedule(self, spider, **arguments):
        answer = self.read("schedule.json", project="formhunter", spider=spider, **arguments)
        return json.loads(answer)["jobid"]

    def finished(self, job):
        jobs = json.loads(self.read("listjobs.json?project=formhunter"))["finished"]
        return next((each for each in jobs if each["id"] == job), None)

    def kill(self):
        """Scrapyd and its crawls, as when the machine fails."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


@contextmanager
def scrapyd(folder, python=sys.executable):
    folder.mkdir()
    port = free_port()
    (folder / "scrapyd.conf").write_text(
        f"[scrapyd]\nbind_address = 127.0.0.1\nhttp_port = {port}\n"
        "items_dir = items\npoll_interval = 0.2\n"
    )
    with (folder / "scrapyd.log").open("w") as log:
        command = [python, "-m", "scrapyd"]
        process = subprocess.Popen(
            command, cwd=folder, stdout=log, stderr=log, start_new_session=True
        )
    node = Scrapyd(f"http://127.0.0.1:{port}", process)
    try:
        wait_for(node.is_up)
        yield node
    finally:
        node.kill()
