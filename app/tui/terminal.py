"""The terminal itself: keeping it for the interface alone, and its clipboard."""

import io
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any


class _Screen(io.FileIO):
    """Ignores a terminal that has gone. An error would kill Textual's writer and hang the exit."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


@contextmanager
def private_screen() -> Iterator[None]:
    """Draw on a copy of the terminal, while what libraries write to descriptors 1 and 2 is lost."""
    streams = {name: getattr(sys, name) for name in ("__stdout__", "__stderr__")}
    for stream in streams.values():
        stream.flush()
    originals = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    screen = io.TextIOWrapper(io.BufferedWriter(_Screen(os.dup(1), "w")), "utf-8", "replace")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for descriptor in originals:
        os.dup2(nowhere, descriptor)
    os.close(nowhere)
    for name in streams:  # Textual measures the first and draws on the second
        setattr(sys, name, screen)
    try:
        yield
    finally:
        for name, stream in streams.items():
            stream.flush()
            setattr(sys, name, stream)
        for descriptor, original in originals.items():
            os.dup2(original, descriptor)
            os.close(original)
        screen.close()


def copy_by_program(text: str) -> None:
    """For macOS's Terminal and for tmux, which ignore a program's request to copy (OSC 52)."""
    if "TMUX" in os.environ:
        command = ["tmux", "load-buffer", "-w", "-"]
    elif sys.platform == "darwin":
        command = ["pbcopy"]
    else:
        return
    kept = {name: os.environ[name] for name in ("PATH", "TMUX") if name in os.environ}
    with suppress(OSError, subprocess.TimeoutExpired):
        subprocess.run(command, input=text.encode(), env=kept | {"LC_CTYPE": "UTF-8"}, timeout=2)
