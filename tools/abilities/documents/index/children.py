"""The processes that do the slow work, so that none of it holds up the audio path."""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress

from sonia_tui.config.settings import Settings
from sonia_tui.config.system.processes import Process
from sonia_tui.tools.blotting.secrets import command_environment

NICENESS = 10
_GRACE_SECONDS = 0.2


class Helper:
    """Runs a module of this folder. Raises OSError if it cannot be started."""

    def __init__(self, module: str, settings: Settings) -> None:
        command = [sys.executable, "-P", "-m", f"{__package__}.{module}"]
        environment = {**command_environment(settings), "PYTHONIOENCODING": "utf-8"}
        # In a session of its own, Linux would give it a full share of the CPU however nice it is.
        self._process = Process(command, environment, errors="dropped", own_session=False)

    def send(self, message: object) -> None:
        """A dead child shows in `lines`, not here."""
        with suppress(OSError, ValueError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def lines(self) -> Iterator[str]:
        """The whole ones that it prints, until it ends."""
        while (line := self._process.stdout.readline()).endswith(b"\n"):
            yield line[:-1].decode()

    def end(self) -> None:
        """From any thread."""
        self._process.end(_GRACE_SECONDS)

    def close(self) -> int | None:
        """From the thread that reads its lines. Gives its exit status."""
        self.end()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                pipe.close()
        return self._process.popen.returncode
