"""A real ``dask scheduler`` with ``dask worker`` processes, all on the loopback interface."""

import json
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from unittest import mock

from distributed import Client

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.folder, self.workers = folder, []
        self.file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()

    @property
    def address(self):
        for _ in range(1200):
            if self.file.exists() and self.file.read_text().endswith("}"):
                return json.loads(self.file.read_text())["address"]
            time.sleep(0.05)
        raise TimeoutError("The scheduler did not start.")

    def have_workers(self, count):
        while len(self.workers) < count:
            options = ["--nthreads", "1", "--no-nanny", "--local-directory", self.folder]
            self.workers.append(self._start("worker", *options))
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=120)
        return self

    @contextmanager
    def killing_a_worker(self, task):
        """Freeze a worker just before the given task is sent, and kill it with its share undone."""
        victim, submit, sent = self.workers.pop(), Client.submit, []

        def submitting(*arguments, **options):
            sent.append(None)
            if len(sent) == task:
                victim.send_signal(signal.SIGSTOP)
                threading.Timer(0.3, victim.kill).start()
            return submit(*arguments, **options)

        try:
            with mock.patch.object(Client, "submit", submitting):
                yield
            assert victim.poll() == -signal.SIGKILL, "The run ended before the worker was killed."
        finally:
            victim.kill()
            victim.wait()

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", self.file]
        return subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL)
