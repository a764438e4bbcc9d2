"""Runs a module in a pseudo-terminal of its own."""

import os
import pty
import select
import subprocess
import sys
import termios
from contextlib import contextmanager

from tests.support.outside import PROJECT
from tests.support.waiting import wait_until


class Terminal:
    def __init__(self, module, arguments, size, environment):
        self.near, self.far = pty.openpty()
        termios.tcsetwinsize(self.far, size[::-1])
        self.modes = termios.tcgetattr(self.far)
        self._bytes = bytearray()
        self.process = subprocess.Popen(
            [sys.executable, "-m", module, *arguments],
            stdin=self.far,
            stdout=self.far,
            stderr=self.far,
            cwd=PROJECT,
            env=os.environ | {"TERM": "xterm-256color"} | environment,
            start_new_session=True,
        )

    def read(self):
        while select.select([self.near], [], [], 0)[0]:
            self._bytes += os.read(self.near, 65536)

    @property
    def output(self):
        self.read()
        return self._bytes.decode(errors="replace")

    def shows(self, text):
        wait_until(lambda: text in self.output or self.process.poll() is not None, 60)
        assert text in self.output, self.output[-2000:]

    def type(self, keys):
        os.write(self.near, keys)

    def status(self):
        wait_until(lambda: self.output and self.process.poll() is not None)
        return self.process.returncode


@contextmanager
def terminal(module, *arguments, size=(80, 24), **environment):
    opened = Terminal(module, arguments, size, environment)
    try:
        yield opened
    finally:
        opened.process.kill()
        opened.process.wait()
        os.close(opened.near)
        os.close(opened.far)
