"""Runs a command in a 120x40 pseudo-terminal, and copies what it draws to stdout."""

import os
import pty
import signal
import sys
import termios
from contextlib import suppress

if __name__ == "__main__":
    child, terminal = pty.fork()
    if not child:
        termios.tcsetwinsize(0, (40, 120))
        os.execvpe(sys.argv[1], sys.argv[1:], os.environ | {"TERM": "xterm-256color"})
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda number, _: os.kill(child, number))
    with suppress(OSError):
        while drawn := os.read(terminal, 65_536):
            os.write(1, drawn)
