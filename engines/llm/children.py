"""A child process that speaks lines of JSON, stays off the terminal and sees no key."""

import json
import os
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from sonia_tui.config.settings import Settings
from sonia_tui.engines.llm.faults import quoted
from sonia_tui.tools.secrets import command_environment

_LAST_LINES = 2
_GRACE_SECONDS = 0.5


class Child:
    """Raises OSError if the program cannot be started."""

    def __init__(
        self,
        command: Sequence[str],
        settings: Settings,
        variables: Mapping[str, str],
        cwd: Path | None = None,
        own_session: bool = True,
    ) -> None:
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**command_environment(settings), **variables},
            cwd=cwd,
            # Either way Ctrl+C is for the app, which then ends its children.
            start_new_session=own_session,
            process_group=None if own_session else 0,
        )
        self.pid = self._process.pid
        self._complaints: deque[bytes] = deque(maxlen=_LAST_LINES)
        self._listener = threading.Thread(target=self._listen, name="child-stderr", daemon=True)
        self._listener.start()

    def send(self, message: Mapping[str, object]) -> None:
        """A dead child shows in `lines`, not here."""
        assert self._process.stdin
        with suppress(OSError, ValueError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def lines(self) -> Iterator[str]:
        """What it prints. Once this ends, the child is gone and its pipes are closed."""
        assert self._process.stdin and self._process.stdout
        with self._process.stdout as output:
            for line in output:
                yield line.decode(errors="replace").strip()
        self.end()
        with suppress(OSError):
            self._process.stdin.close()

    def end(self) -> None:
        """Ask first, so that it can end what it started in other process groups."""
        for how in (signal.SIGTERM, signal.SIGKILL):
            if self._process.returncode is None:
                with suppress(OSError):
                    os.killpg(self.pid, how)
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(_GRACE_SECONDS)

    def last_words(self) -> str:
        """Why it ended."""
        self._listener.join(1)
        said = b" ".join(self._complaints).decode(errors="replace")
        status = self._process.returncode
        ending = signal.strsignal(-status) if status and status < 0 else f"exit {status}"
        return quoted(f"{ending}; {said}" if said else str(ending))

    def _listen(self) -> None:
        assert self._process.stderr
        with self._process.stderr as errors:
            self._complaints.extend(line for line in errors if line.strip())
