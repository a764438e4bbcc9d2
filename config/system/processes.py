"""A program that we start: off the terminal, in a process group of its own, and ended whole."""

import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Literal

Errors = Literal["kept", "in output", "dropped"]

_COMPLAINT_BYTES = 4096


class Process:
    """Raises OSError if it cannot be started. Its stdin closes however the app ends."""

    def __init__(
        self, command: Sequence[str | Path], environment: Mapping[str, str], *,
        errors: Errors = "kept", cwd: Path | None = None,
        own_session: bool = True, pass_fds: Sequence[int] = (),
    ) -> None:  # fmt: skip
        stderr = {"kept": subprocess.PIPE, "in output": subprocess.STDOUT}
        self.popen = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=stderr.get(errors, subprocess.DEVNULL), env=environment, cwd=cwd,
            pass_fds=pass_fds,
            # Either way Ctrl+C is for the app, which then ends its children.
            start_new_session=own_session, process_group=None if own_session else 0,
        )  # fmt: skip
        assert self.popen.stdin and self.popen.stdout
        self.stdin: IO[bytes] = self.popen.stdin
        self.stdout: IO[bytes] = self.popen.stdout
        self._complaints = b""
        self._follower = threading.Thread(target=self._follow, name="child-stderr", daemon=True)
        if self.popen.stderr:
            self._follower.start()

    @property
    def complaints(self) -> str:
        """The end of its stderr so far."""
        return self._complaints.decode(errors="replace")

    def join(self, seconds: float) -> None:
        """Until it has ended and all its complaints are in."""
        self._follower.join(seconds)

    def signal_group(self, number: int = signal.SIGKILL) -> None:
        # macOS answers EPERM for a group that holds only zombies.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.popen.pid, number)

    def end(self, grace_seconds: float) -> None:
        """Ask first, so that it can end what it started in other process groups."""
        for how in (signal.SIGTERM, signal.SIGKILL):
            if self.popen.returncode is None:
                self.signal_group(how)
                with suppress(subprocess.TimeoutExpired):
                    self.popen.wait(grace_seconds)

    def _follow(self) -> None:
        assert self.popen.stderr
        with self.popen.stderr as stderr:
            while chunk := os.read(stderr.fileno(), 65536):
                self._complaints = (self._complaints + chunk)[-_COMPLAINT_BYTES:]
        self.popen.wait()
