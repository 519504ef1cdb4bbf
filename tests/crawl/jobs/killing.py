"""Crawls in a process of their own, which the servers' own request counts bring down."""

import signal
import subprocess
import sys
import threading


class Killer:
    def __init__(self):
        self._lock = threading.Lock()
        self._left = None

    def watching(self, app):
        def watched(request):
            with self._lock:
                if self._left is not None:
                    self._left -= 1
                    if self._left == 0:
                        self._process.send_signal(self._signal)
            return app(request)

        return watched

    def run(self, *arguments, after, how=signal.SIGKILL):
        """Signal the command at its request number `after`. Returns its exit code."""
        command = [sys.executable, "-m", "formhunter", *map(str, arguments)]
        with self._lock:
            self._left, self._signal = after, how
            self._process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        try:
            return self._process.wait(120)
        finally:
            self._left = None
            self._process.kill()
