"""sonia-tui as a user runs it: a process of its own."""

import json
import os
import subprocess
import sys
import threading

import psutil

from tests.support.waiting import wait_until

SONIA = [sys.executable, "-P", "-m", "sonia_tui.app"]


def sonia(*arguments, stdin="", **variables):
    command = [*SONIA, *map(str, arguments)]
    environment = os.environ | variables
    return subprocess.run(command, input=stdin, capture_output=True, text=True, env=environment)


def events_of(result, kind=None):
    events = [json.loads(line) for line in result.stdout.splitlines()]
    return [event for event in events if kind in (None, event["type"])]


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Running:
    """`sonia-tui --json`, with stdin kept open."""

    def __init__(self, *arguments, **variables):
        self.process = subprocess.Popen(
            [*SONIA, "--json", *map(str, arguments)], text=True, env=os.environ | variables,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
        )  # fmt: skip
        self.events = []
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.finish()

    def all(self, kind, /, **fields):
        wanted = {"type": kind, **fields}.items()
        return [event for event in self.events if event.items() >= wanted]

    def expect(self, kind, /, count=1, seconds=120, **fields):
        def arrived():
            assert self._reader.is_alive() or len(self.all(kind, **fields)) >= count, self.events
            return self.all(kind, **fields)[count - 1 :]

        return wait_until(arrived, seconds)[0]

    def type(self, line):
        print(line, file=self.process.stdin, flush=True)

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def finish(self):
        status = self.process.wait(30)
        self._reader.join(30)
        return status

    def _read(self):
        for line in self.process.stdout:
            self.events.append(json.loads(line))
